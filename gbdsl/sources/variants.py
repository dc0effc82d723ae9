"""Apply `override`, `remove` and `change` to the declarations read so far."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, cast

from gbdsl.diagnostics import Diagnostic, GameError, Span, error
from gbdsl.diagnostics.phrases import closest
from gbdsl.sources import edits
from gbdsl.sources.hooks import with_parameters
from gbdsl.sources.merged import Replacement
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# A name space, and a name in it.
Identity = tuple[str, str]

WORDS: dict[type, str] = {
    decl.GameOption: "option",
    decl.Value: "value",
    decl.ValueBy: "value",
    decl.Bands: "bands",
    decl.Grid: "grid",
    decl.Monster: "monster",
    decl.NamedContest: "contest",
    decl.Group: "group",
    decl.Hand: "hand",
    decl.Deck: "deck",
    decl.Anytime: "anytime",
    decl.Hero: "hero",
    decl.Continues: "continues",
    decl.Guard: "guard",
    decl.When: "when",
    decl.Stage: "stage",
    decl.Start: "start",
    decl.About: "about",
    decl.Expectation: "expect",
}


def word_of(declared: decl.Declaration) -> str:
    """The keyword that declares it."""
    if isinstance(declared, decl.Stat | decl.Rule | decl.Heading | decl.Setup):
        return declared.word
    if isinstance(declared, decl.Hook):
        return declared.moment
    return WORDS[type(declared)]


def identity_of(declared: decl.Declaration) -> Identity | None:
    if isinstance(declared, decl.Expectation | decl.When | decl.Hook | decl.Guard):
        return None
    if isinstance(declared, decl.About):
        return "about", declared.title.plain
    if isinstance(declared, decl.Heading | decl.Setup | decl.Start | decl.Hero | decl.Continues):
        return "line", word_of(declared)
    return _space_of(word_of(declared)), declared.name.key


def _space_of(word: str) -> str:
    return word if word in ("stage", "table", "about") else "name"


class Change(NamedTuple):
    """Where a declaration was changed. `entry` names the part, or is None for the whole."""

    entry: object
    span: Span


class Clash(NamedTuple):
    """Two changes to the same thing, neither in a file that builds on the other's."""

    identity: Identity
    first: Change
    second: Change


