"""Rename a thing everywhere, or say why that would not be safe."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from gbdsl.check import load
from gbdsl.check.model import Model
from gbdsl.diagnostics import Span
from gbdsl.lsp.books import Book, Shelf
from gbdsl.lsp.mentions import Mention, word_for
from gbdsl.lsp.navigation import all_mentions, declarations_of
from gbdsl.runtime.values import fold_stage
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree
from gbdsl.syntax.tokens import LETTER

KNOWN_TO_SAVES = (
    decl.Stage | decl.Stat | decl.Hand | decl.Monster | decl.Deck | decl.Anytime | decl.Rule
)
PARAMETERS = re.compile(r"\s*[(（][^)）]*[)）]")

# A place, and what to type over it.
Edit = tuple[Span, str]


class CannotRename(Exception):
    """The message is for the author."""


def _check_own(book: Book, mention: Mention) -> None:
    declared = declarations_of(book, mention)
    if not declared:
        raise CannotRename(f"`{mention.span.text}` is not declared in this game.")
    if any(each.span.file in book.model.source.borrowed for each in declared):
        raise _borrowed(mention)


def renamed(shelf: Shelf, book: Book, mention: Mention, name: str) -> dict[Path, list[Edit]]:
    """Each file's edits, from its top down."""
    _check_own(book, mention)
    if not re.fullmatch(f"{LETTER}+", name):
        raise CannotRename("A name is one word of letters, digits and underscores.")

    places: dict[Path, list[Edit]] = defaultdict(list)
    for (path, _, _), (owner, each) in all_mentions(shelf, book, mention).items():
        if each.span.file in owner.model.source.borrowed:
            raise _borrowed(mention)
        places[path] += [(each.span, name), *_former_name(each, name)]

    for each_book in {book, *shelf.books_with(set(places))}:
        _check_free(each_book, mention, name)
        _check_turns(each_book, mention)
        _check_result(each_book, places, name, shelf.allow_outside)
    return places


def _former_name(mention: Mention, name: str) -> list[Edit]:
    """Saved games hold the old name, so the declaration must say what it was."""
    holder = mention.holder
    if not (mention.declares and isinstance(holder, KNOWN_TO_SAVES)) or mention.identity.home:
        return []
    line = mention.span.source
    is_override = line.text[: holder.span.start].strip()
    if is_override or fold_stage(name) == mention.identity.key:
        return []
    # Of a rule, a save holds only which of its options are used up.
    if isinstance(holder, decl.Rule) and not any(
        isinstance(node, nodes.Option) and (node.once or node.cooldown)
        for node in tree.walk(holder)
    ):
        return []

    # A name that it takes back is a former one no longer.
    kept = [each.written for each in holder.was if each.key != fold_stage(name)]
    former = ", ".join([mention.span.text, *kept])
    if holder.was:
        return [(holder.was[0].span.to(holder.was[-1].span), former)]

    before = [holder.name, holder.label, getattr(holder, "singular", None)]
    end = max(each.span.end for each in before if each and each.span.source is line)
    if isinstance(holder, decl.Rule) and (brackets := PARAMETERS.match(line.text, end)):
        end = brackets.end()
    return [(Span(line, end, end), f" was {former}")]


def _borrowed(mention: Mention) -> CannotRename:
    return CannotRename(
        f"A file that comes with gbdsl uses `{mention.span.text}`, so it must stay."
    )


def _check_free(book: Book, mention: Mention, name: str) -> None:
    space, key, home = mention.identity
    for path, parsed in book.parsed.items():
        if key in parsed.unread_words:
            raise CannotRename(f"Mend the syntax errors in {path.name} first: they may hide a use.")

    new_key = fold_stage(name)
    for other in book.mentions:
        in_sight = not home or other.identity.home in (None, home)
        if (
            other.declares
            and other.identity[:2] == (space, new_key)
            and new_key != key
            and in_sight
        ):
            place = f"{book.path_of(other.span).name}, line {other.span.line}"
            raise CannotRename(f"`{name}` is taken by the {word_for(other)} in {place}.")


def _check_turns(book: Book, mention: Mention) -> None:
    if mention.identity.space != "stage":
        return
    for node in tree.walk(*book.model.source.declarations):
        if (
            isinstance(node, nodes.TurnTo)
            and not isinstance(node.number, nodes.Number)
            and mention.identity.key in book.model.destinations_of(node)
        ):
            place = f"{book.path_of(node.span).name}, line {node.span.line}"
            raise CannotRename(f"`{node.span.text}` ({place}) may work out this stage's number.")


def _check_result(
    book: Book, places: dict[Path, list[Edit]], name: str, allow_outside: bool
) -> None:
    """Try it first: a reserved word, say, would break the game."""
    buffers = dict(book.buffers)
    for path in places.keys() & book.parsed.keys():
        lines = [line.text for line in book.parsed[path].lines]
        for span, new in reversed(places[path]):
            text = lines[span.line - 1]
            lines[span.line - 1] = text[: span.start] + new + text[span.end :]
        buffers[path] = "\n".join(lines)

    after = load(book.root, buffers=buffers, allow_outside=allow_outside)
    new_errors = _errors(after) - _errors(book.model)
    for fault in after.diagnostics:
        if (fault.code, fault.file, fault.line) in new_errors:
            raise CannotRename(f"`{name}` would cause an error: {fault.message}")


def _errors(model: Model) -> Counter[tuple[str, str, int]]:
    return Counter((d.code, d.file, d.line) for d in model.diagnostics if d.severity == "error")
