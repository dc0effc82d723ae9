"""Translates the kernels from Python to WebAssembly text. `execute.kernels` says how much
of Python that is. Each `int` and `bool` becomes an i64, and each `float` an f64.
"""

import ast
import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from gbdsl.analysis.execute.kernels import Array

INT, FLOAT, NOTHING = "i64", "f64", ""
TYPES = {"int": INT, "bool": INT, "float": FLOAT, "None": NOTHING}

# For each kind of array: the type of an item, its size as a power of two, its load and its store.
ITEMS = {
    "uint8": (INT, 0, "i64.load8_u", "i64.store8"),
    "int32": (INT, 2, "i64.load32_s", "i64.store32"),
    "int64": (INT, 3, "i64.load", "i64.store"),
    "float32": (FLOAT, 2, "f32.load", "f32.store"),
    "float64": (FLOAT, 3, "f64.load", "f64.store"),
}
ARITHMETIC = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "shr_u",
}  # fmt: skip
COMPARISONS = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
CONVERSIONS = {"float": ("f64.convert_i64_s", FLOAT), "int": ("i64.trunc_sat_f64_s", INT)}
PURE = {"float", "int", "min", "max", "abs", "sqrt"}
NUMBER = re.compile(r"\(i64\.const (-?[0-9]+)\)")

# The text of an expression, and its type.
Typed = tuple[str, str]


class Kernels:
    """Some kernel files, which share one set of names. They are read only when that is needed."""

    def __init__(self, *modules: ModuleType) -> None:
        self.modules = modules
        self.arrays = {
            name: value.dtype
            for module in modules
            for name, value in vars(module).items()
            if isinstance(value, Array)
        }

    @cached_property
    def digest(self) -> bytes:
        """Of all that `text` depends on."""
        digest = hashlib.sha256(Path(__file__).read_bytes())
        for module in self.modules:
            constants = {name: value for name, value in vars(module).items() if name.isupper()}
            digest.update(_source_of(module) + repr(constants).encode())
        return digest.digest()

    @cached_property
    def text(self) -> str:
        # An array is known by its address.
        starts = {name: literal(0) for name in self.arrays} | self.numbers
        return "\n".join(
            [f'(global ${n} (export "{n}") (mut {kind}) {to})' for n, (to, kind) in starts.items()]
            + [
                Function(self).text(name)
                for name in self.functions
                if not self.is_(name, "from_game")
            ]
        )

    @cached_property
    def functions(self) -> dict[str, tuple[ast.FunctionDef, ModuleType]]:
        return {
            name: (statement, module)
            for name, (statement, module) in self._declared.items()
            if isinstance(statement, ast.FunctionDef)
        }

    @cached_property
    def numbers(self) -> dict[str, Typed]:
        return {
            name: literal(getattr(module, name))
            for name, (_, module) in self._declared.items()
            if name not in self.functions and name not in self.arrays
        }

    @cached_property
    def _declared(self) -> dict[str, tuple[ast.stmt, ModuleType]]:
        declared: dict[str, tuple[ast.stmt, ModuleType]] = {}
        for module in self.modules:
            for statement in ast.parse(_source_of(module)).body:
                match statement:
                    case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if not name.isupper():
                        if name in declared:
                            raise NameError(f"Two kernels declare `{name}`.")
                        declared[name] = statement, module
        return declared

    def is_(self, function: str, decorator: str) -> bool:
        return decorator in map(name_of, self.functions[function][0].decorator_list)


def _source_of(module: ModuleType) -> bytes:
    return Path(module.__file__ or "").read_bytes()


def literal(number: object) -> Typed:
    if isinstance(number, float):
        return f"(f64.const {number!r})", FLOAT
    if not isinstance(number, int):
        raise SyntaxError(f"A kernel cannot hold `{number!r}`.")
    return f"(i64.const {(number + 2**63) % 2**64 - 2**63})", INT


