import json

import pytest
from click.testing import CliRunner
from helpers import model_of
from pytest import approx

from gbdsl.balance.sweeps import sweep
from gbdsl.cli import gbdsl
from gbdsl.runtime.values import SettingError

# The set-up gives each build its weight, and p1 wins by its share of the whole.
JOUST = """game "Joust"
players 2
stat build in light, heavy
stat weight = 1
stage arming:
  each player: choose from builds
  each player:
    if build == heavy: weight = 3
  -> tilt
menu builds:
  !light "A light horse": build = light
  "**Plate armour**: on a heavy horse": build = heavy
stage tilt:
  chance p1.weight in p1.weight + p2.weight: win unhorsed
  lose unhorsed
"""
SECRETLY = JOUST.replace("each player: choose from", "choose secretly from")


def swept(vary, text=JOUST, start=None, **given):
    return sweep(model_of(text, start=start), vary, start=start, **given)


@pytest.mark.parametrize("text", [JOUST, SECRETLY], ids=["open", "secret"])
def test_each_pair_of_picks_is_played_through_the_set_up(text):
    found = swept({"p1@arming": None, "p2@builds": "!light, armour"}, text)

    assert [axis.values for axis in found.axes] == [("light", "Plate armour")] * 2
    assert [each.wins["p1"] for each in found.results] == approx([0.5, 0.25, 0.75, 0.5])
    assert not found.warnings


def test_a_pick_binds_only_its_seat_and_only_while_it_is_on_offer(tmp_path):
    def wins(text, *picks):
        (tmp_path / "joust.gb").write_text(text)
        words = ["simulate", str(tmp_path / "joust.gb"), "--json", "--seed", "1", *picks]
        return json.loads(CliRunner().invoke(gbdsl, words).stdout)["wins"]["p1"]

    assert wins(JOUST, "--pick", "p1=plate armour") == approx(0.625, abs=0.01)
    only_p1 = JOUST.replace('heavy horse":', 'heavy horse" if you == p1:')
    assert wins(only_p1, "--pick", "@arming=plate") == approx(0.75, abs=0.01)


@pytest.mark.parametrize(
    ("name", "values", "complaint"),
    [
        ("p1@armng", None, "Did you mean `arming`"),
        ("p1@tilt", None, "no choice to make in `tilt`"),
        ("p3@arming", None, "the last seat is p2"),
        ("ada@arming", None, "not a seat"),
        ("p1@arming", "horse", "could be `Plate armour` or `light`"),
        ("p1@arming", "lance", "no option `lance`"),
    ],
)
def test_a_pick_that_is_not_there_is_refused(name, values, complaint):
    with pytest.raises(SettingError, match=complaint):
        swept({name: values})


def test_a_start_that_skips_a_stat_is_warned_of_until_the_stat_is_given():
    (warning,) = swept({"p1.build": None}, start="tilt").warnings

    assert (warning.code, warning.line) == ("start-skips-setup", 5)
    assert "sets `weight`" in warning.message
    assert "--vary p1@arming" in warning.hint
    assert not swept({"p1.build": None}, start="tilt", settings={"weight": 2}).warnings


def test_only_a_stat_that_is_set_before_it_is_read_counts_as_overwritten():
    (warning,) = swept({"p1.build": None}).warnings

    assert (warning.code, warning.line) == ("setting-overwritten", 5)
    assert not swept({"weight": "1,2"}, JOUST.replace("weight = 3", "weight += 2")).warnings
