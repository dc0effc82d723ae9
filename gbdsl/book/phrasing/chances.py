"""Chances and attempts: how likely they are, and how to roll them."""

from fractions import Fraction

from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.cases import by_cases, in_units
from gbdsl.book.phrasing.dice import die_for, plain_dice
from gbdsl.book.phrasing.expressions import amount, fixed, note_options, operand
from gbdsl.book.phrasing.steps import Cue, Step, Writer, under
from gbdsl.book.phrasing.sums import spelled_out
from gbdsl.book.phrasing.voice import Voice
from gbdsl.check.constants import constant
from gbdsl.check.model import Kind
from gbdsl.runtime.values import PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def chance(statement: nodes.Chance, voice: Voice, write: Writer) -> list[Step]:
    words, odds = voice.words, statement.odds
    body, otherwise = write(statement.body, voice), write(statement.otherwise or (), voice)
    if not body and not otherwise:
        return []

    suffix = "" if body else "_not"
    if _is_coin(odds, voice):
        cues, head = [words("flip_one")], words(f"chance{suffix}", success=words("tails"))
    elif odds.out_of is None and _share(odds, voice) is not None:
        cues, head = _known_chance(odds, suffix, voice)
    elif odds.out_of is None and (working := _working(odds.value, voice)):
        cues = [working, words("roll_you", dice=_percentile_die(odds, voice))]
        head = words(f"chance{suffix}", success=words("that_or_less"))
    else:
        die, success = _die_for(odds, voice)
        cues, head = [words("roll_you", dice=die)], words(f"chance{suffix}", success=success)

    steps = [*map(Cue, cues), *under(head, body or otherwise, words)]
    return steps + under(words("otherwise"), otherwise, words) if body and otherwise else steps


def _working(odds: nodes.Expr, voice: Voice) -> str | None:
    """A chance that is a sum has a sentence of its own."""
    match odds:
        case nodes.Arithmetic():
            return voice.words("chance_is", value=spelled_out(odds, voice))
        case nodes.AsPercent(value=nodes.Arithmetic() as points):
            return voice.words("percent_chance_is", value=spelled_out(points, voice))
    return None


def _known_chance(odds: nodes.Odds, suffix: str, voice: Voice) -> tuple[list[str], str]:
    """What to roll, and "on 1–6". An option that is called "chance to hit" is named first."""
    words, option = voice.words, voice.model.symbol_at(odds.value)
    die, success = _die_for(odds, voice)
    share = names.percent((_share(odds, voice) or Fraction(0)) * 100, voice)
    cues = [words("roll_you", dice=die)]
    name = option.label.plain if isinstance(option, decl.GameOption) and option.label else ""
    if words.has_any("chance_words", name.partition(" ")[0]):
        cues.insert(0, words("named_chance_is", name=name, value=share))
    else:
        success = words("remark", text=success, remark=words("so_often", share=share))
    return cues, words(f"chance_on{suffix}", success=success)


def attempt(statement: nodes.Attempt, voice: Voice, write: Writer) -> list[Step]:
    words = voice.words
    body, otherwise = write(statement.body, voice), write(statement.otherwise or (), voice)
    if not body and not otherwise:
        return []

    unit = "tails" if _is_coin(statement.odds, voice) else "success"
    cues = [_tries(statement, voice)]
    needed = statement.needed
    count = 1 if needed is None else fixed(needed, voice)
    if needed is None or count == 1:
        head = words(f"any_{unit}")
    elif count is not None:
        head = words(f"least_{unit}", needed=count)
    elif cases := by_cases(needed, unit, voice):
        cues.append(words("you_need", needed=cases))
        head = words("enough")
    else:
        head = words(f"as_many_{unit}", needed=operand(needed, voice))

    steps = [*map(Cue, cues), *under(head, body, words)]
    return steps + under(words("otherwise"), otherwise, words) if otherwise else steps


def _tries(statement: nodes.Attempt, voice: Voice) -> str:
    words, tries = voice.words, statement.tries
    count = fixed(tries, voice)
    if _is_coin(statement.odds, voice):
        key = "flip_pool" if count is None else "flip_one" if count == 1 else "flip"
        return words(key, count=operand(tries, voice))
    if count is not None:
        text = in_units(count, "try", voice)
    else:
        text = by_cases(tries, "try", voice) or words("as_many_tries", count=operand(tries, voice))
    return words("tries", tries=text, chance=_likelihood(statement.odds, voice))


def _is_coin(odds: nodes.Odds, voice: Voice) -> bool:
    is_coin = (odds.value, odds.out_of) == (nodes.Number(odds.span, 1), nodes.Number(odds.span, 2))
    if is_coin:
        voice.explain("coins")
    return is_coin


def _likelihood(odds: nodes.Odds, voice: Voice) -> str:
    """The chance as play tells it, and then the roll that gives it: "60% (1–6 on a d10)"."""
    words, share = voice.words, _share(odds, voice)
    if odds.out_of is not None:
        hits, cases = operand(odds.value, voice), operand(odds.out_of, voice)
        text = words("in_so_many", hits=hits, cases=cases)
    else:
        text = amount(odds.value, voice) if share is None else names.percent(share * 100, voice)
    die, success = _die_for(odds, voice)
    if share is None and odds.out_of is None:
        success = words("that_or_less")
    return words("remark", text=text, remark=words("shown_on", success=success, die=die))


def _die_for(odds: nodes.Odds, voice: Voice) -> tuple[str, str]:
    """What to roll for a chance, and what must come up."""
    words, share = voice.words, _share(odds, voice)
    if share is not None:
        note_options(odds, voice)
        if odds.out_of is None and fixed(odds.value, voice) is None:
            voice.explain("set_chances")
        sides = die_for(share.denominator)
        highest = int(min(share, Fraction(1)) * sides)
        success = names.between(1, highest, voice) if highest > 0 else names.number(0)
        return plain_dice(sides, 1, voice, alone=True), success

    success = words("no_more_than", value=amount(odds.value, voice))
    if odds.out_of is None:
        return _percentile_die(odds, voice), success
    if isinstance(odds.out_of, nodes.Number) and odds.out_of.value > 0:
        return plain_dice(odds.out_of.value, 1, voice, alone=True), success
    voice.explain("any_die")
    return words("die_of", sides=operand(odds.out_of, voice)), success


def _percentile_die(odds: nodes.Odds, voice: Voice) -> str:
    voice.explain("chances")
    if not _is_whole_percent(odds.value, voice) and voice.edition.survey.has_fine_percentages:
        voice.explain("fine_chances")
    return plain_dice(100, 1, voice, alone=True)


def _share(odds: nodes.Odds, voice: Voice) -> Fraction | None:
    """The chance, if it is the same all through the game."""
    value, _ = voice.resolved(odds.value)
    hits = constant(voice.model, value)
    cases = 100 * PERCENT if odds.out_of is None else constant(voice.model, odds.out_of)
    return Fraction(hits, cases) if hits is not None and cases and cases > 0 else None


def _is_whole_percent(expr: nodes.Expr, voice: Voice) -> bool:
    if isinstance(expr, nodes.AsPercent) or voice.model.type_of(expr).kind is Kind.NUMBER:
        return True
    if isinstance(expr, nodes.Arithmetic) and expr.operator != "/":
        return _is_whole_percent(expr.left, voice) and _is_whole_percent(expr.right, voice)
    value = constant(voice.model, expr)
    return value is not None and value % PERCENT == 0
