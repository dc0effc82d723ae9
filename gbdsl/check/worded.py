"""Find each `worded` sentence whose block has been changed since the sentence was written."""

from collections.abc import Iterator

from gbdsl.check.model import Model
from gbdsl.diagnostics import Span, warning
from gbdsl.sources.merged import Replacement
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

Stale = tuple[nodes.Worded, Span]


def check_worded(model: Model) -> None:
    for sentence, change in stale_sentences(model):
        if change.file not in model.source.borrowed:
            message = (
                "This changes a rule that a `worded` sentence stands for, so the book prints "
                f"the rule itself in place of “{sentence.text.plain}”."
            )
            hint = (
                "To have a sentence again, override the rule or stage that holds it. "
                "If the rule reads well as it is printed, add `# allow: stale-wording`."
            )
            related = ((sentence.span, "the sentence is here"),)
            model.diagnostics.append(
                warning("stale-wording", change, message, hint, related=related)
            )


def stale_sentences(model: Model) -> list[Stale]:
    """Each with the first change that its author cannot have known of."""
    if nodes.Worded not in model.uses or not (model.source.changes or model.hooks):
        return []
    found = []
    for holder in model.source.declarations:
        for sentence in tree.walk(holder):
            if isinstance(sentence, nodes.Worded) and sentence.body:
                change = next(_changes_under(sentence, holder, model), None)
                found += [(sentence, change)] if change else []
    return found


def _changes_under(
    sentence: nodes.Worded, holder: decl.Declaration, model: Model
) -> Iterator[Span]:
    file, sees = sentence.span.file, model.source.sees

    def is_news(by: str, original: Span) -> bool:
        """A chapter knows what its main file makes of the rules that it only borrows."""
        is_known = by == file or by in sees.get(file, ())
        is_chapter = file not in model.source.inherited and original.file != file
        return not is_known and not (is_chapter and original.file not in sees.get(file, ()))

    changes = [each for each in model.source.changes if is_news(each.by, each.replaced.span)]
    for change in changes:
        if _is_same(change.replaced, holder) and _edits_within(change, sentence):
            yield change.span

    for used in _hidden_by(sentence, model):
        for change in changes:
            if _is_same(change.replaced, used) and not _stands_apart(change.replaced):
                yield change.span
        for hook in model.hooks.get(id(used), ()):
            if is_news(hook.span.file, used.span) and not _stands_apart(used):
                yield hook.span


def _hidden_by(sentence: nodes.Worded, model: Model) -> Iterator[decl.Named]:
    """What the block uses, as far as the rules that the book prints and links to anyway."""
    # What the sentence itself shows is up to date.
    seen = {id(model.meanings.get(id(node))) for node in tree.walk(sentence.text)}
    waiting: list[tree.Node] = list(sentence.body)
    while waiting:
        for node in tree.walk(waiting.pop()):
            used = model.meanings.get(id(node))
            if isinstance(used, decl.Rule | decl.Value | decl.GameOption) and id(used) not in seen:
                seen.add(id(used))
                yield used
                waiting += [] if _stands_apart(used) else [used]


def _stands_apart(declaration: tree.Node) -> bool:
    """A menu has a title too, but a sentence that stands for a choice tells of its options."""
    if not isinstance(declaration, decl.Rule):
        return False
    return declaration.label is not None and declaration.word != "menu"


def _is_same(one: decl.Declaration, other: decl.Declaration) -> bool:
    if not (isinstance(one, decl.Named) and isinstance(other, decl.Named)):
        return False
    kinds = [(type(each), getattr(each, "word", "")) for each in (one, other)]
    return kinds[0] == kinds[1] and one.name == other.name


def _edits_within(change: Replacement, sentence: nodes.Worded) -> bool:
    """Whether a `change` or a `between` went into the sentence's own block."""
    before, after = (
        [node for node in tree.walk(version) if node.span == sentence.span]
        for version in (change.replaced, change.declaration or change.replaced)
    )
    return bool(before) and before != after
