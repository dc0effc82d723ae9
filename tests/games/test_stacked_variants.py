"""The small Ring Fight variants work in any combination, because they copy nothing."""

from itertools import combinations

import pytest
from helpers import GAMES, model_of, play_out

from gbdsl.emit.python import game_class
from gbdsl.program import lower
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import parse

SMALL = ["tricks", "classes", "finisher"]
STACKS = [
    stack
    for size in range(2, 6)
    for stack in combinations([*SMALL, "pin", "guard"], size)
    if stack[0] in SMALL
]


def lines_of(name):
    lines = (GAMES / f"{name}.gb").read_text(encoding="utf-8").splitlines()
    return {line.strip() for line in lines} - {"", "else:", "-> turn"}


@pytest.mark.parametrize("stack", STACKS, ids="+".join)
def test_a_stack_has_no_fault_and_plays(stack):
    model = model_of('game "Stack"\n' + "".join(f"extends ring_fight_{each}\n" for each in stack))

    assert model.diagnostics == []
    assert play_out(game_class(lower(model))(seed=1)).winner


@pytest.mark.parametrize("name", SMALL)
def test_a_variant_copies_and_overrides_nothing(name):
    text = (GAMES / f"ring_fight_{name}.gb").read_text(encoding="utf-8")

    assert not lines_of(f"ring_fight_{name}") & lines_of("ring_fight")
    assert decl.Override not in map(type, parse(text, name).declarations)
