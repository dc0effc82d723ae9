"""How lines are read: dice, words that are keywords only in their place, and likely slips."""

from fractions import Fraction
from itertools import product

import pytest
from helpers import checked, model_of
from hypothesis import given
from hypothesis import strategies as st

from gbdsl.dice.distribution import distribution
from gbdsl.syntax import nodes, parse, parse_expression, parser, tree
from gbdsl.syntax.forms import BLOCK_FORMS, DECLARATION_FORMS, STATEMENT_FORMS
from gbdsl.syntax.grammar import grammar
from gbdsl.syntax.keywords import keywords
from gbdsl.syntax.line_parser import accepted
from gbdsl.syntax.tokens import RESERVED


def read(text):
    parsed = parse(text, "game.gb")
    assert parsed.diagnostics == []
    return parsed.declarations


def found(kind, declarations):
    return [node for node in tree.walk(*declarations) if isinstance(node, kind)]


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("4d6dl1", "4d6kh3"),
        ("4d6d1", "4d6kh3"),
        ("4D6K3", "4d6kh3"),
        ("2d20dh1", "2d20kl1"),
        ("2d20kh", "2d20kh1"),
        ("2d20kl", "2d20kl1"),
        ("5d6!2dl2s5", "5d6!2kh3s5"),
        ("d(4)", "1d(4)"),
    ],
)
def test_dice_as_people_type_them(typed, same):
    assert parse_expression(typed) == parse_expression(same)


def test_a_standing_rule_that_only_jumps_needs_no_colon():
    assert read("when hp <= 0 -> infirmary") == read("when hp <= 0: -> infirmary")


def test_a_reroll_gives_what_rolling_again_would():
    once = [again if first == 1 else first for first, again in product(range(1, 7), repeat=2)]
    assert distribution(parse_expression("d6ro1").die, 1) == {
        face: Fraction(once.count(face), 36) for face in range(1, 7)
    }
    assert distribution(parse_expression("d4rr1").die, 1) == dict.fromkeys(
        [2, 3, 4], Fraction(1, 3)
    )


def test_a_drop_follows_a_computed_count():
    die = parse_expression("(n)d6dl1").die
    assert distribution(die, 4) == distribution(parse_expression("4d6kh3").die, 4)
    assert distribution(die, 1) == {0: 1}
    assert die.read([2, 6, 5]) == 11


@pytest.mark.parametrize(
    ("top", "value", "rolls"),
    [
        ("", "d20kh", True),
        ("stat d20kh = 1", "d20kh", False),
        ("stat d6k3 = 1\nstat d6r1 = 1", "d6k3 + d6r1", False),
        ("monster d4rr1: skill = 1", "d4rr1.skill", False),
        ("rule d(n): return n", "d(3)", False),
    ],
)
def test_a_word_shaped_like_the_newer_dice_is_a_name_if_it_is_declared(top, value, rolls):
    model = model_of(f'game "T"\n{top}\nstage a:\n  if {value} > 1: win a\n  lose b\n')
    assert bool(found(nodes.Dice | nodes.SizedDice, model.source.declarations)) == rolls


def test_every_keyword_that_is_not_reserved_can_name_a_stat():
    words = {word for word in grammar().terminals if word.isalpha()} - RESERVED
    for word in sorted(words):
        text = (
            f'stat {word} = 1\nstage a:\n  {word} += {word} - 1\n  if {word} > 2: say "{{{word}}}"'
        )
        assert [name.key for name in found(nodes.Name, read(text))].count(word) >= 5, word


@pytest.mark.parametrize(
    ("dice", "rows", "last"),
    [
        ("d100", ["01-80", "81-00"], (81, 100)),
        ("d%", ["01-99", "00"], (100, 100)),
        ("d%", ["10-100", "00-09"], (0, 9)),
        ("d100", ["1-100", "00"], (0, 0)),
        ("d10 - 1", ["1-9", "00"], (0, 0)),
    ],
)
def test_double_zero_is_a_hundred_on_percentile_dice(dice, rows, last):
    key = found(nodes.Range, read(f"table t = {dice}:\n  " + "\n  ".join(rows)))[-1]
    assert (key.low, key.high) == last


def test_full_width_punctuation_reads_as_plain_but_stays_in_text():
    wide = "stat 金 ＝ 3，4  ＃ 註\nstage 門：\n  ＞ 好：{if 金＞2：多｜少}\n"
    wide += '  if（金 ＞＝ 2）：金 ＋＝ 1；say "甲，乙"'
    plain = (
        'stat 金 = 3, 4\nstage 門:\n  > 好：{if 金>2:多|少}\n  if (金 >= 2): 金 += 1; say "甲，乙"'
    )
    assert read(wide) == read(plain)


