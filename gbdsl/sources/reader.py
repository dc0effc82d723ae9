"""Find, read and parse a game's files: each real path once."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gbdsl.diagnostics import GameError, Span, error
from gbdsl.diagnostics.phrases import closest, listed
from gbdsl.sources.bundled import bundled_folder, bundled_games, library
from gbdsl.sources.decode import MOST_BYTES, decode
from gbdsl.syntax import Parsed, parse
from gbdsl.syntax.declarations import Continues, Use
from gbdsl.syntax.parser import ParseCache


@dataclass(frozen=True)
class File:
    # As messages name it.
    name: str
    real: Path
    # The folder tree that its includes and pictures must stay in.
    home: Path
    # Whether it came with gbdsl, and another file uses it by name.
    borrowed: bool = False


@dataclass
class Reader:
    buffers: Mapping[Path, str] = field(default_factory=dict)
    allow_outside: bool = False
    cache: ParseCache | None = None
    bytes_read: int = 0

    def root(self, given: str) -> File:
        """A path, or else the name of a bundled game. Raises GameError."""
        span = Span.of_file(given)
        real = _real(given, span)
        if real not in self.buffers and not os.path.isfile(real):
            games = bundled_games()
            if given.lower() in games:
                return _bundled(games[given.lower()])
            if not os.path.exists(real):
                near = closest(given, games) or _neighbour(given)
                hint = f"The bundled games are {listed(list(games), most=20)}."
                message = f"There is no file `{given}`."
                raise GameError(
                    error(
                        "missing-file", span, message, f"Did you mean `{near}`?" if near else hint
                    )
                )
        return File(given, real, real.parent)

    def used(self, use: Use | Continues, by: File) -> File:
        """Raises GameError."""
        is_game = isinstance(use, Continues) or use.extends
        ours = bundled_games() if is_game else library()
        if not use.bundled:
            try:
                return self.beside(use.path, by, use.span)
            except GameError:
                if use.path not in ours:
                    raise
        if use.path in ours:
            return replace(_bundled(ours[use.path]), borrowed=True)

        what = "bundled game" if is_game else "library file"
        hint = f'There are {listed(list(ours), most=20)}. For your own, write "{use.path}.gb".'
        near = closest(use.path, ours)
        message = f"There is no {what} `{use.path}`."
        raise GameError(
            error("missing-file", use.span, message, f"Did you mean `{near}`?" if near else hint)
        )

    def beside(self, path: str, by: File, span: Span) -> File:
        """A regular file that `by` names. Raises GameError."""
        path = path.replace("\\", "/")
        real = _real(os.path.join(by.real.parent, path), span)
        name = os.path.normpath(os.path.join(os.path.dirname(by.name), path))

        if not (self.allow_outside or real.is_relative_to(by.home)):
            message = f"`{path}` lies outside this book's folder."
            hint = "Copy it into the folder, or pass `--allow-outside` if you trust this book."
            raise GameError(error("outside-folder", span, message, hint))
        if real not in self.buffers and not os.path.isfile(real):
            near = _neighbour(str(real))
            hint = f"Paths start from the folder of {os.path.basename(by.name)}."
            if os.path.exists(real):
                message = f"`{path}` is not an ordinary file."
            else:
                message = f"There is no file `{path}`."
                hint = f"Did you mean `{os.path.basename(near)}`?" if near else hint
            raise GameError(error("missing-file", span, message, hint))
        return File(name, real, by.home, by.borrowed)

    def parse(self, file: File, span: Span) -> Parsed:
        """Raises GameError."""
        if file.real in self.buffers:
            text = self.buffers[file.real].removeprefix("\ufeff")
        else:
            text = decode(self._read(file, span), file.name)
        return parse(text, file.name, self.cache)

    def _read(self, file: File, span: Span) -> bytes:
        try:
            if not file.real.is_file():
                message = f"`{file.name}` is not an ordinary file."
                raise GameError(error("missing-file", span, message, "Name a `.gb` file."))
            self.bytes_read += file.real.stat().st_size
            if self.bytes_read > MOST_BYTES:
                message = f"This game has more than {MOST_BYTES >> 20} MB of source."
                raise GameError(error("limit", span, message, "Split it into several books."))
            return file.real.read_bytes()
        except OSError as problem:
            message = f"I cannot read `{file.name}`: {(problem.strerror or 'it failed').lower()}."
            raise GameError(
                error("missing-file", span, message, "Check who may read it.")
            ) from None


def _real(path: str, span: Span) -> Path:
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        message = "This cannot be the name of a file here."
        raise GameError(error("missing-file", span, message, "Check its spelling.")) from None


def _bundled(path: Path) -> File:
    return File(str(path), path.resolve(), bundled_folder().resolve())


def _neighbour(path: str) -> str | None:
    folder, name = os.path.split(path)
    try:
        by_folded = {each.casefold(): each for each in os.listdir(folder or ".")}
    except OSError:
        return None
    near = closest(name.casefold(), by_folded)
    return near and os.path.join(folder, by_folded[near])
