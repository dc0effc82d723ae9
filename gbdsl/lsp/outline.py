"""A file's table of contents."""

from collections.abc import Iterator

from lsprotocol import types

from gbdsl.lsp.places import Places, last_line_of
from gbdsl.syntax import Parsed, nodes, tree
from gbdsl.syntax import declarations as decl

KINDS: dict[type, types.SymbolKind] = {
    decl.Stage: types.SymbolKind.Class,
    decl.Rule: types.SymbolKind.Function,
    decl.Change: types.SymbolKind.Function,
    decl.GameOption: types.SymbolKind.Constant,
    decl.Monster: types.SymbolKind.Object,
    decl.Bands: types.SymbolKind.Enum,
    decl.Group: types.SymbolKind.Array,
    decl.Deck: types.SymbolKind.Function,
    decl.Anytime: types.SymbolKind.Function,
    decl.Grid: types.SymbolKind.Array,
}


def outline_of(parsed: Parsed, places: Places) -> Iterator[types.DocumentSymbol]:
    def symbol(
        node: tree.Node, title: tree.Node, kind: types.SymbolKind, detail: str = ""
    ) -> types.DocumentSymbol:
        head = title.span.source
        words = title.plain if isinstance(title, nodes.Text) else title.span.text
        return types.DocumentSymbol(
            name=words.strip() or title.span.text,
            detail=detail,
            kind=kind,
            range=places.lines(head, last_line_of(head, parsed.lines)),
            selection_range=places.range(title.span),
            children=[
                symbol(option, option.label, types.SymbolKind.Event) for option in _options(node)
            ],
        )

    for top in parsed.declarations:
        each = top.declaration if isinstance(top, decl.Override) else top
        if isinstance(each, decl.About):
            yield symbol(each, each.title, types.SymbolKind.String)
        elif isinstance(each, decl.Hook):
            yield symbol(each, each.target, types.SymbolKind.Event, f"{each.moment} {each.word}")
        elif isinstance(each, decl.When):
            yield symbol(each, each.condition, types.SymbolKind.Event, "when")
        elif isinstance(each, decl.Named | decl.Change):
            label = None if isinstance(each, decl.Change) else each.label
            kind = KINDS.get(type(each), types.SymbolKind.Variable)
            yield symbol(each, each.name, kind, label.plain if label else "")


def _options(node: tree.Node) -> Iterator[nodes.Option]:
    """The nearest options below `node`."""
    for child in tree.children(node):
        if isinstance(child, nodes.Option):
            yield child
        elif not isinstance(child, nodes.Text):
            yield from _options(child)
