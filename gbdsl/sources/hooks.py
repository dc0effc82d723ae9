"""Rewrite a hook for a rule whose parameters have other names than it was written for."""

from dataclasses import replace

from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

Parameters = tuple[nodes.Name, ...]
# The names in these are of stages and endings, which may be spelt like a parameter.
NAMING_STAGES = nodes.GoTo | nodes.Visit | nodes.Visited | nodes.Section


def with_parameters(hook: decl.Hook, old: Parameters, new: Parameters) -> decl.Hook:
    """A parameter that keeps its name is the same one. The others are matched by their places."""
    renames = {
        before.key: after
        for before, after in zip(old, new, strict=False)
        if before not in new and after not in old
    }

    def renamed(node: tree.Node) -> tree.Node | None:
        match node:
            case nodes.Name(key=key) if key in renames:
                return replace(renames[key], span=node.span)
            case nodes.Field():
                return replace(node, owner=tree.rewritten(node.owner, renamed))
            case nodes.Ending():
                return replace(node, text=tree.rewritten(node.text, renamed))
        return node if isinstance(node, NAMING_STAGES) else None

    return replace(hook, body=tree.rewritten(hook.body, renamed)) if renames else hook
