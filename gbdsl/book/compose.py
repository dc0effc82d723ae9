"""Put the chapters of the book together."""

from gbdsl.book import marks
from gbdsl.book.chapters import differences, general, lookups, rules, setup, sheet
from gbdsl.book.document import Block, Book, Chapter, Paragraph, Section
from gbdsl.book.edition import Edition, anchor
from gbdsl.book.phrasing.conditions import voice_for
from gbdsl.book.phrasing.statements import section_blocks
from gbdsl.book.phrasing.story import stage_title, story
from gbdsl.book.pictures import Pictures
from gbdsl.book.placing import Placing
from gbdsl.book.survey import Survey
from gbdsl.book.words import Words
from gbdsl.check.loading import check_source
from gbdsl.check.numbers import Warn, is_gamebook, section_numbers, whole_part
from gbdsl.diagnostics import in_order


def compose(survey: Survey, numbers: dict[str, str], warn: Warn | None = None) -> Book:
    model = survey.model
    edition = _edition(survey, numbers)
    title_page = model.headings.get("cover")
    cover = edition.pictures.named_by(title_page, model.title) if title_page else None
    chapters = _chapters(edition)

    if (source := model.source.base) and (base := check_source(source)).sound:
        original = _edition(Survey(base), section_numbers(base))
        chapters[:0] = [differences.between(original, _chapters(original), edition, chapters)]

    if warn:
        for each in in_order(edition.warnings):
            warn(each)
    return Book(
        title=model.title,
        subtitle=general.subtitle(edition),
        author=model.heading("author") or "",
        language=model.language,
        gamebook=edition.gamebook,
        cover=cover,
        contents_title=edition.words("contents"),
        chapters=chapters,
        images=list(edition.pictures.read.values()),
    )


def _edition(survey: Survey, numbers: dict[str, str]) -> Edition:
    model = survey.model
    words = Words(model.phrases("book"))
    edition = Edition(
        model, survey, Placing(survey), words, numbers, is_gamebook(model), Pictures(model)
    )
    edition.titles = {
        key: stage_title(stage, voice_for(edition, routine=stage))
        for key, stage in model.stages.items()
    }
    return edition


def _chapters(edition: Edition) -> list[Chapter]:
    # Worded from the back: the front tells only of the rules, dice and ideas that the rest uses.
    bodies = _stage_bodies(edition)
    about = _about(edition)
    standing = rules.standing(edition)
    moves, named = rules.named(edition)
    starting = setup.starting(edition)
    values = lookups.values(edition)
    monsters = lookups.monsters(edition)
    sheets = sheet.sheets(edition)
    preparing = setup.preparing(edition, starting)
    how_to_play = general.how_to_play(edition)
    stages = _stages(edition, bodies)

    chapters = [*about, how_to_play, preparing]
    looked_up = [standing, moves, named, values, monsters]
    # A rulebook tells the order of play before its details; a gamebook's story runs to the end.
    chapters += [sheets, *looked_up, stages] if edition.gamebook else [stages, *looked_up, sheets]
    return [chapter for chapter in chapters if chapter.blocks or chapter.sections]


def _about(edition: Edition) -> list[Chapter]:
    return [
        Chapter(
            f"about-{position}",
            story(about.title, voice_for(edition)),
            section_blocks(about.body, voice_for(edition), numbered=False),
        )
        for position, about in enumerate(edition.model.about, 1)
    ]


def _stage_bodies(edition: Edition) -> dict[str, list[Block]]:
    bodies = {}
    for key in edition.numbers:
        stage = edition.model.stages[key]
        voice = voice_for(edition, edition.stage_anchor(key), stage)
        bodies[key] = section_blocks(edition.survey.body(stage), voice, not edition.gamebook)
    return bodies


def _stages(edition: Edition, bodies: dict[str, list[Block]]) -> Chapter:
    sections = [
        _section(edition, number, edition.titles[key], bodies[key], key in edition.survey.ticked)
        for key, number in edition.numbers.items()
    ]
    if edition.answers:
        sections += [_section(edition, n, "", body, False) for n, body in edition.answers.items()]
        sections.sort(key=lambda section: whole_part(section.number))
    title = edition.words("story_title" if edition.gamebook else "stages_title")
    return Chapter("sections", title, sections=sections)


def _section(edition: Edition, number: str, title: str, body: list[Block], box: bool) -> Section:
    """With several puzzles in the book, a plain star would let one's answer pass for another's."""
    signs = edition.guess_marks.get(number, [])
    has_star = bool(signs) and len(edition.survey.guesses) == 1
    if signs and not has_star:
        body = [Paragraph(marks.strong(" ".join(signs)), "stats"), *body]
    return Section(anchor("section", number), title, body, number, box, has_star)
