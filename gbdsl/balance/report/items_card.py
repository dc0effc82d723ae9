"""The card on what each item is worth: the same games are played again without it."""

from math import sqrt

from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import NO_SLOTS, has_slot
from gbdsl.analysis.simulate import DEVIATIONS
from gbdsl.balance.numbers import points
from gbdsl.balance.report.card import Card, Table
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.names import quoted
from gbdsl.balance.report.plays import Play
from gbdsl.diagnostics.phrases import listed
from gbdsl.syntax import declarations as decl

# For all the items together, in the watcher's units.
EFFORT = 45_000_000


def items_card(findings: Findings) -> Card:
    subject, flat = findings.subject, findings.random.players.flat
    card = Card("items", "Items", "sampled", data={"items": []})
    slots = {variable.name: (variable, first) for variable, first in flat.variables.items()}
    grouped = {name.key for group in subject.model.declared(decl.Group) for name in group.members}
    things = [
        each
        for each in subject.model.things
        if each.name.key in slots and (each.word != "flag" or each.name.key in grouped)
    ]
    if not things:
        card.method, card.answer = "", "This game has no items."
        return card

    live = NO_SLOTS
    for kept in Plan(subject.program, flat, ()).kept.values():
        live |= kept.live
        for store in kept.stores:
            live |= store.target.may_be
    # A solved policy knows only the states that the real game has.
    plays = [play for play in findings.plays if play.players.guide is None]
    rows = [["item", *(f"{play.policy} play" for play in plays)]]
    for thing in things:
        variable, slot = slots[thing.name.key]
        seats = range(subject.program.seats if variable.scope == "player" else 1)
        is_read = any(has_slot(live, slot + seat) for seat in seats)
        worths = {
            play.policy: _worth(play, slot, play.effort(EFFORT) // len(things))
            for play in (plays if is_read else ())
        }
        is_clear = any(abs(each["worth"]) > each["margin"] for each in worths.values())
        verdict = "matters" if is_clear else "unclear" if is_read else "never matters"
        label = subject.model.label(thing)
        card.data["items"].append(
            {"item": thing.name.key, "label": label, "verdict": verdict, **worths}
        )

    def size(item: dict[str, dict[str, float]]) -> float:
        return max(item[play.policy]["worth"] if play.policy in item else -2 for play in plays)

    items = card.data["items"] = sorted(card.data["items"], key=size, reverse=True)
    for item in items:
        rows.append([item["label"], *(_cell(item.get(play.policy)) for play in plays)])
    card.tables = [Table("points of the chance to win that each adds", rows)]

    def labels(verdict: str) -> list[str]:
        return [quoted(item["label"]) for item in items if item["verdict"] == verdict]

    never, unclear = labels("never matters"), labels("unclear")
    sentences = []
    if items[0]["verdict"] == "matters" and size(items[0]) > 0:
        best = f"{quoted(items[0]['label'])} is worth most: {points(size(items[0]))[1:]} points."
        sentences.append(best)
    if never:
        sentences.append(f"{listed(never)} never change{'s' * (len(never) == 1)} the odds.")
    if unclear:
        sentences.append(f"{listed(unclear, most=5)} made no clear difference.")
    card.answer = " ".join(sentences) or "Every item changes the odds, and none for the better."
    whose = "p1" if len(subject.teams) > 1 else "the reader"
    card.notes.append(
        f"The same games are played again on the same dice, with {whose} losing the item as soon "
        "as it is gained. “Never” is proved: nothing that decides a game reads the item."
    )
    return card


def _worth(play: Play, slot: int, effort: int) -> dict[str, float]:
    team_of = play.watcher.team_of
    won_without = team_of[play.watcher.winners_without(slot, effort)] == team_of[1]
    gains = play.won_by(1)[: len(won_without)].astype(int) - won_without
    # A difference that never came up may still be about this likely.
    margin = max(DEVIATIONS * float(gains.std()) / sqrt(len(gains)), 3 / len(gains))
    return {"worth": float(gains.mean()), "margin": margin}


def _cell(found: dict[str, float] | None) -> str:
    return "never" if found is None else f"{points(found['worth'])} ±{found['margin'] * 100:.1f}"
