"""Standing rules, questions, gear, time and sequels on the printed page."""

import re
from pathlib import Path

import pytest
from helpers import model_of
from printed import Page, first_section, page_of, printed_with_warnings

from gbdsl.book import render_book
from gbdsl.check import load, load_playable

BEHAVIOUR = Path(__file__).parents[1] / "behaviour"
FOLDERS = [
    "when",
    "anytime",
    "gear",
    "with",
    "time",
    "visits",
    "decks",
    "hooks",
    "questions",
    "choices",
]
GEAR = """
bar hp = 9
stat skill = 3
flag dazed "dazed"
item meals "meals" = 3: price = 2
item sword = true: price = 6, bonus = 1
item axe: price = 8, bonus = 2
group weapons "Weapons" carry 2: sword, axe
hand weapon "Weapon in hand" from weapons = sword: bonus = -2
monster rat "the Rat": hp = 2
monster bat "the Bat": hp = 1
group vermin: rat, bat
deck weather "The weather":
  2 cards "A storm!": hp -= 3
  1 card "Sunshine."
stage 12: go back
"""


@pytest.mark.parametrize(
    ("statements", "english"),
    [
        (
            'skill = ask "How many?" in 1..meals',
            "How many? Pick a number from 1 to your number of meals, and set your Skill to it.",
        ),
        (
            "visit 12",
            "Keep your place, and turn to 12. When you are told to go back, read on from here.",
        ),
        ("draw from weather", "Draw a card from The weather."),
        ("shuffle weather", "Shuffle all the cards back into The weather."),
        ("dazed = true for 2 turns", "You are now dazed for 2 turns."),
        ("full(hp) += 2", "Add 2 to your starting HP."),
        (
            "with skill -= 2: hp += skill",
            "Subtract 2 from your Skill, but only while you do this: add your Skill to your HP.",
        ),
        ("drop any 1", "Cross off any one item."),
        ("drop any 2 from weapons", "Cross off any two items from Weapons."),
        ("drop weapons", "Cross off all that you have from Weapons."),
        ("if not has weapons: hp -= 1", "If you have nothing from Weapons, lose 1 HP."),
        ("weapon = axe", "Your Weapon in hand is now the axe."),
        ("skill += weapon.bonus", "Add the bonus of your Weapon in hand to your Skill."),
        ("skill += axe.bonus", "Add 2 to your Skill."),
        ("> See {section 12}.", "See 12."),
        (
            "each pest in vermin: pest.hp -= 1",
            "Take each of the Rat and the Bat in turn as the pest: the pest loses 1 HP.",
        ),
        (
            'choose:\n  @n in 1..3 "Stake {n}": skill += n',
            "Stake n (pick n, from 1 to 3): add n to your Skill.",
        ),
        (
            'choose:\n  "Slam" cooldown 2: hp -= 1',
            "Slam (not again until after your next 2 turns): lose 1 HP.",
        ),
    ],
)
def test_a_statement(statements, english):
    assert first_section(GEAR, statements)[-1] == english


def test_gear_is_on_the_sheet_and_in_a_table():
    page = page_of(
        f'game "T"\nstage a:\n  skill += weapon.bonus; draw from weather\n  win x\n{GEAR}'
    )
    assert {"Weapon in hand", "Weapons at most 2"} <= set(page.lines("sheet"))
    assert page.lines("value-weapons")[1:] == [
        "Item | Bonus",
        "Sword | 1",
        "Axe | 2",
        "Weapon in hand: nothing | −2",
    ]
    assert page.lines("rule-weather")[3:] == ["1–2 | A storm! Lose 3 HP.", "3 | Sunshine."]


def test_a_monsters_numbers_follow_its_story_only_if_no_other_way_needs_them():
    met = "if dazed:\n  > A rat!\n  rat.hp -= 1"
    assert first_section(GEAR, met)[:3] == ["If you are dazed:", "A rat!", "The Rat HP 2"]
    assert first_section(GEAR, f"{met}\nrat.hp -= 1")[0] == "The Rat HP 2"


def test_the_librarys_shop_is_a_price_list_and_no_more():
    page = page_of(
        'game "T"\ninclude shop\nitem rope: price = 3\nitem buns = 0: price = 1\n'
        "group stall: rope, buns\nstage a:\n  do shop(stall)\n  do sell(stall)\n  win x\n"
    )
    assert [line for line in page.lines("section-1") if "|" in line] == [
        *("Item | Price", "Rope (unless you have one) | 3 Gold", "Bun | 1 Gold"),
        *("Item | You get", "Rope | 1 Gold", "Bun | 0 Gold"),
    ]
    assert "rules" not in page.pieces


def test_standing_rules_have_a_chapter_that_the_reader_is_sent_to():
    page = page_of(
        'game "T"\nbar hp = 9\nitem meals = 3\nwhen hp <= 0: lose tired\n'
        'anytime pack "Your pack" except during brawl:\n  "Eat" if has meals: drop meals\n'
        "rule brawl: hp -= 1\nstage a:\n  do brawl\n  win x\n"
    )
    assert "As soon as your HP is 0 or less, you lose." in page.lines("standing")
    assert "You may not do so during Brawl." in page.text("rule-pack")
    assert ("standing", "At any time") in page.links["how-to-play"]


