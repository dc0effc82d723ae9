"""Sampling, and the way back from a sample or a graph to the dice."""

import math

import pytest
from helpers import GAMES, program_of

from gbdsl.analysis.execute import sampler
from gbdsl.analysis.execute.faces import throws_for
from gbdsl.analysis.simulate import simulate, wilson_interval
from gbdsl.diagnostics import GameError
from gbdsl.dice.die import parse_die
from gbdsl.dice.distribution import distribution
from gbdsl.program import core, settings_for


def sample_of(text, **more):
    program = program_of(text if "game " in text else f'game "Test"\n{text}')
    return simulate(program, settings_for(program, {}), program.start, **{"seed": 1, **more})


def test_the_result_depends_on_the_seed_alone(monkeypatch):
    text = (GAMES / "grand_melee.gb").read_text()
    one = sample_of(text, games=3000, threads=1)
    assert one != sample_of(text, games=3000, seed=2)

    monkeypatch.setattr(sampler, "BURST_STEPS", 500)
    monkeypatch.setattr(sampler, "GAMES_PER_COPIED_BLOCK", 0)
    assert one == sample_of(text, games=3000, threads=3)


DICE = ["2d6", "4d6kh3", "3d20kl1", "2d4!2", "5d10s7", "4dF", "3d[0,0,2,7]!1kh2", "2d66", "9d6"]


@pytest.mark.parametrize("dice", DICE)
def test_sampled_dice_have_their_exact_distribution(dice):
    count, die = int(dice[0]), parse_die(dice[1:])
    exact = distribution(die, count)
    rows = "".join(f"    {result}: end r{n}\n" for n, result in enumerate(exact))
    found = sample_of(f"stage a:\n  roll {dice}:\n{rows}", games=50_000)
    for n, chance in enumerate(exact.values()):
        assert abs(found.endings[f"r{n}"] - chance) <= 4.5 * math.sqrt(chance / found.games) + 1e-4


@pytest.mark.parametrize("dice", [*DICE, "2d[-3,-1]!2", "3d1!2"])
def test_each_result_of_a_roll_can_be_thrown(dice):
    count, die = int(dice[0]), parse_die(dice[1:])
    roll = core.Roll((), core.Constant(count), die, None)
    for result in distribution(die, count):
        throws = throws_for(roll, count, (result,))
        assert die.read(die.throw(count, lambda sides, left=throws: left.pop(0))) == result
        assert not throws


def test_dice_too_many_to_work_out_can_be_sampled():
    found = sample_of("stage a:\n  if 900d1000000 > 450000450: win w\n  lose l", games=2000)
    assert found.wins["p1"] == pytest.approx(0.5, abs=0.05)


def test_lengths_and_what_never_came_up():
    found = sample_of(
        """
stage a:
  roll d1000000:
    1 "A miracle." -> heaven
    2-500000 -> a
    500001+: end e
stage heaven: win w
""",
        games=20_000,
    )
    assert found.unseen_stages == ("heaven",)
    assert [(row.line, row.text) for row in found.unseen_rows] == [(5, '1 "A miracle." -> heaven')]
    assert sum(found.lengths.values()) == found.games
    assert found.lengths[2] / found.games == pytest.approx(0.25, abs=0.015)
    assert found.mean_stages == sum(n * games for n, games in found.lengths.items()) / found.games
    assert found.length_at(0.8) == 3


@pytest.mark.parametrize("wait", ["> Dark.", 'choose:\n    "Wait"'])
def test_a_game_that_goes_round_in_circles_is_cut_off_at_once(wait):
    found = sample_of(f"stage a:\n  chance 75%: win w\n  -> pit\nstage pit:\n  {wait}\n  -> pit")
    assert found.cut_off == pytest.approx(0.25, abs=0.01)
    assert found.cut_off + found.wins["p1"] == pytest.approx(1)
    assert found.visits == {"a": 1, "pit": None}


@pytest.mark.parametrize("policy", ["random", "best"])
@pytest.mark.parametrize(
    ("maze", "visits"),
    [
        ("chance 50%: -> a\n  -> maze", None),
        ('while true:\n    choose:\n      "Left"\n      "Right"', pytest.approx(0.25, abs=0.02)),
    ],
)
def test_a_game_that_wanders_in_a_trap_is_cut_off_early(maze, visits, policy):
    start = "stage a:\n  if first visit and d4 > 1: win w\n  -> maze"
    one = sample_of(f"{start}\nstage maze:\n  {maze}", games=10_000, policy=policy, threads=1)
    assert one.cut_off == pytest.approx(0.25, abs=0.02)
    assert (one.visits["maze"], one.lengths) == (visits, {1: round(one.wins["p1"] * one.games)})
    assert one == sample_of(f"{start}\nstage maze:\n  {maze}", games=10_000, policy=policy)


def test_any_other_game_that_goes_on_is_cut_off_at_the_step_limit():
    found = sample_of("stat x = 0\nstage a:\n  x += d2\n  if x < 0: win w\n  -> a", games=3)
    assert (found.cut_off, found.lengths) == (1, {})
    assert found.visits["a"] == pytest.approx(1_000_000, abs=1)


@pytest.mark.parametrize(("times", "cut_off"), [(999_998, 0), (999_999, 1)])
def test_the_step_limit_is_the_players(times, cut_off):
    assert (
        sample_of(f'stage a:\n  repeat {times}: say "Tick."\n  win w', games=1).cut_off == cut_off
    )


def test_a_long_game_that_does_end_is_not_cut_off():
    found = sample_of("stat x = 0\nstage a:\n  x += 1\n  if x == 5000: win w\n  -> a", games=3)
    assert (found.cut_off, found.lengths) == (0, {5000: 3})


@pytest.mark.parametrize("games", [500, 200_000])
def test_a_play_error_is_reported_and_never_counted(games):
    text = "stat x = 0\nstage a:\n  x += d2\n  look up x:\n    1-3 -> a\n    4: win w"
    with pytest.raises(GameError) as caught:
        sample_of(text, games=games)
    (found,) = caught.value.diagnostics
    assert (found.code, found.line, found.witness[-1]) == ("no-row", 5, "roll 1d2: 2")
    assert "5" in found.message


@pytest.mark.parametrize("line", ["x += d2", 'say "{x + x}"', 'if x * x > 0: say "Big."'])
def test_an_overflow_that_cannot_change_the_odds_stops_a_sample_as_it_does_a_player(line):
    with pytest.raises(GameError) as caught:
        sample_of(f"stat x = 9007199254740989 + d2\nstage a:\n  {line}\n  win w", games=100)
    assert [(found.code, found.line) for found in caught.value.diagnostics] == [("overflow", 4)]


def test_intervals_hold_the_truth_about_as_often_as_they_say():
    games, chance = 200, 0.3
    covered = sum(
        math.comb(games, count) * chance**count * (1 - chance) ** (games - count)
        for count in range(games + 1)
        for low, high in [wilson_interval(count, games)]
        if low <= chance <= high
    )
    assert covered == pytest.approx(0.95, abs=0.01)
    assert wilson_interval(0, 100) == pytest.approx((0, 0.037), abs=1e-4)
