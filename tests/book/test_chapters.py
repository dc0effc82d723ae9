"""What stands before the sections: only what this game needs, and all of it."""

import re
from pathlib import Path

import pytest
from helpers import GAMES, model_of
from hypothesis import given, settings
from hypothesis import strategies as st
from printed import Page, page_of
from random_games import random_games

from gbdsl import wording
from gbdsl.book import render_book
from gbdsl.check import load_playable
from gbdsl.check.numbers import section_numbers

EVERYTHING = Path(__file__).with_name("everything.gb")
PLAIN = 'game "T"\nstat gold = 0\nstage a:\n  {}\n  win home\n'


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("gold = gold / 2", "always round down"),
        ("gold -= 1", "can go below 0"),
        ("let extra = 2; gold += extra", "a name in italics is needed"),
        ("> The {gold} coins clink.", "square brackets"),
        ("gold += d66", "a d6 for the tens"),
        ("gold += d6!2", "shows its highest face"),
        ("gold += d3", "roll a d6, divide by 2 and round up"),
        ("gold += d7", "roll a d8 until it shows 7 or less"),
        ("gold += d30", "Start again if the number is above 30"),
        ("gold += 3d8", "A d8 is a die with 8 sides"),
        ('worded "Roll for gold.": gold += d12', "a die with 12 sides"),
    ],
)
def test_a_general_rule_is_given_only_where_the_game_uses_it(statement, words):
    assert words in page_of(PLAIN.format(statement)).text()
    assert words not in page_of(PLAIN.format("gold += 1")).text()


def test_the_sheet_and_how_to_fill_it_in():
    page = Page(render_book(load_playable(EVERYTHING), "html"))
    starting = page.lines("starting")
    assert "Skill | player 1: 2; the others: 3 | from 0 to 9" in starting
    assert "Trailer (shared) | player 2 |" in starting
    assert "Each player starts with the coil of rope and 3 arrows." in starting[-1]

    sheet = page.lines("sheet")
    assert sheet.count("Down") == sheet.count("Grip Modifiers:") == 6
    assert sheet.count("Leader") == 1
    assert "ember" not in page.text("sheet").lower()


def test_bands_are_a_table_with_their_edges_worked_out():
    page = Page(render_book(load_playable(EVERYTHING, options={"mode": "hard"}), "html"))
    assert page.lines("value-state")[2:] == [
        "| Fresh | Worn | Spent",
        "HP left | from 76% | over 33%, under 76% | up to 33%",
        "HP, from a start of 100 | 76 or more | 34–75 | 33 or less",
        "Hard to hit | yes | no | no",
    ]
    assert "Mode | very hard | easy or very hard | 2. Yard" in page.lines("options")


@pytest.mark.parametrize("game", [*sorted(GAMES.glob("*.gb")), EVERYTHING], ids=lambda p: p.stem)
def test_every_link_leads_somewhere_and_no_source_code_shows(game):
    model = load_playable(game)
    page = Page(render_book(model, "html"))
    targets = {target for links in page.links.values() for target, _ in links}
    assert targets <= set(page.pieces)
    assert {f"section-{n}" for n in section_numbers(model).values()} <= set(page.pieces)
    assert not re.search(r"[{}_]|[-+=!<>]=|->|\bfoe\.\w", page.text())


@settings(max_examples=40)
@given(random_games(faults=True), st.sampled_from(["en", "de"]))
def test_any_game_can_be_printed(text, language):
    page = page_of(f'{text}\nlanguage "{language}"\n')
    assert {target for links in page.links.values() for target, _ in links} <= set(page.pieces)
    assert not re.search(r"[{}\x01-\x07]", page.text())


def test_german_has_every_phrase_with_no_other_placeholders():
    english, german = wording._shipped("en", "book"), wording._shipped("de", "book")
    assert list(german) == list(english)
    for key, phrase in german.items():
        assert set(re.findall(r"{\w+}", phrase)) == set(re.findall(r"{\w+}", english[key])), key


def test_all_generated_words_come_from_the_catalogue():
    source = EVERYTHING.read_text()
    model = model_of(source)
    model.own_wording = {
        "book": {
            key: " ".join(re.findall(r"{\w+}", phrase)) + " ·"
            for key, phrase in wording.phrases("book").items()
        }
    }
    words = set(re.findall(r"[a-z]{2,}", Page(render_book(model, "html")).text().lower()))
    assert words - set(re.findall(r"[a-z]+", source.lower())) == set()


def test_a_book_in_german_with_a_phrase_of_the_author(tmp_path):
    (tmp_path / "mine.toml").write_text('[book]\nturn = "**weiter** mit {section}"\n')
    (tmp_path / "spiel.gb").write_text(
        'game "Spiel"\nlanguage "de"\nwording "mine.toml"\nstat gold = 0\n'
        "stage a:\n  if 2d6 >= 7: gold += 2\n  > Ende.\n  -> b\nstage b:\n  win daheim\n"
    )
    data = render_book(load_playable(tmp_path / "spiel.gb"), "html")
    assert b'<html lang="de"' in data
    assert Page(data).lines("section-1")[1:] == [
        "Wirf 2W6. Wenn das Ergebnis 7 oder mehr ist, erhöhe Gold um 2.",
        "Ende.",
        "Weiter mit 2.",
    ]
