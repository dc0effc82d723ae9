"""Which rules are printed where they are used, and which of their parameters a reader needs."""

from collections import Counter
from collections.abc import Iterator

from gbdsl.book.survey import Routine, Survey
from gbdsl.check.constants import constant
from gbdsl.check.model import Kind, Local
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

MOST_BRIEF_STATEMENTS = 3
LONGEST_BRIEF_SENTENCE = 100

Brief = (
    nodes.Assign
    | nodes.Swap
    | nodes.Gain
    | nodes.Drop
    | nodes.Give
    | nodes.KnockOut
    | nodes.Pass
    | nodes.GoTo
)


class Placing:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.model = survey.model
        self._needed: dict[int, set[str]] = {}
        self._suits: dict[int, bool] = {}
        self._note_counts: Counter[str] | None = None

    def needed_parameters(self, rule: decl.Rule) -> set[str]:
        """Those that decide more than the commentary."""
        if id(rule) not in self._needed:
            read = (
                {name.key for name in self._reads(self._with_hooks(rule))}
                if rule.parameters
                else set()
            )
            self._needed[id(rule)] = read & {parameter.key for parameter in rule.parameters}
        return self._needed[id(rule)]

    def _with_hooks(self, rule: decl.Rule) -> nodes.Block:
        return self.model.body_of(rule) + self.model.after(rule)

    def _reads(self, roots: tuple[tree.Node, ...]) -> Iterator[nodes.Name]:
        waiting = list(roots)
        while waiting:
            node = waiting.pop()
            if isinstance(node, nodes.Name) and isinstance(self.model.symbol_at(node), Local):
                yield node
            elif isinstance(node, nodes.Do):
                waiting += [
                    argument for _, argument in self.given(self.rule_of(node), node.arguments)
                ]
            elif not isinstance(node, nodes.Say):
                waiting += tree.children(node)

    def rule_of(self, call: nodes.Do) -> decl.Rule:
        rule = self.model.meaning(call.rule)
        assert isinstance(rule, decl.Rule)
        return rule

    def given(
        self, rule: decl.Rule, arguments: tuple[nodes.Expr, ...]
    ) -> list[tuple[nodes.Name, nodes.Expr]]:
        """The arguments that a reader must work out."""
        needed = self.needed_parameters(rule)
        pairs = zip(rule.parameters, arguments, strict=True)
        return [(name, value) for name, value in pairs if name.key in needed or self._asks(value)]

    def _asks(self, value: nodes.Expr) -> bool:
        return any(map(self.survey.called_by, tree.walk(value)))

    def is_in_place(self, call: nodes.Do) -> bool:
        rule = self.rule_of(call)
        if id(rule) not in self._suits:
            self._suits[id(rule)] = self._is_one_sentence(rule) or self._is_a_part(rule)
        given = self.given(rule, call.arguments)
        return self._suits[id(rule)] and all(self._can_stand_in(rule, *pair) for pair in given)

    def sentence_of(self, rule: decl.Rule) -> nodes.Worded | None:
        """The author's own sentence, if it stands for the whole rule."""
        match printed(self._with_hooks(rule)):
            case [nodes.Worded() as sentence] if id(sentence) not in self.survey.stale:
                return sentence
        return None

    def _is_one_sentence(self, rule: decl.Rule) -> bool:
        """A short one, with a place in it for each parameter."""
        sentence = self.sentence_of(rule)
        if sentence is None or len(sentence.text.plain) > LONGEST_BRIEF_SENTENCE:
            return False
        return self.needed_parameters(rule) <= {name.key for name in self._reads((sentence.text,))}

    def _is_a_part(self, rule: decl.Rule) -> bool:
        """A rule with no title that is brief or used only once, or the whole of one move."""
        if self.survey.returns(rule) or rule.reads or rule.outcomes or self._is_a_place(rule):
            return False
        if rule.label is not None:
            return self._move_of(rule) is not None and not self._shares_a_note(rule)
        statements = printed(self._with_hooks(rule))
        if len(statements) <= MOST_BRIEF_STATEMENTS and all(
            isinstance(s, Brief) for s in statements
        ):
            return True
        return self.survey.call_counts[id(rule)] == 1 and not self._shares_a_note(rule)

    def _is_a_place(self, rule: decl.Rule) -> bool:
        """Whether the book must name it, as a time at which some options are not offered."""
        return id(rule) in self.model.not_during

    def _move_of(self, rule: decl.Rule) -> nodes.Do | None:
        is_used_once = self.survey.call_counts[id(rule)] == 1
        return self.survey.whole_moves.get(id(rule)) if is_used_once else None

    def has_a_heading(self, rule: decl.Rule) -> bool:
        """Even if nothing links to it, as when an author's sentence hides its use."""
        move = self._move_of(rule)
        is_in_place = self._is_one_sentence(rule) or (move is not None and self.is_in_place(move))
        return rule.label is not None and not is_in_place

    def _shares_a_note(self, rule: decl.Rule) -> bool:
        """In place, its notes could be mixed up with others of the same name."""
        if self._note_counts is None:
            routines = self.survey.routines
            self._note_counts = Counter(name for each in routines for name in self._notes(each))
        own = self._notes(rule) - {parameter.key for parameter in rule.parameters}
        return any(self._note_counts[name] > 1 for name in own)

    def _can_stand_in(self, rule: decl.Rule, parameter: nodes.Name, value: nodes.Expr) -> bool:
        """Whether the argument's own words mean the same wherever the parameter is read."""
        model = self.model
        kind = model.type_of(value).kind
        is_looked_up_player = kind is Kind.PLAYER and isinstance(value, nodes.Call)
        if kind is Kind.TRUTH or is_looked_up_player or self._asks(value):
            return False
        statements = printed(self._with_hooks(rule))
        if sentence := self.sentence_of(rule):
            return sum(name == parameter for name in self._reads((sentence.text,))) == 1 or (
                constant(model, value) is not None
            )

        inside = list(tree.walk(*self._with_hooks(rule)))
        changed = [place for node in inside for place in _changed(node)]
        if parameter in changed:
            return False
        if constant(model, value) is not None or isinstance(value, nodes.Seat):
            return True
        if kind in (Kind.ITEM, Kind.GROUP) and isinstance(
            model.symbol_at(value), decl.Stat | decl.Group | Local
        ):
            return True
        if isinstance(model.symbol_at(value), decl.Monster | Local):
            # A parameter may itself stand for words that the rule could outdate.
            return kind is Kind.MONSTER or self._is_read_first(rule, parameter)
        is_brief = all(isinstance(statement, Brief) for statement in statements)
        keeps_turn = not any(isinstance(node, nodes.Pass) for node in inside)
        if isinstance(value, nodes.You | nodes.Foe) and is_brief and keeps_turn:
            return value not in changed
        return self._is_read_first(rule, parameter)

    def _is_read_first(self, rule: decl.Rule, parameter: nodes.Name) -> bool:
        """Read just once, before anything can change."""
        body = self._with_hooks(rule)
        first = printed(body)[0]
        reads = [sum(name == parameter for name in self._reads(part)) for part in ((first,), body)]
        return isinstance(first, Brief) and reads == [1, 1]

    def _notes(self, routine: Routine) -> set[str]:
        names = list(routine.parameters) if isinstance(routine, decl.Rule) else []
        for node in self.survey.inside(routine):
            if isinstance(node, nodes.Let):
                names.append(node.name)
            elif isinstance(node, nodes.LetSorted):
                names += node.names
        return {name.key for name in names}


def printed(body: nodes.Block) -> list[nodes.Statement]:
    return [statement for statement in body if not isinstance(statement, nodes.Say)]


def _changed(node: tree.Node) -> tuple[nodes.Expr, ...]:
    if isinstance(node, nodes.Swap):
        return node.first, node.second
    return (node.target,) if isinstance(node, nodes.Assign) else ()
