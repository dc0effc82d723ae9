"""From a name to where it is declared, and to all its uses in every game that shares it."""

from pathlib import Path

from gbdsl.diagnostics import Span
from gbdsl.lsp.books import Book, Shelf, used_file
from gbdsl.lsp.mentions import Identity, Mention
from gbdsl.lsp.places import same_line, touches
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

Place = tuple[Path, int, int]


def mention_at(book: Book, cursor: Span) -> Mention | None:
    return next((each for each in book.mentions if touches(each.span, cursor)), None)


def declarations_of(book: Book, mention: Mention) -> list[Mention]:
    found = [each for each in book.mentions if each.declares and each.identity == mention.identity]
    if mention.identity.home:
        above = [each for each in found if each.span.line <= mention.span.line]
        return above[-1:] or found

    # Of a declaration and its override, the one in force.
    tops = {(top.span.file, top.span.line) for top in book.model.source.declarations}
    return [each for each in found if (each.span.file, each.span.line) in tops] or found


def file_at(book: Book, cursor: Span) -> Path | None:
    """The file that an `include`, `extends` or `continues` line names."""
    path = book.path_of(cursor)
    for each in book.model.source.declarations:
        if isinstance(each, decl.Continues) and same_line(each.span, cursor):
            return None if mention_at(book, cursor) else book.model.source.attachments.get(id(each))
    for top in book.parsed[path].declarations:
        if isinstance(top, decl.Use) and top.span.line == cursor.line:
            found = used_file(top, path)
            return found if found in book.parsed else None
    return None


def all_mentions(shelf: Shelf, book: Book, mention: Mention) -> dict[Place, tuple[Book, Mention]]:
    found = _like(book, {mention.identity})
    searched = {book.root}

    while not mention.identity.home:
        sharing = [
            (other, shared)
            for other in shelf.books_with({path for path, _, _ in found})
            if other.root not in searched and (shared := _identities_at(other, found, mention))
        ]
        if not sharing:
            break
        for other, shared in sharing:
            searched.add(other.root)
            found = _like(other, shared) | found
    return dict(sorted(found.items()))


def _identities_at(
    book: Book, places: dict[Place, tuple[Book, Mention]], mention: Mention
) -> set[Identity]:
    alike = (each for each in book.mentions if each.identity.key == mention.identity.key)
    return {each.identity for each in alike if _place(book, each) in places}


def _like(book: Book, identities: set[Identity]) -> dict[Place, tuple[Book, Mention]]:
    # `roll on STAT` finds a table by the name of a value, so the two go together.
    for roll in (each.holder for each in book.mentions):
        if isinstance(roll, nodes.RollOn):
            for value in book.model.type_of(roll.table).values:
                pair = {Identity("table", value), Identity("name", value)}
                identities = identities | pair if identities & pair else identities

    alike = (each for each in book.mentions if each.identity in identities)
    return {_place(book, each): (book, each) for each in alike}


def _place(book: Book, mention: Mention) -> Place:
    return book.path_of(mention.span), mention.span.line, mention.span.start
