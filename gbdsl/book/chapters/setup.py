"""Before you play: the dice, the seats, the options, and how each sheet starts."""

from gbdsl.book import marks
from gbdsl.book.blanks import starts_blank
from gbdsl.book.chapters import sequel, sheet
from gbdsl.book.document import Block, Chapter, Items, Paragraph, Section, text_table
from gbdsl.book.edition import Edition
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.conditions import condition, voice_for
from gbdsl.book.phrasing.dice import COMMON_SIDES
from gbdsl.book.phrasing.expressions import amount, fixed, is_roll, option_value, rolling
from gbdsl.book.phrasing.voice import Person, Voice
from gbdsl.check.model import Kind
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def starting(edition: Edition) -> list[Section]:
    voice, words = voice_for(edition, "starting"), edition.words
    edition.places[voice.anchor] = marks.link(voice.anchor, marks.em(words("starting_title")))
    found = _seats(voice) + _hero(voice) + _starting_values(voice) + _starting_things(voice)
    return [Section(voice.anchor, words("starting_title"), found), *sequel.carrying_over(voice)]


def preparing(edition: Edition, starting: list[Section]) -> Chapter:
    voice, words = voice_for(edition), edition.words
    options = _options(voice)
    sections = [
        Section("dice", words("dice_title"), _dice(voice)),
        *starting,
        Section("options", words("options_title"), options),
    ]
    return Chapter("setup", words("setup_title"), sections=[s for s in sections if s.blocks])


def _dice(voice: Voice) -> list[Block]:
    edition, words = voice.edition, voice.words
    stand_ins = [_real_die(sides, voice) for sides in sorted(edition.dice)]
    needed = sorted({real for real, _ in stand_ins if real})
    makeshifts = [text for _, text in stand_ins if text] + [
        words(f"how_{topic}")
        for topic in ("d66", "faces", "exploding", "any_die")
        if topic in edition.topics
    ]
    wanted = [marks.strong(words("one_die", die=words("die", sides=sides))) for sides in needed]
    wanted += [words("coin")] if "coins" in edition.topics else []
    wanted += [
        words("slips", deck=names.reference(deck, voice))
        for deck in voice.model.declared(decl.Deck)
    ]
    if not wanted and not makeshifts:
        return [Paragraph(words("no_dice"))]

    found: list[Block] = [
        Paragraph(words("need", dice=words.listed("and", wanted or [words("some_dice")])))
    ]
    several = [sides for sides, count in edition.dice.items() if count > 1]
    if several or needed:
        sides = min(several or needed, key=lambda each: (each != 6, each))
        die = words("die", sides=sides)
        text = words("how_die", die=die, sides=sides)
        if several:
            text += " " + words("how_several_dice", example=words("dice", count=2, die=die))
        found.append(Paragraph(text))
    return [*found, Items([[Paragraph(text)] for text in makeshifts])] if makeshifts else found


