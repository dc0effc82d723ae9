"""The book as a PDF, set by Typst. Text reaches it as JSON data, so it is never markup."""

import json
import math
import re
import tempfile
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

from gbdsl.book import marks
from gbdsl.book.document import Block, Book, Image, Indent, Items, Paragraph, Section, Sheet, Table
from gbdsl.book.formats.paper import Paper
from gbdsl.book.formats.templating import direction_of, language_tag
from gbdsl.book.pictures import bad_picture
from gbdsl.check.model import Model
from gbdsl.check.numbers import Warn
from gbdsl.diagnostics import GameError, Line, Span, error, warning
from gbdsl.extras import require
from gbdsl.sources.decode import decode
from gbdsl.wording.direction import text_direction

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
MISSING_TEXT = re.compile(r'the text `?"(.+?)"`? could not be displayed', re.DOTALL)
ESCAPED = re.compile(r"\\u\{([0-9a-f]+)\}|\\(.)")
# A table of no more lines than this is never broken, and nor is a row of a longer one. Anything
# larger would leave a hole at the foot of the page when it moved on to the next.
MOST_UNBROKEN_LINES = 6
LETTERS_IN_A_LINE = 50
MOST_COLUMNS = 7
# In characters of data: some 1,500 sections of 120 words, which take Typst about 500 MB.
LARGEST_PART = 2_000_000
# By the first word of a character's name in Unicode.
FREE_FONTS = {
    "ARABIC": "the free Noto Naskh Arabic or Amiri",
    "HEBREW": "the free Noto Serif Hebrew",
    "DEVANAGARI": "the free Noto Serif Devanagari",
    "THAI": "the free Noto Serif Thai",
    **dict.fromkeys(["CJK", "HIRAGANA", "KATAKANA", "HANGUL"], "the free Noto Serif CJK"),
}
# Armenian, Arabic, Lao and Georgian letters, which Typst takes from its monospaced font.
TYPEWRITER_ONLY = re.compile("[\u0531-\u0556\u0561-\u0587\u0620-\u064a\u0e81\u0e82\u10d0-\u10fa]")
ENDLESS_WORD = re.compile(r"[!-~]{40}(?=[!-~])")


def pdf(book: Book, model: Model, paper: Paper, fonts: Sequence[Path], warn: Warn | None) -> bytes:
    require("typst", "typst", "To make a PDF", model.span)
    import typst

    with tempfile.TemporaryDirectory(prefix="gbdsl-") as name:
        folder = Path(name)
        families = _families(fonts, folder)
        for image in book.images:
            (folder / image.name).write_bytes(image.data)
        template = resources.files("gbdsl.book.formats") / "templates" / "book.typ"
        (folder / "book.typ").write_bytes(template.read_bytes())
        data = {**_book(book), "paper": asdict(paper), "fonts": families, "pages_before": None}
        try:
            made = _in_parts(data, folder) or _whole(data, folder)
        except typst.TypstError as fault:
            raise _explained(fault.message, book, model) from None

    if warn and b"+DejaVuSansMono" in made:
        _warn_of_typewriter_font(data, model, warn)
    return made


def _whole(data: dict[str, Any], folder: Path) -> bytes:
    import typst

    # The computer's own fonts are left out, so that the book is the same wherever it is made.
    compiler = typst.Compiler(
        folder / "book.typ",
        font_paths=[folder],
        ignore_system_fonts=True,
        sys_inputs={"book": json.dumps(data)},
    )
    # Under PDF/A a character without a glyph is an error, and not a silent empty box.
    made = compiler.compile(format="pdf", pdf_standards=["a-2b"], timestamp=0)
    assert isinstance(made, bytes)
    return made


def _in_parts(data: dict[str, Any], folder: Path) -> bytes | None:
    """None for a book that is to be set whole."""
    story = data["chapters"][-1]
    parts = math.ceil(len(json.dumps(story, ensure_ascii=False)) / LARGEST_PART)
    if parts < 2 or not data["gamebook"] or story["anchor"] != "sections":
        return None
    try:
        from gbdsl.book.formats.pdf_parts import joined_parts
    except ImportError:
        # Someone who installed typst alone still gets the book, at a cost in memory.
        return None
    return joined_parts(data, folder, parts)


