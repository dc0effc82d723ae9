"""Serve a preview to this computer alone. No request ever names a file."""

import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from gbdsl.diagnostics import GameError
from gbdsl.preview.watching import Preview

LOOPBACK = "127.0.0.1"
# A site that points its own name at this computer still sends that name.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
LONGEST_WAIT = 20.0

HTML = "text/html"
KINDS = {".css": "text/css", ".js": "text/javascript"}
PAGE = Path(__file__).parent / "page"
# The page's own files, by their addresses.
FRAME = {
    "/": (PAGE / "index.html", HTML),
    **{
        f"/{each.name}": (each, KINDS[each.suffix])
        for each in PAGE.iterdir()
        if each.suffix in KINDS
    },
}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PreviewServer(ThreadingHTTPServer):
    def __init__(self, preview: Preview, port: int) -> None:
        super().__init__((LOOPBACK, port), _Handler)
        self.preview = preview

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def handle(self) -> None:
        # A tab may be closed while it waits for news.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        preview = self.server.preview
        build = preview.build

        if not OWN_HOST.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, f"Open {self.server.address} instead")
        elif path in FRAME:
            file, kind = FRAME[path]
            self._send(file.read_bytes(), kind)
        elif path == "/state":
            self._send(json.dumps(preview.state_after(query, LONGEST_WAIT)), "application/json")
        elif build and path == "/play":
            self._send(build.page, HTML)
        elif build and path == "/book":
            self._draw(build.book, HTML)
        elif build and path == "/map":
            self._draw(build.map, "image/svg+xml")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _draw(self, output: Callable[[], bytes], kind: str) -> None:
        try:
            self._send(output(), kind)
        except GameError as fault:
            self._send(f"<p>{html.escape(str(fault))}</p>", HTML, HTTPStatus.CONFLICT)

    def _send(self, body: str | bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        for name, value in HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """The author's terminal is no place for a list of requests."""
