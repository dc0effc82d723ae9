"""A rename with `was`, or an edit to a label, leaves alone all that a save goes by."""

import re

from helpers import checked

from gbdsl.program import lower

BOOK = """game "The Inn"
stat gold = 3

anytime pack:
  "Count your purse" once: gold += 1

deck news:
  1 card "A gift.": gold += 1

rule haggle:
  choose:
    "Haggle" cooldown 2: gold += 1
    "Pay"

stage inn:
  do haggle
  draw from news
  visit cellar
  pass
  choose:
    "Go down" once if visited cellar -> cellar
    "Leave": end done

stage cellar: go back
"""


def known_to_saves(text):
    program = lower(checked(text))
    own = [each.name for each in program.variables if ":" in each.name]
    resumed = [name for name, stage in program.stages.items() if stage.resumes]
    return own, resumed, [stage.logic for stage in program.stages.values()]


def renamed(text, old, new, was):
    text = re.sub(rf"\b{old}\b( was \w+)?", new, text)
    return re.sub(rf"^(\w+ {new})\b", rf"\1 was {was}", text, flags=re.MULTILINE)


def test_a_rename_changes_no_name_or_digest_in_a_save():
    text = BOOK
    for old in ("gold", "pack", "news", "haggle", "inn", "cellar"):
        text = renamed(text, old, f"{old}_2", old)
    text = renamed(text, "cellar_2", "vault", "cellar_2, cellar")

    assert known_to_saves(text) == known_to_saves(BOOK)
    assert lower(checked(text)).former_stages == {
        "inn": "inn_2",
        "cellar_2": "vault",
        "cellar": "vault",
    }


def test_a_rename_without_was_does():
    assert known_to_saves(BOOK.replace("cellar", "vault")) != known_to_saves(BOOK)


def test_new_words_change_nothing_in_a_save():
    assert known_to_saves(re.sub(r'"\w', '"Xx', BOOK)) == known_to_saves(BOOK)


def test_a_new_standing_rule_changes_the_logic_of_every_stage():
    before, after = (known_to_saves(BOOK + more)[2] for more in ("", "when gold > 9: win rich\n"))
    assert set(before).isdisjoint(after)
