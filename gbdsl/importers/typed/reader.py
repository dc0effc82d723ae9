"""Read a typed rulebook or a numbered gamebook."""

import copy
import re

from gbdsl.importers import markdown
from gbdsl.importers.book import (
    About,
    Book,
    Branch,
    Choose,
    Contest,
    Ending,
    Jump,
    Place,
    Prose,
    Remark,
    Stage,
    Step,
    all_steps,
    leaves,
    targets,
)
from gbdsl.importers.markdown import Line
from gbdsl.importers.text import from_markdown, plain, shortened
from gbdsl.importers.typed import wordings
from gbdsl.importers.typed.headings import RULEBOOK_STYLES, Heading, find_headings
from gbdsl.importers.typed.running_heads import without_running_heads
from gbdsl.importers.typed.section import SectionReader, Surroundings
from gbdsl.importers.typed.sentences import pieces_of
from gbdsl.importers.typed.wrapping import with_wraps_marked

LONGEST_TITLE = 80
AUTHOR = re.compile(r"(?i)(?:(?:written\s+)?by|author:)\s+(.{1,60})")


def read_typed(lines: list[Line], page_starts: set[Place], book: Book) -> None:
    """Adds no stages if the text is no game."""
    lines = with_wraps_marked(lines)
    layout = find_headings(lines, page_starts)
    headings = layout.headings
    if not headings:
        return
    is_rulebook = layout.style in (*RULEBOOK_STYLES, "part")
    lines, left_out = without_running_heads(lines, layout, page_starts)
    reader = _Reader(lines, headings, is_rulebook)
    stages = reader.stages()
    if not _is_a_game(stages, headings):
        return

    book.format = "typed rulebook" if is_rulebook else "numbered gamebook"
    book.rulebook = is_rulebook
    book.stages = stages
    book.appendix += left_out
    for index in layout.strays:
        message = f"the number {shortened(lines[index].text)} is read as prose, not as a heading"
        book.remarks.append(Remark(lines[index].place, "guess", message))

    front = lines[: headings[0].index]
    book.start = _start(front, {stage.key for stage in stages}, is_rulebook)
    book.about += _matter(_without_title(front, book), "Introduction")
    book.about += _matter(reader.back_matter, "Afterword")
    places = [lines[each.index].place for each in headings]
    _join_parts(stages, places)
    for stage, maybe_endings in reader.maybe_endings:
        for steps, ending in [] if leaves(stage.steps) else maybe_endings:
            steps.append(ending)
    _close_open_ends(stages, places, is_rulebook)
    if is_rulebook:
        _count_players(front, places[0], book)
    elif _has_contest(book):
        book.players = 2


def _has_contest(book: Book) -> bool:
    return any(isinstance(step, Contest) for each in book.stages for step in all_steps(each.steps))


def _count_players(front: list[Line], place: Place, book: Book) -> None:
    book.players = 2 if _has_contest(book) else 1
    for line in front:
        if found := wordings.PLAYER_COUNT.search(line.text):
            book.players, place = wordings.number_of(found[1]), line.place
            break
    if book.players > 1:
        message = "taking turns: only a contest passes the turn, so add `pass` where it changes"
        book.remarks.append(Remark(place, "untranslated", message))


