"""`extends`, `include`, and changing a base down to one row or one move."""

import os

import pytest
from helpers import Script

from gbdsl.check import load, load_playable
from gbdsl.emit.python import game_class
from gbdsl.program import lower

BASE = """\
game "Base"
option purse = 3
stat gold = purse
expect ending rich at least 99%

table luck = d4:
  1-2 "Poor."
  3-4 "Fine."

menu doors:
  !left "Left": win rich
  "Right": lose poor

stage hall:
  > You have {gold}.
  roll on luck
  choose from doors
"""


@pytest.fixture
def write(tmp_path):
    def write(main, **others):
        for name, text in {"base": BASE, "main": main, **others}.items():
            path = tmp_path / f"{name.replace('__', '/')}.gb"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return tmp_path / "main.gb"

    return write


def start(path, *faces):
    return game_class(lower(load_playable(path)))(dice=Script(*faces))


def only_fault(path):
    (fault,) = load(path).diagnostics
    return fault


def place(span):
    return os.path.basename(span.file), span.line


def test_rows_moves_and_options_are_changed_one_by_one(write):
    path = write(
        'extends "base.gb"\ngame "Mine"\noverride option purse = 9\n'
        'change table luck:\n  remove 3-4\n  add 4 "Superb."\n  add 3 "Fair."\n'
        '  override 1-2 "Dire."\n'
        'change menu doors:\n  remove !left\n  add !up "Up" -> loft\n'
        '  override "Right": win right\n'
        "stage loft: win high\n"
    )
    assert [start(path, face).text.split()[-1] for face in (1, 3, 4)] == [
        "Dire.",
        "Fair.",
        "Superb.",
    ]
    game = start(path, 1)
    assert "You have 9." in game.text
    assert [choice.label for choice in game.choices] == ["Right", "Up"]
    game.choose(0)
    assert game.ending == "right"

    model = load(path)
    assert (model.title, model.expectations) == ("Mine", [])


def test_an_override_keeps_the_label(write):
    model = load(write("extends ring_fight\noverride option p1_hp = 7\n"))
    assert model.label(model.names["p1_hp"]) == "starting HP of player 1"


def test_a_diamond_is_read_once(write):
    path = write(
        'extends "one.gb"\nextends "two.gb"\n',
        one='extends "base.gb"\nchange menu doors:\n  add "One": end one\n',
        two='extends "base.gb"\nchange menu doors:\n  add "Two": end two\n',
    )
    assert [choice.label for choice in start(path, 1).choices] == ["Left", "Right", "One", "Two"]


def test_an_accidental_clash_shows_both_places(write):
    both = 'extends "base.gb"\noverride option purse = 5\n'
    fault = only_fault(write('extends "one.gb"\nextends "two.gb"\n', one=both, two=both))
    assert (fault.code, place(fault.span)) == ("variant-clash", ("two.gb", 2))
    assert place(fault.related[0][0]) == ("one.gb", 2)


def test_a_variant_may_override_its_own_bases_change(write):
    one = 'extends "base.gb"\noverride option purse = 5\n'
    assert (
        "You have 6."
        in start(write('extends "one.gb"\noverride option purse = 6\n', one=one), 1).text
    )


@pytest.mark.parametrize(
    ("line", "code", "words", "base_line"),
    [
        ("option purse = 1", "duplicate-name", "override option", 2),
        ("override option prse = 1", "bad-variant", "Did you mean `purse`?", 2),
        ("override rule purse: pass", "bad-variant", "override option purse", 2),
        ("change table luck:\n  remove 2", "bad-variant", "exactly its results", 6),
        ('change menu doors:\n  remove "Left"', "bad-variant", "`remove !left`", 10),
        ('change menu doors:\n  add !left "Again"', "bad-variant", "`override`", 11),
    ],
)
def test_a_wrong_change_shows_the_base(write, line, code, words, base_line):
    fault = only_fault(write(f'extends "base.gb"\n{line}\ngame "Mine"\n'))
    assert (fault.code, place(fault.span)[0]) == (code, "main.gb")
    assert words in fault.hint
    assert place(fault.related[0][0]) == ("base.gb", base_line)


def test_chapters_include_relative_to_themselves_and_play_starts_in_the_main_file(write):
    path = write(
        'game "Book"\ninclude "parts/one.gb"\nstage first: -> second\n',
        parts__one='include "two.gb"\nstage second: -> third\n',
        parts__two="stage third: win done\n",
    )
    assert start(path).ending == "done"


def test_a_fault_in_a_chapter_names_the_chapter(write):
    path = write('game "Book"\ninclude "one.gb"\n', one="\nstage a: -> nowhere\n")
    assert place(only_fault(path).span) == ("one.gb", 2)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('include "bsae.gb"', "missing-file"),
        ('include "."', "missing-file"),
        ("include no_such_library", "missing-file"),
        ('include "main.gb"', "include-cycle"),
        ('include "../elsewhere.gb"', "outside-folder"),
        ('cover "cover.png"', "missing-file"),
    ],
)
def test_a_file_that_cannot_be_used(write, line, code):
    fault = only_fault(write(f'game "Book"\n{line}\nstage a: end done\n'))
    assert (fault.code, place(fault.span)) == (code, ("main.gb", 2))


def test_a_link_out_of_the_folder_needs_the_flag(write, tmp_path):
    write("", book__main='extends "link.gb"\ngame "Mine"\n')
    (tmp_path / "book" / "link.gb").symlink_to(tmp_path / "base.gb")
    assert only_fault(tmp_path / "book" / "main.gb").code == "outside-folder"
    assert load(tmp_path / "book" / "main.gb", allow_outside=True).diagnostics == []


def test_includes_go_64_deep_and_no_deeper(write):
    def chain(levels):
        files = {f"f{n}": f'include "f{n + 1}.gb"\n' for n in range(1, levels)}
        return write(
            'game "T"\ninclude "f1.gb"\n', **files, **{f"f{levels}": "stage a: end done\n"}
        )

    assert load(chain(64)).diagnostics == []
    assert only_fault(chain(65)).code == "limit"


def test_a_bundled_game_is_extended_by_name_and_its_locals_give_way(write):
    path = write(
        'extends ring_fight\noverride option p2_hp = 7\nstat damage = 0  # allow: unused\ngame "M"'
    )
    assert load(path).diagnostics == []
    assert start(path, *[10] * 5, *[1] * 5).stat("hp", "p2") == 7
