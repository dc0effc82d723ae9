"""A variant's book: what differs, and sentences that no longer hold."""

import pytest
from printed import Page

from gbdsl.book import render_book
from gbdsl.check import load_playable

BASE = """game "Base"
players 2
option health = 20
option fee = 2
bar hp = health
menu moves "Moves":
  !punch "Punch": foe.hp -= 1
  !kick "Kick": foe.hp -= 2
menu again "Again":
  !slap "Slap": foe.hp -= 1
  !stamp "Stamp": foe.hp -= 1
table weather "Weather" = d6:
  1-5 "Fine."
  6 "Rain."
rule rest "Resting":
  hp += 1
rule grab:
  foe.hp -= 3
stage turn "A turn":
  roll on weather
  worded "Grab them.": do grab
  worded "Slap or stamp.": choose from again
  worded "Pay {fee}, and take a rest.":
    hp -= fee
    do rest
  worded "Bow or wave.":
    choose:
      "Bow"
      "Wave"
  choose from moves
  if foe.hp <= 0: win knockout
  pass
  -> turn
"""
SENTENCES = ["Grab them", "Slap or stamp", "and take a rest", "Bow or wave"]


@pytest.fixture
def variant(tmp_path):
    (tmp_path / "base.gb").write_text(BASE)

    def printed(changes, name="mine", bases=("base",)):
        lines = "".join(f'extends "{base}.gb"\n' for base in bases)
        (tmp_path / f"{name}.gb").write_text(f'game "{name}"\n{lines}{changes}\n')
        model = load_playable(tmp_path / f"{name}.gb")
        stale = [each for each in model.diagnostics if each.code == "stale-wording"]
        return Page(render_book(model, "html")), stale

    return printed


def test_what_differs_gives_the_new_rules_and_nothing_that_is_the_same(variant):
    page, _ = variant("""
override option health = 30
override option fee = 2
change menu moves:
  add !pin "Pin": hp += 4
  remove !kick
change table weather:
  override 6 "Snow."
after rule rest: hp += 2
""")
    assert list(page.pieces)[1] == "differences"
    assert page.lines("differences")[2:] == [
        *("New or changed in Setting up", "Entry | Starts as", "HP | 30"),
        *("New or changed in Moves", "Pin (!pin): gain 4 HP.", "Left out: Kick."),
        *("New or changed in Weather", "d6 | What happens", "6 | Snow."),
        *("New or changed in Resting", "Gain 1 HP and gain 2 HP."),
    ]
    assert "1–5 | Fine." in page.lines("table-weather")


def test_a_copy_of_a_rule_is_no_difference(variant):
    page, _ = variant('override rule rest:\n  say "Phew."\n  hp += 1')
    assert page.lines("differences")[1:] == [
        "This book is complete by itself. Its rules are those of Base."
    ]


def test_stacked_variants_are_compared_with_their_common_base(variant):
    variant('change menu moves:\n  add !pin "Pin": hp += 4', "pins")
    variant('change menu moves:\n  add !bite "Bite": hp += 5', "bites")
    page, _ = variant("", bases=("pins", "bites"))
    assert page.lines("differences")[0] == "What differs from Base"
    assert page.lines("differences")[3:] == ["Pin (!pin): gain 4 HP.", "Bite (!bite): gain 5 HP."]


@pytest.mark.parametrize(
    ("change", "sentence", "rule"),
    [
        ("override rule grab: foe.hp -= 5", "Grab them", "opponent loses 5 HP"),
        ("after rule grab: hp += 7", "Grab them", "ain 7 HP"),
        ("change menu again:\n  remove !stamp", "Slap or stamp", "hoose a move from Again"),
        ('change stage turn:\n  remove "Wave"', "Bow or wave", "Bow: read on."),
    ],
)
def test_a_sentence_whose_block_has_changed_gives_way_to_the_rule(variant, change, sentence, rule):
    page, stale = variant(change)
    assert [each for each in SENTENCES if each not in page.text()] == [sentence]
    assert rule in page.text("section-1") and rule in page.text("differences")
    assert [(each.span.file.endswith("mine.gb"), sentence in each.message) for each in stale] == [
        (True, True)
    ]


@pytest.mark.parametrize("change", ["override rule rest: hp += 9", "override option fee = 9"])
def test_a_sentence_stands_if_the_change_is_printed_anyway(variant, change):
    page, stale = variant(change)
    assert all(each in page.text("section-1") for each in SENTENCES)
    assert "9" in page.text("differences") and not stale


@pytest.mark.parametrize(
    ("change", "new", "gone"),
    [
        (
            "override rule take_hold(victim):\n  victim.holder = you\n  victim.hp -= 5",
            "The victim loses 5 HP.",
            "no longer held by anyone. The victim",
        ),
        (
            "change menu attacks:\n  remove !kick\nchange menu next_strike:\n  remove !kick",
            "Punch",
            "ick",
        ),
    ],
)
def test_a_variant_of_ring_fight_prints_its_own_rules(tmp_path, change, new, gone):
    (tmp_path / "mine.gb").write_text(f'game "Mine"\nextends ring_fight\n{change}\n')
    page = Page(render_book(load_playable(tmp_path / "mine.gb"), "html"))
    rules = page.text("sections") + page.text("moves") + page.text("rules")
    assert new in rules and gone not in rules


def test_numbered_steps_that_are_the_same_are_not_repeated(tmp_path):
    steps = "stage turn:\n  if hp > 25: win a\n  hp += {}\n  if hp > 22: win b\n  end c\n"
    (tmp_path / "base.gb").write_text(f'game "B"\nplayers 2\nstat hp = 20\n{steps.format("d6")}')
    (tmp_path / "mine.gb").write_text(f'extends "base.gb"\ngame "M"\noverride {steps.format("d8")}')
    text = Page(render_book(load_playable(tmp_path / "mine.gb"), "html")).text("differences")
    assert "(as before)" in text
    assert "d8" in text
    assert "25" not in text
