"""Sets of slots. They are joined and compared at every block, so each is one whole number."""

from collections.abc import Iterable, Iterator

# Bit `n` is set if slot `n` is in the set. Union is `|`, and intersection is `&`.
SlotSet = int
NO_SLOTS: SlotSet = 0


def slot_set(slots: Iterable[int]) -> SlotSet:
    found = NO_SLOTS
    for slot in slots:
        found |= 1 << slot
    return found


def has_slot(slots: SlotSet, slot: int) -> bool:
    return bool(slots >> slot & 1)


def slots_in(slots: SlotSet) -> Iterator[int]:
    """From the lowest up."""
    while slots:
        lowest = slots & -slots
        yield lowest.bit_length() - 1
        slots ^= lowest