class Declarations:
    """`builds_on(a, b)` tells whether the file `a` extends or includes `b`, at any remove."""

    def __init__(self, builds_on: Callable[[str, str], bool]) -> None:
        self.builds_on = builds_on
        # A removed declaration leaves a None, so that the others keep their places.
        self.all: list[decl.Declaration | None] = []
        self.places: dict[Identity, int] = {}
        # The places of those that declare a name again.
        self.duplicates: dict[Identity, list[int]] = {}
        self.changes: dict[Identity, list[Change]] = {}
        # A file that is read later may still settle them.
        self.clashes: list[Clash] = []
        self.replacements: list[Replacement] = []

    def get(self, identity: Identity) -> decl.Declaration | None:
        return self.all[self.places[identity]] if identity in self.places else None

    def has(self, remove: decl.Remove) -> bool:
        return self.get((_space_of(remove.word), remove.name.key)) is not None

    def add(self, declared: decl.Declaration) -> None:
        """A second one of the same name is kept, for the checker to report."""
        identity = identity_of(declared)
        if identity and self.get(identity) is None:
            self.places[identity] = len(self.all)
        elif identity:
            self.duplicates.setdefault(identity, []).append(len(self.all))
        self.all.append(declared)

    def put(self, identity: Identity, declared: decl.Declaration | None) -> None:
        self.all[self.places[identity]] = declared

    def _replace(self, identity: Identity, new: decl.Declaration | None, span: Span) -> None:
        old = self.get(identity)
        assert old is not None
        self.put(identity, new)
        self.replacements.append(Replacement(span, old, new))

    def override(self, override: decl.Override) -> None:
        new, span = override.declaration, override.span
        identity = ("about", override.old_title.plain) if override.old_title else identity_of(new)
        assert identity is not None
        if self.get(identity) is None:
            # The first two have a default, so there is always something to override.
            if word_of(new) in ("players", "start"):
                self.add(new)
                return
            if identity in self.places and self._rivals(identity, Change(None, span)):
                # Another variant removed it. Whoever settles that needs something to override.
                self.put(identity, new)
        old = self._existing(identity, word_of(new), span, "override")
        self._claim(identity, Change(None, span))
        new = _with_what_stays(new, old)
        self._replace(identity, new, span)
        self.places.setdefault(identity_of(new) or identity, self.places[identity])

    def remove(self, remove: decl.Remove) -> None:
        identity, file = (_space_of(remove.word), remove.name.key), remove.span.file
        rivals = self._rivals(identity, Change(None, remove.span))
        if self.get(identity) is None and any(each.span.file != file for each in rivals):
            # Two variants that both do without it agree.
            return
        self._existing(identity, remove.word, remove.name.span, "remove")
        if self._claim(identity, Change(None, remove.span)):
            return
        self._replace(identity, None, remove.span)
        for at, each in enumerate(self.all):
            if each and _leans_on(each, identity) and self.builds_on(file, each.span.file):
                self.all[at] = None

    def edit(self, change: decl.Change, edit: decl.Edit) -> None:
        if isinstance(edit.entry, decl.Column):
            tables = [each for each in self.all if isinstance(each, decl.ValueBy)]
            for table, part in edits.by_table(change.name, edit, tables):
                self._edit(("name", table.name.key), "value", change, part)
        else:
            self._edit((_space_of(change.word), change.name.key), change.word, change, edit)

    def _edit(self, identity: Identity, word: str, change: decl.Change, edit: decl.Edit) -> None:
        claim = Change(edits.key_of(edit.entry), edit.span)
        if self._rivals(identity, claim):
            self._claim(identity, claim)
            return
        old = self._existing(identity, word, change.name.span, "change")
        unsettled = len(self.clashes)
        self._claim(identity, claim)
        try:
            new = edits.edited(old, change, edit)
        except GameError:
            if len(self.clashes) == unsettled:
                raise
            # It settles a clash, one side of which removed the entry or added it.
            if edit.action == "remove":
                return
            edit = replace(edit, action="override" if edit.action == "add" else "add")
            new = edits.edited(old, change, edit)
        self._replace(identity, new, edit.span)

    def send_through(self, stage: decl.Stage) -> None:
        """Make the jumps between two stages go to the stage that is declared between them."""
        source, target = stage.between
        for name in stage.between:
            self._existing(("stage", name.key), "stage", name.span, "stand beside")

        # Stages that stand in the same gap follow each other, in the order read.
        last = source
        in_the_gap = []
        for each in takewhile(lambda each: each is not stage, self.all):
            gaps = (source.key, target.key), (last.key, target.key)
            if isinstance(each, decl.Stage) and _gap_of(each) in gaps:
                last = each.name
                in_the_gap.append(last)
        if self._divert(last, target, stage.name, stage.span):
            return

        # The last of them goes on by way of other stages, so the new one stands in front instead.
        for other in in_the_gap:
            if self._divert(source, other, stage.name, stage.span):
                self._divert(stage.name, target, other, stage.span)
                return

        message = f"`{source.written}` has no jump to `{target.written}` to stand in."
        hint = f"Name the stage in which `-> {target.written}` is written."
        place = ((self._stage(source).span, "declared here"),)
        raise GameError(error("bad-variant", source.span, message, hint, related=place))

    def _stage(self, name: nodes.Name) -> decl.Stage:
        return cast(decl.Stage, self.get(("stage", name.key)))

    def _divert(self, within: nodes.Name, old: nodes.Name, new: nodes.Name, span: Span) -> bool:
        """Send one stage's jumps to `old` to `new`. Says whether it has any."""

        def diverted(node: tree.Node) -> tree.Node | None:
            match node:
                case nodes.GoTo(stage=stage) if stage.key == old.key:
                    return nodes.GoTo(node.span, new)
                case nodes.TurnTo(number=nodes.Number(value=number)) if str(number) == old.key:
                    return nodes.GoTo(node.span, new)
            return None

        stage = self._stage(within)
        changed = tree.rewritten(stage, diverted)
        if changed is not stage:
            self._replace(("stage", within.key), changed, span)
        return changed is not stage

    def fit_hooks(self) -> None:
        """Another variant may have removed what a hook is on, or renamed its parameters."""
        for at, hook in enumerate(self.all):
            if not isinstance(hook, decl.Hook):
                continue
            identity = _space_of(hook.word), hook.target.key
            known, now = self._as_known_to(hook.span.file, identity), self.get(identity)
            if known and now is None:
                self.all[at] = None
            elif isinstance(known, decl.Rule) and isinstance(now, decl.Rule):
                self.all[at] = with_parameters(hook, known.parameters, now.parameters)

    def _as_known_to(self, file: str, identity: Identity) -> decl.Declaration | None:
        """The declaration before it was first replaced by a file that `file` knows nothing of."""
        for each in self.replacements:
            is_unknown = each.by != file and not self.builds_on(file, each.by)
            if is_unknown and identity_of(each.replaced) == identity:
                return each.replaced
        return self.get(identity)

    def _existing(self, identity: Identity, word: str, span: Span, verb: str) -> decl.Declaration:
        space, name = identity
        old = self.get(identity)
        if old is None:
            near = closest(name, [other for each, other in self.places if each == space])
            hint = f"Did you mean `{near}`?" if near and near != name else None
            if hint is None:
                new = "To add a new one, leave out `override`."
                hint = new if verb == "override" else "Check the name in the file that you extend."
            what = f"`{word}` line" if space == "line" else f"{word} `{name}`"
            removals = [each for each in self.changes.get(identity, []) if each.entry is None]
            related = [
                (each.span, "it was removed here")
                for each in removals[:1]
                if identity in self.places
            ]
            if near and (other := self.get((space, near))):
                related.append((other.span, "this one is there"))
            message = f"There is no {what} to {verb}."
            raise GameError(error("bad-variant", span, message, hint, related=tuple(related)))

        if word_of(old) != word and {word, word_of(old)} != {"stat", "bar"}:
            message = f"`{name}` is declared with `{word_of(old)}`, not with `{word}`."
            hint = f"Write `{verb} {word_of(old)} {name}`, or remove it and declare a new one."
            place = ((old.span, "declared here"),)
            raise GameError(error("bad-variant", span, message, hint, related=place))
        return old

    def _claim(self, identity: Identity, change: Change) -> bool:
        """Record a change. Says whether it clashes with one in a file that it knows nothing of."""
        rivals = self._rivals(identity, change)
        self.changes.setdefault(identity, []).append(change)
        self._settle(identity, change)
        for other in rivals[:1]:
            # Front matter changes no rule, so there the variant that is read last has its way.
            if identity[0] != "about" or other.span.file == change.span.file:
                self.clashes.append(Clash(identity, other, change))
        return bool(rivals)

    def _rivals(self, identity: Identity, change: Change) -> list[Change]:
        return [
            other
            for other in self.changes.get(identity, [])
            if None in (change.entry, other.entry) or change.entry == other.entry
            if not self.builds_on(change.span.file, other.span.file)
        ]

    def _settle(self, identity: Identity, change: Change) -> None:
        """A file that builds on both sides of a clash has the last word."""

        def joins(one: Span, other: Span) -> bool:
            files = {one.file, other.file}
            return len(files) == 2 and all(self.builds_on(change.span.file, f) for f in files)

        self.clashes = [
            clash
            for clash in self.clashes
            if clash.identity != identity
            or not joins(clash.first.span, clash.second.span)
            or not (change.entry is None or change.entry == clash.first.entry == clash.second.entry)
        ]

        # It also settles a name that both of them declare.
        first = self.get(identity)
        if first is None or change.entry is not None:
            return
        for at in self.duplicates.get(identity, []):
            if (second := self.all[at]) and joins(first.span, second.span):
                self.all[at] = None


