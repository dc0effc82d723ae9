"""Numbered gamebooks, and Markdown with named sections."""

import textwrap

import pytest
from helpers import checked
from importing import SAMPLES, faults, imported, stage, stage_names
from sample_games import compiled, labels

from gbdsl.check.numbers import section_numbers
from gbdsl.importers import import_book


def with_first(text):
    return imported(f"Title\n\n1\n\n{text}\n\n2\n\nTHE END\n\n3\n\nTHE END\n")


def first_section(text):
    result = with_first(text).text
    assert stage_names(result) == ["1", "2", "3"]
    return stage(result, "1")


def test_the_sunken_bell_keeps_its_two_faults():
    text = import_book(SAMPLES / "sunken_bell.txt").text
    assert faults(text) == [("unreachable-stage", "stage 5:"), ("unknown-stage", "-> 7")]
    assert stage(text, "2")[1:] == ["roll d6:", "  1-3 -> 3", "  4, 5, 6 -> 4"]


def test_a_book_copied_from_print():
    result = import_book(SAMPLES / "lighthouse.txt")
    assert stage_names(result.text) == [str(number) for number in range(1, 13)]
    assert faults(result.text) == []
    assert "> You wait, and the wind drops a little." in stage(result.text, "4")
    assert stage(result.text, "9")[2:] == [
        '  "Climb to the lamp?" -> 10',
        '  "Look in the cellar?" -> 11',
        '  "Go back down?" -> 1',
    ]
    assert [note.line for note in result.notes if note.kind == "guess"] == [26, 35, 37]


@pytest.mark.parametrize("width", range(16, 80, 2))
def test_the_width_of_the_lines_makes_no_difference(width):
    paragraphs = (SAMPLES / "sunken_bell.txt").read_text().split("\n\n")
    wrapped = "\n\n".join(textwrap.fill(each, width) for each in paragraphs)
    assert imported(wrapped).text == import_book(SAMPLES / "sunken_bell.txt").text


def test_a_book_in_markdown():
    text = import_book(SAMPLES / "orchard.md").text
    assert faults(text) == []
    assert text.startswith('game "The Orchard Wall"\nauthor "A. Gardener"\n\nabout "How to play":')
    assert stage(text, "1")[0].endswith(r"It has *seven* rungs and a \{sign}.")
    assert stage(text, "2")[-2:] == ['  3-5 "You drop into the grass." -> 4', "  6: reroll"]
    assert "> 2. What has rings?" in stage(text, "3")


@pytest.mark.parametrize(
    "heading",
    ["{}\n", "{}.\n\n", "**{}**\n", "## {}\n", "§{}\n", "Section {}\n", "[{}]\n", "- {} -\n"]
    + ["Page {}\n", "{}. ", "{}) ", "**{}.** ", "00{}\n", "{}\n---\n", "# {}\n"],
)
def test_headings(heading):
    bodies = ["It is dark. Turn to 2.", "It is cold. Turn to 3.", "You are out. THE END"]
    book = "\n\n".join(heading.format(number) + body for number, body in enumerate(bodies, 1))
    text = imported(f"Title\n\n{book}").text
    assert (stage_names(text), faults(text)) == (["1", "2", "3"], [])
    assert stage(text, "2") == ["> It is cold.", "-> 3"]


@pytest.mark.parametrize(
    "link",
    ["Turn to 2.", "TURN TO 2", "Go to section 2.", "Turn to\n2.", "Now go back to page 2."]
    + ["Continue at 2.", "See paragraph 2.", "Proceed to §2.", "Turn to **2**.", "-> 2"]
    + ["Turn to [2](#2).", "Return to no. 2.", "Weiter bei 2."],
)
def test_links(link):
    assert first_section(f"It is dark. {link}") == ["> It is dark.", "-> 2"]


@pytest.mark.parametrize(
    "prose",
    ["You go to 3 different inns.", "It sinks 3 feet.", "The hands turn to 3 o'clock."]
    + ["There are\n3\nsteps.", "A sign reads:\n\n3\n\nYou shrug.", "It says\n\n1742\n\nOdd."],
)
def test_a_number_in_the_prose_is_no_link_and_no_heading(prose):
    *said, last = first_section(f"{prose} Turn to 2.")
    assert last == "-> 2"
    assert " ".join(said).replace(">", "").split() == prose.split()


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("If you run, turn to 2; if you hide, go to 3.", ["If you run", "If you hide"]),
        ("Will you run (turn to 2) or hide (turn to 3)?", ["Will you run", "Hide"]),
        ("Turn to 2 to run, or to 3 to hide.", ["To run", "To hide."]),
        ("Run? Turn to 2\nHide? Turn to 3", ["Run?", "Hide?"]),
        ("a) Run? Turn to 2\nb) Hide? Turn to 3", ["A) Run?", "B) Hide?"]),
        ("1. Run - turn to 2\n2. Hide - turn to 3", ["Run.", "Hide."]),
        ("You may run. Turn to 2. Or hide. Turn to 3.", ["You may run.", "Or hide."]),
        ("Run........2\nHide.......3", ["Run", "Hide"]),
    ],
)
def test_each_link_gets_its_own_words(typed, labels):
    assert first_section(typed) == ["choose:", f'  "{labels[0]}" -> 2', f'  "{labels[1]}" -> 3']


