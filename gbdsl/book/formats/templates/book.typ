// The look of the PDF. All text comes in as data, so nothing that an author writes is markup.
#let book = json(bytes(sys.inputs.book))
#let paper = book.paper
#let small-page = not paper.large
#let margin = if book.right_to_left { "right" } else { "left" }
#let accent = rgb("#7d2417")
#let faint = 0.4pt + luma(150)
#let tint = luma(238)
#let stages = book.chapters.find(each => each.anchor == "sections").sections.map(each => (anchor: each.anchor, number: each.number))
#let sections-begun = counter("sections")

#set document(title: book.title, author: book.author, date: auto)
#set text(
  font: ("Libertinus Serif",) + book.fonts,
  size: if small-page { 10pt } else { 10.5pt },
  lang: book.language,
  dir: if book.right_to_left { rtl } else { ltr },
)
#set par(justify: true, leading: 0.55em, spacing: 0.95em)
#set list(indent: 0.3em, spacing: 0.75em, marker: text(accent)[•])
#set enum(indent: 0.1em, spacing: 0.95em, numbering: n => text(accent, strong[#n.]))
#set page(
  width: paper.width * 1mm,
  height: paper.height * 1mm,
  margin: for side in ("inside", "outside", "top", "bottom") { ((side): paper.at(side) * 1mm) },
  binding: if book.right_to_left { right } else { left },
)
#set columns(gutter: 8mm)

#let tick = box(width: 0.7em, height: 0.7em, stroke: 0.6pt)
#show "☐": tick
#let star = box(polygon(
  fill: accent,
  ..range(10).map(corner => {
    let reach = if calc.even(corner) { 0.36em } else { 0.15em }
    (0.36em + reach * calc.sin(corner * 36deg), 0.36em - reach * calc.cos(corner * 36deg))
  }),
))

// In a book that is set in parts, links and their targets are joined later: see pdf_parts.py.
#let in-parts = book.pages_before != none
#let first-part = not in-parts or book.pages_before == 0
#let target(anchor) = if in-parts { link("at:" + anchor, box(width: 0.1pt, height: 0.1pt)) }

#let words(runs) = for run in runs {
  if type(run) == str { run } else {
    let (body, is-em, is-strong, anchor) = run
    if is-em { body = emph(body) }
    if is-strong { body = strong(body) }
    if anchor == "" { body } else { link(if in-parts { "to:" + anchor } else { label(anchor) }, text(accent, body)) }
  }
}

// A rule in English may stand in a right-to-left book, or a Hebrew line in an English one.
#let paragraph(found) = if found.right_to_left == book.right_to_left { words(found.text) } else {
  // An embedding keeps the book's alignment, and puts the full stop at the sentence's own end.
  (if found.right_to_left { "\u{202b}" } else { "\u{202a}" }) + words(found.text) + "\u{202c}"
}

// `room` scales the places to write in: at 1 they are as large as a reader would like.
#let sheet(found, room, breakable) = block(width: 100%, stroke: 1pt, inset: 0.8em, breakable: breakable, {
  set par(justify: false)
  let shaped(shape) = found.boxes.filter(each => each.shape == shape)
  let frame(each, height) = grid.cell(breakable: false, stroke: 0.5pt, inset: 0.45em, stack(
    text(0.85em, strong(words(each.label))),
    height * room,
    text(0.75em, emph(words(each.hint))),
  ))
  let across(most, cells) = if cells != () {
    block(spacing: 0.8em, grid(columns: (1fr,) * calc.min(most, cells.len()), gutter: 0.6em, ..cells))
  }
  if found.title != () { block(sticky: true, strong(words(found.title))) }
  let fields = shaped("field").map(each => frame(each, if small-page { 3.2em } else { 6em }))
  across(if fields.len() == 5 and not small-page { 5 } else if fields.len() in (5, 6, 9) { 3 } else { 4 }, fields)
  across(3, shaped("tick").map(each => text(0.9em)[#tick#h(0.4em)#words(each.label)]))
  across(2, shaped("lines").map(each => frame(each, if found.title == () { 12em } else { 6em })))
})

// As roomy as fits on one page under the chapter's heading. A sheet too full for that runs on.
#let fitted-sheet(found) = layout(page => {
  let fits(room) = measure(sheet(found, room, false), width: page.width).height <= page.height - 55pt
  let room = (1, 0.85, 0.7, 0.55, 0.4).find(fits)
  sheet(found, if room == none { 0.7 } else { room }, room == none)
})

