"""The book as a Word file, in which every look is a named style and every "turn to" a link."""

import io
import zipfile
from datetime import datetime
from typing import Any, NamedTuple, assert_never

import docx
from docx.enum.section import WD_SECTION
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.image.exceptions import (
    InvalidImageStreamError,
    UnexpectedEndOfFileError,
    UnrecognizedImageError,
)
from docx.oxml.table import CT_Tbl
from docx.shared import Emu, Mm
from docx.table import Table as WordTable
from docx.table import _Cell
from docx.text.paragraph import Paragraph as WordParagraph

from gbdsl.book import marks
from gbdsl.book.document import Block, Book, Image, Indent, Items, Paragraph, Section, Sheet, Table
from gbdsl.book.formats.archive import zip_archive
from gbdsl.book.formats.paper import Paper
from gbdsl.book.formats.templating import direction_of, language_tag
from gbdsl.book.formats.word_styles import element, set_page, set_styles, shading
from gbdsl.book.pictures import as_bitmap, bad_picture
from gbdsl.wording.direction import text_direction

STYLES = {
    "story": "Story",
    "rule": "Rule",
    "lead": "Lead-in",
    "case": "Case",
    "stats": "Stat Block",
}
EMPHASES = {(True, False): "Emphasis", (False, True): "Strong", (True, True): "Strong Emphasis"}
STEP = Mm(6)
# For each shape of a sheet's boxes: how many stand side by side, and their height.
BOXES = {"field": (3, Mm(15)), "tick": (3, Mm(6)), "lines": (2, Mm(35))}
UNREADABLE = (InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError)


def word_file(book: Book, paper: Paper) -> bytes:
    buffer = io.BytesIO()
    _Writer(book, paper).document.save(buffer)
    with zipfile.ZipFile(buffer) as saved:
        files = {name: saved.read(name) for name in saved.namelist()}
    # Word drops the comment when it saves, so a copy that was edited counts as the author's own.
    return zip_archive(files, comment=b"Made by gbdsl")


class Place(NamedTuple):
    """Where blocks go: before the last element of the body or of a cell."""

    end: Any
    width: int
    depth: int = 0
    # What every paragraph here is set in, if it is not its own style.
    style: str = ""

    def deeper(self) -> "Place":
        return self._replace(depth=self.depth + 1)


