"""What all story formats share: links, HTML, comments and emphasis."""

import re
from bisect import bisect_right

from gbdsl.importers.book import Place
from gbdsl.importers.text import EM, STRONG
from gbdsl.importers.twine.archives import Passage, attributes_of
from gbdsl.importers.twine.expressions import NAME, read_expression, split_arguments
from gbdsl.importers.twine.nodes import (
    Call,
    Clause,
    Comment,
    Constant,
    Expr,
    Go,
    If,
    Link,
    Node,
    Set,
    Show,
    Text,
    Unknown,
    Variable,
    alternatives,
    name_of,
)

MOST_LEVELS = 25
LINK = r"\[\[(?:(?!\]\])[^\n]){1,2000}\]\]"
TAGS = (
    "a|abbr|audio|b|big|blockquote|br|button|center|cite|code|del|div|em|font|h[1-6]|hr|i|iframe"
    "|img|input|label|li|mark|ol|p|pre|s|section|select|small|source|span|strike|strong|sub|sup"
    "|table|tbody|td|textarea|th|thead|tr|u|ul|video"
)
SHARED = {
    "comment": r"<!--(?s:.*?)(?:-->|\Z)",
    "script": r"(?is:<script\b.*?(?:</script>|\Z)|<style\b.*?(?:</style>|\Z))",
    "anchor": r"(?i:<a\s[^<>]*data-passage[^<>]*>)(?s:.{0,2000}?)(?i:</a>)",
    "tag": rf"(?i:</?(?:{TAGS})(?:\s[^<>]*)?/?>)",
    "link": LINK,
}
TAG_TEXTS = {
    **dict.fromkeys(["i", "em"], EM),
    **dict.fromkeys(["b", "strong"], STRONG),
    **dict.fromkeys(["td", "th"], " "),
    **dict.fromkeys(["br", "p", "div", "hr", "li", "tr", "blockquote", "center"], "\n\n"),
    **{f"h{level}": "\n\n" for level in range(1, 7)},
}
WIDGETS = ("img", "input", "audio", "video", "iframe", "source", "textarea", "select", "button")
ASSIGNMENT = re.compile(rf"({NAME})\s*(?:(\+\+|--)|(?:\bto\b|([-+*]?)=(?!=))(.+))", re.DOTALL)
LIST_CHANGE = re.compile(
    rf"({NAME})\.(push|pushUnique|unshift|delete|deleteAll)\((.*)\)", re.DOTALL
)


class TooDeep(Exception):
    pass


def scanner(patterns: dict[str, str]) -> re.Pattern[str]:
    """No token starts with a letter, and saying so lets the search skip along."""
    tokens = "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())
    return re.compile(rf"(?=[^a-zA-Z ]|(?m:^))(?:{tokens})")


