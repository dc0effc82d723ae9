"""The examples in the README and docs/ are run, in order, in an empty folder."""

import re
import shlex
import subprocess
import sys

import pytest
from helpers import ROOT, expected_faults, faults_of, play_out, run_gbdsl

import gbdsl
from gbdsl.cli import COMMANDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def try_game(text, folder):
    named = re.match(r"# (\S+\.gb)\n", text)
    path = folder / (named[1] if named else "example.gb")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")

    expected = expected_faults(text)
    if expected or re.search(r"^(game|extends) ", text, re.MULTILINE):
        assert faults_of(gbdsl.lint_game(path)) == expected, text
        assert expected or play_out(gbdsl.load_game(path)(seed=1)).ending


def try_commands(text, folder):
    for command, shown in re.findall(r"^\$ (gbdsl .*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        done = run_gbdsl(*shlex.split(command, comments=True)[1:], cwd=folder)
        assert done.returncode == bool(re.search(r"^error", shown, re.MULTILINE)), done.stderr
        printed = " ".join((done.stdout + done.stderr).split())
        for line in shown.splitlines():
            if "…" not in line and "..." not in line:
                assert " ".join(line.split()) in printed, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples(page, tmp_path):
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "gb":
            try_game(text, tmp_path)
        elif language == "console":
            try_commands(text, tmp_path)
        elif language == "toml" and (named := re.match(r"# (\S+\.toml)\n", text)):
            (tmp_path / named[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            (tmp_path / "example.py").write_text(text, encoding="utf-8")
            command = [sys.executable, "example.py"]
            done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(
            r'(?:\]\(|src=")(?!https?:)([^)"#]+)', BLOCK.sub("", page.read_text("utf-8"))
        )
    ]
    assert len(links) > 20
    assert [str(link) for link in links if not link.exists()] == []


def test_every_code_command_and_public_name_is_documented():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("gbdsl/**/*.py"))
    codes = set(
        re.findall(r'\b(?:error|warning|fault|unknown)\(\s*"([a-z]+(?:-[a-z]+)*)",', source)
    )
    assert len(codes) > 30
    for page, names in [("diagnostics", codes), ("commands", COMMANDS), ("api", gbdsl.__all__)]:
        text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
        assert [name for name in names if not re.search(rf"`(gbdsl )?{name}\b", text)] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*bin/pytest.*$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()
