"""Each game in `cases` gives just what its `# expect:` comments say, however it is explored."""

import re
from pathlib import Path

import pytest
from helpers import checked

from gbdsl.check import load
from gbdsl.emit.python import game_class
from gbdsl.lint import MAX_STATES, lint_model
from gbdsl.lint.paths import find_path
from gbdsl.lint.replaying import WitnessError
from gbdsl.lint.states import check_states
from gbdsl.program import lower
from gbdsl.runtime.replay import replay
from gbdsl.runtime.rules import PlayError

FOLDER = Path(__file__).parent / "cases"
CASES = sorted(path.stem for path in FOLDER.glob("*.gb"))
STATES = 100_000
# Only a listing of the states is sure to meet an overflow.
NEED_MORE = {"overflow"}


def found_in(name, **more):
    return lint_model(load(FOLDER / f"{name}.gb"), **{"max_states": STATES, **more}).diagnostics


def the(code, name):
    return next(each for each in found_in(name) if each.code == code)


@pytest.mark.parametrize(
    ("name", "lists"),
    [(name, True) for name in CASES] + [(name, False) for name in CASES if name not in NEED_MORE],
)
def test_it_tells_each_fault_once_and_nothing_else(name, lists):
    path = FOLDER / f"{name}.gb"
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    expected = [(n, code) for n, line in lines for code in re.findall(r"# expect: (\S+)", line)]

    report = check_states(load(path), STATES if lists else MAX_STATES, lists=lists)

    assert [(each.line, each.code) for each in report.diagnostics] == expected
    errors = [each for each in report.diagnostics if each.severity == "error"]
    assert all(each.witness for each in errors if each.code != "unknown-stage")
    assert report.undecided == 0


@pytest.mark.parametrize(
    ("name", "code", "reason"),
    [
        ("locked_vault", "never-offered", "`key` is gained only in `vault`"),
        ("locked_vault", "unreachable-stage", '"Open the vault" in `hall` is never offered'),
        ("state_flag_cleared", "never-offered", "`candle_lit` is always false there"),
        ("pony_costs_too_much", "never-offered", "`gold` is never more than 11 there"),
        ("counter_skips_a_number", "never-offered", "its condition never holds"),
        ("gifts_exclude_each_other", "unreachable-stage", "from `door` is never taken"),
        ("table_bonus_outgrows_rows", "range-gap", "can give 8"),
        ("play_errors", "no-stage", "turn to 3"),
        ("ask_with_no_number", "no-choice", "`1..coins` is then empty"),
    ],
)
def test_it_gives_the_reason(name, code, reason):
    assert reason in the(code, name).message


def test_a_witness_is_in_the_authors_words():
    assert the("range-gap", "table_bonus_outgrows_rows").witness == (
        'yard: choose "Take a lesson" (2 times)',
        'yard: choose "Shoot"',
        "target: roll 6 on d6",
    )


def test_a_witness_tells_of_riddles_and_visits():
    assert the("trap", "riddle_hides_a_trap").witness == ('door: answer "echo"', "well")
    way = find_path(load(FOLDER / "go_back_with_no_visit.gb"), "wiser")
    assert way.steps == ('hall: choose "Look it up"', "almanac", "back in hall")


def test_an_error_knows_the_stage_that_play_is_in():
    assert the("no-visit", "go_back_with_no_visit").stage == "almanac"


def test_a_fault_that_is_certain_loses_its_playthrough_only_in_a_great_crowd(monkeypatch):
    rooms = "".join(f"stage r{n}:\n  chance 50% -> r{n + 1}\n" for n in range(6))
    model = checked(f'game "T"\n{rooms}stage r6: win out\n')
    assert all(each.witness for each in lint_model(model).diagnostics)
    monkeypatch.setattr("gbdsl.lint.faults.MOST_STEPS_TOLD", 10)
    assert [bool(each.witness) for each in lint_model(model).diagnostics] == [True] * 3 + [
        False
    ] * 3


def test_a_trap_points_at_the_way_out_that_is_shut():
    assert [span.text for span, _ in the("trap", "locked_vault").related] == ["-> hall"]
    assert the("trap", "trap_of_two_stages").related == ()


def test_each_replay_fails_in_the_player_where_it_says():
    game = game_class(lower(load(FOLDER / "play_errors.gb")))
    for fault in found_in("play_errors"):
        with pytest.raises(PlayError) as stopped:
            replay(game, fault.as_json()["replay"])
        assert (stopped.value.code, stopped.value.line) == (fault.code, fault.line)


def test_a_witness_that_does_not_replay_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(
        "gbdsl.analysis.execute.playthrough.throws_for", lambda roll, count, _: [1] * count
    )
    with pytest.raises(WitnessError, match="no-row on line"):
        found_in("table_bonus_outgrows_rows")


def test_quick_keeps_the_suspicion_that_states_would_clear():
    assert [each.code for each in found_in("clean_ifs_cover_every_case", quick=True)] == [
        "dead-end"
    ]


def test_a_spent_budget_gives_notes_and_no_blame():
    report = lint_model(load(FOLDER / "locked_vault.gb"), max_states=2)
    assert {each.code for each in report.diagnostics} == {"undecided"}
    assert report.undecided > 0
    assert not report.fails(strict=True)
