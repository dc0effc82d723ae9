"""Small edits, stages between others, and the clashes that a joining file settles."""

from itertools import permutations

import pytest

from gbdsl.sources.gather import gather
from gbdsl.sources.reader import Reader
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, parse, tree

BASE = """\
game "Base"
id "base"
about "Story": > Two fighters.
stat class in tank, flyer
values by class in tank, flyer:
  power = 1, 0
  dodge = 0%, 10%
item axe: price = 3
item bow
group weapons: axe
monster wolf "the Wolf": skill = 6, stamina = 8
deck sky:
  2 cards "Rain."
table luck = d100:
  01-99 "Plain."
  00 "Superb."
menu doors:
  !left "Left"
  "Right"
rule hit(n) was strike:
  reads "Hit for {n}"
  outcomes "it lands"
  pass
stage hall:
  if true -> yard
  -> yard
stage yard: win out
"""


@pytest.fixture
def merge(tmp_path):
    """The last text is the main file. It extends all the others, which each extend the base."""

    def merge(*variants):
        *others, main = variants
        names = [f"v{at}.gb" for at in range(len(others))] or ["base.gb"]
        files = {
            name: f'extends "base.gb"\n{text}\n' for name, text in zip(names, others, strict=False)
        }
        files["base.gb"] = BASE
        files["main.gb"] = "".join(f'extends "{name}"\n' for name in names) + f'game "M"\n{main}\n'
        buffers = {tmp_path / name: text for name, text in files.items()}
        return gather(str(tmp_path / "main.gb"), Reader(buffers))

    return merge


def has(merged, text):
    assert merged.diagnostics == []
    wanted = parse(text, "wanted.gb").declarations
    return wanted and all(each in merged.declarations for each in wanted)


@pytest.mark.parametrize(
    ("edit", "result"),
    [
        ('change stat class:\n  add cook "Cook"', 'stat class in tank, flyer, cook "Cook"'),
        ('change stat class:\n  override tank "T"\n  remove flyer', 'stat class in tank "T"'),
        (
            "change values by class:\n  add cook: dodge = 5%, power = 2\n  remove tank",
            "values by class in flyer, cook:\n  power = 0, 2\n  dodge = 10%, 5%",
        ),
        (
            "change values by class:\n  override flyer: power = 4",
            "values by class in tank, flyer:\n  power = 1, 4\n  dodge = 0%, 10%",
        ),
        (
            "change monster wolf:\n  override skill = 8\n  add luck = 1",
            'monster wolf "the Wolf": skill = 8, stamina = 8, luck = 1',
        ),
        ("change item axe:\n  remove price\n  add bonus = 1", "item axe: bonus = 1"),
        ("change group weapons:\n  add bow\n  remove axe", "group weapons: bow"),
        ('change deck sky:\n  add 1 card "Fog."\n  remove "Rain."', 'deck sky:\n  1 card "Fog."'),
        (
            'change table luck:\n  override roll d101\n  add 101 "More."\n  override 00 "Fine."',
            'table luck = d101:\n  1-99 "Plain."\n  100 "Fine."\n  101 "More."',
        ),
        (
            'change menu doors:\n  remove !left\n  add hidden "Trick" -> 15',
            'menu doors:\n  "Right"\n  hidden "Trick" -> 15',
        ),
        ('override about "Story" as "Teams": > Four.', 'about "Teams": > Four.'),
        (
            "override rule hit(n) was blow: stop",
            'rule hit(n) was blow, strike:\n  reads "Hit for {n}"\n  outcomes "it lands"\n  stop',
        ),
        ("override rule hit(n): return true", "rule hit(n) was strike: return true"),
    ],
)
def test_a_small_edit_gives_what_retyping_would(merge, edit, result):
    assert has(merge(edit), result)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("change stat class:\n  add tank", "`override` in place of `add`"),
        ("change monster wolf:\n  override skil = 1", "Did you mean `skill`?"),
        ("change values by class:\n  add cook: power = 1", "no value for `dodge`"),
        ("change values by class:\n  override tank: speed = 1", "`power` and `dodge`"),
        ("change values by clas:\n  remove tank", "Did you mean `class`?"),
        ("change group weapons:\n  remove axe", "no member at all"),
        ("change menu doors:\n  override roll d6", "no table"),
        ("stage tea between yard and hall: -> hall", "no jump to `hall`"),
        ("stage tea between hal and yard: -> yard", "Did you mean `hall`?"),
        ('remove about "Stori"', "Did you mean `Story`?"),
    ],
)
def test_a_wrong_edit_is_told_with_its_cure(merge, edit, words):
    (fault,) = merge(edit).diagnostics
    assert fault.code == "bad-variant" and words in f"{fault.message} {fault.hint}"


def test_stages_in_one_gap_follow_each_other_even_after_an_override(merge):
    merged = merge(
        "stage tea between hall and yard: -> yard",
        "stage cake between hall and yard: -> yard",
        "override stage hall:\n  chance 50% -> yard\n  -> yard",
    )
    jumps = {
        stage.name.key: [go.stage.key for go in tree.walk(stage) if isinstance(go, nodes.GoTo)]
        for stage in merged.declarations
        if isinstance(stage, decl.Stage)
    }
    assert jumps == {"hall": ["tea", "tea"], "tea": ["cake"], "cake": ["yard"], "yard": []}


