"""The map of a game's stages, as SVG, DOT or Mermaid."""

from collections.abc import Iterable

from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, GameError
from gbdsl.maps.dot import as_dot
from gbdsl.maps.mermaid import as_mermaid
from gbdsl.maps.sketch import sketch_of

__all__ = ["FORMS", "stage_map"]

FORMS = ("svg", "dot", "mermaid")


def stage_map(model: Model, form: str, *, diagnostics: Iterable[Diagnostic] | None = None) -> str:
    """Draw the stages. Faults are marked from the model's own diagnostics, and from lint's."""
    if form not in FORMS:
        raise ValueError(f"A map is one of {', '.join(FORMS)}, not `{form}`.")
    if not model.sound:
        raise GameError(*(fault for fault in model.diagnostics if fault.severity == "error"))

    # Lint has proved or dropped each of the model's suspicions.
    own = [fault for fault in model.diagnostics if fault.certain or diagnostics is None]
    sketch = sketch_of(model, [*own, *(diagnostics or ())])
    if form == "dot":
        return as_dot(sketch)
    if form == "mermaid":
        return as_mermaid(sketch)

    from gbdsl.maps.svg import as_svg

    return as_svg(sketch, model.span)
