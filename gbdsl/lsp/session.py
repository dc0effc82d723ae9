"""One editor's connection: its open files, and the diagnostics that it has been sent."""

import asyncio
import hashlib
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from gbdsl.diagnostics import Diagnostic, GameError, Span
from gbdsl.lsp.books import Book, Shelf
from gbdsl.lsp.places import Places
from gbdsl.preview.exploring import Exploration

# Long enough for keystrokes that queued up during one check to be taken together.
SETTLE_SECONDS = 0.01
POLL_SECONDS = 0.1
SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Session(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls also breaks lines at characters where editors do not.
        super().__init__("gbdsl", version("gbdsl"), types.TextDocumentSyncKind.Full)
        self.shelf = Shelf()
        self.shut_down = self.exited = False
        self._uris: dict[Path, str] = {}
        self._sent: dict[str, list[types.Diagnostic] | None] = {}
        self._due: asyncio.TimerHandle | None = None
        self._explorations: dict[Path, asyncio.Task[None]] = {}

    @property
    def places(self) -> Places:
        return Places(self.workspace.position_codec)

    def path(self, uri: str) -> Path:
        """The real path, or a made-up one for a text that has never been saved."""
        name = to_fs_path(uri) or f"untitled-{hashlib.sha256(uri.encode()).hexdigest()[:8]}.gb"
        return Path(name).resolve()

    def uri(self, path: Path) -> str:
        """As the editor spells it, which may be through a link."""
        return self._uris.get(path) or path.as_uri()

    def location(self, book: Book, span: Span) -> types.Location:
        return types.Location(self.uri(book.path_of(span)), self.places.range(span))

    def cursor(self, uri: str, position: types.Position) -> tuple[Book, Span]:
        path = self.path(uri)
        book = self.shelf.book_of(path)
        return book, self.places.cursor(book.parsed[path].lines, position)

    def take_text(self, uri: str) -> None:
        path = self.path(uri)
        self._uris[path] = uri
        self.shelf.edit(path, self.workspace.get_text_document(uri).source)
        # Editors move marks about as one types, so this file's are always sent anew.
        self._sent[uri] = None
        self.check_soon()

    def look_at_disk(self) -> None:
        self.shelf.look_at_disk()
        self.check_soon()

    def check_soon(self) -> None:
        if self._due:
            self._due.cancel()
        self._due = asyncio.get_running_loop().call_later(SETTLE_SECONDS, self._publish)

    def explore(self, uri: str) -> None:
        """Add what the full lint finds, unless the book is edited first."""
        book = self.shelf.book_of(self.path(uri))
        if earlier := self._explorations.pop(book.root, None):
            earlier.cancel()
        if book.model.sound:
            self._explorations[book.root] = asyncio.create_task(self._explore(book))

    async def _explore(self, book: Book) -> None:
        exploration = Exploration(
            str(book.root), buffers=book.buffers, allow_outside=self.shelf.allow_outside
        )
        try:
            while (found := exploration.result()) is None:
                await asyncio.sleep(POLL_SECONDS)
                if not self.shelf.is_current(book):
                    return
        except GameError as fault:
            found = [*book.diagnostics, *fault.diagnostics]
        finally:
            exploration.cancel()
        book.diagnostics = found
        self._publish()

    def _publish(self) -> None:
        found: dict[str, list[types.Diagnostic]] = {self.uri(p): [] for p in self.shelf.buffers}
        # A game and its variant may both report a fault in a file that they share.
        seen = set()
        for book in self.shelf.open_books():
            for fault in book.diagnostics:
                uri = self.uri(book.path_of(fault.span))
                mark = (uri, fault.line, fault.column, fault.code, fault.message)
                if mark not in seen:
                    seen.add(mark)
                    found.setdefault(uri, []).append(self.diagnostic(book, fault))

        for uri in self._sent.keys() | found.keys():
            faults = found.get(uri, [])
            if faults != self._sent.get(uri):
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, faults))
        self._sent = dict(found)

    def diagnostic(self, book: Book, fault: Diagnostic) -> types.Diagnostic:
        lines = [fault.message, *filter(None, [fault.hint])]
        if fault.witness:
            lines += ["How it happens:", *(f"  {step}" for step in fault.witness)]
        related = [
            types.DiagnosticRelatedInformation(self.location(book, span), remark)
            for span, remark in fault.related
        ]
        return types.Diagnostic(
            range=self.places.range(fault.span),
            message="\n".join(lines),
            severity=SEVERITIES[fault.severity],
            code=fault.code,
            source="gbdsl",
            related_information=related or None,
        )
