"""The learner is given little work here. `benchmarks/skilled_play.py` holds it to its targets."""

import json
import shutil
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import needs, program_of

from gbdsl.analysis import players
from gbdsl.analysis.adviser import adviser_for
from gbdsl.analysis.execute.sampler import sample
from gbdsl.analysis.execute.sampler_setup import Players
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.learn import policies
from gbdsl.analysis.simulate import simulate
from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.analysis.teams import teams_of
from gbdsl.cli import gbdsl
from gbdsl.emit.python import game_class
from gbdsl.emit.web import game_script
from gbdsl.program import settings_for
from gbdsl.runtime.generator import SplitMix64
from gbdsl.runtime.strong import StrongPlayer
from gbdsl.runtime.values import SettingError

WORK = 30_000_000

# What is best hangs on locals of the stage and of the rule, and on which call it is.
STALL = """game "The Stall"
players 2
stat purse = d6 in 0..99
rule gamble(bar_to_clear):
  let shown = d20
  choose:
    "Keep": return shown > bar_to_clear
    "Roll again": return d20 > bar_to_clear
stage turn:
  let prize = d6 + 3
  choose:
    "Small game":
      if gamble(5): purse += 4
    "Large game":
      if gamble(12): purse += prize * 2
    "Visit the well" if not visited well -> well
  if purse >= 24: win rich
  pass
  -> turn
stage well:
  purse += ask "How many coins?" in 1..14
  if purse > 8 + d10: purse = 0
  pass
  -> turn
"""

# Paper wins twice as much, so the best mix is not an even one.
HANDS = """game "Hands"
players 2
stat sign in rock, paper, scissors
stat points = 0
stage round:
  choose secretly:
    "Rock": sign = rock
    "Paper": sign = paper
    "Scissors": sign = scissors
  each player:
    if sign == rock and foe.sign == scissors: points += 1
    if sign == scissors and foe.sign == paper: points += 1
    if sign == paper and foe.sign == rock: points += 2
    if points >= 2: win ahead
  -> round
"""

RACE = """game "Race"
players 3
stat lead = 0 in 0..12
stage turn:
  choose:
    "Dawdle": lead += d2 - 1
    "Run": lead += d4
  if lead == 12: win first
  pass
  -> turn
"""

SAFE = """game "The Safe"
stat rope = 0 in 0..1
anytime pack:
  "Look at the map"
  "Coil the rope": rope = 1 - rope
stage hall:
  choose:
    "Wait":
      roll d2:
        1 "A drip."
        2 "A creak."
    "Try the dial" -> dial
  -> hall
stage dial:
  let code = ask "Which number?" in 1..1000
  if code != 437 or rope == 0: lose alarm
  ask "What has a neck and no head?":
    "a bottle": win opened
    "a goose": lose alarm
    else: lose alarm
"""


def maze(forks):
    """Random play wins one game in three to the power of `forks`."""
    text = 'game "Maze"\n' + "".join(f"item key{n}\n" for n in range(0, forks, 4))
    for n in range(forks):
        onward = f"-> s{n + 1}"
        right, wrong = (f"gain key{n}; {onward}", onward) if n % 4 == 0 else (onward, "lose lost")
        ways = [wrong, wrong]
        ways.insert(n * n % 3, right)
        text += f"stage s{n}:\n  choose:\n" + "".join(
            f'    "Door {door}": {way}\n' for door, way in enumerate(ways)
        )
    keys = " and ".join(f"has key{n}" for n in range(0, forks, 4))
    return f"{text}stage s{forks}:\n  if {keys}: win out\n  lose locked\n"


@pytest.fixture(autouse=True)
def _always_learn_briefly(monkeypatch):
    monkeypatch.setattr(players, "SMALL_GAMES", {})
    monkeypatch.setattr(policies, "usual_work", lambda plan: WORK)


@cache
def set_up(text):
    program = program_of(text)
    return program, settings_for(program, {}), program.start


def skilled(text, policy="skilled", **more):
    return simulate(*set_up(text), **{"policy": policy, "games": 4000, "seed": 1, **more})


def test_it_finds_the_one_way_through_a_book_that_random_play_never_wins():
    assert skilled(maze(24), "random").wins["p1"] == 0
    assert skilled(maze(24)).wins["p1"] == 1


def test_it_answers_a_question_and_a_riddle_and_does_not_dither_on_the_way():
    found = skilled(SAFE, games=50)

    assert found.wins["p1"] == 1
    assert found.mean_choices < 8


def test_it_holds_its_own_against_best_play_and_beats_random_play():
    best = exact_odds(*set_up(STALL), policy="best").wins

    assert skilled(STALL, "skilled,best").wins["p1"] > best["p1"] - 0.1
    assert skilled(STALL, "random,skilled").wins["p2"] > 0.65


def test_each_of_three_sides_has_its_own_policy():
    found = skilled(RACE, "random,skilled,random")

    assert found.policy == "random,skilled,random"
    assert found.wins["p2"] > 0.6
    with pytest.raises(SettingError, match="this game has 3 seats"):
        skilled(RACE, "random,skilled,random,skilled")


