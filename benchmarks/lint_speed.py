"""Lint beside the first release's: python benchmarks/lint_speed.py [NAME or FILE.gb]...

With nothing named, it takes the whole corpus, which needs some minutes. It fails if a planted
fault is missed, if a verdict of the first release is lost, or if a target for the time is missed.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from corpus import CORPUS, dead_ends, many_items, planted_in
from faulty_books import SHAPES
from measure import Run, measure, released_gbdsl

TODAY = [sys.executable, "-m", "gbdsl"]
SEED = 1
# As a share of the first release's CPU time.
TARGETS = {"ring_fight_tag": 0.25, "ring_fight_brawl": 0.25, "dead_ends": 0.2, "many_items": 0.2}
GROWING = {"dead_ends": (dead_ends, 250), "many_items": (many_items, 100)}
# Four times the book may take this many times as long.
MOST_GROWTH = 4.5


def lint(gbdsl: list[Any], book: str | Path) -> tuple[Run, dict[str, Any]]:
    run = measure([*gbdsl, "lint", book, "--json"], ok=None)
    return run, json.loads(run.stdout)


def faults_in(report: dict[str, Any]) -> set[tuple[int, str]]:
    return {(d["line"], d["code"]) for d in report["diagnostics"] if d["severity"] != "note"}


def compare(name: str, book: str | Path, text: str) -> bool:
    (old_run, old), (run, new) = (lint(each, book) for each in (released_gbdsl(), TODAY))
    lost = (faults_in(old) | planted_in(text)) - faults_in(new)
    was_open, is_open = (report["questions"]["undecided"] for report in (old, new))
    share = run.cpu / old_run.cpu
    print(
        f"{name:<20}{old_run.cpu:5.1f} s ->{run.cpu:5.1f} s  {share:4.2f}  {run.peak_mb:4.0f} MB  "
        f"undecided {was_open} -> {is_open}, {len(lost)} lost",
        flush=True,
    )
    return not lost and is_open <= was_open and share <= TARGETS.get(name, float("inf"))


def grows_linearly(name: str, folder: Path) -> bool:
    write, size = GROWING[name]
    times = []
    for rooms in (size, 4 * size):
        (book := folder / f"{name}_{rooms}.gb").write_text(write(rooms), encoding="utf-8")
        times.append(lint(TODAY, book)[0].cpu)
    print(f"{name:<20}four times as long: {times[0]:.1f} s ->{times[1]:5.1f} s", flush=True)
    return times[1] <= MOST_GROWTH * times[0]


def check(name: str, folder: Path) -> bool:
    if name in CORPUS:
        text = CORPUS[name](SEED, 400 if name in SHAPES else 200)
    elif name in GROWING:
        text = GROWING[name][0](GROWING[name][1])
    else:
        return compare(Path(name).stem, name, "")
    (book := folder / f"{name}.gb").write_text(text, encoding="utf-8")
    return all([compare(name, book, text), name not in GROWING or grows_linearly(name, folder)])


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        names = sys.argv[1:] or [*CORPUS, *TARGETS]
        return 0 if all([check(name, Path(folder)) for name in names]) else 1  # noqa: C419


if __name__ == "__main__":
    sys.exit(main())
