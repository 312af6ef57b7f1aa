// Draws the data that typesetting.py makes. Text arrives as runs: pairs of a string and its style bits.
#let data = json(bytes(sys.inputs.data))
#let frame = data.frame
#let (padding, gap, indent, small) = data.spacing
#let size = data.size * 1pt

#let accent = rgb("#1d3a5c")
#let stripe = rgb("#edf1f6")
#let hairline = 0.4pt + rgb("#9aa9ba")
#let muted = rgb("#525c68")
#let house = rgb("#7a3e00")
#let house-fill = rgb("#fdf0d5")

#let runs(runs) = for (words, style) in runs {
  let body = if style >= 4 { words.clusters().map(box).join() } else { words }
  if calc.rem(style, 4) == 0 { body } else {
    set text(weight: 600) if calc.odd(style)
    set text(style: "italic") if calc.rem(style, 4) >= 2
    body
  }
}
#let aside(words) = text(size: small * size, weight: 400, fill: muted, runs(words))
#let paged(words) = if words != () { [ ] + box() + h(1fr) + sym.wj + box(aside(words)) }
// In running text, the last word goes down with a page reference that would otherwise have a line to itself.
#let closed(words, page) = {
  let is-roomy = frame.width / frame.columns > 24 * data.size and words != () and page != ()
  if is-roomy and words.last().first().split(" ").last().len() + page.first().first().len() < 32 {
    h(0.6em) + h(1fr) + sym.wj + box(aside(page))
  } else { paged(page) }
}
#let mark(words) = text(size: 0.92 * size, fill: house, weight: 400, {
  show "◆ ": "◆\u{a0}"
  runs(words)
})
#let marked(words) = if words != () { [ ] + highlight(fill: house-fill, extent: 1pt, mark(words)) }
#let raised(letter) = super(typographic: false, size: 0.75em, baseline: -0.35em, text(fill: accent, weight: 600, letter))

#let title(item) = block(width: 100%, inset: (bottom: 0.28 * size), stroke: (bottom: 0.7pt + accent), sticky: true, {
  text(size: 1.1 * size, weight: 600, fill: accent, runs(item.title))
  marked(item.mark)
  paged(item.page)
})

