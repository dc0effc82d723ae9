"""What an editor and a printer need: the Word file, trim sizes, full pages, quotes, direction."""

import io
import re
import shutil
import subprocess
import zipfile

import docx
import pytest
from helpers import GAMES, model_of, needs
from pypdf import PdfReader

from gbdsl.book import marks, render_book
from gbdsl.book.formats.typography import Typography
from gbdsl.check import load_playable

SOLO = GAMES / "thirteenth_hour.gb"
ARABIC = 'game "البوابة"\nlanguage "ar"\nstage gate:\n  > أنت تقف أمام البوابة.\n  win home\n'
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="900">{}</svg>'


def words_by_page(data):
    """Each word with its left, top, right and bottom edge."""
    needs(shutil.which("pdftotext"), "pdftotext is missing: install poppler-utils")
    run = subprocess.run(["pdftotext", "-q", "-bbox", "-", "-"], input=data, capture_output=True)
    word = r'xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)<'
    return [
        [(text, *map(float, edges)) for *edges, text in re.findall(word, page)]
        for page in run.stdout.decode().split("<page ")[1:]
    ]


def blank_feet(data):
    """For each page, the share of its height that lies below the last ink."""
    run = subprocess.run(["pdftoppm", "-gray", "-r", "18"], input=data, capture_output=True)
    pages = re.split(rb"P5\n\d+ \d+\n255\n", run.stdout)[1:]
    return [1 - len(page.rstrip(b"\xff")) / len(page) for page in pages]


def member(data, name):
    return zipfile.ZipFile(io.BytesIO(data)).read(name).decode()


@pytest.mark.parametrize(
    ("language", "typed", "printed"),
    [
        (
            "en",
            '"Well," he says, "it\'s late -- isn\'t it..."',
            "“Well,” he says, “it’s late – isn’t it…”",
        ),
        ("en", "\"She said 'go' to me.\"", "“She said ‘go’ to me.”"),
        (
            "en",
            "'Tis the boys' boat--or was---in 1914--18",
            "’Tis the boys’ boat—or was—in 1914–18",
        ),
        ("en", "a 6'2\" guard, well-fed - and -3 luck", "a 6'2\" guard, well-fed – and -3 luck"),
        ("en", '"Room 12" is shut. "And so', "“Room 12” is shut. “And so"),
        ("en", f'"{marks.em("Run")}"', f"“{marks.em('Run')}”"),
        ("en", marks.link("rule--a", "a--b"), marks.link("rule--a", "a—b")),
        ("en", '""" <!-- --> ----- .....', '""" <!-- --> ----- .....'),
        ("de", '"Geht\'s?" -- "Ja, \'so\' geht es."', "„Geht’s?“ – „Ja, ‚so‘ geht es.“"),
        ("de-CH", '"Grüezi"', "«Grüezi»"),
        ("fr", '"L\'eau"', "«\u00a0L’eau\u00a0»"),
        ("ru", '"Да" - нет', "«Да» — нет"),
        ("ja", '彼は"はい"と言った', "彼は「はい」と言った"),
    ],
)
def test_quotes_and_dashes_follow_the_language(language, typed, printed):
    assert Typography(language).line(typed) == printed


def test_every_part_of_the_book_is_set_alike():
    game = 'game "Ada\'s"\nstage a "It\'s":\n  roll d2:\n    1 "Don\'t"\n    2\n  win w "Can\'t"\n'
    book = render_book(model_of(game), "markdown").decode()
    assert all(word in book for word in ("Ada’s", "It’s", "Don’t", "Can’t"))


def test_the_word_file_has_real_styles_links_and_lists():
    data = render_book(load_playable(SOLO), "docx", paper="6x9")
    document, xml = docx.Document(io.BytesIO(data)), member(data, "word/document.xml")

    styles = {paragraph.style.name for paragraph in document.paragraphs[:400]}
    assert {"Title", "Heading 1", "Section Number", "Story", "Rule"} <= styles
    bookmarks = re.findall(r'<w:bookmarkStart [^>]*w:name="(.*?)"', xml)
    links = re.findall(r'<w:hyperlink w:anchor="(.*?)"', xml)
    assert len(links) > 150 and set(links) <= set(bookmarks)
    assert len(set(bookmarks)) == len(bookmarks)
    assert len(document.inline_shapes) == 3

    page = document.sections[0]
    assert (page.page_width.inches, page.page_height.inches) == (6, 9)
    assert "mirrorMargins" in member(data, "word/settings.xml")


