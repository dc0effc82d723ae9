"""Sentences that once read as a program's, and the questions that they left open."""

import pytest
from helpers import model_of
from printed import Page, first_section, page_of, printed_with_warnings

from gbdsl.book import render_book
from gbdsl.check import load_playable

SHEET = """
stat gold = 5
stat stance in high, low
rule pick "Picking the lock": return d6 > 3
rule ambush "Ambush": return d6 == 1
rule rain "Is it raining?": return d6 == 1
rule trip "A trip": gold -= d4
"""
WOLF = 'include skill_combat\nmonster wolf "the Wolf": skill = 6, stamina = 8\n'


def book(name):
    return Page(render_book(load_playable(name), "html"))


def test_the_tag_match_has_one_order_of_turns():
    page = book("ring_fight_tag")
    assert "go round" not in page.text("starting")
    assert "“The next player” is the one with the next number" in page.text("how-to-play")
    assert "you are now resting, and your partner is in the ring" in page.text("menu-attacks")


def test_a_table_has_only_the_rows_that_a_rule_names():
    table = book("ring_fight_pin_guard").text("value-condition")
    assert "Pin resistance" in table
    assert "attempts" not in table.lower()


@pytest.mark.parametrize(
    ("statements", "language", "text"),
    [
        ("let n = 2d6\ngold += n", "en", "Roll 2d6. Add the result to your Gold."),
        ("let n = d6\ndo trip\ngold += n", "en", "Roll a d6 to find n."),
        ("let n = d6\nn += 1\ngold += n", "en", "Roll a d6 to find n."),
        ("let a = d6\nlet b = d8\ngold += a * b", "en", "to find a. Roll a d8 to find b."),
        ("stance = low", "en", "Write down “low” as your Stance."),
        ("stance = low", "de", "Trage bei Stance „low“ ein."),
        ("if pick: gold += 1", "en", "Pick the lock. If you succeed, add 1 to your Gold."),
        ("if not pick: gold -= 1", "en", "Pick the lock. If you fail, subtract 1"),
        ("if ambush: gold -= 1", "en", "Follow Ambush. If the test succeeds, subtract 1"),
        ("if ambush: gold -= 1", "de", "Wenn die Probe gelingt, senke Gold um 1."),
        ("if rain: gold -= 1", "en", "If the answer is yes, subtract 1"),
    ],
)
def test_a_sentence(statements, language, text):
    assert text in " ".join(first_section(SHEET, statements, language))


def test_a_rule_with_no_outcomes_says_when_it_succeeds():
    page = page_of(f'game "T"\n{SHEET}stage a:\n  if pick: win a\n  lose b\n')
    assert page.body("rule-pick") == (
        "Roll a d6. If the result is more than 3, you succeed. Otherwise, you fail."
    )


SET = '"High": stance = high\n      "Low": stance = low'


@pytest.mark.parametrize(
    ("players", "opening", "is_blank"),
    [
        (1, f"choose:\n      {SET}", True),
        (2, f"choose secretly:\n      {SET}", True),
        (2, f"each player:\n    choose:\n      {SET}", True),
        (2, f"choose:\n      {SET}", False),
        (1, f'choose:\n      {SET}\n      "Neither": gold += 1', False),
        (1, "chance 50%: -> b\n  stance = low", False),
        (1, "if stance == high: gold += 1\n  stance = low", False),
    ],
)
def test_an_entry_starts_blank_only_if_play_always_sets_it_first(players, opening, is_blank):
    page = page_of(
        f'game "T"\nplayers {players}\nstat gold = 1\nstat stance in high, low\n'
        f"stage a:\n  {opening}\n  -> b\nstage b:\n  if stance == low: win x\n  lose y\n"
    )
    assert f"Stance | {'leave blank for now' if is_blank else 'high'} |" in page.text("starting")


