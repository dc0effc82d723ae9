"""A save after the game has been edited: it goes on unchanged, or says what it has lost."""

import json
from pathlib import Path

import pytest
from backends import in_javascript, in_python
from helpers import program_of
from sample_games import BOUT, VAULT, compiled, labels

WRESTLING = """
game "Wrestling"
players 2
contest grip = d2

stage corner:
  choose:
    "Chalk": grip gets +5 "chalk"
  -> ring

stage ring:
  choose:
    "Bow"
  choose:
    "Wrestle"
  contest grip:
    winner: win pinned
  end drawn
"""
GOSSIP = """
game "Gossip"
stage inn:
  choose:
    "Ask about the king" once: say "He is old."
    "Ask about the queen" once: say "She is wise."
    "Leave": end left
  -> inn
"""
TO_THE_CORRIDOR = ["Search the urn", "Read the password"]
# After this edit the same choices lead elsewhere, so making them again cannot find a rename.
LUCKIER = ("gold += d6", "gold += d6 + 9")
RENAMED = ("libary", "library")

# The game, the choices before the save, and pairs of old and new text.
CASES = {
    "stage": (VAULT, TO_THE_CORRIDOR, RENAMED),
    "stage of once": (VAULT, TO_THE_CORRIDOR, ("hall", "lobby")),
    "stat": (VAULT, TO_THE_CORRIDOR, ("gold", "coins")),
    "title and stat": (VAULT, TO_THE_CORRIDOR, ("The Vault", "The Valut", "gold", "coins")),
    "was": (
        VAULT,
        TO_THE_CORRIDOR,
        (*RENAMED, "stage library", "stage library was libary", "Read the", "Learn the")
        + ("gold", "coins", "coins = 5", "coins was gold = 5")
        + ("corridor", "passage", "passage:", "passage was corridor:"),
    ),
    "body of once": (VAULT, TO_THE_CORRIDOR, LUCKIER),
    "no trace": (VAULT, TO_THE_CORRIDOR, (*LUCKIER, *RENAMED, "gold", "coins", "urn", "pot")),
    "bounds": (VAULT, TO_THE_CORRIDOR, ("gold = 5", "gold = 5 in 0..5")),
    "shared": (VAULT, TO_THE_CORRIDOR, ("stat gold", "shared stat gold")),
    "modifier": (WRESTLING, ["Chalk"], ("chalk", "rosin", "Chalk", "Rosin")),
    "label": (GOSSIP, [0], ("about the king", "about the prince")),
    "inserted": (GOSSIP, [0], ("choose:\n", 'choose:\n    "Ask the way" once: say "North."\n')),
}


def saved(name):
    text, picks, _ = CASES[name]
    game = compiled(text)(seed=1)
    for pick in picks:
        game.choose(pick)
    return game


def edited(name):
    text, _, changes = CASES[name]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def loaded(name):
    return compiled(edited(name)).load(saved(name).save())


def notices(game):
    return [line.text for line in game.lines if line.kind == "notice"]


@pytest.mark.parametrize(
    "name", ["stage", "stage of once", "stat", "title and stat", "was", "body of once"]
)
def test_a_rename_changes_nothing(name):
    game = loaded(name)
    assert [each for each in notices(game) if "starts again" not in each] == []
    assert game.sheet[0].value == saved(name).stat("gold") > 5
    game.choose("Go back")
    assert labels(game) == ["Go to the vault"]
    game.choose(0)
    assert game.ending == "rich"


def test_with_former_names_even_the_present_stage_goes_on():
    assert loaded("was").transcript == saved("was").transcript


def test_what_cannot_be_found_is_named_once_and_may_yet_be_mended():
    game, gold = loaded("no trace"), saved("no trace").stat("gold")
    assert (
        f"your visit to `libary`, gold = {gold}, that you have picked “Search the urn”."
        in game.text
    )
    again = type(game).load(game.save())
    assert again.transcript == game.transcript

    mended = compiled(edited("no trace").replace("stage library", "stage library was libary"))
    game = mended.load(again.save())
    game.choose("Go to the vault")
    assert game.ending == "rich"


@pytest.mark.parametrize("name", ["bounds", "shared"])
def test_a_value_that_no_longer_fits_is_named(name):
    assert f"as they were: gold = {saved(name).stat('gold')}." in loaded(name).text


def test_no_label_changes_play():
    game = loaded("modifier")
    game.choose(0)
    assert "rosin +5" in game.choose(0) and "has changed" not in game.transcript
    assert labels(loaded("label")) == ["Ask about the queen", "Leave"]


def test_a_new_option_does_not_take_the_place_of_a_used_one():
    assert labels(loaded("inserted")) == ["Ask the way", "Ask about the queen", "Leave"]


def test_choices_that_now_lead_elsewhere_are_pointed_out():
    text = 'game "T"\nstat n = 0\nitem gem: price = 3\nstage a:\n repeat 2:\n  choose:\n'
    text += '   "Sell": n += gem.price\n end done\n'
    game = compiled(text)()
    game.choose(0)
    dearer = compiled(text.replace("price = 3", "price = 4")).load(game.save())
    assert "since you saved" in dearer.transcript


def test_another_id_is_another_game_whatever_its_title():
    save = compiled('id "one"\n' + VAULT)().save()
    with pytest.raises(ValueError, match="another game"):
        compiled('id "two"\n' + VAULT).load(save)
    grown = VAULT.replace("The Vault", "Locked").replace("stat gold", "stat luck = 1\nstat gold")
    assert compiled('id "one"\n' + grown).load(save).stage == "hall"


def test_the_second_format_still_loads():
    save = Path(__file__).with_name("bout_version_2.save").read_bytes()
    game = compiled(BOUT).load(save)
    assert (game.computers, game.player, game.stat("hp", "Bo")) == ({"p2": "easy"}, "p2", 8)
    assert json.loads(game.save())["said"] == json.loads(save)["said"] and notices(game) == []


def test_javascript_does_the_same():
    jobs = [(edited(name), {"save": saved(name).save(), "wander": 3}) for name in CASES]
    records = in_javascript([(program_of(text), [run]) for text, run in jobs])
    assert records == [[in_python(compiled(text), run)] for text, run in jobs]
