"""Saves, across edits to the game and between the back ends."""

import json
from pathlib import Path

import pytest
from backends import in_javascript, in_python
from helpers import program_of
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_games import BOUT, MARKET, compiled, labels

FIXTURE = Path(__file__).parent / "release_1" / "market.save"
RESTARTED = "has changed since you saved"
EDITS = {
    "prose": ("The fair is loud.", "The fair is quiet."),
    "other stage": ("gold -= price", "gold -= price + 1"),
    "lines above": ("option price", "\n\noption price"),
    "title": ("Market Day", "Fair Day"),
    "default": ("price = 3", "price = 4"),
    "new stat": ("stat gold", "stat charm = price + 4\nstat gold"),
    "new value": ("calm, merry", "cross, calm, merry"),
    "new bounds": ("stat gold = 2d6", "stat gold = 2d6 in 0..2"),
    "own logic": ("gold += d4", "gold += d4 + 1"),
    "stage gone": ("stage fair:", "stage fete:", "-> fair", "-> fete"),
    "more players": ("option price", "players 2\noption price"),
}


def at_the_fair():
    game = compiled(MARKET)(seed=3, options={"gold": 9}, names=["Zoë"])
    for pick in ("Buy a rope", "Go to the fair", "Throw a hoop", "!roll d6"):
        game.choose(pick)
    return game


def edited(name):
    text, changes = MARKET, EDITS[name]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def after(edit):
    return compiled(edited(edit)).load(at_the_fair().save())


def test_a_loaded_game_is_the_same_at_every_choice():
    game = compiled(BOUT)(seed=2, options={"fighters": 3})
    while not game.over:
        twin = type(game).load(game.save())
        assert (twin.transcript, twin.choices) == (game.transcript, game.choices)
        assert twin.choose(0) == game.choose(0)
    assert type(game).load(game.save()).winner == game.winner


def test_the_first_format_still_loads():
    game = compiled(MARKET).load(FIXTURE.read_bytes())
    assert (game.stage, game.stat("rope"), game.names) == ("fair", True, {"p1": "Zoë"})
    assert "The Gate\n\nYou have 9 gold.\n\n> Buy a rope" in game.transcript
    assert "> Throw a hoop" in game.transcript and RESTARTED not in game.transcript
    assert game.stat("gold") == at_the_fair().stat("gold")


@pytest.mark.parametrize("edit", ["other stage", "lines above", "title", "default", "new stat"])
def test_edits_elsewhere_leave_a_save_as_it_was(edit):
    game, original = after(edit), at_the_fair()
    assert game.transcript == original.transcript
    assert game.choose(0) == original.choose(0)
    assert game.options["price"] == "3"


def test_new_prose_shows_at_once():
    assert after("prose").transcript == at_the_fair().transcript.replace("loud", "quiet")


def test_stats_are_kept_by_name():
    assert after("new stat").stat("charm") == 7
    assert after("new bounds").stat("gold") == 2
    game = after("new value")
    game.choose("Leave")
    assert labels(game) == ["Go to the fair", "Go home"]
    assert compiled(MARKET).load(game.save()).stat("mood") == "merry"


def test_a_stage_whose_logic_changed_starts_again_and_says_so():
    game = after("own logic")
    assert RESTARTED in game.text
    assert "Throw a hoop" not in game.transcript
    assert (game.stat("gold"), game.stat("rope")) == (6, True)
    assert type(game).load(game.save()).text == game.text


@pytest.mark.parametrize(
    ("edit", "message"), [("stage gone", "`fair`, which is gone"), ("more players", "players")]
)
def test_a_save_that_cannot_fit_says_why(edit, message):
    with pytest.raises(ValueError, match=message):
        after(edit)


def damaged_saves():
    text = at_the_fair().save()
    save = json.loads(text)
    shared, own = save["stats"]
    changes = [
        *({key: None} for key in save),
        {"version": 3},
        {"version": True},
        {"seed": "-1"},
        {"generator": str(2**64)},
        {"options": {"price": "dear"}},
        {"options": {}},
        {"names": [1]},
        {"stats": [shared]},
        {"stats": [shared, {}]},
        {"stats": [dict.fromkeys(shared, 9), own]},
        {"stats": [shared, own | {"gold": 2**53}]},
        {"stats": [shared, own | {"gold": True}]},
        {"stats": [shared, own | {"mood": "cross"}]},
        {"said": [["prose", "\x1b[2J", None]] * 20},
        {"read": 999},
        {"inputs": [7]},
        {"inputs": [-1]},
        {"inputs": [True]},
        {"inputs": [0] * 9 + [5]},
        {"faces": [5]},
        {"visited": [[]]},
    ]
    return ["", "[]", "null", text[:-9], "[" * 10**5, *(json.dumps(save | c) for c in changes)]


def test_a_damaged_save_is_refused():
    for save in [*damaged_saves(), None, b"\xff", compiled(BOUT)().save()]:
        with pytest.raises(ValueError, match="save"):
            compiled(MARKET).load(save)


@settings(max_examples=150)
@given(st.data())
def test_any_damage_gives_a_refusal_or_a_game_that_plays(data):
    save = at_the_fair().save()
    place = data.draw(st.integers(0, len(save) - 1))
    piece = data.draw(st.sampled_from(["", "0", "9", "-", '"', "[", "e", "1.5", "null"]))
    try:
        game = compiled(MARKET).load(save[:place] + piece + save[place + 1 :])
    except ValueError as refusal:
        assert "save" in str(refusal)
    else:
        assert game.choose(0) in game.transcript


def test_javascript_treats_every_save_as_python_does():
    runs = [{"save": at_the_fair().save(), "wander": 4}]
    jobs = [(edited(name), runs) for name in EDITS]
    jobs.append((MARKET, runs + [{"save": save} for save in damaged_saves()]))
    records = in_javascript([(program_of(text), runs) for text, runs in jobs])
    assert records == [[in_python(compiled(text), run) for run in runs] for text, runs in jobs]
