"""The card on where readers lose, by the stage or fight that did it."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from gbdsl.analysis.ir.blocks import Chance, Choose, End, Roll
from gbdsl.balance.numbers import percent
from gbdsl.balance.report.card import POLICY_COLOURS, Bar, Card
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.names import Names, capital, quoted
from gbdsl.balance.report.plays import Play
from gbdsl.diagnostics.phrases import listed
from gbdsl.program import core

MOST_CAUSES = 8


class Cause(NamedTuple):
    stage: str
    # The monster, if the last draw or choice was in a fight; else, with several sides, the rule.
    fight: str
    rule: str


def deaths_card(findings: Findings) -> Card:
    subject = findings.subject
    is_solo = len(subject.sides) == 1
    card = Card("deaths", "Where readers die" if is_solo else "Where games are lost", "sampled")
    card.data = {play.policy: _causes(play) for play in findings.plays}
    card.bars = {
        f"with {policy} play": [
            Bar(each["name"], each["share"], percent(each["share"]), POLICY_COLOURS[policy])
            for each in causes[:MOST_CAUSES]
        ]
        for policy, causes in card.data.items()
        if causes
    }

    sentences = []
    for policy, causes in card.data.items():
        worst = [f"{quoted(each['name'])}, {percent(each['share'])}" for each in causes[:3]]
        if not causes:
            sentences.append(f"No game of {policy} play was lost.")
        elif sentences:
            sentences.append(f"With {policy} play it is {worst[0]}.")
        else:
            verb = "is undone most by" if is_solo else "is decided most in"
            sentences.append(f"{capital(policy)} play {verb} {'; '.join(worst)}.")
    card.answer = " ".join(sentences)
    card.notes.append(
        "Shares of all games. Where several ways lead to a last stage, the one before it counts."
    )

    rows = [
        [each["name"], policy, percent(each["share"], 2), listed(list(each["endings"]))]
        for policy, causes in card.data.items()
        for each in causes
    ]
    card.rows = [["cause", "play", "share of games", "ending"], *rows] if rows else []
    return card


def _causes(play: Play) -> list[dict[str, Any]]:
    """The deadliest first. A monster is one cause, wherever it is fought."""
    games, names, plan = play.games, play.subject.names, play.watcher.plan
    passive, shared = _closing_stages(plan.program)
    columns = games.halted, games.last_events, games.stages_since, games.last_stages
    is_solo = len(play.subject.sides) == 1
    decided = games.ended & ((games.winners == 0) if is_solo else (games.winners > 0))
    ways, counts = np.unique(np.column_stack(columns)[decided], axis=0, return_counts=True)

    stages: dict[Cause, Counter[str]] = defaultdict(Counter)
    endings: dict[Cause, Counter[str]] = defaultdict(Counter)
    for (halted, last_event, since, *marks), count in zip(
        ways.tolist(), counts.tolist(), strict=True
    ):
        end, event = plan.flat.blocks[halted].event, plan.flat.blocks[last_event].event
        assert isinstance(end, End)
        ending = end.statement.ending
        if is_solo and play.subject.model.endings[ending][0].outcome != "lose":
            continue
        path = [str(plan.marked[mark]) for mark in marks if mark >= 0]
        back = _steps_back(path, passive, shared)
        calls = event.calls if since == back and isinstance(event, Roll | Chance | Choose) else ()
        fight, stage = names.fight(calls), names.key(path[back])
        cause = Cause("" if fight else stage, fight, "" if fight or is_solo else names.rule(calls))
        stages[cause][stage] += count
        endings[cause][ending] += count

    total = len(games.ended)
    return [
        {
            "name": _name(names, cause, stages[cause]),
            "fight": cause.fight or None,
            "rule": cause.rule or None,
            **names.stage_json(stages[cause].most_common(1)[0][0]),
            "share": endings[cause].total() / total,
            "endings": {name: count / total for name, count in endings[cause].most_common()},
        }
        for cause in sorted(stages, key=lambda cause: -stages[cause].total())
    ]


def _name(names: Names, cause: Cause, stages: Counter[str]) -> str:
    if not cause.fight:
        return cause.rule or names.stage(cause.stage)
    sections = [names.sections[key] for key, _ in stages.most_common() if key in names.sections]
    where = f" (section{'s' * (len(sections) > 1)} {listed(sections, most=3)})"
    return cause.fight + (where if sections else "")


def _closing_stages(program: core.Program) -> tuple[set[str], set[str]]:
    """The stages that only tell and lead on; and those to which several places jump."""
    doing = core.Assign | core.Roll | core.Chance | core.Choose | core.ChooseSecretly | core.Call
    passive = {
        name
        for name, stage in program.stages.items()
        if not any(isinstance(each, doing) for each in core.walk(stage.body))
    }
    ways_in: Counter[str] = Counter()
    # A jump in a rule can be made from wherever the rule is used.
    for routines, weight in ((program.stages, 1), (program.rules, 2)):
        for routine in routines.values():
            targets = {
                each.stage for each in core.walk(routine.body) if isinstance(each, core.GoTo)
            }
            ways_in.update(dict.fromkeys(targets, weight))
    return passive, {name for name, count in ways_in.items() if count > 1}


def _steps_back(path: list[str], passive: set[str], shared: set[str]) -> int:
    """Which of the last stages, the latest first, is to blame."""
    back = 0
    for index, stage in enumerate(path[:-1]):
        if stage not in passive:
            break
        if stage in shared:
            back = index + 1
    return back
