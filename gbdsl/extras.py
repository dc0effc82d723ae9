"""Packages that only some commands need."""

from importlib import import_module

from gbdsl.diagnostics import GameError, Span, error


def require(module: str, package: str, purpose: str, span: Span | None = None) -> None:
    """Raises GameError, with the cure, unless the module can be imported."""
    try:
        import_module(module)
    except ImportError:
        message = f"{purpose}, I need the {package} package."
        hint = f"Install it with `pip install {package}`."
        raise GameError(error("missing-package", span or Span.of_file(""), message, hint)) from None
