"""One version of a game that works, and all that the preview shows of it."""

import threading
from collections.abc import Callable
from pathlib import Path

from gbdsl.book import render_book
from gbdsl.book.pictures import Pictures
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, GameError
from gbdsl.emit.web import web_page
from gbdsl.maps import stage_map
from gbdsl.program import lower

NO_PICTURE = Path(__file__).parent / "page" / "no_picture.svg"


class Build:
    """Raises GameError. The book and the map are made only when someone looks at them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        # What lint has found, once it is done.
        self.findings: list[Diagnostic] | None = None
        # What only making the outputs brings to light.
        self.output_faults = _stand_in_for_bad_pictures(model)
        self.program = lower(model)
        self.page = web_page(self.program, model.phrases("web"))
        # Two tabs may ask at once, and neither the book nor the map is made to be shared.
        self._drawing = threading.Lock()

    @property
    def problems(self) -> list[Diagnostic]:
        found = self.model.diagnostics if self.findings is None else self.findings
        return [*found, *self.output_faults]

    def book(self) -> bytes:
        return self._drawn(lambda: render_book(self.model, "html", warn=self._note))

    def map(self) -> bytes:
        return self._drawn(lambda: stage_map(self.model, "svg", diagnostics=self.findings).encode())

    def _drawn(self, draw: Callable[[], bytes]) -> bytes:
        with self._drawing:
            try:
                return draw()
            except GameError as failure:
                for fault in failure.diagnostics:
                    self._note(fault)
                raise

    def _note(self, fault: Diagnostic) -> None:
        if not any(fault.as_json() == known.as_json() for known in self.output_faults):
            self.output_faults.append(fault)


def _stand_in_for_bad_pictures(model: Model) -> list[Diagnostic]:
    """One picture that cannot be read should not take the whole rulebook away."""
    pictures = Pictures(model)
    cover = [model.headings["cover"]] if "cover" in model.headings else []
    faults: list[Diagnostic] = []
    for node in (*cover, *model.pictures):
        try:
            pictures.named_by(node, "")
        except GameError as failure:
            faults += failure.diagnostics
            model.source.attachments[id(node)] = NO_PICTURE
    return faults
