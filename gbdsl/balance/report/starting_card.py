"""The card on how the stats that are rolled at the start change the chance to win."""

from typing import Any

import numpy as np

from gbdsl.analysis.ir.slot_sets import has_slot
from gbdsl.analysis.simulate import wilson_interval
from gbdsl.balance.numbers import percent, round_step
from gbdsl.balance.report.card import Card, Table
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.names import quoted
from gbdsl.balance.report.plays import Play

MOST_ROWS = 12
MOST_TABLES = 6

Rows = list[dict[str, Any]]


def starting_stats_card(findings: Findings) -> Card:
    card = Card("starting_stats", "The chance to win by starting stats", "sampled")
    subject, random = findings.subject, findings.random
    plan = random.watcher.plan
    live = plan.kept[plan.flat.stages[subject.start].number].live

    # By a stat's name: its label, and for each policy its rows.
    stats: dict[str, tuple[str, dict[str, Rows]]] = {}
    for column, variable in enumerate(subject.stats):
        values = random.games.starting_values[:, column]
        if has_slot(live, plan.flat.variables[variable]) and values.min() < values.max():
            lowest, spread = int(values.min()), int(np.ptp(values)) + 1
            width = round_step(spread / MOST_ROWS) if variable.kind == "number" else 1
            rows = {play.policy: _rows(play, column, lowest, width) for play in findings.plays}
            stats[variable.name] = subject.model.label(subject.model.names[variable.name]), rows

    card.data = {
        play.policy: {name: rows[play.policy] for name, (_, rows) in stats.items()}
        for play in findings.plays
    }
    if not stats:
        card.method, card.answer = "", "No stat that can change the odds is rolled at the start."
        return card

    policy = findings.main.policy
    ranked = sorted(stats.values(), key=lambda stat: -_clear_gap(stat[1][policy]))
    card.tables = [_table(*stat) for stat in ranked[:MOST_TABLES]]
    label, rows = ranked[0]
    if _clear_gap(rows[policy]) <= 0:
        card.answer = f"No starting stat makes a clear difference with {policy} play."
    else:
        card.answer = (
            f"Of the starting stats, {quoted(label)} matters most: "
            + "; ".join(
                f"{policy} play wins {percent(each[0]['wins'], 0)} of games at {each[0]['value']} "
                f"and {percent(each[-1]['wins'], 0)} at {each[-1]['value']}"
                for policy, each in rows.items()
            )
            + "."
        )
    if len(subject.teams) > 1:
        card.notes.append("The stats and the wins are those of p1.")
    return card


def _rows(play: Play, column: int, lowest: int, width: int) -> Rows:
    variable, names = play.subject.stats[column], play.subject.names
    values, won = play.games.starting_values[:, column], play.won_by(1)
    firsts, groups = np.unique(values - (values - lowest) % width, return_inverse=True)
    return [
        {
            "value": names.value(variable, first) + (f" to {first + width - 1}" * (width > 1)),
            "share": games / len(won),
            "wins": wins / games,
            "interval": list(wilson_interval(wins, games)),
        }
        for first, games, wins in zip(
            firsts.tolist(),
            np.bincount(groups).tolist(),
            np.bincount(groups, won).tolist(),
            strict=True,
        )
    ]


def _clear_gap(rows: Rows) -> float:
    """Between the best and the worst value, after taking off both margins."""
    lows, highs = zip(*(row["interval"] for row in rows), strict=True)
    return float(max(lows) - min(highs))


def _table(label: str, by_policy: dict[str, Rows]) -> Table:
    wins = [{row["value"]: row["wins"] for row in rows} for rows in by_policy.values()]
    table = [[label, "rolled", *(f"{policy} play wins" for policy in by_policy)]]
    for row in by_policy["random"]:
        value = row["value"]
        cells = (percent(each[value]) if value in each else "" for each in wins)
        table.append([value, percent(row["share"]), *cells])
    return Table("", table)