@pytest.mark.parametrize(
    ("typed", "dice", "rows"),
    [
        ("Roll a die: 1-3, turn to 2; 4-6, turn to 3.", "d6", ["1-3", "4-6"]),
        ("Roll one die. Turn to 2 if you roll 1-3, or to 3 if you roll 4+.", "d6", ["1-3", "4+"]),
        ("Throw two dice. On 7 or less go to 2. Otherwise go to 3.", "2d6", ["7 or less", "else"]),
        ("Roll 1d4. If it's even, go to 2, but if it's odd, go to 3.", "d4", ["2, 4", "1, 3"]),
        (
            "Roll d6+1. If you get under 4, go to 2. On 4-7, go to 3.",
            "d6 + 1",
            ["3 or less", "4-7"],
        ),
        (
            "Pick a number from the Random Number Table. If the number you have picked is 0-4, "
            "turn to 2. If it is 5-9, turn to 3.",
            "d10 - 1",
            ["0-4", "5-9"],
        ),
    ],
)
def test_rolls(typed, dice, rows):
    assert first_section(typed) == [f"roll {dice}:", f"  {rows[0]} -> 2", f"  {rows[1]} -> 3"]


def test_a_link_after_rows_that_have_none_is_for_them_all():
    typed = "Roll a die. If you roll 1-3, you slip. If you roll 4-6, you skip. Turn to 2."
    assert first_section(typed) == ["roll d6:", '  1-3 "You slip."', '  4-6 "You skip."', "-> 2"]


def test_a_roll_that_needs_the_character_sheet_stays_prose_and_is_listed():
    result = with_first("Roll two dice and add your SKILL.\nOn 15+, go to 2. Otherwise go to 3.")
    assert stage(result.text, "1")[:2] == ["> Roll two dice and add your SKILL.", "choose:"]
    assert [(note.line, note.kind) for note in result.notes] == [(5, "untranslated")]


def test_an_offer_to_play_again_does_not_hide_the_ending():
    assert first_section("Your adventure ends here. To try again, turn to 1.")[-1] == (
        '  "The end": end section_1'
    )


def test_a_section_with_no_way_on_is_a_fault_only_where_endings_are_marked():
    assert ("dead-end", "stage 1:") in faults(with_first("You wait.").text)
    unmarked = imported("Title\n\n1\n\nTurn to 2.\n\n2\n\nYou sleep.\n")
    assert faults(unmarked.text) == []
    assert [(note.line, note.kind) for note in unmarked.notes] == [(7, "guess")]


@pytest.mark.parametrize("heading", ["{}\n\n", "{}. "])
def test_a_repeated_heading_stays_repeated(heading):
    bodies = {1: "Turn to 2.", 2: "Turn to 3.", 3: "Turn to 4.", 4: "THE END"}
    book = "\n\n".join(heading.format(number) + bodies[number] for number in (1, 2, 3, 2, 4))
    assert faults(imported(book).text) == [("duplicate-name", "stage 2:")]


def test_shuffled_sections_start_at_one():
    text = imported("Title\n\n30\n\nTHE END\n\n1\n\nTurn to 7.\n\n7\n\nTurn to 30.\n").text
    assert (stage_names(text), faults(text)) == (["30", "1", "7"], [])


def test_a_page_number_in_a_sentence_is_left_out():
    assert first_section("You walk on and\n\n2\n\f\non. Turn to 3.") == [
        "> You walk on and on.",
        "-> 3",
    ]


PANGAMEBOOK = """---
title: Der Turm
lang: de
---
# Vorwort
Lies [hier](https://example.org) mehr.

# anfang
Du stehst vor dem *Turm*. Klopfe bei [tür]. Sonst geh zu [5].

# tür
Geh zu [anfang] oder [fehlt], aber nicht zu `[code]` oder \\[hier\\].

## Ein Zettel
Leer.

# 5
Aus.

# 5
Noch einmal.

# nie
Zu [anfang].
"""


