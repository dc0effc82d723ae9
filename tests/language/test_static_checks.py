"""Each case gives exactly the diagnostics that its `# expect:` comments name."""

from pathlib import Path

import pytest
from helpers import checked, expected_faults, faults_of

from gbdsl.check import load
from gbdsl.diagnostics.render import render

CASES = sorted(Path(__file__).with_name("cases").glob("*.gb"))


def stage(*lines, top="stat gold = 1\nitem rope"):
    return f'game "T"\n{top}\nstage a:\n' + "".join(f"  {line}\n" for line in lines)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path):
    diagnostics = load(path).diagnostics
    assert faults_of(diagnostics) == expected_faults(path.read_text(encoding="utf-8"))
    assert all(each.hint for each in diagnostics)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("glod += 1", "Did you mean `gold`?"),
        ("if gold = 3 -> a", "Type `==`."),
        ("repaet 3: gold += 1", "Did you mean `repeat`?"),
        ("goto a", "Type `-> a`."),
        ("if has not rope -> a", "`not has rope`"),
        ("if gold == 1 or 2 -> a", "`gold in 1, 2`"),
        ("lose 2 gold", "`gold -= 2`"),
        ("drop any item", "`drop any 1`"),
        ("gain gold", "`gold += 2`"),
        ("// a note", "starts with `#`"),
        ("If you have the rope, climb down.", "Start it with `>`."),
        ("gold = 1.5", "Numbers must be whole."),
        ("gold = 2 × 3", "Type `*`"),
        ("> A {brace", "write `\\{`"),
        ("chance 50: gold = 1", "as in `60%`"),
        ("do fight", "`include "),
        ("gold =- 2", "write `-=`"),
        ("if gold > 1 -> win", "`win NAME`"),
        ("gold += 1 +", "I expected a value here"),
    ],
)
def test_the_message_says_what_to_type(line, words):
    (diagnostic,) = checked(stage(line, "gain rope", "end done")).diagnostics
    assert words in render(diagnostic)


def test_a_message_shows_the_line_and_both_places():
    (diagnostic,) = checked('game "T"\nstage 宝: end a\nstage 宝: end b\n').diagnostics
    assert render(diagnostic).replace(diagnostic.file, "game.gb").splitlines() == [
        "error[duplicate-name]: The name `宝` is already taken.",
        "  --> game.gb:3:7",
        "   3 | stage 宝: end b",
        "     |       ^^",
        "  --> game.gb:2:7",
        "   2 | stage 宝: end a",
        "     |       -- first used here",
        "  Hint: Give one of them another name.",
    ]


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("monster rat: skill = 2, stamina 3", "`skill = 6`"),
        ("bar hp = 9\nbands state of hp:\n  low 0-30%", "`low up to 30%`"),
        ("override aim = 3", "`override value aim = 3`"),
        ("players 2", "Write `pass`"),
        ("stat many = 2\nplayers many", "known before play starts"),
    ],
)
def test_the_message_for_a_declaration_says_what_to_type(top, words):
    (diagnostic,) = checked(stage("end done", top=top)).diagnostics
    assert words in render(diagnostic)


def test_a_gap_names_the_missing_results():
    (gap,) = checked(stage("roll d6 * 2:", "  2-6", "  9-11", "end done", top="")).diagnostics
    assert "can give 8 and 12," in gap.message


@pytest.mark.parametrize(
    ("lines", "stops_play"),
    [
        (["> Nothing follows."], True),
        (["chance 50%: end done"], True),
        (["if gold > 0: gold = 1", "> Both ways come here."], True),
        (["if gold > 0: end done"], False),
        (["while gold > 0: gold -= 1"], False),
    ],
)
def test_only_a_certain_dead_end_stops_play(lines, stops_play):
    (dead_end,) = [d for d in checked(stage(*lines)).diagnostics if d.severity == "error"]
    assert (dead_end.code, dead_end.stops_play) == ("dead-end", stops_play)


def test_options_are_judged_at_their_current_values():
    text = stage("roll d6 + bonus:", "  1-6", "  7", "end done", top="option bonus = 0")
    assert checked(text).diagnostics == []
    assert [d.code for d in checked(text, options={"bonus": 2}).diagnostics] == ["range-gap"]


def test_rows_from_zero_get_a_hint_on_the_die():
    faults = checked(stage("roll d10:", "  0", "  1-9", "end done", top="")).diagnostics
    assert {each.code for each in faults} == {"range-gap", "impossible-row"}
    assert all("`d10 - 1`" in each.hint for each in faults)


def test_an_empty_file_is_called_empty_and_is_not_played():
    model = checked("# Nothing yet.\n")
    assert [each.message[:18] for each in model.diagnostics] == ["This file is empty"]
    assert not model.sound


FIRST_BOOK = """game "One"
stat gold = 1
item rope
stat badge in red, blue
stage a: win lit
"""


@pytest.mark.parametrize(
    ("second", "code", "words"),
    [
        ('continues "one.gb": luck\nstat luck = 1', "bad-sequel", "has no `luck` to hand on"),
        ('continues "one.gb": gold\nflag gold', "bad-sequel", "declared with `stat` there"),
        ('continues "one.gb": rope\nitem rope = 2', "bad-sequel", "true or false there"),
        ('continues "one.gb": badge\nstat badge in red, green', "bad-sequel", "may be `blue`"),
        ('continues "one.gb" after litt: gold\nstat gold = 1', "unknown-name", "mean `lit`?"),
        ('continues "two.gb": gold\nstat gold = 1', "recursion", "in a circle"),
    ],
)
def test_a_sequel_must_fit_its_first_book(tmp_path, second, code, words):
    (tmp_path / "one.gb").write_text(FIRST_BOOK)
    (tmp_path / "two.gb").write_text(f'game "Two"\n{second}\nstage b: win home\n')
    (fault,) = load(tmp_path / "two.gb").diagnostics
    assert fault.code == code
    assert words in render(fault)
