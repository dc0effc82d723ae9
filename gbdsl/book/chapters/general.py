"""How to play: the general rules, as far as this game uses them."""

from collections import Counter

from gbdsl.book import marks
from gbdsl.book.chapters.sheet import modified_contests
from gbdsl.book.document import Block, Chapter, Paragraph
from gbdsl.book.edition import Edition
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import voice_for
from gbdsl.book.phrasing.expressions import amount
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Builtin, Model
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree

# Each paragraph, with the topics that it explains if the game has them.
PARAGRAPHS = {
    "sections": ("start", "reading", "sentences", "visits", "first_visits", "visits_away"),
    "puzzles": ("turn_to", "letters", "hidden_jumps"),
    "turns": ("you", "foe_of_two", "foe_of_many", "passing", "next_player"),
    "roles": ("roles",),
    "acting": ("acting", "each_player"),
    "teams": ("teams",),
    "out": ("out",),
    "choices": ("several", "several_picks", "once_alone", "once_each", "cooldowns", "commands"),
    "secrets": ("secrets",),
    "tables": ("reroll",),
    "decks": ("decks",),
    "rules": ("standing", "unprompted", "rules", "answers", "outcomes", "asking"),
    "contests": ("modifiers",),
    "best": ("best",),
    "block": ("block",),
    "forced": ("forced",),
    "chances": ("chances", "fine_chances"),
    "numbers": (
        "notes",
        "rounding",
        "bounds",
        "moving_bounds",
        "below_zero",
        "hidden_alone",
        "hidden_each",
    ),
    "lasting": ("lasting", "lasting_state", "lasting_sum", "lasting_shared", "for_a_while"),
    "items": ("carry", "carry_counted", "counted", "single", "group_limits", "hands", "properties"),
    "handing": ("giving", "drop_any"),
    "codewords": ("codewords", "codewords_stay"),
    "monsters": ("monsters", "monsters_ahead"),
    "story": ("fill_in", "text_if"),
    "ending": ("lose_duel",),
}
# These tell how to read the book, and are no rules of the game.
WAYS_OF_READING = {
    *PARAGRAPHS["rules"],
    *PARAGRAPHS["acting"],
    *PARAGRAPHS["chances"],
    *PARAGRAPHS["story"],
    *("sentences", "commands", "reroll", "next_player", "properties"),
    *("notes", "rounding", "bounds", "below_zero"),
}


def subtitle(edition: Edition) -> str:
    model = edition.model
    kind = "gamebook" if edition.gamebook else "rulebook"
    if model.most_players == 1:
        return edition.words(f"subtitle_{kind}_alone")
    count = names.between(model.fewest_players, model.most_players, voice_for(edition))
    return edition.words(f"subtitle_{kind}", count=count)


def how_to_play(edition: Edition) -> Chapter:
    words, explained = edition.words, explanations(edition)
    paragraphs: list[Block] = []
    for name, topics in PARAGRAPHS.items():
        if texts := [explained[topic] for topic in topics if topic in explained]:
            heading = marks.strong(words("sentence", text=words(f"topic_{name}")))
            paragraphs.append(Paragraph(" ".join([heading, *texts])))
    return Chapter("how-to-play", words("how_title"), paragraphs)


def explanations(edition: Edition) -> dict[str, str]:
    """Of each topic that the book needs."""
    voice, words = voice_for(edition, "how-to-play"), edition.words
    edition.places[voice.anchor] = marks.link(voice.anchor, marks.em(words("how_title")))
    model = edition.model
    carry = model.setup.get("carry")
    roles = [
        words.definite(marks.strong(model.label(stat)))
        for stat in model.names.values()
        if isinstance(stat, decl.Stat) and stat.word == "role"
    ]
    values = {
        "start": names.stage_reference(model.start, voice),
        "limit": amount(carry.values[0], voice) if carry else "",
        "roles": words.listed("and", roles),
        "alphabet": _alphabet(edition),
        "limits": _group_limits(voice),
        "standing": edition.places["standing"],
        "unprompted": words.listed("and", [names.reference(r, voice) for r in edition.unprompted]),
        "contest": next(iter(modified_contests(model)), ""),
    }
    topics = edition.topics | _topics_of_the_game(edition)
    if roles:
        topics.add("roles")
    return {
        topic: words(f"how_{topic}", **values)
        for explained in PARAGRAPHS.values()
        for topic in explained
        if topic in topics
    }


