"""The author's own sentence, in place of a block."""

import re

from gbdsl.book import marks
from gbdsl.book.phrasing import jumps, names
from gbdsl.book.phrasing.expressions import note_options, roll
from gbdsl.book.phrasing.sequence import Leaving
from gbdsl.book.phrasing.steps import Clause, Conditional, Order, Sentence, Step, Writer
from gbdsl.book.phrasing.story import story
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

Question = nodes.Choose | nodes.ChooseFrom | nodes.Ask | nodes.Riddle


def worded(statement: nodes.Worded, voice: Voice, write: Writer, refers: bool = True) -> list[Step]:
    """If it `refers`, it points to the rules that its block uses."""
    edition, words = voice.edition, voice.words
    if id(statement) in edition.survey.stale:
        return write(statement.body, voice)
    _provide_for(statement.body, voice, write)
    text = story(statement.text, voice).strip()
    if not text:
        return []
    edition.sentences.append(text)

    see = []
    named = {
        names.stage_reference(node.stage.key, voice): edition.numbers[node.stage.key]
        for node in tree.walk(statement.text)
        if isinstance(node, nodes.Section) and node.stage
    }
    for link, title in _places(statement.body, voice, refers).items():
        # A title that the author has set in italics becomes the link itself.
        if title and marks.em(title) in text:
            text = text.replace(marks.em(title), link)
        elif link in named:
            text = _with_link(text, named[link], link)
        else:
            see.append(link)
    if see:
        text = words("worded_see", text=text, places=words.listed("and", see))

    may_leave = any(isinstance(node, Leaving) for node in tree.walk(*statement.body))
    if may_leave or words.has_any("condition_words", statement.text.plain):
        return [Conditional(text)]
    if clause := voice.grammar.as_clause(text):
        return [Order(clause) if voice.grammar.starts_with_verb(clause) else Clause(clause)]
    return [Sentence(text)]


def _with_link(text: str, number: str, link: str) -> str:
    """Unless the same number stands there twice, perhaps once for something else."""
    pieces = re.split(rf"(?<![\w-]){re.escape(number)}(?!\w)", text)
    return link.join(pieces) if len(pieces) == 2 else text


def _provide_for(body: nodes.Block, voice: Voice, write: Writer) -> None:
    """The block is not printed, but the reader still needs its dice, monsters and tables."""
    for node in tree.walk(*body):
        symbol = voice.model.meanings.get(id(node))
        if isinstance(node, nodes.Dice):
            roll(node, voice)
        elif isinstance(node, nodes.Riddle):
            jumps.riddle(node, voice, write)
        elif isinstance(node, nodes.Field) and voice.model.type_of(node.owner).kind is Kind.ITEM:
            voice.edition.properties.add(node.name.key)
        elif isinstance(symbol, decl.Monster):
            voice.monsters.setdefault(symbol.name.key, False)
        elif isinstance(symbol, decl.Value | decl.Group):
            voice.edition.named.add(symbol.name.key)
        elif isinstance(symbol, decl.GameOption):
            note_options(node, voice)


def _places(body: nodes.Block, voice: Voice, refers: bool) -> dict[str, str]:
    """Links that the author cannot write, each with the title that it leads to."""
    edition = voice.edition
    inside = list(tree.walk(*body))
    rules = [rule for node in inside for rule in edition.survey.called_by(node) if refers]
    places = {
        names.reference(rule, voice): names.title(rule, voice.model)
        for rule in rules
        if rule.label and rule.word != "menu"
    }
    # A numbered section behind a question is its answer. The author could have named it.
    is_a_puzzle = any(isinstance(node, Question) for node in inside)
    has_riddle = any(isinstance(node, nodes.Riddle) for node in inside)
    for key in edition.survey.jumps_within(body):
        is_secret = (is_a_puzzle and edition.numbers[key] == key) or (
            has_riddle and edition.numbers[key] in edition.guess_marks
        )
        if edition.stage_anchor(key) != voice.anchor and not is_secret:
            places[names.stage_reference(key, voice)] = edition.titles[key]
    return places
