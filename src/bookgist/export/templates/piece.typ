// Consecutive blocks of a Document (see document.py), on pages with no numbers.
#import "blocks.typ": *
#show: styled

#let blocks = doc.blocks.filter(it => it.kind != "notes")
#for (before, it) in (none, ..blocks).zip(blocks) {
  if it.kind == "heading" and before != none and before.kind not in ("heading", "remark") {
    if it.anchor == "appendix" or setup.long and (it.level == 1 or is-part(it)) { pagebreak(weak: true) }
  }
  draw(it)
}

// The notes end the report.
#let last = doc.blocks.filter(it => it.kind == "notes")
#if last != () {
  set text(size: size * 0.72)
  set par(leading: setup.report.leading * 0.8em, spacing: 1em)
  last.map(notes).join()
}
