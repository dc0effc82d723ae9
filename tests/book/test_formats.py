"""Each format shows the same book, and an author's text stays text in all of them."""

import base64
import io
import re
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import GAMES, model_of, needs
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from printed import Page

from gbdsl.book import TARGETS, marks, render_book
from gbdsl.book.formats.markdown import markdown_line
from gbdsl.check import load_playable
from gbdsl.diagnostics import GameError

EVERYTHING = Path(__file__).with_name("everything.gb")
SOLO = GAMES / "thirteenth_hour.gb"
ODD = r'</script><b>&amp; """ \ ${x} {{ `tick` #import $ @at // a|b [c](d) _e_ *f* ]]>'
WALK = 'game "Walk"\nstage gate:\n  {}\n  win home\n'
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


PNG = (
    b"\x89PNG\r\n\x1a\n"
    + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    + chunk(b"IDAT", zlib.compress(b"\0\x80"))
    + chunk(b"IEND", b"")
)


def pdf_text(data, *flags):
    needs(shutil.which("pdftotext"), "pdftotext is missing: install poppler-utils")
    run = subprocess.run(["pdftotext", "-q", *flags, "-", "-"], input=data, capture_output=True)
    return run.stdout.decode()


def pages_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith("xhtml")}


def text_of(model, target):
    data = render_book(model, target)
    if target == "pdf":
        return pdf_text(data, "-raw")
    if target == "docx":
        body = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml"))
        return "".join(body.itertext())
    if target == "epub":
        bodies = [ElementTree.fromstring(page)[1] for page in pages_of(data).values()]
        return "".join(text for body in bodies for text in body.itertext())
    return Page(MARKDOWN.render(data.decode()).encode() if target == "markdown" else data).text()


def fault_of(model, target, **more):
    with pytest.raises(GameError) as caught:
        render_book(model, target, **more)
    (fault,) = caught.value.diagnostics
    assert fault.hint
    return fault


@pytest.mark.parametrize("target", TARGETS)
def test_an_authors_text_stays_text(target):
    odd = re.sub(r'[\\{}*"]', r"\\\g<0>", ODD)
    model = model_of(
        f'game "{odd}"\nauthor "{odd}"\nplayers 2\nstat gold "{odd}" = 0\n'
        f'stage gate "{odd}":\n  > {odd}\n  roll d2:\n    1 "{odd}"\n    2: gold += 1\n'
        f'  choose:\n    "{odd}" -> gate\n    "Go": win home "{odd}"\n'
    )
    text = "".join(text_of(model, target).split())
    assert text.count("".join(ODD.split())) >= 11


