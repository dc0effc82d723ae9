"""The one record that every check reports."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

ALLOW = re.compile(r"#\s*allow:\s*([\w\s,-]+)", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Line:
    """One line of a source file. An editor renumbers it when lines are added above."""

    file: str
    number: int
    text: str
    comment: str = ""

    def allows(self, code: str) -> bool:
        found = ALLOW.search(self.comment)
        return found is not None and code in found[1].lower().replace(",", " ").split()


class Span(NamedTuple):
    """The characters `source.text[start:end]`."""

    source: Line
    start: int
    end: int

    @classmethod
    def of_file(cls, file: str, line: int = 1) -> "Span":
        """A place for a fault that has no words to point at."""
        return cls(Line(file, line, ""), 0, 0)

    @property
    def file(self) -> str:
        return self.source.file

    @property
    def line(self) -> int:
        return self.source.number

    @property
    def column(self) -> int:
        return self.start + 1

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def to(self, other: "Span") -> "Span":
        return Span(self.source, self.start, other.end)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault: where it is, what is wrong, and what to do about it."""

    code: str
    severity: Severity
    span: Span
    message: str
    hint: str | None = None
    # Other places that take part, each with a few words: the first of two declarations.
    related: tuple[tuple[Span, str], ...] = ()
    # Text that mends the fault when typed over the span: an editor's quick fix.
    replacement: str | None = None
    # A playthrough that shows the fault, one step a line.
    witness: tuple[str, ...] = ()
    # The stage that play is in when the witness comes to the fault.
    stage: str = ""
    # False when only exploring states could tell whether play gets here.
    certain: bool = True

    @property
    def file(self) -> str:
        return self.span.file

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.column

    @property
    def stops_play(self) -> bool:
        """A trap may be meant: the Game of the Goose has a real one."""
        return self.severity == "error" and self.certain and self.code != "trap"

    def as_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "code": self.code,
            "severity": self.severity,
            **_place(self.span),
            "message": self.message,
        }
        if self.hint:
            record["hint"] = self.hint
        if self.related:
            record["related"] = [{**_place(span), "message": text} for span, text in self.related]
        if self.witness:
            record["witness"] = list(self.witness)
        return record


def _place(span: Span) -> dict[str, Any]:
    return {"file": span.file, "line": span.line, "column": span.column}


class GameError(Exception):
    """The job cannot be done; `diagnostics` says why."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(f"{d.file}:{d.line}:{d.column}: {d.message}" for d in self.diagnostics)


def error(code: str, span: Span, message: str, hint: str | None = None, **more: Any) -> Diagnostic:
    return Diagnostic(code, "error", span, message, hint, **more)


def warning(
    code: str, span: Span, message: str, hint: str | None = None, **more: Any
) -> Diagnostic:
    return Diagnostic(code, "warning", span, message, hint, **more)


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each fault once, by place, without the warnings that `# allow: CODE` silences."""
    kept = {
        (d.file, d.line, d.column, d.code, d.message): d
        for d in diagnostics
        if d.severity == "error" or not d.span.source.allows(d.code)
    }
    return [kept[key] for key in sorted(kept)]