@dataclass
class Scope:
    """A function's body, or one copy of it inside another function."""

    module: ModuleType
    exit: str
    shared: set[str]
    locals: dict[str, Typed] = field(default_factory=dict)
    loops: list[str] = field(default_factory=list)
    # Parameters that were given a plain number. They cannot be assigned to.
    constants: dict[str, int] = field(default_factory=dict)

    def work_out(self, expr: ast.expr) -> Any:
        """Its value if only constants go into it, or else None. Cranelift folds no branches."""
        if isinstance(expr, ast.Constant):
            return expr.value
        if not self.is_constant(expr):
            return None
        return self.fold(expr)

    def fold(self, expr: ast.expr) -> Any:
        """Python works it out, but only where that gives what the code would at run time."""
        for part in ast.walk(expr):
            if not isinstance(part, ast.BinOp) or not isinstance(part.op, ast.RShift):
                continue
            if not 0 <= self.evaluate(part.left) < 2**63:
                return None
        return self.evaluate(expr)

    def evaluate(self, expr: ast.expr) -> Any:
        if isinstance(expr, ast.Name):
            return self.constants.get(expr.id, vars(self.module).get(expr.id))
        code = compile(ast.fix_missing_locations(ast.Expression(expr)), "<kernel>", "eval")
        return eval(code, vars(self.module), self.constants)

    def is_constant(self, part: ast.AST) -> bool:
        if isinstance(part, ast.Name):
            return part.id.isupper() or part.id in self.constants or part.id in PURE
        if isinstance(part, ast.BinOp):
            return self.is_constant(part.left) and self.is_constant(part.right)
        if isinstance(part, ast.Subscript):
            return False
        return all(map(self.is_constant, ast.iter_child_nodes(part)))


