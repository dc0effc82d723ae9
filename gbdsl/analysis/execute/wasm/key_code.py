"""Writes `kernels.states.pack_usual`: the work of `pack`, with each block's layout spelt out."""

from gbdsl.analysis.execute.kernels.states import BLOCK_BITS
from gbdsl.analysis.ir.blocks import Take
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.slot_sets import slots_in

HEAD = "(func $pack_usual (param $block i64) (param $at i64) (result i64)"
DECLINE = "(return (i64.const -1))"
NO_KEY_CODE = f"{HEAD} {DECLINE})"


def key_code(plan: Plan) -> str:
    lines = [HEAD, "(local $field i64) (local $word i64) (local $too_wide i64)"]
    for number, kept in plan.kept.items():
        if kept.event is not None and not isinstance(kept.event, Take):
            lines.append(f"(if (i64.eq (local.get $block) (i64.const {number})) (then")
            lines += [*_packing(plan.flat.widths, kept.live), "))"]
    return "\n".join([*lines, f"{DECLINE})"])


def _packing(widths: list[int], live: int) -> list[str]:
    lines = ["(local.set $word (local.get $block))"]
    words, used = 0, BLOCK_BITS
    for slot in slots_in(live):
        if used + widths[slot] > 64:
            lines += [_store_word(words), "(local.set $word (i64.const 0))"]
            words, used = words + 1, 0

        value = f"(i64.load (i32.const {8 * slot}))"
        field = f"(i64.xor (i64.shl {value} (i64.const 1)) (i64.shr_s {value} (i64.const 63)))"
        shifted = f"(i64.shl (local.tee $field {field}) (i64.const {used}))"
        excess = (
            f"(i64.shr_u (i64.add (local.get $field) (i64.const 1)) (i64.const {widths[slot]}))"
        )
        lines.append(f"(local.set $word (i64.or (local.get $word) {shifted}))")
        lines.append(f"(local.set $too_wide (i64.or (local.get $too_wide) {excess}))")
        used += widths[slot]

    return [
        *lines,
        _store_word(words),
        f"(if (i64.ne (local.get $too_wide) (i64.const 0)) (then {DECLINE}))",
        f"(return (i64.add (local.get $at) (i64.const {words + 1})))",
    ]


def _store_word(index: int) -> str:
    start = "(i64.add (global.get $drafts) (i64.shl (local.get $at) (i64.const 3)))"
    return f"(i64.store offset={8 * index} (i32.wrap_i64 {start}) (local.get $word))"