def test_hooks_are_printed_within_what_they_add_to():
    page = page_of(
        'game "T"\nstat gold = 0\nrule toll "The toll":\n  if gold > 5: return\n  gold -= 1\n'
        "before rule toll: gold += 2\nafter rule toll: gold += 3\nbefore stage a: gold += 4\n"
        "stage a:\n  do toll\n  win x\n"
    )
    assert page.body("section-1").startswith("Add 4 to your Gold.")
    rule = page.lines("rule-toll")
    assert rule[1] == "Add 2 to your Gold."
    assert re.fullmatch("However this rule ends, .*, add 3 to your Gold.", rule[-1])


def test_a_hidden_option_is_not_printed():
    choice = 'choose:\n  "Climb"\n  hidden "Slip away" -> 12'
    assert first_section(GEAR.replace("go back", "win x"), choice) == [
        "When you are ready:",
        "Climb: read on.",
    ]


def riddle(rows, more=""):
    return model_of(
        f'game "T"\nstat gold = 0\nstage owl:\n  ask "Well?":\n{rows}\n    else: gold -= 1\n'
        f"  lose pecked\nstage stair:\n  > UP\n  win x\n{more}"
    )


def solve(page, answer):
    """Works the number out as the page says, and gives the section that it leads to."""
    question = page.text("section-1")
    values = [ord(letter) - 96 for letter in answer if letter.isalpha()]
    if "twice its second" in question:
        values = [place * value for place, value in enumerate(values, 1)]
    added = re.search(r"Add (\d+), keep", question)
    return page.text(f"section-{(sum(values) or int(answer)) + (int(added[1]) if added else 0)}")


def test_a_riddle_gives_nothing_away_and_its_answers_lead_on():
    model = riddle('    "candle", "a candle" -> stair\n    32: gold += 7')
    page = Page(render_book(model, "html"))
    assert "candle" not in page.text() and "32" not in page.text("section-1")
    assert page.links["section-1"] == []
    assert solve(page, "candle") == "39 ★\nUP\nYou win."
    assert solve(page, "a candle") == "40 ★\nTurn to 39."
    assert "Add 7 to your Gold. Go back to the question" in solve(page, "32")


@pytest.mark.parametrize(
    ("rows", "more", "answer"),
    [
        ('    "candle" -> stair', "stage 39: lose other", "candle"),
        ("    1 -> stair", "", "1"),
        ("    0 -> stair", "", "0"),
        ('    "listen": gold += 1\n    "silent" -> stair', "", "silent"),
    ],
)
def test_an_answer_whose_number_is_taken_still_has_a_section(rows, more, answer):
    assert "UP" in solve(Page(render_book(riddle(rows, more), "html")), answer)


def test_an_answer_with_no_letters_to_add_is_a_warning():
    page, warnings = printed_with_warnings(riddle('    "蠟燭" -> stair'))
    assert warnings == ["answer-in-print"]
    assert "If you answer “蠟燭”, turn to" in page.text("section-1")


def test_one_puzzles_answer_does_not_pass_for_anothers():
    second = "stage door:\n  turn to gold among 50\n  else: lose y\nstage 50: win z\n"
    page = Page(render_book(riddle("    32 -> door", second), "html"))
    assert "not marked ★A" in page.text("section-1")
    assert page.lines("section-32")[1] == "★A" and "not marked ★B" in page.text("section-32")
    assert page.lines("section-50")[1] == "★B"


def test_a_sequel_prints_its_rule_for_carrying_over(tmp_path):
    sheet = "stat gold = 0\nbar hp = 9\ncodeword ember\n"
    (tmp_path / "one.gb").write_text(f'game "One"\n{sheet}stage a: win lit "All is bright."\n')
    (tmp_path / "two.gb").write_text(
        f'game "Two"\ncontinues "one.gb" after lit: gold, hp, ember\n{sheet}'
        "stage a:\n  if not continued: gold = 5\n  win x\n"
    )
    page = Page(render_book(load_playable(tmp_path / "two.gb"), "html"))
    rule = page.text("carrying-over")
    assert "If you finished One with the ending “All is bright”" in rule
    assert "Gold, HP (with its starting value) and the code word Ember." in rule
    assert "Continued" in page.lines("sheet")
    assert "If you have not ticked “Continued”" in page.text("section-1")


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_case_of_play_can_be_printed_in_german(folder):
    printed = 0
    for path in sorted((BEHAVIOUR / folder).glob("*.gb")):
        model = load(path, buffers={path.resolve(): f'language "de"\n{path.read_text()}'})
        if not any(each.stops_play for each in model.diagnostics):
            page = Page(render_book(model, "html"))
            assert {to for links in page.links.values() for to, _ in links} <= set(page.pieces)
            assert not re.search(r"\{\w+\}|\b(otherwise|choose one|nothing happens)\b", page.text())
            printed += 1
    assert printed