// A first column of no width holds each clump of rows together.
#let panel(panel) = {
  let count = panel.widths.len() + int(panel.pages > 0)
  let inset = (x: padding * size, y: 0.29 * size)
  let head(body) = text(size: small * size, weight: 600, fill: muted, body)
  let header = ()
  if panel.title != none { header.push(grid.cell(colspan: count + 1, inset: 0pt, title(panel.title))) }
  if panel.across != () {
    header.push(grid.cell(colspan: panel.keys + 1, inset: 0pt)[])
    header.push(grid.cell(colspan: count - panel.keys, align: center, stroke: (bottom: hairline), head(runs(panel.across))))
  }
  header.push(grid.cell(inset: 0pt)[])
  for (words, is-numeric) in panel.headings {
    header.push(grid.cell(align: bottom + if is-numeric { center } else { left }, head(runs(words))))
  }
  if panel.pages > 0 { header.push([]) }
  if panel.beneath != () {
    header.push(grid.cell(colspan: count + 1, inset: (left: (padding + indent) * size, top: 0pt, bottom: inset.y), head(runs(panel.beneath))))
  }
  let row-cells(row) = {
    let cell = grid.cell.with(fill: if row.mark != () { house-fill } else if row.striped { stripe })
    let (proviso, set-in) = row.proviso
    // A row with no page reference has that column's room, and a reference of several pages has the row's height.
    let spills = panel.pages > 0 and row.page == () and not row.cells.last().last()
    let is-tall = panel.pages > 0 and proviso != () and row.page.any(run => " " in run.first())
    let extras = ()
    if row.beneath != () { extras.push(runs(row.beneath)) }
    if row.mark != () { extras.push(mark(row.mark)) }
    for (place, (words, span, figure, is-numeric)) in row.cells.enumerate() {
      let body = runs(words)
      if figure != none { body = box(width: figure.first() * size, inset: (left: -1em, right: figure.last() * size), align(right, body)) }
      if place == 0 and row.letter != "" { body = body + sym.wj + raised(row.letter) }
      if place == row.cells.len() - 1 and panel.pages == 0 { body = body + paged(row.page) }
      if place == 0 and row.depth > 0 { body = pad(left: row.depth * indent * size, body) }
      (cell(colspan: span + int(spills and place == row.cells.len() - 1), rowspan: 1 + int(place == 0 and proviso != ()), align: if is-numeric { center } else { left }, body),)
    }
    if panel.pages > 0 and not spills { (cell(rowspan: 1 + int(is-tall), align: right, inset: (..inset, top: 0.39 * size), aside(row.page)),) }
    if proviso != () {
      (cell(colspan: count - 1 - int(is-tall), inset: (left: inset.x + set-in * size, right: inset.x, top: 0.17 * size, bottom: inset.y), runs(proviso)),)
    }
    for extra in extras {
      (cell(colspan: count, inset: (left: (padding + indent) * size, right: inset.x, top: 0.08 * size, bottom: inset.y), extra),)
    }
  }
  let cells = for clump in panel.clumps {
    let span = clump.rows.map(row => 1 + int(row.proviso.first() != ()) + int(row.beneath != ()) + int(row.mark != ())).sum()
    (grid.cell(rowspan: span, breakable: not clump.whole, inset: 0pt)[], ..clump.rows.map(row-cells).join())
  }
  grid(
    columns: (0pt, ..panel.widths.map(width => width * size), ..if panel.pages > 0 { (panel.pages * size,) }),
    inset: inset,
    grid.header(..header, grid.hline(stroke: hairline)),
    ..cells,
    grid.hline(stroke: hairline),
  )
}

#let step(item) = block(width: 100%, above: if item.number == "" { 0.48em } else { 0.62em }, sticky: item.leads, breakable: item.lines > 8, {
  let body = runs(item.text) + marked(item.mark) + closed(item.text + item.mark, item.page)
  pad(left: item.depth * 1.5em, if item.number == "" { par(hanging-indent: 0.6em, body) } else {
    let badge = box(fill: accent, radius: 0.6em, inset: (x: 0.3em), outset: (y: 0.2em), text(size: 0.88em, weight: 600, fill: white, item.number))
    grid(columns: (auto, 1fr), column-gutter: 0.4em, badge, body)
  })
})

#let draw(item) = if item.kind == "section" {
  block(width: 100%, above: 1.2em, below: 0.7em, fill: accent, inset: (x: 0.5em, y: 0.42em), radius: 1.5pt, sticky: true, {
    set text(fill: white)
    heading(runs(item.title))
    if item.page != () { h(1fr) + text(size: small * size, runs(item.page)) }
  })
} else if item.kind == "entry" {
  let space = if item.minor { 0.7em } else { 1.15em }
  block(width: 100%, above: space, below: space, breakable: not item.whole, {
    item.blocks.map(draw).join()
    [#metadata(item.name)<end>]
  })
} else if item.kind == "pair" {
  block(above: 1.15em, below: 1.15em, breakable: false, grid(columns: (1fr, 1fr), column-gutter: 2 * gap * size, ..item.entries.map(draw)))
} else if item.kind == "title" {
  block(above: 0.9em, below: 0pt, sticky: true, title(item))
} else if item.kind == "band" {
  block(above: if item.panels.first().title == none { 0.05em } else { 0.8em }, breakable: not item.whole, sticky: item.leads and item.whole, {
    if item.panels.len() == 1 { panel(item.panels.first()) } else {
      grid(columns: item.panels.len(), column-gutter: gap * size, ..item.panels.map(panel))
    }
  })
} else if item.kind == "summary" {
  block(width: 100%, par(hanging-indent: 0.8em, runs(item.text) + marked(item.mark) + closed(item.text + item.mark, item.page)))
} else if item.kind == "paragraph" {
  block(above: 0.68em, runs(item.text) + marked(item.mark))
} else if item.kind == "note" {
  block(above: 0.48em, breakable: item.lines > 5, text(size: 0.94em, fill: rgb("#2c333b"), runs(item.text)) + marked(item.mark))
} else if item.kind == "footnote" {
  block(above: 0.48em, text(size: 0.94em, fill: rgb("#2c333b"), raised(item.letter) + h(0.2em) + runs(item.text)))
} else if item.kind == "step" {
  step(item)
} else if item.kind == "picture" {
  block(width: 100%, above: 0.6em, align(center, image(bytes(item.svg), format: "svg", width: item.width * 1pt)))
}

#let masthead(words, beside) = block(width: 100%, inset: (bottom: 4pt), stroke: (bottom: 1.4pt + accent), {
  text(size: 15pt, weight: 600, fill: accent, runs(words))
  h(1fr)
  text(size: 8.5pt, fill: muted, runs(beside))
})

