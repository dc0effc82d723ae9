"""Every state of a game, found by driving the generated Python player, and solved in fractions.

It shares nothing with the engine. A state is all that the player holds, the locals on its stack
included, at the moment that it takes a step, wants a die or waits for a choice.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from unittest.mock import patch

import networkx as nx

from gbdsl.emit.python import game_class
from gbdsl.runtime.rules import PlayError
from gbdsl.runtime.scene import Scene

DICE_FRAMES = {"throw", "roll", "pool", "chance"}
TAX = Fraction(1, 10**9)


class TooBig(Exception):
    pass


@dataclass(eq=False)
class State:
    key: object
    # Each is a face, the index of a choice, or None for a step.
    answers: list = field(default_factory=list)
    stage: str | None = None
    chooser: str | None = None
    ending: str | None = None
    winners: tuple = ()
    fault: str | None = None
    # The answers that lead here, and the state after each of this one's own.
    script: tuple = ()
    after: list = field(default_factory=list, repr=False)


class Paused(Exception):
    pass


def all_states(program, most=1000):
    """The first is the start."""
    game = game_class(program)
    states = [state_after(game, ())]
    known = {states[0].key: states[0]}
    for state in states:
        for answer in state.answers:
            found = state_after(game, (*state.script, answer))
            if found.key not in known:
                known[found.key] = found
                states.append(found)
            state.after.append(known[found.key])
        if len(states) > most:
            raise TooBig
    return states


def state_after(game_type, script):
    waiting = list(reversed(script))

    def step(scene, place):
        # After a pause the player goes back to its last choice, which is no new step.
        if scene._repeating:
            return
        if not waiting:
            caller = sys._getframe(1)
            stage = scene.entry.stage if caller.f_code.co_name == "_run" else None
            raise Paused(State(snapshot(scene, stack(caller)), [None], stage))
        waiting.pop()

    def dice(sides):
        if not waiting:
            caller = sys._getframe(1)
            # Percentages are multiples of 25, so four faces of a d100 stand for them all.
            faces = [25, 50, 75, 100] if sides == 100 else list(range(1, sides + 1))
            raise Paused(State(snapshot(caller.f_locals["self"], stack(caller)), faces))
        return waiting.pop()

    try:
        with patch.object(Scene, "step", step):
            game = game_type(seed=0, dice=dice)
            while waiting:
                game.choose(offers_in(game)[waiting.pop()])
        if game.over:
            state = State((game.ending, game.winners), ending=game.ending, winners=game.winners)
        else:
            key = snapshot(game.play, suspended(game.play._running))
            state = State(key, list(range(len(offers_in(game)))), chooser=game.player)
    except Paused as paused:
        state = paused.args[0]
    except PlayError as error:
        state = State((error.code, error.line), fault=error.code)
    state.script = script
    return state


def offers_in(game):
    """With those that a reader must type, in the order of the engine."""
    return game.play.menus[game.play.chooser]


def stack(frame):
    while frame is not None:
        yield frame
        frame = frame.f_back


def suspended(generator):
    while generator is not None:
        yield generator.gi_frame
        generator = generator.gi_yieldfrom


def snapshot(scene, frames):
    places = []
    for frame in frames:
        if frame.f_code.co_name == "state_after":
            break
        if "g" in frame.f_locals or frame.f_code.co_name in DICE_FRAMES:
            plain = [
                each for each in frame.f_locals.items() if isinstance(each[1], int | str | list)
            ]
            places.append((frame.f_code.co_name, frame.f_lasti, repr(plain)))
    stats = tuple(tuple(seat.values()) for seat in scene.seats)
    return scene.entry.stage, scene.first, frozenset(scene.visited), stats, tuple(places)


def evenly(states, taken=lambda state: state.after):
    """The chance of each step, if each chooser picks evenly among what `taken` gives."""
    chances = {}
    for state in states:
        after = taken(state) if state.chooser else state.after
        chances[state] = defaultdict(Fraction)
        for target in after:
            chances[state][target] += Fraction(1, len(after))
    return chances


def closed_loops(chances):
    graph = nx.DiGraph({state: list(row) for state, row in chances.items()})
    return [loop for loop in nx.attracting_components(graph) if chances[next(iter(loop))]]


def solve(rows, given):
    """The `x` with `x[i] = given[i] + sum(rows[i][j] * x[j])`, by Gaussian elimination."""
    rows = {i: defaultdict(Fraction, row) for i, row in rows.items()}
    given = {i: Fraction(given.get(i, 0)) for i in rows}
    users = {i: set() for i in rows}
    for i, row in rows.items():
        for j in row:
            users[j].add(i)

    order = sorted(rows, key=lambda i: len(rows[i]) * len(users[i]))
    for i in order:
        pivot = 1 - rows[i].pop(i, 0)
        given[i] /= pivot
        for j in rows[i]:
            rows[i][j] /= pivot
            users[j].discard(i)
        for user in users[i] - {i}:
            factor = rows[user].pop(i)
            given[user] += factor * given[i]
            for j, chance in rows[i].items():
                rows[user][j] += factor * chance
                users[j].add(user)

    for i in reversed(order):
        given[i] += sum(chance * given[j] for j, chance in rows[i].items())
    return given


def mean_visits(chances, start):
    """For each state, None if endless; and the chance that play never ends."""
    loops = closed_loops(chances)
    caught = set().union(*loops)
    sources = {state: {} for state in chances}
    for state, row in chances.items():
        for target, chance in row.items():
            if state not in caught:
                sources[target][state] = chance

    visits = solve(sources, {start: 1})
    never_ends = sum(visits[state] for state in caught)
    for loop in loops:
        if any(visits[state] for state in loop):
            visits.update(dict.fromkeys(loop))
    return visits, never_ends


def worths(chances, payoffs):
    caught = set().union(*closed_loops(chances))
    return solve({s: {} if s in caught else row for s, row in chances.items()}, payoffs)


def best_chances(states):
    """Best play for p1's side against the other, if there is one.

    If each choice costs a tiny share of the stake, stalling is plainly worth 0, and switching to
    better options finds the best. Those are then best without the cost too, which is checked.
    """
    allies = {seat for state in states if "p1" in state.winners for seat in state.winners} | {"p1"}
    payoffs = {state: 1 if "p1" in state.winners else -1 for state in states if state.winners}
    signs = {state: 1 if state.chooser in allies else -1 for state in states if state.chooser}
    picks = {state: state.after[0] for state in signs}

    def best_in(state, worth):
        most = max(signs[state] * worth[target] for target in state.after)
        return [target for target in state.after if signs[state] * worth[target] == most]

    while True:
        chances = evenly(states, lambda state: [picks[state]])
        taxed = chances | {state: {pick: 1 - TAX} for state, pick in picks.items()}
        worth = worths(taxed, payoffs)
        poor = [state for state in picks if picks[state] not in best_in(state, worth)]
        if not poor:
            break
        answering = [state for state in poor if signs[state] < 0]
        picks.update({state: best_in(state, worth)[0] for state in answering or poor})

    worth = worths(chances, payoffs)
    assert all(pick in best_in(state, worth) for state, pick in picks.items())
    shared = evenly(states, lambda state: best_in(state, worth))
    assert worths(shared, payoffs) == worth
    return shared
