import html
import re
import sys

import pytest
from helpers import model_of, program_of, run_gbdsl
from pytest import approx

from gbdsl.analysis.solve.choices import choice_worths
from gbdsl.balance.measuring import Method
from gbdsl.balance.picks import sampled_worths
from gbdsl.balance.report import balance_report
from gbdsl.diagnostics import GameError
from gbdsl.program import settings_for

FORK = """game "Fork"
option sure = 90%
stage camp "The Camp":
  choose:
    "Tea"
    "Cocoa"
  -> fork
stage fork "The Fork":
  choose:
    "High road":
      chance sure: win home
    "Low road":
      chance 30%: win home
  lose lost
stage attic:
  end dream
"""

DUEL = """game "Duel"
players 2
stat build in small, big
stage bout:
  let edge = 0
  if p1.build == big: edge += 2
  if p2.build == big: edge -= 2
  if d10 <= 5 + edge: win thrown
  lose thrown
"""

FEW = Method(games=5000)


def cards_of(page):
    """Each card's way of measuring and headline, by its topic."""
    pattern = r'"topic"><span>(.*?)</span>.*?"method[^>]*>(.*?)<.*?<h2>(.*?)</h2>'
    found = re.findall(pattern, page, re.DOTALL)
    return {topic: (method, html.unescape(headline)) for topic, method, headline in found}


def test_each_chart_has_a_true_headline():
    page = balance_report(model_of(FORK), method=FEW)

    assert cards_of(page) == {
        "Who wins": ("exact", "Random play wins 60.0% of games. Best play wins 90.0%."),
        "Endings": (
            "exact",
            "The commonest ending is “home” (60.0%), and the rarest is “lost” (40.0%).",
        ),
        "Length": ("sampled", "A typical game lasts 2 stages."),
        "Changing sure": (
            "exact",
            "The chance to win goes from 45.0% when sure is 60% to 65.0% when it is 100%.",
        ),
        "Choices that matter": (
            "exact",
            "The choice in “The Fork” matters most: "
            "the best pick beats the worst by 60.0 points on average.",
        ),
        "Stages": ("exact", "“The Camp” is seen most, 1.00 times a game."),
    }
    assert page.count("<svg") == 6
    assert "Never reached with random play: “dream”" in page
    assert "Never reached with random play: “attic”" in page


def test_a_game_past_the_budget_is_sampled_throughout():
    cards = cards_of(balance_report(model_of(FORK), method=Method(max_states=2, games=5000)))

    assert {method for method, _ in cards.values()} == {"sampled"}
    assert re.search(r"“High road” wins (89|90)\.\d%", cards["Choices that matter"][1])


def test_two_settings_make_a_heat_map():
    page = balance_report(model_of(DUEL), vary={"p1.build": None, "p2.build": None}, method=FEW)
    cards = cards_of(page)

    assert cards["Who wins"][1] == "The sides are even: each wins 50.0% of games."
    assert "highest when p1.build is big (60.0%" in cards["Changing p1.build and p2.build"][1]
    assert re.findall(r">(\d0\.0)</text>", page) == ["50.0", "30.0", "70.0", "50.0"]


def test_a_game_that_never_ends_still_gets_a_report():
    cards = cards_of(balance_report(model_of('game "G"\nstage pit:\n  -> pit'), method=FEW))

    assert cards["Endings"][1] == "No game ever ends."
    assert cards["Stages"][1] == "Play can go round “pit” for ever."


def test_headlines_own_up_to_ties_and_to_games_that_do_not_end():
    text = 'game "G"\nstage s:\n roll d3:\n  1: end a\n  2: end b\n  3 -> pit\nstage pit:\n -> pit'
    cards = cards_of(balance_report(model_of(text), method=FEW))

    assert cards["Who wins"][1] == "Nobody wins with random play."
    assert cards["Length"][1] == "Of the games that end, a typical one lasts 1 stage."
    assert cards["Endings"][1] == (
        "2 endings are equally likely, at 33.3% each. 33.3% of games never end."
    )


def test_a_play_error_stops_the_report():
    model = model_of('game "G"\nstage s:\n  if 6 / (d6 - 1) > 1: win a\n  lose b')

    with pytest.raises(GameError) as refusal:
        balance_report(model, method=FEW)

    assert [(d.code, d.line) for d in refusal.value.diagnostics] == [("division-by-zero", 3)]


TEAMS = """game "Teams"
players 4
teams of 2
stat edge = 0
stage bout:
  p2 chooses:
    "Brace": p1.edge += 2
    "Trip": p1.edge -= 1
  do reply
  roll d10 + p1.edge:
    5 or less: p4 wins far
    6-8: p1 wins near
    9+: end draw
rule reply:
  repeat 1:
    p3 chooses:
      "Push": p1.edge -= 2
      "Wait"
"""


def test_sampled_picks_agree_with_exact_ones():
    program = program_of(TEAMS)
    game = (program, settings_for(program, {}), program.start)

    def chances(worths):
        return {each.label: each.win_chance for worth in worths for each in worth.options}

    exact = chances(choice_worths(*game))
    assert len(exact) == 4
    assert chances(sampled_worths(*game, Method())) == approx(exact, abs=0.01)


def test_without_matplotlib_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)

    with pytest.raises(GameError) as refusal:
        balance_report(model_of(FORK))

    assert "pip install matplotlib" in refusal.value.diagnostics[0].hint


def test_the_page_stands_alone_and_an_authors_text_stays_text(tmp_path, browser):
    odd = "</svg><img src=x> $\\\\x$ 鍵"
    text = FORK
    for words in ("Fork", "The Fork", "High road"):
        text = text.replace(f'"{words}"', f'"{odd}"')
    (tmp_path / "fork.gb").write_text(text, "utf-8")
    run = run_gbdsl("report", "fork.gb", "-n", 2000, "--vary", "sure=10%,20%", cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "")

    page = browser.new_page(viewport={"width": 360, "height": 700})
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    address = (tmp_path / "generated" / "fork_report.html").as_uri()
    page.goto(address)

    shown = odd.replace("\\\\", "\\")
    assert events == [address]
    assert page.locator("h1").inner_text().startswith(shown)
    assert page.locator("svg text").all_text_contents().count(shown) == 2
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