// As large as it is, but never wider than the text or taller than half a page.
#let picture(found, tallest) = align(center, layout(room => {
  let natural = measure(image(found.name))
  let scale = calc.min(1, room.width / natural.width, tallest / natural.height)
  image(found.name, width: natural.width * scale, alt: found.description)
}))

// With too little left of the page, the text goes on and the picture heads the next one. It then
// bears its section's number. `left` is what the page has left below this point.
#let placed-picture(found, number) = [#block(above: 0pt, below: 0.95em, box(width: 1pt, height: 0pt))<picture-place>] + context {
  let place-here = query(selector(<picture-place>).before(here())).at(-1, default: none)
  let used = if place-here == none { 0pt } else { place-here.location().position().y }
  let tallest = (paper.height - paper.top - paper.bottom) * 0.5mm
  let left = (paper.height - paper.bottom) * 1mm - used - 2em.to-absolute()
  let width = (paper.width - paper.inside - paper.outside) * if small-page { 1mm } else { 0.47mm }
  let height = measure(picture(found, tallest), width: width).height
  if left >= 0.7 * height {
    picture(found, calc.min(tallest, left))
  } else {
    place(top + center, float: true, [#picture(found, tallest)#text(0.85em, accent, number)])
  }
}

#let ruled(found, inside, sticky) = {
  set par(justify: false)
  set text(0.95em)
  let others = found.head.len() - 1
  let is-results = found.style == "results"
  let whole = found.whole or (sticky and found.small)
  block(breakable: not whole, sticky: sticky and whole, below: 1em, table(
    columns: if found.style == "grid" { (1.7fr,) + (1fr,) * others } else if others == 1 { (auto, 1fr) } else { (auto,) + (1fr,) * others },
    inset: (x: if others > 6 { 0.2em } else { 0.55em }, y: 0.42em),
    align: (x, _) => if (is-results and x == 0) or (found.style == "grid" and x > 0) { center } else { start },
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { faint }),
    fill: (_, y) => if y == 0 { tint },
    table.header(..found.head.map(cell => text(0.92em, strong(words(cell))))),
    ..for (row, short) in found.rows.zip(found.short) {
      row.enumerate().map(((x, cell)) => table.cell(
        breakable: not short,
        if is-results and x == 0 { strong(inside(cell)) } else { inside(cell) },
      ))
    },
  ))
}

// `number` is that of the section, and none for blocks that stand inside another.
#let blocks(found, slanted: false, number: none) = for (at, each) in found.enumerate() {
  let inside = blocks.with(slanted: slanted)
  if each.kind == "story" and slanted {
    // A heading and its line of story are not left alone at the foot of a page.
    block(sticky: at == 0 and found.len() > 1, par(emph(paragraph(each))))
  } else if each.kind == "story" and at == found.len() - 2 and found.last().kind == "rule" and each.short {
    // Nor is a last "turn to" left alone at the top of one.
    block(sticky: true, par(paragraph(each)))
  } else if each.kind == "story" {
    par(paragraph(each))
  } else if each.kind == "rule" {
    par(paragraph(each))
  } else if each.kind == "case" {
    block(inset: ((margin): 0.7em), above: 0.7em, par(paragraph(each)))
  } else if each.kind == "lead" {
    block(sticky: true, below: 0.75em, par(paragraph(each)))
  } else if each.kind == "stats" {
    block(width: 100%, sticky: true, fill: tint, inset: 0.5em, align(center, paragraph(each)))
  } else if each.kind == "indent" {
    block(inset: ((margin): 1em), outset: ((margin): -0.3em, y: 0.15em), stroke: ((margin): faint), inside(each.blocks))
  } else if each.kind == "list" {
    list(..each.items.map(inside))
  } else if each.kind == "steps" {
    enum(..each.items.map(inside))
  } else if each.kind == "table" {
    // A last "turn to" is not left alone at the top of a page.
    ruled(each, inside, at == found.len() - 2 and found.last().kind == "rule")
  } else if each.kind == "image" {
    if number == none { picture(each, 6cm) } else { placed-picture(each, number) }
  } else {
    fitted-sheet(each)
  }
}

