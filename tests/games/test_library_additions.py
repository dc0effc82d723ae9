"""The shop, and the fights that build on the two combat systems."""

from fractions import Fraction
from itertools import product

import pytest
from sample_games import compiled, labels

from gbdsl import exact_odds

SHOP = """game "Market"
include shop
item rope "rope": price = 3
item buns "buns" singular "bun" = 0: price = 2
item harp "harp": price = 11
group stall: rope, buns, harp
stage market:
  do shop(stall)
  > You have {gold} Gold and {buns: bun | buns}.
  do sell(stall)
  win home "You leave with {gold} Gold."
"""
BUY_ROPE, BUY_BUN = "Buy: rope, 3 Gold", "Buy: bun, 2 Gold"


def played(text, *picks, seed=1):
    game = compiled(text)(seed=seed)
    for label in picks:
        game.choose(labels(game).index(label))
    return game


def test_a_shop_offers_what_you_can_afford_and_a_single_item_only_once():
    assert labels(played(SHOP)) == [BUY_ROPE, BUY_BUN, "Finish buying"]
    assert labels(played(SHOP, BUY_ROPE, BUY_BUN)) == [BUY_BUN, "Finish buying"]
    assert labels(played(SHOP, BUY_ROPE, *[BUY_BUN] * 3)) == ["Finish buying"]
    assert "3 Gold and 2 buns." in played(SHOP, BUY_ROPE, BUY_BUN, BUY_BUN, "Finish buying").text


def test_selling_pays_half_and_ends_when_nothing_is_left():
    game = played(
        SHOP, BUY_ROPE, BUY_BUN, "Finish buying", "Sell: rope, 1 Gold", "Sell: bun, 1 Gold"
    )
    assert "You leave with 7 Gold." in game.text


# Between equals, one blow settles a fight here.
SKIRMISH = """game "Skirmish"
include skill_skirmish
override stat skill = 7
override bar stamina = 2 in 0..full(stamina)
override stat luck = 0
monster one: skill = 7, stamina = 2
monster two: skill = 7, stamina = 2
group both: one, two
"""
TIE = Fraction(sum(a + b == c + d for a, b, c, d in product(range(6), repeat=4)), 6**4)
BLOW = (1 - TIE) / 2


def endings_of(text, folder):
    (folder / "g.gb").write_text(text)
    return exact_odds(folder / "g.gb").endings


def test_against_two_you_must_also_fend_off_the_other(tmp_path):
    endings = endings_of(f"{SKIRMISH}stage s:\n do fight_all(both)\n win won", tmp_path)
    unhurt = 1 - BLOW
    assert endings["won"] == pytest.approx(BLOW * unhurt / 2 / (1 - TIE * unhurt))


def test_an_ally_fights_after_you_until_one_of_them_falls(tmp_path):
    endings = endings_of(f"{SKIRMISH}stage s:\n do fight_beside(one, two)\n win won", tmp_path)
    assert endings["won"] == pytest.approx((BLOW + TIE * (BLOW + BLOW / 2)) / (1 - TIE**2))


def test_the_way_out_opens_only_after_the_rounds(tmp_path):
    stage = "stage s:\n if fight_then_flee(one, 2): win won\n end fled"
    harmless = "override rule hurt(lost):\n if not first visit: stamina -= lost\n"
    endings = endings_of(SKIRMISH + harmless + stage, tmp_path)
    # Random play runs at half of its chances.
    assert endings["fled"] == pytest.approx((1 - BLOW) ** 2 / 2 / (1 - (1 - BLOW) / 2))


# Far outmatched, you deal 0, 0, 1, 2, 3 or 4 in a round, and your equal deals 1 or more.
BATTLE = """game "Battle"
include grid_skirmish
override stat prowess = 1
override bar vigour = 100 in 0..full(vigour)
monster one: prowess = 9, vigour = 1
monster two: prowess = 9, vigour = 1
group both: one, two
stage s:
"""


@pytest.mark.parametrize(
    ("lines", "chance"),
    [
        ("do battle_all(both)\n if one.vigour <= 0 and two.vigour <= 0: win it", 1),
        ("do battle_beside(one, two)\n if one.vigour < 1: win it", Fraction(1, 3) * Fraction(5, 6)),
        ("if not battle_then_retreat(one, 2): win it", Fraction(1, 9) / 2 / (1 - Fraction(1, 6))),
    ],
)
def test_battles_by_the_grid(tmp_path, lines, chance):
    endings = endings_of(f"{BATTLE} {lines}\n end other", tmp_path)
    assert endings["it"] == pytest.approx(float(chance), abs=1e-5)
