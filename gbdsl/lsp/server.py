"""The protocol's messages, each handed to the module that answers it."""

import os
import sys
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gbdsl.diagnostics import GameError
from gbdsl.formatter import format_source
from gbdsl.lsp import colours, completion, navigation, renaming
from gbdsl.lsp.books import text_of
from gbdsl.lsp.fixes import fixes_for
from gbdsl.lsp.hover import hover_at
from gbdsl.lsp.outline import outline_of
from gbdsl.lsp.session import Session

COMPLETION_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "stage": types.CompletionItemKind.Class,
    "ending": types.CompletionItemKind.Event,
    "rule": types.CompletionItemKind.Function,
    "table": types.CompletionItemKind.Function,
    "menu": types.CompletionItemKind.Function,
    "option": types.CompletionItemKind.Constant,
    "named value": types.CompletionItemKind.EnumMember,
    "file": types.CompletionItemKind.File,
}

server = Session()


def serve_editor(allow_outside: bool) -> int:
    """Gives the exit code, which the protocol makes 1 for an `exit` with no `shutdown`."""
    server.shelf.allow_outside = allow_outside
    # pygls closes the stream that it writes to, so it gets one of its own.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(sys.stdin.buffer, output)
    return 1 if server.exited and not server.shut_down else 0


@server.feature(types.SHUTDOWN)
def shut_down(_: None) -> None:
    server.shut_down = True


@server.feature(types.EXIT)
def exited(_: None) -> None:
    server.exited = True


# Keeping up with the editor


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    server.shelf.look_at_disk()
    server.take_text(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    server.take_text(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(params: types.DidSaveTextDocumentParams) -> None:
    server.look_at_disk()
    server.explore(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.shelf.close(server.path(params.text_document.uri))
    server.check_soon()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(_: types.DidChangeWatchedFilesParams) -> None:
    server.look_at_disk()


# Reading


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    text = hover_at(*server.cursor(params.text_document.uri, params.position))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    book, cursor = server.cursor(params.text_document.uri, params.position)
    if file := navigation.file_at(book, cursor):
        top = types.Position(0, 0)
        return [types.Location(server.uri(file), types.Range(top, top))]
    mention = navigation.mention_at(book, cursor)
    declared = navigation.declarations_of(book, mention) if mention else []
    return [server.location(book, each.span) for each in declared]


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location]:
    server.look_at_disk()
    book, cursor = server.cursor(params.text_document.uri, params.position)
    mention = navigation.mention_at(book, cursor)
    found = navigation.all_mentions(server.shelf, book, mention) if mention else {}
    return [
        server.location(owner, each.span)
        for owner, each in found.values()
        if params.context.include_declaration or not each.declares
    ]


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    path = server.path(params.text_document.uri)
    return list(outline_of(server.shelf.book_of(path).parsed[path], server.places))


@server.feature(
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(colours.LEGEND, [])
)
def highlight(params: types.SemanticTokensParams) -> types.SemanticTokens:
    text = text_of(server.path(params.text_document.uri), server.shelf.buffers)
    return types.SemanticTokens(colours.colours(text, server.places.width))


@server.feature("gbdsl/bookOf")
def book_of(params: Any) -> str:
    """The file that the VS Code extension should preview."""
    return str(server.shelf.book_of(server.path(params.uri)).root)


# Writing


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["{", "."]))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    book, cursor = server.cursor(params.text_document.uri, params.position)
    word = server.places.range(completion.word_at(cursor))
    return [
        types.CompletionItem(
            label=each.text,
            kind=COMPLETION_KINDS.get(each.kind, types.CompletionItemKind.Variable),
            detail=each.detail or None,
            text_edit=types.TextEdit(word, each.text),
        )
        for each in completion.suggestions(book, cursor)
    ]


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
)
def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    path = server.path(uri)
    book = server.shelf.book_of(path)
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    return [
        types.CodeAction(
            title=fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[server.diagnostic(book, fault)],
            is_preferred=rank == 0,
            edit=types.WorkspaceEdit(
                {uri: [types.TextEdit(server.places.range(fix.span), fix.text)]}
            ),
        )
        for fault in book.model.diagnostics
        if fault.line in lines and book.path_of(fault.span) == path
        for rank, fix in enumerate(fixes_for(book, fault))
    ]


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
    mention = navigation.mention_at(*server.cursor(params.text_document.uri, params.position))
    return server.places.range(mention.span) if mention else None


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
    server.look_at_disk()
    book, cursor = server.cursor(params.text_document.uri, params.position)
    mention = navigation.mention_at(book, cursor)
    if mention is None:
        return None

    name = params.new_name.strip()
    try:
        places = renaming.renamed(server.shelf, book, mention, name)
    except renaming.CannotRename as reason:
        raise JsonRpcException(str(reason), types.LSPErrorCodes.RequestFailed) from None
    return types.WorkspaceEdit(
        {
            server.uri(path): [
                types.TextEdit(server.places.range(span), new) for span, new in edits
            ]
            for path, edits in places.items()
        }
    )


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def tidy(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    path = server.path(params.text_document.uri)
    text = text_of(path, server.shelf.buffers)
    try:
        tidied = format_source(text, path.name)
    except GameError:
        return None
    if tidied == text:
        return []
    lines = server.shelf.book_of(path).parsed[path].lines
    return [types.TextEdit(server.places.lines(lines[0], lines[-1]), tidied)]
