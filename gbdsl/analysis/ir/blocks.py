"""A flat program. Each block has at most one event, then its assignments, then one exit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gbdsl.analysis.ir.slot_sets import NO_SLOTS, SlotSet
from gbdsl.analysis.ir.values import FALSE, Value
from gbdsl.diagnostics import Span
from gbdsl.program import core

# This slot holds the chooser at a menu, the winner at an ending, and the value behind a fault.
DETAIL = 0
NO_PICK = -1


# The calls of copied rules that are under way, outermost first.
Calls = tuple[core.Call, ...]


class Enter(NamedTuple):
    stage: str


@dataclass(frozen=True)
class Pass:
    """The start, a loop's head, or a way into or out of a shared rule. Every cycle has one."""


class Roll(NamedTuple):
    """With `sides`, the statement's die is the largest that it can be.

    The block then caps the result. So whoever asks only what is possible may roll that die.
    """

    statement: core.Roll
    slots: tuple[int, ...]
    dice: Value
    sides: Value | None
    calls: Calls


class Chance(NamedTuple):
    statement: core.Chance
    slot: int
    hits: Value
    out_of: Value
    # Whether it is all that a loop draws, as in `try 3 times`.
    repeated: bool
    calls: Calls


class Choose(NamedTuple):
    statement: core.Choose
    slot: int
    conditions: tuple[Value, ...]
    # Where play goes if nothing is on offer.
    empty: Block
    calls: Calls
    # Empty in a shared rule.
    stage: str
    # The slots of the locals of its routine.
    homes: Mapping[core.Variable, int]
    # A secret choice is one `Choose` for each seat that takes part, in seat order.
    secret: bool = False
    # The slots that hold the secret picks of the earlier seats, or `NO_PICK`.
    unseen: SlotSet = NO_SLOTS
    # What decided the options of those seats. How to answer them depends on it.
    recalled: SlotSet = NO_SLOTS


class Take(NamedTuple):
    table: core.Table
    row: core.Row


class End(NamedTuple):
    statement: core.End


class Fault(NamedTuple):
    code: str
    site: Span
    has_value: bool = False


Event = Enter | Pass | Roll | Chance | Choose | Take | End | Fault
# What the engine can tell that play reached: a stage by name, a row, or an option on offer.
Mark = str | core.Row | core.Offer


class Store(NamedTuple):
    # Always a `slot` value.
    target: Value
    value: Value


@dataclass(eq=False, slots=True)
class Block:
    """The exit goes to the first target whose cut is above `value`, or else to the last."""

    event: Event | None = None
    number: int = -1
    stores: list[Store] = field(default_factory=list)
    value: Value = FALSE
    cuts: tuple[int, ...] = ()
    targets: tuple[Block, ...] = ()
    # How many copies of rules begin here. The player counts each as a step.
    calls: int = 0
    says: list[core.Say] = field(default_factory=list)

    @property
    def final(self) -> bool:
        return isinstance(self.event, End | Fault)


@dataclass
class Flat:
    """Play starts in block 0. Only an `Enter` or a `Pass` is ever jumped back to."""

    blocks: list[Block]
    stages: dict[str, Block]
    # For each slot, how many bits most of its values need.
    widths: list[int]
    # The first slot of each variable but the locals, and the slot of each `visited` that is read.
    variables: dict[core.Variable, int]
    visited: dict[str, int]
    # The slots that mean nothing once a stage is entered.
    locals: SlotSet
    # The fault at which play halts if the operation at that place overflows.
    overflows: dict[Span, Block]
    # From each block that calls a shared rule to the `Pass` at which that call comes back.
    returns: dict[int, int]
