"""Rules read as a person would have written them."""

import re
from pathlib import Path

import pytest
from helpers import GAMES, model_of
from printed import Page, first_section, page_of, printed_with_warnings

from gbdsl.book import render_book
from gbdsl.check import load_playable

WITH_WORKAROUNDS = Path(__file__).with_name("as_written")
BOOKS = [*GAMES.glob("*.gb"), *(p for p in WITH_WORKAROUNDS.glob("*.gb") if p.stem != "rules")]
STILTED = re.compile(
    r"as the opponent\.|[Tt]he answer is (yes|no)|again and again|count those that show"
    r"|the (higher|lower) of \d+ and|and 1\) ×|keeping the highest|this many|has the turn\."
    r"|held by someone|player 1: 100|box “|off 1 of your|Add 1 to your (arrows|Provisions)"
    r"|\[|whose number is \d|where it was|Changed look-up"
    r"|[Rr]oll for a chance|the the |the other is not|pick the \w+ from [^;)]*; only if you have"
    r"|pick as the|pick the \w+ from \w+ that|one among|Check your|the enemy is the|off 1 \w+ card"
)
FIGHTS = """
include skill_combat
monster flies "the Time Flies": skill = 7, stamina = 6
stage 39: win home
stage 40: lose fled
"""
MARKET = """
stat gold = 9
item coins = 2
item rope "coil of rope"
item oil "flasks of oil" = 0
item knives "knives" singular "knife" = 0
flag brave "Courage"
flag quick "Speed"
flag wise "Wisdom"
stage 12: win home
"""


@pytest.mark.parametrize("game", sorted(BOOKS), ids=lambda path: path.stem)
def test_no_book_reads_as_a_translated_program(game):
    model = load_playable(game)
    page, warnings = printed_with_warnings(model)
    assert not STILTED.search(page.text())
    assert warnings == []
    assert "stale-wording" not in [each.code for each in model.diagnostics]


@pytest.mark.parametrize(
    ("statements", "paragraph"),
    [
        (
            "do fight(flies)\nif luck > 1 -> 39",
            "Fight the Time Flies. If your Luck is more than 1, turn to 39.",
        ),
        (
            "if fight_or_flee(flies) -> 39\nelse -> 40",
            "Fight the Time Flies, with a way out. If you win, turn to 39. "
            "If you escape, turn to 40.",
        ),
        (
            "if not lucky: do hurt(3)",
            "Test your Luck. If you are unlucky, lose 3 Stamina.",
        ),
        (
            "if luck > 9 or lucky -> 39",
            "If your Luck is more than 9 or you are lucky when you test your Luck, turn to 39.",
        ),
    ],
)
def test_a_call_uses_the_rules_own_words(statements, paragraph):
    assert paragraph in first_section(FIGHTS, statements)


def test_a_fight_is_a_stat_block_with_its_exit():
    page = page_of(f'game "T"\nstage a:\n  do fight(flies)\n  -> 39\n{FIGHTS}')
    assert page.lines("section-1")[1:] == [
        "The Time Flies Skill 7, Stamina 6",
        "Fight the Time Flies. If you win, turn to 39.",
    ]
    assert page.body("rule-fight") == "Fight rounds until the opponent’s Stamina is 0 or less."
    assert page.body("rule-fight_round").count("nothing happens") == 3


def test_an_escape_is_told_beside_the_rounds():
    page = Page(render_book(load_playable("thirteenth_hour"), "html"))
    assert page.lines("rule-fight_or_flee")[2:] == [
        "Before each one, you may run for it instead: lose 2 Stamina, and you escape.",
        "If you see it through, you win.",
    ]
    assert "Skill | roll 2d6, keep the higher, and add 3 |" in page.lines("starting")


