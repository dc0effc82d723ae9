"""A book that continues another, and what the first hands on to it."""

from gbdsl.check.model import Kind, Model
from gbdsl.check.names import named_values_of
from gbdsl.check.scope import Resolver, Scope, described
from gbdsl.diagnostics.phrases import listed
from gbdsl.sources.variants import word_of
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def check_sequel(checker: Resolver, line: decl.Continues, first: Model | None) -> None:
    """`first` is None if the books continue each other in a circle."""
    model = checker.model
    if first is None:
        message = "This book comes before itself: the `continues` lines go round in a circle."
        checker.fault("recursion", line.span, message, "Remove the line from the first book.")
        return
    if not first.sound:
        faults = [each for each in first.diagnostics if each.severity == "error"]
        related = tuple((each.span, each.message) for each in faults[:1])
        message = f"`{line.path}` has errors, so I cannot tell what it hands on."
        checker.fault("bad-sequel", line.span, message, "Mend that book first.", related=related)
        return

    model.prequel = first
    for name in line.endings:
        if name.key not in first.endings:
            hint = f"Name an ending of `{line.path}`."
            checker.unknown("unknown-name", name, "ending of the first book", first.endings, hint)
    if not line.endings and not model.endings_continued:
        message = f"No one can win `{line.path}`, so nothing is ever handed on."
        hint = "Name the endings that lead to this book, after the word `after`."
        checker.fault("bad-sequel", line.span, message, hint)

    carried = [each for name in line.carried for each in _carried(checker, line, first, name)]
    model.carried = list({each.name.key: each for each in carried}.values())


def _carried(
    checker: Resolver, line: decl.Continues, first: Model, name: nodes.Name
) -> list[decl.Stat | decl.Hand]:
    ours = checker.resolve(name, Scope(line), "stat or item", "stat {} = 0")
    if ours is None:
        return []
    if isinstance(ours, decl.Group):
        # The group may have gained members that the first book never had.
        members = [each for each in checker.model.members_of(ours) if isinstance(each, decl.Stat)]
        wanted: list[decl.Stat | decl.Hand] = [
            each for each in members if each.name.key in first.names
        ]
    elif isinstance(ours, decl.Stat | decl.Hand):
        wanted = [ours] if name.key in first.names else []
    else:
        hint = "Name stats, flags, items, codewords, hands and groups of items."
        checker.mismatch(name.span, f"`{name.written}` cannot be carried over.", hint)
        return []

    if not wanted:
        message = f"`{line.path}` has no `{name.written}` to hand on."
        hint = "Declare it in both books under one name, or take it off this list."
        checker.fault("bad-sequel", name.span, message, hint)
    for each in wanted:
        theirs = first.names[each.name.key]
        if difference := _difference(checker.model, each, first, theirs):
            message = f"`{each.name.written}` cannot be carried over: {difference}."
            related = ((theirs.span, "in the first book"),)
            hint = "Declare it alike in both books."
            checker.fault("bad-sequel", name.span, message, hint, related=related)
    return wanted


def _difference(model: Model, ours: decl.Stat | decl.Hand, first: Model, theirs: decl.Named) -> str:
    if word_of(ours) != word_of(theirs):
        return f"it is declared with `{word_of(theirs)}` there, and with `{word_of(ours)}` here"
    if not (isinstance(ours, decl.Stat) and isinstance(theirs, decl.Stat)):
        return ""
    if ours.shared != theirs.shared:
        return "it is shared in only one of the books"

    here, there = model.type_of(ours), first.type_of(theirs)
    if here.kind not in (there.kind, Kind.UNKNOWN):
        return f"it is {described(there)} there, and {described(here)} here"
    lacking = [
        each.name.key for each in named_values_of(theirs) if each.name.key not in here.values
    ]
    return f"it may be {listed([f'`{key}`' for key in lacking], 'or')} there" if lacking else ""
