"""What the book must know about the game as a whole before it words any part of it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from gbdsl.check.constants import constant
from gbdsl.check.model import Kind, Model
from gbdsl.check.ways import Ways
from gbdsl.check.worded import stale_sentences
from gbdsl.runtime.values import PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# What has a text of its own in the book.
Routine = decl.Stage | decl.Rule | decl.When | decl.Anytime | decl.Deck
Term = decl.Value | decl.ValueBy


class Survey:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.ways = Ways(model)
        # The stages whose visits a rule asks about.
        self.ticked: set[str] = set()
        # Those of them in which a rule asks whether this is the first visit.
        self.revisited: set[str] = set()
        # The rules, tables and menus that play can use, by `id`.
        self.rules: dict[int, decl.Rule] = {}
        self.routines: list[Routine] = [
            *model.stages.values(),
            *model.whens,
            *model.anytimes,
            *model.declared(decl.Deck),
        ]
        self.call_counts: Counter[int] = Counter()
        # The `do` that is all that a move does, by the `id` of its rule.
        self.whole_moves: dict[int, nodes.Do] = {}
        # The `id` of each statement at which the reader may turn to a wrong section.
        self.guesses: list[int] = []
        # The `id` of each `worded` sentence that no longer tells what its block does.
        self.stale = {id(sentence) for sentence, _ in stale_sentences(model)}
        self._asks_first: dict[int, bool] = {}
        self._monsters: dict[int, set[str]] = {}

        # The list grows as rules are found.
        for routine in self.routines:
            self._read(routine)

        if nodes.FirstVisit in model.uses:
            self.revisited = {key for key, stage in model.stages.items() if self._asks(stage)}
        terms = [each for each in model.names.values() if isinstance(each, Term)]
        self.ticked |= self.revisited | {
            node.stage.key for node in tree.walk(*terms) if isinstance(node, nodes.Visited)
        }

    def inside(self, routine: Routine | Term) -> Iterator[tree.Node]:
        """Every node of it and of its hooks."""
        return tree.walk(routine, *self.model.hooks.get(id(routine), ()))

    def reached_from(self, *roots: tree.Node) -> Iterator[tree.Node]:
        """Every node of these, and of the rules, values and decks that they use."""
        seen = set()
        waiting = [tree.walk(*roots)]
        for inside in waiting:
            for node in inside:
                yield node
                for used in self._used_by(node):
                    if id(used) not in seen:
                        seen.add(id(used))
                        waiting.append(self.inside(used))

    def body(self, routine: decl.Stage | decl.Rule) -> nodes.Block:
        """With its hooks; but what follows on a `return` too cannot be put at the end."""
        model = self.model
        if id(routine) not in model.hooks:
            return routine.body
        return model.body_of(routine) + (() if self.returns(routine) else model.after(routine))

    def returns(self, routine: decl.Stage | decl.Rule) -> bool:
        return any(isinstance(node, nodes.Return) for node in self.inside(routine))

    def _read(self, routine: Routine) -> None:
        for node in self.inside(routine):
            for rule in self.called_by(node):
                if not (isinstance(routine, decl.Anytime) and _is_among(node, routine)):
                    self._count(rule)
            if isinstance(node, nodes.Option) and node.command and len(node.body) == 1:
                if isinstance(call := node.body[0], nodes.Do):
                    self.whole_moves[id(self.model.meaning(call.rule))] = call
            elif isinstance(node, nodes.Visited):
                self.ticked.add(node.stage.key)
            elif isinstance(node, nodes.Riddle) or self._is_a_guess(node):
                self.guesses.append(id(node))

    def _count(self, rule: decl.Rule) -> None:
        self.call_counts[id(rule)] += 1
        if id(rule) not in self.rules:
            self.rules[id(rule)] = rule
            self.routines.append(rule)

    def _is_a_guess(self, node: tree.Node) -> bool:
        if not isinstance(node, nodes.TurnTo) or (node.otherwise is None and not node.among):
            return False
        return constant(self.model, node.number, options=False) is None

    def _asks(self, owner: Routine | Term) -> bool:
        """Whether it asks about the first visit, itself or through what it uses."""
        if id(owner) not in self._asks_first:
            self._asks_first[id(owner)] = False
            self._asks_first[id(owner)] = any(
                isinstance(node, nodes.FirstVisit) or any(map(self._asks, self._used_by(node)))
                for node in self.inside(owner)
            )
        return self._asks_first[id(owner)]

    def _used_by(self, node: tree.Node) -> Iterator[Routine | Term]:
        yield from self.called_by(node)
        if isinstance(used := self.model.meanings.get(id(node)), Term | decl.Deck):
            yield used

    @cached_property
    def has_fine_percentages(self) -> bool:
        """Whether any percentage in the game can have decimal places."""
        model = self.model
        for node in tree.walk(*model.source.declarations):
            is_percentage = id(node) in model.types and model.types[id(node)].kind is Kind.PERCENT
            match node:
                case nodes.Percent(value=value) if value.denominator > 1:
                    return True
                case nodes.Arithmetic(operator="/") if is_percentage:
                    return True
                case decl.GameOption() if is_percentage and model.options[node.name.key] % PERCENT:
                    return True
        return False

    def called_by(self, node: tree.Node) -> list[decl.Rule]:
        if isinstance(node, nodes.Name):
            meaning = self.model.meanings.get(id(node))
            return [meaning] if isinstance(meaning, decl.Rule) else []
        if isinstance(node, nodes.RollOn) and not self.called_by(node.table):
            return self.model.tables_of(node)
        return []

    def monsters_in(self, routine: Routine) -> set[str]:
        """The names by which it speaks of monsters."""
        if id(routine) not in self._monsters:
            self._monsters[id(routine)] = {
                node.key
                for node in self.inside(routine)
                if isinstance(node, nodes.Name) and self.model.type_of(node).kind is Kind.MONSTER
            }
        return self._monsters[id(routine)]

    def jumps_within(self, block: nodes.Block) -> list[str]:
        """The stages that a block may jump to, itself or through rules without a title."""
        found: dict[str, None] = {}
        seen = set()
        waiting = [tree.walk(*block)]
        for inside in waiting:
            for node in inside:
                if isinstance(node, nodes.GoTo | nodes.Visit):
                    found[node.stage.key] = None
                for rule in self.called_by(node):
                    if rule.label is None and id(rule) not in seen:
                        seen.add(id(rule))
                        waiting.append(self.inside(rule))
        return list(found)

    def is_silent(self, block: nodes.Block) -> bool:
        """Whether it holds nothing but commentary."""
        return all(map(self._is_commentary, block))

    def _is_commentary(self, statement: nodes.Statement) -> bool:
        if isinstance(statement, nodes.If):
            ways = self.ways.of(statement)
            is_idle = not any(self.ways.asked_by(statement))
            return is_idle and all(self.is_silent(way.body) for way in ways)
        return isinstance(statement, nodes.Say)


def _is_among(name: tree.Node, anytime: decl.Anytime) -> bool:
    """A rule that is named after `except during` is not called there."""
    return any(name is each for each in anytime.except_during)