// Cards are 63 by 88 mm and share their edges, so that eight cuts free all nine.
#let (card-width, card-height, card-inset) = (63mm, 88mm, 4mm)
#let face(card, points) = {
  set text(size: points)
  set par(leading: 0.48em)
  block(width: 100%, fill: accent, radius: 1mm, inset: (x: 2mm, y: 2.4mm), below: 2mm, {
    text(size: calc.min(1.4 * points, calc.max(11.5pt, points + 1pt)), weight: 600, fill: white, runs(card.title))
  })
  let head(words) = text(size: calc.min(0.9 * points, 9.5pt), weight: 600, fill: accent, runs(words))
  let letters(words) = words.map(run => run.first().len()).sum(default: 0)
  if card.fields != () {
    let is-brief = card.fields.all(((name, _)) => letters(name) <= 14)
    grid(columns: if is-brief { (auto, 1fr) } else { (9fr, 11fr) }, inset: (x: 1.5mm, y: 0.4em), fill: (_, y) => if calc.even(y) { stripe },
      ..for (name, value) in card.fields {
        if letters(value) > 36 { (grid.cell(colspan: 2, head(name) + linebreak() + runs(value)),) } else {
          (pad(top: 0.66 * (points - calc.min(0.9 * points, 9.5pt)), head(name)), runs(value))
        }
      },
      grid.hline(stroke: hairline))
  }
  for (name, value) in card.texts {
    block(above: 0.9em, inset: (x: 1.5mm), if card.texts.len() > 1 { head(name) + linebreak() } + runs(value))
  }
  if card.mark != () { block(above: 0.9em, width: 100%, fill: house-fill, inset: 1.5mm, text(size: 0.86em, fill: house, runs(card.mark))) }
}
#let (face-width, face-height) = (card-width - 2 * card-inset, card-height - 2 * card-inset)
#let foot(deck) = block(width: face-width, inset: (top: 1.2mm, x: 1.5mm), stroke: (top: hairline), {
  set text(size: 6.5pt, fill: muted)
  runs(deck.title) + h(1fr) + runs(deck.page)
})
#let largest-size(card, deck) = {
  let room = face-height - measure(foot(deck)).height - 1.5mm
  range(calc.min(24, calc.floor(2 * card.largest)), 11, step: -1).map(half => half * 0.5pt).find(points => measure(face(card, points), width: face-width).height <= room)
}
#let card(card, points, deck) = block(width: card-width, height: card-height, inset: card-inset, {
  if points == none [#metadata(card.name)<overfull>] else if card.fields == () and card.texts == () and card.mark == () and card.name.len() < 60 {
    align(center + horizon, text(size: 13pt, weight: 600, fill: accent, runs(card.title)))
  } else { face(card, points) }
  place(bottom, foot(deck))
})
// A deck has one size of text, except that a few wordy cards do not shrink all the others.
#let sized(deck) = {
  let sizes = deck.cards.map(card => largest-size(card, deck))
  let fitting = sizes.filter(points => points != none).sorted()
  let usual = calc.max(8.5pt, fitting.at(calc.quo(fitting.len(), 3), default: 0pt))
  deck.cards.zip(sizes.map(points => if points != none { calc.min(points, usual) }))
}
#let deck(deck) = context for cards in sized(deck).chunks(9) {
  let (width, height) = (frame.width * 1pt, frame.height * 1pt).sorted()
  let (x, y) = ((width - 3 * card-width) / 2, (height - 3 * card-height) / 2)
  let (across, down) = (calc.min(3, cards.len()), calc.ceil(cards.len() / 3))
  page(width: width, height: height, margin: 0pt, columns: 1, footer: none, {
    let cut(x, y, angle) = place(dx: x, dy: y, line(length: 3mm, angle: angle, stroke: 0.4pt))
    for n in range(across + 1) { for end in (y - 4mm, y + down * card-height + 1mm) { cut(x + n * card-width, end, 90deg) } }
    for n in range(down + 1) { for end in (x - 4mm, x + across * card-width + 1mm) { cut(end, y + n * card-height, 0deg) } }
    for (n, each) in cards.enumerate() {
      place(dx: x + calc.rem(n, 3) * card-width, dy: y + calc.quo(n, 3) * card-height, box(stroke: 0.2pt + luma(215), card(..each, deck)))
    }
    let credit(width) = block(width: width, align(center, text(size: 5.5pt, fill: muted, runs(data.credit))))
    if y > x { place(dx: x, dy: height - y + 5.2mm, credit(3 * card-width)) } else {
      place(dx: width - x + 5.2mm, dy: y, rotate(-90deg, reflow: true, credit(3 * card-height)))
    }
  })
}