def test_named_outcomes_each_have_their_sentence():
    parley = """
        stat gold = 0
        rule parley "Talking":
          reads "Talk to the guard"
          outcomes won "he gives in", lost "he calls for help"
          if d6 > 3: return won
          return lost
    """
    assert first_section(parley, "look up parley:\n  won: gold += 1\n  lost: lose caught") == [
        "Talk to the guard. If he gives in, add 1 to your Gold. If he calls for help, you lose."
    ]


def test_the_rules_of_a_fight():
    page = Page(render_book(load_playable("ring_fight_pin_guard"), "html"))
    for anchor, words in {
        "section-1": "On a tie, roll again. The winner takes the first turn: go to 2. Your turn.",
        "menu-breaking_free": "You get 2 tries if you are fresh, 1 if worn, and none if spent, "
        "each with a chance of 25% (1 on a d4). If any succeeds,",
        "rule-strike": "The chance to land a strike is 60%. Roll a d10. On 1–6,",
        "menu-hold_actions": "at once make one damage roll for it",
        "terms": "is your pin resistance, less 1 for each Guard break, but at least 1.",
        "starting": "HP | 100 each",
        "options": "Chance to land a strike | 60% | | One strike",
        "dice": "One die is enough",
        "about-1": "go for the pin",
    }.items():
        assert words in page.text(anchor)


def test_a_penalty_that_is_on_or_off_gives_both_figures():
    page = Page(render_book(load_playable(WITH_WORKAROUNDS / "rf_status.gb"), "html"))
    assert "is 60%, or 40% while you have any Dazed turns." in page.text("terms")


def test_a_rulebook_is_in_the_order_of_play():
    page = page_of(
        'game "T"\nplayers 2\nstart build\nstage bell: -> tea\nstage rally: win x\n'
        "stage tea: -> rally\nstage build: -> bell\n"
    )
    titles = [page.lines(f"section-{number}")[0] for number in range(1, 5)]
    assert titles == ["1 Build", "2 Bell", "3 Tea", "4 Rally"]


@pytest.mark.parametrize(
    ("statements", "paragraphs"),
    [
        ("drop coins; gain oil", ["Cross off a coin and take a flask of oil."]),
        ("gain knives; drop 2 knives", ["Take a knife and cross off 2 knives."]),
        ("if brave: turn to 32 - 20", ["If you have ticked “Courage”, turn to 12."]),
        ("> It is late. You have {gold} Gold.", ["It is late."]),
        ("> Well, {you}, come in.", ["Well, come in."]),
        ("> {one of: Rain. | Sun.}", ["Rain."]),
        (
            "> You wait. The {if has rope: rope | wall} is wet. Night falls.",
            [
                "You wait.",
                "If you have the coil of rope: The rope is wet.",
                "Otherwise: The wall is wet.",
                "Night falls.",
            ],
        ),
        (
            """
            repeat 2:
              choose:
                "Courage" if not brave: brave = true
                "Speed" if not quick: quick = true
                "Wisdom" if not wise: wise = true
            """,
            ["Choose two of these three, and tick them on your sheet: Courage, Speed and Wisdom."],
        ),
        (
            """
            choose:
              "Buy a rope" if gold >= 3 and not has rope: gold -= 3; gain rope; -> here
              "Buy oil" if gold >= 1 and oil < 2: gold -= 1; gain 2 oil; -> here
              "Leave"
            """,
            [
                "You may buy any of these that you can pay for, as often as you like:",
                "Item | Price | Only if",
                "Coil of rope (unless you have one) | 3 Gold |",
                "2 flasks of oil | 1 Gold | you have fewer than 2 flasks of oil",
                "When you have finished:",
                "Leave: read on.",
            ],
        ),
    ],
)
def test_a_gamebooks_idioms(statements, paragraphs):
    assert first_section(MARKET, statements) == paragraphs


