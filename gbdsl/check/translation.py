"""Put the library's labels and sentences into the book's language.

Beside `library/NAME.gb`, the file `NAME.de.toml` has each English text with its German. Only
words are exchanged, so a game plays and saves the same in every language. Where the author has
relabelled one of the library's stats, the library's sentences use the new label.
"""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gbdsl import wording
from gbdsl.diagnostics import GameError
from gbdsl.sources.bundled import library
from gbdsl.sources.decode import decode
from gbdsl.sources.merged import Merged
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

BRACES = re.compile(r"(\{[^{}]*\})")
WORD = re.compile(r"\w+")

Parts = tuple[nodes.TextPart, ...]


class NewLabel(NamedTuple):
    """A stat of the library to which the author has given a label of their own."""

    english: str
    translated: str
    own: str


def translate_library(source: Merged) -> None:
    if not source.borrowed:
        return
    headings = {each.word: each for each in source.declarations if isinstance(each, decl.Heading)}
    language = wording.base_language(headings["language"].value) if "language" in headings else ""
    own = _own_texts(source.attachments.get(id(headings.get("wording"))))
    ours = {path.resolve() for path in library().values()}
    by_file = {
        name: shipped_texts(path, language) | own
        for name, path in source.files.items()
        if path in ours
    }
    labels = _new_labels(source, by_file)

    def translated(node: tree.Node) -> tree.Node | None:
        texts = by_file.get(node.span.file, {})
        if isinstance(node, nodes.Text) and node.span.file in by_file:
            return replace(node, parts=_relabelled(node, _parts(node.parts, texts), labels))
        if isinstance(node, nodes.Name) and id(node) in notes and node.key in texts:
            return replace(node, written=texts[node.key])
        return None

    if labels or any(by_file.values()):
        notes = {id(name) for node in tree.walk(*source.declarations) for name in names_of(node)}
        source.declarations[:] = [tree.rewritten(each, translated) for each in source.declarations]


def _new_labels(source: Merged, by_file: Mapping[str, Mapping[str, str]]) -> list[NewLabel]:
    stats = {each.name.key: each for each in source.declarations if isinstance(each, decl.Stat)}
    found = {}
    for change in source.changes:
        old = change.replaced
        if not isinstance(old, decl.Stat) or not old.label or old.label.span.file not in by_file:
            continue
        label = stats.get(old.name.key, old).label
        if label and label.span.file not in by_file:
            english = old.label.plain
            translated = by_file[old.label.span.file].get(english, english)
            found[english] = NewLabel(english, translated, label.plain)
    return list(found.values())


def _relabelled(english: nodes.Text, parts: Parts, labels: list[NewLabel]) -> Parts:
    """The English shows whether a stat is meant: "Glück" is not always the stat Luck."""
    said = WORD.findall(" ".join(part for part in english.parts if isinstance(part, str)))
    new = {each.translated: each.own for each in labels if each.english in said}
    return tuple(
        WORD.sub(lambda word: new.get(word[0], word[0]), part) if isinstance(part, str) else part
        for part in parts
    )


def shipped_texts(file: Path, language: str) -> dict[str, str]:
    if language not in wording.languages():
        return {}
    path = file.with_suffix(f".{language}.toml")
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def _own_texts(path: Path | None) -> dict[str, str]:
    # What is wrong with the file is told when the rest of it is read.
    with suppress(GameError, OSError):
        if path is not None:
            own = wording.read_own(decode(path.read_bytes(), path.name), path.name)
            return own.get(wording.LIBRARY, {})
    return {}


def names_of(node: tree.Node) -> tuple[nodes.Name, ...]:
    """The names that it declares, and that the book prints for want of a label."""
    match node:
        case decl.Rule(parameters=found) | decl.Grid(axes=found) | nodes.LetSorted(names=found):
            return found
        case nodes.Let(name=name) | nodes.Each(name=name):
            return (name,)
        case nodes.Option(target=nodes.Name() as name):
            return (name,)
    return ()


def _parts(parts: Parts, texts: Mapping[str, str]) -> Parts:
    english = "".join(map(as_typed, parts)).strip()
    if english not in texts:
        return tuple(_with_its_ways(part, texts) for part in parts)
    return tuple(_piece(piece, parts, texts) for piece in BRACES.split(texts[english]) if piece)


def _piece(piece: str, parts: Parts, texts: Mapping[str, str]) -> nodes.TextPart:
    """What stands in braces is taken from the English text, but for the words of a count."""
    value, _, words = piece.removesuffix("}").partition(":")
    for part in parts:
        if isinstance(part, nodes.Counted) and as_typed(part).startswith(f"{value}:"):
            one, _, many = (each.strip() for each in words.partition("|"))
            forms = [nodes.Text(part.span, (each,)) for each in (one, many or one)]
            return replace(part, one=forms[0], many=forms[1])
        if as_typed(part) == piece:
            return _with_its_ways(part, texts)
    return piece


def _with_its_ways(part: nodes.TextPart, texts: Mapping[str, str]) -> nodes.TextPart:
    """Each way of an `{if …}` is a text of its own."""
    if not isinstance(part, nodes.TextIf):
        return part
    return replace(part, then=_parts(part.then, texts), otherwise=_parts(part.otherwise, texts))


def as_typed(part: nodes.TextPart) -> str:
    return part if isinstance(part, str) else part.span.text
