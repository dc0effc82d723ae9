"""Follow a game's `extends` and `include` lines, into one list of declarations."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from gbdsl.diagnostics import GameError, Span, error, warning
from gbdsl.diagnostics.phrases import listed
from gbdsl.sources.merged import Merged
from gbdsl.sources.reader import File, Reader
from gbdsl.sources.variants import Declarations, clash_error
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree
from gbdsl.syntax.dice_words import declared_names, with_dice

MOST_INCLUDE_LEVELS = 64
USE_WORDS = {"extends", "include"}
ATTACHING_WORDS = ("picture", "cover", "wording", "continues")
# True of every file with a word that may be dice or a name, and of few others.
MAY_HOLD_DICE_WORD = re.compile(r"d(?<!\wd)(?:[0-9]+[rkd]|\s*[(（])")
PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".svg")


def gather(given: str | File, reader: Reader) -> Merged:
    return _Gatherer(reader).gather(given)


def _is_not_inherited(declared: decl.Declaration) -> bool:
    """A variant has other odds than its base, and keeps its saved games apart."""
    is_id = isinstance(declared, decl.Heading) and declared.word == "id"
    return is_id or isinstance(declared, decl.Expectation)


class _Gatherer:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.merged = Merged("")
        self.declarations = Declarations(lambda file, other: other in self.below[file])
        self.files: dict[Path, File] = {}
        self.below = self.merged.sees
        # For each file's name, the games that it extends at any remove, each after its own bases.
        self.bases: dict[str, list[File]] = {}
        self.first_stages: dict[str, str | None] = {}
        self.open: list[File] = []
        self.extended: set[str] = set()
        # Each `extends` line of the root file, with that game's bases and then the game itself.
        self.root_bases: list[tuple[decl.Use, list[File]]] = []
        # These spare most books a walk over their whole tree.
        self.has_attachments = self.has_dice_words = False

    def gather(self, given: str | File) -> Merged:
        merged = self.merged
        merged.file = given if isinstance(given, str) else given.name
        try:
            root = self.reader.root(given) if isinstance(given, str) else given
            merged.file = root.name
            self._load(root, Span.of_file(root.name))
        except GameError as problem:
            merged.diagnostics += problem.diagnostics
            merged.whole = merged.complete = False
            return merged

        for stage in [each for each in self.declarations.all if isinstance(each, decl.Stage)]:
            if stage.between:
                self._try(partial(self.declarations.send_through, stage))
        self.declarations.fit_hooks()
        for clash in self.declarations.clashes:
            self._report(GameError(clash_error(clash)))

        merged.first_stage = self.first_stages[root.name]
        merged.declarations = [
            each
            for each in self.declarations.all
            if each and not (_is_not_inherited(each) and each.span.file in self.extended)
        ]
        if self.has_dice_words:
            self._tell_dice_from_names()
        merged.changes = self.declarations.replacements
        if self.root_bases:
            self._find_base()
        for file in self.files.values():
            merged.files[file.name] = file.real
            if file.borrowed:
                merged.borrowed.add(file.name)
        merged.inherited = self.extended
        self._attach()
        return merged

    def _find_base(self) -> None:
        merged = self.merged
        use, lineage = self.root_bases[0]
        common = [file for file in lineage if all(file in each for _, each in self.root_bases)]
        base = (common or lineage)[-1]
        merged.gather_base = partial(gather, base, replace(self.reader, bytes_read=0))

        title = self.declarations.get(("line", "game"))
        if isinstance(title, decl.Heading) and title.span.file in self.extended and merged.whole:
            message = f"This variant has no title of its own, so it passes for “{title.value}”."
            hint = f'Name it with a line such as `game "{title.value}: House Rules"`.'
            merged.diagnostics.append(warning("missing-title", use.span, message, hint))

    def _tell_dice_from_names(self) -> None:
        declarations = self.merged.declarations
        declared = declared_names(declarations)
        for at, each in enumerate(declarations):
            try:
                declarations[at] = with_dice(each, declared)
            except GameError as problem:
                self.merged.diagnostics += problem.diagnostics
                self.merged.whole = self.merged.complete = False

    def _load(self, file: File, span: Span) -> None:
        parsed = self.reader.parse(file, span)
        self.files[file.real] = file
        self.below[file.name] = set()
        self.bases[file.name] = []
        if not (self.open or parsed.declarations or parsed.diagnostics):
            hint = 'Start it with `game "My Title"` and a `stage`, or let `gbdsl new` write one.'
            raise GameError(error("missing-stage", span, "This file is empty.", hint))
        self.open.append(file)
        self.merged.diagnostics += parsed.diagnostics
        self.merged.unread_words |= parsed.unread_words
        self.merged.whole &= not parsed.diagnostics
        self.merged.complete &= not parsed.gave_up and not parsed.unread_words & USE_WORDS
        text = "\n".join([line.text for line in parsed.lines]).lower()
        self.has_dice_words |= MAY_HOLD_DICE_WORD.search(text) is not None
        self.has_attachments |= any(word in text for word in ATTACHING_WORDS)

        # A base comes first wherever its line stands, and changes come last.
        lines = parsed.declarations
        bases = [each for each in lines if isinstance(each, decl.Use) and each.extends]
        base_starts = [self._extend(base, file) for base in bases]
        chapter_starts = []
        removals = [each for each in lines if isinstance(each, decl.Remove)]
        # Removing a name and then declaring it anew is how its kind is changed.
        early = [each for each in removals if self.declarations.has(each)]
        for removal in early:
            self._try(partial(self.declarations.remove, removal))
        for line in lines:
            if isinstance(line, decl.Use):
                chapter_starts += [] if line.extends else [self._use(line, file)]
            elif isinstance(line, decl.Declaration):
                self._add(line, file)
        for line in lines:
            if not any(line is removal for removal in early):
                self._vary(line)

        stages = (each for each in lines if isinstance(each, decl.Stage) and not each.between)
        own = next((each.name.key for each in stages), None)
        self.first_stages[file.name] = next(
            filter(None, [*base_starts, own, *chapter_starts]), None
        )
        self.open.pop()

    def _extend(self, use: decl.Use, file: File) -> str | None:
        first_stage = self._use(use, file)
        self.extended |= self.below[file.name]
        return first_stage

    def _use(self, use: decl.Use, by: File) -> str | None:
        """Gives the first stage of the file that is used."""
        try:
            file = self.reader.used(use, by)
            file = self.files.get(file.real, file)
            if file in self.open:
                chain = [each.name for each in self.open[self.open.index(file) :]]
                message = (
                    f"These files use each other in a circle: {' -> '.join([*chain, file.name])}."
                )
                hint = "Remove this line: one mention of a file is enough for the whole game."
                self.merged.diagnostics.append(error("include-cycle", use.span, message, hint))
                return None
            if len(self.open) > MOST_INCLUDE_LEVELS:
                message = f"Files include each other more than {MOST_INCLUDE_LEVELS} deep."
                raise GameError(
                    error("limit", use.span, message, "Include them from the main file.")
                )
            if file.real not in self.files:
                self._load(file, use.span)
        except GameError as problem:
            self.merged.diagnostics += problem.diagnostics
            self.merged.whole = self.merged.complete = False
            return None
        if use.extends:
            lineage = [*self.bases[file.name], file]
            self.bases[by.name] += [each for each in lineage if each not in self.bases[by.name]]
            self.root_bases += [(use, lineage)] if len(self.open) == 1 else []
        self.below[by.name] |= {file.name, *self.below[file.name]}
        return self.first_stages[file.name]

    def _add(self, declared: decl.Declaration, file: File) -> None:
        """A variant's title and the like replace its base's without `override`."""
        if isinstance(declared, decl.Heading):
            old = self.declarations.get(("line", declared.word))
            if old and old.span.file in self.extended and old.span.file != file.name:
                self.declarations.put(("line", declared.word), declared)
                return
        self.declarations.add(declared)

    def _vary(self, line: decl.TopLevel) -> None:
        if isinstance(line, decl.Override):
            self._try(partial(self.declarations.override, line))
        elif isinstance(line, decl.Remove):
            self._try(partial(self.declarations.remove, line))
        elif isinstance(line, decl.Change):
            for edit in line.edits:
                self._try(partial(self.declarations.edit, line, edit))

    def _try(self, change: Callable[[], None]) -> None:
        try:
            change()
        except GameError as problem:
            self._report(problem)

    def _report(self, problem: GameError) -> None:
        """A change that failed. A line that could not be read may be the cause."""
        self.merged.whole = False
        if self.merged.complete and not self.merged.unread_words:
            self.merged.diagnostics += problem.diagnostics

    def _attach(self) -> None:
        """Find the pictures, the wording file and the book that this one continues."""
        by_name = {file.name: file for file in self.files.values()}
        for node in tree.walk(*self.merged.declarations) if self.has_attachments else ():
            if isinstance(node, nodes.Picture):
                path, is_picture = node.path, True
            elif isinstance(node, decl.Heading) and node.word in ("cover", "wording"):
                path, is_picture = node.value, node.word == "cover"
            elif isinstance(node, decl.Continues):
                path, is_picture = node.path, False
            else:
                continue

            try:
                if isinstance(node, decl.Continues):
                    file = self.reader.used(node, by_name[node.span.file])
                else:
                    file = self.reader.beside(path, by_name[node.span.file], node.span)
            except GameError as problem:
                self.merged.diagnostics += problem.diagnostics
                continue
            if is_picture and file.real.suffix.lower() not in PICTURE_ENDINGS:
                message = f"`{path}` is not a kind of picture that every format can show."
                hint = f"Save it as {listed(PICTURE_ENDINGS, 'or')}."
                self.merged.diagnostics.append(error("bad-picture", node.span, message, hint))
            self.merged.attachments[id(node)] = self.merged.files[file.name] = file.real
