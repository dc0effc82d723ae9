"""Make a book of a Twine story."""

import re

from gbdsl.importers.book import (
    Book,
    Branch,
    Clauses,
    Place,
    Remark,
    Rule,
    Stage,
    Statement,
    does_something,
    leaves,
    reachable,
    targets,
)
from gbdsl.importers.names import slug, stage_names
from gbdsl.importers.source import Source
from gbdsl.importers.text import squeezed
from gbdsl.importers.twine import nodes as twine
from gbdsl.importers.twine.archives import Passage, Story, read_story
from gbdsl.importers.twine.back_links import BackLinks, StageFacts
from gbdsl.importers.twine.chapbook import Chapbook
from gbdsl.importers.twine.flow import Context, Flow
from gbdsl.importers.twine.harlowe import Harlowe
from gbdsl.importers.twine.markup import Markup
from gbdsl.importers.twine.nodes import Constant, Node, all_nodes, list_of, passages_named
from gbdsl.importers.twine.passages import Passages
from gbdsl.importers.twine.sugarcube import SugarCube
from gbdsl.importers.twine.translatable import translatable_variables
from gbdsl.importers.twine.unset import allow_for_unset

FORMATS: dict[str, type[Markup]] = {
    "Harlowe": Harlowe,
    "SugarCube": SugarCube,
    "Chapbook": Chapbook,
}
SIGNS = {
    # In prose, as in "(note: it is dark)", words follow the colon and no hook follows the bracket.
    "Harlowe": r"""\([a-z][\w-]*:\s*(?:[$?"'(]|_\w|[-0-9, ]*\)|[^()\n]{0,200}\)\[)""",
    "SugarCube": r"<<[/=a-zA-Z-][^\n]{0,200}?>>|\]\[\$|\[img\[|<nowiki>",
    "Chapbook": r"(?m)^--$|^\[(?:if |unless |after |else\]|cont)|\{(?:embed|link to|\w+ link|text)",
}


def read_twine(sources: list[Source]) -> Book:
    """Raises GameError."""
    story = read_story(sources)
    name = _format_of(story)
    book = Book(f"Twine story ({name})" if name else "Twine story", title=squeezed(story.title))
    book.remarks = story.remarks
    passages = Passages(story.passages, FORMATS.get(name, Markup), book)
    if passages.ordinary:
        book.start = _start(story, passages, book)
        allow_for_unset(passages, book.start)
        _Translator(passages, book.start).fill(book)
    return book


def _format_of(story: Story) -> str:
    for name in FORMATS:
        if story.format.lower().replace("sugarcane", "sugarcube").startswith(name.lower()):
            return name
    if story.format.lower().startswith("snowman"):
        return story.format

    passages = [each for each in story.passages if not {"script", "stylesheet"} & {*each.tags}]
    signs = {
        name: [each for each in passages for _ in re.findall(pattern, each.text)]
        for name, pattern in SIGNS.items()
    }
    name = max(signs, key=lambda name: len(signs[name]))
    if not signs[name]:
        return story.format
    reason = f"I do not know {story.format}" if story.format else "no story format is named"
    message = f"{reason}, so the code is read as {name}"
    story.remarks.append(Remark(signs[name][0].header, "guess", message))
    return name


def _start(story: Story, passages: Passages, book: Book) -> str:
    first = passages.ordinary[0][0]
    if story.start is not None and story.start not in passages.by_name:
        message = f"the story starts at {story.start}, but no passage has that name"
        book.remarks.append(Remark(first.header, "notice", message))
    if story.start is not None or "Start" in passages.by_name:
        return story.start or "Start"
    name = next((name for name in passages.by_name if name.lower() == "start"), first.name)
    message = f"no start passage is named, so play starts at {name}"
    book.remarks.append(Remark(first.header, "guess", message))
    return name