def _real_die(sides: int, voice: Voice) -> tuple[int, str]:
    """The die from a shop that stands in for one with these sides, and how."""
    words = voice.words
    die = words("die", sides=sides)
    if sides == 1:
        return 0, words("makeshift_one", die=die)
    if sides in COMMON_SIDES and sides != 100:
        return sides, ""
    if sides in (2, 3, 5):
        real = 10 if sides == 5 else 6
        other = words("die", sides=real)
        return real, words("makeshift_divide", die=die, real=other, divisor=real // sides)
    if sides < 20:
        real = min(common for common in COMMON_SIDES if common > sides)
        other = words("die", sides=real)
        return real, words("makeshift_larger", die=die, real=other, sides=sides)

    digits = len(str(sides - 1))
    text = words("makeshift_digits", die=die, count=digits, highest=10**digits)
    return 10, text if sides == 10**digits else f"{text} {words('makeshift_again', sides=sides)}"


def _options(voice: Voice) -> list[Block]:
    model, words = voice.model, voice.words
    rows = []
    for option in model.names.values():
        if not isinstance(option, decl.GameOption):
            continue
        allowed = words.listed("or", [model.label(value) for value in option.values])
        if option.low is not None and option.high is not None:
            allowed = words(
                "from_to", low=amount(option.low, voice), high=amount(option.high, voice)
            )
        name = marks.capitalised(model.label(option))
        rows.append([name, option_value(option, voice), allowed, _uses(option, voice)])
    if not rows:
        return []
    head = [
        words("heading_option"),
        words("heading_setting"),
        words("heading_allowed"),
        words("heading_where"),
    ]
    found: list[Block] = [
        Paragraph(words("options_intro"), "lead"),
        text_table(head, rows, "facts"),
    ]
    is_explained = "chances" in voice.edition.topics
    if "set_chances" in voice.edition.topics and not is_explained:
        found.append(Paragraph(words("other_chances")))
    return found


def _uses(option: decl.GameOption, voice: Voice) -> str:
    anchors = dict.fromkeys(voice.edition.option_uses.get(option.name.key, ()))
    places = (names.section_at(anchor, voice) for anchor in anchors)
    return voice.words("comma").join(filter(None, places))


def _seats(voice: Voice) -> list[Block]:
    model, words = voice.model, voice.words
    if model.most_players == 1:
        return []
    texts = [words("seats", count=amount(model.setup["players"].values[0], voice))]
    if "teams" in model.setup:
        sizes = [amount(size, voice) for size in model.setup["teams"].values]
        key = "teams_even" if len(sizes) == 1 else "teams_uneven"
        if sizes == ["1"]:
            is_fixed = fixed(model.setup["teams"].values[0], voice) is not None
            key = "teams_of_one" if is_fixed else "teams_of_one_or_more"
        texts.append(words(key, first=words("comma").join(sizes[:-1]), size=sizes[-1]))
    return [Paragraph(" ".join(texts))]


def _hero(voice: Voice) -> list[Block]:
    hero = voice.model.hero
    return [Paragraph(voice.words("name_hero", name=hero.name.plain))] if hero else []


def _starting_values(voice: Voice) -> list[Block]:
    model, words = voice.model, voice.words
    rows = []
    stats = [stat for stat in sheet.entries(voice) if _has_a_row(stat, voice)]
    for stat in stats:
        name = names.title(stat, model)
        if stat.shared and model.most_players > 1:
            name = words("remark", text=name, remark=words("shared"))
        rows.append([marks.capitalised(name), _start(stat, voice), _limits(stat, voice)])
    for hand in model.declared(decl.Hand):
        held = names.thing(hand.start, voice) if hand.start else words("no_thing")
        rows.append([marks.capitalised(names.title(hand, model)), held, ""])
    if not rows:
        return []
    intro = words("starting_intro_alone" if model.most_players == 1 else "starting_intro")
    limits = "heading_allowed" if any(stat.values for stat in stats) else "heading_limits"
    head = [words("heading_entry"), words("heading_start"), words(limits)]
    return [Paragraph(intro, "lead"), text_table(head, rows, "facts")]


def _has_a_row(stat: decl.Stat, voice: Voice) -> bool:
    model = voice.model
    if sheet.is_in_the_pack(stat, model):
        return names.is_counted(stat, model) and None in (fixed(s, voice) for s in stat.starts)
    return model.type_of(stat).kind is not Kind.TRUTH and (stat.word != "role" or bool(stat.starts))


def _start(stat: decl.Stat, voice: Voice) -> str:
    words = voice.words
    if not stat.starts:
        if stat.values and starts_blank(stat, voice.edition.survey):
            return words("left_blank")
        if stat.values:
            return names.value_label(stat.values[0].name.key, voice.model)
        return words("nobody") if voice.model.type_of(stat).kind is Kind.PLAYER else "0"

    starts = [starting_value(start, voice) for start in stat.starts]
    if len(starts) == 1:
        return starts[0]
    if len(set(starts)) == 1:
        return words("each_the_same", value=starts[0])
    seats = [names.seat(number, voice) for number in range(1, len(starts) + 1)]
    if len(starts) < voice.model.most_players:
        seats[-1] = words("other_seats")
    each = zip(seats, starts, strict=True)
    return words("semicolon").join(words("seat_start", seat=s, value=v) for s, v in each)


def starting_value(start: nodes.Expr, voice: Voice) -> str:
    if is_roll(start):
        return rolling(start, voice)
    return amount(start, voice)


def _limits(stat: decl.Stat, voice: Voice) -> str:
    words = voice.words
    if stat.values:
        labels = [names.value_label(value.name.key, voice.model) for value in stat.values]
        return words.listed("or", labels)
    if stat.low is None or stat.high is None:
        return ""
    return words("from_to", low=amount(stat.low, voice), high=amount(stat.high, voice))


def _starting_things(voice: Voice) -> list[Block]:
    """Flags, items and code words start off, so only the others need telling."""
    model, words = voice.model, voice.words
    given: dict[Person, list[str]] = {}
    states: dict[str, list[Person]] = {}
    others = []
    for stat in sheet.entries(voice):
        if _has_a_row(stat, voice) or stat.word == "role":
            continue
        for seat, start in enumerate(stat.starts, 1):
            who, count = _starter(stat, seat, voice), fixed(start, voice)
            if names.is_counted(stat, model):
                thing = names.so_many(count or 0, stat, voice)
            elif stat.word in ("item", "codeword"):
                thing = names.item(stat, voice)
            elif count and (state := names.state(stat, voice)):
                states.setdefault(state, []).append(who)
                continue
            else:
                thing = words("starts_ticked", box=names.box(stat, voice))
            if count is None:
                text = voice.about(who, "starts_with", thing=thing)
                others.append(words("provided", text=text, condition=condition(start, voice)))
            elif count > 0:
                given.setdefault(who, []).append(thing)

    lines = [
        voice.about(who, "starts_with", thing=words.listed("and", things))
        for who, things in given.items()
    ]
    lines += [_in_a_state(state, people, voice) for state, people in states.items()]
    text = " ".join(map(words.sentence, lines + others))
    return [Paragraph(text)] if text else []


def _in_a_state(state: str, people: list[Person], voice: Voice) -> str:
    if len(people) == 1:
        return voice.about(people[0], "starts_as", state=state)
    who = voice.words.listed("and", [each.subject for each in people])
    return voice.words("several_start_as", who=who, state=state)


def _starter(stat: decl.Stat, seat: int, voice: Voice) -> Person:
    words = voice.words
    if voice.model.most_players == 1:
        return names.you(voice)
    if stat.shared:
        return names.third(words("party"))
    if len(stat.starts) == 1:
        return names.third(words("everyone"))
    if seat == len(stat.starts) < voice.model.most_players:
        return names.third(words("each_other_seat"))
    return names.third(names.seat(seat, voice))