class _Reader:
    def __init__(self, lines: list[Line], headings: list[Heading], is_rulebook: bool) -> None:
        self.lines = lines
        self.headings = headings
        self.is_rulebook = is_rulebook
        self.back_matter: list[Line] = []
        self.maybe_endings: list[tuple[Stage, list[tuple[list[Step], Step]]]] = []

    def stages(self) -> list[Stage]:
        noun = "Stage" if self.is_rulebook else "Section"
        titles = {each.key: from_markdown(each.title) for each in self.headings if each.title}
        unanswered: dict[str, wordings.Dice] = {}
        stages = []
        for heading, following in zip(self.headings, [*self.headings[1:], None], strict=True):
            after = following.written if following else None
            dice = unanswered.get(str(heading.number))
            surroundings = Surroundings(
                noun, f"{noun} {heading.key}", titles, after, self.is_rulebook, dice
            )
            run = SectionReader(surroundings=surroundings).read(
                pieces_of(self.body(heading, following))
            )
            if run.rolls and following and following.number == heading.number:
                unanswered[heading.key] = run.rolls.pop(0)[0]
            stages.append(Stage(heading.key, _title(heading), run.closed()))
            self.maybe_endings.append((stages[-1], surroundings.maybe_endings))
        return stages

    def body(self, heading: Heading, following: Heading | None) -> list[Line]:
        end = following.index if following else len(self.lines)
        if following is None:
            # After the last section, a heading that is no number starts other matter.
            ends = (n for n in range(heading.index + 2, end) if self.starts_matter(n, heading))
            end = next(ends, end)
            self.back_matter = self.lines[end:]
        first = Line(self.lines[heading.index].place, heading.rest)
        return [first, *self.lines[heading.index + 1 : end]]

    def starts_matter(self, index: int, last: Heading) -> bool:
        found = markdown.heading_at(self.lines, index)
        own = markdown.heading_at(self.lines, last.index)
        if found is None or wordings.END_MARK.search(found.text):
            return False
        return own is None or found.level <= own.level


def _title(heading: Heading) -> str:
    """`2-A` is no legal name, so it stays in the title."""
    is_kept = re.fullmatch(r"\w+", heading.written)
    return from_markdown(heading.title if is_kept else f"{heading.written} {heading.title}".strip())


def _is_a_game(stages: list[Stage], headings: list[Heading]) -> bool:
    """A shopping list has numbers too, but nothing leads from one to another."""
    keys = {stage.key for stage in stages}
    steps = [step for stage in stages for step in all_steps(stage.steps)]
    links = [step.key for step in steps if isinstance(step, Jump)]
    if headings[0].style.startswith("run-in"):
        return not keys.isdisjoint(links)
    is_bracketed = headings[0].style == "stage"
    return (
        bool(links)
        or any(isinstance(step, Ending) for step in steps)
        or (is_bracketed and len(stages) > 1)
    )


def _start(front: list[Line], keys: set[str], is_rulebook: bool) -> str | None:
    text = " ".join(line.text for line in front).replace("*", "")
    if found := wordings.START.search(text):
        is_section = wordings.key_of(found[1]) in keys
        if is_section and re.search(rf"(?ix){wordings.NOUN}|\bat\b", found[0]):
            return wordings.key_of(found[1])
    # Only the last words: the rules may well use "turn to 25" as an example.
    last = list(wordings.LINK.finditer(text.rstrip(" _-=")[-40:]))
    if last and wordings.link_keys(last[-1])[0] in keys and "if " not in text[-80:].lower():
        return wordings.link_keys(last[-1])[0]
    return "1" if "1" in keys and not (is_rulebook and "0" in keys) else None


def _without_title(front: list[Line], book: Book) -> list[Line]:
    filled = [n for n, line in enumerate(front) if line.text and not markdown.is_rule(line.text)]
    texts = [plain(from_markdown(front[n].text)).strip("#=~* \t") for n in filled[:3]]
    taken = set()
    if texts and not book.title and len(texts[0]) <= LONGEST_TITLE:
        below = front[filled[0] + 1].text if filled[0] + 1 < len(front) else ""
        runs_on = below[:1].islower() and not AUTHOR.match(below)
        if not runs_on and not (texts[0].endswith((".", ",")) and len(texts[0]) > 30):
            book.title = texts[0]
            taken.add(filled[0])
    for index, text in zip(filled, texts, strict=False):
        found = AUTHOR.fullmatch(text)
        if found and index not in taken and not book.author and found[1][0].isupper():
            book.author = found[1]
            taken.add(index)
    return [line for index, line in enumerate(front) if index not in taken]


