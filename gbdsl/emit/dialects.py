"""All that differs between Python and JavaScript in compiled stages and rules."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    quote: Callable[[str], str]
    # Operators and built-in functions that are not spelt as in the core.
    words: dict[str, str]
    null: str
    indent: str
    semicolon: str
    # No move is typed on a page, so none is refused there.
    takes_typed_moves: bool
    # These are filled in with `format`.
    either: str
    within: str
    as_number: str
    of_step: str
    delegate: str
    unpack: str
    first_branch: str
    next_branch: str
    last_branch: str
    loop: str
    function: str
    generator: str
    declare: str
    # Where a function may assign to the locals of the one around it, this is empty.
    share: str
    empty_block: str
    close: str


def python_string(text: str) -> str:
    written = repr(text)
    return written if '"' in text else f'"{written[1:-1]}"'


def script_json(value: object) -> str:
    """JSON that is safe within a page's `<script>`."""
    written = json.dumps(value, ensure_ascii=False)
    return re.sub("[<\u2028\u2029\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", written)


PYTHON = Dialect(
    quote=python_string,
    words={"not": "not ", "/": "//"},
    null="None",
    indent="    ",
    semicolon="",
    takes_typed_moves=True,
    either="{then} if {condition} else {otherwise}",
    within="{low} <= {value} <= {high}",
    as_number="int({})",
    of_step="lambda step: {}",
    delegate="yield from {}",
    unpack="[{}] = {}",
    first_branch="if {}:",
    next_branch="elif {}:",
    last_branch="else:",
    loop="while True:",
    function="def {}({}):",
    generator="def {}({}):",
    declare="{} = 0",
    share="nonlocal {}",
    empty_block="pass",
    close="",
)

JAVASCRIPT = Dialect(
    quote=script_json,
    words={
        "not": "!",
        "and": "&&",
        "or": "||",
        "==": "===",
        "!=": "!==",
        "min": "Math.min",
        "max": "Math.max",
        "abs": "Math.abs",
    },
    null="null",
    indent="  ",
    semicolon=";",
    takes_typed_moves=False,
    either="{condition} ? {then} : {otherwise}",
    within="{low} <= {value} && {value} <= {high}",
    as_number="Number({})",
    of_step="(step) => {}",
    delegate="yield* {}",
    unpack="[{}] = {}",
    first_branch="if ({}) {{",
    next_branch="}} else if ({}) {{",
    last_branch="} else {",
    loop="for (;;) {",
    function="function {}({}) {{",
    generator="function* {}({}) {{",
    declare="let {} = 0",
    share="",
    empty_block="",
    close="}",
)
