"""The report that answers a designer's questions about a game, as a page or as data."""

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING

from gbdsl.analysis.results import Progress
from gbdsl.balance.axes import Values
from gbdsl.balance.measuring import Method
from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError, error

if TYPE_CHECKING:
    from gbdsl.balance.report.answers import Report

__all__ = ["page_writer", "report_on"]


def report_on(
    model: Model,
    *,
    settings: Mapping[str, object] | None = None,
    start: str | None = None,
    vary: Mapping[str, Values] | None = None,
    sweep_start: str | None = None,
    method: Method | None = None,
    progress: Progress | None = None,
) -> "Report":
    """Without `vary`, it sweeps an option that makes a difference."""
    from gbdsl.balance.report.answers import answered
    from gbdsl.balance.report.findings import gather

    method = method or Method()
    return answered(
        gather(model, dict(settings or {}), start, vary or {}, sweep_start, method, progress)
    )


def page_writer(model: Model) -> "Callable[[Report], str]":
    """What makes one self-contained HTML page of a report. Ask for it before the long work."""
    if find_spec("matplotlib") is None:
        message = "The report's charts need the package matplotlib, which is not installed."
        hint = "Install it with: pip install matplotlib\nOr use `--json`, which draws nothing."
        raise GameError(error("missing-package", model.span, message, hint))

    from gbdsl.balance.report.page import page

    return page
