"""What a map shows, before any one format draws it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import ceil
from pathlib import PurePath
from typing import NamedTuple

from gbdsl.check.model import Model
from gbdsl.check.numbers import section_numbers
from gbdsl.diagnostics import Diagnostic, GameError
from gbdsl.maps.captions import caption, shortened, wrapped
from gbdsl.maps.exits import ExitFinder, Exits, Route, Target
from gbdsl.maps.marks import Mark, marks_of
from gbdsl.maps.signposts import Jump, rows_of, signposted
from gbdsl.syntax import declarations as decl

# Past this many stages, lines that cross the whole page hide more than they show.
SMALL_MAP = 25
SMALLEST_CHAPTER = 3
# Past this many stages one drawing would sprawl, so the map is cut into parts.
LARGE_MAP = 150
LARGEST_PART = 50


class Look(NamedTuple):
    meaning: str
    fill: str
    line: str
    ink: str = "#1f2937"
    dashed: bool = False


# Colour is never the only sign: each box also says in words what it is.
LOOKS = {
    "stage": Look("stage", "#ffffff", "#64748b"),
    "start": Look("start", "#1e3a5f", "#1e3a5f", "#ffffff"),
    "win": Look("win", "#15803d", "#15803d", "#ffffff"),
    "lose": Look("lose", "#3f3f46", "#3f3f46", "#ffffff"),
    "end": Look("no winner", "#fde68a", "#b45309"),
    "unreachable": Look("unreachable", "#f4f4f5", "#71717a", "#52525b", dashed=True),
    "trap": Look("trap", "#dc2626", "#7f1d1d", "#ffffff"),
    "stuck": Look("play can stop here", "#fee2e2", "#dc2626", "#7f1d1d"),
    "standing": Look("holds in any stage", "#f0fdfa", "#0f766e"),
    "back": Look("back from a visit", "#f5f3ff", "#7e22ce", dashed=True),
    "signpost": Look("drawn elsewhere", "#e0e7ff", "#6366f1", dashed=True),
}
ARROW_COLOURS = {"visit": "#7e22ce", "choice": "#1d4ed8", "roll": "#b45309", "plain": "#64748b"}
ARROW_MEANINGS = {
    "visit": "there and back",
    "choice": "a choice",
    "roll": "a table or a deck",
    "plain": "a condition, or always",
}

Marks = dict[int, list[Mark]]


@dataclass
class Box:
    key: str
    lines: list[str]
    note: str
    look: str
    chapter: str | None
    is_ending: bool = False


class Arrow(NamedTuple):
    source: str
    target: str
    lines: list[str]
    kind: str


@dataclass
class Sketch:
    title: str
    boxes: dict[str, Box] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)
    # The heading of each group of boxes.
    chapters: dict[str, str] = field(default_factory=dict)
    # Whether every box is in a group, and no arrow leaves one.
    in_parts: bool = False

    def parts(self) -> list["Sketch"]:
        if not self.in_parts:
            return [self]
        parts: dict[str | None, Sketch] = {
            key: Sketch(self.title, chapters={key: heading})
            for key, heading in self.chapters.items()
        }
        for box in self.boxes.values():
            parts[box.chapter].boxes[box.key] = box
        for arrow in self.arrows:
            parts[self.boxes[arrow.source].chapter].arrows.append(arrow)
        return list(parts.values())


def sketch_of(model: Model, diagnostics: Sequence[Diagnostic]) -> Sketch:
    finder = ExitFinder(model)
    exits = {name: finder.exits_of(stage) for name, stage in model.stages.items()}
    onward = _in_reading_order(model.start, exits)
    marks = marks_of(model, diagnostics)
    numbers = printed_numbers(model)
    sketch = Sketch(model.title, chapters=_chapters(model))

    for name in onward:
        box = _stage_box(model, name, numbers.get(name), marks)
        box.chapter = box.chapter if box.chapter in sketch.chapters else None
        sketch.boxes[box.key] = box

    small = len(onward) <= SMALL_MAP
    if len(onward) > LARGE_MAP:
        signposts = _cut_into_parts(sketch, onward, model.start)
    else:
        signposts = set() if small else signposted(onward, model.start)

    sources = [(name, sketch.boxes[f"stage {name}"], exits[name]) for name in onward]
    standing: list[decl.When | decl.Anytime] = [*model.whens, *model.anytimes]
    for number, rule in enumerate(standing, 1):
        name, leaving = f"standing {number}", finder.exits_of(rule)
        if leaving.routes or id(rule) in marks:
            box = sketch.boxes[name] = _standing_box(rule, name, marks)
            box.chapter = next(iter(sketch.chapters)) if sketch.in_parts else None
            sources.append((name, box, leaving))
            signposts |= {(name, target.name) for target in leaving.routes if not small}

    for name, source, leaving in sources:
        for target, routes in leaving.routes.items():
            key = f"{target.kind} {target.name}"
            beside = f"{key} after {name}"
            if target.kind == "back":
                box = Box(beside, ["go back"], "", "back", source.chapter)
            elif target.kind != "stage":
                place = (key, None) if small else (beside, source.chapter)
                box = _ending_box(model, target, *place, marks)
            elif (name, target.name) in signposts:
                box = _signpost(sketch, sketch.boxes[key], beside, source.chapter)
            else:
                box = sketch.boxes[key]
            sketch.boxes[box.key] = box
            sketch.arrows.append(Arrow(source.key, box.key, caption(routes), _arrow_kind(routes)))

    _mark_unreachable_endings(sketch)
    return sketch


def printed_numbers(model: Model) -> dict[str, str]:
    """A damaged file of section numbers is for the book to report. The map does without."""
    with suppress(GameError):
        return section_numbers(model)
    return {}


def _cut_into_parts(sketch: Sketch, onward: dict[str, list[str]], start: str) -> set[Jump]:
    """Regroup the stages, and give the jumps that now need a signpost."""
    rows = rows_of(onward)
    by_chapter: dict[str | None, list[str]] = {}
    for name in sorted(onward, key=lambda name: (name != start, rows[name])):
        by_chapter.setdefault(sketch.boxes[f"stage {name}"].chapter, []).append(name)

    headings: dict[str, str] = {}
    signposts: set[Jump] = set()
    for chapter, names in by_chapter.items():
        size = ceil(len(names) / ceil(len(names) / LARGEST_PART))
        for first in range(0, len(names), size):
            key = f"part {len(headings) + 1}"
            headings[key] = f"{key}: {sketch.chapters[chapter]}" if chapter else key
            part = dict.fromkeys(names[first : first + size])
            for name in part:
                sketch.boxes[f"stage {name}"].chapter = key
                signposts.update((name, to) for to in onward[name] if to not in part)
            within = {name: [to for to in onward[name] if to in part] for name in part}
            signposts |= signposted(within, start)

    sketch.chapters, sketch.in_parts = headings, True
    return signposts


def _in_reading_order(start: str, exits: dict[str, Exits]) -> dict[str, list[str]]:
    """Each stage with those it leads to. Nearest to the start first, as the page should run."""
    onward = {
        name: [target.name for target in each.routes if target.kind == "stage"]
        for name, each in exits.items()
    }
    order, seen = [start], {start}
    for name in order:
        order += [target for target in onward[name] if target not in seen]
        seen.update(onward[name])
    return {name: onward[name] for name in (*order, *onward)}


def _chapters(model: Model) -> dict[str, str]:
    sizes = Counter(stage.span.file for stage in model.stages.values())
    files = [file for file, size in sizes.items() if size >= SMALLEST_CHAPTER]
    if len(files) < 2:
        return {}
    return {file: PurePath(file).stem.replace("_", " ") for file in files}


def _stage_box(model: Model, name: str, number: str | None, marks: Marks) -> Box:
    stage = model.stages[name]
    notes = [stage.name.written] if stage.label and stage.label.plain.strip() else []
    title = stage.label.plain if stage.label and notes else stage.name.written
    if number not in (None, name):
        notes.insert(0, f"§{number}")

    look = "stage"
    if name == model.start:
        look = "start"
        notes.append("start")
    for mark in marks.get(id(stage), []):
        look = mark.look
        notes.append(mark.words)
    return Box(f"stage {name}", wrapped(shortened(title)), " · ".join(notes), look, stage.span.file)


def _standing_box(rule: decl.When | decl.Anytime, key: str, marks: Marks) -> Box:
    if isinstance(rule, decl.When):
        title = f"when {rule.condition.span.text}"
    else:
        title = f"at any time: {rule.label.plain if rule.label else rule.name.written}"
    faults = marks.get(id(rule), [])
    note = " · ".join(mark.words for mark in faults)
    return Box(
        key, wrapped(shortened(title)), note, faults[-1].look if faults else "standing", None
    )


def _signpost(sketch: Sketch, there: Box, key: str, chapter: str | None) -> Box:
    far = sketch.in_parts and there.chapter != chapter
    note = shortened(sketch.chapters[there.chapter]) if far and there.chapter else ""
    return Box(key, wrapped("to " + " ".join(there.lines)), note, "signpost", chapter)


def _ending_box(model: Model, ending: Target, key: str, chapter: str | None, marks: Marks) -> Box:
    places = model.endings[ending.name]
    lines = wrapped(shortened(places[0].name.written))
    note = LOOKS[ending.kind].meaning
    if any(id(place) in marks for place in places):
        return Box(key, lines, f"{note} · unreachable", "unreachable", chapter, is_ending=True)
    return Box(key, lines, note, ending.kind, chapter, is_ending=True)


def _mark_unreachable_endings(sketch: Sketch) -> None:
    """Those that only unreachable stages lead to."""
    reached = {a.target for a in sketch.arrows if sketch.boxes[a.source].look != "unreachable"}
    for box in sketch.boxes.values():
        if box.is_ending and box.key not in reached and box.look != "unreachable":
            box.look = "unreachable"
            box.note += " · unreachable"


def _arrow_kind(routes: Sequence[Route]) -> str:
    kinds = {step.kind for route in routes for step in route}
    return next((kind for kind in ARROW_COLOURS if kind in kinds), "plain")