class Markup:
    """Reads one passage. Each story format adds its own tokens, with an `on_…` method for each."""

    # Snowman and its kin put JavaScript between these marks.
    tokens = scanner({"script_block": r"<%(?s:.*?)(?:%>|\Z)", **SHARED})

    def __init__(self, passage: Passage) -> None:
        self.text = passage.text
        self.name = passage.name
        self.start = passage.place
        # The nodes so far of the hook or the macro that is being read.
        self.before: list[Node] = []
        self.at = 0
        self.level = 0
        breaks = [] if passage.is_on_one_line else re.finditer("\n", self.text)
        self.line_starts = [found.end() for found in breaks]

    def read(self) -> list[Node]:
        return self.nodes()[0]

    def place(self, offset: int) -> Place:
        return Place(self.start.file, self.start.line + bisect_right(self.line_starts, offset))

    def nodes(self, within: str = "") -> tuple[list[Node], re.Match[str] | None]:
        """Up to the token that closes `within`, which is returned too."""
        self.level += 1
        if self.level > MOST_LEVELS:
            raise TooDeep
        nodes: list[Node] = []
        while found := self.tokens.search(self.text, self.at):
            nodes.append(Text(self.text[self.at : found.start()]))
            self.at = found.end()
            if within and self.closes(found, within):
                break
            self.before = nodes
            nodes += getattr(self, f"on_{found.lastgroup}")(found)
        else:
            nodes.append(Text(self.text[self.at :]))
            self.at = len(self.text)
        self.level -= 1
        return nodes, found

    def closes(self, found: re.Match[str], within: str) -> bool:
        return False

    def unknown(self, found: re.Match[str], what: str = "", harmless: bool = False) -> list[Node]:
        return [Unknown(found[0], self.place(found.start()), what=what, harmless=harmless)]

    def on_comment(self, found: re.Match[str]) -> list[Node]:
        return [Comment(found[0], self.place(found.start()))]

    def on_script(self, found: re.Match[str]) -> list[Node]:
        return self.unknown(found, "a script or a style, which is never run")

    def on_script_block(self, found: re.Match[str]) -> list[Node]:
        return self.unknown(found, "a script, which is never run")

    def on_tag(self, found: re.Match[str]) -> list[Node]:
        name = re.split(r"\W+", found[0].lower())[1]
        if name in WIDGETS and not found[0].startswith("</"):
            return self.unknown(found, f"an HTML `{name}`")
        if re.search(r"(?i)\s(?:href|data-passage|on\w+)\s*=", found[0]):
            return self.unknown(found, "an HTML link or handler")
        return [Text(TAG_TEXTS.get(name, ""))]

    def on_anchor(self, found: re.Match[str]) -> list[Node]:
        tag, _, label = found[0][:-4].partition(">")
        given = attributes_of(f"{tag}>")
        label = re.sub(r"<[^<>]*>", "", label).strip()
        target, setter = given.get("data-passage", ""), given.get("data-setter", "")
        return self.link(found[0], self.place(found.start()), label, Constant(target), setter)

    def on_link(self, found: re.Match[str]) -> list[Node]:
        written = found[0]
        # A target may end in a bracket of its own: `[[Shop [front]]]`.
        if re.search(r"[^\[\]]\[[^\[\]]*\]\]$", written) and self.text.startswith("]", self.at):
            written += "]"
            self.at += 1
        return self.written_link(found[0], self.place(found.start()), written)

    def written_link(self, source: str, place: Place, written: str) -> list[Node]:
        label, target, setter = link_parts(written)
        if re.match(r"(?i)(?:https?|ftp|mailto):", target):
            what = "a link that leaves the book"
            return [Unknown(source, place, harmless=True, what=what), Text(label)]
        return self.link(source, place, label, self.target(target), setter)

    def link(self, source: str, place: Place, label: str, to: Expr, setter: str = "") -> list[Node]:
        body = self.assignments(setter, setter, place) if setter else []
        return [Link(source, place, self.label(label, place), [*body, Go(source, place, to)])]

    def shown(self, source: str, place: Place, value: Expr) -> list[Node]:
        """Texts that are printed may hold links, as in `either("[[Left]]", "[[Right]]")`."""
        texts = [text for each in alternatives(value) if (text := name_of(each)) is not None]
        if len(texts) < len(alternatives(value)) or "[[" not in "".join(texts):
            return [Show(source, place, value)]
        clauses = []
        for number, text in enumerate(texts):
            reader = type(self)(Passage(self.name, [], text, place, place, True))
            reader.level = self.level
            left = Constant(len(texts) - number)
            picked = Call("==", (Call("random", (Constant(1), left)), Constant(1)))
            clauses.append(Clause(source, place, picked, reader.nodes()[0], left == Constant(1)))
        return [If(clauses)] if clauses[1:] else clauses[0].body

    def target(self, written: str) -> Expr:
        return Constant(written)

    def label(self, written: str, place: Place) -> list[Node]:
        nodes: list[Node] = []
        for index, part in enumerate(re.split(r"(\$[^\W\d]\w*)", written)):
            nodes.append(Show(part, place, Variable(part)) if index % 2 else Text(part))
        return nodes

    def assignments(self, text: str, source: str, place: Place) -> list[Node]:
        """JavaScript's `$a = 1; $b++`."""
        nodes: list[Node] = []
        for part in split_arguments(text, ",;"):
            if found := LIST_CHANGE.fullmatch(part):
                sign = "-" if found[2].startswith("delete") else "+"
                change = Call(sign, (Variable(found[1]), read_expression(f"[{found[3]}]")))
                nodes.append(Set(source, place, found[1], change))
            elif found := ASSIGNMENT.fullmatch(part):
                nodes += _settings(found, source, place)
            else:
                return [Unknown(source, place)]
        return nodes


def _settings(assignment: re.Match[str], source: str, place: Place) -> list[Node]:
    name, step, operator, written = assignment.groups()
    if not (step or operator) and (inside := re.fullmatch(r"(?s)\s*\{(.*)\}\s*", written)):
        pairs = [each.partition(":") for each in split_arguments(inside[1])]
        fields = [(key.strip().strip("\"'"), read_expression(value)) for key, _, value in pairs]
        if fields and all(key.isidentifier() for key, _ in fields):
            return [Set(source, place, f"{name}.{key}", value) for key, value in fields]

    value = Constant(1) if step else read_expression(written)
    if step or operator:
        value = Call((step or operator)[0], (Variable(name), value))
    return [Set(source, place, name, value)]


def verbatim(text: str) -> list[Node]:
    """Text in which no mark has a meaning."""
    return [Text(re.sub(r"[*_\\'/&#]", r"\\\g<0>", text))]


def link_parts(written: str) -> tuple[str, str, str]:
    """A `[[link]]`'s label, target and setter. The last `->` counts, and the first `<-`."""
    inside = written[2:-2]
    setter = ""
    if found := re.search(r"\]\[(\s*[$_].*)", inside):
        inside, setter = inside[: found.start()], found[1]
    if "->" in inside:
        label, _, target = inside.rpartition("->")
    elif "<-" in inside:
        target, _, label = inside.partition("<-")
    elif "|" in inside:
        label, _, target = inside.rpartition("|")
    else:
        label = target = inside
    return label.strip(), target.strip(), setter
