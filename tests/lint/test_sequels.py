"""A sequel is judged from a fresh start, and from what the first book can really hand on."""

import pytest

from gbdsl.check import load
from gbdsl.emit.python import game_class
from gbdsl.lint.paths import find_path
from gbdsl.lint.states import check_states
from gbdsl.program import lower
from gbdsl.runtime.replay import replay
from gbdsl.runtime.rules import PlayError

FIRST = """game "One"
stat gold = 0
stat calling in baker, diver
item sun
item moon
item star

stage shrine:
  gold = d6
  choose:
    "Sun": gain sun; calling = diver; win dawn
    "Moon": gain moon; win dawn
    "Star": gain star; gold = 50; lose lost
    "Stay" -> cellar

stage cellar:
  -> cellar_floor

stage cellar_floor:
  if gold > 9: win dawn
  -> cellar
"""
SECOND = """game "Two"
continues "one.gb": gold, calling, sun, moon, star
stat gold = 1
stat calling in cook, diver, baker
item sun
item moon
item star

stage quay:
  if calling == diver and gold == 6: gold = 1 / (gold - 6)
  choose:
    "Afresh" if not continued: end fresh
    "Sun" if has sun -> garden
    "Both" if has sun and has moon: end both
    "Star" if has star: end star
    "Rich" if gold > 6: end rich
    "Leave": win home

stage garden:
  win garden
"""


@pytest.fixture
def sequel(tmp_path):
    (tmp_path / "one.gb").write_text(FIRST)
    (tmp_path / "two.gb").write_text(SECOND)
    return load(tmp_path / "two.gb")


@pytest.mark.parametrize("lists", [True, False])
def test_only_what_no_start_allows_is_told_and_nothing_of_the_first_book(sequel, lists):
    found = check_states(sequel, 50_000, lists=lists).diagnostics
    assert [(each.line, each.code) for each in found] == [
        (10, "division-by-zero"),
        *((line, "never-offered") for line in (14, 15, 16)),
    ]


def test_a_playthrough_starts_from_what_was_handed_on(sequel):
    fault = check_states(sequel, 50_000).diagnostics[0]
    assert fault.witness[0] == "(from the first book): gold 6, calling diver, sun"
    assert fault.stage == "quay"
    with pytest.raises(PlayError, match="zero"):
        replay(game_class(lower(sequel)), fault.as_json()["replay"])


def test_a_path_may_need_the_first_book_unless_the_start_is_given(sequel):
    assert find_path(sequel, "garden").steps[1:] == ('quay: choose "Sun"', "garden")
    assert find_path(sequel, "garden", settings={"gold": "3"}).reachable is False
