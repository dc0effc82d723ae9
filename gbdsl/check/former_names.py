"""The names that things had in earlier editions, by which old saves know them."""

from gbdsl.check.model import Model
from gbdsl.diagnostics import error
from gbdsl.syntax import nodes


def check_former_names(model: Model) -> None:
    for shelf in (model.stages, model.tables, model.names):
        claimed: dict[str, nodes.Name] = {}
        for declared in shelf.values():
            for name in getattr(declared, "was", ()):
                holder = shelf[name.key].name if name.key in shelf else claimed.get(name.key)
                claimed[name.key] = name
                if holder:
                    message = f"An old save that names `{name.written}` could mean two things."
                    hint = "Keep a former name for one thing only, and give nothing else that name."
                    related = ((holder.span, "also used here"),)
                    model.diagnostics.append(
                        error("duplicate-name", name.span, message, hint, related=related)
                    )


def first_name(symbol: object, key: str) -> str:
    """The oldest name of what is now called `key`. A rename leaves it as it was."""
    was: tuple[nodes.Name, ...] = getattr(symbol, "was", ())
    return was[-1].key if was else key
