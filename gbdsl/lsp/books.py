"""The games behind an editor's open files. A chapter is checked as part of its book."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from gbdsl.check import load
from gbdsl.diagnostics import Diagnostic, GameError, Span
from gbdsl.lsp.mentions import Mention, mentions_in
from gbdsl.preview.stamps import Stamp, stamp
from gbdsl.sources.bundled import bundled_games, library
from gbdsl.sources.decode import MOST_BYTES, decode
from gbdsl.syntax import Parsed, parse
from gbdsl.syntax import declarations as decl
from gbdsl.syntax.parser import ParseCache

LINKING_LINE = re.compile(r"\n(?:game|include|extends)\b.*", re.IGNORECASE)
FOLDERS_ABOVE = 6


class Book:
    """A game as it stands in the editor. An edit makes a new one."""

    def __init__(
        self, root: Path, buffers: Mapping[Path, str], cache: ParseCache, allow_outside: bool
    ) -> None:
        self.root = root
        self.buffers = dict(buffers)
        self._cache = cache
        self.model = load(root, buffers=self.buffers, cache=cache, allow_outside=allow_outside)
        self.paths = {self.model.source.file: root, **self.model.source.files}
        self.diagnostics: list[Diagnostic] = self.model.diagnostics
        self._stamps = self._stamps_on_disk()

    def is_stale(self) -> bool:
        """Whether a file that is not open has changed, or a missing one may have appeared."""
        return bool(self.model.source.diagnostics) or self._stamps != self._stamps_on_disk()

    def _stamps_on_disk(self) -> list[Stamp]:
        return [stamp(path) for path in self.paths.values() if path not in self.buffers]

    @cached_property
    def parsed(self) -> dict[Path, Parsed]:
        attached = set(self.model.source.attachments.values())
        return {
            path: parse(text_of(path, self.buffers), name, self._cache)
            for name, path in self.paths.items()
            if path not in attached
        }

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions_in([top for file in self.parsed.values() for top in file.declarations])

    def path_of(self, span: Span) -> Path:
        return self.paths.get(span.file, self.root)


class Shelf:
    """The editor's open files, and the books that have been read for them."""

    def __init__(self, allow_outside: bool = False) -> None:
        self.allow_outside = allow_outside
        self.buffers: dict[Path, str] = {}
        self._books: dict[Path, Book] = {}
        self._caches: dict[Path, ParseCache] = {}
        self._roots: dict[Path, Path] = {}

    def edit(self, path: Path, text: str) -> None:
        earlier, self.buffers[path] = self.buffers.get(path), text
        if earlier == text:
            return
        if earlier is None or _linking_lines(earlier) != _linking_lines(text):
            self._roots.clear()
        self._drop_books_with(path)

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self._roots.clear()
        self._drop_books_with(path)
        if not self.buffers:
            self._caches.clear()

    def look_at_disk(self) -> None:
        self._roots.clear()
        self._books = {root: book for root, book in self._books.items() if not book.is_stale()}

    def _drop_books_with(self, path: Path) -> None:
        self._books = {
            root: book for root, book in self._books.items() if path not in book.paths.values()
        }

    def book_of(self, path: Path) -> Book:
        if path not in self._roots:
            self._roots[path] = self._root_of(path)
        book = self._book(self._roots[path])
        # The book may have failed to get as far as this chapter.
        return book if path in book.paths.values() else self._book(path)

    def is_current(self, book: Book) -> bool:
        return self._books.get(book.root) is book

    def open_books(self) -> list[Book]:
        return list(dict.fromkeys(map(self.book_of, self.buffers)))

    def books_with(self, paths: set[Path]) -> list[Book]:
        """Every game nearby that reads one of these files: other books, and variants."""
        nearby = self._near(paths)
        return [self._book(root) for root in sorted(nearby) if self._reads(root) & paths]

    def _book(self, root: Path) -> Book:
        if root not in self._books:
            cache = self._caches.setdefault(root, ParseCache())
            self._books[root] = Book(root, self.buffers, cache, self.allow_outside)
        return self._books[root]

    def _root_of(self, path: Path) -> Path:
        if self._links(path).is_game:
            return path
        books = [root for root in self._near({path}) if path in self._reads(root)]
        # Of a game and its variants, the game itself reads the fewest files.
        return min(books, key=lambda root: (len(self._reads(root)), root), default=path)

    def _reads(self, root: Path) -> set[Path]:
        """All the files of the game in `root`, or none if that file is no game."""
        found: set[Path] = set()
        waiting = [root] if self._links(root).is_game else []
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += self._links(path).uses
        return found

    def _links(self, path: Path) -> "_Links":
        return _links(path, _linking_lines(text_of(path, self.buffers)))

    def _near(self, paths: set[Path]) -> set[Path]:
        """A game reads only files in or below its folder, so it lies beside or above them."""
        folders = {folder for path in paths for folder in path.parents[: FOLDERS_ABOVE + 1]}
        return {*self.buffers, *(file for folder in folders for file in _files_in(folder))}


@dataclass(frozen=True)
class _Links:
    is_game: bool
    uses: tuple[Path, ...]


def _linking_lines(text: str) -> str:
    return "".join(LINKING_LINE.findall("\n" + text.replace("\r", "\n")))


@lru_cache(maxsize=4096)
def _links(path: Path, lines: str) -> _Links:
    found = parse(lines, path.name).declarations
    uses = [each for each in found if isinstance(each, decl.Use)]
    return _Links(
        is_game=len(uses) < len(found) or any(use.extends for use in uses),
        uses=tuple(filter(None, (used_file(use, path) for use in uses))),
    )


def used_file(use: decl.Use, user: Path) -> Path | None:
    if use.bundled:
        bundled = (bundled_games() if use.extends else library()).get(use.path)
        return bundled and bundled.resolve()
    return Path(os.path.realpath(user.parent / use.path.replace("\\", "/")))


def text_of(path: Path, buffers: Mapping[Path, str]) -> str:
    """Empty if the file cannot be read: loading its book tells why."""
    if path in buffers:
        return buffers[path].removeprefix("\ufeff")
    with suppress(GameError, OSError):
        if path.is_file() and path.stat().st_size <= MOST_BYTES:
            return decode(path.read_bytes(), path.name)
    return ""


def _files_in(folder: Path) -> list[Path]:
    try:
        return [file.resolve() for file in folder.glob("*.[gG][bB]") if file.is_file()]
    except OSError:
        return []
