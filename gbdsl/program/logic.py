"""Digests of logic, by which a save knows its variables and whether it can replay its choices.

Saves hold them, so what goes into one must not change: `tests/players` has fixtures. A digest is
the same however the texts are worded, and whatever has been renamed with `was`.
"""

import hashlib
from collections import Counter
from functools import cached_property
from typing import Any

from gbdsl.check.former_names import first_name
from gbdsl.check.model import Model
from gbdsl.dice.die import Die
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

WORDS_ONLY = {nodes.Prose, nodes.Say, nodes.Picture}
TEXT_FIELDS = ("text", "label", "refusal")


class Digests:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.has_renames = any(getattr(each, "was", ()) for each in model.source.declarations)
        self.known: dict[int, str] = {}
        self.names: dict[tuple[str, int], str] = {}
        # For each kind of node, the fields that count, each with the word that closes it.
        self.fields: dict[type, list[tuple[str, str]]] = {}
        self.namesakes: Counter[str] = Counter()

    def of_stage(self, stage: decl.Stage) -> str:
        return self._digest(self._of(stage), *self._standing) if self._standing else self._of(stage)

    def variable_name(self, kind: str, routine: str, entry: nodes.Option | nodes.Card) -> str:
        """For what play remembers about an entry. It hangs neither on its words nor its place."""
        if (kind, id(entry)) not in self.names:
            logic = entry.body if isinstance(entry, nodes.Card) else entry
            name = f"{kind}:{routine}:{self._digest(logic)}"
            self.namesakes[name] += 1
            self.names[kind, id(entry)] = f"{name}:{self.namesakes[name]}"
        return self.names[kind, id(entry)]

    @cached_property
    def _standing(self) -> list[object]:
        """What may take part in any stage without being called from it."""
        model = self.model
        found: list[object] = [(when.condition, self._of(when)) for when in model.whens]
        for each in model.names.values():
            if isinstance(each, decl.Anytime):
                found.append((each.except_during, self._of(each)))
            elif isinstance(each, decl.Deck):
                found.append(each.cards)
            elif isinstance(each, decl.Group):
                found.append((each.limit, each.members))
        return found

    def _of(self, routine: decl.Stage | decl.Rule | decl.When | decl.Anytime) -> str:
        if id(routine) not in self.known:
            model = self.model
            used = {first_name(it, it.name.key): it for it in model.calls.get(id(routine), ())}
            body = model.body_of(routine) + model.after(routine)
            self.known[id(routine)] = self._digest(body, *(self._of(used[k]) for k in sorted(used)))
        return self.known[id(routine)]

    def _digest(self, *logic: object) -> str:
        words: list[str] = []
        self._describe(logic, words)
        return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]

    def _describe(self, it: Any, words: list[str]) -> None:
        """Fields that are left out say nothing, so a construct can gain one without a change."""
        kind: type = type(it)
        if kind is tuple:
            for each in it:
                self._describe(each, words)
        elif kind is nodes.Name:
            symbol = self.model.meanings.get(id(it)) if self.has_renames else None
            words += ("Name", first_name(symbol, it.key) if symbol else it.key, "/key")
        elif kind is nodes.Worded:
            self._describe(it.body, words)
        elif not isinstance(it, tree.Node):
            words.append(it.notation if kind is Die else str(it))
        elif kind not in WORDS_ONLY:
            words.append(kind.__name__)
            for name, mark in self.fields.get(kind) or self._fields_of(it):
                held = getattr(it, name)
                if held is not None and held is not False:
                    before = len(words)
                    self._describe(held, words)
                    if len(words) > before:
                        words.append(mark)

    def _fields_of(self, node: tree.Node) -> list[tuple[str, str]]:
        names = [name for name in tree.field_names(node) if name not in TEXT_FIELDS]
        return self.fields.setdefault(type(node), [(name, f"/{name}") for name in names])
