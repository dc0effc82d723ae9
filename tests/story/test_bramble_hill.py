"""A book and its sequel, which use the staples of a solo adventure side by side."""

import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from helpers import faults_of, play_out

import gbdsl

FOLDER = Path(__file__).with_name("bramble_hill")
BOOKS = ["bees.gb", "frost.gb"]


@cache
def game_of(name):
    return gbdsl.load_game(FOLDER / name)


@pytest.mark.parametrize("name", BOOKS)
def test_it_lints_clean_and_is_tidy(name):
    assert faults_of(gbdsl.lint_game(FOLDER / name)) == set()
    text = (FOLDER / name).read_text(encoding="utf-8")
    assert gbdsl.format_source(text) == text


def test_random_readers_meet_every_ending():
    endings = {play_out(game_of("bees.gb")(seed=seed), seed).ending for seed in range(80)}
    assert endings == {"honey", "half_swarm", "empty_handed", "chilled", "beaten"}


def test_a_clever_reader_solves_the_puzzles_and_goes_on_to_the_sequel():
    hero = {"clover": True, "humming": True, "gold": 11, "loaves": 2}
    game = game_of("bees.gb")(seed=1, start="20", options=hero, names=["Robin"])
    game.answer("30")
    game.choose("Eat a loaf")
    game.choose("Try the dial")
    game.answer("30")
    assert game.stage == "owl"
    game.answer("Honey-comb")
    game.choose("Hum to the queen")
    assert game.ending == "honey"
    assert "Well done, Robin" in game.text

    sequel = game_of("frost.gb")(seed=1, after=game.save())
    assert sequel.stage == "river"
    assert [sequel.stat(name) for name in ("gold", "loaves", "humming")] == [11, 1, True]
    assert play_out(sequel).ending


@pytest.mark.parametrize(("language", "turn"), [("en", "turn to"), ("de", "lies weiter bei")])
@pytest.mark.parametrize("name", BOOKS)
def test_it_prints_with_every_link_and_no_answer(name, language, turn, tmp_path):
    path = shutil.copytree(FOLDER, tmp_path / "books") / name
    path.write_text(f'language "{language}"\n{path.read_text("utf-8")}', encoding="utf-8")
    book = gbdsl.compile_game(path, "markdown").decode()

    assert turn in book
    assert set(re.findall(r"\]\(#([^)]+)\)", book)) <= set(re.findall(r'<a id="([^"]+)"', book))
    assert not re.search(r"comb\b|otter.s advice|\\\[", book)
