"""A game after its includes are followed and its variants applied."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gbdsl.diagnostics import Diagnostic, Span
from gbdsl.syntax import declarations as decl


@dataclass(frozen=True)
class Replacement:
    """What one `override`, `remove`, edit or `between` line does to a whole declaration."""

    span: Span
    replaced: decl.Declaration
    # None if it was removed.
    declaration: decl.Declaration | None

    @property
    def by(self) -> str:
        return self.span.file


@dataclass
class Merged:
    # The file that was asked for, as messages name it.
    file: str
    declarations: list[decl.Declaration] = field(default_factory=list)
    # The stage that play starts at if no `start` line says otherwise.
    first_stage: str | None = None
    # Every override, removal and edit, by whichever file, in the order in which they were made.
    changes: list[Replacement] = field(default_factory=list)
    # For each file's name, all the files that it extends or includes, at any remove.
    sees: dict[str, set[str]] = field(default_factory=dict)
    gather_base: Callable[[], "Merged"] | None = None
    # The real path of every file read, pictures too, by the name that spans and messages use.
    files: dict[str, Path] = field(default_factory=dict)
    # The real path of each picture, cover, wording file or earlier book,
    # by the `id` of the node naming it.
    attachments: dict[int, Path] = field(default_factory=dict)
    # The files that came with gbdsl, and that the author's file only uses.
    borrowed: set[str] = field(default_factory=set)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # The files that are part of a game that is extended.
    inherited: set[str] = field(default_factory=set)
    # False if a line could not be read or applied, so that the flow of play cannot be judged.
    whole: bool = True
    # The words of such lines: any of them may have been declared there.
    unread_words: set[str] = field(default_factory=set)
    # False if a whole file is missing, so that not even names can be judged.
    complete: bool = True

    @cached_property
    def base(self) -> "Merged | None":
        """The game that is extended, by itself. Of several, the nearest that they all extend."""
        return self.gather_base() if self.gather_base else None
