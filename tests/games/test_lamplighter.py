"""The two volumes of The Lamplighter's Road."""

from functools import cache

import pytest
from sample_games import labels

from gbdsl import lint_game, load_game

book = cache(load_game)
DISCIPLINES = ["Tracking", "Swimming", "Star Lore", "Healing", "Fencing"]
TO_THE_CLIFF = ["Leave by the north gate", "Take the wood", "Share a meal", "Go to the cliff"]


def pick(game, *wanted):
    for label in wanted:
        game.choose(labels(game).index(label))
    return game


def fight_it_out(game):
    while not game.over:
        game.choose(0)
    return game


@pytest.fixture
def game():
    return pick(book("lamplighter")(seed=1, names=["Ada"]), *DISCIPLINES)


@pytest.mark.parametrize("name", ["lamplighter", "lamplighter_2"])
def test_lint_finds_nothing(name):
    assert lint_game(name) == []


def test_only_a_reader_of_the_almanac_finds_the_secret_stair(game):
    unread = pick(type(game).load(game.save()), *TO_THE_CLIFF)
    with pytest.raises(ValueError):
        unread.answer("15")

    pick(game, "Consult Marrow's almanac", *TO_THE_CLIFF)
    assert "secret stair" in game.answer("15")


def test_the_second_volume_goes_on_from_the_first(game):
    pick(game, "Go to the market", "Buy: coil of rope, 3 Gold", "Finish buying")
    pick(game, "Step into the shrine", *TO_THE_CLIFF, "Climb", "Set the dial")
    assert "Click!" in game.answer("32")
    assert "Two hundred steps" in game.answer("A Candle!")
    assert fight_it_out(pick(game, "Climb to the lamp room")).ending == "lit"

    sequel = book("lamplighter_2")(seed=1, after=game.save())
    assert [sequel.stat(name) for name in ("rope", "ember", "meals")] == [True, True, 2]
    assert sequel.stat("skill") == game.stat("skill")
    assert "Your ember catches" in fight_it_out(sequel).transcript
