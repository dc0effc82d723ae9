"""File each declaration under its name, and report the names that are declared twice."""

from typing import Any, assert_never

from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, Span, error
from gbdsl.sources.variants import word_of
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def collect_names(model: Model) -> None:
    starts: dict[str, decl.Start] = {}
    heroes: dict[str, decl.Hero] = {}
    sequels: dict[str, decl.Continues] = {}
    for declared in model.source.declarations:
        match declared:
            case decl.Heading():
                _file(model, model.headings, declared.word, declared)
            case decl.Setup():
                _file(model, model.setup, declared.word, declared)
            case decl.Start():
                _file(model, starts, "start", declared)
            case decl.Hero():
                _file(model, heroes, "hero", declared)
            case decl.Continues():
                _file(model, sequels, "continues", declared)
            case decl.When():
                model.whens.append(declared)
            case decl.Hook() | decl.Guard():
                pass
            case decl.About():
                model.about.append(declared)
            case decl.Expectation():
                model.expectations.append(declared)
            case decl.Stage():
                _file(model, model.stages, declared.name.key, declared)
            case decl.Rule(word="table"):
                _file(model, model.tables, declared.name.key, declared)
            case (
                decl.GameOption()
                | decl.Stat()
                | decl.Group()
                | decl.Hand()
                | decl.Value()
                | decl.ValueBy()
                | decl.Bands()
                | decl.Grid()
                | decl.Monster()
                | decl.NamedContest()
                | decl.Rule()
                | decl.Deck()
                | decl.Anytime()
            ):
                _name(model, declared)
            case _:
                assert_never(declared)

    model.hero, model.continues = heroes.get("hero"), sequels.get("continues")
    model.anytimes = [each for each in model.names.values() if isinstance(each, decl.Anytime)]
    first = model.source.first_stage
    model.start = first if first in model.stages else next(iter(model.stages), "")
    if start := starts.get("start"):
        model.start = start.stage.key if start.stage.key in model.stages else ""


def named_values_of(declared: decl.Declaration) -> tuple[decl.NamedValue, ...]:
    if isinstance(declared, decl.Bands):
        return tuple(decl.NamedValue(band.span, band.name, band.label) for band in declared.bands)
    if isinstance(declared, decl.Rule):
        outcomes = declared.outcomes
        return tuple(decl.NamedValue(it.span, it.name, it.text) for it in outcomes if it.name)
    return declared.values if isinstance(declared, decl.Stat | decl.GameOption) else ()


def duplicate(
    name: nodes.Name, first: Span, hint: str = "Give one of them another name."
) -> Diagnostic:
    message = f"The name `{name.written}` is already taken."
    if first.text.casefold() == name.written.casefold() and first.text != name.written:
        hint += " Capital letters make no difference."
    return error("duplicate-name", name.span, message, hint, related=((first, "first used here"),))


def _name(model: Model, declared: decl.Named) -> None:
    if declared.name.key in model.values:
        model.diagnostics.append(
            duplicate(declared.name, model.values[declared.name.key].name.span)
        )
        return
    _file(model, model.names, declared.name.key, declared)

    in_this_list: dict[str, decl.NamedValue] = {}
    for value in named_values_of(declared):
        key = value.name.key
        if taken := model.names.get(key) or in_this_list.get(key):
            model.diagnostics.append(duplicate(value.name, taken.name.span))
        in_this_list[key] = value
        if key not in model.values or (value.label and not model.values[key].label):
            model.values[key] = value


def _file(model: Model, shelf: dict[str, Any], key: str, declared: decl.Declaration) -> None:
    first = shelf.setdefault(key, declared)
    if first is declared:
        return

    word = word_of(declared)
    elsewhere = first.span.file != declared.span.file
    replace = f"To replace it, write `override {word} …`."
    if isinstance(declared, decl.Named):
        hint = "Give one of them another name." + (f" {replace}" if elsewhere else "")
        model.diagnostics.append(duplicate(declared.name, first.name.span, hint))
        return

    hint = replace if elsewhere else "Keep only one of them."
    if word == "game" and elsewhere:
        hint = "To build on a whole game, use `extends` in place of `include`."
    message = f"The game already has a `{word}` line."
    related = ((first.span, "it is here"),)
    model.diagnostics.append(error("duplicate-name", declared.span, message, hint, related=related))
