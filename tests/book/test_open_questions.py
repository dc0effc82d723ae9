"""A reader who has only the book is left with no question, and meets no wooden sentence."""

from functools import cache

import pytest
from helpers import model_of
from printed import Page, first_section, page_of, printed_with_warnings

from gbdsl.book import render_book
from gbdsl.check import load_playable

SHEET = """
include skill_combat
option top = 14
option head_start "head start" = 0
stat wits "Wits" = 9
stat coins "Coins" singular "coin" = 5
stat cheers "Cheers" = 0 in 0..5
stat stance in high, low
stat habit in high, low
item jars "jars of honey" singular "jar of honey" = 3
item rope
item lamp
flag climbing "Climbing"
flag humming "Humming"
group knacks "Knacks": climbing, humming
group tools "Tools": rope, lamp
monster fox "the Fox": skill = 7, stamina = 6
monster owl "the Owl": skill = 5, stamina = 4
group beasts: fox, owl
rule offer(item gift) "Giving a present":
  reads "Give away the {gift}"
  drop gift
stage 12: win home
stage 13: go back
"""


@cache
def book(name):
    return Page(render_book(load_playable(name), "html"))


@pytest.mark.parametrize(
    ("game", "place", "words"),
    [
        ("ring_fight_brawl", "section-1", "On a tie for first place, everyone rolls again."),
        ("ring_fight", "section-1", "On a tie, roll again."),
        ("ring_fight_brawl", "starting", "If you agree on larger teams, fill them one after"),
        ("ring_fight_brawl", "menu-attacks", "an opponent who is not held and who is not holding"),
        ("ring_fight_tag", "menu-attacks", "Tag a teammate in (!tag)."),
        ("ring_fight_tag", "starting", "Player 2 and player 4 are resting at first."),
        ("ring_fight_classes", "how-to-play", "always starts with player 1."),
        ("ring_fight_tricks", "how-to-play", "even if it is this very turn. At 0, it wears off."),
        ("ring_fight", "options", "If no die fits the chance that you agree on"),
        ("ring_fight", "menu-attacks", "You need at least 2 successes"),
        ("ring_fight", "rule-take_hold", "When you are told to lock in a hold on the victim:"),
        ("grand_melee", "how-to-play", "Only the new roll counts, even if they had the best of"),
        ("grand_melee", "how-to-play", "not cancel a penalty that your opponent puts on you."),
        ("lamplighter", "section-18", "the code word Badger:\nBramble Skill 7, Stamina 6\nFight"),
        ("lamplighter", "rule-fight_all", "Attack the target (pick any of the opponents whose"),
        ("grand_melee", "section-2", "both roll on their tables again"),
        ("snowball_duel", "section-1", "If neither player 1 nor player 2 has any Dry coats,"),
        ("snowball_duel", "section-1", "If the Round count is 15,"),
        ("slugfest", "section-1", "or 3 if “No strike landed” is ticked"),
        ("lamplighter", "how-to-play", "Keep If your Stamina ever falls to 0 in mind: it applies"),
        ("lamplighter", "how-to-play", "Once you have learned it, you may take it"),
        ("lamplighter", "rule-pack", "Take one of your Weapons in hand: note that item as"),
        ("lamplighter", "rule-fight_all", "As long as the fight goes on, repeat this:"),
        ("lamplighter", "rule-fight_all", "whose Stamina is more than 0, other than the target,"),
        ("lamplighter", "rule-any_standing", "If any opponent’s Stamina is more than 0,"),
        ("lamplighter", "rule-fight_beside", "fight the opponent with the friend at your side:"),
        ("lamplighter", "rule-fight_beside", "and the opponent’s Stamina are both more than 0"),
        ("lamplighter", "rule-fight_then_flee", "after so many rounds:\nFor each of those rounds:"),
        ("lamplighter", "rule-fight_then_flee", "which settles how things turn out."),
        ("lamplighter", "value-backpack", "Meal, Potion of Vigour, coil of rope, lantern"),
        ("lamplighter_2", "dice", "slips of paper for The crossing"),
        ("thirteenth_hour", "how-to-play", "that is there already, you still have only one."),
        ("thirteenth_hour", "section-20", "the word Click, turn to 101 instead.\n"),
        ("thirteenth_hour", "section-10", "The game is over, neither won nor lost."),
    ],
)
def test_a_bundled_book_says(game, place, words):
    assert words in book(game).text(place) + "\n"


@pytest.mark.parametrize("words", ["only one.", "in mind", "in turn", "If no die fits", "slips"])
def test_a_book_does_not_answer_what_it_never_raises(words):
    assert words not in book("craps").text()


def test_a_section_that_the_author_names_is_a_link():
    assert ("section-101", "101") in book("thirteenth_hour").links["section-20"]