def test_hooks_keep_the_order_of_their_files_and_go_with_a_removed_rule(merge):
    def hooks(last):
        merged = merge("after rule hit: x = 1", "after rule hit: x = 2", last)
        return [
            each.body[0].value.value for each in merged.declarations if isinstance(each, decl.Hook)
        ]

    assert hooks("after rule hit: x = 3\noverride rule hit(n): pass") == [1, 2, 3]
    assert hooks("remove rule hit") == []


def test_a_hook_follows_a_parameter_that_another_variant_renames(merge):
    hook = "after rule hit:\n  wolf.n -= {0}\n  if {0} > 3 -> n\n  lose n"
    override = "override rule hit(size): pass"
    assert has(merge(hook.format("n"), override, ""), hook.format("size"))
    assert has(merge(override, hook.format("n"), ""), hook.format("size"))
    assert has(merge(override, hook.format("size")), hook.format("size"))
    assert has(merge(hook.format("n"), "override rule hit(far, n): pass", ""), hook.format("n"))


def test_a_hook_goes_with_a_rule_that_another_variant_removes(merge):
    for variants in permutations(["after rule hit: pass", "remove rule hit"]):
        merged = merge(*variants, "")
        assert merged.diagnostics == []
        assert not any(isinstance(each, decl.Hook) for each in merged.declarations)


def test_turning_to_a_plain_number_is_a_jump_that_a_stage_can_stand_in(merge):
    merged = merge("stage 4: turn to 5\nstage 5: win out", "stage tea between 4 and 5: -> 5")
    assert has(merged, "stage 4: -> tea")


def test_stages_share_a_gap_though_one_goes_on_by_a_stage_of_its_own(merge):
    merged = merge(
        "stage tea between hall and yard: -> cake\nstage cake: -> yard",
        "stage nap between hall and yard: -> yard",
        "stage song between hall and yard: -> yard",
    )
    assert merged.diagnostics == []
    stages = [each for each in merged.declarations if isinstance(each, decl.Stage)]
    leads_to = {each.name.key: each.body[-1] for each in stages}
    way = ["hall"]
    while way[-1] != "yard":
        way.append(leads_to[way[-1]].stage.key)
    assert way == ["hall", "song", "nap", "tea", "cake", "yard"]


DOORS = "change menu doors:\n  "


@pytest.mark.parametrize(
    ("one", "two", "ruling", "result"),
    [
        ("override item bow = 1", "override item bow = 2", "override item bow = 3", "item bow = 3"),
        ("remove item bow", "override item bow = 2", "override item bow = 3", "item bow = 3"),
        ("override item bow = 1", "remove item bow", "remove item bow\nflag bow", "flag bow"),
        (
            DOORS + 'add !up "A"',
            DOORS + 'add !up "B"',
            DOORS + 'override !up "C"',
            'menu doors:\n  !left "Left"\n  "Right"\n  !up "C"',
        ),
        (
            DOORS + "remove !left",
            DOORS + 'override !left "B"',
            DOORS + 'override !left "C"',
            'menu doors:\n  "Right"\n  !left "C"',
        ),
        (
            DOORS + "remove !left",
            'override menu doors:\n  "B"',
            'override menu doors:\n  "C"',
            'menu doors:\n  "C"',
        ),
    ],
)
def test_the_file_that_joins_two_variants_settles_their_clash(merge, one, two, ruling, result):
    for unrelated in ("", DOORS + 'add "New"'):
        assert [fault.code for fault in merge(one, two, unrelated).diagnostics] == ["variant-clash"]
    assert has(merge(one, two, ruling), result)


def test_a_name_that_both_variants_declare_is_settled_by_an_override(merge):
    merged = merge("stat fury = 1", "stat fury = 2", "override stat fury = 3")
    assert [each.span.text for each in merged.declarations if "fury" in each.span.text] == [
        "stat fury = 3"
    ]


def test_of_two_variants_that_replace_one_about_text_the_last_wins(merge):
    merged = merge('override about "Story": > One.', 'override about "Story": > Two.', "")
    assert has(merged, 'about "Story": > Two.')


def test_two_variants_may_remove_the_same_thing(merge):
    assert merge("remove item bow", "remove item bow", "").diagnostics == []


def test_the_base_of_stacked_variants_is_the_one_that_they_share(merge):
    merged = merge("override item bow = 1", "flag dazed", "")
    assert has(merged.base, 'game "Base"\nitem bow\nid "base"')
    assert not has(merged, 'id "base"')


def test_a_variant_with_no_title_is_told_to_name_itself(tmp_path):
    file = tmp_path / "mine.gb"
    (fault,) = gather(str(file), Reader({file: "extends pig\n"})).diagnostics
    assert (fault.code, fault.severity) == ("missing-title", "warning")
    assert 'game "' in fault.hint