def test_pangamebook():
    result = imported(PANGAMEBOOK)
    assert result.text.startswith('game "Der Turm"\nlanguage "de"\n\nabout "Vorwort":')
    assert stage_names(result.text) == ["anfang", "tür", "5", "5", "nie"]
    assert stage(result.text, "anfang") == [
        "> Du stehst vor dem *Turm*.",
        "choose:",
        '  "Klopfe bei {section tür}." -> tür',
        '  "Sonst" -> 5',
    ]
    assert faults(result.text) == [
        ("unknown-stage", '"fehlt" -> fehlt'),
        ("duplicate-name", "stage 5:"),
        ("unreachable-stage", "stage nie:"),
    ]
    assert [note.line for note in result.notes if note.kind == "untranslated"] == [6]


def test_pangamebook_with_only_numbers_in_another_language():
    text = imported("# 1\n門へ行く [2]。\n\n# 2\n終わり。\n").text
    assert stage(text, "1") == ["choose:", '  "門へ行く 2。" -> 2']


def test_headings_that_links_point_to_are_sections():
    text = imported("# Tale\n## The Gate\n- [Go in](#the-yard)\n## The Yard\nHens.\n").text
    assert 'stage the_yard "The Yard":' in text
    assert stage(text, "the_gate") == ["choose:", '  "Go in" -> the_yard']


def test_a_book_with_no_capitals_and_no_full_stops():
    text = imported("cave\n1\ngo to 2 or 3\n2\nyou nap\n3\nyou leave\n").text
    assert (stage_names(text), faults(text)) == (["1", "2", "3"], [])


def test_a_change_to_the_inventory_is_listed():
    result = with_first("Add the key to your items. Go back to 2, or wait (turn to 3).")
    assert [(note.line, note.kind) for note in result.notes] == [(5, "untranslated")]
    assert stage(result.text, "1")[-2:] == ['  "Go back" -> 2', '  "Wait" -> 3']


LONG = "harbour_fishmonger_haggling_over_crabs"


@pytest.mark.parametrize("link", [f"[{LONG}_failure]", f"[On](#{LONG}_failure)", f"[{LONG}_]"])
def test_a_broken_link_is_never_joined_to_a_section_with_a_like_name(link):
    text = imported(f"# {LONG}\nGo to {link}. Or go to [home].\n\n# home\nThe end.").text
    assert [code for code, _ in faults(text)] == ["unknown-stage"]


def test_a_link_shows_its_sections_number_and_never_its_name():
    text = imported(
        "# start\nSee [old_mill] for flour, and [_well_] for water.\n\nTo rest, turn to [old_mill]."
        "\n# old_mill\nDust.\n# _well_\nDamp."
    ).text
    numbers = section_numbers(checked(text))
    mill, well = numbers["old_mill"], numbers["_well_"]

    game = compiled(text)(seed=1)
    assert f"See {mill} for flour, and {well} for water." in game.text
    assert labels(game) == [mill, well, "To rest"]


def test_long_headings_that_start_alike_stay_apart():
    one, two = (f"{LONG} and {word}".replace("_", " ") for word in ("winning", "losing"))
    text = imported(f"## {one}\n[On](#{two.replace(' ', '-')})\n## {two}\nOver.").text
    assert stage(text, stage_names(text)[0])[-1] == f'  "On" -> {stage_names(text)[1]}'


@pytest.mark.parametrize("setting", ["gamebook-header-level: 2\n", ""])
def test_sections_below_the_top_level(setting):
    body = "# The Story\n## start\nGo to [cellar] or [roof].\n### note\nHm.\n## cellar\n## roof\n"
    result = imported(f"---\ntitle: Levels\n{setting}---\n{body}")
    assert (stage_names(result.text), faults(result.text)) == (["start", "cellar", "roof"], [])
    assert "untranslated" not in {note.kind for note in result.notes}


def test_the_named_level_wins_over_the_top_level():
    text = imported("---\ngamebook-header-level: 2\n---\n# one\n## a\nTo [b].\n## b\nOver.").text
    assert stage_names(text) == ["a", "b"]


@pytest.mark.parametrize("link", ['[Up](#roof "The roof")', "[Up][ladder]\n\n[ladder]: #roof"])
def test_other_spellings_of_a_link_and_none_in_code(link):
    text = imported(f"# start\n```\nlist[cellar]\n```\n\n{link}\n\n# roof\nWindy.").text
    assert stage(text, "start") == ["> list[cellar]", "choose:", '  "Up" -> roof']
