"""The cards on what a playthrough is like: how long it is, and how much of the text it shows."""

from collections import defaultdict
from math import gcd

import numpy as np

from gbdsl.analysis.results import Sample
from gbdsl.analysis.watch.watcher import Ints
from gbdsl.balance.numbers import percent, round_step
from gbdsl.balance.report.card import POLICY_COLOURS, Bar, Card, Histogram, Table
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.plays import Play
from gbdsl.diagnostics.phrases import counted

MOST_BINS = 50
WORDS_A_MINUTE = 200
READINGS = (1, 3, 10)


def length_card(findings: Findings) -> Card:
    card = Card("length", "Length", "sampled")
    plays = [play for play in findings.plays if play.games.ended.any()]
    if findings.main not in plays:
        card.answer = "No sampled game came to an end."
        return card

    card.data = {play.policy: _lengths(play) for play in plays}
    rows = [["a typical game", *(f"{play.policy} play" for play in plays)]]
    is_solo = len(findings.subject.teams) == 1
    for measure in ("stages", "turns", *(() if is_solo else ("choices",)), "words"):
        rows.append([measure, *(_spread(lengths[measure]) for lengths in card.data.values())])
    card.tables = [Table("", rows)]

    sample = findings.main.sample
    typical = "Of the games that end, a typical one" if sample.cut_off > 0.01 else "A typical game"
    card.answer = f"{typical} lasts {_in_words(card.data[findings.main.policy])}."
    for play in plays:
        if play is not findings.main:
            card.answer += f" With {play.policy} play it is {_in_words(card.data[play.policy])}."

    turn = "a choice" if is_solo else "a run of play by one player"
    minutes = card.data[plays[-1].policy]["words"]["median"] / WORDS_A_MINUTE
    card.notes.append(f"Nine games in ten fall within the brackets. A turn is {turn}.")
    if minutes >= 1.5:
        card.notes.append(
            f"At {WORDS_A_MINUTE} words a minute, {plays[-1].policy} play is "
            f"{minutes:,.0f} minutes of reading."
        )
    if sample.cut_off:
        card.notes.append(f"{percent(sample.cut_off)} were cut off at the step limit.")
    if sample.lengths:
        _add_histogram(card, sample, card.data[findings.main.policy]["stages"]["median"])
    return card


def _lengths(play: Play) -> dict[str, dict[str, float]]:
    games = play.games
    turns = games.choices if len(play.subject.teams) == 1 else games.turns
    measures = {
        "stages": games.stages,
        "turns": turns,
        "choices": games.choices,
        "words": games.words,
    }
    return {name: _summary(counts[games.ended]) for name, counts in measures.items()}


def _summary(counts: Ints) -> dict[str, float]:
    low, median, high = np.quantile(counts, (0.05, 0.5, 0.95), method="inverted_cdf").tolist()
    return {"mean": float(counts.mean()), "median": median, "low": low, "high": high}


def _spread(summary: dict[str, float]) -> str:
    middle = f"{summary['median']:,}"
    is_fixed = summary["low"] == summary["high"]
    return middle if is_fixed else f"{middle} ({summary['low']:,} to {summary['high']:,})"


def _in_words(lengths: dict[str, dict[str, float]]) -> str:
    stages, turns, words = (int(lengths[each]["median"]) for each in ("stages", "turns", "words"))
    return f"{counted(stages, 'stage')}, {counted(turns, 'turn')} and {counted(words, 'word')}"


def _add_histogram(card: Card, sample: Sample, median: int) -> None:
    shortest, longest = min(sample.lengths), max(sample.lengths)
    tail = sample.length_at(0.995) or 0
    card.notes.append(
        f"Of {counted(sample.games, 'game')}, the longest took {counted(longest, 'stage')}."
    )
    if shortest == longest:
        return

    # Where a turn takes two stages, bins of five would be now fuller and now emptier.
    stride = gcd(*(length - shortest for length in sample.lengths))
    width = stride * round_step((tail - shortest + 1) / stride / MOST_BINS)
    shares: dict[int, float] = defaultdict(float)
    for length, games in sample.lengths.items():
        first = length - (length - shortest) % width
        if first <= tail:
            shares[first] += games / sample.games

    card.rows = [["stages", "share of games"]]
    for first, share in shares.items():
        span = f"{first}–{first + width - stride}" if width > stride else str(first)
        card.rows.append([span, percent(share, 2)])
    middles = {first + (width - stride) / 2: share for first, share in shares.items()}
    card.chart = Histogram(middles, width, median, f"stages in a game of {sample.policy} play")


def text_seen_card(findings: Findings) -> Card:
    card = Card("text_seen", "How much of the text is seen", "sampled")
    words = np.array(findings.random.watcher.texts.words)
    total = int(words.sum())
    card.data["words"] = total
    if total == 0:
        card.method, card.answer = "", "This game has no text to read."
        return card

    groups = {}
    for play in findings.plays:
        missed = 1 - play.watcher.chances_to_be_read()
        shares = {n: float(words @ (1 - missed**n)) / total for n in READINGS}
        card.data[play.policy] = {str(readings): share for readings, share in shares.items()}
        groups[f"with {play.policy} play"] = [
            Bar(counted(n, "playthrough"), share, percent(share, 0), POLICY_COLOURS[play.policy])
            for n, share in shares.items()
        ]
    card.bars = groups
    firsts = (f"{bars[0].text} {heading}" for heading, bars in groups.items())
    card.answer = f"Of the game’s {total:,} words, one playthrough shows {' and '.join(firsts)}."
    card.notes.append("The story and the commentary count; labels, rules and front matter do not.")
    return card
