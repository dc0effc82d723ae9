"""`gbdsl import`, and files as people save them."""

import json
import unicodedata

import pytest
from helpers import run_gbdsl
from importing import SAMPLES, imported

from gbdsl.diagnostics import GameError
from gbdsl.formatter import format_source
from gbdsl.importers import import_book

BOOK = "Le Café\n\n1\n\nIt’s open. Roll a die.\n1-3) Turn to 2.\n4-6) Turn to 1.\n\n2\n\nTHE END\n"


@pytest.mark.parametrize(
    "saved",
    [
        BOOK.encode("utf-8-sig"),
        BOOK.encode("utf-16"),
        BOOK.replace("\n", "\r\n"),
        BOOK.replace("\n", "\r"),
        BOOK.replace("\n", " \t\n").rstrip(),
        BOOK.replace(" ", "\u00a0"),
        BOOK.replace("1-3", "1–3").replace("4-6", "4−6"),
        unicodedata.normalize("NFD", BOOK),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_book(saved):
    assert imported(saved).text == imported(BOOK).text


def test_windows_text_is_read_with_a_notice():
    result = imported(BOOK.encode("cp1252"))
    assert result.text.endswith(imported(BOOK).text)
    assert [(note.line, "Windows-1252" in note.message) for note in result.notes] == [(1, True)]


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ("", "not-a-book", 1),
        ("Dear Aunt,\n\nThank you for the 2 socks.\n", "not-a-book", 1),
        ("Shopping\n\n1. eggs\n2. milk\n", "not-a-book", 1),
        ("# notes\nSee [sic] and [the site](http://example.org).\n", "not-a-book", 1),
        ("<!DOCTYPE html><p>1</p><p>Turn to 2</p>", "not-a-book", 1),
        ('game "T"\nstage 1:\n  -> 2\n', "not-a-book", 1),
        (":: StoryTitle\nNothing yet\n", "not-a-book", 1),
        ('<tw-storydata name="A"></tw-storydata>\n<tw-storydata name="B">', "not-a-book", 2),
        (BOOK.replace("open", "op\x07en"), "encoding", 5),
        ("Title\n\n1\n\nТёмный лес. Turn to 1.".encode("cp1251"), "encoding", 5),
        (b"PK\x03\x04word", "encoding", 1),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "encoding", 1),
    ],
)
def test_a_file_that_is_no_book_is_refused(content, code, line):
    with pytest.raises(GameError) as refusal:
        imported(content)
    assert [(each.code, each.line) for each in refusal.value.diagnostics] == [(code, line)]


def test_files_of_two_formats_are_refused():
    with pytest.raises(GameError, match="book1.txt.*not part of a Twine story"):
        imported(":: Start\nHello", BOOK)


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_the_output_is_as_fmt_would_leave_it(sample):
    text = import_book(sample).text
    assert format_source(text) == text
    assert max(len(line) for line in text.splitlines()) <= 100


def test_the_summary_lists_notes_by_source_line(tmp_path):
    run = run_gbdsl("import", SAMPLES / "lighthouse.txt", cwd=tmp_path)
    assert run.stdout.startswith("Wrote lighthouse.gb: 12 stages from a numbered gamebook.")
    assert "lighthouse.txt:24: only the reader can follow this: Add 1 LUCK point." in run.stdout
    assert "# import, line 24:" in (tmp_path / "lighthouse.gb").read_text(encoding="utf-8")


def test_force_loses_no_file_that_is_not_named(tmp_path):
    (tmp_path / "in.txt").write_text(BOOK, encoding="utf-8")
    (tmp_path / "in.gb").write_text("my week's work")
    (tmp_path / "in.gb.old").write_text("the week before")

    run = run_gbdsl("import", "in.txt", "--force", cwd=tmp_path)

    assert "is now in.gb.old1" in run.stdout
    assert (tmp_path / "in.gb.old1").read_text() == "my week's work"
    assert (tmp_path / "in.gb.old").read_text() == "the week before"


def test_nothing_is_replaced_without_force_and_never_an_input(tmp_path):
    (tmp_path / "in.txt").write_text(BOOK, encoding="utf-8")
    (tmp_path / "out.gb").write_text("mine")

    refused = run_gbdsl("import", "in.txt", "-o", "out.gb", "--json", cwd=tmp_path)
    assert refused.returncode == 1
    assert json.loads(refused.stdout)["diagnostics"][0]["code"] == "file-exists"
    assert (tmp_path / "out.gb").read_text() == "mine"

    assert run_gbdsl("import", "in.txt", "-o", "in.txt", "--force", cwd=tmp_path).returncode == 1
    assert (tmp_path / "in.txt").read_text(encoding="utf-8") == BOOK

    forced = run_gbdsl("import", "in.txt", "-o", "out.gb", "--force", "--json", cwd=tmp_path)
    assert json.loads(forced.stdout)["stages"] == 2
    assert (tmp_path / "out.gb").read_text(encoding="utf-8") == imported(BOOK).text
