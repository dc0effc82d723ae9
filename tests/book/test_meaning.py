"""A reader who follows the English gets what play gets."""

import itertools
import re
from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from printed import page_of

STATES = ("red", "wet", "old", "shy")
FLAGS = "".join(f'flag {state} "{state}"\n' for state in STATES)
NUMBERS = "".join(f"stat n{number} = {number}\n" for number in range(1, 10))

conditions = st.recursive(
    st.sampled_from(STATES),
    lambda inner: (
        inner.map("(not {})".format)
        | st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=8,
)
sums = st.recursive(
    st.integers(1, 9).map("n{}".format),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
    max_leaves=7,
)


def first_section(statement):
    sheet = f"{FLAGS}{NUMBERS}stat gold = 0"
    game = f'game "T"\n{sheet}\nstage a:\n  {statement}\n  > Later.\n  win home\n'
    return page_of(game).lines("section-1")[1]


@settings(max_examples=70)
@given(conditions)
def test_nested_conditions_can_be_read_in_only_one_way(condition):
    english = re.fullmatch(r"If (.*), add 1 .*", first_section(f"if {condition}: gold += 1"))[1]
    english = re.sub(r", (and|or) (?!also|else)", r" \1 ", english)
    if not re.search(" (and|or|nor) .*you are", english):
        # One verb for them all: "you are red, wet or old", "you are neither red nor wet".
        joiner = " or " if " or " in english else " and "
        english = (
            english.replace(", ", joiner).replace("neither", "not").replace(" nor ", " and not ")
        )
    reading = english.replace(", and also ", ") and (").replace(", or else ", ") or (")
    reading = f"({reading})".replace("either ", "").replace("you are ", "")

    rest = reading
    while innermost := re.search(r"\([^()]*\)", rest):
        assert not (" and " in innermost[0] and " or " in innermost[0]), english
        rest = rest.replace(innermost[0], "x", 1)
    for values in itertools.product([False, True], repeat=len(STATES)):
        flags = dict(zip(STATES, values, strict=True))
        assert eval(reading, flags) == eval(condition, flags), english


def left_to_right(text):
    """As a reader who has forgotten that × comes before +."""
    while innermost := re.search(r"\(([^()]*)\)", text):
        text = text.replace(innermost[0], str(left_to_right(innermost[1])), 1)
    total, *rest = text.split()
    for sign, number in zip(rest[::2], rest[1::2], strict=True):
        total = eval(f"({total}) {sign} ({number})")
    return int(total)


def outcome(work, text):
    try:
        return work(text)
    except ZeroDivisionError:
        return None


@settings(max_examples=30)
@given(sums)
def test_sums_come_out_the_same_with_or_without_precedence(expression):
    wanted = outcome(eval, expression.replace("/", "//").replace("n", ""))
    if wanted is None:
        return
    english = re.fullmatch(r"Add (.*) to your Gold\.", first_section(f"gold += {expression}"))[1]
    reading = english.replace("your N", "").replace("×", "*").replace("÷", "//").replace("−", "-")
    assert left_to_right(reading) == eval(reading) == wanted


@settings(max_examples=30)
@given(st.integers(1, 9999), st.integers(1, 500), st.booleans())
def test_the_die_for_a_chance_gives_exactly_that_chance(number, cases, is_percentage):
    if is_percentage:
        odds, chance = f"{number // 100}.{number % 100:02}%", Fraction(number, 10_000)
    else:
        odds, chance = f"{number % cases + 1} in {cases}", Fraction(number % cases + 1, cases)
    assume(odds != "1 in 2")
    english = first_section(f"chance {odds}: gold += 1")
    sides = re.search(r"a d(\d+)", english)[1]
    highest = re.search(r"(?:shows |On )1(?:–(\d+))?\b", english)[1]
    assert Fraction(int(highest or 1), int(sides)) == chance
