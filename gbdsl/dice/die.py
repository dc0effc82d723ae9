"""A kind of die with its way of being read, such as `d6`, `d20kh1` or `d10!2s7`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

MOST_DICE = 1_000
MOST_FACES = 1_000_000
MOST_REROLLED_FACES = 1_000
MOST_EXPLOSIONS = 20

DIE_NOTATION = re.compile(
    r"d(?P<faces>[0-9]+|%|f|\[[^\]]*\])"
    r"(?:r(?P<often>[or]?)(?P<reroll>[0-9]+))?"
    r"(?:!(?P<explode>[0-9]*))?"
    r"(?:(?P<verb>[kd])(?P<end>[hl]?)(?P<some>[0-9]*))?"
    r"(?:s(?P<success>[0-9]+))?"
)


@dataclass(frozen=True)
class Die:
    """Each die explodes first; then some are kept; then they are added up or counted."""

    notation: str
    # Equally likely, from lowest to highest; a listed face may stand more than once.
    faces: Sequence[int]
    # How many times at most the highest face is rolled again and added.
    explode: int = 0
    keep: int | None = None
    keep_lowest: bool = False
    # If set, the result is how many dice show this or more.
    success: int | None = None
    # With a computed count, in place of `keep`: how many of the dice are not kept.
    drop: int = 0
    # The face that is rolled again, once or until it is gone. `faces` allows for that already.
    reroll: int | None = None
    reroll_once: bool = False

    @property
    def plain(self) -> "Die":
        """The die that a reader picks up, with nothing rerolled, kept or counted."""
        found = DIE_NOTATION.match(self.notation.lower())
        return parse_die(f"d{found['faces']}") if found else self

    def kept(self, count: int) -> int:
        """How many of `count` dice are read."""
        return max(0, min(count - self.drop, self.keep or count))

    def throw(self, count: int, roll: Callable[[int], int]) -> list[int]:
        """What each of `count` dice shows, where `roll(n)` gives 1 to n."""
        faces = self.faces
        sides = len(faces)
        shown = []
        for _ in range(count):
            total = face = faces[roll(sides) - 1]
            explosions = 0
            while explosions < self.explode and face == faces[-1]:
                face = faces[roll(sides) - 1]
                total += face
                explosions += 1
            shown.append(total)
        return shown

    def read(self, shown: list[int]) -> int:
        if self.keep is not None or self.drop:
            shown = sorted(shown, reverse=not self.keep_lowest)[: self.kept(len(shown))]
        if self.success is not None:
            return sum(face >= self.success for face in shown)
        return sum(shown)


@lru_cache(maxsize=1024)
def parse_die(notation: str, count: int | None = None) -> Die:
    """Read dice notation without its count. A ValueError says what is wrong with it.

    Where `count` is known, dropping some dice is read as keeping the others.
    """
    notation = "".join(notation.lower().split())
    found = DIE_NOTATION.fullmatch(notation)
    if found is None or re.search(r"[0-9]{17}", notation):
        raise ValueError("I cannot read these dice.")

    explode = found["explode"]
    if explode is not None and not 1 <= int(explode or 0) <= MOST_EXPLOSIONS:
        raise ValueError(
            f"Say how often a die may explode, from 1 to {MOST_EXPLOSIONS}, as in `d6!3`."
        )

    verb, some = found["verb"], int(found["some"] or 1)
    keep_lowest = f"{verb}{found['end']}" in ("kl", "dh")
    if verb == "d" and count is not None:
        verb, some = "k", count - some
    if verb == "k" and some < 1:
        raise ValueError("At least one die must be kept.")
    if verb == "k":
        start, end = found.start("verb"), found.end("some")
        notation = f"{notation[:start]}k{'l' if keep_lowest else 'h'}{some}{notation[end:]}"

    faces = _die_faces(found["faces"])
    reroll = None if found["reroll"] is None else int(found["reroll"])
    if reroll is not None:
        if explode and reroll == faces[-1]:
            raise ValueError("The highest face cannot both explode and be rerolled.")
        faces = _rerolled(faces, reroll, found["often"])

    return Die(
        notation=notation.replace("df", "dF"),
        faces=faces,
        explode=int(explode or 0),
        keep=some if verb == "k" else None,
        keep_lowest=keep_lowest,
        success=None if found["success"] is None else int(found["success"]),
        drop=some if verb == "d" else 0,
        reroll=reroll,
        reroll_once=found["often"] == "o",
    )


def _rerolled(faces: Sequence[int], unwanted: int, often: str) -> Sequence[int]:
    """The faces of a die that gives, in one throw, what rerolling would."""
    if not often:
        raise ValueError(
            f"`r{unwanted}` means different things in different games: write `ro{unwanted}` to"
            f" reroll once, or `rr{unwanted}` to reroll until it is not {unwanted}."
        )
    if len(faces) > MOST_REROLLED_FACES:
        raise ValueError(f"A die that is rerolled has at most {MOST_REROLLED_FACES:,} faces.")
    others = [face for face in faces if face != unwanted]
    if len(others) == len(faces):
        raise ValueError(f"This die has no {unwanted} to reroll.")
    if not others:
        raise ValueError(f"This die shows nothing but {unwanted}, so rerolling cannot help.")
    if often == "r":
        return tuple(others)
    return tuple(sorted(others * len(faces) + list(faces) * (len(faces) - len(others))))


def _die_faces(written: str) -> Sequence[int]:
    if written == "%":
        return range(1, 101)
    if written == "f":
        return range(-1, 2)
    if written == "66":
        return tuple(10 * tens + units for tens in range(1, 7) for units in range(1, 7))
    if written.startswith("["):
        faces = written[1:-1].split(",")
        if not all(re.fullmatch(r"-?[0-9]{1,9}", face) for face in faces):
            raise ValueError("List the faces as whole numbers with commas, as in `d[0, 0, 1, 2]`.")
        return tuple(sorted(map(int, faces)))
    if not 1 <= int(written) <= MOST_FACES:
        raise ValueError(f"A die has from 1 to {MOST_FACES:,} faces.")
    return range(1, int(written) + 1)
