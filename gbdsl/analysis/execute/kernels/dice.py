"""Rolls dice with a SplitMix64 generator, for the kernels that play one game at a time."""

from gbdsl.analysis.execute.kernels import Int64s, inline
from gbdsl.analysis.execute.kernels.game import die_sides, note, rolled
from gbdsl.dice.die import MOST_DICE

GOLDEN_GAMMA = 0x9E3779B97F4A7C15
FINEST = 2.0**53

# A kind of roll is a record of these fields in `dice_kinds`.
# Into `way_results`, where a roll with few ways to fall has its result for each.
WAYS_AT = 0
# Or 0, if play works it out.
SIDES = 1
LOWEST_FACE = 2
# Into `listed_faces`, or -1 if the faces count up in ones.
FACES_AT = 3
EXPLODE = 4
KEEP = 5
KEEP_LOWEST = 6
COUNTS_SUCCESSES = 7
SUCCESS = 8
SORTED = 9
DROP = 10
FIELDS = 11

dice_kinds = Int64s()
way_results = Int64s()
listed_faces = Int64s()
shown = Int64s()

generator = 0
upcoming = 0


@inline
def scrambled(bits: int) -> int:
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


@inline
def random_bits() -> int:
    """They are made one draw ahead, so that a branch on them need not wait."""
    global generator, upcoming
    bits = upcoming
    generator += GOLDEN_GAMMA
    upcoming = scrambled(generator)
    return bits


@inline
def below(count: int) -> int:
    """Each chance is within 2^-42 of even."""
    return ((random_bits() >> 22) * count) >> 42


@inline
def start_stream(seed: int, number: int) -> None:
    """Each seed has a stream of its own for each number."""
    global generator
    generator = scrambled(scrambled(seed) + number * GOLDEN_GAMMA)
    random_bits()


@inline
def fraction() -> float:
    """From 0 up to, but not, 1."""
    return float(random_bits() >> 11) / FINEST


@inline
def chance(block: int, follows: int, hits: int, out_of: int) -> int:
    if hits == 0 or hits == out_of:
        hit = min(hits, 1)
    else:
        hit = int(random_bits() >> 11 < int(float(hits) / float(out_of) * FINEST))
    note(hit)
    return hit


def face(record: int, side: int) -> int:
    at = dice_kinds[record + FACES_AT]
    return dice_kinds[record + LOWEST_FACE] + side if at < 0 else listed_faces[at + side]


def throw_one(record: int) -> int:
    sides = dice_kinds[record + SIDES] if dice_kinds[record + SIDES] > 0 else die_sides
    highest = face(record, sides - 1)
    last = face(record, below(sides))
    total = last
    explosions = 0
    while explosions < dice_kinds[record + EXPLODE] and last == highest:
        last = face(record, below(sides))
        total += last
        explosions += 1
    return total


def throw(record: int, dice: int, results: int) -> None:
    keep = max(min(dice_kinds[record + KEEP], dice - dice_kinds[record + DROP]), 0)
    in_order = keep < dice or dice_kinds[record + SORTED] == 1
    for index in range(dice):
        total = throw_one(record)
        place = index
        while in_order and place > 0 and shown[place - 1] < total:
            shown[place] = shown[place - 1]
            place -= 1
        shown[place] = total

    if dice_kinds[record + SORTED] == 1:
        for index in range(results):
            rolled[index] = shown[index] if index < dice else 0
        return

    first = dice - keep if dice_kinds[record + KEEP_LOWEST] == 1 else 0
    rolled[0] = 0
    for index in range(first, first + keep):
        if dice_kinds[record + COUNTS_SUCCESSES] == 0:
            rolled[0] += shown[index]
        elif shown[index] >= dice_kinds[record + SUCCESS]:
            rolled[0] += 1


@inline
def roll(block: int, follows: int, kind: int, dice: int, results: int, listed_ways: int) -> int:
    record = kind * FIELDS
    if listed_ways > 0:
        result = way_results[dice_kinds[record + WAYS_AT] + below(listed_ways)]
        rolled[0] = result
        note(result)
    else:
        throw(record, min(max(dice, 0), MOST_DICE), results)
        for place in range(results):
            note(rolled[place])
    return 0
