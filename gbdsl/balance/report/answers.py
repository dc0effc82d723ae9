"""Puts the report's questions to a game. The page and the JSON are both made from the answers."""

from dataclasses import dataclass
from typing import Any

from gbdsl.analysis.results import Odds
from gbdsl.balance.figures import how_found, result_json
from gbdsl.balance.report import outcome_cards, reading_cards
from gbdsl.balance.report.card import Card
from gbdsl.balance.report.choices_card import choice_cards
from gbdsl.balance.report.deaths_card import deaths_card
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.items_card import items_card
from gbdsl.balance.report.names import quoted
from gbdsl.balance.report.starting_card import starting_stats_card
from gbdsl.balance.report.sweep_card import sweep_card
from gbdsl.balance.report.walkthrough import walkthrough_card
from gbdsl.balance.setups import setup_warnings
from gbdsl.diagnostics.phrases import counted


@dataclass(frozen=True)
class Report:
    title: str
    # What was measured and how, and what should make a reader wary of it.
    conditions: list[str]
    warnings: list[str]
    cards: list[Card]
    # For each policy, what `odds` or `simulate` gives.
    results: dict[str, dict[str, Any]]

    def as_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "policies": list(self.results),
            "conditions": self.conditions,
            "warnings": self.warnings,
            **{card.name: card.as_json() for card in self.cards},
            "results": self.results,
        }


def answered(findings: Findings) -> Report:
    subject = findings.subject
    cards = [
        outcome_cards.wins_card(findings),
        outcome_cards.skill_card(findings),
        *([outcome_cards.first_mover_card(findings)] if len(subject.sides) > 1 else []),
        deaths_card(findings),
        starting_stats_card(findings),
        reading_cards.length_card(findings),
        reading_cards.text_seen_card(findings),
        outcome_cards.endings_card(findings),
        items_card(findings),
        *([sweep_card(findings, findings.sweep)] if findings.sweep else []),
        outcome_cards.stages_card(findings),
        *choice_cards(findings),
        walkthrough_card(findings.plays[-1]),
    ]
    start = None if subject.start == subject.program.start else subject.start
    mistakes = setup_warnings(subject.program, findings.given, start)
    mistakes += findings.sweep.warnings if findings.sweep else []
    warnings = [each.message for each in mistakes]
    if findings.plays[-1].result.reads_hidden:
        warnings += findings.plays[-1].result.caveats
    results = {play.policy: result_json(play.result) for play in findings.plays}
    conditions = [each for each in _conditions(findings) if each not in warnings]
    return Report(subject.model.title, conditions, list(dict.fromkeys(warnings)), cards, results)


def _conditions(findings: Findings) -> list[str]:
    subject, random = findings.subject, findings.random.result
    sentences = [line for play in findings.plays for line in how_found([play.result]).splitlines()]
    if isinstance(random, Odds):
        sentences.append(f"The game has {counted(random.states, 'state')}.")
    sentences.append("Random play picks evenly among the options on offer.")
    if findings.given:
        given = ", ".join(f"{name}={value}" for name, value in findings.given.items())
        sentences.append(f"Settings: {given}.")
    if subject.start != subject.model.start:
        sentences.append(f"Play starts at {quoted(subject.names.stage(subject.start))}.")
    return [*sentences, f"Samples use the seed {subject.method.seed}."]
