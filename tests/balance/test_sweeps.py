import csv
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from helpers import model_of, run_gbdsl
from pytest import approx

from gbdsl.analysis.results import Odds, Sample
from gbdsl.balance.comparisons import compare
from gbdsl.balance.figures import Figure, how_found
from gbdsl.balance.measuring import Method
from gbdsl.balance.sweeps import sweep
from gbdsl.balance.tables import sweep_rows
from gbdsl.cli import gbdsl
from gbdsl.diagnostics import GameError
from gbdsl.runtime.values import SettingError

LADDER = """game "Ladder"
option rungs = 2
option grip = 50%
option gloves = false
stat height = 0 in 0..99

stage climb:
  chance grip:
    height += 1
    if height >= rungs: win top
    -> climb
  lose fell
"""

DUEL = """game "Duel"
players 2
stat build in small, big

stage bout:
  let edge = 0
  if p1.build == big: edge += 1
  if p2.build == big: edge -= 2
  if d10 <= 5 + edge: win thrown
  lose thrown
"""


@pytest.fixture(scope="module")
def ladder():
    return model_of(LADDER)


@pytest.fixture
def said(tmp_path, monkeypatch):
    """What a command prints. In this process, the engine is already warm."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(gbdsl, words, catch_exceptions=False).stdout


def wins(found):
    return [cell.result.wins["p1"] for cell in found.cells]


def test_each_cell_has_the_odds_of_its_own_settings(ladder):
    found = sweep(ladder, {"Rungs": "3..1", "grip": "25%..75%:50%"}, settings={"height": 0})

    assert found.cells[1].settings == {"rungs": "3", "grip": "75%"}
    assert wins(found) == approx([grip**rungs for rungs in (3, 2, 1) for grip in (0.25, 0.75)])


@pytest.mark.parametrize(
    "name, values, taken",
    [
        ("rungs", "1, 4..8:2, 4", ("1", "4", "6", "8")),
        ("rungs", range(1, 3), ("1", "2")),
        ("grip", "0%..25%", ("0%", "10%", "20%")),
        ("gloves", None, ("false", "true")),
    ],
)
def test_ways_to_write_the_values(ladder, name, values, taken):
    assert sweep(ladder, {name: values}).axes[0].values == taken


@pytest.mark.parametrize(
    "vary, words",
    [
        ({}, "something to vary"),
        ({"rung": "1"}, "Did you mean `rungs`"),
        ({"rungs": None}, "Say which values"),
        ({"rungs": []}, "at least one value"),
        ({"rungs": "1..x"}, "whole number"),
        ({"rungs": "1..5:0"}, "cannot be 0"),
        ({"grip": "10..20"}, "percentage"),
        ({"gloves": "false..true"}, "with commas"),
        ({"rungs": "1..9000000000000000"}, "at most 10,000"),
        ({"rungs": "1..1000", "grip": None}, "at most 10,000"),
        ({"rungs": "1", "RUNGS": "2"}, "twice"),
        ({"p2.height": "1"}, "last seat"),
    ],
)
def test_wrong_values_are_refused_with_the_reason(ladder, vary, words):
    with pytest.raises(SettingError, match=words):
        sweep(ladder, vary)


def test_a_setting_past_the_budget_is_sampled_and_says_so(ladder):
    method = Method(max_states=40, games=20_000)
    found = sweep(ladder, {"rungs": "1, 2, 90"}, settings={"grip": "99%"}, method=method)

    assert [type(result) for result in found.results] == [Odds, Odds, Sample]
    assert wins(found)[2] == approx(0.99**90, abs=0.015)
    assert [row[1][0] == "~" for row in sweep_rows(found)[1:]] == [False, False, True]
    assert "marked ~, which are sampled from 20,000 games" in how_found(found.results)


def test_a_play_error_is_told_with_its_line_and_its_setting():
    model = model_of('game "G"\noption n = 1\nstage s:\n  if d6 / n > 1: win a\n  lose b')

    with pytest.raises(GameError) as refusal:
        sweep(model, {"n": "1, 0, 2"})

    (fault,) = refusal.value.diagnostics
    assert (fault.code, fault.line) == ("division-by-zero", 4)
    assert fault.message.startswith("With n=0:")


class Courier(ThreadPoolExecutor):
    """Sends each task and each answer as bytes, as a cluster does."""

    sent = 0

    def submit(self, function, *arguments):
        self.sent += 1
        parcel = pickle.dumps((function, arguments))

        def run():
            function, arguments = pickle.loads(parcel)
            return pickle.loads(pickle.dumps(function(*arguments)))

        return super().submit(run)


@pytest.mark.parametrize("method", [Method(), Method(sample=True, games=1000)])
def test_any_executor_gives_the_same_sweep(ladder, method):
    with Courier(2) as courier:
        spread = sweep(ladder, {"rungs": "1..4"}, method=method, executor=courier)

    assert courier.sent == 4
    assert spread == sweep(ladder, {"rungs": "1..4"}, method=method)


def test_two_bare_names_give_a_table_of_every_pairing(tmp_path, said):
    (tmp_path / "duel.gb").write_text(DUEL)
    text = said("sweep", "duel.gb", "--vary", "p1.build", "--vary", "p2.build")
    lines = [line.split() for line in text.splitlines()]

    assert ["small", "50.0%", "30.0%", "40.0%"] in lines
    assert ["big", "60.0%", "40.0%", "50.0%"] in lines
    assert ["mean", "55.0%", "35.0%", "45.0%"] in lines
    assert text.endswith("Exact odds for random play.\n")


def test_a_sweep_of_a_stat_that_the_game_overwrites_says_why_it_is_flat(tmp_path, said):
    (tmp_path / "duel.gb").write_text(DUEL.replace("let edge", "build = big; let edge"))
    found = json.loads(said("sweep", "duel.gb", "--vary", "p1.build", "--json"))

    assert [each["code"] for each in found["warnings"]] == ["setting-overwritten"]
    assert "Nothing changes" in said("sweep", "duel.gb", "--vary", "p1.build")


def test_worker_processes_fill_a_spreadsheet(tmp_path):
    (tmp_path / "l.gb").write_text(LADDER)
    flags = ["--vary", "rungs=1..3", "--show", "Top", "--show", "climb", "--csv", "-j", 2]
    rows = list(csv.DictReader(run_gbdsl("sweep", "l.gb", *flags, cwd=tmp_path).stdout.split()))

    assert [(row["rungs"], row["method"]) for row in rows] == [(n, "exact") for n in "123"]
    assert [float(row["endings.top"]) for row in rows] == approx([0.5, 0.25, 0.125])
    assert [float(row["visits.climb"]) for row in rows] == approx([1, 1.5, 1.75])


def test_a_comparison_lists_the_endings_of_both_games(ladder):
    kinder = model_of(LADDER.replace("lose fell", "end caught").replace("Ladder", "Net"))
    found = compare(ladder, kinder, settings={"rungs": 1}, changes={"grip": "80%"})

    assert found.titles == ("Ladder", "Net with grip=80%")
    assert found.as_json()["differences"]["endings"] == approx(
        {"top": 0.3, "fell": -0.5, "caught": 0.2}
    )


def test_two_samples_of_one_game_differ_but_within_the_margin(ladder):
    found = compare(ladder, ladder, method=Method(sample=True, games=40_000))
    top = Figure("endings", "top")

    assert found.margin(top) == approx(1.96 * (2 * 0.25 * 0.75 / 40_000) ** 0.5, rel=0.05)
    assert 0 < abs(found.difference(top)) < 1.5 * found.margin(top)


@pytest.mark.parametrize("title", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1", "a;=1+1", "1e5"])
def test_a_title_stays_text_in_a_spreadsheet(ladder, title):
    other = model_of(LADDER.replace("Ladder", title))
    heading = next(csv.reader(compare(ladder, other).as_csv().splitlines()))

    assert heading[2] in ("'" + title, "'" + title.strip(), "a,=1+1")


def test_the_compare_command_shows_the_differences(tmp_path, said):
    (tmp_path / "l.gb").write_text(LADDER.replace("Ladder", "[red]Ladder[/x]"))
    text = said("compare", "l.gb", "--with", "rungs=1")

    assert "[red]Ladder[/x]" in text
    assert ["top", "25.0%", "50.0%", "+25.0", "points"] in map(str.split, text.splitlines())


@pytest.mark.parametrize(
    "arguments",
    [
        ["sweep", "pig", "--vary", "goal=1,2", "--show", "p3"],
        ["sweep", "pig", "--vary", "goal=1,2", "--set", "goal=3"],
        ["compare", "pig", "craps", "--set", "goal=5"],
    ],
)
def test_a_wrong_call_is_one_json_object(arguments):
    run = run_gbdsl(*arguments, "--json")

    assert (run.returncode, json.loads(run.stdout)["code"]) == (2, "wrong-call")
