// Draws the data that typesetting.py makes, on the pages that paging.py plans; or only measures it, for that plan.
// Text arrives as runs: pairs of a string and its style bits.
#let data = json(bytes(sys.inputs.data))
#let frame = data.frame
#let (padding, indent, small) = data.spacing
#let size = data.size * 1pt

#let palette = data.palette.pairs().map(((name, hex)) => (name, if hex != none { rgb(hex) })).to-dict()
#let (accent, stripe, muted, house, house_fill: house-fill) = palette
#let is-plain = palette.banner == none
#let hairline = 0.4pt + palette.hairline
#let dotted = (thickness: 0.3pt, paint: black, dash: "dotted")
// With no fills, an outline stands in for a banner, and a bar at the side for the tint of a house rule.
#let banner = (fill: palette.banner, stroke: if is-plain { 0.8pt } else if palette.on_banner == rgb("#000000") { 0.4pt + accent })
#let house-bar = if is-plain { (left: 1.5pt) } else { (:) }
#let logo(width, height) = context {
  let picture = image.with(bytes(data.logo))
  let natural = measure(picture())
  picture(width: natural.width * calc.min(width / natural.width, height / natural.height))
}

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
#let marked(words) = if words != () {
  [ ] + if is-plain { underline(offset: 0.2em, stroke: 0.4pt, mark(words)) } else { highlight(fill: house-fill, extent: 1pt, mark(words)) }
}
#let raised(letter) = super(typographic: false, size: 0.75em, baseline: -0.35em, text(fill: accent, weight: 600, letter))

#let title(item) = block(width: 100%, inset: (bottom: 0.28 * size), stroke: (bottom: 0.7pt + accent), {
  text(size: 1.1 * size, weight: 600, fill: accent, runs(item.title))
  marked(item.mark)
  paged(item.page)
})

// Each row is a grid of its own, so that it is as tall on the page as when it was measured.
#let inset = (x: padding * size, y: 0.27 * size)
#let ruled(item, ..cells) = grid(columns: (..item.widths, ..if item.pages > 0 { (item.pages,) }).map(width => width * size), inset: inset, ..cells)

#let header(item) = {
  let count = item.widths.len() + int(item.pages > 0)
  let head(words) = text(size: small * size, weight: 600, fill: muted, runs(words))
  let cells = ()
  if item.across != () {
    if item.keys > 0 { cells.push(grid.cell(colspan: item.keys)[]) }
    cells.push(grid.cell(colspan: count - item.keys, align: center, stroke: (bottom: hairline), head(item.across)))
  }
  for (words, is-numeric) in item.headings {
    cells.push(grid.cell(align: bottom + if is-numeric { center } else { left }, head(words)))
  }
  if item.pages > 0 { cells.push([]) }
  if item.beneath != () {
    cells.push(grid.cell(colspan: count, inset: (left: (padding + indent) * size, top: 0pt, bottom: inset.y), head(item.beneath)))
  }
  ruled(item, ..cells, grid.hline(stroke: hairline))
}

#let row(row) = {
  let count = row.widths.len() + int(row.pages > 0)
  // A row with no page reference has that column's room.
  let spills = row.pages > 0 and row.page == () and not row.cells.last().last()
  let cells = ()
  for (place, (words, span, figure, is-numeric)) in row.cells.enumerate() {
    let body = runs(words)
    if figure != none { body = box(width: figure.first() * size, inset: (left: -1em, right: figure.last() * size), align(right, body)) }
    if place == 0 and row.letter != "" { body = body + sym.wj + raised(row.letter) }
    if place == row.cells.len() - 1 and row.pages == 0 { body = body + paged(row.page) }
    if place == 0 and row.depth > 0 { body = pad(left: row.depth * indent * size, body) }
    cells.push(grid.cell(colspan: span + int(spills and place == row.cells.len() - 1), align: if is-numeric { center } else { left }, body))
  }
  if row.pages > 0 and not spills { cells.push(grid.cell(align: right, inset: (..inset, top: 0.36 * size), aside(row.page))) }
  for extra in (if row.beneath != () { runs(row.beneath) }, if row.mark != () { mark(row.mark) }).filter(extra => extra != none) {
    cells.push(grid.cell(colspan: count, inset: (left: (padding + indent) * size, right: inset.x, top: 0.12 * size, bottom: inset.y), extra))
  }
  let edges = (bottom: if row.last { hairline } else if is-plain { dotted }, ..if row.house { house-bar })
  block(fill: if row.house { house-fill } else if row.striped { stripe }, stroke: edges, ruled(row, ..cells))
}

