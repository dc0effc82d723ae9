"""Writes a learned policy for `gbdsl.runtime.strong`, which knows values by their names."""

import json
from typing import Any

from gbdsl.analysis.execute.skill import ChoicePolicy, Skill, choice_at, columns_of, in_units
from gbdsl.analysis.ir.blocks import Choose
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.learn.inputs import Input, frames_at, inputs_at
from gbdsl.program.frames import frames_of
from gbdsl.runtime.values import Settings


def exported(plan: Plan, settings: Settings, skill: Skill) -> str:
    """JSON in ASCII, which can stand inside a `<script>`."""
    frames, inputs = frames_of(plan.program), inputs_at(plan)
    choices = {}
    for policy in skill:
        choice = choice_at(plan.flat, policy.block)
        numbers = [frame.number for frame in frames_at(choice, frames)]
        key = " ".join(map(str, [policy.seat, choice.stage, *numbers]))
        # Biases stay at 0 only where training never came.
        if policy.biases.any():
            choices[key] = _policy_json(policy, choice, inputs[policy.block])

    presets = {
        f"p{seat}.{name}" if seat else name: value
        for (name, seat), value in settings.presets.items()
    }
    whole = {"settings": [dict(settings.options), presets], "choices": choices}
    return json.dumps(whole, separators=(",", ":")).replace("<", "\\u003c")


def _policy_json(policy: ChoicePolicy, choice: Choose, inputs: dict[int, Input]) -> dict[str, Any]:
    columns, slots = columns_of(choice.statement), policy.slots
    return {
        "temperature": policy.temperature,
        "inputs": [inputs[slot] for slot in slots],
        "width": columns.width,
        "columns": columns.of_option,
        "ranked": [columns.ranked.start, columns.ranked.stop],
        "biases": in_units(policy.biases),
        "tables": [
            [[[slots.index(slot), knots] for slot, knots in table.axes], in_units(table.weights)]
            for table in policy.tables
        ],
    }
