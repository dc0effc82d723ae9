"""Items, codewords and flags that play can gain, and that nothing ever asks about."""

from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, warning
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

CODE = "never-tested"


def never_tested(model: Model) -> list[Diagnostic]:
    """What is in a group may be tested through that, so it is let be."""
    if not model.sound:
        return []
    changes: set[int] = set()
    gained: set[int] = set()
    for node in tree.walk(*model.source.declarations):
        if isinstance(node, nodes.Gain | nodes.Drop | nodes.Give | nodes.Assign):
            place = node.target if isinstance(node, nodes.Assign) else node.item
            changes.add(id(place.name if isinstance(place, nodes.Field) else place))
            gained.update([] if isinstance(node, nodes.Drop) else [id(model.symbol_at(place))])
        elif isinstance(node, decl.Stat):
            changes.add(id(node.name))
    tested = {id(symbol) for name, symbol in model.references if id(name) not in changes}
    not_theirs = model.source.borrowed | model.source.inherited

    found = []
    for thing in model.things:
        if id(thing) in gained and id(thing) not in tested and thing.span.file not in not_theirs:
            name, is_flag = thing.name.written, thing.word == "flag"
            message = (
                f"The {thing.word} `{name}` is {'set' if is_flag else 'gained'}, but never tested."
            )
            hint = (
                f"Let it matter, as in `if {'' if is_flag else 'has '}{name}`. If it is a keepsake,"
                f" or is for a sequel, end its line with `# allow: {CODE}`."
            )
            found.append(warning(CODE, thing.name.span, message, hint))
    return found