def _warn_of_typewriter_font(data: dict[str, Any], model: Model, warn: Warn) -> None:
    if found := TYPEWRITER_ONLY.search(json.dumps(data, ensure_ascii=False)):
        letter, span = _first_use(found[0], model)
        script = unicodedata.name(letter).partition(" ")[0].title()
        message = f"My only font for {script} letters is a typewriter's, which is unfit for a book."
        warn(warning("unfit-font", span, message, _font_hint(letter)))


def _families(fonts: Sequence[Path], folder: Path) -> list[str]:
    """Copy each font file, or each folder's font files, and give their families in order."""
    import typst

    families: list[str] = []
    for position, given in enumerate(fonts):
        home = folder / f"font-{position}"
        home.mkdir()
        try:
            files = sorted(given.iterdir()) if given.is_dir() else [given]
            for file in files:
                if file.is_file() and file.suffix.lower() in FONT_SUFFIXES:
                    (home / file.name).write_bytes(file.read_bytes())
        except OSError as fault:
            raise _bad_font(given, f"I cannot read this font: {fault.strerror}.") from None
        found = typst.Fonts(False, False, [home]).families()
        if not found:
            raise _bad_font(given, "I find no font here that I can use.")
        families += sorted(found)
    return list(dict.fromkeys(families))


def _bad_font(path: Path, message: str) -> GameError:
    hint = "Give `--font` a .ttf, .otf or .ttc file, or a folder of them."
    return GameError(error("bad-font", Span.of_file(str(path)), message, hint))


def _explained(message: str, book: Book, model: Model) -> GameError:
    missing = MISSING_TEXT.search(message)
    if missing:
        text = ESCAPED.sub(lambda m: chr(int(m[1], 16)) if m[1] else m[2], missing[1])
        letter, span = _first_use(text, model)
        name = unicodedata.name(letter, "unnamed").lower()
        return GameError(
            error(
                "missing-glyph",
                span,
                f"No font of this book has the character `{letter}` (U+{ord(letter):04X}, {name}).",
                _font_hint(letter),
            )
        )

    for image in book.images:
        if not _is_printable(image):
            return bad_picture(image.span, f"This picture cannot go into a PDF: {message}.")
    hint = "The other book formats may still work."
    return GameError(error("typesetting", model.span, f"Typst could not set it: {message}.", hint))


