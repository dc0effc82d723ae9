"""Put the chapters of the book together."""

from gbdsl.book.chapters import differences, general, reference, setup, sheet
from gbdsl.book.document import Block, Book, Chapter, Section
from gbdsl.book.edition import Edition
from gbdsl.book.phrasing.statements import section_blocks
from gbdsl.book.phrasing.story import stage_title, story
from gbdsl.book.phrasing.voice import Voice
from gbdsl.book.pictures import Pictures
from gbdsl.book.placing import Placing
from gbdsl.book.survey import Survey
from gbdsl.book.words import Words
from gbdsl.check.numbers import Warn, is_gamebook


def compose(survey: Survey, numbers: dict[str, str], warn: Warn | None = None) -> Book:
    model = survey.model
    words = Words(model.phrases("book"))
    edition = Edition(
        model, survey, Placing(survey), words, numbers, is_gamebook(model), Pictures(model)
    )
    edition.titles = {
        key: stage_title(stage, Voice(edition)) for key, stage in model.stages.items()
    }
    title_page = model.headings.get("cover")
    cover = edition.pictures.named_by(title_page, model.title) if title_page else None

    # Worded from the back: the front tells only of the rules, dice and ideas that the rest uses.
    bodies = _stage_bodies(edition)
    about = _about(edition)
    values = reference.values(edition)
    moves, rules = reference.rules(edition)
    monsters = reference.monsters(edition)
    sheets = sheet.sheets(edition)
    changes = differences.differences(edition)
    preparing = setup.preparing(edition)
    how_to_play = general.how_to_play(edition)
    stages = _stages(edition, bodies)

    chapters = [changes, *about, how_to_play, preparing]
    looked_up = [moves, rules, values, monsters]
    # A rulebook tells the order of play before its details; a gamebook's story runs to the end.
    chapters += [sheets, *looked_up, stages] if edition.gamebook else [stages, *looked_up, sheets]
    return Book(
        title=model.title,
        subtitle=general.subtitle(edition),
        author=model.heading("author") or "",
        language=model.heading("language") or "en",
        gamebook=edition.gamebook,
        cover=cover,
        contents_title=words("contents"),
        chapters=[chapter for chapter in chapters if chapter.blocks or chapter.sections],
        images=list(edition.pictures.read.values()),
    )


def _about(edition: Edition) -> list[Chapter]:
    return [
        Chapter(
            f"about-{position}",
            story(about.title, Voice(edition)),
            section_blocks(about.body, Voice(edition), numbered=False),
        )
        for position, about in enumerate(edition.model.about, 1)
    ]


def _stage_bodies(edition: Edition) -> dict[str, list[Block]]:
    return {
        key: section_blocks(
            edition.model.stages[key].body,
            Voice(edition, edition.stage_anchor(key)),
            numbered=not edition.gamebook,
        )
        for key in edition.numbers
    }


def _stages(edition: Edition, bodies: dict[str, list[Block]]) -> Chapter:
    sections = [
        Section(
            edition.stage_anchor(key),
            edition.titles[key],
            bodies[key],
            number,
            box=key in edition.survey.ticked,
            star=key in edition.starred,
        )
        for key, number in edition.numbers.items()
    ]
    title = edition.words("story_title" if edition.gamebook else "stages_title")
    return Chapter("sections", title, sections=sections)
