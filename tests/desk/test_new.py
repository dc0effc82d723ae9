import re

import pytest
from helpers import run_gbdsl

from gbdsl.check import load_playable
from gbdsl.formatter import format_source
from gbdsl.sources.bundled import bundled_games
from gbdsl.starters.variant import variant_starter
from gbdsl.syntax.declarations import Hook


@pytest.mark.parametrize("flags", [[], ["--fight"]])
def test_a_new_game_is_tidy_lints_clean_and_plays(tmp_path, flags):
    assert run_gbdsl("new", "old_mill", *flags, cwd=tmp_path).returncode == 0

    text = (tmp_path / "old_mill.gb").read_text(encoding="utf-8")
    assert 'game "Old Mill"\nid "old-mill-' in text
    assert format_source(text) == text
    for command in (["lint", "--strict"], ["play", "--auto", "--seed", "1"]):
        run = run_gbdsl(*command, "old_mill.gb", cwd=tmp_path)
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("name", bundled_games())
def test_a_variant_works_as_it_is_and_with_its_examples_switched_on(tmp_path, name):
    file = tmp_path / "mine.gb"
    base = load_playable(name)
    text = variant_starter(base, file, "Mine")
    switched_on = re.sub(r"(?m)^#", "", text)

    assert format_source(text) == text
    as_it_is = load_playable(file, buffers={file: text}).source
    assert len(as_it_is.changes) == len(base.source.changes)
    source = load_playable(file, buffers={file: switched_on}).source
    assert any(
        isinstance(each, Hook) and each.span.file == str(file) for each in source.declarations
    )


def test_a_variant_lists_its_base_and_changes_a_move(tmp_path):
    text = variant_starter(load_playable("ring_fight"), tmp_path / "mine.gb", "Mine")

    for words in ["menus: getting_up,", " damage_roll,", "stages: bell,", "#  override !punch"]:
        assert words in text


def test_a_variant_of_ones_own_game_may_have_any_file_name(tmp_path):
    run_gbdsl("new", "rules/base.gb", "--fight", cwd=tmp_path)
    run_gbdsl("new", '{a} "b" *c*.gb', "--extends", "rules/base.gb", cwd=tmp_path)

    model = load_playable(tmp_path / '{a} "b" *c*.gb')
    assert model.title == '{a} "b" *c*' and model.source.base.file.endswith("base.gb")

    run = run_gbdsl("new", "elsewhere/mine.gb", "--extends", "rules/base.gb", cwd=tmp_path)
    assert run.returncode == 1 and "rules/mine.gb" in run.stderr
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_is_never_replaced(tmp_path):
    (tmp_path / "mine.gb").write_text("my work")

    run = run_gbdsl("new", "mine", cwd=tmp_path)

    assert run.returncode == 1 and "exists already" in run.stderr
    assert (tmp_path / "mine.gb").read_text() == "my work"
