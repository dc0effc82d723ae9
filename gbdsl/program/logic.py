"""Digests of logic, by which a save knows its variables and whether it can replay its choices.

Saves hold them, so what goes into one must not change: `tests/players` has fixtures. A digest is
the same however the texts are worded, and whatever has been renamed with `was`.
"""

import hashlib
from collections import Counter
from functools import cached_property

from gbdsl.check.former_names import first_name
from gbdsl.check.model import Model
from gbdsl.dice.die import Die
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

WORDS_ONLY = (nodes.Prose, nodes.Say, nodes.Picture)
TEXT_FIELDS = ("text", "label", "refusal")


class Digests:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.known: dict[int, str] = {}
        self.names: dict[tuple[str, int], str] = {}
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
            used = {first_name(it, it.name.key): it for it in model.calls.get(id(routine), [])}
            body = model.body_of(routine) + model.after(routine)
            self.known[id(routine)] = self._digest(body, *(self._of(used[k]) for k in sorted(used)))
        return self.known[id(routine)]

    def _digest(self, *logic: object) -> str:
        words: list[str] = []
        self._describe(logic, words)
        return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]

    def _describe(self, it: object, words: list[str]) -> None:
        """Fields that are left out say nothing, so a construct can gain one without a change."""
        if isinstance(it, tuple):
            for each in it:
                self._describe(each, words)
        elif isinstance(it, nodes.Name):
            words += ("Name", first_name(self.model.meanings.get(id(it)), it.key), "/key")
        elif isinstance(it, nodes.Worded):
            self._describe(it.body, words)
        elif isinstance(it, tree.Node):
            if not isinstance(it, WORDS_ONLY):
                words.append(type(it).__name__)
                for name in tree.field_names(it):
                    held = getattr(it, name)
                    if held is not None and held is not False and name not in TEXT_FIELDS:
                        before = len(words)
                        self._describe(held, words)
                        if len(words) > before:
                            words.append(f"/{name}")
        else:
            words.append(it.notation if isinstance(it, Die) else str(it))