def test_a_monster_that_is_weakened_first_has_one_stat_block():
    page = page_of(
        f'game "T"\n{WOLF}stage a:\n  wolf.skill -= 2\n  -> b\n'
        "stage b:\n  do fight(wolf)\n  > It limps off.\n  win w\n"
    )
    assert page.text().count("Skill 6, Stamina 8") == 1
    assert "note the change, and make it when you copy them" in page.text("how-to-play")
    assert page.lines("section-2")[2:4] == ["Fight the Wolf.", "It limps off."]


def test_a_round_says_whom_it_is_against_only_where_that_is_in_doubt():
    page = book("lamplighter")
    assert "Fight a round against the target." in page.text("rule-fight_all")
    assert "the attacker’s Skill" in page.text("rule-fend_off")
    assert "Fight rounds until" in page.text("rule-fight")


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("der Wolf", "Geschick des Wolfs"),
        ("die Ratte", "Geschick der Ratte"),
        ("Bello", "Geschick von Bello"),
        ("der Graue Bär", "Geschick (der Graue Bär)"),
    ],
)
def test_german_names_an_owner_in_the_genitive_where_it_is_sure(label, words):
    declarations = WOLF.replace("the Wolf", label)
    assert f"Senke {words} um 1." in first_section(declarations, "wolf.skill -= 1", "de")


@pytest.mark.parametrize(("language", "loss"), [("en", "lose 2 Grit"), ("de", "verliere 2 Grit")])
def test_the_library_follows_a_new_label(language, loss):
    model = model_of(
        f'game "T"\nlanguage "{language}"\n{WOLF}include shop\n'
        'override stat gold "Coins" = 5\noverride bar stamina "Grit" = 9\n'
        'override stat luck "Fate" = 7\nitem rope: price = 3\ngroup stall: rope\n'
        "stage a:\n  do shop(stall)\n  do fight(wolf)\n  win w\n"
    )
    text = Page(render_book(model, "html")).text()
    assert loss in text
    assert ("you are lucky" if language == "en" else "du hast Glück") in text
    assert not any(word in text for word in ("Gold", "Stamina", "Ausdauer"))
    option = model.names["shop"].body[0].body[0].options[0]
    assert option.label.parts[-1] == " Coins"


def test_a_loss_that_would_end_the_game_only_on_paper_is_warned_of():
    model = model_of(f'game "T"\n{WOLF}stage a:\n  do fight(wolf)\n  stamina -= 99\n  win w\n')
    assert "unguarded" in [each.code for each in model.diagnostics]


def test_a_standing_rule_says_who_you_are():
    page = page_of(
        'game "T"\nplayers 2\nbar hp = 3\nwhen hp <= 0: lose out\n'
        "stage a:\n  foe.hp -= d6\n  win w\n"
    )
    assert "“you” is the player for whom the condition came true" in page.text("standing")


def test_several_choices_may_repeat_an_option_with_another_pick():
    page = page_of(
        'game "T"\nstat gold = 0\nstage a:\n  choose 2:\n'
        '    @n in 1..3 "Take {n}": gold += n\n  win w\n'
    )
    assert "with another pick counts as a different one" in page.text("how-to-play")


def test_a_riddle_leads_on_after_a_wrong_answer_and_back_from_a_rule():
    page = page_of(
        'game "T"\nrule r:\n  ask "What?":\n    24: return true\n    else: return false\n'
        'stage a:\n  if r: win a\n  ask "Who?":\n    32: win b\n    else: > No.\n  lose c\n'
    )
    assert "go back to the place that sent you to it" in page.text("section-24")
    assert page.lines("section-1")[-1] == "Then you lose."


def test_a_variant_that_changes_a_rule_or_a_menu_prints_what_is_played():
    page, _ = printed_with_warnings(
        model_of(
            'game "Mine"\nextends ring_fight\n'
            "override rule take_hold(victim):\n  victim.holder = you\n  victim.hp -= 5\n"
            "change menu attacks:\n  remove !kick\nchange menu next_strike:\n  remove !kick\n"
        )
    )
    assert "The victim loses 5 HP." in page.text("rule-take_hold")
    assert "kick" not in (page.text("moves") + page.text("rules")).lower()