def clash_error(clash: Clash) -> Diagnostic:
    (_, name), first, second = clash
    message = f"`{name}` is changed twice, and neither change builds on the other."
    if first.span.file == second.span.file:
        hint = "Keep only one of the two."
    else:
        part = "that one entry, under `change`" if first.entry == second.entry is not None else "it"
        hint = f"In the file that joins the two, `override` or `remove` {part} as you want it."
    place = ((first.span, "also changed here"),)
    return error("variant-clash", second.span, message, hint, related=place)


def _gap_of(stage: decl.Stage) -> tuple[str, ...]:
    return tuple(name.key for name in stage.between)


def _leans_on(declared: decl.Declaration, identity: Identity) -> bool:
    """Whether it is a hook or a guard that means nothing without that declaration."""
    if isinstance(declared, decl.Hook):
        return identity == (_space_of(declared.word), declared.target.key)
    if isinstance(declared, decl.Guard):
        return identity in (("name", declared.stat.key), ("name", declared.rule.key))
    return False


def _with_what_stays(new: decl.Declaration, old: decl.Declaration) -> decl.Declaration:
    """An override keeps the words of what it replaces, unless it brings its own."""
    staying = ["label", "between"]
    if isinstance(new, decl.Stat) and new.label is None:
        staying.append("singular")
    if isinstance(new, decl.Rule) and isinstance(old, decl.Rule) and _use_of(new) == _use_of(old):
        staying += ["reads", "outcomes", "shows"]
    missing = [name for name in staying if hasattr(new, name) and not getattr(new, name)]
    kept = {name: getattr(old, name) for name in missing if hasattr(old, name)}
    if former := getattr(old, "was", ()):
        kept["was"] = tuple(dict.fromkeys(getattr(new, "was", ()) + former))
    return replace(new, **kept)


def _use_of(rule: decl.Rule) -> object:
    """What a caller sees of a rule: its parameters, and whether it answers."""
    answers = any(isinstance(each, nodes.Return) and each.value for each in tree.walk(*rule.body))
    return rule.parameters, rule.kinds, answers
