"""Markdown whose sections have names: pangamebook's, or plain headings that links point to."""

import re
from dataclasses import dataclass, field
from statistics import mode
from urllib.parse import unquote

from gbdsl.importers import markdown
from gbdsl.importers.book import (
    About,
    Book,
    Branch,
    Choose,
    Ending,
    Jump,
    Place,
    Prose,
    Remark,
    Stage,
    Step,
    does_something,
)
from gbdsl.importers.markdown import Heading, Line, Paragraph
from gbdsl.importers.names import is_word, joined_words, stage_names
from gbdsl.importers.text import CODE, from_markdown, has_words, printable, squeezed
from gbdsl.importers.typed import wordings
from gbdsl.importers.typed.links import trimmed

# `[name]`, `[label][name]`, `[label](address)`, or code, in which nothing is a link.
LINK = re.compile(
    r"`[^`]+`|(?<!\\)(!?)\[([^\[\]]*)\](?:\(([^()]*)\)|\[([^\[\]]*)\])?(?<!\\\])",
)
DEFINITION = re.compile(r" {0,3}\[([^\[\]]+)\]:\s+((?:\w+://|[./#])\S*).*")
ANCHOR_LINK = re.compile(r"\]\(#([^()\s]*)")
ASIDES = ("sic", "x")
LONGEST_LABEL = 120
SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])")


@dataclass(eq=False)
class Part:
    heading: Heading
    place: Place
    lines: list[Line] = field(default_factory=list)
    # The heading's own line.
    written: Line | None = None


def is_section_name(text: str) -> bool:
    return is_word(text) and text == text.lower()


class Pangamebook:
    def __init__(self, lines: list[Line], section_level: int | None = None) -> None:
        definitions = (DEFINITION.fullmatch(line.text) for line in lines)
        self.addresses = {found[1].lower(): found[2] for found in definitions if found}
        self.parts, named = _sections(_parts(lines), section_level)
        self.sections = set(named)

        # By every spelling that a link may use. An exact one comes before a likeness.
        self.keys: dict[str, str] = {}
        for spelling in (str.lower, joined_words):
            for part in named:
                for name in (part.heading.text, part.heading.anchor):
                    self.keys.setdefault(spelling(name), self.key_of(part))
        self.keys.pop("", None)
        self.names = stage_names(map(self.key_of, named))
        self.others = {joined_words(part.heading.text) for part in self.parts} - set(self.keys)

    def links(self) -> list[str]:
        lines = [line.text for part in self.sections for line in part.lines if "[" in line.text]
        found = [self.target(link) for line in lines for link in LINK.finditer(line)]
        return [key for key in found if key is not None]

    def fill(self, book: Book) -> None:
        book.format = "Markdown gamebook"
        for part in self.parts:
            steps, options = self.read(part)
            heading = from_markdown(part.heading.text)
            if part in self.sections:
                book.stages.append(_stage(self.key_of(part), part, steps, options))
            elif part.heading.level and not (book.title or book.stages or book.about):
                book.title = heading
                book.about += [About("Introduction", steps)] * bool(steps)
            elif steps or part.heading.level:
                if book.stages:
                    steps.insert(0, Remark(part.place, "notice", "moved to the front of the book"))
                book.about.append(
                    About(heading, steps + [Prose([heading])] * (not does_something(steps)))
                )
        book.start = "1" if "1" in self.keys.values() else None

    def key_of(self, part: Part) -> str:
        text = part.heading.text
        return text.lstrip("0") or "0" if text.isdigit() else text

    def target(self, found: re.Match[str]) -> str | None:
        picture, label, address, reference = found.groups()
        if label is None or picture:
            return None
        name = squeezed(reference or label)
        address = self.addresses.get(name.lower()) if address is None else address
        if address is not None:
            anchor = re.match(r'#(.*?)(?:\s+".*)?$', address)
            name = printable(unquote(anchor[1])) if anchor else ""
        elif not self.may_be_section(name):
            return None
        if name.lower() in self.keys:
            return self.keys[name.lower()]
        if not has_words(name) or joined_words(name) in self.others:
            return None

        name = name.lstrip("0") or "0" if name.isdigit() else name
        # Programs spell a heading's anchor in different ways, but `[name]` must be exact.
        return name if address is None else self.keys.get(joined_words(name), name)

    def may_be_section(self, name: str) -> bool:
        if name.lower() in self.keys:
            return is_word(name)
        return is_section_name(name) and name not in ASIDES

    def read(self, part: Part) -> tuple[list[Step], list[Branch]]:
        steps: list[Step] = []
        options: dict[tuple[str, str], Branch] = {}
        blocks = list(markdown.paragraphs(part.lines))
        # The sentences that end a section and each hold one link are the options themselves.
        closing: list[Branch] = []
        while part in self.sections and blocks:
            rest, found = self.closing_options(blocks[-1])
            closing[:0] = found
            if rest:
                if found:
                    blocks[-1] = Paragraph([Line(blocks[-1].lines[0].place, rest)])
                break
            blocks.pop()

        for block in blocks:
            steps.append(Prose([self.shown(block.text)]))
            for link in LINK.finditer(block.text):
                if (key := self.target(link)) is not None:
                    label = self.shown(link[0])
                    options[label, key] = Branch(label, [Jump(key)])
                elif link[3] is not None:
                    steps.append(markdown.outside_link(link, block.place_of(link[0])))
        return steps, [*options.values(), *closing]

    def closing_options(self, block: Paragraph) -> tuple[str, list[Branch]]:
        text = block.text
        bullet = markdown.BULLET.match(text)
        sentences = [text[bullet.end() :]] if bullet else SENTENCE_END.split(text)
        options: list[Branch] = []
        while sentences:
            links = [each for each in LINK.finditer(sentences[-1]) if each[2] is not None]
            key = self.target(links[0]) if len(links) == 1 else None
            if sentences[-1] and (key is None or len(sentences[-1]) > LONGEST_LABEL):
                break
            if sentence := sentences.pop():
                options.insert(0, Branch(self.label(sentence, links[0]), [Jump(key or "")]))
        return " ".join(sentences), options

    def label(self, sentence: str, link: re.Match[str]) -> str:
        """An option need not say "turn to 12", since the book prints that beside it."""
        before, after = sentence[: link.start()], sentence[link.end() :]
        if self.is_bare(link) and not has_words(after):
            turn = wordings.LINK.search(f"{before}1")
            if turn and turn.end() > len(before) and (words := trimmed(before[: turn.start()])):
                return self.shown(words)
        return self.shown(sentence)

    def is_bare(self, link: re.Match[str]) -> bool:
        """As `[cellar]` is, which has no words of its own."""
        return link[3] is None and not link[4] and link[2].lower() not in self.addresses

    def shown(self, text: str) -> str:
        def words(link: re.Match[str]) -> str:
            key = self.target(link)
            if key is not None and self.is_bare(link):
                return self.number_of(key)
            return (link[2] or link[3] or "") if key or link[3] is not None else link[0]

        return from_markdown(LINK.sub(words, text))

    def number_of(self, key: str) -> str:
        """The reader sees a section's number, never its name. A missing one has none."""
        if key.isdigit() or self.names.get(key) != key:
            return key.replace("_", " ")
        return CODE + "{section " + key.replace("_", r"\_") + "}" + CODE