def _matter(lines: list[Line], heading: str) -> list[About]:
    groups: list[tuple[str, list[Line]]] = [(heading, [])]
    for index, line in enumerate(lines):
        if found := markdown.heading_at(lines, index):
            groups.append((from_markdown(found.text), []))
        elif _is_caption(lines, index):
            groups.append((line.text.strip().rstrip(":"), []))
        else:
            groups[-1][1].append(line)

    matter = []
    for number, (title, group) in enumerate(groups):
        steps: list[Step] = []
        for block in markdown.paragraphs(group):
            text = markdown.LINK.sub(lambda link: link[2], block.text)
            steps.append(Prose([from_markdown(text)]))
            for link in markdown.LINK.finditer(block.text):
                if not link[3].startswith("#"):
                    steps.append(markdown.outside_link(link, block.place_of(link[0])))
        if steps or number:
            matter.append(About(title, steps or [Prose([title])]))
    return matter


def _is_caption(lines: list[Line], index: int) -> bool:
    """A few words in capitals, with a blank line on each side."""
    text = lines[index].text
    around = [*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2]]
    is_apart = not any(line.text for line in around) and any(
        line.text for line in lines[index + 1 : index + 4]
    )
    return is_apart and text.isupper() and bool(re.fullmatch(r"[\w\s':]{3,40}", text))


def _join_parts(stages: list[Stage], places: list[Place]) -> None:
    """Stage 2 may leave it to the player to find their own table among 2-A, 2-B and so on."""
    linked = {key for stage in stages for key in targets(stage.steps)}
    families: dict[str, list[tuple[Stage, Place]]] = {}
    for stage, place in zip(stages, places, strict=True):
        families.setdefault(re.split(r"\D", stage.key)[0], []).append((stage, place))

    for number, family in families.items():
        parts = [stage for stage, _ in family if stage.key != number]
        if not parts or any(part.key in linked for part in parts):
            continue
        whole, place = family[0]
        if whole.key != number:
            if number not in linked:
                continue
            whole = Stage(number)
            at = stages.index(parts[0])
            stages.insert(at, whole)
            places.insert(at, place)

        onward = _onward(whole.steps)
        if leaves(whole.steps) and all(leaves(part.steps) for part in parts):
            continue
        del whole.steps[len(whole.steps) - len(onward) :]
        if leaves(whole.steps):
            whole.steps += onward
            continue
        # What follows the last table is meant for them all.
        shared = onward or _onward(parts[-1].steps)
        for part in parts:
            part.steps += [] if leaves(part.steps) else copy.deepcopy(shared)
        options = [Branch(part.title or part.key.upper(), [Jump(part.key)]) for part in parts]
        message = f"no link leads to the parts of {number}, so the player picks one"
        whole.steps += [Remark(place, "guess", message), Choose(options)]


def _onward(steps: list[Step]) -> list[Step]:
    return steps[-1:] if steps and isinstance(steps[-1], Jump | Choose | Contest) else []


def _close_open_ends(stages: list[Stage], places: list[Place], is_rulebook: bool) -> None:
    """A section with no way on is a fault in a book that marks its endings, and else an ending."""
    marked = sum(isinstance(step, Ending) for each in stages for step in all_steps(each.steps))
    unclosed = [pair for pair in zip(stages, places, strict=True) if not leaves(pair[0].steps)]
    linkless = sum(not targets(stage.steps) for stage, _ in unclosed)

    for stage, place in unclosed:
        ending = Ending(f"{'Stage' if is_rulebook else 'Section'} {stage.key}", place)
        if wordings.END_TITLE.search(stage.title):
            stage.steps.append(ending)
        elif targets(stage.steps) or marked >= linkless or (is_rulebook and marked):
            message = "play can run off the end of this section; add a link or an ending"
            stage.steps.append(Remark(place, "notice", message))
            if all(isinstance(step, Remark) for step in stage.steps):
                stage.steps.insert(0, Prose([""]))
        else:
            message = "no link leads on from here, so this is an ending"
            stage.steps += [Remark(place, "guess", message), ending]