class _Translator:
    def __init__(self, passages: Passages, start: str) -> None:
        self.passages = passages
        self.start = start
        self.facts: dict[str, StageFacts] = {}
        fragments = dict.fromkeys(passages.fragments(start))
        self.staged = [pair for pair in passages.ordinary if pair[0].name not in fragments]
        names = stage_names(passage.name for passage, _ in self.staged)
        self.variables = translatable_variables(passages, names)
        self.rules = {name: self.variables.names.take_for_value(slug(name)) for name in fragments}

    def fill(self, book: Book) -> None:
        starts = self.starting_values()
        book.stages = [self.stage(passage, nodes) for passage, nodes in self.staged]
        for name, rule in self.rules.items():
            nodes = self.passages.by_name[name]
            steps = self.flow(nodes).steps(nodes, Context(is_last=False))
            steps += [] if does_something(steps) else [Statement("return")]
            book.rules.append(Rule(rule, name.strip("<>"), steps))

        kinds = self.variables.kinds
        book.sheet = [
            line for name in kinds for line in self.variables.declared(name, starts.get(name))
        ]
        self.excuse_the_unreached(book)
        BackLinks(book, self.facts, self.variables).resolve()

    def changed_by(self, nodes: list[Node]) -> set[str]:
        return {node.name for node in self.passages.reach(nodes)[0] if isinstance(node, twine.Set)}

    def flow(self, nodes: list[Node], alone: tuple[str, Place] | None = None) -> Flow:
        found = self.passages.reach(nodes)[0]
        # What a link changes as it leaves can no longer matter to this passage.
        leaving = [
            n for n in found if isinstance(n, twine.Link) and n.body and _is_jump(n.body[-1])
        ]
        late = {id(node) for link in leaving for node in link.body}
        changes = [node for node in found if isinstance(node, twine.Set) and id(node) not in late]
        return Flow(self.passages, self.variables, self.start, self.rules, changes, alone)

    def starting_values(self) -> dict[str, twine.Expr]:
        """The plain settings that come first at startup become the sheet's starting values."""
        starts: dict[str, twine.Expr] = {}
        kinds = self.variables.kinds
        rest: list[Node] = []
        touched: set[str] = set()
        for node in self.passages.special["startup"]:
            if isinstance(node, twine.Set) and node.name in kinds and node.name not in touched:
                touched.add(node.name)
                is_sum = kinds[node.name] == "number" and not twine.variables_in(node.value)
                if isinstance(node.value, Constant) or is_sum or list_of(node.value) is not None:
                    starts[node.name] = node.value
                    continue
            touched |= self.changed_by([node])
            rest.append(node)
        self.passages.special["startup"] = rest
        return starts

    def stage(self, passage: Passage, nodes: list[Node]) -> Stage:
        special = self.passages.special
        header, footer = special["header"], special["footer"]
        startup = special["startup"] if passage.name == self.start else []
        alone = None if footer else (passage.name, passage.header)
        flow = self.flow([*header, *nodes, *footer], alone)
        flow.may_jump = not header

        steps = flow.steps(startup, Context(None, is_last=False))
        once = Clauses([Branch("if first visit", steps)])
        steps = [once] if does_something(steps) else steps
        self.facts[passage.name] = self.facts_of(passage, [*header, *nodes, *footer], once)
        steps += flow.steps(header, Context(is_last=False))
        above = len(flow.offers)
        steps += flow.steps(nodes, Context())
        is_ending = len(flow.offers) == above
        steps += [] if leaves(steps) else flow.steps(footer, Context(is_last=False))
        if is_ending:
            # A link to the inventory on every page does not stop this from being an ending.
            flow.offers.clear()
        steps = flow.closed(steps, passage.name, passage.header)
        if passage.tags:
            steps.insert(0, Remark(passage.header, "notice", "tags", " ".join(passage.tags)))
        return Stage(passage.name, "", steps)

    def facts_of(self, passage: Passage, nodes: list[Node], startup: Clauses) -> StageFacts:
        found = self.passages.reach(nodes)[0]
        changes = {node.name for node in found if isinstance(node, twine.Set)}
        tested = {
            twine.name_of(call.arguments[0]) or "" if call.arguments else passage.name
            for node in found
            for expr in twine.expressions_of(node)
            for call in twine.calls_in(expr)
            if call.name in ("visited", "history")
        }
        return StageFacts(passage.header, changes, tested, startup)

    def excuse_the_unreached(self, book: Book) -> None:
        """Lint should not blame the story for links that only its untranslated parts make."""
        named = set(self.passages.included)
        around = [*self.passages.special.values(), *self.passages.aside]
        for node in self.passages.reach([node for nodes in around for node in nodes])[0]:
            named.update(passages_named(node.target) if isinstance(node, twine.Go) else [])
        for nodes in [*self.passages.in_play(), *self.passages.aside]:
            for node in all_nodes(nodes):
                is_plain_link = isinstance(node, twine.Go) and passages_named(node.target)
                if isinstance(node, twine.Unknown | twine.Set | twine.Show | twine.Go):
                    named.update([] if is_plain_link else _quoted_in(node.source))

        onward = {stage.key: targets(stage.steps) for stage in book.stages}
        excused = reachable(named, onward) - reachable({self.start}, onward)
        for stage, (passage, _) in zip(book.stages, self.staged, strict=True):
            if stage.key in excused:
                stage.reached_otherwise = True
                message = "no link leads here, but the story shows this in some other way"
                stage.steps.insert(0, Remark(passage.header, "notice", message))


def _is_jump(node: Node) -> bool:
    return isinstance(node, twine.Go) and node.how == "go" and bool(passages_named(node.target))


def _quoted_in(source: str) -> list[str]:
    found = re.findall(r""""([^"\n]+)"|'([^'\n]+)'|(?:\[\[|->|\|)([^\[\]|>\n]+)\]""", source)
    return ["".join(groups).strip() for groups in found]
