"""A beginner's slip gets one error, on the author's own line, that says what to type."""

import pytest
from helpers import UNSAVED, checked

from gbdsl.diagnostics.render import render

BOOK = """
game "Slips"
include skill_skirmish
include shop
override stat gold "Coins" = 5
item stick = true: price = 2, bonus = 1
item loaves "loaves" singular "loaf" = 1: price = 1
group tools: stick
hand tool from tools = stick
monster ant "the Soldier": skill = 5, stamina = 2
monster bee: skill = 5, stamina = 2
group pests: ant, bee
stage 20:
  {}
  end done
stage 30: end done
"""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('guess = ask "Which?" in 1..9', "`let guess = …`"),
        ("repeat two: gold += 1", "in digits: `2`"),
        ("gold = 4d6-L", "`4d6dl1`"),
        ("gold = 2d20 - h", "`2d20dh1`"),
        ("gold = dskill", "`d(skill)`"),
        ("let high, low = sorted 2d(skill)", "the number of sides itself"),
        ("drop all", "`drop everything`"),
        ("gain loaf", "Did you mean `loaves`?"),
        ("> You have {coins}.", "Did you mean `gold`?"),
        ("do fight(soldier)", "Did you mean `ant`?"),
        ("> Well done, {hero}.", "`{you}`"),
        ("gold = this + 10", "`this section`"),
        ('choose:\n    "Wait"\n    hidden "Go": turn to this + 10', "`this section`"),
        ("turn to this section + 11", "`stage 31:`"),
        ("turn to this section + 10 among 20", "which `among` leaves out"),
        ("if gold > 1 -> back", "`go back`"),
        ("if gold > 1: return", "`go back`"),
        ("gold += tools.bonus", "`tool.bonus`"),
        ("gold += pests.skill", "`each one in pests:`"),
        ("stamina.max += 2", "`full(stamina)`"),
        ("do fight_all(ant, bee)", "OPPONENTS is one group"),
        ("do fight_beside(ant)", "`fight_beside(FRIEND, OPPONENT)`"),
        ("do fight(pests)", "`each one in pests:`"),
        ("do shop(stick)", "`group stall: stick`"),
        ("do shop(pests)", "`shop` cannot work with `pests`"),
        ("do fight_all(tools)", "`fight_all` cannot work with `tools`"),
        ("do hurt(stick)", "`hurt` cannot work with `stick`"),
    ],
)
def test_a_slip_gets_its_cure(line, words):
    (error,) = [each for each in checked(BOOK.format(line)).diagnostics if each.severity == "error"]
    assert error.file.endswith(UNSAVED.name)
    assert words in render(error)


def test_an_editor_is_told_what_to_put_in_place_of_a_label():
    faults = checked(BOOK.format("coins += 1")).diagnostics
    assert [each.replacement for each in faults if each.severity == "error"] == ["gold"]


def test_a_right_use_of_a_library_rule_is_not_blamed_for_an_earlier_wrong_one():
    faults = checked(BOOK.format("do fight(pests)\n  do fight(ant)")).diagnostics
    assert [each.span.source.text for each in faults if each.severity == "error"] == [
        "  do fight(pests)"
    ]


def test_a_00_beside_an_else_row_is_explained():
    faults = checked(BOOK.format("roll d100:\n    00: gold = 1\n    else: gold = 2")).diagnostics
    (hint,) = [each.hint for each in faults if each.code == "impossible-row"]
    assert "`00` is 0" in hint
