// The layout of the PDF. Everything that it prints comes from metaeval/reports/renderings/pdf.py.
#let report = json(bytes(sys.inputs.report))
#set document(title: report.title.first(), date: none)
#set page(paper: "a4", margin: (x: 72pt, y: 62pt), numbering: "1")
#set text(size: 10pt, top-edge: 0.66em, font: ("Libertinus Serif", "Noto Naskh Arabic", "DejaVu Sans"))
#show heading: set block(above: 18pt, below: 9pt)
#show figure.caption: caption => align(left, text(size: 8.5pt, caption))
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): set block(breakable: true)
#show figure.caption: set block(sticky: true)
#set figure(gap: 6pt)

#let directed((words, direction)) = if direction == "rtl" {
  block(width: 100%, align(right, text(dir: rtl, lang: "fa", words)))
} else { words }

#let booktabs(part) = {
  set text(size: part.size * 1pt, number-width: "tabular", hyphenate: true)
  let count = part.header.len()
  table(
    columns: part.widths.zip(part.numeric).map(((width, numeric)) => {
      if numeric { auto } else { (width + 2 * part.padding) * 1pt }
    }),
    align: part.numeric.map(numeric => if numeric { right } else { left }),
    stroke: none,
    inset: (x: part.padding * 1pt, y: 2.8pt),
    table.header(table.hline(stroke: 0.8pt), ..part.header, table.hline(stroke: 0.4pt)),
    ..part.cells.enumerate().map(((at, cell)) => {
      if part.numeric.at(calc.rem(at, count)) { cell.first().replace("-", "−") } else { directed(cell) }
    }),
    table.hline(stroke: 0.8pt),
  )
}

#text(size: 18pt, weight: "bold", directed(report.title))

#for part in report.parts {
  heading(directed(part.title))
  if part.subtitle.first() != "" { block(sticky: true, emph(directed(part.subtitle))) }
  for piece in part.blocks {
    if piece.kind == "figure" {
      figure(image(bytes(piece.svg), format: "svg"), caption: piece.caption)
    } else if piece.kind == "table" {
      block(breakable: piece.cells.len() > 16 * piece.header.len() or piece.widths.any(w => w > 150),
        width: 100%, figure(booktabs(piece), caption: piece.caption))
    } else if piece.kind == "warning" {
      block(fill: rgb("#fdf3da"), inset: 7pt, width: 100%, piece.text)
    } else if piece.kind == "lead" {
      par(strong(piece.text))
    } else {
      par(text(size: if piece.kind == "small" { 8.5pt } else { 10pt }, piece.text))
    }
  }
}
