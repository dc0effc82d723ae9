"""The name after an option's `@`: whom or what the reader picks."""

from dataclasses import replace

from gbdsl.book import marks
from gbdsl.book.phrasing import names, relatives
from gbdsl.book.phrasing.conditions import condition
from gbdsl.book.phrasing.expressions import amount, quantity
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.words import WORD
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def in_label(
    option: nodes.Option, tests: list[nodes.Expr], voice: Voice
) -> tuple[nodes.Option, Voice] | None:
    """The option with its pick said by the label itself, "Take up one of your Tools", and the
    voice that calls the pick "that item". `tests` are the parts of its condition.
    """
    target = option.target
    if not isinstance(target, nodes.Name) or any(map(_names_another, tree.walk(*option.body))):
        return None
    for test in tests:
        if found := _described(option, target, test, voice):
            before, after = found
            label = _label_with(option.label, target, before, voice)
            if label is None:
                return None
            rest = relatives.joined([each for each in tests if each is not test])
            said = replace(option, label=label, target=None, among=None, condition=rest)
            return said, voice.calling(names.bare(target), after)
    return None


def _names_another(node: tree.Node) -> bool:
    """After that, "that item" could mean either."""
    return isinstance(node, nodes.Each | nodes.Choose | nodes.ChooseFrom | nodes.Let)


def _described(
    option: nodes.Option, target: nodes.Name, test: nodes.Expr, voice: Voice
) -> tuple[str, str] | None:
    """What the test makes of the pick, before it is made and after."""
    words, among = voice.words, option.among
    name = words.definite(names.bare(target))
    if among is None:
        is_own_team = condition(test, voice) == words(
            "in_team", who=name, team=voice.owned(names.you(voice), words("team"))
        )
        return (words("a_teammate"), words("that_teammate")) if is_own_team else None
    group = names.declared(among.low, voice)
    if not isinstance(group, decl.Group) or not isinstance(test, nodes.Has):
        return None
    if condition(test, voice) != words("has_you", item=name):
        return None
    key = "one_of_yours" if words.is_plural(names.title(group, voice.model)) else "any_of_yours"
    return words(key, group=amount(among.low, voice)), words("that_item")


def _label_with(
    label: nodes.Text, target: nodes.Name, phrase: str, voice: Voice
) -> nodes.Text | None:
    """Only where the name is the whole object: not in "Try the rusty {key}"."""
    match label.parts:
        case (str() as before, nodes.Shown(value=shown), *rest) if shown == target:
            after = "".join(part for part in rest if isinstance(part, str))
        case _:
            return None
    if not all(isinstance(part, str) for part in rest) or after[:1].strip():
        return None
    words = voice.words
    start, _, last = before.rstrip().rpartition(" ")
    if last.casefold() in words.word_list("articles"):
        before = f"{start} " if start else ""
    elif words.has_any("determiners", before):
        return None
    text = before + phrase + after
    return replace(label, parts=(text if WORD.search(before) else marks.capitalised(text),))


def remark(
    option: nodes.Option, tests: list[nodes.Expr], voice: Voice
) -> relatives.Narrowed | None:
    """Whom or what to pick, for the side of the label: "pick an opponent who is not held"."""
    words, target, among = voice.words, option.target, option.among
    if isinstance(target, nodes.Foe) and voice.model.most_players > 2:
        foe = names.foe(voice).subject
        return relatives.narrowed(words("target_foe"), foe, tests, voice, is_player=True)
    if not isinstance(target, nodes.Name):
        return None
    bare = names.bare(target)
    name = words.definite(bare)
    # A name that the label shows need not be said again.
    suffix = "_shown" if nodes.Shown(target.span, target) in option.label.parts else ""
    if among is None:
        text = words(f"target_other{suffix}", name=name)
        return relatives.narrowed(text, name, tests, voice, is_player=True)
    if among.high is None:
        text = words(f"target_member{suffix}", name=name, group=amount(among.low, voice))
        if relatives.can_be_narrowed(among.low, voice):
            return relatives.narrowed(text, name, tests, voice)
        return relatives.Narrowed(text, tests)
    low, high = quantity(among.low, voice), quantity(among.high, voice)
    text = words("target_number", name=marks.em(bare), low=low, high=high)
    return relatives.Narrowed(text, tests)
