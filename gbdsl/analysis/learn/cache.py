"""Keeps learned policies in the user's cache folder."""

import hashlib
import json
from pathlib import Path

import numpy as np

from gbdsl.analysis.cache import cache_path, read_cached, write_cached
from gbdsl.analysis.execute import skill as policy_layout
from gbdsl.analysis.execute.skill import (
    Axis,
    ChoicePolicy,
    Skill,
    Table,
    choice_at,
    columns_of,
    from_units,
    in_units,
    row_count,
)
from gbdsl.analysis.execute.wasm.game_code import game_code
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.learn import schedules, tables, training
from gbdsl.analysis.learn.inputs import inputs_at


def cache_file(plan: Plan, teams: dict[int, int], work: int) -> Path:
    """Its name is a digest of all that learning reads, which takes in no text and no place."""
    choices = [
        (block, list(slots), choice.secret, columns_of(choice.statement))
        for block, slots in inputs_at(plan).items()
        for choice in [choice_at(plan.flat, block)]
    ]
    finals = [type(block.event).__name__ for block in plan.flat.blocks[plan.first_final :]]
    game = game_code(plan), plan.kinds, choices, finals, teams, work
    digest = hashlib.sha256(repr((game, training.kernels().digest, np.__version__)).encode())
    for module in (policy_layout, schedules, tables, training):
        digest.update(Path(module.__file__ or "").read_bytes())
    return cache_path("skill", digest.hexdigest())


def read_skill(path: Path) -> Skill | None:
    content = read_cached(path)
    if content is None:
        return None
    return [
        ChoicePolicy(
            block, seat, from_units(biases), [_table(*table) for table in its_tables], temperature
        )
        for block, seat, biases, its_tables, temperature in json.loads(content)
    ]


def _table(stored_axes: list[tuple[int, list[int]]], weights: list[int]) -> Table:
    axes = tuple(Axis(slot, tuple(knots)) for slot, knots in stored_axes)
    return Table(axes, from_units(weights).reshape(row_count(axes), -1))


def write_skill(path: Path, skill: Skill) -> None:
    stored = [
        [
            policy.block,
            policy.seat,
            in_units(policy.biases),
            [[table.axes, in_units(table.weights)] for table in policy.tables],
            policy.temperature,
        ]
        for policy in skill
    ]
    write_cached(path, json.dumps(stored).encode())
