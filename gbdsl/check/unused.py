"""Things, and seats, that are declared and never used."""

from gbdsl.check.model import Model
from gbdsl.diagnostics import warning
from gbdsl.sources.variants import word_of
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes

HANDING_OVER = (nodes.Pass, nodes.As, nodes.EachPlayer, nodes.Contest)


def check_unused(model: Model) -> None:
    used = {id(symbol) for _, symbol in model.references}
    used |= {id(rule) for rules in model.calls.values() for rule in rules}
    # An author need not use all that a library or a base game offers.
    not_theirs = model.source.borrowed | model.source.inherited

    for declared in [*model.names.values(), *model.tables.values()]:
        if (
            id(declared) not in used
            and not _acts_by_itself(declared)
            and declared.span.file not in not_theirs
        ):
            message = f"The {word_of(declared)} `{declared.name.written}` is never used."
            hint = "Use it or remove it. To keep it as it is, end its line with `# allow: unused`."
            model.diagnostics.append(warning("unused", declared.name.span, message, hint))

    if model.players > 1 and not model.has_secrets and model.uses.isdisjoint(HANDING_OVER):
        message = "Only the first player ever has the turn."
        hint = "Write `pass` where a turn ends, before the jump to the next one."
        model.diagnostics.append(warning("no-turn", model.setup["players"].span, message, hint))


def _acts_by_itself(declared: decl.Named) -> bool:
    has_limit = isinstance(declared, decl.Group) and declared.limit is not None
    return has_limit or isinstance(declared, decl.Anytime | decl.Hand)