class Function:
    """Calls to the kernels in `without` are left out."""

    def __init__(self, kernels: Kernels, without: tuple[str, ...] = ()) -> None:
        self.kernels = kernels
        self.without = without
        self.declared: list[Typed] = []
        self.scopes: list[Scope] = []
        self.labels = 0

    def text(self, name: str) -> str:
        definition, _ = self.kernels.functions[name]
        kinds = [type_of(each.annotation) for each in definition.args.args]
        body, result = self.body(name, [(f"(local.get {n})", kind) for n, kind in enumerate(kinds)])
        return (
            f'(func ${name} (export "{name}") (param {" ".join(kinds)}) (result {result})\n'
            f"{self.declarations()}\n{body})"
        )

    def declarations(self) -> str:
        return " ".join(f"(local {local} {kind})" for local, kind in self.declared)

    def body(self, name: str, arguments: list[Typed]) -> Typed:
        definition, module = self.kernels.functions[name]
        shared = {n for each in definition.body if isinstance(each, ast.Global) for n in each.names}
        self.scopes.append(Scope(module, self.label(), shared))
        lines = []
        for parameter, argument in zip(definition.args.args, arguments, strict=True):
            number = NUMBER.fullmatch(argument[0])
            if number:
                self.scopes[-1].constants[parameter.arg] = int(number[1])
            else:
                lines.append(self.assign(ast.Name(parameter.arg), argument))
        lines.append(self.statements(definition.body))

        result = type_of(definition.returns)
        end = "unreachable" if result else ""
        return f"(block {self.scopes.pop().exit} (result {result}) {' '.join(lines)} {end})", result

    def label(self) -> str:
        self.labels += 1
        return f"$at{self.labels}"

    def new_local(self, kind: str) -> str:
        self.declared.append((f"$local{len(self.declared)}", kind))
        return self.declared[-1][0]

    def statements(self, statements: list[ast.stmt]) -> str:
        return "\n".join(map(self.statement, statements))

    def statement(self, statement: ast.stmt) -> str:
        scope = self.scopes[-1]
        match statement:
            case ast.Global() | ast.Expr(ast.Constant()):
                return ""
            case ast.Expr(call):
                text, kind = self.value(call)
                return f"(drop {text})" if kind else text
            case ast.Assign([target], value):
                return self.assign(target, self.value(value))
            case ast.AugAssign(target, operator, value):
                return self.assign(target, self.value(ast.BinOp(target, operator, value)))
            case ast.If(test, then, otherwise) if scope.work_out(test) is not None:
                return self.statements(then if scope.work_out(test) else otherwise)
            case ast.If(test, then, otherwise):
                ways = f"(then {self.statements(then)}) (else {self.statements(otherwise)})"
                return f"(if {self.test(test)} {ways})"
            case ast.While(test, body, []):
                return self.loop(self.test(test), body, "")
            case ast.For(target, ast.Call(ast.Name("range"), limits), body, []):
                return self.count(target, limits, body)
            case ast.Break():
                return f"(br {scope.loops[-1]}_end)"
            case ast.Continue():
                return f"(br {scope.loops[-1]}_next)"
            case ast.Return(answer):
                return f"(br {scope.exit} {self.value(answer)[0] if answer else ''})"
        raise SyntaxError(f"A kernel cannot do `{ast.unparse(statement)}`.")

    def loop(self, test: str, body: list[ast.stmt], step: str) -> str:
        label = self.label()
        self.scopes[-1].loops.append(label)
        inside = self.statements(body)
        self.scopes[-1].loops.pop()
        return (
            f"(block {label}_end (loop {label} (br_if {label}_end (i32.eqz {test}))\n"
            f"(block {label}_next {inside}) {step} (br {label})))"
        )

    def count(self, target: ast.expr, limits: list[ast.expr], body: list[ast.stmt]) -> str:
        first = self.value(limits[0]) if len(limits) > 1 else literal(0)
        last = self.value(limits[min(1, len(limits) - 1)])[0]
        step = ast.literal_eval(limits[2]) if len(limits) > 2 else 1
        end = self.new_local(INT)
        before = f"(local.set {end} {last}) {self.assign(target, first)}"

        test = f"(i64.{'lt' if step > 0 else 'gt'}_s {self.value(target)[0]} (local.get {end}))"
        onward = self.assign(target, self.value(ast.BinOp(target, ast.Add(), ast.Constant(step))))
        return before + self.loop(test, body, onward)

    def assign(self, target: ast.expr, value: Typed) -> str:
        scope = self.scopes[-1]
        text, kind = value
        match target:
            case ast.Subscript(ast.Name(array), index):
                store = ITEMS[self.kernels.arrays[array]][3]
                text = f"(f32.demote_f64 {text})" if store == "f32.store" else text
                return f"({store} {self.address(array, index)} {text})"
            case ast.Name(name) if name in scope.shared:
                return f"(global.set ${name} {text})"
            case ast.Name(name) if name not in scope.constants:
                if name not in scope.locals:
                    scope.locals[name] = self.new_local(kind), kind
                return f"(local.set {scope.locals[name][0]} {text})"
        raise SyntaxError(f"A kernel cannot assign to `{ast.unparse(target)}`.")

    def address(self, array: str, index: ast.expr) -> str:
        size = ITEMS[self.kernels.arrays[array]][1]
        offset = f"(i64.shl {self.value(index)[0]} (i64.const {size}))"
        return f"(i32.wrap_i64 (i64.add (global.get ${array}) {offset}))"

    def test(self, expr: ast.expr) -> str:
        """As an i32, which is what a branch takes."""
        match expr:
            case ast.Compare(left, [operator], [right]):
                one, kind = self.value(left)
                name = COMPARISONS[type(operator)]
                signed = "_s" if kind == INT and name not in ("eq", "ne") else ""
                return f"({kind}.{name}{signed} {one} {self.value(right)[0]})"
            case ast.UnaryOp(ast.Not(), inner):
                return f"(i32.eqz {self.test(inner)})"
            case ast.BoolOp(operator, [first, *others]):
                text = self.test(first)
                for other in map(self.test, others):
                    is_and = isinstance(operator, ast.And)
                    yes, no = (other, "(i32.const 0)") if is_and else ("(i32.const 1)", other)
                    text = f"(if (result i32) {text} (then {yes}) (else {no}))"
                return text
            case ast.Compare():
                raise SyntaxError(f"A kernel cannot chain comparisons: `{ast.unparse(expr)}`.")
        return f"(i64.ne {self.value(expr)[0]} (i64.const 0))"

    def value(self, expr: ast.expr) -> Typed:
        scope = self.scopes[-1]
        known = scope.work_out(expr)
        if known is not None:
            return literal(known)

        match expr:
            case ast.Name(name) if name in scope.locals:
                return f"(local.get {scope.locals[name][0]})", scope.locals[name][1]
            case ast.Name(name):
                return f"(global.get ${name})", self.kernels.numbers[name][1]
            case ast.Subscript(ast.Name(array), index):
                kind, _, load, _ = ITEMS[self.kernels.arrays[array]]
                text = f"({load} {self.address(array, index)})"
                return f"(f64.promote_f32 {text})" if load == "f32.load" else text, kind
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as operator, right):
                return self.divide(self.value(left)[0], operator, self.value(right)[0]), INT
            case ast.BinOp(left, operator, right):
                one, kind = self.value(left)
                return f"({kind}.{ARITHMETIC[type(operator)]} {one} {self.value(right)[0]})", kind
            case ast.UnaryOp(ast.USub(), inner):
                text, kind = self.value(inner)
                return f"({kind}.sub ({kind}.const 0) {text})", kind
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return f"(i64.extend_i32_u {self.test(expr)})", INT
            case ast.IfExp(test, then, otherwise):
                text, kind = self.value(then)
                ways = f"(then {text}) (else {self.value(otherwise)[0]})"
                return f"(if (result {kind}) {self.test(test)} {ways})", kind
            case ast.Call(ast.Name(name), arguments):
                return self.call(name, [self.value(each) for each in arguments])
        raise SyntaxError(f"A kernel cannot work out `{ast.unparse(expr)}`.")

    def divide(self, number: str, operator: ast.operator, divisor: str) -> str:
        """WebAssembly rounds towards zero, so a remainder of the wrong sign is put right."""
        one, other, rest = (self.new_local(INT) for _ in range(3))
        operands = f"(local.get {one}) (local.get {other})"
        is_off = (
            f"(i32.and (i64.ne (local.tee {rest} (i64.rem_s {operands})) (i64.const 0)) "
            f"(i64.lt_s (i64.xor (local.get {rest}) (local.get {other})) (i64.const 0)))"
        )
        if isinstance(operator, ast.FloorDiv):
            result = f"(i64.sub (i64.div_s {operands}) (i64.extend_i32_u {is_off}))"
        else:
            mend = f"(select (local.get {other}) (i64.const 0) {is_off})"
            result = f"(i64.add {mend} (local.get {rest}))"
        setting = f"(local.set {one} {number}) (local.set {other} {divisor})"
        return f"(block (result i64) {setting} {result})"

    def call(self, name: str, arguments: list[Typed]) -> Typed:
        texts = " ".join(text for text, _ in arguments)
        if name in self.without:
            return "", NOTHING
        if name == "int" and arguments[0][1] == INT:
            return arguments[0]
        if name in CONVERSIONS:
            return f"({CONVERSIONS[name][0]} {texts})", CONVERSIONS[name][1]
        if name in ("min", "max", "abs", "sqrt") and arguments[0][1] == FLOAT:
            return f"(f64.{name} {texts})", FLOAT
        if name == "abs":
            return absolute(texts, self.new_local(INT), self.new_local(INT)), INT
        if name in ("min", "max"):
            return extreme(
                name, arguments[0][0], arguments[1][0], *map(self.new_local, [INT] * 2)
            ), INT
        if self.kernels.is_(name, "inline"):
            return self.body(name, arguments)
        return f"(call ${name} {texts})", type_of(self.kernels.functions[name][0].returns)


def extreme(name: str, one: str, other: str, local: str, other_local: str) -> str:
    """The `min` or `max` of two i64s, for which WebAssembly has no instruction."""
    test = (
        f"(i64.{'lt' if name == 'min' else 'gt'}_s (local.get {local}) (local.get {other_local}))"
    )
    return f"(select (local.tee {local} {one}) (local.tee {other_local} {other}) {test})"


def absolute(number: str, local: str, other_local: str) -> str:
    return extreme(
        "max", number, f"(i64.sub (i64.const 0) (local.get {local}))", local, other_local
    )


def type_of(annotation: ast.expr | None) -> str:
    assert annotation is not None, "A kernel gives the type of each parameter and answer."
    return TYPES[name_of(annotation)]


def name_of(expr: ast.expr) -> str:
    return expr.id if isinstance(expr, ast.Name) else ast.unparse(expr)