#let step(item) = {
  let body = runs(item.text) + marked(item.mark) + closed(item.text + item.mark, item.page)
  pad(left: item.depth * 1.5em, if item.number == "" { par(hanging-indent: 0.6em, body) } else {
    let number = text(size: 0.88em, weight: 600, fill: palette.on_banner, item.number)
    let badge = box(..banner, ..if is-plain { (stroke: 0.4pt) }, radius: 0.6em, inset: (x: 0.3em), outset: (y: 0.2em), number)
    grid(columns: (auto, 1fr), column-gutter: 0.4em, if item.goes-on { hide(badge) } else { badge }, body)
  })
}

#let masthead(words, beside) = block(width: 100%, inset: (bottom: 4pt), stroke: (bottom: 1.4pt + accent), {
  let is-small = frame.width < 350
  let line = {
    text(size: if is-small { 12pt } else { 15pt }, weight: 600, fill: accent, runs(words))
    if beside != () { [ ] + box() + h(1fr) + sym.wj + box(text(size: if is-small { 7.5pt } else { 8.5pt }, fill: muted, runs(beside))) }
  }
  if data.logo == none { line } else {
    grid(columns: (auto, 1fr), column-gutter: 7pt, align: bottom, logo(frame.width * 0.2pt, if is-small { 20pt } else { 28pt }), line)
  }
})

#let draw(item) = if item.kind == "row" {
  row(item)
} else if item.kind == "header" {
  header(item)
} else if item.kind == "section" {
  block(width: 100%, ..banner, inset: (x: 0.5em, y: 0.42em), radius: 1.5pt, {
    set text(fill: palette.on_banner)
    heading(runs(item.title))
    if item.page != () { h(1fr) + text(size: small * size, runs(item.page)) }
  })
} else if item.kind == "beside" {
  let pile(items) = stack(..for (space, each) in items { (space * 1pt, block(width: 100%, draw(each))) })
  grid(columns: (item.width * size,) * item.stacks.len(), column-gutter: item.gap * size, ..item.stacks.map(pile))
} else if item.kind == "title" {
  title(item)
} else if item.kind == "summary" {
  pad(left: if item.goes-on { 0.8em } else { 0em }, {
    par(hanging-indent: if item.goes-on { 0em } else { 0.8em }, runs(item.text) + marked(item.mark) + closed(item.text + item.mark, item.page))
  })
} else if item.kind == "paragraph" {
  runs(item.text) + marked(item.mark)
} else if item.kind == "note" {
  text(size: 0.94em, fill: palette.note, runs(item.text)) + marked(item.mark)
} else if item.kind == "footnote" {
  text(size: 0.94em, fill: palette.note, if not item.goes-on { raised(item.letter) + h(0.2em) } + runs(item.text))
} else if item.kind == "step" {
  step(item)
} else if item.kind == "picture" {
  align(center, image(bytes(item.svg), format: "svg", width: item.width * 1pt))
} else if item.kind == "masthead" {
  masthead(data.title, data.subtitle)
}

