"""Follow a game's files, and keep its last good build and its present problems."""

import hashlib
import secrets
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gbdsl.check import load
from gbdsl.check.numbers import SUFFIX
from gbdsl.diagnostics import Diagnostic, GameError, Span, error, in_order
from gbdsl.preview import records
from gbdsl.preview.build import Build
from gbdsl.preview.exploring import Exploration
from gbdsl.preview.stamps import Stamp, stamp
from gbdsl.runtime.values import SettingError
from gbdsl.sources.reader import Reader
from gbdsl.syntax.parser import ParseCache

RETRY_SECONDS = 1.0


class Preview:
    """One thread calls `refresh` again and again; any other may read."""

    def __init__(
        self, file: str, options: Mapping[str, str] | None = None, allow_outside: bool = False
    ) -> None:
        self._file = file
        self._options = dict(options or {})
        self._allow_outside = allow_outside
        self._cache = ParseCache()
        self._stamps: dict[Path, Stamp] = {}
        self._retry_at: float | None = None
        self._exploration: Exploration | None = None
        self._changed = threading.Condition()
        self._state: dict[str, Any] = {}

        # The last good build, what the page is told of it, and how many of its problems.
        self.build: Build | None = None
        self._game = records.NO_GAME
        self._faults_told = 0

        # A misspelt name is a wrong call, and not a fault to wait out.
        self.path = Reader().root(file).real
        self.is_bundled = not Path(file).is_file()
        self._rebuild()

    @property
    def which_file(self) -> str:
        """A warning, if the author may believe that their own copy is on show."""
        own = Path(f"{self._file}.gb")
        if not self.is_bundled or not own.is_file() or own.samefile(self.path):
            return ""
        return (
            f"This is the game that comes with gbdsl, not your `{own}`. "
            f"To see yours, run `gbdsl serve {own}`."
        )

    def refresh(self) -> None:
        edited = any(stamp(path) != seen for path, seen in self._stamps.items())
        if edited or (self._retry_at is not None and time.monotonic() > self._retry_at):
            try:
                self._rebuild()
            except SettingError as fault:
                self._publish([error("setting", Span.of_file(self._file), str(fault))])
        elif self.build and not self._state["broken"]:
            has_news = self._collect_findings(self.build)
            if has_news or len(self.build.output_faults) != self._faults_told:
                self._publish()

    def state_after(self, seen: str, patience: float) -> dict[str, Any]:
        """What the page shows, as soon as its version is no longer `seen`."""
        with self._changed:
            self._changed.wait_for(lambda: self._state["version"] != seen, patience)
            return self._state

    def close(self) -> None:
        if self._exploration:
            self._exploration.cancel()
            self._exploration = None

    def _rebuild(self) -> None:
        self.close()
        # Stamped before reading, so that a save during the build is not missed.
        self._stamps = {path: stamp(path) for path in self._stamps}
        self._retry_at = None
        model = load(
            self._file, options=self._options, allow_outside=self._allow_outside, cache=self._cache
        )
        self._watch([*model.source.files.values(), self.path.with_suffix(SUFFIX)])

        if any(diagnostic.stops_play for diagnostic in model.diagnostics):
            # A missing file cannot be watched, but may appear.
            if model.source.diagnostics:
                self._retry_at = time.monotonic() + RETRY_SECONDS
            self._publish(model.diagnostics)
            return

        try:
            self.build = Build(model)
        except GameError as fault:
            self._publish([*model.diagnostics, *fault.diagnostics])
            return

        # Each part of the page is fetched anew only when its own mark changes.
        marks = {"play": _digest(self.build.page), "book": secrets.token_hex(8)}
        self._game = {**records.game(self.build), **marks}
        self._exploration = Exploration(
            self._file, options=self._options, allow_outside=self._allow_outside
        )
        self._publish()

    def _watch(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: self._stamps.get(path) or stamp(path) for path in paths}

    def _collect_findings(self, build: Build) -> bool:
        """Whether lint has just finished."""
        if self._exploration is None:
            return False
        try:
            build.findings = self._exploration.result()
        except GameError as fault:
            build.findings = [*build.model.diagnostics, *fault.diagnostics]
        if build.findings is not None:
            self._exploration = None
        return build.findings is not None

    def _publish(self, errors: list[Diagnostic] | None = None) -> None:
        """`errors` are those of a newer version than the build, which does not work."""
        problems = errors or []
        if errors is None and self.build:
            self._faults_told = len(self.build.output_faults)
            problems = in_order(self.build.problems)
        is_linted = self.build is not None and self.build.findings is not None
        state = {
            **self._game,
            "map": self._game["book"] and f"{self._game['book']}-{is_linted:d}",
            "file": f"{self.path.name} (bundled)" if self.is_bundled else self.path.name,
            "path": str(self.path),
            "whichFile": self.which_file,
            "broken": errors is not None,
            "exploring": self._exploration is not None,
            "problems": records.problems(problems),
        }
        with self._changed:
            self._state = {**state, "version": _digest(state)}
            self._changed.notify_all()


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
