"""Time `gbdsl report` as whole-process CPU, with nothing learned or compiled beforehand.

    python benchmarks/report_speed.py [GAME...]

Without arguments it takes every bundled game. Exits with 1 if a report takes too long.
"""

import os
import sys
import tempfile

from measure import ROOT, measure

MOST_SECONDS = 30


def main() -> int:
    games = sys.argv[1:] or [path.stem for path in sorted((ROOT / "games").glob("*.gb"))]
    slowest = 0.0
    for game in games:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["GBDSL_CACHE"] = folder
            run = measure([sys.executable, "-m", "gbdsl", "report", game, "-o", folder])
        print(f"{game:<24}{run.cpu:6.1f} s {run.peak_mb:6.0f} MB", flush=True)
        slowest = max(slowest, run.cpu)
    return 0 if slowest <= MOST_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
