"""Search and proof on numbers that range too far for brute force, against the listed states."""

import random
from collections import Counter

from helpers import checked

from gbdsl.analysis.prove.inquiry import Inquiry
from gbdsl.analysis.search.goals import Verdict
from gbdsl.lint.survey import Survey
from gbdsl.program import lower, settings_for

STAGES = "abcd"


def counting_game(seed):
    """Counters with far bounds or none, in loops that they may or may not end."""
    rng = random.Random(seed)
    pick = rng.choice

    def stat():
        return pick(["x", "x", "y", "foe.y"])

    def test():
        compared = f"{stat()} {pick(['<', '>', '>=', '==', '!='])} {pick([0, 1, 3, 8, stat()])}"
        return pick([compared, compared, f"{compared} {pick(['and', 'or not'])} lit", "lit"])

    def change():
        amount = pick(["1", "1", "2", "d3", "d2 - 1", "min(y, 2)", "x / 2"])
        return pick(
            [f"{stat()} {pick(['+=', '-=', '-=', '='])} {amount}"] * 4 + ["lit = x > 2", "pass"]
        )

    def leave():
        return pick([f"-> {pick(STAGES)}"] * 5 + [f"win end_{rng.randrange(3)}"])

    def lines():
        return pick(
            [
                [change()],
                [f"if {test()}: {pick([change, leave])()}"],
                [f"while {test()}: {change()}"],
                [f"while {test()}:", f"  chance 50%: {change()}", f"  else: {change()}"],
                ["choose:", f'  "One" if {test()}: {leave()}', f'  "Two": {change()}'],
            ]
        )

    text = ['game "Counting"', "players 2", "shared flag lit"]
    text.append(f"shared stat x = {pick([0, 5, 350])}{pick(['', ' in 0..400', ' in -400..400'])}")
    text.append(f"stat y = {pick([0, 4])} in {pick(['0..4', '-2..9'])}")
    for stage in STAGES:
        body = [line for _ in range(rng.randint(1, 3)) for line in lines()]
        text += [f"stage {stage}:", *(f"  {line}" for line in [*body, leave()])]
    return "\n".join(text) + "\n"


def check_counting_game(seed):
    program = lower(checked(counting_game(seed)))
    game = program, settings_for(program), program.start
    listed, unlisted = Inquiry(*game, 50_000), Inquiry(*game, 50_000, lists=False)
    questions = [subject.question for subject in Survey(program).subjects.values()]
    listed.list_states()
    unlisted.ask(questions)

    for question in questions:
        verdicts = {listed.verdict(question), unlisted.verdict(question)}
        assert verdicts != {Verdict.PROVED, Verdict.SHOWN}

    traps, doubts = unlisted.traps()
    told = {stage for trap in traps for stage in trap.stages}
    if listed.is_complete:
        trapped = {stage for trap in listed.traps()[0] for stage in trap.stages}
        assert told <= trapped <= told.union(*doubts)

    left = [each for each in questions if unlisted.verdict(each) is Verdict.UNDECIDED]
    return Counter(questions=len(questions) + 1, undecided=len(left) + bool(doubts))


def test_most_questions_are_decided_and_none_against_the_listed_states():
    tally = sum(map(check_counting_game, range(14)), Counter())
    assert tally["undecided"] <= 0.05 * tally["questions"]
