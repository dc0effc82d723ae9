"""SugarCube: `<<macro …>>…<</macro>>`."""

import re

from gbdsl.importers.book import Place
from gbdsl.importers.twine.archives import Passage
from gbdsl.importers.twine.expressions import STRING, read_expression
from gbdsl.importers.twine.markup import LINK, SHARED, Markup, link_parts, scanner, verbatim
from gbdsl.importers.twine.nodes import (
    BACK,
    UNDO,
    Call,
    Caveat,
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
    name_of,
)

# `[img[title|file][passage][setter]]`, of which only the file must be there.
IMAGE = r"\[[<>]?img\[[^\n]{1,2000}?\]\]"
# A lookahead is never tried again, so a macro that is not closed is given up at once.
MACRO = (
    rf"<<(?:/?[A-Za-z][\w-]*|[=-])"
    rf"(?=(?P<inside>(?:{STRING}|{LINK}|(?!>>|<<)(?s:.)){{0,20000}}))(?P=inside)>>"
)
VERBATIM = r'(?s:""".{0,5000}?"""|\{\{\{.{0,5000}?\}\}\}|(?i:<nowiki>.*?(?:</nowiki>|\Z)))'
NAME = re.compile(r"<<(/?[\w-]+|=)\s*(.*)>>", re.DOTALL)
ARGUMENT = re.compile(rf"{STRING}|{LINK}|{IMAGE}|`[^`]*`|\S+")
LINKS = ("link", "button", "click", "linkappend", "linkprepend", "linkreplace")
DIVIDERS = {"if": ("elseif", "else"), "switch": ("case", "default")}
WRAPPERS = ("nobr", "capture", "done", "silently", "silent")
HARMLESS = ("timed", "type", "append", "prepend", "replace", "next", "audio", "cacheaudio")


