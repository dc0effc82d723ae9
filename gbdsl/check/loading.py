"""Run the static checks in order."""

import os
from collections.abc import Mapping
from pathlib import Path

from gbdsl.check.declarations import DeclarationChecker
from gbdsl.check.former_names import check_former_names
from gbdsl.check.graph import check_graph
from gbdsl.check.guards import warn_of_unguarded
from gbdsl.check.matter import check_matter
from gbdsl.check.model import Model
from gbdsl.check.names import collect_names
from gbdsl.check.oversights import warn_of_oversights
from gbdsl.check.sequels import check_sequel
from gbdsl.check.support import Supports
from gbdsl.check.tables import check_tables
from gbdsl.check.translation import translate_library
from gbdsl.check.unused import check_unused
from gbdsl.check.worded import check_worded
from gbdsl.depth import deep_stack
from gbdsl.diagnostics import GameError, in_order
from gbdsl.runtime.values import fold, fold_stage
from gbdsl.sources.gather import gather
from gbdsl.sources.merged import Merged
from gbdsl.sources.reader import Reader
from gbdsl.syntax.declarations import GameOption
from gbdsl.syntax.parser import ParseCache


def load(
    file: str | os.PathLike[str],
    *,
    options: Mapping[str, object] | None = None,
    buffers: Mapping[Path, str] | None = None,
    allow_outside: bool = False,
    cache: ParseCache | None = None,
) -> Model:
    """Faults go in the model's `diagnostics`. Only a bad `options` raises: SettingError."""
    return _load(file, Reader(buffers or {}, allow_outside, cache), options or {}, {}, None)


def load_playable(
    file: str | os.PathLike[str],
    *,
    options: Mapping[str, object] | None = None,
    settings: Mapping[str, object] | None = None,
    start: str | None = None,
    buffers: Mapping[Path, str] | None = None,
    allow_outside: bool = False,
) -> Model:
    """Raises GameError for the errors that are certain without exploring states.

    `settings` and `start` say how it is about to be played, since other faults lie that way.
    What is wrong with those two is left for `gbdsl.program.settings` to tell.
    """
    model = _load(file, Reader(buffers or {}, allow_outside), options or {}, settings or {}, start)
    if faults := [diagnostic for diagnostic in model.diagnostics if diagnostic.stops_play]:
        raise GameError(*faults)
    return model


def check_source(source: Merged) -> Model:
    """For a game that has been read already, such as a variant's base."""
    with deep_stack():
        return _checked(source, Reader(), {}, {}, None)


def _load(
    file: str | os.PathLike[str],
    reader: Reader,
    options: Mapping[str, object],
    settings: Mapping[str, object],
    start: str | None,
) -> Model:
    with deep_stack():
        return _checked(gather(os.fspath(file), reader), reader, options, settings, start)


def _checked(
    source: Merged,
    reader: Reader,
    options: Mapping[str, object],
    settings: Mapping[str, object],
    start: str | None,
    later_books: tuple[Path, ...] = (),
) -> Model:
    model = Model(source, list(source.diagnostics))
    if source.complete:
        translate_library(source)
        collect_names(model)
        if start and fold_stage(start.strip()) in model.stages:
            model.start = fold_stage(start.strip())
        known = {key for key, each in model.names.items() if isinstance(each, GameOption)}
        more = {name: value for name, value in settings.items() if fold(str(name)) in known}
        _check(model, {**options, **more}, reader, later_books)
    model.diagnostics = in_order(model.diagnostics)
    return model


def _check(
    model: Model, options: Mapping[str, object], reader: Reader, later_books: tuple[Path, ...]
) -> None:
    checker = DeclarationChecker(model)
    checker.check_game(options)
    check_former_names(model)
    if model.continues and (path := model.source.attachments.get(id(model.continues))):
        books = (*later_books, model.source.files[model.source.file])
        first = None
        if path not in books:
            first = _checked(gather(str(path), reader), reader, {}, {}, None, books)
        check_sequel(checker, model.continues, first)
        model.references = list(checker.references.values())
    whole = model.source.whole
    model.sound = whole and not any(each.severity == "error" for each in model.diagnostics)
    check_matter(model)

    supports = Supports(model)
    check_tables(model, supports, list(checker.rolls.values()), list(checker.turns.values()))
    if whole and model.start:
        check_graph(model, supports, checker.finished)
    if model.sound:
        check_unused(model)
        check_worded(model)
        warn_of_unguarded(model, supports)
        warn_of_oversights(model, supports)
