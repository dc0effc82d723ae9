"""Each verdict on a small random game, against all the states of the real player."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from unittest.mock import patch

import pytest
from brute_force import TooBig, all_states, closed_loops, evenly, snapshot
from helpers import checked
from random_games import random_game

from gbdsl.analysis.ir.blocks import Fault
from gbdsl.analysis.search.goals import Verdict
from gbdsl.lint import MAX_STATES
from gbdsl.lint.case import Case
from gbdsl.lint.report import Replay
from gbdsl.program import core, lower
from gbdsl.runtime.scene import Scene


def telltale(block):
    """The same statements, but each row and option that the author wrote says its line."""
    return tuple(map(telltale_statement, block))


def telltale_statement(it):
    match it:
        case core.If(branches, otherwise):
            return core.If(tuple((test, telltale(b)) for test, b in branches), telltale(otherwise))
        case core.Loop():
            return replace(it, body=telltale(it.body))
        case core.Table():
            rows = [replace(r, body=(core.Say(sign("row", r)), *telltale(r.body))) for r in it.rows]
            return replace(it, rows=tuple(rows))
        case core.Choose():
            return replace(it, offers=tuple(replace(o, label=sign("option", o)) for o in it.offers))
        case core.ChooseSecretly(picks):
            picks = tuple(replace(p, choose=telltale_statement(p.choose)) for p in picks)
            return replace(it, picks=picks)
    return it


def sign(kind, part):
    return (f"{kind} {part.site.line if part.site else 0}",)


def with_secrets(scene, frames):
    picks = {seat: choice.index for seat, choice in scene.picks.items()}
    return *snapshot(scene, frames), repr((picks, scene.revealed))


def truth_about(program, most):
    """All that can happen, and the stages of every trap."""
    happens = set()
    offer = Scene.offer

    def noting_offer(scene, index, label, *more, **named):
        happens.add(label)
        offer(scene, index, label, *more, **named)

    stages, rules = (
        {name: replace(routine, body=telltale(routine.body)) for name, routine in group.items()}
        for group in (program.stages, program.rules)
    )
    with (
        patch.object(Scene, "say", lambda scene, text, *_, **__: happens.add(text)),
        patch("brute_force.snapshot", with_secrets),
        patch.object(Scene, "offer", noting_offer),
        patch.object(Scene, "aimed", lambda scene, label, target: label),
    ):
        states = all_states(replace(program, stages=stages, rules=rules), most=most)

    for state in states:
        happens |= {f"stage {state.stage}", f"ending {state.ending}"}
        happens |= {"win "} if state.winners else set()
        happens |= {state.key} if state.fault else set()
    return happens, {state.key[0] for loop in closed_loops(evenly(states)) for state in loop}


def check_game(model, most_states=600):
    """With the states listed, and without. Counts the questions, and those left open."""
    program = lower(model)
    happens, trapped = truth_about(program, most_states)
    cases = [Case(model, program, Replay(), MAX_STATES, None, lists) for lists in (True, False)]
    cases[0].inquiry.list_states()
    return sum((check_verdicts(case, happens, trapped) for case in cases), Counter())


def check_verdicts(case, happens, trapped):
    inquiry, replayer = case.inquiry, case.replayer

    questions = {
        f"{kind} {key if isinstance(key, str) else key.line}": subject.question
        for (kind, key), subject in case.survey.subjects.items()
    }
    for fault in inquiry.faults:
        if fault.code != "overflow":
            name = fault.code, fault.site.line
            questions[name] = questions.get(name, frozenset()) | {fault}
    inquiry.ask(list(questions.values()))

    verdicts = {name: inquiry.verdict(question) for name, question in questions.items()}
    for name, verdict in verdicts.items():
        truth = Verdict.SHOWN if name in happens else Verdict.PROVED
        assert verdict in (truth, Verdict.UNDECIDED), (name, verdict)
    assert {each for each in happens if isinstance(each, tuple)} <= set(questions)

    for goal, witness in list(inquiry.shown.items()):
        if isinstance(goal, Fault):
            assert replayer.to_fault(witness.playthrough(), goal)
        elif isinstance(goal, core.End):
            assert replayer.to_ending(witness.playthrough(), goal.ending)
        elif isinstance(goal, str):
            assert replayer.to_stage(witness.playthrough(), goal)

    traps, doubts = inquiry.traps()
    told = {stage for trap in traps for stage in trap.stages}
    assert all(replayer.into_trap(trap) for trap in traps)
    assert told <= trapped <= told.union(*doubts), (told, trapped, doubts)
    undecided = len(doubts) + list(verdicts.values()).count(Verdict.UNDECIDED)
    return Counter(questions=len(verdicts) + 1, undecided=undecided)


@pytest.mark.parametrize("extras", [False, True])
def test_every_verdict_is_true_and_every_witness_replays(extras):
    tally = Counter()
    for seed in range(16):
        model = checked(random_game(seed, faults=True, extras=extras))
        with suppress(TooBig):
            tally += check_game(model, 200) if model.sound else Counter()
    assert tally["questions"] > 60
    assert tally["undecided"] == 0
