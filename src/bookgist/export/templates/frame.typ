// A report without its body: the first page, the contents, and a numbered blank page for each page of the pieces.
// Unseen headings stand where the pieces have theirs, and Typst makes the contents and the outline of those.
#import "blocks.typ": *
#show: styled
#set page(numbering: "1")

#text(fill: accent, size: size * 1.05, tracking: 0.06em, upper(doc.subtitle))
#block(above: 1.1em, below: 1.4em, par(leading: 0.45em, text(size: 27pt, weight: "bold", doc.title)))
#if doc.author != "" { par(text(size: 14pt, fill: faint, doc.author)) }
#if doc.subjects != () { par(small(doc.subjects.join(" · "))) }
#let notice = block.with(width: 100%, fill: panel, inset: 10pt, radius: 3pt, above: 1.4em)
#notice(text(size: size * 0.9, (doc.notices + setup.notices).join(linebreak())))
#if doc.gaps != () {
  notice(text(size: size * 0.9, strong(text(fill: warn, doc.labels.gaps)) + list(..doc.gaps)))
}
#v(0.6em)
#doc.opening.map(draw).join()
#if doc.depths != () {
  subtitle(doc.labels.reading_time)
  let depth(it) = block(width: 100%, stroke: 0.4pt + luma(205), inset: 8pt, radius: 3pt, {
    small(if it.link.anchor == none { it.link.text } else { link(label(it.link.anchor), it.link.text) })
    linebreak()
    strong(it.time)
  })
  grid(columns: (1fr,) * 4, gutter: 6pt, ..doc.depths.map(depth))
}
#if doc.opening != () { pagebreak(weak: true) }

#show outline.entry.where(level: 1): set text(weight: "bold", fill: accent)
#show outline.entry.where(level: 1): set block(above: 1em)
#set outline.entry(fill: line(length: 100%, stroke: 0.3pt + luma(205)))
#if doc.pages != () { outline(title: doc.labels.contents, indent: 1.2em) }

#show heading: none
#for marks in doc.pages {
  pagebreak()
  for (heading, top) in marks {
    place(dy: top * 1pt - margin.top, titled(heading, outlined: heading.level <= setup.contents_depth))
  }
}
