"""Harlowe: `(macro: …)[hook]`."""

import re

from gbdsl.importers.book import Place
from gbdsl.importers.twine.expressions import STRING, read_expression, split_arguments
from gbdsl.importers.twine.markup import SHARED, Markup, scanner, verbatim
from gbdsl.importers.twine.nodes import (
    UNDO,
    Call,
    Clause,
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

BRACKETS = re.compile(rf"(?<![\w)])(?:{STRING})|[()]")
LINK = r"\[\[(?!\[)(?:(?!\]\])[^\n]){1,2000}\]\]"
# After a changer: more changers, and then its hook.
HOOK = re.compile(r"\s*(?:\|[\w-]+[>)])?\[")
RAW_HOOK = re.compile(r"\s*\[((?:[^\[\]]|\[\[[^\[\]]*\]\]|\[[^\[\]]*\])*)\]")
HOOK_NAME = re.compile(r"[<(][\w-]+\|")
PLUS = re.compile(r"\s*\+\s*(?=\([\w-]+:)|(?=\([\w-]+:)")
SETTING = re.compile(r"([$_]\w+(?:'s\s+\w+)*)\s*(?:\bto\b|([-+*]?)=(?!=))(.+)", re.DOTALL)
PUTTING = re.compile(r"(.+)\binto\s+([$_]\w+)", re.DOTALL)

MOST_CHANGERS = 5
MOST_UNCLOSED = 50
LINKS = ("link", "linkreplace", "linkreveal", "linkappend", "linkrepeat", "linkrerun")
CLICKS = ("click", "clickreplace", "clickappend", "clickprepend", "mouseover", "mouseout")
COMMANDS = ("set", "put", "print", "goto", "redirect", "display", "linkgoto", "clickgoto")
VALUES = ("either", "random", "min", "max", "abs", "floor")
STYLES = re.compile(
    r"(?:text)?(?:style|colou?r|size|rotate.?|indent)|font|align|css|bg|background|b4r.*|border.*"
    r"|t8n.*|transition.*|opacity|(?:float)?box|hoverstyle|linkstyle|linestyle|charstyle|button"
    r"|cornerradius|collapse|nobr|after|live|stop|hook"
)


class Harlowe(Markup):
    tokens = scanner(
        {
            **SHARED,
            "link": LINK,
            "verbatim": r"(?<!`)(?P<ticks>`{1,9})(?!`)(?s:.{1,5000}?)(?<!`)(?P=ticks)(?!`)",
            "macro": r"\([A-Za-z][\w-]*:(?!//)",
            "hook": r"(?:\|[\w-]+[>)])?\[",
            "close": r"\]",
            "variable": r"\$[^\W\d]\w*(?:'s\s+\w+)?|(?<![\w\\])_[^\W\d_]\w*\b(?<!_)",
            "joined": r"\\\n|\n\\",
            "collapsed": r"[{}]",
            "newline": r"\n(?:[ \t]*(?:#+|[=<>]{3,}|-{3,}))?|\A#+",
        }
    )
    collapsed = 0
    unclosed = 0

    def closes(self, found: re.Match[str], within: str) -> bool:
        return found.lastgroup == "close"

    def on_close(self, found: re.Match[str]) -> list[Node]:
        return [Text("]")]

    def on_verbatim(self, found: re.Match[str]) -> list[Node]:
        return verbatim(found[0].strip("`"))

    def on_joined(self, found: re.Match[str]) -> list[Node]:
        return []

    def on_collapsed(self, found: re.Match[str]) -> list[Node]:
        self.collapsed = max(0, self.collapsed + (1 if found[0] == "{" else -1))
        return []

    def on_newline(self, found: re.Match[str]) -> list[Node]:
        return [Text(" " if self.collapsed else "\n\n")]

    def on_variable(self, found: re.Match[str]) -> list[Node]:
        name = found[0]
        if name[0] == "_" and not re.search(rf"{re.escape(name)}\s+to\b", self.text):
            return [Text(name)]
        if self.text.startswith("[", self.at) and not self.text.startswith("[[", self.at):
            self.at += 1
            return [Unknown(name, self.place(found.start()), self.hook(), harmless=True)]
        return [Show(name, self.place(found.start()), _value(name))]

    def on_hook(self, found: re.Match[str]) -> list[Node]:
        body = self.hook()
        if found[0].endswith(")["):
            return [Unknown(found[0][:-1], self.place(found.start()), body, what="a hidden hook")]
        return body

    def hook(self) -> list[Node]:
        """What follows a `[`. After `[==` it runs to the end of the hook around it."""
        if unclosed := re.compile("=+").match(self.text, self.at):
            self.at = unclosed.end()
        nodes, close = self.nodes("hook")
        if unclosed and close:
            self.at = close.start()
        elif name := HOOK_NAME.match(self.text, self.at):
            self.at = name.end()
        return nodes

    def attached_hook(self) -> list[Node] | None:
        found = HOOK.match(self.text, self.at)
        if found is None:
            return None
        # `(if: …)[[Door]]` attaches a link, and `(if: …)[[[Door]]]` a hook that holds one.
        link = re.compile(LINK).match(self.text, found.end() - 1)
        if (
            link
            and link[0].count("[") == link[0].count("]")
            and not re.search(r"\][<(]\w", link[0])
        ):
            self.at = link.end()
            return self.on_link(link)
        self.at = found.end()
        return self.hook()

    def call(self, start: int) -> tuple[str, list[str], str] | None:
        """The name, the arguments and the source of the macro that starts here."""
        depth = 0
        end = start + (50_000 if self.unclosed < MOST_UNCLOSED else 200)
        for found in BRACKETS.finditer(self.text, start, end):
            depth += (found[0] == "(") - (found[0] == ")")
            if depth == 0:
                self.at = found.end()
                source = self.text[start : self.at]
                name, _, inside = source[1:-1].partition(":")
                # The history leaves out the present visit.
                inside = inside.replace(f'(history:) contains "{self.name}"', "(visits > 1)")
                return re.sub("[-_]", "", name.lower()), split_arguments(inside), source
        self.unclosed += 1
        return None

    def on_macro(self, found: re.Match[str]) -> list[Node]:
        before = self.before
        place = self.place(found.start())
        call = self.call(found.start())
        if call is None:
            return [*self.unknown(found, "a macro that is never closed", True), Text(found[0])]
        name, arguments, source = call
        if name in VALUES:
            return self.shown(source, place, _value(source))
        if name in (*COMMANDS, "linkundo", "undo"):
            return self.command(name, arguments, source, place)

        if name in ("verbatim", "v6m") and (hook := RAW_HOOK.match(self.text, self.at)):
            self.at = hook.end()
            return verbatim(hook[1])

        changers = [call]
        end = self.at
        for _ in range(MOST_CHANGERS):
            plus = PLUS.match(self.text, self.at)
            if more := plus and self.call(plus.end()):
                changers.append(more)
        if len(changers) > 1 and (
            any(each[0] in COMMANDS for each in changers) or not HOOK.match(self.text, self.at)
        ):
            changers, self.at = [call], end

        is_changer = name in ("if", "unless", "elseif", "else", *LINKS, *CLICKS)
        takes_hook = is_changer or len(changers) > 1 or self.text[self.at : self.at + 1] in "[|"
        body = self.attached_hook() if takes_hook else None
        if body is None and name != "linkrevealgoto":
            harmless = bool(STYLES.fullmatch(name))
            return [Unknown(source, place, harmless=harmless)]
        body = body or []
        for changer in reversed(changers):
            body = self.changed(body, changer, place, before if changer is call else [])
        return body

    def command(self, name: str, arguments: list[str], source: str, place: Place) -> list[Node]:
        values = [_value(each) for each in arguments] or [None]
        if name in ("set", "put"):
            settings = [_settings(name, each, source, place) for each in arguments]
            return sum(settings, []) if all(settings) else [Unknown(source, place)]
        if name == "print":
            return self.shown(source, place, values[0])
        if name == "display":
            return [Go(source, place, values[0], "include")]
        go = Go(source, place, UNDO if name.endswith("undo") else values[-1])
        if name in ("goto", "redirect", "undo"):
            return [go]
        label = self.words(arguments[0] if arguments else "", place)
        return [Link(source, place, label, [go], is_elsewhere=name == "clickgoto")]

    def words(self, argument: str, place: Place) -> list[Node]:
        """A link's text, or else the name of the hook that is clicked."""
        text = name_of(_value(argument))
        if text is None and not argument.startswith("?"):
            return [Show(argument, place, _value(argument))]
        return self.label(text or argument[1:].capitalize(), place)

    def changed(
        self,
        body: list[Node],
        changer: tuple[str, list[str], str],
        place: Place,
        before: list[Node],
    ) -> list[Node]:
        name, arguments, source = changer
        first = arguments[0] if arguments else ""
        if name in ("if", "unless"):
            condition = _value(first) if name == "if" else Call("not", (_value(first),))
            return [If([Clause(source, place, condition, body)])]
        if name in ("elseif", "else"):
            return _otherwise(Clause(source, place, _value(first), body, name == "else"), before)
        if name == "linkrevealgoto" and arguments:
            go = Go(source, place, _value(arguments[-1]))
            return [Link(source, place, self.words(first, place), [*body, go])]
        if name in (*LINKS, *CLICKS):
            repeats = name in ("linkrepeat", "linkrerun")
            return [Link(source, place, self.words(first, place), body, name in CLICKS, repeats)]
        harmless = bool(STYLES.fullmatch(name)) and name != "live"
        is_revision = name in ("replace", "append", "prepend")
        return [Unknown(source, place, body, harmless=harmless or is_revision)]


def _value(text: str, it: str | None = None) -> Expr:
    return read_expression(text, harlowe=True, it=it)


def _settings(macro: str, text: str, source: str, place: Place) -> list[Node]:
    if macro == "put":
        found = PUTTING.fullmatch(text)
        return [Set(source, place, found[2], _value(found[1], found[2]))] if found else []
    if not (found := SETTING.fullmatch(text)):
        return []
    name, operator, written = re.sub(r"'s\s+", ".", found[1]), found[2], found[3]

    if inside := re.fullmatch(r"(?s)\s*\((?:dm|datamap):(.*)\)", written):
        parts = [_value(each) for each in split_arguments(inside[1])]
        keys = [name_of(each) or "" for each in parts[::2]]
        if not operator and len(parts) == 2 * len(keys) > 0 and all(map(str.isidentifier, keys)):
            fields = zip(keys, parts[1::2], strict=True)
            return [Set(source, place, f"{name}.{key}", value) for key, value in fields]

    value = _value(written, name)
    return [
        Set(source, place, name, Call(operator, (Variable(name), value)) if operator else value)
    ]


def _otherwise(clause: Clause, before: list[Node]) -> list[Node]:
    """An `(else:)` answers the last `(if:)`, whatever stands between them."""
    at = next((n for n in reversed(range(len(before))) if isinstance(before[n], If)), None)
    last = None if at is None else before[at]
    if at is None or not isinstance(last, If) or last.clauses[-1].is_else:
        return [If([Clause(clause.source, clause.place, None, clause.body)])]

    between = before[at + 1 :]
    if all(isinstance(node, Text) and not node.text.strip() for node in between):
        del before[at + 1 :]
        last.clauses.append(clause)
        return []
    is_stable = all(isinstance(node, Text) for node in between) and not any(
        isinstance(node, Set | Go) for each in last.clauses for node in each.body
    )
    unknown = Call("unknown", (Constant(0),))
    earlier = [
        Clause(each.source, each.place, each.condition if is_stable else unknown, [])
        for each in last.clauses
    ]
    return [If([*earlier, clause])]