// Cards are 63 by 88 mm and share their edges, so that a few cuts free them all.
#let (card-width, card-height, card-inset) = (63mm, 88mm, 4mm)
#let face(card, points) = {
  set text(size: points)
  set par(leading: 0.48em)
  block(width: 100%, ..banner, radius: 1mm, inset: (x: 2mm, y: 2.4mm), below: 2mm, {
    text(size: calc.min(1.4 * points, calc.max(11.5pt, points + 1pt)), weight: 600, fill: palette.on_banner, runs(card.title))
  })
  let head(words) = text(size: calc.min(0.9 * points, 9.5pt), weight: 600, fill: accent, runs(words))
  let letters(words) = words.map(run => run.first().len()).sum(default: 0)
  if card.fields != () {
    let is-brief = card.fields.all(((name, _)) => letters(name) <= 14)
    grid(columns: if is-brief { (auto, 1fr) } else { (9fr, 11fr) }, inset: (x: 1.5mm, y: 0.4em), fill: (_, y) => if calc.even(y) { stripe },
      stroke: (_, y) => if is-plain and y > 0 { (top: dotted) },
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
  if card.mark != () { block(above: 0.9em, width: 100%, fill: house-fill, stroke: house-bar, inset: 1.5mm, text(size: 0.86em, fill: house, runs(card.mark))) }
}
#let (face-width, face-height) = (card-width - 2 * card-inset, card-height - 2 * card-inset)
#let foot(deck) = block(width: face-width, inset: (top: 1.2mm, x: 1.5mm), stroke: (top: hairline), {
  set text(size: 6.5pt, fill: muted)
  let line = runs(deck.title) + h(1fr) + runs(deck.page)
  if data.logo == none { line } else { grid(columns: (auto, 1fr), column-gutter: 1.5mm, align: horizon, logo(14mm, 4mm), line) }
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
#let deck(deck) = context for cards in sized(deck).chunks(deck.paper.across * deck.paper.down) {
  let (width, height) = (deck.paper.width * 1pt, deck.paper.height * 1pt)
  let (x, y) = ((width - deck.paper.across * card-width) / 2, (height - deck.paper.down * card-height) / 2)
  let (across, down) = (calc.min(deck.paper.across, cards.len()), calc.ceil(cards.len() / deck.paper.across))
  page(width: width, height: height, margin: 0pt, footer: none, {
    let cut(x, y, angle) = place(dx: x, dy: y, line(length: 3mm, angle: angle, stroke: 0.4pt))
    for n in range(across + 1) { for end in (y - 4mm, y + down * card-height + 1mm) { cut(x + n * card-width, end, 90deg) } }
    for n in range(down + 1) { for end in (x - 4mm, x + across * card-width + 1mm) { cut(end, y + n * card-height, 0deg) } }
    for (n, each) in cards.enumerate() {
      place(dx: x + calc.rem(n, across) * card-width, dy: y + calc.quo(n, across) * card-height, box(stroke: if is-plain { dotted } else { 0.2pt + luma(215) }, card(..each, deck)))
    }
    let credit(width) = block(width: width, align(center, text(size: 5.5pt, fill: muted, runs(data.credit))))
    if y > x { place(dx: x, dy: height - y + 5.2mm, credit(width - 2 * x)) } else {
      place(dx: width - x + 5.2mm, dy: y, rotate(-90deg, reflow: true, credit(height - 2 * y)))
    }
  })
}

// A large picture gets a page that is turned whichever way shows it larger.
#let plate(item) = {
  let (short, long) = (frame.width, frame.height).sorted()
  let scale(width, height) = calc.min((width - 2 * frame.margin) / item.width, (height - frame.margin - frame.bottom - if data.logo == none { 44 } else { 56 }) / item.height, 1.5)
  let (width, height) = ((frame.height, frame.width), (frame.width, frame.height)).sorted(key: sides => scale(..sides)).last()
  page(width: width * 1pt, height: height * 1pt, {
    masthead(item.title, (data.subtitle, item.page, item.mark).filter(part => part != ()).join(((" · ", 0),), default: ()))
    block(width: 100%, height: 1fr, above: 14pt, align(center + top, {
      image(bytes(item.svg), format: "svg", width: item.width * scale(width, height) * 1pt)
    }))
  })
}

#set document(title: data.name, keywords: data.generator, date: none)
#set text(font: data.fonts, size: size, fill: palette.ink, number-width: "tabular", ligatures: false, hyphenate: false, overhang: false)
#set par(leading: 0.46em, spacing: 0.46em)
#set block(spacing: 0.46em)
#show heading: it => text(size: 1.18 * size, weight: 600, it.body)
#set page(
  width: frame.width * 1pt,
  height: frame.height * 1pt,
  margin: (rest: frame.margin * 1pt, bottom: frame.bottom * 1pt),
  footer-descent: calc.min(9, frame.margin / 3) * 1pt,
  footer: {
    set text(size: frame.footer-size * 1pt, fill: muted)
    let folio = frame.running_title + context counter(page).display("1 / 1", both: true)
    grid(columns: (1fr, auto), column-gutter: 2em, runs(data.credit), folio)
  },
)

#if "measured" in data {
  context [#metadata(data.measured.map(((width, item)) => measure(block(width: width * 1pt, draw(item))).height.pt()))<heights>]
} else {
  for (number, tiers) in data.pages.enumerate() {
    page({
      if number == 0 { place(masthead(data.title, data.subtitle)) }
      for (top, stacks) in tiers {
        let width = (frame.width - 2 * frame.margin + frame.gutter) / stacks.len() - frame.gutter
        place(dy: top * 1pt, draw((kind: "beside", width: width / data.size, gap: frame.gutter / data.size, stacks: stacks)))
      }
    })
  }
  for item in data.plates { if item.kind == "deck" { deck(item) } else { plate(item) } }
}
