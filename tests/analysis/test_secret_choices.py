"""Best play where picks are secret, against answers in closed form and against SciPy."""

import math

import numpy as np
import pytest
from helpers import program_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.analysis.solve.solution import Solution
from gbdsl.diagnostics import GameError
from gbdsl.program import settings_for


def game_of(text, players="players 2"):
    program = program_of(f'game "Test"\n{players}\n{text}')
    return program, settings_for(program, {}), program.start


def best(text, **more):
    return exact_odds(*game_of(text, **more), policy="best")


def assert_lead(odds, lead, bound=1e-9):
    assert abs(odds.wins["p1"] - odds.wins["p2"] - lead) <= 2 * odds.error_bound + 1e-12
    assert odds.error_bound <= bound


def matrix_game(*stages):
    """Each stage is a matrix of what happens."""
    lines = ["stat pick = 0"]
    for number, cells in enumerate(stages):
        lines += [f"stage s{number}:", "  choose secretly:"]
        for pick in range(max(len(cells), len(cells[0]))):
            offered = (
                f"you == p1 and {pick} < {len(cells)} or you == p2 and {pick} < {len(cells[0])}"
            )
            lines.append(f'    "{pick}" if {offered}: pick = {pick}')
        for row, column in np.ndindex(len(cells), len(cells[0])):
            lines.append(f"  if p1.pick == {row} and p2.pick == {column}:")
            lines += [f"    {line}" for line in cells[row][column].split("\n")]
        lines.append("  end drawn")
    return "\n".join(lines)


WIN, LOSE, AGAIN = "win over", "lose over", "-> s0"


def test_a_loop_can_make_the_value_irrational():
    odds = best(
        matrix_game(
            [[WIN, "end drawn"], ["end drawn", "chance 50% -> s1\nend drawn"]],
            [["chance 50%: win over\n-> s0"]],
        )
    )
    value = 0.0
    for _ in range(200):
        corner = (1 + value) / 4
        value = corner / (1 + corner)
    assert math.isclose(value, (math.sqrt(5) - 2))
    assert_lead(odds, value)


def test_the_side_ahead_does_not_wait_for_ever_though_waiting_ties():
    assert_lead(best(matrix_game([[AGAIN, AGAIN], [WIN, "chance 75%: win over\nlose over"]])), 0.5)


def test_the_side_behind_stalls():
    odds = best(matrix_game([[LOSE, WIN], [LOSE, LOSE], [AGAIN, AGAIN]]))
    assert (odds.never_ends, odds.wins["p2"]) == (1, 0)


def test_where_no_mix_is_best_the_bound_says_how_near_it_came():
    # Hide or run: p1 wins as nearly surely as they like, by running seldom enough.
    assert_lead(best(matrix_game([[AGAIN, WIN], [WIN, LOSE]])), 1, bound=1e-3)


def value_of(matrix):
    rows, columns = matrix.shape
    found = linprog(
        [*np.zeros(rows), -1],
        np.hstack([-matrix.T, np.ones((columns, 1))]),
        np.zeros(columns),
        [[*np.ones(rows), 0]],
        [1],
        [(0, None)] * rows + [(None, None)],
    )
    return -found.fun


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_random_games_with_loops_agree_with_linear_programming(seed):
    random = np.random.default_rng(seed)
    # For each cell: where a quarter of its games go on, and the tenths of the rest that p1 wins.
    games = [random.integers(0, (2, 11), (*random.integers(1, 5, 2), 2)) for _ in range(2)]
    stages = [
        [
            [f"chance 25% -> s{to}\nchance {10 * won}%: {WIN}\n{LOSE}" for to, won in row]
            for row in game
        ]
        for game in games
    ]

    values = np.zeros(2)
    for _ in range(14):
        cells = (0.25 * values[game[..., 0]] + 0.75 * (game[..., 1] / 5 - 1) for game in games)
        values = np.array([value_of(each) for each in cells])
    odds = best(matrix_game(*stages))
    assert odds.wins["p1"] - odds.wins["p2"] == pytest.approx(values[0], abs=1e-7)
    assert odds.error_bound < 1e-9


PENNIES = """flag heads
stage toss:
  choose secretly:
    "Heads": heads = true
    "Tails" if not forced: heads = false
  if p1.heads == p2.heads: lose matched
  win differed
"""


def test_the_answer_depends_on_what_the_other_side_may_pick():
    rolled = "flag forced\nstage start:\n  chance 50%: forced = true\n  -> toss\n"
    assert_lead(best(rolled + PENNIES), -0.5)


def test_no_option_is_worth_more_for_having_seen_the_other_pick():
    solution = Solution(*game_of("flag forced\n" + PENNIES), "best", 1000, None)
    assert solution.chances_after(*solution.choice_edges()).tolist() == [0.5] * 6


def test_a_team_picks_as_one_and_a_seat_that_is_out_does_not_pick():
    text = """stat pick = 0
stage toss:
  chance 50%: knock out p1
  choose secretly:
    @n in 0..1 "{n}": pick = n
  if p1.out: p1.pick = 0
  if p1.pick + p2.pick == p3.pick + p4.pick: p3 wins guessed
  p2 wins missed
"""
    odds = best(text, players="players 4\nteams of 2")
    assert odds.wins["p3"] == pytest.approx((1 / 2 + 1 / 3) / 2, abs=1e-12)


def test_more_than_two_sides_are_refused():
    with pytest.raises(GameError) as caught:
        best("flag forced\n" + PENNIES, players="players 3")
    assert caught.value.diagnostics[0].code == "too-many-sides"


HIDDEN = """hidden flag heads
stage toss:
  each player:
    choose:
      "Heads": heads = true
      "Tails": heads = false
  if {test}: lose matched
  win differed
"""


@pytest.mark.parametrize(
    ("test", "read"),
    [("p1.heads == p2.heads", ("heads",)), ("p1.heads or p2.heads", ())],
)
def test_best_play_says_when_a_hidden_value_changes_its_pick(test, read):
    assert best(HIDDEN.format(test=test)).reads_hidden == read
