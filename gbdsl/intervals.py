"""Arithmetic on intervals of whole numbers. Every answer holds all that the operation can give."""

import operator
from collections.abc import Callable

# The least and the most, both included.
Interval = tuple[int, int]

OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": operator.and_,
    "or": operator.or_,
    "min": min,
    "max": max,
}

# The comparison that holds exactly when each one fails.
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
# The comparison that says the same with its sides exchanged.
MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


def combine(sign: str, left: Interval, right: Interval) -> Interval:
    """For any of `OPERATIONS`. Truth is 0 or 1, and nothing is cut off at the largest value."""
    (a, b), (c, d) = left, right
    if sign == "+":
        return a + c, b + d
    if sign == "-":
        return a - d, b - c
    if sign in ("==", "!="):
        may_match, may_differ = a <= d and c <= b, not a == b == c == d
        can_hold, can_fail = (may_match, may_differ) if sign == "==" else (may_differ, may_match)
        return int(not can_fail), int(can_hold)
    if sign == "/" and c <= 0 <= d:
        most = max(-a, b)
        return -most, most

    # What is left only ever rises or only ever falls with each side, so the corners tell.
    work_out = OPERATIONS[sign]
    corners = work_out(a, c), work_out(a, d), work_out(b, c), work_out(b, d)
    return int(min(corners)), int(max(corners))


def negative(interval: Interval) -> Interval:
    low, high = interval
    return -high, -low


def absolute(interval: Interval) -> Interval:
    low, high = interval
    return max(low, -high, 0), max(-low, high)


def hull(first: Interval, second: Interval) -> Interval:
    """The least interval that holds both."""
    return min(first[0], second[0]), max(first[1], second[1])


def clamped(interval: Interval, low: int, high: int) -> Interval:
    return min(max(interval[0], low), high), min(max(interval[1], low), high)
