"""The cards on how games come out: who wins, and what skill and the first move are worth."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from gbdsl.analysis.results import Odds, Sample
from gbdsl.analysis.simulate import DEVIATIONS
from gbdsl.balance.figures import Figure, method_of
from gbdsl.balance.measuring import Result
from gbdsl.balance.numbers import amount, percent, points
from gbdsl.balance.report.card import (
    EVEN,
    POLICY_COLOURS,
    SERIES,
    Bar,
    Card,
    Colour,
    mixed_method,
    once_in,
)
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.names import capital, place_name, quoted
from gbdsl.balance.report.plays import Play
from gbdsl.diagnostics.phrases import counted, listed

MOST_BARS = 14
# For all the sides together.
GAMES_HEAD_TO_HEAD = 20_000
ENDING_COLOURS: dict[str, Colour] = {"win": "green", "lose": "slate", "end": "grey"}
COLOUR_MEANINGS = {
    "green": "Green endings have a winner.",
    "slate": "Dark endings are losses.",
    "grey": "Pale endings have no winner.",
}


def wins_card(findings: Findings) -> Card:
    sides = {name: f"p{seat}" for name, seat in findings.subject.sides.items()}
    results = {play.policy: play.result for play in findings.plays}
    card = Card("wins", "Who wins", _method(findings))
    groups = {f"with {policy} play": _win_bars(each, sides) for policy, each in results.items()}
    if not any(bars[-1].value for bars in groups.values()):
        groups = {heading: bars[:-1] for heading, bars in groups.items()}
    card.bars = groups

    card.answer = _who_wins(findings.main.result, sides)
    for play in findings.plays:
        if play is not findings.main and any(play.result.wins.values()):
            other = _who_wins(play.result, sides)
            lead_in = f"With {play.policy} play, {other[0].lower()}{other[1:]}"
            card.answer += " " + (other if len(sides) == 1 else lead_in)

    card.data = {policy: dict(result.wins) for policy, result in results.items()}
    card.rows = [["", *groups]]
    for bars in zip(*groups.values(), strict=True):
        card.rows.append([bars[0].name, *(percent(bar.value, 3) for bar in bars)])
    return card


def _method(findings: Findings) -> str:
    return mixed_method([method_of(play.result) for play in findings.plays])


def _win_bars(result: Result, sides: dict[str, str]) -> list[Bar]:
    bars = [
        _share_bar("wins" if len(sides) == 1 else f"{name} wins", Figure("wins", seat), result, hue)
        for (name, seat), hue in zip(sides.items(), SERIES, strict=False)
    ]
    rest = 1 - sum(bar.value for bar in bars)
    rest = rest if rest > 1e-9 else 0.0
    name = "does not win" if len(sides) == 1 else "no winner"
    return [*bars, Bar(name, rest, percent(rest), "grey")]


def _share_bar(name: str, figure: Figure, result: Result, colour: Colour) -> Bar:
    share = figure.of(result) or 0.0
    text = percent(share) if share else "never" if isinstance(result, Odds) else "not seen"
    if share and figure.margin(result) >= 0.0005:
        text += f" ±{figure.margin(result) * 100:.1f}"
    return Bar(name, share, text, colour)


def _who_wins(result: Result, sides: dict[str, str]) -> str:
    shares = {name: result.wins[seat] for name, seat in sides.items()}
    first, last = max(shares, key=shares.__getitem__), min(shares, key=shares.__getitem__)
    if not shares[first]:
        exact = isinstance(result, Odds)
        return f"Nobody wins with {result.policy} play." if exact else "Nobody won a sampled game."
    if len(sides) == 1:
        return f"{result.policy.capitalize()} play wins {percent(shares[first])} of games."

    noise = sum(Figure("wins", sides[name]).margin(result) for name in (first, last))
    lead = shares[first] - shares[last]
    if lead > max(EVEN, noise):
        verdict = f"{first} has {'the edge' if lead < 0.1 else 'a clear advantage'}"
        answer = f"{verdict}, winning {percent(shares[first])} to {last}’s {percent(shares[last])}."
    elif noise > 4 * EVEN:
        answer = "This sample is too small to tell the sides apart."
    else:
        mean = sum(shares.values()) / len(shares)
        about = "" if lead < 0.0005 and isinstance(result, Odds) else "about "
        answer = f"The sides are even: each wins {about}{percent(mean)} of games."

    rest = 1 - sum(shares.values())
    return answer + (f" {percent(rest)} have no winner." if rest > 0.05 else "")


def skill_card(findings: Findings) -> Card:
    card = Card("skill", "How much skill matters", _method(findings))
    strong, subject = findings.strong, findings.subject
    if strong is None:
        card.answer = "Players meet no choice: the dice decide everything."
        card.data = {"gain": 0.0}
        return card

    name = f"{strong.policy} play"
    if len(subject.sides) == 1:
        before, after = (play.result.wins["p1"] for play in findings.plays)
        card.answer = (
            f"{capital(name)} wins {percent(after)}, where random play wins {percent(before)}."
        )
    else:
        card.method = "sampled"
        seats = subject.sides.values()
        before = sum(findings.random.result.wins[f"p{seat}"] for seat in seats) / len(seats)
        after = sum(_against_random(strong, seat) for seat in seats) / len(seats)
        card.answer = (
            f"Against random play, {name} wins {percent(after)} of games, "
            f"where random play itself wins {percent(before)}."
        )
        card.notes.append("Each side has the skill in turn, and the others pick at random.")

    gain = after - before
    size = "hardly matters" if gain < 0.02 else "matters a little" if gain < 0.1 else "matters"
    card.answer = f"Skill {size}{' a lot' * (gain >= 0.25)}. {card.answer}"
    card.data = {"random": before, strong.policy: after, "gain": gain}
    card.bars = {
        "": [
            Bar("random play", before, percent(before), POLICY_COLOURS["random"]),
            Bar(name, after, percent(after), POLICY_COLOURS[strong.policy]),
        ]
    }
    return card


def _against_random(strong: Play, seat: int) -> float:
    teams = strong.subject.teams
    own = strong.players.policies[0]
    policies = tuple(own if team == teams[seat] else "random" for team in teams.values())
    games = min(strong.subject.method.games, GAMES_HEAD_TO_HEAD // len(strong.subject.sides))
    return strong.sample_of(
        strong.players._replace(policies=policies), strong.affordable(games, 1)
    ).wins[f"p{seat}"]


def first_mover_card(findings: Findings) -> Card:
    card = Card("first_mover", "The first move", "sampled")
    games = findings.random.games
    if games.choices.any() and not games.first_movers.any():
        card.method, card.answer = "", "Nobody moves first: every choice is made in secret."
        return card

    others = "second mover" if len(findings.subject.sides) == 2 else "each other side"
    groups, sentences = {}, []
    for play in findings.plays:
        first, other, margin = _first_mover(play)
        edge = first - other
        card.data[play.policy] = {
            "wins": first,
            "other_wins": other,
            "edge": edge,
            "margin": margin,
        }
        groups[f"with {play.policy} play"] = [
            Bar("first mover wins", first, percent(first)),
            Bar(f"{others} wins", other, percent(other), "orange"),
        ]
        worth = "about as often"
        if abs(edge) > max(margin, EVEN):
            worth = f"{points(abs(edge))[1:]} points {'more' if edge > 0 else 'less'} often"
        sentences.append(f"{worth} with {play.policy} play")
    card.answer = f"The first mover wins {', and '.join(sentences)}."
    card.bars = groups
    card.notes.append(
        "The first mover is whoever makes the first choice that is not secret, or else p1. "
        "The edge is their chance to win "
        "less that of each other side. If one seat always moves first, "
        "the edge takes in whatever else sets that seat apart."
    )
    return card


def _first_mover(play: Play) -> tuple[float, float, float]:
    """Their share of the wins, that of each other side, and the margin of the difference."""
    games, team_of = play.games, play.watcher.team_of
    won = team_of[games.winners] == team_of[np.maximum(games.first_movers, 1)]
    lost = ((games.winners > 0) & ~won) / (len(play.subject.sides) - 1)
    margin = DEVIATIONS * float((won - lost).std()) / sqrt(len(won))
    return float(won.mean()), float(lost.mean()), margin


def endings_card(findings: Findings) -> Card:
    result = findings.main.result
    card = Card("endings", "Endings", _method(findings))
    bars = _ending_bars(findings, result)
    met = sorted((bar for bar in bars if bar.value), key=lambda bar: -bar.value)
    if not met:
        card.answer = "No game ever ends." if isinstance(result, Odds) else "No sampled game ended."
    elif len(met) == 1:
        card.answer = f"Every game that ends does so with {quoted(met[0].name)}."
    elif met[0].value - met[-1].value < 1e-9:
        card.answer = f"{len(met)} endings are equally likely, at {percent(met[0].value)} each."
    else:
        rarest = met[-1].value
        rarity = percent(rarest) if rarest >= 0.01 else f"about 1 in {once_in(rarest)}"
        card.answer = (
            f"The commonest ending is {quoted(met[0].name)} ({percent(met[0].value)}), "
            f"and the rarest is {quoted(met[-1].name)} ({rarity})."
        )
    for bar in _unfinished_bars(result) if met else ():
        fate = "never end" if isinstance(result, Odds) else "were cut off at the step limit"
        card.answer += f" {percent(bar.value)} of games {fate}."

    missed = [quoted(bar.name) for bar in bars if not bar.value]
    card.notes = [f"{_never(result)}: {listed(missed)}."] if missed else []
    colours = {bar.colour for bar in met}
    card.notes += [words for hue, words in COLOUR_MEANINGS.items() if {hue} < colours]

    columns = {play.policy: _ending_bars(findings, play.result) for play in findings.plays}
    card.bars = {
        f"with {play.policy} play": _commonest_and_rarest(
            [bar for bar in columns[play.policy] if bar.value] + _unfinished_bars(play.result)
        )
        for play in findings.plays
    }
    card.data = {play.policy: dict(play.result.endings) for play in findings.plays}
    card.rows = [["ending", *(f"{policy} play" for policy in columns)]]
    for row in zip(*columns.values(), strict=True):
        card.rows.append([row[0].name, *(percent(bar.value, 3) for bar in row)])
    return card


def _ending_bars(findings: Findings, result: Result) -> list[Bar]:
    bars = []
    for name in result.endings:
        ending = findings.subject.model.endings[name][0]
        # Of two sides, one's loss is the other's win.
        is_win = len(findings.subject.sides) == 2 and ending.outcome == "lose"
        colour = ENDING_COLOURS["win" if is_win else ending.outcome]
        bars.append(_share_bar(ending.name.written, Figure("endings", name), result, colour))
    return bars


def _unfinished_bars(result: Result) -> list[Bar]:
    figures = Figure("never_ends"), Figure("cut_off")
    return [_share_bar(each.label, each, result, "orange") for each in figures if each.of(result)]


def _never(result: Result) -> str:
    if isinstance(result, Sample):
        return f"Not seen in {counted(result.games, 'game')} of {result.policy} play"
    return f"Never reached with {result.policy} play"


def _commonest_and_rarest(bars: Sequence[Bar]) -> list[Bar]:
    ranked = sorted(bars, key=lambda bar: -bar.value)
    if len(ranked) <= MOST_BARS:
        return ranked
    between = Bar(f"({len(ranked) - MOST_BARS:,} more)", 0.0, "")
    return [*ranked[: MOST_BARS // 2], between, *ranked[-MOST_BARS // 2 :]]


def stages_card(findings: Findings) -> Card:
    names, result = findings.subject.names, findings.main.result
    card = Card("stages", "Stages", _method(findings))
    seen = {name: mean for name, mean in result.visits.items() if mean}
    bars = _commonest_and_rarest(
        [
            Bar(names.stage(name), n, amount(n) if n >= 0.1 else f"once in {once_in(n)} games")
            for name, n in seen.items()
        ]
    )
    endless = [quoted(names.stage(name)) for name, mean in result.visits.items() if mean is None]
    if endless:
        card.answer = f"Play can go round {listed(endless, most=3)} for ever."
    else:
        card.answer = f"{quoted(bars[0].name)} is seen most, {amount(bars[0].value)} times a game."
        if bars[-1].value < 0.5:
            card.answer += (
                f" {quoted(bars[-1].name)} comes up once in {once_in(bars[-1].value)} games."
            )
    card.bars = {f"mean visits in a game of {result.policy} play": bars} if bars else {}

    unseen = [quoted(names.stage(name)) for name in result.unseen_stages]
    if unseen:
        card.notes.append(f"{_never(result)}: {listed(unseen)}.")
    missed_rows = [place_name(row) for row in findings.main.sample.unseen_rows]
    if missed_rows:
        card.notes.append(f"Table rows that no sampled game rolled: {listed(missed_rows, most=5)}.")

    card.rows = [["stage", *(f"{play.policy} play" for play in findings.plays)]]
    for name in result.visits:
        means = (play.result.visits[name] for play in findings.plays)
        cells = ("endless" if mean is None else f"{mean:.4g}" for mean in means)
        card.rows.append([names.stage(name), *cells])
    card.data = {
        play.policy: [
            {**names.stage_json(name), "visits": mean} for name, mean in play.result.visits.items()
        ]
        for play in findings.plays
    }
    return card
