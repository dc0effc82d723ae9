"""The kernel translator, against Python itself."""

import importlib.util
import math
from itertools import product

import pytest

from gbdsl.analysis.execute.wasm.machine import Machine, compile_code
from gbdsl.analysis.execute.wasm.translate import Kernels

HEADER = """from math import sqrt
from gbdsl.analysis.execute.kernels import Bytes, Floats, Floats32, Int32s, Int64s, inline
"""
PAIRS = list(product([-7, -6, -1, 0, 5, 7, 2**31], [-3, -1, 2, 7]))


@pytest.fixture
def build(tmp_path):
    def build(source):
        path = tmp_path / "kernel.py"
        path.write_text(HEADER + source)
        spec = importlib.util.spec_from_file_location("kernel", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module, Machine(compile_code(Kernels(module)))

    return build


@pytest.mark.parametrize(
    "expression",
    [
        "a + b * a - -b",
        "a // b",
        "a % b",
        "a & b | a ^ 3",
        "min(a, b) * 100 + max(a, b)",
        "abs(a)",
        "a if a < b else b - 1",
        "int(a <= b and not a == 0 or b != 2)",
        "int(float(a) / float(b))",
        "int(sqrt(abs(float(a))) * 1000.0)",
    ],
)
def test_an_expression_gives_the_same_when_run_and_when_folded(build, expression):
    folded = "".join(
        f"def folded{n}() -> int:\n    return copied({a}, {b})\n" for n, (a, b) in enumerate(PAIRS)
    )
    definition = f"(a: int, b: int) -> int:\n    return {expression}\n"
    python, machine = build(f"def run{definition}@inline\ndef copied{definition}{folded}")

    expected = [python.run(a, b) for a, b in PAIRS]
    assert [machine.call("run", a, b) for a, b in PAIRS] == expected
    assert [machine.call(f"folded{n}") for n in range(len(PAIRS))] == expected


def test_whole_numbers_wrap_around_and_shifts_fill_with_zeros_even_when_folded(build):
    _, machine = build("""
HIGH = 1 << 62
def run(a: int, b: int) -> int:
    return (a >> 60) + b * 4
def folded() -> int:
    return (-1 >> 60) + HIGH * 4
""")

    assert machine.call("run", -1, 1 << 62) == machine.call("folded") == 15


def test_loops_and_early_returns_of_copied_functions(build):
    python, machine = build("""
@inline
def first_multiple(start: int, of: int) -> int:
    while True:
        if start % of == 0:
            return start
        start += 1
def run(end: int) -> int:
    total = 0
    for n in range(end, 0, -2):
        if n == 7:
            continue
        if n == 3:
            break
        for m in range(n):
            total += first_multiple(m, 4)
    return total
""")

    assert [machine.call("run", n) for n in range(12)] == [python.run(n) for n in range(12)]


def test_each_kind_of_array_keeps_what_its_type_can_hold(build):
    _, machine = build("""
small = Bytes()
middle = Int32s()
wide = Int64s()
rough = Floats32()
fine = Floats()
total = 0.0
def run(n: int) -> None:
    global total
    small[1] = n
    middle[1] = n
    wide[1] = middle[1] + small[1]
    rough[1] = 1.0 / float(n)
    fine[1] = 1.0 / float(n)
    total += rough[1] - fine[1]
""")
    machine.allocate(small=2, middle=2, wide=2, rough=2, fine=2)
    machine.call("run", -3)

    assert machine.view("wide").tolist() == [0, 250]
    assert machine["total"] != 0 and math.isclose(machine["total"], 0, abs_tol=1e-7)


@pytest.mark.parametrize("line", ["return [a][0]", "a, b = 1, 2", "return int(0 < a < 3)"])
def test_what_a_kernel_cannot_do_is_refused(build, line):
    with pytest.raises(SyntaxError, match="A kernel cannot"):
        build(f"def run(a: int) -> int:\n    {line}\n")


def test_cached_code_follows_its_source_and_survives_damage(build, tmp_path, monkeypatch):
    monkeypatch.setenv("GBDSL_CACHE", str(tmp_path / "cache"))
    source = "def run() -> int:\n    return {}\n"
    assert [build(source.format(n))[1].call("run") for n in (1, 2, 1)] == [1, 2, 1]

    files = list((tmp_path / "cache" / "code").iterdir())
    assert len(files) == 2
    for path in files:
        path.write_bytes(path.read_bytes()[:-9])
    assert build(source.format(2))[1].call("run") == 2
