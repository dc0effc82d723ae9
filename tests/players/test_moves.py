"""Moves that rest or take a number: why they are refused, what is told, and the code they make."""

import pytest
from backends import in_javascript, in_python
from helpers import program_of
from sample_games import compiled, labels, refused

from gbdsl.emit.python import game_class, python_module
from gbdsl.emit.web import game_script
from gbdsl.runtime.choices import short_label

PIES = """
game "Pies"
players 2
stat flour = 2 in 0..4
flag sticky "Sticky"
hidden flag watched

menu throws "Throws":
  !wait "Wait"
  !treacle "Treacle" cooldown 2: foe.sticky = true for 2 turns; watched = true for 1 turns
  !roar "Roar" once if flour > 0 else "You are too weak."
  !bomb @bags in 1..flour "Throw {bags: bag | bags}" if flour > 0 else "You have no flour.":
    flour -= bags
  !scrape "Scrape" if sticky

menu washing "Washing up":
  !rinse "Rinse"

stage turn:
  choose from throws
  if flour == 4: choose from washing
  pass
  -> turn
"""


def pies(*moves):
    """The first player makes these moves, and the second waits."""
    game = compiled(PIES)(names=["Ada", "Bo"])
    for move in moves:
        game.choose(move)
        game.choose("!wait")
    return game


@pytest.mark.parametrize(
    ("earlier", "move", "why"),
    [
        (["!treacle"], "!treacle", "!treacle is resting. Turns until it is back: 2."),
        (["!treacle", "!wait"], "!treacle", "!treacle is resting. Turns until it is back: 1."),
        (["!roar"], "!roar", "!roar can be used only once."),
        (["!bomb 2"], "!roar", "You are too weak."),
        (["!bomb 2"], "!bomb 1", "You have no flour."),
        (["!bomb 2"], "!bomb", "You have no flour."),
        ([], "!bomb 3", "!bomb needs a number from 1 to 2 after it."),
        ([], "!scrape", "!scrape is not allowed just now."),
        ([], "!rinse", "!rinse belongs to another point in the game: Washing up."),
    ],
)
def test_a_refusal_gives_the_true_reason(earlier, move, why):
    assert refused(pies(*earlier).choose, move).partition(" Ada can choose")[0] == why


def test_a_timed_flag_is_told_when_it_begins_and_ends_unless_it_is_hidden():
    game = pies()
    assert game.choose("!treacle") == "Bo: Sticky for 2 turns"
    assert [game.choose("!wait") for _ in range(3)] == ["", "", "Bo: Sticky wears off"]


def test_a_run_of_numbers_has_one_label():
    assert [short_label(group) for group in pies().menu()][-1] == "Throw 1..2 bags"
    game = compiled(auction('!bid @n in 1..2 "{n} for {n * 3}"'))()
    assert short_label(game.menu()[0]) == "1 for 3 ... 2 for 6"


def test_a_choice_of_several_says_how_many():
    game = compiled('game "T"\nstage a:\n choose 2:\n  "A"\n  "B"\n  "C"\n end done\n')()
    assert game.text == "Choose 2, one at a time."


def test_german_dice_are_written_as_in_the_german_book():
    source = 'game "T"\nlanguage "de"\nstat n = 2d6\nstage a:\n chance 1 in 6: n = 4d6kh3\n end x\n'
    program, run = program_of(source), {"dice": [1] * 7}
    record = in_python(game_class(program), run)
    assert all(dice in record["transcript"] for dice in (" 2W6: ", " W6: ", " aus 4W6: "))
    assert in_javascript([(program, [run])]) == [[record]]


def auction(option, head="choose"):
    return f"""
game "Auction"
players 2
stat coins = 30, 12
stat least = 3
stage sale:
  {head}:
    {option}: coins -= 1
    !leave "Leave": coins += 2
  pass
  -> sale
"""


@pytest.mark.parametrize("head", ["choose", "choose secretly"])
def test_a_number_with_no_bound_makes_no_long_code(head):
    def sizes(high):
        program = program_of(auction(f'!bid @n in 1..{high} "Bid {{n}}" if n != 5 else "No"', head))
        return len(python_module(program)), len(game_script(program))

    assert all(long < short + 5000 for long, short in zip(sizes("coins"), sizes(2), strict=True))


def one_by_one(offers):
    return [(start, 1, offer) for start, offer in enumerate(offers)]


@pytest.mark.parametrize(
    "option",
    [
        '!bid @n in -9..min(coins, 40) "Bid {n: coin | coins}"',
        '!bid @n in least..least + 20 "{n * 3} {50 - n}" if n * 2 < coins else "{n} is too dear."',
        '!bid @n in 1..30 "{n * n}" if n != 12 and visited sale else "Not {n}."',
    ],
)
def test_a_loop_offers_what_the_single_offers_do(monkeypatch, option):
    program, runs = program_of(auction(option)), [{"wander": 12}]
    looped, in_page = game_class(program), in_javascript([(program, runs)])
    monkeypatch.setattr("gbdsl.emit.offers.progressions", one_by_one)
    single = game_class(program)

    assert [[in_python(looped, runs[0])]] == [[in_python(single, runs[0])]] == in_page
    one, other = looped(), single()
    assert [vars(each) for each in one.choices] == [vars(each) for each in other.choices]
    for number in {*range(-12, 45)} - {each.number for each in one.choices}:
        assert refused(one.choose, f"!bid {number}") == refused(other.choose, f"!bid {number}")
    assert len(labels(one)) > 10
