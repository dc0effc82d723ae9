"""What a reader types, and what stands beside the story's own choices."""

import json

import pytest
from backends import in_javascript, in_python
from helpers import program_of
from sample_games import FIRST_BOOK, OWL, compiled, labels, refused, sequel_model

from gbdsl.emit.python import game_class
from gbdsl.program import lower
from gbdsl.runtime.rules import PlayError


def owl(*picks, **opening):
    game = compiled(OWL)(seed=1, **opening)
    for pick in picks:
        game.choose(pick)
    return game


def test_a_number_is_asked_for_within_its_range():
    game = owl("Gamble")
    assert game.question == ("How many coins?", "number", 1, 12)
    assert labels(game) == [str(number) for number in range(1, 13)]
    for wrong in ("0", "13", "1.2", "-3", "", "many"):
        assert refused(game.answer, wrong) == "Type a number from 1 to 12."
    game.answer(" 07 ")
    assert (game.stat("coins"), game.question) == (19, None)


@pytest.mark.parametrize("typed", ["candle", " Can dle! ", "ＣＡＮＤＬＥ"])
def test_a_riddle_takes_its_answer_however_it_is_typed(typed):
    game = owl("Hear the riddle")
    assert "candle" not in repr([game.choices, game.question, game.text, game.save()]).lower()
    game.choose(typed)
    assert game.ending == "lamp"


def test_a_wrong_answer_is_played_and_kept_as_it_was_typed():
    game = owl("Hear the riddle")
    assert "candle" not in refused(game.choose, "!fly") + refused(game.answer, " ")
    game.answer("an \x1b[2J onion")
    assert game.stat("nerve") == 0 and "> an [2J onion" in game.transcript
    game.undo()
    assert labels(game) == ["Give no answer"]


def test_a_move_takes_its_number_in_one_message():
    game = owl()
    assert [len(group) for group in game.menu()] == [1, 11, 1, 1]
    for wrong in ("!bid", "!bid 1", "!bid 13", "!bid all"):
        assert refused(game.choose, wrong).startswith("!bid needs a number from 2 to 12")
    assert '"Hear the riddle", !bid 2..12, "Gamble"' in refused(game.choose, "!bid 13")
    assert "Coins -7, now 5" in game.choose("!BID  7")


def test_a_hidden_option_is_taken_only_by_its_number():
    game = owl()
    assert "Find the hatch" not in labels(game) + [refused(game.choose, "Find the hatch")]
    assert refused(game.answer, "41") == "You cannot turn to 41 from here."
    assert game.answer("40").startswith("40. The Cellar")


def test_anytime_options_come_last_and_the_sheet_follows_them():
    game = owl("Eat a meal")
    assert [choice.anytime for choice in game.choices[-2:]] == ["", "Your pack"]
    nerve, _, meals, sword = game.sheet
    assert (nerve.low, nerve.value, nerve.full) == (-2, 3, 5)
    assert (meals.label, sword.group) == ("Meal", "Weapons")
    assert (len(nerve), len(game.choices[0])) == (7, 4)


def test_the_hero_has_a_name_and_flavour_varies_without_the_dice():
    assert "Wren comes" in owl().text and "Pip comes" in owl(names=["Pip"]).text
    games = [compiled(OWL)(seed=seed) for seed in range(20)]
    assert len({game.text for game in games}) == 3
    assert all(game.play.generator.state == game.seed for game in games)
    assert [line.text for line in owl().about] == ["Before you begin", "Owls are never wrong."]


def test_a_sequel_begins_from_a_finished_save_in_both_players(tmp_path):
    program = lower(sequel_model(tmp_path))
    sequel, saves = game_class(program), {}
    for name, picks in {"rich": ["Dig"], "late": ["Nap"], "open": []}.items():
        first = compiled(FIRST_BOOK)(names=["Pip"])
        for pick in picks:
            first.choose(pick)
        saves[name] = first.save()
    saves["old"] = json.dumps(json.loads(saves["rich"]) | {"version": 1})
    saves["other"] = owl().save()

    assert "Wren is calm and new: 1 gold, 5 of 5." in sequel().text
    for game in (sequel(after=saves["rich"]), sequel.load(saves["rich"])):
        assert "Pip is proud and back: 23 gold, 6 of 10." in sequel.load(game.save()).text

    runs = [{"after": save} for save in saves.values()]
    records = [in_python(sequel, run) for run in runs]
    reasons = ["that ending", "not over yet", "save it again", "another game"]
    for record, reason in zip(records[1:], reasons, strict=True):
        assert reason in record["refused"]
    assert in_javascript([(program, runs)]) == [records]


def test_javascript_takes_the_same_answers():
    answers = ["Candle.", "HÉLP", "İstanbul Straße", "  ", "٣", "-0"]
    runs = [{"choices": ["Hear the riddle", typed]} for typed in answers]
    runs += [{"choices": ["Gamble", typed]} for typed in ("3", "03.", "1.2", "１２", "13")]
    runs += [{"choices": ["!bid 3", "40"]}, {"seed": 5, "wander": 40}]
    runs.append({"save": owl("Hear the riddle", "onion", "Gamble").save(), "wander": 9})
    records = [in_python(compiled(OWL), run) for run in runs]
    assert in_javascript([(program_of(OWL), runs)]) == [records]


def test_a_time_limit_stops_a_loop():
    endless = compiled('game "T"\nstat n = 0\nstage a:\n  while d6 < 7: n = 1\n  end done\n')
    with pytest.raises(PlayError, match="for too long") as caught:
        type("Hasty", (endless,), {"time_limit": 0.01})()
    assert caught.value.code == "step-limit"
