"""With only the book and a pencil, a reader can tell what applies, and where to write it."""

import textwrap

import pytest
from helpers import model_of
from printed import page_of

from gbdsl.book import render_book

HEAD = """game "T"
stat gold = 0
stat luck = 0
stat lives = 3 in 0..3
stat debts = 0
stat fitness = 0
stat feathers "Federn" = 3 in 0..3
shared stat points = 0
flag wet "wet"
rule toll:
  if wet: gold -= 1
"""
DUEL = """game "T"
players 2
bar hp = 9
contest grab = d6
stage a:
  choose:
    "Hide" once: grab gets +1
    "Wait" once -> b
  contest grab:
    winner: win x "{foe} falls asleep. {you} wins!"
  -> b
stage b:
  choose:
    "Wait" once -> a
    "Leave": lose y "{you} has lost. {foe} bows."
"""


def game(statements, language="en"):
    body = textwrap.indent(textwrap.dedent(statements).strip(), "  ")
    return f'{HEAD}language "{language}"\nstage a:\n{body}\n  > END\n  win x\n'


def paragraphs(statements, language="en"):
    lines = page_of(game(statements, language)).lines("section-1")
    return lines[1 : lines.index("END")]


CONDITIONALS = [
    "if wet: gold += 1",
    "if wet: gold += 1\nelse: gold += 2",
    "if wet: gold += 1\nelif gold > 1: gold += 2",
    "if wet:\n  chance 50%: gold += 1\nelse: gold -= 1",
    "if wet:\n  > Drip.\n  gold += 1",
    "chance 50%: gold += 1",
    "try 2 times at 50%: gold += 1\nelse: gold += 2",
    "repeat 2: gold += 1",
    "while gold > 0: gold -= 1",
    "wet = gold > 1",
    "do toll",
    'worded "If (wenn) you dare, take a coin.": gold += 1',
    "roll d4:\n  1: gold += 1\n  else: gold += 2",
]
PLACES = {
    "section": ("", ""),
    "branch": ("if lives > 1:\n", "  "),
    "row": ("roll d6:\n  1-5\n  6:\n", "    "),
    "option": ('choose:\n  "Wait"\n  "Go":\n', "    "),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("conditional", CONDITIONALS)
def test_what_always_follows_has_a_paragraph_of_its_own(conditional, place):
    opening, indent = PLACES[place]
    source = opening + textwrap.indent(f"{conditional}\nluck += 7", indent)
    assert paragraphs(source)[-1] in ("Add 7 to your Luck.", "Either way, add 7 to your Luck.")
    assert paragraphs(source, "de")[-1] in (
        "Erhöhe Luck um 7.",
        "In beiden Fällen erhöhe Luck um 7.",
    )


def test_either_way_is_said_only_where_both_ways_come_back():
    assert paragraphs("if wet: gold += 1\nelse: gold += 2\nluck += 7") == [
        "If you are wet, add 1 to your Gold. Otherwise, add 2 to your Gold.",
        "Either way, add 7 to your Luck.",
    ]
    assert paragraphs("if wet: gold += 1\nelse: lose y\nluck += 7")[-1] == "Add 7 to your Luck."


def test_a_paragraph_has_no_otherwise_for_two_conditions():
    assert paragraphs("if wet: lose y\nchance 3 in 6: gold += 1\nelse: gold += 2") == [
        "If you are wet, you lose.",
        "Otherwise, roll a d6. If it shows 1–3, add 1 to your Gold. Otherwise, add 2 to your Gold.",
    ]


def test_a_cell_keeps_its_paragraphs_in_markdown():
    source = game("roll d6:\n  1-5\n  6:\n    repeat 2: gold += 1\n    luck += 7")
    row = "| 6 | Do this twice: add 1 to your Gold.<br><br>Add 7 to your Luck. |"
    assert row in render_book(model_of(source), "markdown").decode()


def test_a_reroll_says_which_roll_it_means():
    source = "roll d6:\n  1-5\n  6:\n    chance 3 in 6: reroll"
    assert paragraphs(source)[-1] == (
        "6 | Roll a d6. If it shows 1–3, roll again on this table. Otherwise, nothing happens."
    )
    assert "würfle noch einmal auf dieser Tabelle." in paragraphs(source, "de")[-1]


@pytest.mark.parametrize(
    ("condition", "language", "words"),
    [
        ("lives > 0", "en", "If you have any Lives,"),
        ("lives == 0", "en", "If you have no Lives,"),
        ("lives < 3", "en", "If you have fewer than 3 Lives,"),
        ("lives == 1", "en", "If your number of Lives is 1,"),
        ("debts == 0", "en", "If your number of Debts is 0,"),
        ("points > gold", "en", "If the number of Points is more than your Gold,"),
        ("fitness > 0", "en", "If your Fitness is more than 0,"),
        ("feathers > 0", "de", "Wenn du noch Federn hast,"),
        ("feathers >= 2", "de", "Wenn du mindestens 2 Federn hast,"),
    ],
)
def test_things_are_counted(condition, language, words):
    assert paragraphs(f"if {condition}: gold += 1", language)[0].startswith(words)


@pytest.mark.parametrize(
    ("language", "boxes", "modifier", "ending"),
    [
        (
            "en",
            ["Used “Hide”", "Used “Wait” (1. A)", "Used “Wait” (2. B)", "Grab Modifiers:"],
            "write +2 under Grab on your sheet",
            "The loser falls asleep. [The winner’s name] wins!",
        ),
        ("de", ["„Hide“ genutzt", "Grab Modifikatoren:"], "+2 unter Grab", "Der Verlierer falls"),
    ],
)
def test_each_player_has_the_entries_that_the_rules_name(language, boxes, modifier, ending):
    page = page_of(f'{DUEL}language "{language}"\n')
    assert [page.lines("sheet").count(box) for box in boxes] == [2] * len(boxes)
    assert "☐" not in page.text("sections")
    assert modifier in page.text("how-to-play")
    assert ending in page.text("section-1")


def test_the_winner_never_wins():
    assert "[The loser’s name] has lost. The winner bows." in page_of(DUEL).text("section-2")
    german = DUEL.replace("wins!", "gewinnt!") + 'language "de"\n'
    assert "[Name: der Sieger] gewinnt!" in page_of(german).text("section-1")


@pytest.mark.parametrize(
    ("aim", "is_fine"), [("40%", False), ("12.5%", True), ("(gold)% / 8", True)]
)
def test_decimal_places_are_explained_only_if_a_chance_can_have_them(aim, is_fine):
    page = page_of(
        f'game "T"\nstat gold = d6\nstat mood in calm, cross\n'
        f"values by mood in calm, cross:\n  aim = 80%, {aim}\n"
        "stage a:\n  chance aim: win x\n  lose y\n"
    )
    assert ("decimal places" in page.text("how-to-play")) == is_fine


@pytest.mark.parametrize(
    ("language", "boxes", "rule"),
    [
        ("en", ["Visited 1", "Back at 1", "Visited 2"], "tick “Back at” too"),
        ("de", ["1 besucht", "Zurück bei 1", "2 besucht"], "auch „zurück bei“"),
    ],
)
def test_a_first_visit_has_its_own_box_even_if_a_rule_or_a_value_asks(language, boxes, rule):
    source = (
        f'game "T"\nlanguage "{language}"\nvalue seen = visited b\n'
        "rule greet:\n  if first visit -> b\n"
        "stage a:\n  do greet\n  if seen: win x\n  lose y\nstage b: -> a\n"
    )
    page = page_of(source)
    assert page.lines("sheet")[1:-1] == boxes
    assert rule in page.text("how-to-play")
    assert rule not in page_of(source.replace("first visit", "visited a")).text()


def test_a_long_chain_of_conditions_is_broken_before_an_otherwise():
    chain = "".join(f"elif gold == {number}: luck += 1\n" for number in range(30))
    first, *others = paragraphs(f"if wet: luck += 1\n{chain}")
    assert len(first) < 400
    assert {each[:13] for each in others} == {"Otherwise, if"}