def _stage(key: str, part: Part, steps: list[Step], options: list[Branch]) -> Stage:
    if options:
        return Stage(key, part.heading.text, [*steps, Choose(options)])
    remark = Remark(part.place, "guess", "no link leads on from here, so this is an ending")
    return Stage(key, part.heading.text, [*steps, remark, Ending(key, part.place)])


def _parts(lines: list[Line]) -> list[Part]:
    """The text under each heading. In a block of code, nothing is a heading or a link."""
    parts = [Part(Heading(0, "Introduction", ""), Place(lines[0].place.file, 0))]
    is_code = False
    for index, line in enumerate(lines):
        is_code ^= bool(markdown.FENCE.fullmatch(line.text))
        heading = None if is_code else markdown.heading_at(lines, index)
        if heading and has_words(heading.text):
            parts.append(Part(heading, line.place, written=line))
        elif is_code:
            parts[-1].lines.append(Line(line.place, re.sub(r"[][*_\\&]", r"\\\g<0>", line.text)))
        elif not ((found := DEFINITION.fullmatch(line.text)) and found[2].startswith("#")):
            parts[-1].lines.append(line)
    return parts


def _sections(parts: list[Part], level: int | None) -> tuple[list[Part], list[Part]]:
    """The parts, each with its subheadings inside it, and those of them that are sections."""
    named = [part for part in parts if is_section_name(part.heading.text)]
    if not any(part.heading.level == (level or 1) for part in named):
        level, named = _linked_level(parts, named)

    merged: list[Part] = []
    for part in parts:
        if part.written and part.heading.level > (level or 1):
            merged[-1].lines += [part.written, *part.lines]
        else:
            merged.append(part)
    return merged, [part for part in named if part.heading.level == (level or 1)]


def _linked_level(parts: list[Part], named: list[Part]) -> tuple[int | None, list[Part]]:
    """The level that links point to, and the headings that may be sections there."""
    text = "\n".join(line.text for part in parts for line in part.lines if "[" in line.text)
    anchors = {joined_words(unquote(each)) for each in ANCHOR_LINK.findall(text)} - {""}
    if linked := [part for part in parts[1:] if not anchors.isdisjoint(_anchors_of(part))]:
        return mode(part.heading.level for part in linked), parts[1:]

    names = {found[2] for found in LINK.finditer(text)}
    levels = [part.heading.level for part in named if part.heading.text in names]
    return (mode(levels), named) if levels else (None, [])


def _anchors_of(part: Part) -> list[str]:
    return [joined_words(part.heading.text), joined_words(part.heading.anchor)]
