"""Books with far too many states to list."""

import sys

import pytest
from helpers import ROOT, checked

from gbdsl.lint import MAX_STATES, lint_model
from gbdsl.lint.states import check_states

sys.path.append(str(ROOT / "benchmarks"))
from corpus import CORPUS, planted_in


@pytest.mark.parametrize("shape", CORPUS)
def test_it_finds_the_planted_faults_and_decides_all_else(shape):
    book = CORPUS[shape](7, 48)
    report = check_states(checked(book), 200_000, lists=False)
    found = {(each.line, each.code) for each in report.diagnostics}
    assert planted_in(book) <= found
    assert all(code.startswith("never-") for _, code in found - planted_in(book))
    assert report.undecided == 0


def hoard(items, last_lines):
    lines = ['game "The Hoard"', *(f"item gem_{n}" for n in range(items))]
    for n in range(items):
        lines += [f"stage room_{n}:", "  choose:", f'    "Take": gain gem_{n}', '    "Leave"']
        lines.append(f"  -> room_{n + 1}")
    return "\n".join([*lines, f"stage room_{items}:", *last_lines])


def every_other_gem(first, end):
    return " and ".join(f"{'not ' * (n % 2)}has gem_{n}" for n in range(first, end))


def test_it_opens_doors_that_each_want_many_things():
    doors = [f'    "Door {n}" if {every_other_gem(n, n + 6)}: win rich' for n in (0, 6, 12, 18)]
    book = hoard(24, ["  choose:", *doors, '    "Go": end poor'])
    report = lint_model(checked(book), max_states=30_000)
    assert (report.diagnostics, report.undecided) == ((), 0)


def test_it_finds_a_trap_for_one_inventory_of_thousands():
    pit = [f"  while {every_other_gem(0, 15)}:", '    say "Stuck."', "  win out"]
    (trap,) = lint_model(checked(hoard(15, pit)), max_states=30_000).diagnostics
    assert trap.code == "trap"
    assert trap.replay.choices == (0, 1) * 7 + (0,)


def toll_road(last_lines):
    """Gold comes with each stretch and stamina goes. The lamp is sold once, and costs 3."""
    lines = ['game "The Toll Road"', "item lamp", "stat gold = 0", "stat stamina = 45"]
    for n in range(40):
        lines += [f"stage road_{n}:", "  gold += d4", "  stamina -= d3"]
        lines += ["  if stamina <= 0: lose spent", "  choose:", '    "Walk on"']
        lines.append('    "Give alms" if gold >= 2: gold -= 2')
        lines += ['    "Buy the lamp" if gold >= 3: gold -= 3; gain lamp'] * (n == 30)
        lines.append(f"  -> road_{n + 1}")
    return checked("\n".join([*lines, "stage road_40:", *last_lines, "  win home"]))


def test_it_finds_a_trap_that_takes_just_enough_gold():
    book = toll_road(["  while has lamp and gold < 2:", '    say "Stuck."'])
    report = check_states(book, MAX_STATES, lists=False)
    assert [each.code for each in report.diagnostics] == ["trap"]


def test_it_proves_that_no_one_has_both_the_lamp_and_the_most_gold():
    book = toll_road(["  choose:", '    "Both" if has lamp and gold > 157', '    "Neither"'])
    report = check_states(book, MAX_STATES, lists=False)
    assert [each.code for each in report.diagnostics] == ["never-offered"]