class _Writer:
    def __init__(self, book: Book, paper: Paper) -> None:
        self.book = book
        self.direction = direction_of(book)
        self.tallest = Mm((paper.height - paper.top - paper.bottom) / 2)
        self.document = document = docx.Document()
        set_page(document, paper)
        set_styles(document, language_tag(book.language))
        # Looking a style up by its name searches them all, which a long book cannot afford.
        self.style_ids = {style.name: style.style_id for style in document.styles}
        self.bookmarks: dict[str, str] = {}
        self.lists = _Lists(document)

        width = Mm(paper.width - paper.inside - paper.outside)
        self.body = Place(document.element.body.sectPr, width)
        self._properties()
        self._title_page()
        self._contents()
        self._chapters()

    def _properties(self) -> None:
        about = self.document.core_properties
        about.title, about.author = (
            marks.plain(text)[:255] for text in (self.book.title, self.book.author)
        )
        about.language = language_tag(self.book.language)
        about.comments = about.last_modified_by = ""
        about.created = about.modified = datetime(1980, 1, 1)

        page = self.document.sections[0]
        page.different_first_page_header_footer = True
        page.header.paragraphs[0].text = marks.plain(self.book.title)
        page.footer.paragraphs[0]._p.append(element("fldSimple", instr="PAGE"))
        if self.direction == "rtl":
            page._sectPr.get_or_add_titlePg().addnext(element("bidi"))

    def _title_page(self) -> None:
        self._paragraph(self.book.title, "Title", self.body)
        self._paragraph(self.book.subtitle, "Subtitle", self.body)
        if self.book.cover:
            self._picture(self.book.cover, self.body)
        if self.book.author:
            self._paragraph(self.book.author, "Author", self.body)

    def _contents(self) -> None:
        heading = self._paragraph(self.book.contents_title, "Contents Heading", self.body)
        heading.paragraph_format.page_break_before = True
        for chapter in self.book.chapters:
            entry = marks.link(chapter.anchor, marks.plain(chapter.title))
            self._paragraph(entry, "toc 1", self.body)
            for section in chapter.sections:
                if not (self.book.gamebook and section.number):
                    entry = marks.link(section.anchor, marks.plain(_heading(section)))
                    self._paragraph(entry, "toc 2", self.body)

    def _chapters(self) -> None:
        after = "contents"
        for chapter in self.book.chapters:
            story = self.book.gamebook and chapter.anchor == "sections"
            if story:
                # Page numbers would be mistaken for those of sections.
                pages = self.document.add_section(WD_SECTION.NEW_PAGE)
                pages.footer.is_linked_to_previous = False
                pages.different_first_page_header_footer = False

            heading = self._paragraph(chapter.title, "Heading 1", self.body, chapter.anchor)
            if not story and (after in ("contents", "sheet") or chapter.anchor == "sheet"):
                heading.paragraph_format.page_break_before = True
            after = chapter.anchor

            self._blocks(chapter.blocks, self.body)
            for section in chapter.sections:
                self._section(section)

    def _section(self, section: Section) -> None:
        signs = " ★" * section.star + " ☐" * section.box
        if self.book.gamebook and section.number:
            self._paragraph(section.number + signs, "Section Number", self.body, section.anchor)
            if section.title:
                self._paragraph(section.title, "Section Title", self.body)
        else:
            self._paragraph(_heading(section) + signs, "Heading 2", self.body, section.anchor)
        self._blocks(section.blocks, self.body)

    def _blocks(self, blocks: list[Block], place: Place) -> None:
        for block in blocks:
            match block:
                case Paragraph(text=text, style=style):
                    paragraph = self._paragraph(text, place.style or STYLES[style], place)
                    if place.depth:
                        depth = place.depth + (style == "case")
                        paragraph.paragraph_format.left_indent = Emu(STEP * depth)
                case Indent(blocks=inside):
                    self._blocks(inside, place.deeper())
                case Items():
                    self._items(block, place)
                case Table():
                    self._table(block, place)
                case Image():
                    self._picture(block, place)
                case Sheet():
                    self._sheet(block, place)
                case _:
                    assert_never(block)

    def _items(self, block: Items, place: Place) -> None:
        number = self.lists.begin(block.numbered, place.depth)
        style = place.style or ("List Number" if block.numbered else "List Bullet")
        for item in block.items:
            first = item[0] if item and isinstance(item[0], Paragraph) else None
            paragraph = self._paragraph(first.text if first else "", style, place)
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            numbering.get_or_add_ilvl().val = 0
            numbering.get_or_add_numId().val = number
            self._blocks(item[1:] if first else item, place.deeper())

    def _table(self, block: Table, place: Place) -> None:
        others = len(block.head) - 1
        first = {"results": 0.2, "grid": 1.7, "facts": 0.7}[block.style]
        table = self._grid(1 + len(block.rows), [first, *[1] * others], place)
        rows: list[list[list[Block]]] = [[[Paragraph(cell)] for cell in block.head], *block.rows]

        for position, (row, cells) in enumerate(zip(table.rows, rows, strict=True)):
            if position == 0:
                row._tr.get_or_add_trPr().append(element("tblHeader"))
            elif all(len(blocks) <= 2 for blocks in cells):
                row._tr.get_or_add_trPr().append(element("cantSplit"))
            for column, (cell, blocks) in enumerate(zip(row.cells, cells, strict=False)):
                self._fill(cell, blocks, "Table Text" if position else "Table Heading")
                if position == 0:
                    cell._tc.get_or_add_tcPr().append(shading())
                if block.style == ("grid" if column else "results"):
                    cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _sheet(self, sheet: Sheet, place: Place) -> None:
        if sheet.title:
            self._paragraph(sheet.title, "Heading 2", place)
        for shape, (most, height) in BOXES.items():
            boxes = [box for box in sheet.boxes if box.shape == shape]
            if not boxes:
                continue
            across = min(most, len(boxes))
            table = self._grid(-(-len(boxes) // across), [1] * across, place)
            for row in table.rows:
                row._tr.get_or_add_trPr().append(element("cantSplit"))
                row.height = height

            cells = (cell for row in table.rows for cell in row.cells)
            for box, cell in zip(boxes, cells, strict=False):
                label = f"☐ {box.label}" if shape == "tick" else marks.strong(box.label)
                hints = [Paragraph(marks.em(box.hint))] if box.hint else []
                self._fill(cell, [Paragraph(label), *hints], "Table Text")

    def _grid(self, rows: int, shares: list[float], place: Place) -> WordTable:
        width = max(Mm(30), place.width - STEP * place.depth)
        xml = CT_Tbl.new_tbl(rows, len(shares), Emu(width))
        place.end.addprevious(xml)
        table = WordTable(xml, self.document)
        xml.tblStyle_val = self.style_ids["Table Grid"]
        table.autofit = False
        if self.direction == "rtl":
            table.table_direction = WD_TABLE_DIRECTION.RTL
        if place.depth:
            indent = element("tblInd", w=Emu(STEP * place.depth).twips, type="dxa")
            xml.tblPr.xpath("w:tblW")[0].addnext(indent)

        widths = [Emu(int(width * share / sum(shares))) for share in shares]
        for column, column_width in zip(xml.tblGrid.gridCol_lst, widths, strict=True):
            column.w = column_width
        for row in xml.tr_lst:
            for cell, cell_width in zip(row.tc_lst, widths, strict=True):
                cell.width = cell_width

        # Word joins tables that touch, and wants a paragraph at the end of a cell.
        self._paragraph("", "After Table", place)
        return table

    def _fill(self, cell: _Cell, blocks: list[Block], style: str) -> None:
        empty = cell.paragraphs[0]._p
        place = Place(empty, (cell.width or 0) - Mm(4), style=style)
        self._blocks(blocks or [Paragraph("")], place)
        cell._tc.remove(empty)

    def _picture(self, image: Image, place: Place) -> None:
        run = self._paragraph("", "Picture", place).add_run()
        try:
            shape = run.add_picture(io.BytesIO(as_bitmap(image)))
        except UNREADABLE:
            raise bad_picture(image.span, "This picture cannot go into a Word file.") from None

        scale = min(1, place.width / max(1, shape.width), self.tallest / max(1, shape.height))
        shape.width, shape.height = Emu(int(shape.width * scale)), Emu(int(shape.height * scale))
        shape._inline.docPr.set("descr", marks.plain(image.description))

    def _paragraph(self, line: str, style: str, place: Place, anchor: str = "") -> WordParagraph:
        xml = element("p")
        place.end.addprevious(xml)
        xml.style = self.style_ids[style]
        paragraph = WordParagraph(xml, self.document)
        direction = text_direction(marks.plain(line), self.direction)
        if direction == "rtl":
            xml.pPr.append(element("bidi"))

        if anchor:
            name = self._bookmark(anchor)
            number = name.rpartition("_")[2]
            xml.append(element("bookmarkStart", id=number, name=name))
            xml.append(element("bookmarkEnd", id=number))

        for piece in marks.runs(marks.with_numbers_kept(line)):
            run = paragraph.add_run(piece.text)
            if piece.link:
                # A run has one style, so emphasis inside a link is set directly.
                run._r.style = self.style_ids["Hyperlink"]
                run.italic, run.bold = piece.em or None, piece.strong or None
                link = element("hyperlink", anchor=self._bookmark(piece.link))
                xml.append(link)
                link.append(run._r)
            elif piece.em or piece.strong:
                run._r.style = self.style_ids[EMPHASES[piece.em, piece.strong]]
            if text_direction(piece.text, direction) == "rtl":
                run.font.rtl = True
        return paragraph

    def _bookmark(self, anchor: str) -> str:
        """Word allows only letters, digits and underscores, and only 40 of them."""
        if anchor not in self.bookmarks:
            self.bookmarks[anchor] = f"{anchor.replace('-', '_')[:30]}_{len(self.bookmarks)}"
        return self.bookmarks[anchor]


class _Lists:
    """Word's own numbering, so that an editor who adds a step sees the rest renumbered."""

    def __init__(self, document: Any) -> None:
        self.numbering = document.part.numbering_part.element
        self.first_list = self.numbering.num_lst[0]
        self.bullets: dict[int, int] = {}
        # Clear of the numbers that the empty document uses.
        self.count = 100

    def begin(self, numbered: bool, depth: int) -> int:
        """The number by which a new list's paragraphs name it."""
        if not numbered and depth in self.bullets:
            return self.bullets[depth]
        self.count += 1
        if not numbered:
            self.bullets[depth] = self.count

        layout = element("pPr")
        layout.append(element("ind", left=Emu(STEP * (depth + 1)).twips, hanging=STEP.twips))
        level = element("lvl", ilvl=0)
        level.append(element("start", val=1))
        level.append(element("numFmt", val="decimal" if numbered else "bullet"))
        level.append(element("lvlText", val="%1." if numbered else "•"))
        level.append(layout)
        definition = element("abstractNum", abstractNumId=self.count)
        definition.append(level)
        self.first_list.addprevious(definition)

        use = element("num", numId=self.count)
        use.append(element("abstractNumId", val=self.count))
        self.first_list.addnext(use)
        return self.count


def _heading(section: Section) -> str:
    return ". ".join(filter(None, (section.number, section.title)))