// A large picture gets a page that is turned whichever way shows it larger.
#let plate(item) = {
  let (short, long) = (frame.width, frame.height).sorted()
  let scale(width, height) = calc.min((width - 2 * frame.margin) / item.width, (height - frame.margin - frame.bottom - 44) / item.height, 1.5)
  let (width, height) = ((frame.height, frame.width), (frame.width, frame.height)).sorted(key: sides => scale(..sides)).last()
  page(width: width * 1pt, height: height * 1pt, columns: 1, {
    masthead(item.title, (data.subtitle, item.page, item.mark).filter(part => part != ()).join(((" · ", 0),), default: ()))
    block(width: 100%, height: 1fr, above: 14pt, align(center + top, {
      image(bytes(item.svg), format: "svg", width: item.width * scale(width, height) * 1pt)
    }))
  })
}

#set document(title: data.name, keywords: data.generator, date: none)
#set text(font: "Source Sans Pro", size: size, fill: rgb("#14181d"), number-width: "tabular", ligatures: false, hyphenate: false, overhang: false)
#set par(leading: 0.46em, spacing: 0.46em)
#set block(spacing: 0.46em)
#set columns(gutter: frame.gutter * 1pt)
#show heading: it => text(size: 1.18 * size, weight: 600, it.body)
#set page(
  width: frame.width * 1pt,
  height: frame.height * 1pt,
  margin: (rest: frame.margin * 1pt, bottom: frame.bottom * 1pt),
  columns: frame.columns,
  footer-descent: 9pt,
  footer: {
    set text(size: data.footer-size * 1pt, fill: muted)
    let folio = data.running-title + context counter(page).display("1 / 1", both: true)
    grid(columns: (1fr, auto), column-gutter: 2em, runs(data.credit), folio)
  },
)

#if data.flow != () or data.plates == () {
  place(top, scope: "parent", float: true, clearance: 8pt, masthead(data.title, data.subtitle))
  data.flow.map(draw).join()
  [#metadata("")<end>]
}
#for item in data.plates { if item.kind == "deck" { deck(item) } else { plate(item) } }
