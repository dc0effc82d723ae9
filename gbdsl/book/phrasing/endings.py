"""`win`, `lose` and `end`."""

from dataclasses import replace

from gbdsl.book.phrasing import (
    names,
)
from gbdsl.book.phrasing.steps import (
    Clause,
    Step,
)
from gbdsl.book.phrasing.story import told
from gbdsl.book.phrasing.voice import Voice
from gbdsl.syntax import nodes


def ending(statement: nodes.Ending, voice: Voice) -> list[Step]:
    voice.explain(statement.outcome)
    model, words = voice.model, voice.words
    if statement.outcome == "end":
        outcome = words("end_alone" if model.most_players == 1 else "end")
    else:
        outcome = voice.about(names.you(voice), statement.outcome)
    key = "ending_unnamed" if voice.edition.gamebook else "ending"
    clause = Clause(words(key, outcome=outcome, name=names.bare(statement.name)))
    if statement.text is None:
        return [clause]

    if statement.outcome != "end" and model.most_players > 1 and not voice.actor:
        actor, rival = ("winner", "loser") if statement.outcome == "win" else ("loser", "winner")
        is_duel = model.most_players == 2
        voice = replace(voice, actor=words(actor), rival=words(rival) if is_duel else "")
    text = told(statement.text, voice)
    # In the midst of a rulebook's rule, what happens matters more than how it is told.
    is_aside = voice.depth > 0 and not voice.in_a_row and not voice.edition.gamebook
    return [clause, *text] if is_aside else [*text, clause]
