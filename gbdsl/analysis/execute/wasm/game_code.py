"""Writes a game's blocks as WebAssembly text: the body of `kernels.game.play_from`.

Blocks are dealt into functions by number, so that no function grows with the book. Within one,
a jump forward is a plain branch, and most jumps back go through the table at its top.
"""

from typing import assert_never

from gbdsl.analysis.execute.wasm.key_code import NO_KEY_CODE, key_code
from gbdsl.analysis.execute.wasm.translate import INT, Function, Kernels, absolute, extreme
from gbdsl.analysis.ir.blocks import Chance, Choose, End, Enter, Fault, Pass, Roll, Take
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.ir.prune import Kept
from gbdsl.analysis.ir.values import Value
from gbdsl.runtime.values import LARGEST

CHAPTER_BITS = 7
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul"}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt_s", "<=": "le_s", ">": "gt_s", ">=": "ge_s"}


def game_code(
    plan: Plan, inlined: Kernels | None = None, *, only_counts: bool = False, prefix: str = ""
) -> str:
    """With `inlined`, those kernels are copied into the game: faster to run, slower to compile.

    Code that `only_counts` is for the sampler. It leaves no trail, and plays only from block 0.
    `prefix` goes before the name of each kernel that the game calls.
    """
    chapters: list[list[int]] = [[] for _ in range((plan.first_final - 1 >> CHAPTER_BITS) + 1)]
    for number in plan.kept:
        if number < plan.first_final:
            chapters[number >> CHAPTER_BITS].append(number)

    loops = _plain_loops(plan, chapters) if only_counts else {}
    names = " ".join(f"$chapter{index}" for index in range(len(chapters)))
    which = f"(i32.wrap_i64 (i64.shr_u (local.get 0) {const(CHAPTER_BITS)}))"
    call = f"(call_indirect (type $chapter) (local.get 0) {which})"
    if len(chapters) == 1:
        call = "(call $chapter0 (local.get 0))"
    return "\n".join(
        [
            NO_KEY_CODE if inlined is None or only_counts else key_code(plan),
            "(type $chapter (func (param i64) (result i64)))",
            f"(table funcref (elem {names}))",
            f"(func $play_from (type $chapter) {call})",
            *(
                Chapter(plan, blocks, loops, inlined, only_counts, prefix).text(index)
                for index, blocks in enumerate(chapters)
            ),
        ]
    )


def _plain_loops(plan: Plan, chapters: list[list[int]]) -> dict[int, int]:
    """The first and last block of each loop within a chapter that is entered only at its first."""
    sources: dict[int, list[int]] = {number: [] for number in plan.kept}
    for number, kept in plan.kept.items():
        for target in kept.targets:
            sources[target].append(number)

    loops: dict[int, int] = {}
    for blocks in chapters:
        for head in reversed(blocks):
            last = max((each for each in sources[head] if each <= blocks[-1]), default=-1)
            ways_in = [(at, to) for to in blocks if head < to <= last for at in sources[to]]
            if last >= head and all(
                head <= at <= last and (at < to or to in loops) for at, to in ways_in
            ):
                loops[head] = last
    return loops


def const(number: int) -> str:
    return f"(i64.const {number})"


def halt_at(block: int) -> str:
    return f"(return {const(-1 - block)})"