def _alphabet(edition: Edition) -> str:
    words = edition.words
    letters = enumerate(words("alphabet").upper(), 1)
    return words("comma").join(words("letter_value", letter=a, value=n) for n, a in letters)


def _group_limits(voice: Voice) -> str:
    limits = [
        voice.words(
            "group_limit", limit=amount(group.limit, voice), group=names.group(group, voice)
        )
        for group in voice.model.declared(decl.Group)
        if group.limit is not None
    ]
    return voice.words.listed("and", limits)


def _topics_of_the_game(edition: Edition) -> set[str]:
    model, used = edition.model, edition.topics
    stats = [stat for stat in model.names.values() if isinstance(stat, decl.Stat)]
    is_shared = model.most_players > 1
    has_hidden = any(stat.hidden and edition.is_named(stat) for stat in stats)
    has_counted = any(names.is_counted(stat, model) for stat in stats)
    has_monsters = bool(model.declared(decl.Monster))
    applies = {
        "start": True,
        "reading": True,
        "standing": bool(model.whens or model.anytimes),
        "unprompted": bool(edition.unprompted),
        "single": _can_gain_twice(model),
        "hidden_jumps": bool(model.hidden_jumps),
        "hidden_alone": has_hidden and not is_shared,
        "hidden_each": has_hidden and is_shared,
        "lasting_shared": "lasting" in used and (has_monsters or any(s.shared for s in stats)),
        "group_limits": any(group.limit for group in model.declared(decl.Group)),
        "properties": bool(edition.properties),
        "hands": bool(model.declared(decl.Hand)),
        "visits": bool(edition.survey.ticked),
        "first_visits": bool(edition.survey.revisited),
        "you": is_shared,
        "foe_of_two": "foe" in used and model.most_players == 2,
        "foe_of_many": "foe" in used and model.most_players > 2,
        "next_player": model.most_players > 2 and nodes.Pass in model.uses,
        "teams": "teams" in model.setup,
        "bounds": any(stat.low is not None for stat in stats),
        "moving_bounds": any(_can_move(limit, edition) for limit in _limits(model)),
        "carry": "carry" in model.setup,
        "carry_counted": "carry" in model.setup and has_counted,
        "counted": has_counted,
        "codewords": any(stat.word == "codeword" for stat in stats),
        "codewords_stay": "drop_everything" in used and any(s.word == "codeword" for s in stats),
        "monsters": has_monsters,
        "once_alone": "once" in used and not is_shared,
        "once_each": "once" in used and is_shared,
        "lose_duel": is_shared and "lose" in used,
    }
    return {topic for topic, found in applies.items() if found}


def _can_gain_twice(model: Model) -> bool:
    """Whether two places give the same item, of which nobody can have two."""
    gains = (node for node in tree.walk(*model.source.declarations) if isinstance(node, nodes.Gain))
    counts = Counter(gain.item.key for gain in gains)
    return any(
        stat.word == "item" and not names.is_counted(stat, model) and counts[stat.name.key] > 1
        for stat in model.declared(decl.Stat)
    )


def _limits(model: Model) -> list[nodes.Expr]:
    bounds = [each for stat in model.declared(decl.Stat) for each in (stat.low, stat.high) if each]
    return [*bounds, *model.setup["carry"].values] if "carry" in model.setup else bounds


def _can_move(limit: nodes.Expr, edition: Edition) -> bool:
    if edition.model.symbol_at(limit) is not Builtin.FULL:
        return constant(edition.model, limit) is None
    return "starts_change" in edition.topics
