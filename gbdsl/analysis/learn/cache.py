"""Keeps learned policies in the user's cache folder. Losing one costs only the time to learn it."""

import hashlib
import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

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
from gbdsl.analysis.learn import tables, training
from gbdsl.analysis.learn.inputs import inputs_at

MOST_BYTES = 200_000_000


def cache_file(plan: Plan, teams: dict[int, int], work: int) -> Path:
    """Its name is a digest of all that learning reads, which takes in no text and no place."""
    choices = [
        (block, list(slots), choice.secret, columns_of(choice.statement))
        for block, slots in inputs_at(plan).items()
        for choice in [choice_at(plan.flat, block)]
    ]
    finals = [type(block.event).__name__ for block in plan.flat.blocks[plan.first_final :]]
    game = game_code(plan), plan.kinds, choices, finals, teams, work
    digest = hashlib.sha256(repr((game, training.kernels().text, np.__version__)).encode())
    for module in (policy_layout, tables, training):
        digest.update(Path(module.__file__ or "").read_bytes())

    folder = os.environ.get("GBDSL_CACHE") or platformdirs.user_cache_path("gbdsl", appauthor=False)
    return Path(folder) / "skill" / f"{digest.hexdigest()[:32]}.json.z"


def read_skill(path: Path) -> Skill | None:
    """None if it is missing or damaged. The compressed stream has a checksum."""
    try:
        stored = json.loads(zlib.decompress(path.read_bytes()))
    except (OSError, zlib.error, ValueError):
        return None
    with suppress(OSError):
        path.touch()
    return [
        ChoicePolicy(block, seat, from_units(biases), [_table(*table) for table in its_tables])
        for block, seat, biases, its_tables in stored
    ]


def _table(stored_axes: list[tuple[int, list[int]]], weights: list[int]) -> Table:
    axes = tuple(Axis(slot, tuple(cuts)) for slot, cuts in stored_axes)
    return Table(axes, from_units(weights).reshape(row_count(axes), -1))


def write_skill(path: Path, skill: Skill) -> None:
    stored = [
        [
            policy.block,
            policy.seat,
            in_units(policy.biases),
            [[table.axes, in_units(table.weights)] for table in policy.tables],
        ]
        for policy in skill
    ]
    draft = path.with_suffix(f".{os.getpid()}.part")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(zlib.compress(json.dumps(stored).encode(), 1))
        draft.replace(path)
        _drop_oldest(path.parent)


def _drop_oldest(folder: Path) -> None:
    room = MOST_BYTES
    for path in sorted(folder.glob("*.json.z"), key=os.path.getmtime, reverse=True):
        room -= path.stat().st_size
        if room < 0:
            path.unlink()
