"""Lines that are legal, but quietly fail to do what they seem to."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Kind, Model
from gbdsl.check.results import Results
from gbdsl.check.support import Supports
from gbdsl.diagnostics import Span, warning
from gbdsl.diagnostics.phrases import closest, listed
from gbdsl.runtime.values import LARGEST
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

Found = TypeVar("Found", bound=tree.Node)


def warn_of_oversights(model: Model, supports: Supports) -> None:
    if any(thing.properties for thing in model.things):
        _unread_properties(model)
        _missing_properties(model)
    if Builtin.FULL in model.uses:
        _idle_maximums(model)
    _overloaded_starts(model, supports)
    for when in model.whens:
        _out_of_bounds(model, supports, when)
    for anytime in model.anytimes:
        _free_options(model, anytime)


def _all(kind: type[Found], within: Iterable[tree.Node]) -> list[Found]:
    return [node for node in tree.walk(*within) if isinstance(node, kind)]


def _warn(model: Model, code: str, span: Span, message: str, hint: str) -> None:
    if span.file not in model.source.borrowed:
        model.diagnostics.append(warning(code, span, message, hint))


def _unread_properties(model: Model) -> None:
    """An item that lacks a property gives 0, so a misspelt one would go unnoticed.

    One that many items have is let be: a file of gear may serve a book that has no shop.
    """
    read = {name.key for name, symbol in model.references if isinstance(symbol, decl.MonsterStat)}
    owned = [(thing, each.name) for thing in model.things for each in thing.properties]
    owners = Counter(name.key for _, name in owned)
    for thing, name in owned:
        if name.key in read or name.span.file in model.source.inherited:
            continue
        near = closest(name.key, read)
        if near or owners[name.key] == 1:
            message = f"Nothing reads the property `{name.written}`."
            hint = f"Read it, as in `{thing.name.written}.{name.written}`, or remove it."
            _warn(model, "unused", name.span, message, f"Did you mean `{near}`?" if near else hint)


def _missing_properties(model: Model) -> None:
    """The author cannot see what a library rule reads: a ware with no price would be free."""
    called = [rule for rules in model.calls.values() for rule in rules]
    reads = {
        id(rule): _properties_read(model, rule)
        for rule in called
        if "group" in rule.kinds and rule.span.file in model.source.borrowed
    }
    if not any(reads.values()):
        return

    for call in _all(nodes.Do, model.source.declarations):
        for key in reads.get(id(model.symbol_at(call.rule)), ()):
            for argument in call.arguments:
                group = model.symbol_at(argument)
                members = model.members_of(group) if isinstance(group, decl.Group) else []
                lacking = [
                    f"`{each.name.written}`"
                    for each in members
                    if isinstance(each, decl.Stat) and not model.property_of(each, key)
                ]
                if lacking:
                    message = (
                        f"There is no `{key}` for {listed(lacking, 'or')}, "
                        f"so `{call.rule.written}` takes it to be 0."
                    )
                    hint = f"Give one, as in `item NAME: {key} = 2`. If 0 is right, write that."
                    _warn(model, "missing-property", argument.span, message, hint)


def _properties_read(model: Model, rule: decl.Rule) -> list[str]:
    keys = [
        field.name.key
        for field in _all(nodes.Field, rule.body)
        if model.type_of(field.owner).kind is Kind.ITEM
        and isinstance(model.symbol_at(field), decl.MonsterStat)
    ]
    return list(dict.fromkeys(keys))


def _idle_maximums(model: Model) -> None:
    """A bar with fixed bounds is kept within those, whatever `full` is set to."""
    everything = model.source.declarations
    if not any(
        stat.word == "bar" and stat.high and not _all(nodes.Call, [stat.high])
        for stat in model.declared(decl.Stat)
    ):
        return

    changed = {id(each.target) for each in _all(nodes.Assign, everything)}
    fulls = [call for call in _all(nodes.Call, everything) if model.symbol_at(call) is Builtin.FULL]
    read = {id(model.symbol_at(call.arguments[0])) for call in fulls if id(call) not in changed}
    read |= {id(model.symbol_at(bands.bar)) for bands in model.declared(decl.Bands)}
    for call in fulls:
        bar = model.symbol_at(call.arguments[0])
        if isinstance(bar, decl.Stat) and bar.low and bar.high and id(bar) not in read:
            name, low = bar.name.written, bar.low.span.text
            message = f"This changes nothing: `{name}` can still go up to `{bar.high.span.text}`."
            hint = f"For a maximum that moves, declare the bar with `in {low}..full({name})`."
            _warn(model, "no-effect", call.span, message, hint)


def _overloaded_starts(model: Model, supports: Supports) -> None:
    """A limit is looked at only when something is gained, so play would begin beyond it."""
    for group in model.declared(decl.Group):
        if group.limit:
            members = [each for each in model.members_of(group) if isinstance(each, decl.Stat)]
            pieces = sum(_fewest_at_start(supports, each) for each in members)
            _check_load(model, group.limit, pieces, f"things from `{group.name.written}`")
    if "carry" in model.setup:
        items = [each for each in model.things if each.word == "item" and not each.shared]
        kinds = sum(_fewest_at_start(supports, each) > 0 for each in items)
        _check_load(model, model.setup["carry"].values[0], kinds, "kinds of item")


def _fewest_at_start(supports: Supports, thing: decl.Stat) -> int:
    if not thing.starts:
        return 0
    start = thing.starts[0]
    return int(start.value) if isinstance(start, nodes.Truth) else max(0, supports.of(start).low)


def _check_load(model: Model, limit: nodes.Expr, load: int, what: str) -> None:
    most = constant(model, limit)
    if most is not None and load > max(most, 0):
        message = f"The limit on {what} is {most}, but play starts with {load}."
        _warn(model, "overloaded", limit.span, message, "Raise the limit, or start with less.")


def _out_of_bounds(model: Model, supports: Supports, when: decl.When) -> None:
    """As in `when stamina < 0`, for a bar that stops at 0."""
    test = when.condition
    if not isinstance(test, nodes.Comparison):
        return
    stat = model.symbol_at(test.left)
    if not (isinstance(stat, decl.Stat) and stat.low and stat.high):
        return

    held, other = (supports.of(side, options=False) for side in (test.left, test.right))
    passing = {
        "<": (-LARGEST, other.high - 1),
        "<=": (-LARGEST, other.high),
        "==": (other.low, other.high),
        ">=": (other.low, LARGEST),
        ">": (other.low + 1, LARGEST),
    }.get(test.operator)
    if passing and Results.of([passing]).ranges and not held.meets(*passing):
        name, is_below = test.left.span.text, passing[1] < held.low
        bound = (stat.low if is_below else stat.high).span.text
        message = (
            f"This never runs: `{name}` never goes {'below' if is_below else 'above'} {bound}."
        )
        hint = f"Write `when {name} {'<=' if is_below else '>='} {bound}`, or widen its bounds."
        _warn(model, "never-true", test.span, message, hint)


def _free_options(model: Model, anytime: decl.Anytime) -> None:
    """Dropping what one lacks does nothing, so the rest of the option can be had for ever."""
    for option in _all(nodes.Option, anytime.body):
        if option.condition or option.once or option.cooldown or len(option.body) < 2:
            continue
        drop = next((line for line in option.body if isinstance(line, nodes.Drop)), None)
        gains = any(isinstance(line, nodes.Assign | nodes.Gain | nodes.Do) for line in option.body)
        if drop and gains and model.symbol_at(drop.item) is not Builtin.EVERYTHING:
            item = drop.item.written
            message = f"A player without `{item}` can still pick this, as often as they like."
            hint = f"Put `if has {item}` after the option's label."
            _warn(model, "free-option", drop.span, message, hint)
