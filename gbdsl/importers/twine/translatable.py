"""Decide which of a story's variables have a certain meaning.

A variable is translated only if every change to it is. Otherwise a condition on it would be judged
by a wrong value, and lint would report faults that the story does not have.
"""

import re
from collections.abc import Iterator

from gbdsl.importers.twine.nodes import (
    Constant,
    Go,
    If,
    Link,
    Set,
    Unknown,
    Variable,
    all_nodes,
    alternatives,
    passages_named,
)
from gbdsl.importers.twine.passages import Passages
from gbdsl.importers.twine.variables import Variables

# Code without any of these can only read.
WRITES = re.compile(r"""=|\+\+|--|\b(?:to|into|2?bind|set|unset|for)\b|["']\$?[\w]+["']""")


def translatable_variables(passages: Passages, stage_names: dict[str, str]) -> Variables:
    variables = Variables(stage_names)
    nodes = [node for each in passages.in_play() + passages.aside for node in all_nodes(each)]
    settings = [node for node in nodes if isinstance(node, Set)]
    # Constants say the most about a variable's kind, and a copy of another the least.
    for each in sorted(settings, key=lambda each: not isinstance(each.value, Constant)):
        variables.guess_kind(each.name, each.value)
    for clause in (each for node in nodes if isinstance(node, If) for each in node.clauses):
        variables.guess_from_test(clause.condition)

    doubtful = {
        name
        for node in nodes
        if isinstance(node, Unknown) and not node.harmless and WRITES.search(node.source)
        for name in _mentioned(node.source)
    }
    # A list that no one looks into is a list of texts, and no inventory.
    lists = {name for name, kind in variables.kinds.items() if kind == "list"}
    doubtful |= lists - variables.searched
    while True:
        # What befalls an object befalls its fields.
        lost = [name for name in variables.kinds if not doubtful.isdisjoint(_owners(name))]
        for name in lost:
            del variables.kinds[name]
        more = set(_changed_unseen(passages, variables)) - doubtful
        doubtful |= more
        if not more:
            variables.start_naming()
            return variables


def _owners(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _mentioned(source: str) -> Iterator[str]:
    """Every variable that this code might touch, even as `State.variables.gold`."""
    for word in set(re.findall(r"[^\W\d]\w*", source)):
        yield from (word, f"${word}")


def _changed_unseen(passages: Passages, variables: Variables) -> Iterator[str]:
    """The variables that are set to an unknown value, or under an unknown condition."""
    seen: set[str] = set()
    waiting = [(nodes, True) for nodes in passages.in_play()]
    waiting += [(nodes, False) for nodes in passages.aside]
    while waiting:
        nodes, certain = waiting.pop()
        for node in nodes:
            match node:
                case Set(name=name, value=value):
                    settings = [variables.assignment(name, each) for each in alternatives(value)]
                    if not certain or None in settings:
                        yield name
                        # Under another name, an object or a list may be changed unseen.
                        if (
                            isinstance(value, Variable)
                            and variables.kinds.get(value.name, "list") == "list"
                        ):
                            yield value.name
                case If(clauses):
                    is_known = certain and variables.can_test(node)
                    waiting += [(clause.body, is_known) for clause in clauses]
                case Unknown(body=body, harmless=harmless):
                    waiting.append((body, certain and harmless))
                case Link(body=body):
                    # A click runs its body, whatever made the link appear.
                    is_aside = any(nodes is each for each in passages.aside)
                    waiting.append((body, not is_aside))
                case Go(target=target, how="include") if not certain:
                    names = set(passages_named(target)) - seen
                    seen |= names
                    waiting += [(passages.by_name.get(name, []), False) for name in names]
