import json

import pytest
from click.testing import CliRunner
from helpers import model_of
from pytest import approx

from gbdsl.balance import tuning
from gbdsl.balance.measuring import Method
from gbdsl.balance.tuning import tune
from gbdsl.balance.tuning_targets import read_target
from gbdsl.cli import gbdsl
from gbdsl.runtime.values import SettingError

# Each try hits with a chance of aim in 1,000, so the odds are easy to work out by hand.
RANGE = """game "The Range"
option aim = 500
option tries = 1
option nerve = 100%
stat shots = 0
stage shoot:
  chance nerve: shots += 1
  else: lose fled
  chance aim in 1000: win hit
  if shots >= tries: lose missed
  -> shoot
"""
HILL = """game "The Hill"
option place = 0
stage climb:
  chance 90 - abs(place - 37) in 100: win top
  lose slid
"""


def tuned(text, vary, *targets, **more):
    return tune(model_of(text), vary, targets, **more)


def test_it_closes_in_on_the_nearest_of_many_values_without_trying_them_all():
    found = tuned(RANGE, {"aim": "1..999"}, "p1 wins 50%", settings={"tries": 3})

    assert found.settings == {"aim": round(1000 * (1 - 0.5 ** (1 / 3)))}
    assert found.result.wins["p1"] == approx(1 - 0.794**3)
    assert len(found.tried) < 15


def test_it_finds_a_peak_and_says_that_the_target_is_out_of_reach(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_SETTINGS_TO_TRY_ALL", 0)
    found = tuned(HILL, {"place": "0..100"}, "ending top 95%")

    assert found.settings == {"place": 37}
    assert not found.as_json()["in_reach"]


def test_a_bound_is_met_rather_than_come_near_and_percentages_go_in_ones(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_SETTINGS_TO_TRY_ALL", 0)

    assert tuned(RANGE, {"nerve": None}, "p1 wins at least 30.1%").settings == {"nerve": "61%"}


def test_two_settings_meet_two_targets():
    # With 4 tries at 200, a game is won 59.04% of the time and takes 2.952 stages.
    vary = {"aim": "20..900:20", "tries": "1..6"}
    found = tuned(RANGE, vary, "p1 wins 59%", "mean length 2.95")

    assert found.settings == {"aim": 200, "tries": 4}


@pytest.mark.parametrize(
    ("written", "key", "aim", "policy"),
    [
        ("expect P2 wins 49%..51% with best play", "wins.p2", 0.5, "best"),
        ("ending 12 at most 2.5%", "endings.12", 0.025, None),
        ("20 stages", "mean_stages", 20, None),
        ("mean_choices 7.5 with skilled play", "mean_choices", 7.5, "skilled"),
    ],
)
def test_a_target_reads_like_an_expectation(written, key, aim, policy):
    target = read_target(written, 2, ["12"])

    assert (target.figure.key, target.aim, target.policy) == (key, approx(aim), policy)


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ("p1 wins", "needs a figure"),
        ("p1 wins 50", "must be a percentage"),
        ("p1 wins 150%", "No game can meet"),
        ("p2 wins 50%", "no seat p2"),
        ("ending hti 50%", "Did you mean `hit`"),
        ("fun 50%", "cannot read"),
        ("p1 wins 50% with best play", "one kind of play"),
    ],
)
def test_a_target_that_makes_no_sense_is_refused(written, complaint):
    with pytest.raises(SettingError, match=complaint):
        tuned(RANGE, {"aim": "1..9"}, written, method=Method(policy="skilled"))


def test_the_command_gives_the_settings_and_their_odds(tmp_path):
    (tmp_path / "range.gb").write_text(RANGE)
    words = ["tune", str(tmp_path / "range.gb"), "--vary", "tries=1..4", "--for", "p1 wins 85%"]
    found = json.loads(CliRunner().invoke(gbdsl, [*words, "--json"]).stdout)

    assert found["settings"] == {"tries": 3}
    assert found["result"]["wins"]["p1"] == approx(0.875)
    assert "Nearest: tries = 3 (p1 wins: 87.5%)." in CliRunner().invoke(gbdsl, words).stdout
