"""Join the static checks, the state checks and the author's expectations into one report."""

from gbdsl.analysis.results import Progress
from gbdsl.check.model import Model
from gbdsl.diagnostics import in_order
from gbdsl.lint.report import MAX_STATES, Report
from gbdsl.lint.untested import never_tested

__all__ = ["MAX_STATES", "Report", "lint_model"]


def lint_model(
    model: Model,
    *,
    quick: bool = False,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> Report:
    """Every fault of a loaded game. `quick` leaves out all that needs the game's states."""
    if quick or not (model.sound or any(d.code == "unknown-stage" for d in model.diagnostics)):
        return Report(tuple(in_order([*model.diagnostics, *never_tested(model)])))

    # The engine takes a while to import.
    from gbdsl.lint.states import check_states

    return check_states(model, max_states, progress)
