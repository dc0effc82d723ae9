"""The size and margins of a printed page."""

import re
from dataclasses import dataclass

INCH = 25.4
NAMED_SIZES = {
    "a4": (210, 297),
    "a5": (148, 210),
    "b5": (176, 250),
    "letter": (8.5 * INCH, 11 * INCH),
}
TRIM_SIZE = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?[x×] ?([0-9]+(?:\.[0-9]+)?) ?(in|mm|cm)?")
UNITS = {"in": INCH, "mm": 1, "cm": 10}
NARROWEST, SHORTEST, LONGEST = 100, 140, 450


@dataclass(frozen=True)
class Paper:
    """In millimetres. The inside margin is the one at the binding."""

    width: float
    height: float
    inside: float
    outside: float
    top: float
    bottom: float
    # A line across a large page would be too long to read, so that is set in two columns.
    large: bool


def paper_named(name: str) -> Paper:
    """A name such as `a5`, or a trim size such as `6x9` or `129x198mm`. Raises ValueError."""
    written = name.strip().lower()
    if written in NAMED_SIZES:
        width, height = NAMED_SIZES[written]
    elif size := TRIM_SIZE.fullmatch(written):
        unit = UNITS[size[3] or "in"]
        width, height = float(size[1]) * unit, float(size[2]) * unit
    else:
        raise ValueError(
            f"The paper must be one of {', '.join(NAMED_SIZES)}, or a width and a height such as "
            f"6x9 (in inches) or 129x198mm, not `{name}`."
        )

    if width < NARROWEST or height < SHORTEST or max(width, height) > LONGEST:
        raise ValueError(
            f"`{name}` is {width:.0f} by {height:.0f} mm, but a page must be at least {NARROWEST} "
            f"by {SHORTEST} mm, and at most {LONGEST} mm a side. A size with no unit is in inches."
        )

    if width > 190:
        return Paper(width, height, 23, 17, 24, 24, large=True)
    # Beyond A5, half of the extra width goes to the margins.
    spare = max(0, width - NAMED_SIZES["a5"][0]) / 4
    outside = 15 if width >= 135 else 12.7
    return Paper(width, height, 19.1 + spare, outside + spare, 20, 19, large=False)
