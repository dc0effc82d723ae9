"""Games at the stated limits compile and play, in both back ends."""

import pytest
from backends import in_javascript, in_python
from helpers import program_of

from gbdsl.emit import flow
from gbdsl.emit.python import game_class

HEAD = 'game "Big"\nstat n = 0\nstat one = 1\n'


def nested(headers, innermost):
    lines = [" " * depth + header for depth, header in enumerate(headers, 1)]
    return "".join(f"{line}\n" for line in lines + [" " * (len(lines) + 1) + s for s in innermost])


def deep_loops():
    body = nested(["repeat one:"] * 30, ["choose:", ' "Go": n += 1', "return n + 4"])
    return f'rule deep:\n{body} return 0\nstage a:\n n = deep\n end done "{{n}}"\n'


def deep_blocks():
    headers = ["roll d2:", "1-2:", *["if one == 1:", "repeat one:", "chance 100%:"] * 31]
    body = nested(headers, ["n += 1", "if n < 5: reroll", "stop"])
    return f'stage a:\n{body} end done "{{n}}"\n'


def deep_calls():
    # Each rule lies deep enough to be split in two, which doubles the calls.
    blocks = ["if one == 1:"] * flow.DEEPEST_BLOCK
    rules = "".join(f"rule r{n}:\n" + nested(blocks, [f"do r{n + 1}"]) for n in range(198))
    last = 'rule r198:\n choose:\n  "Go": n = 5\n'
    return f'{rules}{last}stage a:\n do r0\n end done "{{n}}"\n'


def many_elifs():
    elifs = "".join(f"  elif one + 3000 == {n}: n = {n - 2996}; stop\n" for n in range(1, 3100))
    return f'stage a:\n while true:\n  if n == 9: n = 0\n{elifs} end done "{{n}}"\n'


def many_rows():
    rows = "".join(f'  {n} "{n - 2996}"\n' for n in range(3100))
    return f"stage a:\n look up one + 3000:\n{rows}  else: n = 0\n end done\n"


def deep_expression():
    return f'stage a:\n n = {"(one * " * 95}5{")" * 95}\n end done "{{n}}"\n'


def long_text():
    return f'stage a:\n > {"{n} " * 3000}\n end done "5"\n'


@pytest.mark.parametrize(
    "make", [deep_loops, deep_blocks, deep_calls, many_elifs, many_rows, deep_expression, long_text]
)
def test_a_game_at_a_limit_plays(make):
    program, run = program_of(HEAD + make()), {"wander": 3}
    record = in_python(game_class(program), run)
    assert record["transcript"].endswith("5\n\nThe end.")
    assert in_javascript([(program, [run])]) == [[record]]


def test_endless_play_stops_at_the_step_limit():
    rules = "".join(f"rule r{n}: do r{n + 1}; do r{n + 1}\n" for n in range(30))
    program = program_of(f"{HEAD}{rules}rule r30: n = 1\nstage a:\n do r0\n end done\n")
    record = in_python(game_class(program), {})
    assert record["error"][0] == "step-limit"
    assert in_javascript([(program, [{}])]) == [[record]]


TANGLE = """
rule search(depth):
  repeat 3:
    roll d6:
      1: reroll
      2: stop
      3: return depth
      4:
        while d4 > 1:
          choose:
            "Again": reroll
            "Out": stop
            "On": n += 1
            "Away" -> a
      5-6: n += 10
    n += 100
  return 0
stage a:
  if search(1) + search(2) == 3: end done
  elif n > 3000: end rich
  -> a
"""


@pytest.mark.parametrize(("block", "loop", "chain"), [(3, 16, 30), (4, 1, 1), (30, 2, 1)])
def test_splitting_up_code_does_not_change_what_it_does(monkeypatch, block, loop, chain):
    program, runs = program_of(HEAD + TANGLE), [{"seed": n, "wander": 20} for n in range(20)]
    whole = game_class(program)
    monkeypatch.setattr(flow, "DEEPEST_BLOCK", block)
    monkeypatch.setattr(flow, "DEEPEST_LOOP", loop)
    monkeypatch.setattr(flow, "LONGEST_CHAIN", chain)
    split = game_class(program)

    records = [in_python(whole, run) for run in runs]
    assert [in_python(split, run) for run in runs] == records
    assert in_javascript([(program, runs)]) == [records]
