"""The chat bot in the manual runs a whole match."""

import re
import sys
from functools import partial
from types import ModuleType

from helpers import ROOT

from gbdsl.check import load_playable
from gbdsl.emit.python import python_module
from gbdsl.program import lower


def test_two_people_can_fight_a_match_through_it(monkeypatch):
    module = ModuleType("ring_fight")
    exec(python_module(lower(load_playable("ring_fight"))), vars(module))
    monkeypatch.setitem(sys.modules, "ring_fight", module)
    monkeypatch.setattr(module.os, "urandom", bytes)
    manual = (ROOT / "docs" / "module.md").read_text(encoding="utf-8")
    bot = {}
    exec(re.search(r"## A chat bot.*?```python\n(.*?)```", manual, re.DOTALL)[1], bot)
    match = bot["begin"]("11", "22")
    say, people = partial(bot["answer"], match), {"Player 1": "11", "Player 2": "22"}

    assert say("p1", "!punch") is None
    assert "switched off" in say("11", "!set 1 <@22>")
    assert "@everyone" not in say("11", "!punch @@everyone") + say("22", "!punch @x @everyone")
    reply = say("11", "!roll d6")
    while "The end." not in reply:
        name, move = re.search(r"(Player \d): (!\w+)[^\n]*\Z", reply).groups()
        (other,) = set(people.values()) - {people[name]}
        assert "not your turn" in say(other, move)
        reply = say(people[name], f"{move} <@{other}>")
    assert re.search(r"Player \d wins!\Z", reply)
