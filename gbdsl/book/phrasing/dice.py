"""Dice in words, and the dice that a reader needs for them."""

from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.voice import Voice
from gbdsl.dice.die import Die

# In the order in which a chance tries them.
COMMON_SIDES = (6, 10, 4, 8, 12, 20, 100)


def dice(die: Die, count: int | str, voice: Voice, alone: bool = False) -> str:
    """`count` is a number or the words for one. A die that stands `alone` is "a d6"."""
    words = voice.words
    text = thrown(die, count, voice, alone)
    if which := kept(die, count, voice):
        text = words("kept_of", which=which, dice=text)
    if die.success is not None:
        text = words("remark", text=text, remark=words("successes", number=die.success))
    return text


def thrown(die: Die, count: int | str, voice: Voice, alone: bool) -> str:
    """The dice as they fall, before any are kept or counted."""
    words, faces = voice.words, die.plain.faces
    at_once = count if isinstance(count, int) else 1

    if isinstance(faces, range) and faces[0] == 1 and alone and _counts_things(count, voice):
        text = words("for_each_of", size=plain_dice(len(faces), 1, voice, alone), things=count)
    elif isinstance(faces, range) and faces[0] == 1:
        text = plain_dice(len(faces), count, voice, alone)
    elif die.notation.startswith("d66"):
        voice.explain("d66")
        voice.edition.need_dice(6)
        text = _counted(66, count, voice, alone)
    else:
        voice.explain("faces")
        voice.edition.need_dice(6 if len(faces) == 3 else len(faces), at_once)
        listed = words("comma").join(map(names.number, faces))
        key = "faced_die" if count == 1 else "faced_dice"
        text = words(key if isinstance(count, int) else "faced_pool", count=count, faces=listed)

    remarks = []
    if die.reroll is not None:
        remarks.append(words("reroll_once" if die.reroll_once else "reroll_all", face=die.reroll))
    if die.explode:
        voice.explain("exploding")
        remarks.append(words("explode_once" if die.explode == 1 else "explode", count=die.explode))
    return words("remark", text=text, remark=words("comma").join(remarks)) if remarks else text


def _counts_things(count: int | str, voice: Voice) -> bool:
    """Whether it is as plain as "your jars of honey"."""
    things = voice.words.filling("owned_you", count) if isinstance(count, str) else None
    if not things or things == count:
        return False
    return things.replace(" ", "").isalpha() and voice.words.is_plural(things)


def kept(die: Die, count: int | str, voice: Voice) -> str | None:
    """Which of the dice count: "the higher", "the lowest three"."""
    end, other = ("lowest", "highest") if die.keep_lowest else ("highest", "lowest")
    if die.drop:
        return voice.words("all_but", which=_extreme(other, die.drop, voice))
    if die.keep is None:
        return None
    if (count, die.keep) == (2, 1):
        return voice.words(f"{end}_of_pair")
    return _extreme(end, die.keep, voice)


def _extreme(end: str, count: int, voice: Voice) -> str:
    key = f"{end}_die" if count == 1 else f"{end}_dice"
    return voice.words(key, count=voice.grammar.number(count))


def plain_dice(sides: int, count: int | str, voice: Voice, alone: bool = False) -> str:
    voice.edition.need_dice(sides, count if isinstance(count, int) else 1)
    return _counted(sides, count, voice, alone)


def _counted(sides: int, count: int | str, voice: Voice, alone: bool) -> str:
    die = voice.words("die", sides=sides)
    if isinstance(count, str):
        return voice.words("pool", count=count, die=die)
    if count == 1:
        return voice.words("one_die", die=die) if alone else die
    return voice.words("dice", count=count, die=die)


def die_for(denominator: int) -> int:
    """The sides of the handiest die that gives a chance with this denominator exactly."""
    for sides in (*COMMON_SIDES, *(10**digits for digits in range(3, 13))):
        if sides % denominator == 0:
            return sides
    return denominator
