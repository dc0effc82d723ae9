"""Import a book of 4,000 sections, in each format. None may take much longer than
it did in the first release.

Also import one sentence with many links, whose time must grow no faster than its length.

python benchmarks/import_speed.py [SECTIONS]
"""

import json
import random
import sys
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from books import WORDS
from measure import Run, measure, released_gbdsl

TODAY = (sys.executable, "-m", "gbdsl")
MOST_RATIO = 1.3
LINKS_IN_A_SENTENCE = 2000
# For four times as many links. Quadratic growth would give 16.
MOST_GROWTH = 6


class Form(NamedTuple):
    heading: str
    link: str
    ending: str = "THE END"


FORMS = {
    "typed rulebook": Form("[STAGE {0}] Roll a D6", "{row}) {words} (Go to Stage {to})"),
    "numbered gamebook": Form("{0}\n", "If you {words}, turn to {to}."),
    "pangamebook": Form("# s{0}\n", "To {words}, read [s{to}]."),
    "Twee, Harlowe": Form(
        ":: s{0}\n(set: $gold to it + 1)", "(if: $gold > 2)[[[{words}->s{to}]]]", ""
    ),
    "Twee, SugarCube": Form(
        ":: s{0}\n<<set $gold += 1>>", "<<if $gold gt 2>>[[{words}|s{to}]]<</if>>", ""
    ),
}


def lines(form: Form, sections: int) -> Iterator[str]:
    """Each section has 120 words and three links."""
    rng = random.Random(1)
    for number in range(1, sections + 1):
        yield "\n" + form.heading.format(number)
        for _ in range(2):
            sentences = (" ".join(rng.choices(WORDS, k=12)).capitalize() + "." for _ in range(5))
            yield textwrap.fill(" ".join(sentences), 78) + "\n"
        if number == sections:
            yield form.ending
            return
        for row, step in {"1-2": 1, "3-4": rng.randint(2, 20), "5-6": -rng.randint(1, 9)}.items():
            target = min(sections, max(1, number + step))
            yield form.link.format(row=row, words=" ".join(rng.choices(WORDS, k=4)), to=target)


def imported(text: str, gbdsl: Sequence[str] = TODAY) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "book.txt")
        source.write_text(text, encoding="utf-8")
        return measure([*gbdsl, "import", source, "--json"], cwd=folder)


def long_sentence(links: int) -> str:
    return f"Title\n\n1\n\nGo {'turn to 2 or ' * links}turn to 2.\n\n2\n\nTHE END\n"


def main() -> None:
    sections = int(sys.argv[1]) if sys.argv[1:] else 4000
    slowest = 0.0
    for name, form in FORMS.items():
        text = "\n".join(lines(form, sections))
        run, released = imported(text), imported(text, released_gbdsl())
        if json.loads(run.stdout)["stages"] != sections:
            sys.exit(f"{name}: some sections were not imported")
        print(f"{name:20} {run.cpu:5.1f} s {run.peak_mb:5.0f} MB, released {released.cpu:5.1f} s")
        slowest = max(slowest, run.cpu / released.cpu)

    short, long = (imported(long_sentence(LINKS_IN_A_SENTENCE * times)).cpu for times in (1, 4))
    print(f"{LINKS_IN_A_SENTENCE} links in a sentence: {short:.1f} s; 4 times that: {long:.1f} s")
    if long > MOST_GROWTH * short:
        sys.exit("The time for one sentence grows faster than its length.")
    if slowest > MOST_RATIO:
        sys.exit(f"One format takes {slowest:.2f} times as long as it did.")


if __name__ == "__main__":
    main()
