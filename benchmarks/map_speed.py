"""The CPU time of `gbdsl map`, beside the first release's.

The target is 0.4 of its time for The Thirteenth Hour. The first map that a user ever draws also
compiles Graphviz, so that one is measured apart.
"""

import os
import sys
import tempfile
from pathlib import Path

from books import book
from measure import measure, released_gbdsl

SECTIONS = 400
RUNS = 3
TARGET = 0.4
TODAY = (sys.executable, "-m", "gbdsl")


def main() -> None:
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "book.gb").write_text(book(SECTIONS), "utf-8")
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        measure([*TODAY, "lint", "--quick", "book.gb"], folder)
        first = measure([*TODAY, "map", "thirteenth_hour", "-o", "map.svg"], folder)
        print(f"The first map, with nothing compiled yet: {first.cpu:.1f} s")

        for game in ("thirteenth_hour", "book.gb"):
            released, today = (
                min(
                    measure([*gbdsl, "map", game, "-o", "map.svg"], folder).cpu for _ in range(RUNS)
                )
                for gbdsl in (released_gbdsl(), TODAY)
            )
            ratios[game] = today / released
            print(f"{game:16} {today:4.1f} s, released {released:4.1f} s: {ratios[game]:.2f}")
        boxes = Path(folder, "map.svg").read_text("utf-8").count('class="node')

    if boxes < SECTIONS:
        sys.exit(f"The map has only {boxes} boxes.")
    if ratios["thirteenth_hour"] > TARGET:
        sys.exit(f"Slower than the target of {TARGET}.")


if __name__ == "__main__":
    main()
