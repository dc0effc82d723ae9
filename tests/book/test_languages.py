"""The library in the book's language, and wording files of earlier releases."""

import pytest
from helpers import model_of
from printed import Page, page_of

from gbdsl.book import render_book
from gbdsl.check import load_playable
from gbdsl.check.translation import as_typed, names_of, shipped_texts
from gbdsl.sources.bundled import library
from gbdsl.syntax import nodes, parse, tree

RAT = """game "Der Leuchtturm"
language "de"
include skill_combat
monster rat "die Ratte": skill = 5, stamina = 4
stage a:
  do fight(rat)
  -> b
stage b: win w
"""


def texts_in(parts):
    if any(isinstance(part, str) and part.strip() for part in parts):
        yield "".join(map(as_typed, parts)).strip()
    for part in parts:
        if isinstance(part, nodes.TextIf):
            yield from (*texts_in(part.then), *texts_in(part.otherwise))


@pytest.mark.parametrize("name", library())
def test_all_of_the_library_is_in_german(name):
    path = library()[name]
    english = set()
    inside = list(tree.walk(*parse(path.read_text(), path.name).declarations))
    counts = [node for node in inside if isinstance(node, nodes.Counted)]
    for node in [each for each in inside if not any(each in (c.one, c.many) for c in counts)]:
        english.update(each.key for each in names_of(node))
        english.update(texts_in(node.parts) if isinstance(node, nodes.Text) else ())
    assert english - set(shipped_texts(path, "de")) == set()


def test_a_german_book_has_no_english_from_the_library():
    page = page_of(RAT)
    assert page.lines("section-1")[1:] == [
        "Die Ratte Geschick 5, Ausdauer 4",
        "Kämpfe. Wenn du gewinnst, lies weiter bei 2.",
    ]
    assert "Wenn du Pech hast, verliere 3 Ausdauer." in page.text("rule-fight_round")
    assert "Sonst: du hast Pech." in page.text("rule-lucky")
    for word in ("Skill", "Stamina", "Luck", "opponent", "attack", "you"):
        assert word not in page.text()


def test_the_words_of_a_count_are_translated_with_their_text():
    source = RAT.replace("skill_combat", "skill_skirmish")
    page = page_of(source.replace("do fight(rat)", "if fight_then_flee(rat, 2): win x"))
    assert "Kämpfe, mit Fluchtweg nach 2 Runden." in page.text("section-1")
    assert "{" not in page.text()


def test_an_authors_own_label_is_not_translated():
    model = model_of(f'{RAT}override stat skill "Skill" = 7\noverride stat luck = 7\n')
    assert [model.label(model.names[key]) for key in ("skill", "luck")] == ["Skill", "Glück"]


def book_with(wording, tmp_path):
    (tmp_path / "mine.toml").write_text(wording)
    (tmp_path / "game.gb").write_text(RAT.replace('"de"', '"fr"\nwording "mine.toml"'))
    return Page(render_book(load_playable(tmp_path / "game.gb"), "html"))


def test_an_author_can_translate_the_library(tmp_path):
    page = book_with(
        '[library]\nStamina = "Endurance"\n"Fight {opponent}" = "Combats {opponent}"\n', tmp_path
    )
    assert "Skill 5, Endurance 4\nCombats die Ratte." in page.text("section-1")


def test_a_wording_file_of_the_first_release_still_serves(tmp_path):
    page = book_with(
        '[book]\nhow_ending = "Fini."\nattempt = "{throw}"\nsubtract = "ôte {value} à {place}"\n',
        tmp_path,
    )
    assert "ôte 2 à the opponent’s Stamina" in page.text("rule-fight_round")
