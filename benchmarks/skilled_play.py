"""How well skilled play does on fresh games, and what it costs to learn.

    python benchmarks/skilled_play.py [--books FOLDER] [NAME ...]

FOLDER holds `lone-wolf-1.gb` and `lone-wolf-3.gb`, which are not ours to ship. The games in
`skill_games/` were written after the learner, to show how it does on games that are new to it.
Only `deep_mine.gb` has since led to a change in it.

The cost is that of the whole `gbdsl simulate` process with an empty cache. Skilled play solves
a small game instead of learning it, so the learned policy, which `compile --strong` writes even
then, has a column of its own.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measure import measure

from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.learn.policies import learned_skill
from gbdsl.analysis.players import players_for
from gbdsl.analysis.results import Policy
from gbdsl.analysis.simulate import simulate
from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.analysis.teams import teams_of
from gbdsl.check import load_playable
from gbdsl.program import lower, settings_for

GAMES = 100_000
MOST_MB = 1024
MOST_POINTS_BEHIND = 0.015
AGAINST_BEST = 0.48


class Case(NamedTuple):
    file: str
    # None if it is judged against best play.
    least_wins: float | None = None
    most_seconds: float = 10
    settings: tuple[str, ...] = ()


def cases(books: Path | None) -> list[Case]:
    found = [Case("thirteenth_hour", 0.99), Case("pig"), Case("ring_fight"), Case("ring_fight_pin")]
    found += [Case(str(path)) for path in sorted(Path(__file__).parent.glob("skill_games/*.gb"))]
    if books:
        character = "cs=15", "ep=25", "gold=15"
        found.append(Case(str(books / "lone-wolf-1.gb"), 0.99, 30))
        found.append(Case(str(books / "lone-wolf-3.gb"), 0.79, 30, character))
    return found


def wins_and_target(case: Case) -> tuple[float, float, float]:
    """The wins of `--policy skilled` and of the learned policy alone, and the target."""
    program = lower(load_playable(case.file))
    settings = settings_for(program, dict(each.split("=") for each in case.settings))
    game, teams = (program, settings, program.start), teams_of(program, settings)
    skill = learned_skill(Plan(program, flatten(*game), ()), teams)
    players = players_for(*game, "skilled" if len(teams) == 1 else "skilled,best")

    def wins(*policies: Policy) -> dict[str, float]:
        seats = players._replace(policies=policies, skill=skill)
        return simulate(*game, games=GAMES, seed=1, players=seats).wins

    def share(policy: Policy) -> float:
        if len(teams) == 1:
            return wins(policy)["p1"]
        # Over both seats. A draw counts as half a win.
        first, second = wins(policy, "best"), wins("best", policy)
        return 0.5 + (first["p1"] - first["p2"] + second["p2"] - second["p1"]) / 4

    learned = share("skilled")
    skilled = learned if players.skill else share("best")
    if len(teams) > 1:
        return skilled, learned, AGAINST_BEST
    least = case.least_wins or exact_odds(*game, policy="best").wins["p1"] - MOST_POINTS_BEHIND
    return skilled, learned, least


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--books", type=Path)
    parser.add_argument("names", nargs="*")
    given = parser.parse_args()
    chosen = [
        case
        for case in cases(given.books)
        if Path(case.file).stem in given.names or not given.names
    ]

    missed = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GBDSL_CACHE"] = folder
        # First, because a child's peak memory starts from that of this process.
        command = [sys.executable, "-m", "gbdsl", "simulate", "--policy", "skilled", "-n", 1]
        runs = [
            measure([*command, case.file, *(f"--set={each}" for each in case.settings)])
            for case in chosen
        ]
        for case, run in zip(chosen, runs, strict=True):
            name, (wins, learned, least) = Path(case.file).stem, wins_and_target(case)
            cost = f"{run.cpu:4.1f} s, {run.peak_mb:3.0f} MB"
            print(
                f"{name:16} {wins:6.1%} (target {least:5.1%}), learned {learned:6.1%}  {cost}",
                flush=True,
            )
            if wins < least or run.cpu > case.most_seconds or run.peak_mb > MOST_MB:
                missed.append(name)
    if missed:
        sys.exit(f"Missed a target: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