class SugarCube(Markup):
    tokens = scanner(
        {
            "script_macro": r"<<script\b(?s:.*?)(?:<</script>>|\Z)",
            "macro": MACRO,
            **SHARED,
            "comment": r"<!--(?s:.*?)(?:-->|\Z)|/\*(?s:.*?)(?:\*/|\Z)|/%(?s:.*?)(?:%/|\Z)",
            "verbatim": VERBATIM,
            "dollar": r"\$\$",
            "picture": IMAGE,
            "variable": r"(?:\$[^\W\d]|(?<![\w\\])_[^\W\d_])\w*\b(?<!_)(?:\.\w+|\[[^\[\]]*\])*",
            "style": r"@@(?:[.#][\w-]+;|[\w-]+:[^;\n]*;)*",
            "joined": r"\\[ \t]*\n|\n[ \t]*\\",
            "newline": r"\n(?:!+|-{4,})?|\A!+",
        }
    )

    def __init__(self, passage: Passage) -> None:
        super().__init__(passage)
        self.unbroken = int("nobr" in passage.tags)
        self.closed = set(re.findall(r"<<(?:/|end)([\w-]+)\s*>>", self.text))
        self.widgets: list[tuple[str, list[Node]]] = []

    def nodes(self, within: str = "") -> tuple[list[Node], re.Match[str] | None]:
        """What follows a `<<goto>>` still runs."""
        nodes, close = super().nodes(within)
        return sorted(nodes, key=lambda node: isinstance(node, Go) and node.how == "go"), close

    def closes(self, found: re.Match[str], within: str) -> bool:
        enders = (f"/{within}", f"end{within}", *DIVIDERS.get(within, ()))
        return found.lastgroup == "macro" and _parts(found)[0] in enders

    def on_script_macro(self, found: re.Match[str]) -> list[Node]:
        return self.on_script_block(found)

    def on_picture(self, found: re.Match[str]) -> list[Node]:
        nodes = self.unknown(found, "a picture, to add with `picture`", harmless=True)
        if written := _as_link(found[0]):
            nodes += self.written_link(found[0], self.place(found.start()), written)
        return nodes

    def on_verbatim(self, found: re.Match[str]) -> list[Node]:
        if found[0].startswith("<"):
            return verbatim(re.sub(r"(?i)</?nowiki>", "", found[0]))
        return verbatim(found[0][3:-3])

    def on_dollar(self, found: re.Match[str]) -> list[Node]:
        return [Text("$")]

    def on_style(self, found: re.Match[str]) -> list[Node]:
        return []

    on_joined = on_style

    def on_newline(self, found: re.Match[str]) -> list[Node]:
        return [Text(" " if self.unbroken else "\n\n")]

    def on_variable(self, found: re.Match[str]) -> list[Node]:
        name = found[0]
        if name[0] == "_" and not re.search(rf"<<[^<>]*{re.escape(name)}\b", self.text):
            return [Text(name)]
        return [Show(name, self.place(found.start()), read_expression(name))]

    def target(self, written: str) -> Expr:
        is_code = re.match(r"""[$"']|_\w+$|(?:previous|either|passage)\(""", written)
        found = read_expression(written) if is_code else None
        return found if found or (is_code and written[0] not in "\"'") else Constant(written)

    def on_macro(self, found: re.Match[str]) -> list[Node]:
        name, text = _parts(found)
        source, place = found[0], self.place(found.start())
        match name:
            case "set" | "run":
                return self.assignments(text, source, place)
            case "print" | "=" | "-":
                return self.shown(source, place, read_expression(text))
            case "if" | "switch":
                return self.clauses(found, name)
            case "goto" | "include" | "display":
                target = (self.arguments(text) or [None])[0 if "[[" not in text else -1]
                return [Go(source, place, target, "go" if name == "goto" else "include")]
            case "back" | "return":
                return self.back_link(name, text, source, place)
            case "choice" | "actions":
                return self.links_for_one_use(name, text, source, place)

        self.unbroken += name == "nobr"
        body = self.nodes(name)[0] if name in self.closed else []
        self.unbroken -= name == "nobr"
        if name in LINKS:
            return self.clickable(name, text, body, source, place)
        if name == "widget":
            self.widgets.append((name_of((self.arguments(text) or [None])[0]) or "", body))
            return []
        if name in WRAPPERS:
            silent = name.startswith("silent")
            return [_unsaid(node, place) for node in body] if silent else body
        return [Unknown(source, place, body, harmless=name in HARMLESS)]

    def arguments(self, text: str) -> list[Expr]:
        """A `[[link]]` counts as two: its label and its target."""
        values: list[Expr] = []
        for word in ARGUMENT.findall(text):
            if written := _as_link(word):
                label, target, _ = link_parts(written)
                values += [Constant(label), self.target(target)]
            else:
                is_bare = word[0] not in "\"'`$_" and "(" not in word and not word.isdigit()
                values.append(Constant(word) if is_bare else read_expression(word.strip("`")))
        return values

    def words(self, value: Expr, source: str, place: Place) -> list[Node]:
        text = name_of(value)
        return [Show(source, place, value)] if text is None else self.label(text, place)

    def clickable(
        self, name: str, text: str, body: list[Node], source: str, place: Place
    ) -> list[Node]:
        values = self.arguments(text) or [None]
        goes = name in ("link", "button", "click")
        if goes and len(values) > 1:
            body = [*body, Go(source, place, values[1])]
        return [Link(source, place, self.words(values[0], source, place), body, repeats=goes)]

    def back_link(self, name: str, text: str, source: str, place: Place) -> list[Node]:
        """`<<back>>` undoes, and `<<return>>` only goes to the passage before."""
        label, *named = self.arguments(text) or [Constant(name.capitalize())]
        target = named[0] if named else UNDO if name == "back" else BACK
        link = Link(source, place, self.words(label, source, place), [Go(source, place, target)])
        if named and name == "back":
            return [Caveat(source, place, "a plain jump here, which takes back no changes"), link]
        return [link]

    def links_for_one_use(self, name: str, text: str, source: str, place: Place) -> list[Node]:
        """An action is gone once it is taken. A choice takes all those of its passage with it."""
        words = ARGUMENT.findall(text)
        links: list[tuple[Expr, Expr, str]] = []
        for word in words:
            values = self.arguments(word)
            links.append((values[0], values[-1], link_parts(_as_link(word) or "")[2]))
        if name == "choice" and links:
            links = [(links[-1][0], *links[0][1:])]

        nodes: list[Node] = []
        for label, target, setter in links:
            used = f"#chose in {self.name}" if name == "choice" else f"#took {name_of(target)}"
            flag = Variable(used.replace(".", "_"))
            body = [
                Set(source, place, flag.name, Constant(True)),
                *self.assignments(setter, setter, place),
                Go(source, place, target),
            ]
            link = Link(source, place, self.words(label, source, place), body)
            nodes += [If([Clause(source, place, Call("not", (flag,)), [link])]), Text("\n\n")]
        return nodes or [Unknown(source, place)]

    def clauses(self, opening: re.Match[str], within: str) -> list[Node]:
        subject = read_expression(_parts(opening)[1])
        above: list[Node] = []
        clauses: list[Clause] = []
        found: re.Match[str] | None = opening
        while found and (name := _parts(found)[0]) in (within, *DIVIDERS[within]):
            text = _parts(found)[1]
            source, place = found[0], self.place(found.start())
            body, found = self.nodes(within)
            if name == "case":
                source = opening[0] + source
                condition = _any_of(subject, self.arguments(text))
            else:
                condition = read_expression(text.removeprefix("if "))
            if name == "switch":
                above = body
            else:
                is_else = name in ("else", "default") and not text
                clauses.append(Clause(source, place, condition, body, is_else and bool(clauses)))
        for misplaced in clauses[:-1]:
            misplaced.is_else = False
        if within == "switch" and not isinstance(subject, Variable):
            # The subject is worked out once, for all the cases.
            above.append(Set(opening[0], self.place(opening.start()), "_switch", subject))
        return [*above, If(clauses)] if clauses else [*self.unknown(opening), *above]


def _as_link(markup: str) -> str | None:
    """A link, or a picture that is one, in the form `[[label|passage][setter]]`."""
    if markup.startswith("[["):
        return markup
    found = re.fullmatch(r"\[[<>]?img\[(?:([^\]|]*)\|)?[^\]]*\]\[([^\]]+)(\].*)", markup)
    return f"[[{found[1] or found[2]}|{found[2]}{found[3]}" if found else None


def _parts(found: re.Match[str]) -> tuple[str, str]:
    named = NAME.fullmatch(found[0])
    assert named is not None
    return named[1], named[2].strip()


def _any_of(subject: Expr, values: list[Expr]) -> Expr:
    name = subject if isinstance(subject, Variable) else Variable("_switch")
    tests: list[Expr] = [Call("==", (name, value)) for value in values[:50]] or [None]
    while len(tests) > 1:
        tests[:2] = [Call("or", (tests[0], tests[1]))]
    return tests[0] if len(values) <= 50 else None


def _unsaid(node: Node, place: Place) -> Node:
    if isinstance(node, Text):
        return Comment(node.text.strip(), place) if node.text.strip() else Text("")
    return node