class Chapter:
    def __init__(
        self,
        plan: Plan,
        blocks: list[int],
        loops: dict[int, int],
        inlined: Kernels | None,
        only_counts: bool,
        prefix: str,
    ) -> None:
        self.prefix = prefix
        self.plan = plan
        self.loops = loops
        self.only_counts = only_counts
        without = ("note",) if only_counts else ()
        self.copier = None if inlined is None else Function(inlined, without)
        self.blocks = blocks
        self.here = 0
        # Each level of an expression has two locals of its own.
        self.depth = 0

    def text(self, index: int) -> str:
        first = index << CHAPTER_BITS
        entries = set(self.outermost(self.blocks))
        labels = (
            f"$b{number}" if number in entries else "$none"
            for number in range(first, first + (1 << CHAPTER_BITS))
        )
        offset = f"(i32.wrap_i64 (i64.sub (local.get $block) {const(first)}))"
        dispatch = f"(br_table {' '.join(labels)} $none {offset})"
        lines = ["loop $top block $none", *self.sequence([dispatch], self.blocks)]

        spare = "".join(f" (local $a{n} i64) (local $b{n} i64)" for n in range(self.depth))
        spare += self.copier.declarations() if self.copier else ""
        head = f"(func $chapter{index} (param $block i64) (result i64) (local $it i64){spare}"
        return "\n".join([head, *lines, "end end unreachable)"])

    def outermost(self, blocks: list[int]) -> list[int]:
        """Those that are not inside a loop that another of them heads."""
        found: list[int] = []
        for number in blocks:
            if not found or number > self.loops.get(found[-1], -1):
                found.append(number)
        return found

    def sequence(self, opening: list[str], blocks: list[int]) -> list[str]:
        """Each block follows the end of a label of its own, which all before it can leave by."""
        outermost = self.outermost(blocks)
        lines = [*(f"block $b{number}" for number in reversed(outermost)), *opening]
        for number in outermost:
            lines.append("end")
            if number in self.loops:
                inside = [each for each in blocks if number < each <= self.loops[number]]
                lines += [f"loop $again{number}", *self.sequence(self.block(number), inside), "end"]
            else:
                lines += self.block(number)
        return lines

    def block(self, number: int) -> list[str]:
        self.here, kept = number, self.plan.kept[number]
        lines = self.event(kept)
        lines += [self.call("say", const(self.plan.texts[each])) for each in kept.says]
        for target, value in kept.stores:
            lines.append(f"(i64.store {self.address(target, 0)} {self.value(value)})")
        lines.append(f"(local.set $it {self.value(kept.value)})")
        lines.append(self.switch(kept.cuts, kept.targets))
        return lines

    def event(self, kept: Kept) -> list[str]:
        plan, event = self.plan, kept.event
        follows = const(plan.follows.get(self.here, -1))
        match event:
            case Enter(stage):
                return [self.ask("enter", const(plan.marks[stage]))]
            case Pass():
                return [self.ask("pass_by")]
            case Take(_, row):
                return [self.call("reach", const(plan.marks[row]))]
            case Chance(_, slot, hits, out_of):
                return [
                    self.ask("chance", follows, self.value(hits), self.value(out_of)),
                    keep(slot),
                ]
            case Roll(_, slots, dice, sides):
                kind = plan.kind_of[self.here]
                sizes = self.value(dice), const(len(slots)), const(plan.kinds[kind].listed_ways)
                lines = [] if sides is None else [f"(global.set $die_sides {self.value(sides)})"]
                lines.append(self.ask("roll", follows, const(kind), *sizes))
                for index, slot in enumerate(slots):
                    result = f"(i64.load offset={8 * index} (i32.wrap_i64 (global.get $rolled)))"
                    lines.append(f"(i64.store (i32.const {8 * slot}) {result})")
                return lines
            case Choose():
                return self.menu(event)
            case None | End() | Fault():
                return []
            case _:
                assert_never(event)

    def call(self, kernel: str, *arguments: str) -> str:
        kernel = self.prefix + kernel
        if self.copier is None:
            return f"(call ${kernel} {' '.join(arguments)})"
        return self.copier.call(kernel, [(argument, INT) for argument in arguments])[0]

    def ask(self, kernel: str, *arguments: str) -> str:
        answer = f"(local.set $it {self.call(kernel, const(self.here), *arguments)})"
        if self.only_counts and kernel in ("roll", "chance", "choose"):
            # The sampler never halts at these.
            return answer
        return f"{answer} (if (i64.lt_s (local.get $it) {const(0)}) (then {halt_at(self.here)}))"

    def menu(self, menu: Choose) -> list[str]:
        place = (
            f"(i32.wrap_i64 (i64.add (global.get $offered) (i64.shl (local.get $it) {const(3)})))"
        )
        lines = [f"(local.set $it {const(0)})"]
        for index, condition in enumerate(menu.conditions):
            lines.append(f"(i64.store {place} {const(index)})")
            lines.append(f"(local.set $it (i64.add (local.get $it) {self.value(condition)}))")

        lines.append(f"(if (i64.eqz (local.get $it)) (then {halt_at(menu.empty.number)}))")
        marks = self.plan.first_offer[menu.statement]
        return [*lines, self.ask("choose", "(local.get $it)", const(marks)), keep(menu.slot)]

    def switch(self, cuts: tuple[int, ...], targets: tuple[int, ...]) -> str:
        if not cuts:
            return self.jump(targets[0])
        half = len(cuts) // 2
        lower = self.switch(cuts[:half], targets[: half + 1])
        upper = self.switch(cuts[half + 1 :], targets[half + 1 :])
        return f"(if (i64.lt_s (local.get $it) {const(cuts[half])}) (then {lower})) {upper}"

    def jump(self, target: int) -> str:
        if target >= self.plan.first_final:
            return halt_at(target)
        if target >> CHAPTER_BITS != self.here >> CHAPTER_BITS:
            return f"(return {const(target)})"
        if target > self.here:
            return f"(br $b{target})"
        if target in self.loops:
            return f"(br $again{target})"
        return f"(local.set $block {const(target)}) (br $top)"

    def address(self, place: Value, depth: int) -> str:
        if not place.parts:
            return f"(i32.const {8 * place.slot})"
        seat = f"(i32.shl (i32.wrap_i64 {self.value(place.parts[0], depth)}) (i32.const 3))"
        return f"(i32.add (i32.const {8 * place.slot}) {seat})"

    def value(self, value: Value, depth: int = 0) -> str:
        name = value.operator
        if name == "constant":
            return const(value.low)
        if name == "slot":
            return f"(i64.load {self.address(value, depth)})"

        self.depth = max(self.depth, depth + 1)
        one, other = f"$a{depth}", f"$b{depth}"
        parts = [self.value(part, depth + 1) for part in value.parts]
        if name == "either":
            return f"(if (result i64) (i64.eqz {parts[0]}) (then {parts[2]}) (else {parts[1]}))"
        if name == "abs":
            return absolute(parts[0], one, other)
        if name in ("min", "max"):
            return extreme(name, parts[0], parts[1], one, other)
        if name == "/":
            return f"(call $floor_divide {parts[0]} {parts[1]})"
        if name in COMPARISONS:
            return f"(i64.extend_i32_u (i64.{COMPARISONS[name]} {parts[0]} {parts[1]}))"
        if value.overflow is None:
            return f"(i64.{ARITHMETIC[name]} {parts[0]} {parts[1]})"

        operands = f"(local.get {one})", f"(local.get {other})"
        result = f"(i64.{ARITHMETIC[name]} {' '.join(operands)})"
        if name == "*":
            # Floats do not wrap around, and are exact just as far as the largest value.
            floats = " ".join(f"(f64.convert_i64_s {operand})" for operand in operands)
            too_large = f"(f64.gt (f64.abs (f64.mul {floats})) (f64.const {LARGEST}))"
        else:
            too_large = f"(i64.gt_u (i64.add {result} {const(LARGEST)}) {const(2 * LARGEST)})"
        fault = self.plan.flat.overflows[value.overflow]
        return (
            f"(block (result i64) (local.set {one} {parts[0]}) (local.set {other} {parts[1]}) "
            f"(if {too_large} (then {halt_at(fault.number)})) {result})"
        )


def keep(slot: int) -> str:
    return f"(i64.store (i32.const {8 * slot}) (local.get $it))"
