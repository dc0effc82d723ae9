"""The engine against the generated Python player, on small random games."""

import math
import random

import pytest
from brute_force import TooBig, all_states, best_chances, evenly, mean_visits, worths
from helpers import program_of
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from random_games import random_games

from gbdsl.analysis.adviser import adviser_for
from gbdsl.analysis.execute.sampler import sample
from gbdsl.analysis.execute.state_graph import explore
from gbdsl.analysis.ir import flatten
from gbdsl.analysis.simulate import simulate
from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.diagnostics import GameError
from gbdsl.emit.python import game_class
from gbdsl.program import settings_for
from gbdsl.runtime.rules import PlayError


def set_up(text):
    try:
        program = program_of(text)
    except GameError:
        # Some random faults are certain enough for the static checks.
        assume(False)
    return program, settings_for(program, {}), program.start


def states_of(program):
    try:
        return all_states(program, most=600)
    except TooBig:
        assume(False)


def check_odds(odds, states, chances):
    visits, never_ends = mean_visits(chances, states[0])
    assert odds.error_bound < 1e-10

    def assert_chance(found, holds):
        exact = sum(visits[state] for state in states if holds(state))
        assert abs(found - exact) <= odds.error_bound

    assert abs(odds.never_ends - never_ends) <= odds.error_bound
    for name, chance in odds.endings.items():
        assert_chance(chance, lambda state, name=name: state.ending == name)
    for seat, chance in odds.wins.items():
        assert_chance(chance, lambda state, seat=seat: seat in state.winners)

    def mean(holds):
        means = [visits[state] for state in states if holds(state)]
        return None if None in means else pytest.approx(float(sum(means)), rel=1e-10)

    for name, found in odds.visits.items():
        assert found == mean(lambda state, name=name: state.stage == name)
    assert odds.mean_choices == mean(lambda state: state.chooser)


def check_game(text):
    game = set_up(text)
    states = states_of(game[0])
    check_odds(exact_odds(*game), states, evenly(states))
    if len(game[0].teams) < 3 or "teams of" in text:
        check_odds(exact_odds(*game, policy="best"), states, best_chances(states))


@settings(max_examples=25, deadline=None)
@given(random_games())
def test_odds_equal_brute_force(text):
    check_game(text)


@settings(max_examples=6, deadline=None)
@given(random_games())
def test_odds_are_the_same_when_rules_are_shared_not_copied(text):
    game = set_up(text)
    assume(game[0].rules)
    copied = exact_odds(*game)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(flatten, "LARGEST_COPY", -1)
        shared = exact_odds(*game)
    assert shared.endings == pytest.approx(copied.endings, abs=1e-12)
    assert shared.visits == pytest.approx(copied.visits)


def stalling_game(seed):
    """Two players steer one token. Most ways out are bad for whoever takes them."""
    rng = random.Random(seed)
    stages = range(1, rng.randint(2, 5) + 1)
    lines = ['game "Standoff"', "players 2"]
    for stage in stages:
        lines += [f"stage {stage}:", f"  pass to p{rng.randint(1, 2)}", "  choose:"]
        for _ in range(rng.randint(2, 3)):
            one, other = rng.choice(stages), rng.choice(stages)
            body = rng.choice(
                [
                    [f"-> {one}"],
                    [f"-> {one}"],
                    [f"chance 1 in 2: -> {one}", f"-> {other}"],
                    [f"chance {rng.randint(0, 3)} in 5: win lucky", "lose unlucky"],
                    ["chance 1 in 3: lose slipped", f"-> {one}"],
                ]
            )
            lines += ['    "Go":', *(f"      {line}" for line in body)]
    return "\n".join(lines)


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 2**32).map(stalling_game))
def test_best_play_equals_brute_force_where_a_player_may_stall(text):
    check_game(text)


@settings(max_examples=8, deadline=None)
@given(random_games(players=(1, 2)), st.sampled_from(["random", "best"]))
def test_a_sample_agrees_with_the_odds(text, policy):
    game = set_up(text)
    odds = exact_odds(*game, policy=policy)
    assume(odds.never_ends == 0)
    found = simulate(*game, policy=policy, games=20_000, seed=1)
    for name, chance in odds.endings.items():
        spread = math.sqrt(chance * (1 - chance) / found.games)
        assert abs(found.endings[name] - chance) <= 5 * spread + 1e-9
    assert found.mean_stages == pytest.approx(odds.mean_stages, rel=0.05)


class OutOfDice(Exception):
    pass


def replay(program, playthrough):
    """The ending, or the code of the play error."""
    dice = list(reversed(playthrough.dice))

    def next_die(sides):
        if not dice:
            raise OutOfDice
        return dice.pop()

    try:
        game = game_class(program)(seed=0, dice=next_die)
        for pick in playthrough.picks:
            game.choose(pick)
        outcome = game.ending
    except PlayError as error:
        outcome = error.code
    assert not dice
    return outcome


@settings(max_examples=12, deadline=None)
@given(random_games(faults=True))
def test_the_graph_has_the_players_endings_and_faults_and_each_one_replays(text):
    game = set_up(text)
    states, graph = states_of(game[0]), explore(*game)
    assert {fault.code for _, fault, _ in graph.faults()} == {s.fault for s in states} - {None}
    assert {end.ending for _, end, _ in graph.endings()} == {s.ending for s in states} - {None}
    assert graph.reached.keys() & game[0].stages == {s.stage for s in states} - {None}

    for found in graph, sample(*game, games=20, seed=1):
        for where, end, _ in found.endings():
            assert replay(game[0], found.playthrough(where)) == end.ending
        for where, fault, _ in found.faults():
            assert replay(game[0], found.playthrough(where)) == fault.code


@settings(max_examples=6, deadline=None)
@given(random_games(players=(1, 2)))
def test_the_adviser_knows_each_choice_of_the_real_player(text):
    game = set_up(text)
    states = states_of(game[0])
    chances, adviser = best_chances(states), adviser_for(*game)
    wins = {
        seat: worths(chances, {state: 1 for state in states if seat in state.winners})
        for seat in ("p1", "p2")
    }

    player_type = game_class(game[0])
    for state in [state for state in states if state.chooser][-20:]:
        player = play_to(player_type, states[0], state.script)
        expected = [float(wins[state.chooser][after]) for after in state.after]
        seat = int(state.chooser[1:])
        assert adviser(player, seat) == pytest.approx(expected, abs=1e-10)
        rolls = [lambda sides, k=k: k % sides + 1 for k in range(len(state.after))]
        assert {adviser.pick(player, seat, roll) for roll in rolls} == {
            n for n, to in enumerate(state.after) if to in chances[state]
        }


def play_to(player_type, state, script):
    dice, picks = [], []
    for answer in script:
        if answer is not None:
            (picks if state.chooser else dice).append(answer)
        state = state.after[state.answers.index(answer)]
    player = player_type(seed=0, dice=lambda sides: dice.pop(0))
    for pick in picks:
        player.choose(pick)
    return player