def both(text):
    return marks.em(marks.strong(text))


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(
            st.text("ab1 .-+=#*_[]()<>!&|~`\\:“", min_size=1, max_size=5),
            st.sampled_from([str, marks.em, marks.strong, both, partial(marks.link, "a")]),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_markdown_shows_each_letter_as_it_was_written(pieces):
    line = "".join(style(text) for text, style in pieces)
    shown = Page(MARKDOWN.render(markdown_line(line)).encode())
    assert shown.text().split() == marks.plain(line).split()
    assert shown.tags <= {"p", "em", "strong", "a"}


def test_all_formats_agree_on_the_numbers():
    model = load_playable(SOLO)
    turns = {
        target: re.findall(r"[Tt]urn\sto\s(\d+)", text_of(model, target)) for target in TARGETS
    }
    assert len(turns["html"]) > 150
    assert turns["markdown"] == turns["epub"] == turns["pdf"] == turns["docx"] == turns["html"]


@pytest.mark.parametrize("target", TARGETS)
def test_the_same_game_gives_the_same_bytes(target):
    first, second = (render_book(load_playable(EVERYTHING), target) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("target", TARGETS)
def test_a_hundred_levels_of_blocks_fit_on_a_page(target):
    openers = ["if gold > {}:", "repeat {}:", "chance {}%:"]
    lines = [" " * depth + openers[depth % 3].format(depth) for depth in range(1, 98)]
    game = 'game "Deep"\nstat gold = 0\nstage a:\n' + "\n".join(lines)
    text = text_of(model_of(f"{game}\n{' ' * 98}> The very bottom.\n win home\n"), target)
    assert "The very bottom." in text
    parts = re.findall(r"follow\spart\s(\d+)", text)
    assert parts and parts == re.findall(r"Part (\d+):", text)


def test_the_ebook_is_valid(tmp_path):
    jar = Path("/usr/share/java/epubcheck.jar")
    needs(jar.exists() and shutil.which("java"), "epubcheck is missing")
    shutil.copytree(GAMES / "thirteenth_hour", tmp_path / "thirteenth_hour")
    (tmp_path / "dot.png").write_bytes(PNG)
    # One book with everything in it, since each run of the checker is slow.
    (tmp_path / "book.gb").write_text(
        SOLO.read_text(encoding="utf-8")
        + 'about "<&>":\n  picture "dot.png" "A \\"dot\\""\n  > ]]> \ufffe\n'
        + "stage χάρτης:\n  if visited 12α: do ώρα; do ώρα\n  turn to d6 + 40\n  else: end x\n"
        + 'stage 12α: end x\nrule ώρα:\n  roll d2:\n    1:\n      choose:\n        "A"\n    2\n',
        encoding="utf-8",
    )
    (tmp_path / "book.epub").write_bytes(render_book(load_playable(tmp_path / "book.gb"), "epub"))
    command = ["java", "-XX:TieredStopAtLevel=1", "-jar", jar, "--failonwarnings", "book.epub"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("paper", "width"),
    [("a5", 419), ("A4", 595), ("letter", 612), ("6x9", 432), ("129x198mm", 365)],
)
def test_paper_sizes(paper, width):
    data = render_book(model_of(WALK.format("> Hello.")), "pdf", paper=paper)
    assert {int(found) for found in re.findall(r'<page width="(\d+)', pdf_text(data, "-bbox"))} == {
        width
    }


def test_running_heads_give_the_sections_that_start_on_each_page():
    prose = "A long way on. " * 30
    stages = "".join(f"stage {n}:\n  > {prose}\n  -> {n + 1}\n" for n in range(1, 30))
    data = render_book(model_of(f'game "Long"\n{stages}stage 30: win home\n'), "pdf")
    pages = pdf_text(data, "-layout").split("\f")
    pages = [page.strip().split("\n") for page in pages if "A long way" in page]
    assert len(pages) > 4
    for head, *lines in pages:
        numbers = [line.strip() for line in lines if line.strip().isdigit()]
        assert re.search(r"[\d–]+", head)[0] == "–".join(dict.fromkeys([numbers[0], numbers[-1]]))


@pytest.mark.parametrize("letter", ["ᚠ", "龍", "🎲", "\U000f0000"])
def test_a_missing_character_is_named_where_it_stands(tmp_path, letter):
    (tmp_path / "a.gb").write_text(WALK.format(f"> A {letter} rune."), encoding="utf-8")
    fault = fault_of(load_playable(tmp_path / "a.gb"), "pdf")
    assert (fault.code, fault.line, fault.column) == ("missing-glyph", 3, 7)
    assert f"U+{ord(letter):04X}" in fault.message


def test_a_missing_sign_is_named_and_not_the_letter_under_it(tmp_path):
    (tmp_path / "a.gb").write_text(WALK.format("> A va\u1ab5se."), encoding="utf-8")
    fault = fault_of(load_playable(tmp_path / "a.gb"), "pdf")
    assert (fault.line, fault.column) == (3, 9)
    assert "U+1AB5" in fault.message


def test_a_wide_grid_is_cut_to_fit_the_page():
    columns = ", ".join(str(number) for number in range(101, 121))
    grid = f"grid wide(a, b):\n  columns: {columns}\n  7: {columns.replace('1', '9')}\n"
    model = model_of(WALK.format("> {wide(7, 101)}") + grid)
    lines = [line.split() for line in pdf_text(render_book(model, "pdf"), "-layout").split("\n")]
    rows = [line[1:] for line in lines if line[:1] == ["7"] and len(line) > 1]
    assert [len(row) for row in rows] == [7, 7, 6]


def test_the_author_can_supply_a_font():
    font = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
    needs(font.exists(), "DejaVu Sans is missing: install fonts-dejavu-core")
    model = model_of(WALK.format("> Tifinagh: ⵣ."))
    assert fault_of(model, "pdf").code == "missing-glyph"
    assert "Tifinagh: ⵣ." in pdf_text(render_book(model, "pdf", fonts=[font]))


def test_a_file_that_is_no_font(tmp_path):
    (tmp_path / "fake.ttf").write_text("words")
    for name in ("fake.ttf", "missing.ttf"):
        fault = fault_of(model_of(WALK.format("> Hello.")), "pdf", fonts=[tmp_path / name])
        assert (fault.code, fault.file) == ("bad-font", str(tmp_path / name))


def test_without_typst_a_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    assert "pip install typst" in fault_of(model_of(WALK.format("> Hello.")), "pdf").hint


def with_picture(folder, data):
    (folder / "map.jpg").write_bytes(data)
    (folder / "a.gb").write_text(WALK.format('picture "map.jpg" "A map"'))
    return load_playable(folder / "a.gb")


def test_a_picture_is_embedded_as_what_it_is_and_not_as_what_it_is_called(tmp_path):
    model = with_picture(tmp_path, PNG)
    image = f'<img src="data:image/png;base64,{base64.b64encode(PNG).decode()}" alt="A map"'
    assert image in render_book(model, "html").decode()
    assert image in MARKDOWN.render(render_book(model, "markdown").decode())
    assert zipfile.ZipFile(io.BytesIO(render_book(model, "epub"))).read("book/picture-1.png") == PNG
    assert re.search(rb"/Subtype\s*/Image", render_book(model, "pdf"))


@pytest.mark.parametrize(
    ("data", "target"), [(b"<p>Words</p>", "html"), (PNG[:40], "pdf"), (PNG[:20], "docx")]
)
def test_a_damaged_picture_is_told_at_its_line(tmp_path, data, target):
    with pytest.raises(GameError) as caught:
        render_book(with_picture(tmp_path, data), target)
    (fault,) = caught.value.diagnostics
    assert (fault.code, fault.line) == ("bad-picture", 3)


def test_the_page_fits_a_phone_and_asks_for_nothing_else(browser, tmp_path):
    (tmp_path / "book.html").write_bytes(render_book(load_playable(SOLO), "html"))
    page = browser.new_page(viewport={"width": 360, "height": 700})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "book.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert [url for url in requests if not url.startswith("data:")] == [page.url]

    link = page.locator("#section-1 a").first
    number = link.inner_text()
    assert min(link.bounding_box()[side] for side in ("width", "height")) >= 44
    link.click()
    assert page.locator(":target .number").inner_text() == number
