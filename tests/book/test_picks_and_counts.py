"""What the reader picks, counts and fights is named as a person would name it."""

import pytest
from helpers import model_of
from printed import first_section, page_of, printed_with_warnings

SHEET = """
stat gold = 5
stat bid = 0
item jab "Jab card" = 2
item dust "Dust" = 2
item jars "jars of honey" = 3
item rope
item lamp
group tools "Tools": rope, lamp
group satchel "Satchel": rope, lamp
hand tool "Tool in hand" from tools
monster fox "the Fox": stamina = 6
monster owl "the Owl": stamina = 4
group beasts: fox, owl
rule offer(item gift) "Giving a present":
  reads "Give away the {gift}"
  drop gift
rule bout(enemy) "A round of fighting":
  enemy.stamina -= d6
rule cure(enemy) "Healing":
  enemy.stamina += d6
rule join(friend, enemy) "Fighting beside an ally":
  enemy.stamina -= friend.stamina + d6
rule both(first, second) "Fighting two":
  do bout(first)
  do bout(second)
rule any_left(group others) "Whether any is left":
  each beast in others:
    if beast.stamina > 0: return true
  return false
"""
TAKE_UP = 'choose:\n  @spare in tools "Take up the {spare}" if has spare: tool = spare'


def printed(statements, language="en"):
    return "\n".join(first_section(SHEET, statements, language))


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (TAKE_UP, "Take up one of your Tools: note that item as your Tool in hand."),
        (
            'choose:\n  @gift in satchel "Offer {gift}" if has gift and gold > 1: do offer(gift)',
            "Offer something from your Satchel (only if your Gold is more than 1): give away that",
        ),
        (
            'choose:\n  @key in tools "Try the old {key}" if has key: drop key',
            "(pick any of Tools that you have): cross the key off",
        ),
        ('choose:\n  "Bid {bid}": gold -= bid', "Bid the amount on your sheet:"),
        ('choose:\n  "Pay {bid}": gold -= bid', "Pay your Bid:"),
        ("chance (30 + 2 * jab)%: gold = 1", "The chance, in per cent, is 30, plus 2 for each Jab"),
        ('worded "Make {1: roll | rolls}.": gold += d6', "Make one roll."),
        ("drop jab", "Cross off a Jab card."),
        ("gain 2 jab", "Take 2 Jab cards."),
        ("drop dust", "Cross off 1 Dust."),
        ("gold += (jars)d6", "Roll a d6 for each of your jars of honey"),
        ("do bout(fox)\ndo bout(owl)", "Resolve a round of fighting against the Fox."),
        ("do cure(fox)\ndo cure(owl)", "Heal (the enemy is the Fox)."),
        ("do join(owl, fox)", "Fight beside the Owl against the Fox."),
        (
            "if has rope: do join(owl, fox)\nelse: do bout(fox)",
            "The Fox Stamina 6\nIf you have the rope:\nThe Owl Stamina 4\nFight beside",
        ),
    ],
)
def test_a_statement(statements, words):
    assert words in printed(statements)


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (TAKE_UP, "eines deiner Stücke aus Tools: notiere dieses Stück als"),
        ('choose:\n  "Bid {bid}": gold -= bid', "den Betrag auf deinem Bogen"),
        ("> Es regnet. Du hast {gold: Münze | Münzen} in der Tasche. Los!", "Es regnet. Los!"),
    ],
)
def test_a_statement_in_german(statements, words):
    assert words in printed(statements, "de")


def test_foes_that_a_rule_numbers_are_listed_in_turn():
    page = page_of(
        'game "T"\nmonster fox: hp = 2\nmonster owl: hp = 3\n'
        'rule pair(first, second) "Fighting two at once":\n'
        "  while first.hp > 0: first.hp -= d2\n  while second.hp > 0: second.hp -= d2\n"
        "stage a:\n  do pair(owl, fox)\n  win y\n"
    )
    assert "Fight two at once against the owl and the fox" in page.text("section-1")


def test_a_rule_names_the_monsters_that_it_is_given():
    story = "stage a:\n  do both(fox, owl)\n  if any_left(beasts): lose x\n  win y\n"
    page = page_of(f'game "T"\n{story}{SHEET}')
    assert "against the first one." in page.text("rule-both")
    assert "If the Stamina of any of the others is more than 0," in page.text("rule-any_left")


@pytest.mark.parametrize(
    ("prose", "line", "warnings"),
    [
        ("Dawn. You have {gold: coin | coins} in your pocket. Go!", "Dawn. Go!", []),
        ("Dawn. Your bid is {bid}.", "Dawn.", []),
        (
            "He counts {gold: coin | coins}.",
            "He counts as many coins as your Gold.",
            [],
        ),
        (
            "You have {gold: ox | oxen} stolen.",
            "You have [your Gold] oxen stolen.",
            ["brackets-in-print"],
        ),
        ("All {gold: coin | coins} clink.", "All [your Gold] coins clink.", ["brackets-in-print"]),
    ],
)
def test_a_count_in_the_story(prose, line, warnings):
    game = f'game "T"\nstage a:\n  > {prose}\n  win home\n{SHEET}'
    page, found = printed_with_warnings(model_of(game))
    assert line in page.lines("section-1")
    assert found == warnings