#show heading: set par(justify: false)
#show heading: set text(hyphenate: false)
#show heading.where(level: 1): it => block(width: 100%, above: 2em, below: 1em, sticky: true, {
  align(center, text(15pt, accent, weight: "regular", smallcaps(it.body)))
  v(-0.45em)
  line(length: 100%, stroke: 0.5pt + accent)
})
#show heading.where(level: 2): set text(11.5pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.7em)

#let section(found, slanted) = {
  let signs = [#if found.star [~#star]#if found.box [~#tick]]
  if found.number == "" {
    [#heading(level: 2, [#found.title#target(found.anchor)])#label(found.anchor)]
  } else if book.gamebook {
    block(width: 100%, above: 1.9em, below: 0.9em, sticky: true, align(center)[
      #sections-begun.step()#text(14pt, accent, strong(found.number))#label(found.anchor)#target(found.anchor)#signs
      #if found.title != "" [\ #emph(found.title)]
    ])
  } else {
    [#heading(level: 2)[#text(accent, found.number)#h(0.6em)#found.title#box(signs)<signs>]#label(found.anchor)]
    sections-begun.step()
  }
  blocks(found.blocks, slanted: slanted, number: found.number)
}

// The sections that start on this page, or else the one that runs through it.
#let section-range() = {
  let first = sections-begun.get().first()
  let next = first
  while next < stages.len() and locate(label(stages.at(next).anchor)).page() == here().page() {
    next += 1
  }
  if next > first + 1 [#stages.at(first).number–]
  if 0 < next and next <= stages.len() { stages.at(next - 1).number }
}

#let running-head = context {
  let parts = (text(0.85em, smallcaps(book.short_title)), strong(section-range()))
  if calc.even(here().page()) { parts = parts.rev() }
  parts.at(0) + h(1fr) + parts.at(1)
}

#if not first-part and calc.odd(book.pages_before) { page[] }

#if first-part { page(align(center + horizon, {
  set par(justify: false)
  set text(hyphenate: false)
  let size = if small-page { 28pt } else { 38pt }
  if book.title.clusters().len() > 50 { size *= 0.7 }
  text(size, accent, par(leading: 0.5em, book.title))
  v(0.6em)
  line(length: 30%, stroke: 0.6pt + accent)
  v(0.6em)
  par(text(13pt, emph(words(book.subtitle))))
  if book.cover != none {
    v(1.5em)
    image(book.cover.name, width: 100%, height: 52%, fit: "contain", alt: book.cover.description)
  }
  v(2em)
  par(text(13pt, smallcaps(book.author)))
  v(if book.cover == none { 20% } else { 0% })
})) }

#if first-part { page({
  show link: it => if type(it.dest) == str { none } else { it }
  show outline.entry.where(level: 1): set block(above: 0.9em)
  show <signs>: none
  outline(title: book.contents, depth: 2, indent: 1em)
}) }

#let folio = context align(center, text(0.85em, counter(page).display()))
#set page(header: running-head, footer: folio, columns: if small-page { 1 } else { 2 })

#for chapter in book.chapters {
  let has-numbers = chapter.anchor == "sections"
  let slanted = not book.gamebook and chapter.anchor in ("sections", "moves", "rules")
  let body = {
    if first-part [#heading(level: 1, [#chapter.title#target(chapter.anchor)])#label(chapter.anchor)]
    if first-part { blocks(chapter.blocks, number: "") }
    for found in chapter.sections { section(found, slanted) }
    if has-numbers { sections-begun.step() }
  }
  if has-numbers and book.gamebook {
    // A gamebook's pages have no numbers, which a reader would mistake for those of sections.
    page(footer: none, body)
  } else if chapter.anchor == "sheet" {
    page(columns: 1, body)
  } else {
    body
  }
}