def test_margins_are_mirrored():
    prose = "A long way on. " * 900
    game = f'game "Long"\nstage a:\n  > {prose}\n  win home\n'
    pages = words_by_page(render_book(model_of(game), "pdf", paper="6x9"))
    lefts = [round(min(word[1] for word in page)) for page in pages[-3:]]
    assert lefts[0] == lefts[2] and abs(lefts[0] - lefts[1]) > 10


@pytest.mark.parametrize("paper", ["6", "2x3", "a9", "148x210", "nanx9"])
def test_a_size_that_no_book_has_is_refused(paper):
    with pytest.raises(ValueError, match=paper):
        render_book(model_of(ARABIC), "pdf", paper=paper)


@pytest.mark.parametrize(
    "large",
    [
        'picture "square.svg" "A square"',
        "roll d20:" + "".join(f'\n    {n} "Row"' for n in range(1, 21)),
    ],
    ids=["picture", "table"],
)
def test_a_large_thing_leaves_no_hole_at_the_foot_of_a_page(tmp_path, large):
    (tmp_path / "square.svg").write_text(SQUARE.format('<path d="M0 0H900V900H0"/>'))
    stages = "".join(
        f"stage {n}:\n  > {'A long way on. ' * (45 + 9 * n)}\n  {large}\n"
        f"  > {'On and on. ' * 150}\n  -> {n + 1}\n"
        for n in range(1, 11)
    )
    (tmp_path / "a.gb").write_text(f'game "Long"\n{stages}stage 11: win home\n')
    data = render_book(load_playable(tmp_path / "a.gb"), "pdf")
    pages, holes = words_by_page(data), blank_feet(data)
    story = [page for page in pages if any(word[0] in ("way", "Row") for word in page)]
    assert len(story) > 8
    assert max(holes[pages.index(page)] for page in story[:-1]) < 0.2


@pytest.mark.parametrize("paper", ["a5", "6x9", "a4", "4.25x6.87"])
def test_a_full_sheet_stays_on_its_page(paper):
    names = [f"stat s{n} = 1" for n in range(11)] + [f"flag f{n}" for n in range(17)]
    uses = [f"  s{n} += 1" for n in range(11)] + [f"  if f{n}: f{n} = false" for n in range(17)]
    lines = ['game "Sheet"', *names, "item rope", "codeword ember", "stage a:", *uses]
    game = "\n".join([*lines, "  gain rope; gain ember", "  win w\n"])
    pages = words_by_page(render_book(model_of(game), "pdf", paper=paper))
    (sheet,) = [n for n, page in enumerate(pages) if "Notes" in {word[0] for word in page}]
    assert {"S0", "F16"} <= {word[0] for word in pages[sheet]}
    assert len(pages[sheet + 1]) > 20


def test_a_book_that_is_set_in_parts_reads_and_links_like_a_whole_one(monkeypatch):
    stages = "".join(
        f"stage {n}:\n  > {'A long way on. ' * (5 + n * 7 % 23)}\n  do rest\n  -> {n + 1}\n"
        for n in range(1, 150)
    )
    rule = 'rule rest "Resting":\n  > Sit.\n  > \n  > Stand.\n'
    model = model_of(f'game "Long"\n{rule}{stages}stage 150: win home\n')
    whole = render_book(model, "pdf")
    monkeypatch.setattr("gbdsl.book.formats.pdf.LARGEST_PART", 60_000)
    joined = render_book(model, "pdf")
    assert joined != whole
    texts = [[[word[0] for word in page] for page in words_by_page(pdf)] for pdf in (joined, whole)]
    assert texts[0] == texts[1]
    assert linked_pages(joined) == linked_pages(whole)
    assert len(linked_pages(whole)) > 100


def linked_pages(data):
    reader = PdfReader(io.BytesIO(data))
    named = reader.named_destinations
    places = [
        link.get_object()["/Dest"] for page in reader.pages for link in page.annotations or ()
    ]
    pages = [named[place].page if isinstance(place, str) else place[0] for place in places]
    return [reader.get_page_number(page.get_object()) for page in pages]


def test_a_right_to_left_book_runs_that_way_in_every_format():
    model, warnings = model_of(ARABIC), []
    assert re.search(r'<html [^>]*dir="rtl"', render_book(model, "html").decode())
    assert render_book(model, "markdown").startswith(b'<div dir="rtl">')
    assert "<w:bidi/>" in member(render_book(model, "docx"), "word/document.xml")
    ebook = render_book(model, "epub")
    assert 'page-progression-direction="rtl"' in member(ebook, "book/package.opf")
    assert 'dir="rtl"' in member(ebook, "book/page-1.xhtml")

    assert b"/R2L" in render_book(model, "pdf", warn=warnings.append)
    assert [each.code for each in warnings] == ["unfit-font"]
    assert "Noto Naskh Arabic" in warnings[0].hint
