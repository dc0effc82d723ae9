"""Time `gbdsl compile` to each book format, as whole processes, at two sizes of book.

Fails if 400 sections take 5 s of CPU as a PDF or 4,000 take 1 GB, or if ten times the sections
cost more than twelve times as much in any format.
"""

import sys
import tempfile
from pathlib import Path

from books import book
from measure import measure

SMALL, LARGE = 400, 4_000
MOST_PDF_SECONDS = 5
MOST_PDF_MB = 1_000
MOST_GROWTH = 12


def main() -> int:
    missed = []
    print(f"{'format':<10}{SMALL:>16,} sections{LARGE:>16,} sections")
    with tempfile.TemporaryDirectory() as folder:
        for sections in (SMALL, LARGE):
            Path(folder, f"{sections}.gb").write_text(book(sections), encoding="utf-8")

        for target in ("pdf", "docx", "epub", "html", "markdown"):
            command = [sys.executable, "-m", "gbdsl", "compile", "-t", target]
            small, large = (measure([*command, f"{size}.gb"], folder) for size in (SMALL, LARGE))
            figures = (f"{run.cpu:>14.1f} s {run.peak_mb:>5.0f} MB" for run in (small, large))
            print(f"{target:<10}{''.join(figures)}")

            if target == "pdf" and small.cpu >= MOST_PDF_SECONDS:
                missed.append(f"the PDF of {SMALL} sections took {small.cpu:.1f} s")
            if target == "pdf" and large.peak_mb >= MOST_PDF_MB:
                missed.append(f"the PDF of {LARGE} sections took {large.peak_mb:.0f} MB")
            if large.cpu > MOST_GROWTH * small.cpu:
                missed.append(f"{target} grew {large.cpu / small.cpu:.1f} times")

    for miss in missed:
        print(f"Missed: {miss}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
