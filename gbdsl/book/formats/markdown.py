"""The book as CommonMark, with tables as GitHub writes them and the pictures embedded."""

import re
from itertools import groupby

from gbdsl.book import marks
from gbdsl.book.document import (
    Block,
    Book,
    Image,
    Indent,
    Items,
    Paragraph,
    Section,
    Sheet,
    Table,
)
from gbdsl.book.formats.templating import data_address, direction_of

MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")
BLOCK_START = re.compile(r"^(?:[0-9]+(?=[.)])|(?=[-+=]))")
STOPS = set(".,:;!?()[]\\“”„‘’«»")
# Where a paragraph ends shows how far its condition reaches.
PARAGRAPH_IN_A_CELL = "<br><br>"
BLANK = "\\_" * 12


def markdown(book: Book) -> str:
    parts = [f"# {markdown_line(book.title)}", markdown_line(marks.em(book.subtitle))]
    if book.author:
        parts.append(markdown_line(book.author))
    if book.cover:
        parts.append(_block(book.cover))
    parts.append(f"## {markdown_line(book.contents_title)}")
    links = (marks.link(chapter.anchor, marks.plain(chapter.title)) for chapter in book.chapters)
    parts.append("\n".join(f"- {markdown_line(link)}" for link in links))

    for chapter in book.chapters:
        parts.append(f'## <a id="{chapter.anchor}"></a>{markdown_line(chapter.title)}')
        parts += map(_block, chapter.blocks)
        for section in chapter.sections:
            parts.append(f'### <a id="{section.anchor}"></a>{_heading(section)}')
            parts += map(_block, section.blocks)

    if direction_of(book) == "rtl":
        parts = ['<div dir="rtl">', *parts, "</div>"]
    parts += [f"[{image.name}]: {data_address(image)}" for image in book.images]
    return "\n\n".join(parts) + "\n"


def _heading(section: Section) -> str:
    title = ". ".join(filter(None, (_escaped(section.number), markdown_line(section.title))))
    return title + " ★" * section.star + " ☐" * section.box


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", text)


def markdown_line(text: str) -> str:
    pieces: list[str] = []
    for link, group in groupby(marks.runs(text), lambda run: run.link):
        piece = _emphasised(list(group))
        if link and pieces and pieces[-1].endswith("!"):
            pieces[-1] = pieces[-1][:-1] + "\\!"
        pieces.append(f"[{piece}](#{link})" if link else piece)
    return BLOCK_START.sub(r"\g<0>\\", "".join(pieces).strip())


def _emphasised(runs: list[marks.Run]) -> str:
    stretches = []
    for is_em, group in groupby(runs, lambda run: run.em):
        parts = [
            ("".join(_escaped(run.text) for run in alike), "**" * is_strong)
            for is_strong, alike in groupby(group, lambda run: run.strong)
        ]
        # Underscores outside and stars inside cannot be mistaken for each other.
        sign = "_" if any(stars for _, stars in parts) else "*"
        stretches.append((_signed(parts, "strong"), sign * is_em))
    return _signed(stretches, "em")


def _signed(parts: list[tuple[str, str]], tag: str) -> str:
    """Each text between its signs. Those work only beside a space or a stop; elsewhere, a tag."""
    pieces = []
    for position, (text, sign) in enumerate(parts):
        words = text.strip()
        if sign and words:
            left, _, right = text.partition(words)
            before = left or (parts[position - 1][0][-1] if position else " ")
            after = right or (parts[position + 1][0][0] if position + 1 < len(parts) else " ")
            fits = all(edge.isspace() or edge in STOPS for edge in (before, after))
            words = f"{sign}{words}{sign}" if fits else f"<{tag}>{words}</{tag}>"
            text = left + words + right
        pieces.append(text)
    return "".join(pieces)


def _block(block: Block) -> str:
    match block:
        case Paragraph(text=text, style="case"):
            return f"- {markdown_line(text)}"
        case Paragraph(text=text):
            return markdown_line(text)
        case Indent(blocks=blocks):
            return _prefixed(_blocks(blocks), "> ", "> ")
        case Items(items=items, numbered=numbered):
            return _list([_blocks(item) for item in items], numbered)
        case Table():
            return _table(block)
        case Image(name=name, description=description):
            return f"![{_escaped(marks.plain(description))}][{name}]"
        case Sheet():
            return _sheet(block)


def _blocks(blocks: list[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _prefixed(text: str, first: str, others: str) -> str:
    head, *rest = text.split("\n")
    return "\n".join([first + head, *((others + line).rstrip() for line in rest)])


def _list(items: list[str], numbered: bool) -> str:
    bullets = [f"{number}. " if numbered else "- " for number in range(1, len(items) + 1)]
    gap = "\n\n" if any("\n" in item for item in items) else "\n"
    pairs = zip(bullets, items, strict=True)
    return gap.join(_prefixed(item, bullet, " " * len(bullet)) for bullet, item in pairs)


def _table(table: Table) -> str:
    cells = [cell for row in table.rows for cell in row]
    if not all(isinstance(block, Paragraph) for cell in cells for block in cell):
        # A Markdown table's cell holds one line, so rows that hold more become a list.
        return _list([_row_as_item(*row) for row in table.rows], numbered=False)

    middle = ":-:" if table.style == "grid" else "---"
    rows = [
        [markdown_line(cell) for cell in table.head],
        ["---"] + [middle] * (len(table.head) - 1),
        *([_cell(cell) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(paragraphs: list[Block]) -> str:
    return PARAGRAPH_IN_A_CELL.join(
        "• " * (each.style == "case") + markdown_line(each.text)
        for each in paragraphs
        if isinstance(each, Paragraph)
    )


def _row_as_item(results: list[Block], body: list[Block]) -> str:
    head = "".join(block.text for block in results if isinstance(block, Paragraph))
    gap = " " if body and isinstance(body[0], Paragraph) else "\n\n"
    return markdown_line(marks.strong(f"{head}:")) + gap + _blocks(body)


def _sheet(sheet: Sheet) -> str:
    items = []
    for box in sheet.boxes:
        label = markdown_line(box.label)
        if box.shape == "tick":
            items.append(f"☐ {label}")
        else:
            hint = f" {markdown_line(marks.em(box.hint))}" if box.hint else ""
            items.append(f"{label}: {BLANK}{hint}")
    title = [markdown_line(marks.strong(sheet.title))] if sheet.title else []
    return "\n\n".join([*title, _list(items, numbered=False)])
