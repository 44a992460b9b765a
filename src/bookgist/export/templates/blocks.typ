// How each block of a Document (see document.py) is drawn.
#import "formula.typ": formula
#import "style.typ": *

#let has(pieces) = pieces != ("",)
// The target may be in another piece, so pdf_binding.py turns this address into a link within the file.
#let linked(to) = if to.anchor == none { to.text } else { link("#" + to.anchor, to.text) }
#let joined(pieces) = pieces.map(linked).join()
#let raised(number) = super(typographic: false, size: 0.62em, text(fill: accent, str(number)))

#let running(sentences) = for (words, number, warning, space) in sentences {
  rich(words)
  if number > 0 { raised(number) }
  if warning != "" { small(fill: warn, " (" + warning + ")") }
  space
}

#let named(it) = {
  if has(it.name) {
    strong(text(fill: accent, rich(it.name)))
    if it.at("original", default: "") != "" { " (" + it.original + ")" }
    if it.sentences != () { " — " }
  }
  running(it.sentences)
}

#let entry(it) = par(named(it) + for each in it.lines { linebreak() + small(joined(each)) })
#let minor(it) = par(named(it) + for each in it.lines { text(fill: faint, " — " + joined(each)) })

#let question(it) = enum.item(it.number, block(breakable: false, {
  if has(it.text) { strong(rich(it.text)) }
  if it.choices != () {
    block(above: 0.8em, enum(numbering: "A.", spacing: 0.7em, ..it.choices.map(choice => rich(choice.last()))))
  }
  if it.answer != none { named(it.answer) }
}))

#let notes(it) = par({
  if it.title != "" { strong(text(fill: accent, breakable(it.title))) + " — " }
  for (number, words) in it.notes { strong(text(fill: accent, str(number))) + "\u{a0}" + breakable(words) + "\u{2002} " }
})

#let listing(it, body) = {
  if has(it.caption) { block(sticky: true, below: 0.6em, small(rich(it.caption))) }
  body
}
#let code(source, syntax) = block(
  width: 100%, fill: panel, inset: 8pt, radius: 3pt,
  align(left, raw(breakable(source), lang: syntax, block: true)),
)

#let subtitle(words) = block(sticky: true, above: 1.3em, below: 0.8em, strong(text(fill: accent, words)))

#let draw(it) = if it.kind == "heading" {
  titled(it)
} else if it.kind == "label" {
  subtitle(rich(it.text))
} else if it.kind == "remark" {
  block(sticky: true, small(it.text))
} else if it.kind == "prose" {
  par(named(it) + if it.sources != () { linebreak() + small(joined(it.sources)) })
} else if it.kind == "claims" and it.shape == "points" {
  list(..it.claims.map(named))
} else if it.kind == "claims" and it.shape == "minor" {
  set text(size: size * 0.82)
  set par(spacing: (setup.report.leading + 0.25) * 1em)
  it.claims.map(minor).join()
} else if it.kind == "claims" {
  it.claims.map(entry).join()
} else if it.kind == "questions" {
  enum(..it.questions.map(question))
} else if it.kind == "code" {
  listing(it, code(it.text, if it.syntax != "" { it.syntax }))
} else if it.kind == "formula" {
  listing(it, if it.tree == none { code(it.tex, "tex") } else { formula(it.tree) })
} else if it.kind == "drawing" {
  block(breakable: false, below: 1.6em, align(center, image(bytes(it.svg), width: calc.min(it.width / 760, 1) * 100%) + small(it.caption)))
}
