"""Links to the passage before, which `.gb` says with a stat that remembers the way.

An undo link also takes back what the two passages have changed, so the earlier one keeps a copy of
those variables as it starts.
"""

from typing import NamedTuple

from gbdsl.importers.book import (
    Book,
    Branch,
    Clauses,
    Ending,
    Jump,
    Place,
    Remark,
    Statement,
    Step,
    branches_of,
    reachable,
    targets,
)
from gbdsl.importers.names import slug
from gbdsl.importers.twine.variables import Copy, Variables

# The keys of such jumps until they are resolved. No passage can have these names.
BACK = "\x00back"
UNDO = "\x00undo"


class StageFacts(NamedTuple):
    place: Place
    # The story's variables that it may change.
    changes: set[str]
    # The stages whose visits it tests.
    tests_visits: set[str]
    # The step that holds the story's startup code, if any.
    startup: Step | None = None


class BackLinks:
    def __init__(self, book: Book, facts: dict[str, StageFacts], variables: Variables) -> None:
        self.book = book
        self.facts = facts
        self.variables = variables
        self.onward: dict[str, list[str]] = {}
        for stage in book.stages:
            self.onward.setdefault(stage.key, []).extend(targets(stage.steps))
        self.sources = self.stages_before()
        # Where several stages lead to one with a link back, each leaves its number in a stat.
        self.stats: dict[str, str] = {}
        # By stage and variable.
        self.copies: dict[str, dict[str, Copy]] = {key: {} for key in self.onward}

    def resolve(self) -> None:
        for key, keys in self.onward.items():
            if {BACK, UNDO} & set(keys) and len(self.sources.get(key, {})) > 1:
                self.stats[key] = self.variables.names.take_for_value(f"before_{slug(key)}")
                self.book.sheet.append(f"hidden stat {self.stats[key]} = 1")

        for stage in self.book.stages:
            self.replace_jumps(stage.steps, stage.key)

        for stage in self.book.stages:
            startup = self.facts[stage.key].startup
            at = next((n + 1 for n, step in enumerate(stage.steps) if step is startup), 0)
            for copy in self.copies.pop(stage.key, {}).values():
                self.book.sheet += copy.declarations
                stage.steps[at:at] = copy.saving

    def stages_before(self) -> dict[str, dict[str, int]]:
        """For each stage, the stages that play may just have come from, numbered."""
        sources: dict[str, dict[str, int]] = {}
        jumps = [(key, to) for key, keys in self.onward.items() for to in keys]
        going_back = {key for key, to in jumps if to == BACK}
        for key, to in jumps:
            before = sources.setdefault(to, {})
            if key != to and key not in before:
                before[key] = len(before) + 1
                # Going back is a move like any other, unless it undoes.
                jumps += [(to, key)] if to in going_back else []
        return sources

    def replace_jumps(self, steps: list[Step], key: str) -> None:
        replaced: list[Step] = []
        for step in steps:
            for branch in branches_of(step):
                self.replace_jumps(branch.steps, key)
            if not isinstance(step, Jump):
                replaced.append(step)
            elif step.key in (BACK, UNDO):
                replaced += self.way_back(key, undoes=step.key == UNDO)
            else:
                replaced += self.jump(key, step.key)
        steps[:] = replaced

    def jump(self, key: str, to: str) -> list[Step]:
        if to not in self.stats or to == key:
            return [Jump(to)]
        return [Statement(f"{self.stats[to]} = {self.sources[to][key]}"), Jump(to)]

    def way_back(self, key: str, undoes: bool) -> list[Step]:
        place = self.facts[key].place
        sources = self.sources.get(key)
        if not sources:
            remark = Remark(place, "guess", "nothing leads here, so going back ends play")
            return [remark, Ending(key, place, fallback=True)]

        clauses = []
        for source, number in sources.items():
            steps = self.undo(key, source) if undoes else self.jump(key, source)
            head = f"{'el' * (number > 1)}if {self.stats.get(key)} == {number}"
            clauses.append(Branch("else" if number == len(sources) else head, steps))
        limits = self.limits_of_undo(key) if undoes else []
        remarks = [Remark(place, "untranslated", message) for message in limits]
        return [*remarks, *([Clauses(clauses)] if clauses[1:] else clauses[0].steps)]

    def undo(self, key: str, source: str) -> list[Step]:
        changes = self.facts[key].changes | self.facts[source].changes
        copies = self.copies[source]
        steps: list[Step] = []
        for variable in sorted(changes & self.variables.kinds.keys()):
            if variable.startswith("_"):
                continue
            if variable not in copies:
                copies[variable] = self.variables.copy_of(variable, f"at_{slug(source)}")
            steps += copies[variable].restoring
        return [*steps, Jump(source)]

    def limits_of_undo(self, key: str) -> list[str]:
        limits = []
        among = {each: keys for each, keys in self.onward.items() if UNDO in keys}
        if key in reachable(set(self.onward[key]) - {key}, among):
            limits.append("if play comes here twice, undo remembers only the later way in")

        is_tested = any(key in each.tests_visits for each in self.facts.values())
        if is_tested or any(each in self.facts[each].tests_visits for each in self.sources[key]):
            limits.append("undo takes back changes to variables, but a visit still counts")
        return limits
