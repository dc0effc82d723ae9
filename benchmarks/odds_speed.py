"""Time `gbdsl odds` and `gbdsl simulate` beside their peers and the first release, as CPU.

    python benchmarks/odds_speed.py

Storm (stormpy) and icepool are installed in an environment of their own, in the folder for
temporary files. Exits with 1 if a target is missed or if two tools disagree.
"""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from measure import Run, measure, released_gbdsl

PEERS = Path(__file__).resolve().parent / "odds_peers"
LARGE_HEALTH = 300
SMALL_HEALTH = 12
ROUNDS = 5
FIGHTS = 10_000_000
PYTHON_FIGHTS = 100_000


def gbdsl(*arguments: object) -> Run:
    return measure([sys.executable, "-m", "gbdsl", *arguments, "--json"])


def first_players_chance(run: Run) -> float:
    return float(json.loads(run.stdout)["wins"]["p1"])


def install_peers(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "stormpy", "icepool"], check=True)
    return python


def show(name: str, run: Run, remark: str = "") -> None:
    print(f"  {name:<14}{run.cpu:7.2f} s {run.peak_mb:6.0f} MB  {remark}".rstrip(), flush=True)


def target(name: str, holds: bool) -> bool:
    print(f"  {'met' if holds else 'MISSED':>6}: {name}", flush=True)
    return holds


def medians(rounds: list[list[Run]]) -> list[Run]:
    """The tools take turns, and each is judged by its median run."""
    return [sorted(column)[len(rounds) // 2] for column in zip(*rounds, strict=True)]


def beside(python: Path, health: int, rounds: int, *peers: str) -> tuple[Run, list[Run], bool]:
    print(f"Exact odds of Slugfest at health {health}")
    table = [
        [gbdsl("odds", "slugfest", "--set", f"health={health}")]
        + [measure([python, PEERS / f"slugfest_{peer}.py", health]) for peer in peers]
        for _ in range(rounds)
    ]
    ours, *runs = medians(table)
    chance = first_players_chance(ours)
    show("gbdsl", ours, f"{chance:.9f}")

    for peer, run in zip(peers, runs, strict=True):
        show(peer, run, f"{float(run.stdout):.9f}  gbdsl takes {ours.cpu / run.cpu:.2f} of this")
    agree = all(abs(float(run.stdout) - chance) < 2e-6 for run in runs)
    return ours, runs, target("the answers agree", agree)


def against_solvers(python: Path) -> list[bool]:
    ours, (storm,), agree = beside(python, LARGE_HEALTH, ROUNDS, "storm")
    return [
        agree,
        target("at most a fifth of Storm's time", ours.cpu <= storm.cpu / 5),
        target("no more memory than Storm", ours.peak_mb <= storm.peak_mb),
        beside(python, SMALL_HEALTH, 1, "storm", "icepool")[2],
    ]


def against_a_loop() -> list[bool]:
    print("Simulated games of Slugfest")
    table = [
        [
            gbdsl("simulate", "slugfest", "-n", FIGHTS, "--seed", 1),
            measure([sys.executable, PEERS / "slugfest_loop.py", PYTHON_FIGHTS]),
        ]
        for _ in range(ROUNDS)
    ]
    ours, loop = medians(table)
    rate, loop_rate = FIGHTS / ours.cpu, PYTHON_FIGHTS / loop.cpu
    show("gbdsl", ours, f"{rate:,.0f} games a second, {rate / loop_rate:.0f} times the loop")
    show("a Python loop", loop, f"{loop_rate:,.0f} games a second")
    return [
        target("the answers agree", abs(first_players_chance(ours) - float(loop.stdout)) < 0.01),
        target("at least 40 times the rate", rate >= 40 * loop_rate),
    ]


def against_the_release(game: str, rounds: int, ok: int = 0) -> tuple[Run, Run]:
    print(f"gbdsl odds {game}")
    commands = [sys.executable, "-m", "gbdsl"], released_gbdsl()
    table = [
        [measure([*command, "odds", game, "--json"], ok=ok) for command in commands]
        for _ in range(rounds)
    ]
    ours, released = medians(table)
    show("gbdsl", ours)
    shares = f"{ours.cpu / released.cpu:.2f} of this time, {ours.peak_mb / released.peak_mb:.2f}"
    show("release 1", released, f"gbdsl takes {shares} of this memory")
    return ours, released


def progress_since_the_release() -> list[bool]:
    ours, released = against_the_release("craps", 2 * ROUNDS + 1)
    results = [target("0.6 of the time", ours.cpu <= 0.6 * released.cpu)]
    ours, released = against_the_release("ring_fight", 1)
    results.append(target("0.6 of the memory", ours.peak_mb <= 0.6 * released.peak_mb))
    ours, released = against_the_release("thirteenth_hour", 3, ok=1)
    return [*results, target("refused in a quarter of the time", ours.cpu <= released.cpu / 4)]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        results = against_solvers(install_peers(Path(folder)))
    results += against_a_loop()
    results += progress_since_the_release()
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
