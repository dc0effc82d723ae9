"""An LALR parser for one line. It runs Lark's tables, and makes each node as its rule ends."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from gbdsl.diagnostics import Line, Span
from gbdsl.syntax.build_declarations import Builder
from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.lalr_tables import END, Rule
from gbdsl.syntax.tokens import Token


class Refused(Exception):
    """The grammar has no place here for the token."""


class Reduction(NamedTuple):
    name: str
    size: int
    # None where the child at `picks[0]` stands for the rule.
    build: Callable[..., Any] | None
    picks: tuple[Any, ...]
    has_repetition: bool


@cache
def _reductions() -> list[Reduction]:
    return [
        Reduction(
            rule.name,
            len(rule.symbols),
            getattr(Builder, rule.builder) if rule.builder else None,
            rule.picks,
            any(at is not None and at < 0 for at in rule.picks),
        )
        for rule in map(Rule._make, grammar().rules)
    ]


class Reading:
    """One attempt to read a line by a rule of the grammar."""

    __slots__ = ("actions", "builder", "last_state", "reductions", "starts", "states", "values")

    def __init__(self, line: Line, rule: str) -> None:
        tables = grammar()
        first_state, self.last_state = tables.starts[rule]
        self.actions = tables.actions
        self.reductions = _reductions()
        self.builder = Builder(line)
        self.states = [first_state]
        # What has been read so far, and the column at which each part starts.
        self.values: list[Any] = []
        self.starts: list[int] = []

    def feed(self, token: Token) -> Any:
        """Gives the line's node if the token is its end. Raises Refused, or GameError."""
        actions, builder = self.actions, self.builder
        states, values, starts = self.states, self.values, self.starts
        terminal = token.type
        _, start, end = token.span

        while (action := actions[states[-1]].get(terminal)) is not None:
            if action >= 0:
                states.append(action)
                values.append(token)
                starts.append(start)
                builder.end = end
                return None

            name, size, build, picks, has_repetition = self.reductions[~action]
            if size == 1 and build is None:
                states[-1] = actions[states[-2]][name]
            else:
                first = len(values) - size
                builder.start = starts[first] if size else start
                if build is None:
                    value = values[first + picks[0]]
                elif has_repetition:
                    value = build(builder, *_spread(values[first:], picks))
                else:
                    value = build(
                        builder, *[at if at is None else values[first + at] for at in picks]
                    )
                values[first:] = (value,)
                starts[first:] = (builder.start,)
                states[first + 1 :] = (actions[states[first]][name],)
            if states[-1] == self.last_state and terminal == END:
                return values[-1]
        raise Refused

    def feed_mark(self, terminal: str, value: object = None) -> Any:
        """Feed what is not written in the line: its block, or its end."""
        end = self.builder.end
        return self.feed(Token("block", "", Span(self.builder.line, end, end), terminal, value))

    def awaited_block(self) -> str | None:
        return _block_awaited_in(self.states[-1])


@cache
def _block_awaited_in(state: int) -> str | None:
    tables = grammar()
    return next((each for each in tables.actions[state] if each in tables.blocks), None)


def _spread(children: list[Any], picks: tuple[int | None, ...]) -> list[Any]:
    arguments: list[Any] = []
    for at in picks:
        if at is None:
            arguments.append(None)
        else:
            arguments += children[~at] if at < 0 else [children[at]]
    return arguments


def next_terminals(rule: str, taken: list[str]) -> set[str]:
    """The terminals that may follow those taken. There are none if those cannot be taken."""
    tables = grammar()
    first_state, last_state = tables.starts[rule]

    def after(states: list[int], terminal: str) -> list[int] | None:
        while (action := tables.actions[states[-1]].get(terminal)) is not None:
            if action >= 0:
                return [*states, action]
            reduction = _reductions()[~action]
            states = states[: len(states) - reduction.size]
            states.append(tables.actions[states[-1]][reduction.name])
            if states[-1] == last_state and terminal == END:
                return states
        return None

    states = [first_state]
    for terminal in taken:
        if (following := after(states, terminal)) is None:
            return set()
        states = following
    return {each for each in tables.actions[states[-1]] if each.isupper() and after(states, each)}