@pytest.mark.parametrize(
    ("statements", "paragraphs"),
    [
        ("chance 30%: skill += 1\nluck = 1", ["Roll a d10. On 1–3 (30% of the time), add 1 to"]),
        ("luck = top + 4", ["Set your Luck to 18 (top + 4)."]),
        ("skill += head_start", ["Add 0 (head start) to your Skill."]),
        ("if stance == habit -> 12", ["If your Stance is the same as your Habit,"]),
        ("if cheers == 5 -> 12", ["If you have 5 Cheers,"]),
        ("if cheers == 4 -> 12", ["If you have exactly 4 Cheers,"]),
        ("if d20 <= wits -> 12", ["Roll a d20. If the result is no more than your Wits,"]),
        (
            "if climbing or has rope or luck > 3 -> 12",
            ["If you have ticked “Climbing”, or you have the rope, or your Luck is more than 3,"],
        ),
        ("each knack in knacks: drop knack", ["Take each of Knacks in turn as the knack: rub out"]),
        (
            "if has rope:\n  do fight(fox)\n  win home",
            ["The Fox", "If you have the rope, fight the Fox, and once that is done, you win."],
        ),
        ('choose:\n  "Go on" -> 12\n  hidden "Dig" -> 12', ["When you are ready:", "Go on: turn"]),
        ("coins -= 1", ["Lose a Coin."]),
        ("do hurt(2d6kh1)", ["Roll 2d6 and keep the higher. Lose that much Stamina."]),
        ("do hurt(2d6)", ["Lose 2d6 Stamina."]),
        ("do offer(rope)", ["Give away the rope."]),
        (
            "with skill -= 1: do fight(fox)",
            ["The Fox Skill 7", "Subtract 1 from your Skill, fight the Fox, and then take that"],
        ),
        (
            "if has rope -> 12\ndo fight(fox)",
            ["If you have the rope, turn to 12.", "The Fox Skill 7", "Fight the Fox."],
        ),
        (
            "if has rope:\n  visit 13\n  -> 12",
            ["If you have the rope, keep your place and turn to 13; when you come back here, turn"],
        ),
        (
            'choose:\n  @knack in knacks "{knack}": gain knack',
            ["Choose one of these two, and tick it on your sheet: Climbing and Humming."],
        ),
        (
            'choose:\n  @knack in knacks "Forget the {knack}" if has knack: drop knack',
            [
                "When you are ready:",
                "Forget the knack (pick any of Knacks; only if you have ticked the knack)",
            ],
        ),
        (
            'choose:\n  @beast in beasts "Tease {beast}" if beast.stamina > 0: luck = 1',
            [
                "The Fox",
                "The Owl",
                "When you are ready:",
                "Tease the beast (pick any of the Fox and the Owl; only",
            ],
        ),
    ],
)
def test_a_statement(statements, paragraphs):
    found = first_section(SHEET, statements)
    assert [
        line[: len(start)] for line, start in zip(found, paragraphs, strict=False)
    ] == paragraphs


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("chance 30%: skill += 1", "Wirf einen W10. Bei 1–3 (in 30 % der Fälle) erhöhe"),
        ("if stance == habit -> 12", "Wenn Stance gleich Habit ist"),
        ("if fox.skill > 0 and owl.skill > 0 -> 12", "beide größer als 0 sind"),
        ("do hurt(2d6kh1)", "Verliere so viel Ausdauer."),
        ('choose:\n  @tool in tools "Nimm" if has tool: luck = 1', "aus Tools, das du hast)"),
    ],
)
def test_a_statement_in_german(statements, words):
    assert words in " ".join(first_section(SHEET, statements, language="de"))


def test_a_count_in_the_story_needs_no_brackets():
    game = f'game "T"\nstage a:\n  > You set out {{jars: jar | jars}}.\n  -> 12\n{SHEET}'
    page, warnings = printed_with_warnings(model_of(game))
    assert "You set out some jars." in page.lines("section-1")
    assert warnings == []


def test_choices_in_a_rule_stay_a_list():
    page = page_of(f'game "T"\nchoices as sentences\nstage a:\n  do fight(fox)\n  -> 12\n{SHEET}')
    assert "Take the blow: lose 2 Stamina." in page.lines("rule-fight_round")


def test_a_value_that_all_share_is_nobodys_own():
    page = page_of(
        'game "T"\nplayers 2\nshared stat red = 2\nvalue deck = red + 1\n'
        "stage a:\n  if deck > 1: win x\n  end y\n"
    )
    assert "If the Deck is more than 1" in page.text("section-1")
    assert page.body("terms").startswith("The Deck is")


@pytest.mark.parametrize(
    ("bar", "has_start"),
    [("6 in 0..10", False), ("d6 in 0..10", True), ("6 in 0..full(warmth)", True)],
)
def test_a_start_is_noted_only_if_the_reader_needs_it(bar, has_start):
    page = page_of(f'game "T"\nbar warmth = {bar}\nstage a:\n  warmth -= 1\n  win x\n')
    assert ("Start:" in page.text("sheet")) == has_start
