"""`gbdsl compile`, and what all commands share: exit statuses, JSON on failure, safe output."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import run_gbdsl

from gbdsl.cli import gbdsl
from gbdsl.cli.earlier_outputs import may_be_replaced
from gbdsl.targets import ENDINGS, output_name

GOOD = 'game "T"\noption purse = 3\nstat gold = purse\nstage a:\n  > {gold} gold\n  win done\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "2 good.gb").write_text(GOOD)
    (tmp_path / "bad.gb").write_text('game "T"\nstage a: -> b\n')
    return tmp_path


def test_the_module_stands_alone_and_keeps_the_options_set(folder):
    assert run_gbdsl("compile", "2 good.gb", "--set", "purse=8", cwd=folder).returncode == 0
    module = folder / "generated" / "game_2_good.py"
    played = subprocess.run(
        [sys.executable, "-I", "-S", module], input="", capture_output=True, text=True
    )
    assert "8 gold" in played.stdout


def test_output_is_the_same_whatever_the_folder_or_the_hash_seed(folder):
    run_gbdsl("compile", "ring_fight_tag", "-o", "one.py", cwd=folder, env={"PYTHONHASHSEED": "1"})
    run_gbdsl("compile", "ring_fight_tag", "-o", folder / "two.py", env={"PYTHONHASHSEED": "2"})
    assert (folder / "one.py").read_bytes() == (folder / "two.py").read_bytes()


def test_one_bad_file_fails_the_run_and_loses_nothing(folder):
    (folder / "bad.py").write_text("earlier")
    done = run_gbdsl("compile", "bad.gb", "2 good.gb", "-o", ".", cwd=folder)
    assert (done.returncode, (folder / "bad.py").read_text()) == (1, "earlier")
    assert "bad.gb:2:13" in done.stderr
    assert (folder / "game_2_good.py").exists()


def test_an_input_is_never_the_output(folder):
    (folder / "link.py").symlink_to("2 good.gb")
    for output in ("2 good.gb", "link.py"):
        assert run_gbdsl("compile", "2 good.gb", "-o", output, cwd=folder).returncode == 1
    assert (folder / "2 good.gb").read_text() == GOOD


def test_a_doubtful_dead_end_is_only_a_warning(folder):
    (folder / "maybe.gb").write_text('game "T"\nstage a:\n  if d6 > 0: win done\n')
    done = run_gbdsl("compile", "maybe.gb", cwd=folder)
    assert done.returncode == 0
    assert "warning[dead-end]" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (["odds", "bad.gb"], 1, "unknown-stage"),
        (["odds", "none.gb"], 1, "missing-file"),
        (["odds", "2 good.gb", "--set", "prse=1"], 2, "wrong-call"),
        (["odds", "2 good.gb", "--no-such-flag"], 2, "wrong-call"),
    ],
)
def test_a_failure_is_one_json_object(folder, arguments, status, code):
    done = run_gbdsl(*arguments, "--json", cwd=folder)
    assert (done.returncode, json.loads(done.stdout)["code"]) == (status, code)


def test_the_outputs_suffix_picks_the_target(folder):
    run_gbdsl("compile", "2 good.gb", "-o", "book.md", cwd=folder)
    assert (folder / "book.md").read_text().startswith("# T")
    refused = run_gbdsl(
        "compile", "2 good.gb", "-t", "html", "-o", "2 good.numbers.json", cwd=folder
    )
    assert refused.returncode == 1


def test_a_module_may_be_named_like_one_of_pythons_own(folder):
    run_gbdsl("compile", "2 good.gb", "-o", "token.py", cwd=folder)
    played = subprocess.run(
        [sys.executable, folder / "token.py"], input="", capture_output=True, text=True
    )
    assert "3 gold" in played.stdout


@pytest.mark.parametrize("command", ["play", "odds", "simulate"])
def test_a_game_is_judged_as_it_will_be_played(folder, command):
    text = 'game "T"\noption safe = false\nstage a:\n  if safe -> b\nstage b: win done\n'
    (folder / "risky.gb").write_text(text)
    ways = [[], ["--set", "safe=true"], ["--start", "b"]]
    assert [run_gbdsl(command, "risky.gb", *way, cwd=folder).returncode for way in ways] == [
        1,
        0,
        0,
    ]


def run_here(*arguments):
    return CliRunner().invoke(gbdsl, list(map(str, arguments)))


@pytest.mark.parametrize("target", ENDINGS)
def test_an_authors_file_is_replaced_only_if_it_is_named(folder, target):
    mine = folder / output_name("2 good.gb", target)
    mine.write_text("# My manuscript\n")
    build = ("compile", folder / "2 good.gb", "-t", target, "-o")

    refused = run_here(*build, folder)
    assert (refused.exit_code, mine.read_text()) == (1, "# My manuscript\n")
    assert "file-exists" in refused.output

    assert run_here(*build, mine).exit_code == 0
    assert run_here(*build, folder).exit_code == 0


@pytest.mark.parametrize("form", ["svg", "dot", "mermaid"])
def test_a_map_replaces_an_earlier_map_and_never_the_section_numbers(folder, form):
    draw = ("map", folder / "2 good.gb", "--quick", "-t", form, "-o")
    assert [run_here(*draw, folder).exit_code for _ in range(2)] == [0, 0]

    numbers = folder / "other.numbers.json"
    numbers.write_text("{}")
    assert (run_here(*draw, numbers).exit_code, numbers.read_text()) == (1, "{}")


def test_the_first_releases_outputs_may_be_built_over(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "release_1" / "outputs.zip", tmp_path)
    assert {path.suffix for path in tmp_path.iterdir() if may_be_replaced(path)} == {
        *(".py", ".html", ".md", ".pdf", ".epub", ".svg", ".dot", ".mmd")
    }
    assert [path.name for path in tmp_path.iterdir() if not may_be_replaced(path)] == []


@pytest.mark.parametrize("suffix", ["twee", "txt", "odt", "json", "ink", "doc", "htm", "png", "js"])
def test_python_is_not_written_under_a_documents_name(folder, suffix):
    done = run_here("compile", folder / "2 good.gb", "-o", folder / f"x.{suffix}")
    assert (done.exit_code, (folder / f"x.{suffix}").exists()) == (2, False)


@pytest.mark.parametrize("arguments", [["x.pyw"], ["x.v2"], ["x.txt", "-t", "markdown"]])
def test_other_names_are_the_authors_choice(folder, arguments):
    name, *more = arguments
    assert run_here("compile", folder / "2 good.gb", "-o", folder / name, *more).exit_code == 0


def test_a_read_only_file_is_not_replaced(folder):
    kept = folder / "kept.py"
    kept.write_text("mine")
    kept.chmod(0o444)
    done = run_here("compile", folder / "2 good.gb", "-o", kept)
    assert (done.exit_code, kept.read_text()) == (1, "mine")