def test_a_seed_gives_one_result_on_any_threads_and_with_any_cache(tmp_path, monkeypatch):
    cached = skilled(STALL, threads=3)
    monkeypatch.setenv("GBDSL_CACHE", str(tmp_path))

    assert cached.learned
    assert skilled(STALL, threads=1, max_states=1) == cached


def test_the_cache_goes_by_logic_and_mends_itself(tmp_path, monkeypatch):
    def learns(text):
        told = []
        skilled(text, games=1, progress=told.append)
        return any("learning" in words for words in told)

    monkeypatch.setattr(policies, "usual_work", lambda plan: 100_000)
    monkeypatch.setenv("GBDSL_CACHE", str(tmp_path))
    assert learns(RACE)
    assert not learns("# Reworded\n" + RACE.replace('"Run":', '"Dash": say "Off you go!";'))

    (stored,) = tmp_path.glob("skill/*")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert learns(RACE)
    assert learns(RACE.replace("d4", "d6"))


def test_learning_that_is_stopped_leaves_nothing_behind(tmp_path, monkeypatch):
    def interrupt(words):
        if "learning" in words and not words.endswith(" 0%"):
            raise KeyboardInterrupt

    monkeypatch.setenv("GBDSL_CACHE", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        skilled(RACE, progress=interrupt)
    assert not list(tmp_path.glob("skill/*"))


def test_the_output_says_whether_play_was_learned(tmp_path, monkeypatch):
    def said(*more):
        words = ["simulate", str(tmp_path / "hands.gb"), "-n", "10", "--policy", *more]
        return CliRunner().invoke(gbdsl, words).output

    (tmp_path / "hands.gb").write_text(HANDS)
    assert "learned, so best play may do better" in said("skilled,best")
    assert json.loads(said("skilled", "--json"))["learned"]
    assert "Did you mean `skilled`?" in said("skiled")

    monkeypatch.setattr(players, "SMALL_GAMES", {2: 1000})
    assert "it is best play" in said("skilled")


@pytest.mark.parametrize("max_states", [5, 1000])
def test_the_computer_mixes_its_secret_picks_and_never_peeks(max_states, monkeypatch):
    monkeypatch.setattr(policies, "usual_work", lambda plan: 2 * WORK)
    adviser = adviser_for(*set_up(HANDS), max_states=max_states)
    player = game_class(set_up(HANDS)[0])

    def picks_after(first):
        game, dice = player(seed=1), SplitMix64(1)
        if first:
            game.choose(first, "p1")
        return [adviser.pick(game, 2, dice.roll) for _ in range(300)], adviser(game, 2)

    picks, chances = picks_after(None)
    assert adviser.policy == ("skilled" if max_states == 5 else "best")
    assert picks_after("Rock") == picks_after("Scissors") == (picks, chances)
    counts = Counter(picks)
    assert counts[2] > max(counts[0], counts[1])
    assert min(counts[0], counts[1]) > 25


def test_best_play_is_sampled_by_its_mix():
    lopsided = HANDS.replace("stat points = 0", "stat points = 1, 0")
    exact = exact_odds(*set_up(lopsided), policy="best")
    found = skilled(lopsided, "best", games=40_000)

    assert found.wins["p1"] == pytest.approx(exact.wins["p1"], abs=0.01)
    assert found.mean_stages == pytest.approx(exact.mean_stages, abs=0.02)


@pytest.mark.parametrize("text", [STALL, HANDS, SAFE], ids=["locals", "secrets", "questions"])
def test_both_players_pick_what_the_engine_picks(text):
    program, settings, start = set_up(text)
    flat = flatten(program, settings, start)
    skill = policies.learned_skill(Plan(program, flat, ()), teams_of(program, settings))
    seats = Players(flat, ("skilled",), skill=skill)
    tally = sample(program, settings, start, games=10, seed=1, players=seats)
    games = [(way.dice, way.picks) for way in map(tally.playthrough, range(10))]

    exported = policies.strong_player(program, settings, start)
    player_type, strong = game_class(program, skill=exported), StrongPlayer(exported)
    in_python = []
    for dice, picks in games:
        faces = iter(dice)
        play = player_type(seed=1, dice=lambda sides, faces=faces: next(faces, 1)).play
        for pick in picks:
            seat = play.chooser
            advised = strong.pick(play, seat, lambda sides: sides // 2)
            assert advised == pick or play.secret_offers
            in_python.append([advised, pytest.approx(strong.chances(play, seat)), True])
            play.pick(play.menus[seat][pick], seat)

    node = shutil.which("node") or shutil.which("nodejs")
    needs(node, "Node.js is not installed")
    driver, given = Path(__file__).with_name("strong.js"), [game_script(program, exported), games]
    done = subprocess.run([node, driver], input=json.dumps(given), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert [step for game in json.loads(done.stdout) for step in game] == in_python


def test_the_strong_player_knows_when_the_settings_are_not_its_own():
    exported = policies.strong_player(*set_up(STALL))
    game = game_class(set_up(STALL)[0], skill=exported)(options={"p2.purse": 20})
    strong = StrongPlayer(exported)

    assert not strong.fits(game.play)
    assert strong.pick(game.play, 1, lambda sides: 1) is not None
