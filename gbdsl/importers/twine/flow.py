"""Turn one passage into steps. Text is told in order, and the links become one closing choice."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple, assert_never

from gbdsl.importers.book import (
    Branch,
    Choose,
    Clauses,
    Ending,
    Jump,
    NoteKind,
    Place,
    Remark,
    Roll,
    Statement,
    Step,
    does_something,
    leaves,
    targets,
)
from gbdsl.importers.text import has_words
from gbdsl.importers.twine import nodes as twine
from gbdsl.importers.twine.back_links import BACK, UNDO
from gbdsl.importers.twine.nodes import Constant, Node, Text, alternatives, name_of
from gbdsl.importers.twine.page import Page, inline_condition, shown_value
from gbdsl.importers.twine.passages import MOST_INCLUDES, Passages
from gbdsl.importers.twine.variables import (
    Translation,
    Variables,
    all_of,
    any_of,
    even_die,
    negated,
    rolls,
)

DELAY = re.compile(r"<<timed|\(after:")
RESTART = re.compile(r"(?i)\b(?:(?:play|try|start|begin) (?:it )?(?:again|over)|restart|replay)\b")
LEAVING = re.compile(
    r"\((?:restart|reload):|\{restart|\.(?:restart|reload)\(|(?:Engine\.play|story\.show)\("
)
WAYS_BACK: dict[twine.Expr, str] = {twine.BACK: BACK, twine.UNDO: UNDO}
MOST_LEVELS = 20
NO_LINK_SHOWN = "if no link is shown here, that is an ending"


class Context(NamedTuple):
    # What must hold for play to get here. None where no condition can say it.
    tests: tuple[Translation, ...] | None = ()
    # False within code that is not translated, which may or may not run.
    certain: bool = True
    is_last: bool = True
    # It runs on a click, or after a wait.
    is_click: bool = False
    is_delayed: bool = False
    level: int = 0

    def under(self, *tests: Translation) -> "Context":
        joined = None if self.tests is None else (*self.tests, *tests)
        return self._replace(tests=joined, level=self.level + 1)

    def untold(self) -> "Context":
        return self._replace(tests=None, level=self.level + 1)


@dataclass
class Offer:
    branch: Branch
    tests: tuple[Translation, ...]
    stays: bool


@dataclass
class Flow:
    passages: Passages
    variables: Variables
    start: str
    # The rules that stand for passages that are only ever included.
    rules: dict[str, str]
    # The changes that are still to come, after which a test may not keep its answer.
    changes: list[twine.Set]
    # The stage's name and place, if nothing comes after the passage's own nodes.
    alone: tuple[str, Place] | None = None
    # An include that closes the passage may become a jump, unless a header would show twice.
    may_jump: bool = True
    offers: list[Offer] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    including: list[str] = field(default_factory=list)
    includes: int = 0
    # Play goes on from here in a way that is not translated.
    is_cut: bool = False
    # Links have been offered within clauses, so play may never come to the end.
    has_branched: bool = False

    def steps(self, nodes: list[Node], context: Context) -> list[Step]:
        page = Page()
        self.tell(nodes, page, context)
        return page.finished()

    def closed(self, steps: list[Step], name: str, place: Place) -> list[Step]:
        """The steps of a whole stage: with the choice, or an ending where no link is left."""
        steps = [*(Statement(f"let {flag} = false") for flag in self.flags), *steps]
        options = [offer.branch for offer in self.offers]
        exits = [offer.tests for offer in self.offers if not offer.stays]
        is_cut, has_branched = self.is_cut, self.has_branched
        self.offers, self.flags, self.is_cut, self.has_branched = [], [], False, False
        if leaves(steps) and not options:
            return steps
        stays = len(exits) < len(options)

        if not exits:
            message = "no link leads on from here, so this is an ending"
            if has_branched or targets(steps):
                message = NO_LINK_SHOWN
            if is_cut:
                message = "the way on is not translated, so play ends here for now"
            steps.append(Remark(place, "guess", message))
            if not stays:
                return [*steps, Ending(name, place, fallback=message == NO_LINK_SHOWN)]
            options.append(Branch("The end", [Ending(name, place)]))
        elif is_cut or (not stays and all(map(self.restarts, options))):
            message = "a way on is not translated" if is_cut else "its links only start again"
            steps.append(Remark(place, "guess", f"{message}, so play may also end here"))
            options.append(Branch("The end", [Ending(name, place)]))
        elif not _covers_all(exits):
            stuck = negated(any_of([all_of([*tests]) for tests in dict.fromkeys(exits)])).code
            ending: list[Step] = [Ending(name, place, fallback=True)]
            steps.append(Remark(place, "guess", NO_LINK_SHOWN))
            if stays:
                options.append(Branch("The end", ending, stuck, incidental=True))
            else:
                steps.append(Clauses([Branch(f"if {stuck}", ending)]))
        choice: list[Step] = [Choose(options)]
        return steps + ([Clauses([Branch("while true", choice)])] if stays else choice)

    def restarts(self, option: Branch) -> bool:
        return bool(RESTART.search(option.head)) and targets(option.steps) == [self.start]

    def tell(self, nodes: list[Node], page: Page, context: Context) -> None:
        filled = [n for n, node in enumerate(nodes) if not _is_blank(node)]
        earlier = context._replace(is_last=False)
        for index, node in enumerate(nodes):
            here = context if [index] == filled[-1:] else earlier
            match node:
                case Text(text):
                    page.write(text)
                case twine.Comment():
                    page.remark(Remark(node.place, "notice", "a comment", node.source))
                case twine.Caveat():
                    self.keep(node, page, node.message, "guess")
                case twine.Unknown():
                    self.keep(node, page, node.what or "code")
                    self.is_cut |= bool(LEAVING.search(node.source))
                    certain = here.certain and node.harmless
                    waits = bool(DELAY.match(node.source)) and not here.is_click
                    inner = here._replace(certain=certain, is_delayed=here.is_delayed or waits)
                    self.tell(node.body, page, inner)
                case twine.Set():
                    self.assign(node, page, here)
                case twine.Show():
                    self.show(node, page, here)
                case twine.If():
                    self.clauses(node, page, here)
                case twine.Go():
                    self.go(node, page, here)
                case twine.Link():
                    self.link(node, page, here)
                case _:
                    assert_never(node)

    def keep(
        self, code: twine.Code, page: Page, what: str, kind: NoteKind = "untranslated"
    ) -> None:
        page.remark(Remark(code.place, kind, what, code.source))

    def assign(self, node: twine.Set, page: Page, context: Context) -> None:
        if not self.including and not context.is_click:
            self.changes = [each for each in self.changes if each is not node]
        variables = self.variables
        whole = variables.assignment(node.name, node.value)
        each = [variables.assignment(node.name, value) for value in alternatives(node.value)]
        if whole is not None:
            for code in filter(None, whole.split("; ")):
                page.add(Statement(code))
        elif all(each):
            page.add(_one_of([[Statement(code or "")] for code in each]))
        else:
            self.keep(node, page, "an uncertain variable")

    def show(self, node: twine.Show, page: Page, context: Context) -> None:
        texts = [name_of(each) for each in alternatives(node.value)]
        translation = self.variables.translated(node.value)
        if len(texts) == 1 and texts[0] is not None and not re.search(r"\[\[|<<|\(\w+:", texts[0]):
            page.write(texts[0])
        elif texts[1:] and all(text is not None and "[[" not in text for text in texts):
            page.add(_one_of([self.steps([Text(text or "")], context) for text in texts]))
        elif translation and not rolls(node.value):
            page.write(shown_value(translation.code))
        elif translation:
            name = self.variables.names.take("rolled")
            page.add_before(Statement(f"let {name} = {translation.code}"))
            page.write(shown_value(name))
        else:
            self.keep(node, page, "a value to show")
            page.write(node.value.name if isinstance(node.value, twine.Variable) else "")

    def clauses(self, node: twine.If, page: Page, context: Context) -> None:
        if not self.variables.can_test(node):
            for clause in node.clauses:
                page.write("\n\n" * (len(node.clauses) > 1))
                self.keep(clause, page, "shown in every case")
                self.tell(clause.body, page, context._replace(certain=False, is_last=False))
            return

        tests = [self.variables.condition(each.condition) for each in node.clauses]
        changed = {each.name for each in self.changes}
        is_stable = not any(
            rolls(each.condition) or twine.variables_in(each.condition) & changed
            for each in node.clauses
        )
        texts = [_only_text(each.body) for each in node.clauses]
        is_pair = len(texts) == 1 or (len(texts) == 2 and node.clauses[1].is_else)
        if is_pair and tests[0] and not rolls(node.clauses[0].condition):
            inline = inline_condition(tests[0].code, texts)
            if inline and page.is_mid_line:
                page.write(inline)
                return

        # If all the links are in these clauses, each can have a choice of its own.
        own = self.alone if self.is_closing(context) and self.passages.leads_on([node]) else None
        failed: list[Translation] = []
        branches: list[tuple[Translation | None, list[Step]]] = []
        for clause, test in zip(node.clauses, tests, strict=True):
            test = None if clause.is_else else test
            inner = context.under(*failed, *filter(None, [test])) if is_stable else context.untold()
            steps = self.steps(clause.body, Context(level=inner.level) if own else inner)
            branches.append((test, self.closed(steps, *own) if own else steps))
            failed += [negated(test)] if test else []
        for step in _chained(branches):
            page.add(step)
        self.has_branched |= own is not None

    def is_closing(self, context: Context) -> bool:
        """Nothing follows, and no link has come before."""
        is_plain = context.is_last and context.certain and context.tests == ()
        is_plain = is_plain and not context.is_delayed
        return is_plain and self.alone is not None and not self.offers

    def go(self, node: twine.Go, page: Page, context: Context) -> None:
        names = [WAYS_BACK.get(each, name_of(each)) for each in alternatives(node.target)]
        if None in names:
            self.keep(node, page, "a passage that is worked out in play")
            self.is_cut = True
        elif node.how == "include" and len(names) > 1:
            parts = [[replace(node, target=Constant(name or ""))] for name in names]
            page.add(_one_of([self.steps([*part], context.untold()) for part in parts]))
        elif node.how == "include":
            self.include(node, names[0] or "", page, context)
        else:
            step = _one_of([[Jump(name or "")] for name in names])
            if context.certain and not context.is_delayed:
                page.add(step)
            else:
                label = names[0] if len(names) == 1 and node.target not in WAYS_BACK else None
                self.offer(Branch(label or "Continue", [step]), page, context, stays=False)

    def include(self, node: twine.Go, name: str, page: Page, context: Context) -> None:
        self.includes += 1
        is_whole = self.is_closing(context)
        if name in self.rules:
            page.add(Statement(f"do {self.rules[name]}"))
        elif is_whole and self.may_jump and not self.including and not name.startswith("<<"):
            page.add(Jump(name))
        elif name not in self.passages.by_name:
            self.keep(node, page, "there is no such passage to show", "notice")
        elif name in self.including or self.includes > MOST_INCLUDES or context.level > MOST_LEVELS:
            self.keep(node, page, "a passage that shows itself, or too many others")
        else:
            self.including.append(name)
            inner = context._replace(level=context.level + 1)
            self.tell(self.passages.by_name[name], page, inner)
            self.including.pop()

    def link(self, node: twine.Link, page: Page, context: Context) -> None:
        words = Page()
        self.tell(node.label, words, context.untold())
        label = words.as_label() or "Continue"
        for remark in words.remarks():
            page.remark(remark)

        if not self.passages.acts(node):
            page.write("" if node.is_elsewhere else f"{label} ")
            self.keep(node, page, "shown without the click", "guess")
            self.tell(node.body, page, context._replace(is_last=False))
            return
        if not node.is_elsewhere:
            page.write_link(label)

        position = len(self.offers)
        clicked = Context(None, is_last=False, is_click=True, level=context.level + 1)
        steps = self.steps(node.body, clicked)
        stays = not leaves(steps)
        if stays and not does_something(steps) and len(self.offers) == position:
            self.keep(node, page, "a click that has no effect here")
            for step in steps:
                page.add(step)
            return
        if stays and not node.repeats:
            used = self.flag("clicked")
            steps.insert(0, Statement(f"{used.code} = true"))
            self.offer(Branch(label, steps), page, context, stays, negated(used))
        else:
            self.offer(Branch(label, steps), page, context, stays)
        self.offers.insert(position, self.offers.pop())

    def flag(self, word: str) -> Translation:
        """A local that remembers what has happened in this stay."""
        names = self.variables.names
        name = f"{word}_{len(self.flags) + 1}"
        while not names.is_free(name):
            name += "_"
        self.flags.append(name)
        return Translation(name, "flag")

    def offer(
        self, branch: Branch, page: Page, context: Context, stays: bool, *more: Translation
    ) -> None:
        tests = context.tests
        if tests is None:
            tests = (self.flag("shown"),)
            page.add_before(Statement(f"{tests[0].code} = true"))
        tests = (*tests, *more)
        branch.condition = all_of([*tests]).code if tests else ""
        branch.incidental = bool(self.including)
        if not any(each.branch == branch for each in self.offers[-50:]):
            self.offers.append(Offer(branch, tests, stays))


def _is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.text.strip()


def _only_text(nodes: list[Node]) -> str | None:
    texts = [node.text for node in nodes if isinstance(node, Text)]
    return "".join(texts) if len(texts) == len(nodes) and has_words("".join(texts)) else None


def _one_of(outcomes: list[list[Step]]) -> Step:
    if len(outcomes) == 1 and len(outcomes[0]) == 1:
        return outcomes[0][0]
    rows = [Branch(str(number), steps) for number, steps in enumerate(outcomes, 1)]
    return Roll(even_die(len(rows)), rows)


def _chained(branches: list[tuple[Translation | None, list[Step]]]) -> list[Step]:
    """A block may not be empty, so the tests of empty clauses move to the next one."""
    remarks = [step for _, steps in branches if not does_something(steps) for step in steps]
    clauses: list[Branch] = []
    failed: list[Translation] = []
    for test, steps in branches:
        if does_something(steps):
            tests = [*failed, *filter(None, [test])]
            head = f"{'elif' if clauses else 'if'} {all_of(tests).code}" if tests else "else"
            clauses.append(Branch(head, steps))
        elif test:
            failed.append(negated(test))
        if test is None:
            break
    return [*remarks, *([Clauses(clauses)] if clauses else [])]


def _covers_all(cases: list[tuple[Translation, ...]]) -> bool:
    """One of the cases is sure to hold, as with the clauses of an `if` that has an `else`."""
    if not all(cases):
        return True
    firsts = {case[0].code: case[0] for case in cases}
    return any(
        all(
            _covers_all([case[1:] for case in cases if case[0].code == side.code])
            for side in (test, negated(test))
        )
        for test in firsts.values()
        if test.code < negated(test).code and negated(test).code in firsts
    )
