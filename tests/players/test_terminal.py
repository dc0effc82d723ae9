"""The stand-alone module, and play in the terminal."""

import ast
import ctypes
import io
import json
import signal
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from helpers import ROOT, program_of, run_gbdsl
from sample_games import BOUT, MARKET, OWL, THROW, compiled

from gbdsl.emit.python import python_module
from gbdsl.runtime.main import main
from gbdsl.runtime.screen import RED, Screen
from gbdsl.runtime.terminal import Terminal

FAULTY = 'game "T"\nstat n = 2\nstage a:\n  choose:\n    "Go": n = 6 / (n - d2)\n  end done\n'


@pytest.fixture
def play(monkeypatch, capsys, tmp_path):
    def run(source, typed, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        status = main(compiled(source), arguments)
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("module") / "market.py"
    path.write_text(python_module(program_of(MARKET.replace("Supper", "Süpper"))), encoding="utf-8")
    return path


def test_the_module_plays_alone_even_in_ascii(module):
    command = [sys.executable, "-I", "-S", "-X", "utf8=0", module, "--seed", "1"]
    done = subprocess.run(
        command, input=b"\xff\ngo home\n", capture_output=True, env={"LC_ALL": "C"}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"pper is ready." in done.stdout


def test_ctrl_c_leaves_cleanly(module):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-u", module],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as player:
        while b"Go home" not in player.stdout.readline():
            assert player.poll() is None
        player.send_signal(signal.SIGINT)
        assert (player.wait(), player.stderr.read()) == (130, b"")


def test_the_embedded_files_do_not_take_each_others_names(module):
    names = Counter()
    for node in ast.parse(module.read_text(encoding="utf-8")).body:
        targets = getattr(node, "targets", [node])
        names.update(getattr(each, "name", getattr(each, "id", None)) for each in targets)
    assert [name for name, count in names.items() if name and count > 1] == []
    own = {name for name in names if name and name.startswith(("stage_", "rule_"))}
    assert own == {"stage_gate", "stage_fair"}


def test_the_module_is_repeatable_and_names_no_folder(tmp_path):
    (tmp_path / "bout.gb").write_text(BOUT)
    for seed in "12":
        run_gbdsl(
            "compile", "bout.gb", "-o", f"{seed}.py", cwd=tmp_path, env={"PYTHONHASHSEED": seed}
        )
    module = (tmp_path / "1.py").read_text(encoding="utf-8")
    assert module == (tmp_path / "2.py").read_text(encoding="utf-8")
    assert str(tmp_path) not in module and str(ROOT) not in module


def test_numbers_stats_and_undo(play):
    status, shown = play(MARKET, "9\n1\nstats\nundo\nstats\nundo\nhelp\n3\n", "--set", "gold=5")
    expected = [
        "1. Buy a rope",
        "Type a number from 1 to 3",
        "Carrying: coil of rope",
        "Taken back.",
        "Carrying: nothing",
        "There is no choice to take back.",
        "show the character sheets",
        "The end. You win!",
    ]
    assert (status, sorted(expected, key=shown.index)) == (0, expected)


def test_save_and_load(play, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    _, shown = play(MARKET, "go to the fair\nsave\nsave notes.txt\nload notes.txt\nsave no/such\n")
    assert "notes.txt is not a saved game, so it is left" in shown
    assert "This is not a saved game" in shown and "Cannot use no/such" in shown
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["market_day.save", "notes.txt"]

    assert "The fair is loud." in play(MARKET, "load\n")[1]
    assert "The fair is loud." in play(MARKET, "", "--load", "market_day.save")[1]
    assert play(MARKET, "", "--load", "gone") == (1, "There is no saved game gone.\n")


def test_a_part_of_a_label_picks_it_if_no_other_has_it(play):
    _, shown = play(MARKET, "go\nope\nthe FAIR\nhoop\n")
    assert shown.count("Type a number from 1 to") == 2
    assert "You roll" in shown.partition("The fair is loud.")[2]
    assert "The Cellar" not in play(OWL, "Pip\nhatch\n")[1]


def test_a_person_may_undo_or_save_after_the_end(play, monkeypatch, tmp_path):
    assert "Press Enter" not in play(MARKET, "go home\nsave\n")[1]
    assert list(tmp_path.iterdir()) == []

    monkeypatch.setattr("gbdsl.runtime.terminal.is_typed_by_hand", lambda: True)
    assert "Press Enter" not in play(MARKET, "", "--auto")[1]
    status, shown = play(MARKET, "go home\n1\nhint\nundo\ngo home\nsave\n\nundo\n")
    assert (status, shown.count("The game is over."), shown.count("Taken back.")) == (0, 2, 1)
    assert compiled(MARKET).load((tmp_path / "market_day.save").read_text()).over


def test_the_save_flag_keeps_the_game_where_play_stops(play, tmp_path):
    assert play(MARKET, "go home\n", "--save", "won.save")[0] == 0
    assert compiled(MARKET).load((tmp_path / "won.save").read_text()).winner == "p1"
    (tmp_path / "notes.txt").write_text("mine")
    assert play(MARKET, "quit\n", "--save", "notes.txt")[0] == 1
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_secret_choice_against_the_computer_says_that_it_is_one(play):
    assert "Player 1 picks in secret." in play(THROW, "", "--computer", "p2")[1]


def test_bars_moves_and_a_computer_seat(play):
    typed = "!set 20\n!roll d1\npunch\n!punch\nundo\n"
    _, shown = play(BOUT, typed, "--name", "Ada", "--computer", "p2", "--seed", "1")
    assert "████████████████████ 20/20" in shown
    assert "Ada rolls d1: 1" in shown and "Player 2> " in shown
    assert "You are too tired. Ada can choose: !rest" in shown
    assert "1. Punch Player 2  (!punch)" in shown.partition("Taken back.")[2]


def test_a_computer_that_goes_first_does_not_shut_out_set(play):
    _, shown = play(
        BOUT, "!set 50\n!set guard 9\n!rest\n!set 60\n", "--computer", "1", "--seed", "1"
    )
    assert "/50" in shown and "9/9" in shown
    assert "only before the first choice" in shown and "/60" not in shown


def test_a_save_keeps_the_computers_seat_and_the_computer_says_how_it_plays(play):
    _, shown = play(BOUT, "!rest\nsave\n", "--computer", "p2")
    assert shown.count("Player 2 picks at random: this game was compiled without") == 1
    _, shown = play(BOUT, "computer p2:easy\n!rest\nload\n!rest\n", "--load", "bout.save")
    assert "Player 2 is the easy computer" in shown and "compiled without" in shown
    assert "Player 2> !rest" not in shown


def test_the_usual_file_is_not_taken_from_another_book_of_that_title(play, tmp_path):
    play(MARKET, "save\n")
    kept = (tmp_path / "market_day.save").read_text()
    _, shown = play(BOUT.replace("Bout", "Market Day"), "save\n")
    assert "so it is left as it is" in shown
    assert (tmp_path / "market_day.save").read_text() == kept


def test_a_name_a_pack_numbers_and_riddles_are_typed(play):
    typed = "Pip\nabout\n4\n2\n3\n2 4\nbid 2\n3\n9\n2\nturn to 41\n1\nstats\nhelp\n"
    status, shown = play(OWL, typed)
    expected = [
        "What are you called? [Wren] Pip",
        "2. Bid 2..12  (!bid 2..12)\n  3. Gamble\n  Your pack\n  4. Eat a meal",
        "Owls are never wrong.",
        "███████████████░░░░░ 3/5",
        "Coins -3, now 9",
        "Coins -4, now 5",
        "Coins -2, now 3",
        "> 9\nType a number from 1 to 3.",
        "Coins +2, now 5",
        "You cannot turn to 41 from here.",
        "Weapons: sword",
        "You find the lamp.",
    ]
    assert (status, sorted(expected, key=shown.index)) == (0, expected)
    assert "hatch" not in shown and "candle" not in shown


@pytest.mark.parametrize("arguments", [[], ["--computer", "p1"]])
def test_no_secret_pick_is_shown_before_the_last(play, arguments):
    typed = "" if arguments else "!feint @nobody\n!strike\n"
    _, shown = play(THROW, typed, *arguments)
    said = [line for line in shown.splitlines() if "  (!" not in line]
    assert "Player 2> " in said
    assert not any(move in line.lower() for line in said for move in ("strike", "guard", "feint"))


@pytest.mark.parametrize("obeys", [True, False])
def test_a_windows_console_is_asked_for_colours(monkeypatch, capsys, obeys):
    modes = []
    console = SimpleNamespace(
        GetStdHandle=lambda number: 7,
        GetConsoleMode=lambda handle, mode: setattr(mode.contents, "value", 3) or 1,
        SetConsoleMode=lambda handle, mode: modes.append(mode) or obeys,
    )
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "windll", SimpleNamespace(kernel32=console), raising=False)
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys.stdout, "isatty", lambda: True)
        patch.setenv("TERM", "")
        patch.delenv("NO_COLOR", raising=False)
        Screen(str).write("Ouch", RED)
    assert modes == [7] and ("\x1b[31m" in capsys.readouterr().out) == obeys


def test_auto_depends_on_the_seed_alone(play):
    status, shown = play(BOUT, "", "--auto", "--seed", "4")
    assert (status, shown) == play(BOUT, "", "--auto", "--seed", "4")
    assert status == 0 and "wins!" in shown


def test_the_computer_and_hints_follow_the_adviser(monkeypatch, capsys):
    class Restful:
        policy = "best"

        def __call__(self, game, seat):
            return [0.25, 0.75]

        def pick(self, game, seat, roll):
            return len(game.choices) - 1

        def fits(self, game):
            return True

    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\n" + "!rest\n" * 9))
    Terminal(compiled(BOUT)(seed=1), ["p2"], adviser=Restful()).run()
    shown = capsys.readouterr().out
    assert "(!rest)  75.0%" in shown
    assert shown.count("Player 2> Rest") == 9


@pytest.mark.parametrize("wrong", [["--set", "x=1"], ["--set", "x"], ["--computer", "p3"]])
def test_a_wrong_call_exits_with_2(play, wrong):
    with pytest.raises(SystemExit, match="2"):
        play(BOUT, "", *wrong)


def test_gbdsl_play_gives_best_play_hints(tmp_path):
    options = '  "Stay": lose no\n  "Try":\n   chance 30%: win yes\n'
    source = f'game "T"\nstage a:\n choose:\n{options} end no\n'
    (tmp_path / "t.gb").write_text(source)
    done = run_gbdsl("play", "t.gb", cwd=tmp_path, input="hint\n")
    assert done.returncode == 0
    assert "1. Stay  0.0%" in done.stdout and "2. Try  30.0%" in done.stdout


def test_gbdsl_play_replays_a_witness_up_to_its_fault(tmp_path):
    (tmp_path / "t.gb").write_text(FAULTY)
    report = {"diagnostics": [{"code": "x"}, {"replay": {"dice": [2], "choices": [0]}}]}
    (tmp_path / "w.json").write_text(json.dumps(report))
    done = run_gbdsl("play", "t.gb", "--replay", "w.json", cwd=tmp_path)
    assert (done.returncode, "You roll" in done.stdout) == (1, True)
    assert "division-by-zero" in done.stderr and "n = 6 / (n - d2)" in done.stderr

    assert run_gbdsl("play", "t.gb", "--replay", "d2/c0", cwd=tmp_path).stdout == done.stdout

    done = run_gbdsl("play", "t.gb", "--replay", "c4", cwd=tmp_path)
    assert done.returncode == 1 and "bad-replay" in done.stderr