def _font_hint(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    example = f", such as {FREE_FONTS[script]}" if script in FREE_FONTS else ""
    return f"Supply a font that has it{example}, with `--font FILE`."


def _is_printable(image: Image) -> bool:
    import typst

    with tempfile.TemporaryDirectory(prefix="gbdsl-") as name:
        Path(name, image.name).write_bytes(image.data)
        page = Path(name, "page.typ")
        page.write_text(f'#set document(date: auto)\n#image("{image.name}")', encoding="utf-8")
        try:
            typst.compile(page, ignore_system_fonts=True, pdf_standards=["a-2b"], timestamp=0)
        except typst.TypstError:
            return False
    return True


def _first_use(text: str, model: Model) -> tuple[str, Span]:
    """The character that is missing, and where. Of a letter with a sign, Typst names the letter."""
    for file, path in model.source.files.items():
        try:
            source = decode(path.read_bytes(), file)
        except (OSError, GameError):
            continue
        for number, line in enumerate(source.split("\n"), 1):
            if line.lstrip().startswith("#"):
                continue
            for found in re.finditer(re.escape(text[0]), line):
                column = found.end() if text[0].isascii() else found.start()
                letter = line[column : column + 1]
                if not text[0].isascii() or (letter and unicodedata.category(letter)[0] == "M"):
                    return letter, Span(Line(file, number, line), column, column + 1)
    return text[0], model.span


def _book(book: Book) -> dict[str, Any]:
    return {
        "title": marks.plain(book.title),
        "short_title": textwrap.shorten(
            marks.plain(book.title), LETTERS_IN_A_LINE, placeholder="…"
        ),
        "subtitle": _line(book.subtitle),
        "author": marks.plain(book.author),
        "language": language_tag(book.language).partition("-")[0].lower(),
        "right_to_left": direction_of(book) == "rtl",
        "gamebook": book.gamebook,
        "cover": _block(book.cover) if book.cover else None,
        "contents": marks.plain(book.contents_title),
        "chapters": [
            {
                "anchor": chapter.anchor,
                "title": marks.plain(chapter.title),
                "blocks": _blocks(chapter.blocks),
                "sections": [_section(section) for section in chapter.sections],
            }
            for chapter in book.chapters
        ],
    }


def _section(section: Section) -> dict[str, Any]:
    return {
        "anchor": section.anchor,
        "title": marks.plain(section.title),
        "number": section.number,
        "box": section.box,
        "star": section.star,
        "blocks": _blocks(section.blocks),
    }


def _line(text: str) -> list[str | marks.Run]:
    text = marks.with_numbers_kept(text)
    # A section's number stays on the line of its "turn to".
    text = text.replace(f" {marks.LINK_ON}section-", f"\u00a0{marks.LINK_ON}section-")
    runs = [
        run._replace(text=ENDLESS_WORD.sub("\\g<0>\u200b", run.text)) for run in marks.runs(text)
    ]
    return [run if any(run[1:]) else run.text for run in runs]


def _blocks(blocks: list[Block]) -> list[dict[str, Any]]:
    return [_block(part) for block in blocks for part in _fitted(block)]


def _fitted(block: Block) -> list[Block]:
    """A grid that is too wide for the page is cut into several, each with the row headings."""
    if not isinstance(block, Table) or len(block.head) - 1 <= MOST_COLUMNS:
        return [block]
    columns = len(block.head) - 1
    width = math.ceil(columns / math.ceil(columns / MOST_COLUMNS))
    return [
        Table(
            block.head[:1] + block.head[first : first + width],
            [row[:1] + row[first : first + width] for row in block.rows],
            block.style,
        )
        for first in range(1, columns + 1, width)
    ]


def _lines(blocks: list[Block]) -> int:
    """Roughly how many these take up in a table's cell."""
    total = 0
    for block in blocks:
        match block:
            case Paragraph(text=text):
                total += 1 + len(marks.plain(text)) // LETTERS_IN_A_LINE
            case Indent(blocks=inside):
                total += _lines(inside)
            case Items(items=items):
                total += sum(map(_lines, items))
            case Table(rows=rows):
                total += 1 + sum(max(map(_lines, row)) for row in rows)
            case _:
                total += MOST_UNBROKEN_LINES + 1
    return total


def _block(block: Block) -> dict[str, Any]:
    match block:
        case Paragraph(text=text, style=style):
            return {
                "kind": style,
                "text": _line(text),
                "right_to_left": text_direction(marks.plain(text), "ltr") == "rtl",
                "short": _lines([block]) <= MOST_UNBROKEN_LINES,
            }
        case Indent(blocks=blocks):
            return {"kind": "indent", "blocks": _blocks(blocks)}
        case Items(items=items, numbered=numbered):
            return {"kind": "steps" if numbered else "list", "items": list(map(_blocks, items))}
        case Table(head=head, rows=rows, style=style):
            return {
                "kind": "table",
                "style": style,
                "head": list(map(_line, head)),
                "rows": [list(map(_blocks, row)) for row in rows],
                "short": [max(map(_lines, row)) <= MOST_UNBROKEN_LINES for row in rows],
                "whole": _lines([block]) <= MOST_UNBROKEN_LINES,
                "small": _lines([block]) <= 1.5 * MOST_UNBROKEN_LINES,
            }
        case Image(name=name, description=description):
            return {"kind": "image", "name": name, "description": marks.plain(description)}
        case Sheet(title=title, boxes=boxes):
            found = [
                {"label": _line(b.label), "shape": b.shape, "hint": _line(b.hint)} for b in boxes
            ]
            return {"kind": "sheet", "title": _line(title), "boxes": found}
