"""A sequel's rule for those who have finished the book before it."""

from gbdsl.book import marks
from gbdsl.book.document import Block, Paragraph, Section
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.model import Builtin, Kind, Model
from gbdsl.check.numbers import is_gamebook, section_numbers
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import tree


def carrying_over(voice: Voice) -> list[Section]:
    model, words = voice.model, voice.words
    if model.continues is None or model.prequel is None:
        return []
    first = model.prequel
    ending = words("after_any_win")
    if model.continues.endings:
        ending = words.listed("or", _endings(model.continues, first, voice))

    kept = []
    for each in model.carried:
        name = names.title(each, model)
        if isinstance(each, decl.Hand) or model.type_of(each).kind is not Kind.TRUTH:
            is_bar = isinstance(each, decl.Stat) and each.word == "bar"
            kept.append(words("with_its_start", stat=name) if is_bar else name)
        else:
            kept.append(names.box(each, voice) if each.word == "flag" else names.item(each, voice))

    text = words(
        "carry_over", book=marks.em(first.title), ending=ending, things=words.listed("and", kept)
    )
    if Builtin.CONTINUED in model.uses:
        text += " " + words("tick_continued")
    found: list[Block] = [Paragraph(text), Paragraph(words("start_afresh"))]
    return [Section("carrying-over", words("carry_over_title"), found)]


def _endings(continues: decl.Continues, first: Model, voice: Voice) -> list[str]:
    """A gamebook prints no ending's name, so its reader knows one by its last words."""
    words, found = voice.words, []
    for name in continues.endings:
        by_name = words("after_ending", ending=marks.em(names.bare(name)))
        for ending in first.endings.get(name.key, []):
            text = ending.text
            is_plain = text is not None and all(isinstance(part, str) for part in text.parts)
            if not is_gamebook(first):
                found.append(by_name)
            elif text is not None and is_plain:
                last_words = words("quoted", text=text.plain.removesuffix("."))
                found.append(words("after_ending", ending=last_words))
            else:
                numbers = section_numbers(first)
                found += [
                    words("ending_in", section=numbers[key])
                    for key, stage in first.stages.items()
                    if any(node is ending for node in tree.walk(stage))
                ] or [by_name]
    return list(dict.fromkeys(found))
