import json
import re
import sys

import pytest
from click.testing import CliRunner
from helpers import model_of, run_gbdsl
from pytest import approx

from gbdsl.balance.measuring import Method
from gbdsl.balance.report import page_writer, report_on
from gbdsl.cli.walkthrough import command as walkthrough
from gbdsl.diagnostics import GameError

FORK = """game "Fork"
option sure = 90%
stage camp "The Camp":
  > Two words.
  choose:
    "Tea"
    "Cocoa"
  -> fork
stage fork "The Fork":
  choose:
    "High road":
      chance sure: win home
    "Low road":
      > Here are six more of them.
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

FEW = Method(games=4000)
SAMPLED = Method(games=4000, sample=True)


def answers(text, method=FEW, **more):
    return report_on(model_of(text), method=method, **more).as_json()


def options_of(menu):
    return {option["label"]: option for option in menu["options"]}


@pytest.fixture(scope="module")
def fork():
    return report_on(model_of(FORK), method=FEW)


def test_each_question_has_a_true_answer(fork):
    found = {card.name: (card.method, card.answer) for card in fork.cards}

    assert found["wins"] == (
        "exact",
        "Random play wins 60.0% of games. Best play wins 90.0% of games.",
    )
    assert found["skill"][1].startswith("Skill matters a lot. Best play wins 90.0%")
    assert found["endings"][1] == (
        "The commonest ending is “home” (60.0%), and the rarest is “lost” (40.0%)."
    )
    assert found["sweep"][1] == (
        "The chance to win goes from 45.0% when sure is 60% to 65.0% when it is 100%."
    )
    assert re.fullmatch(
        r"The choice in “The Fork \(section \d\)” matters most: with best play, “High road” beats "
        r"“Low road” by 60.0 points. “Tea” and “Cocoa” are the same. “Low road” is never better .*",
        found["choices"][1],
    )
    assert found["stages"][1] == "“The Camp (section 1)” is seen most, 1.00 times a game."


def test_words_and_turns_are_counted(fork):
    found = fork.as_json()

    assert found["length"]["best"]["words"]["mean"] == 2
    assert found["length"]["random"]["words"]["mean"] == approx(5, abs=0.2)
    assert found["length"]["random"]["turns"]["median"] == 2
    assert found["text_seen"]["words"] == 8
    assert found["text_seen"]["best"] == {"1": 0.25, "3": 0.25, "10": 0.25}
    assert found["text_seen"]["random"]["3"] == approx((2 + 6 * 7 / 8) / 8, abs=0.02)


def test_the_page_and_the_json_use_the_same_names(fork):
    page = page_writer(model_of(FORK))(fork)

    named = {
        name
        for name, part in fork.as_json().items()
        if isinstance(part, dict) and part.get("method")
    }
    assert set(re.findall(r'<section id="(\w+)"', page)) == named
    assert "Never reached with random play: “dream”" in page
    json.dumps(fork.as_json(), allow_nan=False)


CAVE = """game "Cave"
stat nerve "Nerve" = d2
stat shoe_size = d6
item rope "rope"
item feather "feather"
monster bat "the Bat": bite = 5
rule fight(enemy):
  if d10 <= enemy.bite - 2 * nerve: -> asleep
stage mouth "The Mouth":
  gain feather
  choose:
    "Take the rope": gain rope
    "Leave it"
  -> roost
stage roost:
  do fight(bat)
  -> drop
stage drop "The Drop":
  if has feather: say "It tickles."
  if has rope: win out
  chance 50%: win out
  -> asleep
stage asleep:
  > You nod off.
  lose asleep
"""


@pytest.fixture(scope="module")
def cave():
    return answers(CAVE, Method(games=20_000))


def test_deaths_go_by_the_fight_or_stage_and_not_by_the_shared_ending(cave):
    causes = {(each["fight"], each["stage"]): each["share"] for each in cave["deaths"]["random"]}

    assert causes == approx({("the Bat", "roost"): 0.2, (None, "drop"): 0.2}, abs=0.01)
    assert [each["fight"] for each in cave["deaths"]["best"]] == ["the Bat"]


def test_only_starting_stats_that_count_are_shown(cave):
    (name, rows), *others = cave["starting_stats"]["best"].items()

    assert (name, others) == ("nerve", [])
    assert {row["value"]: row["wins"] for row in rows} == approx({"1": 0.7, "2": 0.9}, abs=0.02)


def test_items_are_weighed_and_one_that_only_text_reads_never_matters(cave):
    rope, feather = cave["items"]["items"]

    assert (rope["verdict"], feather["verdict"]) == ("matters", "never matters")
    assert rope["random"]["worth"] == approx(0.2, abs=0.02)
    assert "“feather” never changes the odds" in cave["items"]["answer"]


def test_the_walkthrough_is_also_a_command(tmp_path, cave):
    (tmp_path / "cave.gb").write_text(CAVE)
    told = CliRunner().invoke(walkthrough, [str(tmp_path / "cave.gb")]).output

    assert [step["stage"] for step in cave["walkthrough"]["steps"]] == ["mouth", "roost", "drop"]
    assert "1. The Mouth (section 1)\n     Choose “Take the rope”.\n" in told


# Lunge is on offer only when things go well, so its plain mean is the higher.
FLATTERED = """game "Flattered"
players 2
stat edge = 0
stage bout:
  chance 50%: edge = 5
  choose:
    !jab @foe "Jab {foe}": edge += 3
    !hook @foe "Hook {foe}": edge += 3
    "Lunge for {edge + 2}" if edge > 0: edge += 2
  if d10 <= edge: win thrown
  lose thrown