@pytest.mark.parametrize(
    "first",
    [
        # On credit; at another price than is asked for; and with a catch.
        '"Buy a rope" if brave: gold -= 3; gain rope',
        '"Buy a rope" if gold >= 2: gold -= 3; gain rope',
        '"Buy a rope" if gold >= 3: gold -= 3; gain rope; brave = true',
        '"Buy a rope" once if gold >= 3: gold -= 3; gain rope',
    ],
)
def test_a_price_list_holds_only_plain_purchases(first):
    choice = f'choose:\n  {first}\n  "Buy oil" if gold >= 1: gold -= 1; gain oil\n  "Leave"'
    assert first_section(MARKET, choice)[0] == "Choose one:"


def test_one_purchase_is_not_offered_as_many():
    choice = """
        gold += 1
        choose:
          "Buy a rope" if gold >= 3: gold -= 3; gain rope; -> here
          "Buy oil" if gold >= 1: gold -= 1; gain oil; -> here
          "Leave"
    """
    assert (
        "one of these, if you can pay for it, then turn to 1:" in first_section(MARKET, choice)[0]
    )


@pytest.mark.parametrize(
    ("language", "labels", "sentences"),
    [
        (
            "en",
            ("Go down", "Mayor Bulstrode"),
            [
                "If you have the coil of rope and wish to go down, turn to 12.",
                "If you choose “Mayor Bulstrode”, add 1 to your Gold.",
            ],
        ),
        (
            "de",
            ("Die Treppe nehmen", "Der Vogt"),
            [
                "Wenn du coil of rope hast und die Treppe nehmen willst, lies weiter bei 12.",
                "Wenn du „Der Vogt“ wählst, erhöhe Gold um 1.",
            ],
        ),
    ],
)
def test_choices_as_sentences(language, labels, sentences):
    choice = 'choose:\n  "{}" if has rope -> 12\n  "{}": gold += 1'.format(*labels)
    assert first_section(f"choices as sentences\n{MARKET}", choice, language) == sentences


def test_brackets_that_remain_are_a_warning():
    source = 'game "T"\nstat gold = 1\nstage a:\n  > All {gold} coins clink.MARK\n  win x\n'
    page, warnings = printed_with_warnings(model_of(source.replace("MARK", "")))
    assert "All [your Gold] coins clink." in page.text()
    assert warnings == ["brackets-in-print"]


def test_counted_items_take_their_lines_of_the_carrying_limit():
    source = 'game "T"\nitem rope\nitem arrows = 3\nstage a:\n  gain rope; drop arrows\n  win x\n'
    assert "Arrows" in page_of(source).lines("sheet")
    page = page_of(f"{source}carry 2\n")
    assert page.lines("sheet")[1:] == ["Items at most 2 kinds, one to a line", "Notes"]
    assert "You start with 3 arrows." in page.text("starting")


def test_a_limit_that_can_move_is_explained():
    source = 'game "T"\nstat top = 9\nbar hp = 9 in 0..{}\nstage a:\n  top -= 4\n  win x\n'
    assert "If a limit moves" in page_of(source.format("top")).text("how-to-play")
    assert "If a limit moves" not in page_of(source.format("full(hp)")).text("how-to-play")


def test_a_hidden_stat_is_explained_or_left_off():
    page = page_of(
        'game "T"\nhidden stat doom = 0\nhidden stat tally = 0\nstage a:\n  doom += 1\n'
        '  worded "Rest.": tally += 1\n  win x\n'
    )
    assert page.lines("sheet")[1:] == ["Doom (hidden)", "Notes"]
    assert "marked “hidden”" in page.text("how-to-play")
    assert "Tally" not in page.text()


def test_a_worded_puzzle_does_not_link_to_its_answer():
    page = page_of(
        'game "T"\nstage 1:\n  worded "Turn to the answer.":\n    choose:\n'
        '      "32" -> 32\n      "40"\n  lose wrong\nstage 32: win right\n'
    )
    assert page.lines("section-1")[1:] == ["Turn to the answer.", "Failing that, you lose."]