@pytest.mark.parametrize(
    ("above", "below", "joined"),
    [
        ("看了看四周，", "沒有人。", "看了看四周，沒有人。"),
        ("ドアを*開け*", "ますか", "ドアを開けますか"),
        ("好。", "Ada來了", "好。Ada來了"),
        ("ภาษา", "ไทย", "ภาษาไทย"),
        ("문을", "엽니다", "문을 엽니다"),
        ("a door,", "a key", "a door, a key"),
    ],
)
def test_wrapped_prose_joins_as_its_script_does(above, below, joined):
    (prose,) = found(nodes.Prose, read(f"stage a:\n  > {above}\n  > {below}"))
    assert prose.text.plain == joined


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("stage a: x = 2d6r1", "`ro1` to reroll once, or `rr1`"),
        ("stage a: x = 3d6!", "as in `d6!3`"),
        ("stage a: x = 2d6dl2", "At least one die"),
        ("stage a: x = 2d6ro7", "no 7 to reroll"),
        ("after stage a: pass", "`before stage NEXT:`"),
        ("after hit: pass", "`after rule hit:`"),
        ("after rule hit(n): pass", "Leave the brackets out"),
        ('anytime "Pack":\n  "Eat"', "a name of its own"),
        ("stage a:\n  when x > 1: pass", "left margin"),
        ('stage a: let n = ask "How many?"', "which numbers"),
        ('stage a: x = 1 + ask "N?" in 1..3', "stands by itself"),
        ('stage a:\n  ask "Who?":\n    "me" -> a', "`else -> pecked`"),
        ('stage a:\n  ask "Who?":\n    me -> a\n    else', "answers in quotes"),
        ("stage a: x += 1 for 2 rounds", "`with skill += 2:`"),
        ('menu m:\n  "Go" if x cooldown 2', "right after the label"),
        ('menu m:\n  !bid n in 1..3 "Bid"', "`@`"),
        ('menu m:\n  @n in 3 "Bid"', "range of numbers"),
        ('menu m:\n  "Open" -> a\n    "Go back" -> b', "Line it up"),
        ('menu m:\n  "Open"\n    "Go back"', "Line it up"),
        ("table t = d2:\n  1 -> a\n    2 -> b", "Line it up"),
        ('game "T"\n override option hp = 3', "spaces in front"),
        ("stage a: if has 2 buns -> a", "`buns >= 2`"),
        ("stage a: if has no rope -> a", "`not has rope`"),
        ("stage a: go to gate", "`-> gate`"),
        ('stage a:\n  ask "Who?":\n    "me" or "I" -> a\n    else', "commas"),
        ("if hp <= 0: lose cold", "`when`"),
        ('stage a: x = ask "N?" from 1 to 3', "in 1..coins"),
        ("stat wits = 4d6 drop lowest", "`4d6dl1`"),
        ("item rake: price 6", "`skill = 6`"),
        ('menu m:\n  for thing in pack "Give"', "`@thing in pack"),
        ("stage a: lose any 1", "`drop any 1`"),
        ("stage a: drop 1 from pack", "`drop any 1 from pack`"),
        ("stage a: take rope", "`gain rope`"),
        ("stage a: > {A robin sings. | Rain.}", "`{one of:"),
        ("stage a: max(hp) += 2", "`full(stamina) += 2`"),
        ("stage a: fight goose", "`do fight(goose)`"),
        ("stage a: x -= 1 for 3 sections", "each `pass`"),
        ("stage a: draw weather", "`draw from weather`"),
        ('deck d:\n  2 "Rain"', "how many cards"),
        ("stage a:\n  for crab in crabs: pass", "`each crab in crabs:`"),
        ('stage a:\n  reads "Hello"', "under a `rule` line"),
        ("stage a: > {x: coin}", "`{coins: coin | coins}`"),
        ("stage a: > {one of: rain}", "two or more"),
        ("stat x = 1: price = 2", "no properties"),
        ("item rope: price 2", "`=`"),
        ("group kit: rope axe", "`,`"),
    ],
)
def test_a_slip_is_told_once_with_its_cure(text, words):
    (fault,) = parse(text, "game.gb").diagnostics
    assert words in f"{fault.message} {fault.hint}"


def test_an_empty_file_is_called_that():
    (fault,) = checked("\n# Nothing yet.\n").diagnostics
    assert fault.message == "This file is empty."


def test_every_kind_of_line_has_an_example_to_show():
    phrases = keywords().opening.all | keywords().declaring.all
    for rule, forms in [("declaration", DECLARATION_FORMS), ("statement", STATEMENT_FORMS)]:
        assert accepted([], rule) & {phrase.split()[0] for phrase in phrases} <= set(forms)
    assert set(grammar().blocks.values()) == {"statement", *BLOCK_FORMS}


@given(
    st.text('ab *{}|#"\\é', max_size=8),
    st.sampled_from(["", " ", "  "]),
    st.sampled_from(["a", "007", "12A", "if", "d6", "2d6", "p1", "_", "a b", "a # c"]),
)
def test_the_commonest_lines_are_read_as_the_grammar_would(words, gap, stage):
    text = f'stage a:\n  >{gap}{words}{gap}\n  choose:\n    "{words}"{gap}->{gap}{stage}{gap}'

    def outcome():
        parsed = parse(text, "game.gb")
        places = [node.span[1:] for node in tree.walk(*parsed.declarations)]
        return parsed.declarations, places, [fault.message for fault in parsed.diagnostics]

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parser, "common_line", lambda *_: None)
        assert outcome() == quick
