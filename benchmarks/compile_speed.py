"""Compile one book as .gb and as ink, beside inkjs. Needs npm. Exits 1 if a target is missed."""

import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

from books import book
from measure import Run, measure

import gbdsl

SIZES = (400, 4000)
RUNS = 3
MOST_RATIO = 0.5
MOST_MB = 300
MOST_GROWTH = 12


def best(command: list[object], folder: Path) -> Run:
    return min(measure(command, folder) for _ in range(RUNS))


def main() -> int:
    # As pip does when it installs; a checkout may have no bytecode yet.
    compileall.compile_dir(Path(gbdsl.__file__).parent, quiet=1)

    ours, theirs = {}, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install = ["npm", "install", "--silent", "--no-audit", "--prefix", name, "inkjs@2"]
        subprocess.run(install, check=True)
        inkjs = ["node", folder / "node_modules" / "inkjs" / "bin" / "inkjs-compiler.js"]

        for size in SIZES:
            (folder / "book.gb").write_text(book(size, "gb"))
            (folder / "book.ink").write_text(book(size, "ink"))
            ours[size] = best([sys.executable, "-m", "gbdsl", "compile", "book.gb"], folder)
            theirs[size] = best([*inkjs, "-o", "book.json", "book.ink"], folder)
            print(
                f"{size:>5} sections: gbdsl {ours[size].cpu:.2f} s, {ours[size].peak_mb:.0f} MB; "
                f"inkjs {theirs[size].cpu:.2f} s, {theirs[size].peak_mb:.0f} MB; "
                f"ratio {ours[size].cpu / theirs[size].cpu:.2f}"
            )

    small, large = SIZES
    growth = ours[large].cpu / ours[small].cpu
    print(f"ten times the sections costs {growth:.1f} times as much")
    quick = all(ours[size].cpu <= MOST_RATIO * theirs[size].cpu for size in SIZES)
    return 0 if quick and ours[large].peak_mb < MOST_MB and growth <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