"""


@pytest.mark.parametrize("method", [FEW, SAMPLED], ids=["exact", "sampled"])
def test_options_are_compared_only_where_both_are_offered(method):
    found = answers(FLATTERED, method)
    options = options_of(found["choices"]["best"][0])

    jab, lunge = options["Jab the foe"], options["Lunge for [edge + 2]"]
    assert (jab["verdict"], jab["same_as"], lunge["verdict"]) == (
        "best",
        ["Hook the foe"],
        "useless",
    )
    assert lunge["lead"] == approx(-0.1, abs=1e-9 if method is FEW else 0.02)
    assert found["choices"]["method"] == ("exact" if method is FEW else "sampled")


def test_the_first_mover_is_whoever_chooses_first():
    found = answers("""game "Toss"
players 2
stage toss:
  chance 50%: pass
  choose:
    "Lunge":
      chance 80%: win touch
    "Wait":
      chance 40%: win touch
  lose touch
""")

    assert found["wins"]["random"] == approx({"p1": 0.5, "p2": 0.5})
    assert found["first_mover"]["random"]["edge"] == approx(0.2, abs=0.05)
    assert found["first_mover"]["best"]["edge"] == approx(0.6, abs=0.05)
    assert found["skill"]["best"] == approx(0.6, abs=0.03)


def test_the_mix_of_a_secret_choice_is_shown():
    found = answers("""game "Penalty"
players 2
flag left
stage spot:
  choose secretly:
    "Left": left = true
    "Right": left = false
  if p1.left != p2.left: win goal
  if p1.left:
    chance 50%: win goal
  lose saved
""")

    mix = found["mixes"]["best"][0]["mix"]
    assert mix["p1"] == mix["p2"] == approx({"Left": 2 / 3, "Right": 1 / 3})
    assert "“Left” 67% and “Right” 33% of the time" in found["mixes"]["answer"]
    assert {each["verdict"] for each in found["choices"]["best"][0]["options"]} == {"close"}


def test_two_settings_make_a_heat_map():
    model = model_of(DUEL)
    report = report_on(model, vary={"p1.build": None, "p2.build": None}, method=FEW)
    found = report.as_json()

    assert found["wins"]["answer"] == "The sides are even: each wins 50.0% of games."
    assert "highest when p1.build is big (60.0%" in found["sweep"]["answer"]
    cells = re.findall(r">(\d0\.0)</text>", page_writer(model)(report))
    assert cells == ["50.0", "30.0", "70.0", "50.0"]


def test_a_game_that_never_ends_still_gets_a_report():
    found = answers('game "G"\nstage pit:\n  -> pit')

    assert found["endings"]["answer"] == "No game ever ends."
    assert found["stages"]["answer"] == "Play can go round “pit (section 1)” for ever."


def test_answers_own_up_to_ties_and_to_games_that_do_not_end():
    text = 'game "G"\nstage s:\n roll d3:\n  1: end a\n  2: end b\n  3 -> pit\nstage pit:\n -> pit'
    found = answers(text)

    assert found["wins"]["answer"] == "Nobody wins with random play."
    assert found["length"]["answer"].startswith(
        "Of the games that end, a typical one lasts 1 stage"
    )
    assert found["endings"]["answer"] == (
        "2 endings are equally likely, at 33.3% each. 33.3% of games never end."
    )


def test_a_play_error_stops_the_report():
    with pytest.raises(GameError) as refusal:
        answers('game "G"\nstage s:\n  if 6 / (d6 - 1) > 1: win a\n  lose b')

    assert [(d.code, d.line) for d in refusal.value.diagnostics] == [("division-by-zero", 3)]


def test_without_matplotlib_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)

    with pytest.raises(GameError) as refusal:
        page_writer(model_of(FORK))

    assert "pip install matplotlib" in refusal.value.diagnostics[0].hint


def test_the_page_stands_alone_and_an_authors_text_stays_text(tmp_path, browser):
    odd = "</svg><img src=x> $\\\\x$ 鍵"
    text = FORK
    for words in ("Fork", "The Fork", "High road"):
        text = text.replace(f'"{words}"', f'"{odd}"')
    (tmp_path / "fork.gb").write_text(text, "utf-8")
    flags = "-n", 2000, "--vary", "sure=10%,20%", "--json", "-o", "out"
    run = run_gbdsl("report", "fork.gb", *flags, cwd=tmp_path)
    shown = odd.replace("\\\\", "\\")
    assert (run.returncode, json.loads(run.stdout)["title"]) == (0, shown)

    page = browser.new_page(viewport={"width": 360, "height": 700})
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    address = (tmp_path / "out" / "fork_report.html").as_uri()
    page.goto(address)

    assert events == [address]
    assert page.locator("h1").inner_text().startswith(shown)
    assert shown in page.locator("#choices th").all_text_contents()
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
