import re
from xml.etree import ElementTree

import networkx
import pytest
from helpers import GAMES, checked, run_gbdsl
from random_games import random_game

from gbdsl.analysis.simulate import simulate
from gbdsl.check import load
from gbdsl.check.numbers import section_numbers
from gbdsl.diagnostics import GameError
from gbdsl.lint import lint_model
from gbdsl.maps import stage_map, svg
from gbdsl.program import lower, settings_for

SVG = "{http://www.w3.org/2000/svg}"
ENDS = "\nstage a: win one\nstage b: win two\n"


def arrows(model):
    """Each arrow of the DOT map, by its two ends."""
    pattern = r'"(.*?)" -> "(.*?)" \[(?:label="(.*)", font)?color'
    return {
        (source, target): " ".join(label.replace("\\l", " ").split())
        for source, target, label in re.findall(pattern, stage_map(model, "dot"))
    }


def out_of_start(text):
    found = arrows(checked('game "G"\nstat n = 0\n' + text + ENDS))
    return {target: label for (source, target), label in found.items() if source == "stage s"}


def drawn(picture, kind):
    """The words on each node or edge of an SVG map."""
    groups = ElementTree.fromstring(picture).iter(f"{SVG}g")
    return {
        group.findtext(f"{SVG}title"): " ".join(
            " ".join(text.text for text in group.iter(f"{SVG}text")).split()
        )
        for group in groups
        if kind in group.get("class", "").split()
    }


@pytest.mark.parametrize(
    "text, to_a, to_b",
    [
        ("stage s:\n roll d6:\n  1, 4 -> a\n  2 -> a\n  3, 5+ -> b", "d6: 1–2, 4", "d6: 3, 5+"),
        ("stage s:\n roll d6:\n  1 -> a\n  2-5: n = 1\n  6: reroll\n -> b", "d6: 1", "d6: 2–5"),
        ("stage s:\n roll 2dF:\n  -2..-1 -> a\n  else -> b", "2dF: -2 to -1", "2dF: else"),
        ('stage s:\n choose:\n  "Up" -> a\n  "Down": n = 1\n -> b', "Up", "Down"),
        ('stage s:\n choose:\n  "Up" -> a\n  "On" -> a\n  "No" -> b', "Up or On", "No"),
        ("stage s:\n if n > 1 -> a\n -> b", "if n > 1", "otherwise"),
        ("stage s:\n if n > 5 -> b\n if n > 1 -> a\n -> b", "if n > 1", "otherwise"),
        ("stage s:\n chance 1 in 6:\n  -> a\n else:\n  -> b", "chance 1 in 6", "otherwise"),
        (
            'stage s:\n choose:\n  "Leap":\n   roll d4:\n    1 -> a\n    2-4 -> b',
            "Leap › d4: 1",
            "Leap › d4: 2–4",
        ),
        ("stage s:\n roll on t\n -> b\ntable t = d4:\n 1-3 -> a\n 4: n = 1", "d4: 1–3", "d4: 4"),
        ('stage s:\n choose from m\nmenu m:\n "Up" -> a\n "Down" -> b', "Up", "Down"),
        ('stage s:\n do r\n -> b\nrule r "Peril":\n do q\nrule q:\n if d6 > 3 -> a', "Peril", ""),
        ("stage s:\n n = r(2)\n -> b\nrule r(x):\n if d6 > x -> a\n return 1", "r", ""),
        (
            "players 2\nstage s:\n contest d6:\n  winner -> a\n  tie -> b",
            "d6: a winner",
            "d6: a tie",
        ),
        (
            'stage s:\n choose:\n  "Up" once if n < 2 -> a\n  "Down" -> b',
            "Up [once, if n < 2]",
            "Down",
        ),
        (
            'stage s:\n ask "Who?":\n  "owl", 3 -> a\n  else -> b',
            "the answer owl or 3",
            "a wrong answer",
        ),
        (
            'stage s:\n draw from d\n -> b\ndeck d:\n 1 card "Ace" -> a\n 2 cards "Two"',
            "draw from d: Ace",
            "draw from d: Two",
        ),
        ("stage s:\n -> b\nbefore stage s:\n if n > 1 -> a", "if n > 1", "otherwise"),
        ("stage s:\n do r\n -> b\nrule r: n += d2\nafter rule r:\n if n > 1 -> a", "r", ""),
        ("stage s:\n with n += 1:\n  if n > d4 -> a\n -> b", "if n > d4", "otherwise"),
    ],
)
def test_an_arrow_says_what_leads_along_it(text, to_a, to_b):
    assert out_of_start(text) == {"stage a": to_a, "stage b": to_b}


def test_turn_to_leads_to_each_section_that_it_may_name():
    found = out_of_start("stage s:\n turn to d2 + 6\nstage 7:\n -> a\nstage 8:\n -> b")

    assert found == {"stage 7": "turn to d2 + 6", "stage 8": "turn to d2 + 6"}


def test_a_visit_comes_back_and_standing_rules_are_drawn_once():
    model = checked(
        'game "G"\nstat n = 3\nwhen n <= 0: lose spent\nwhen n > 5: n = 5\n'
        'anytime pack "Pack":\n "Give up" -> home\n'
        'stage s:\n visit shed\n n -= d6\n choose:\n  "On" -> home\n'
        "stage shed: go back\nstage home: win rest"
    )

    assert arrows(model) == {
        ("stage s", "stage shed"): "visit",
        ("stage s", "stage home"): "On",
        ("stage shed", "back again after shed"): "",
        ("stage home", "win rest"): "",
        ("standing 1", "lose spent"): "",
        ("standing 3", "stage home"): "Give up",
    }
    boxes = drawn(stage_map(model, "svg"), "node")
    assert (boxes["standing 1"], boxes["standing 3"]) == ("when n <= 0", "at any time: Pack")


def test_no_arrow_leaves_from_below_a_rule_that_always_jumps():
    assert list(out_of_start("stage s:\n do r\n -> b\nrule r:\n -> a")) == ["stage a"]


def test_rules_that_each_call_the_next_twice_are_followed_once():
    rules = "".join(f"rule r{n}:\n do r{n + 1}\n do r{n + 1}\n" for n in range(40))
    text = f"stage s:\n do r0\n -> b\n{rules}rule r40:\n if d6 == 1 -> a"

    assert set(out_of_start(text)) == {"stage a", "stage b"}


@pytest.mark.parametrize("seed", range(8))
def test_the_arrows_lead_wherever_real_play_goes(seed):
    model = checked(random_game(seed))
    program = lower(model)
    played = simulate(program, settings_for(program, {}), program.start, games=20, seed=seed)
    reached = networkx.descendants(networkx.DiGraph(list(arrows(model))), f"stage {model.start}")
    places = [key.split() for key in (f"stage {model.start}", *reached)]

    stages = {name for name, mean in played.visits.items() if mean != 0}
    endings = {name for name, share in played.endings.items() if share}
    assert stages <= {name for kind, name, *_ in places if kind == "stage"}
    assert endings <= {name for kind, name, *_ in places if kind != "stage"}


FAULTY = """game "Faults"
stat n = 0
stage hall:
  roll d4:
    1 -> pit
    2 -> ledge
    3: win out
    4: lose eaten
stage pit:
  -> pit
stage ledge:
  if n == 1: end dream
stage attic:
  end dust
"""


def test_the_start_the_endings_and_the_faults_are_named_in_words():
    model = checked(FAULTY)
    boxes = drawn(stage_map(model, "svg", diagnostics=lint_model(model).diagnostics), "node")
    numbers = section_numbers(model)

    assert boxes == {
        "stage hall": "hall §1 · start",
        "stage pit": f"pit §{numbers['pit']} · trap",
        "stage ledge": f"ledge §{numbers['ledge']} · dead end",
        "stage attic": f"attic §{numbers['attic']} · unreachable",
        "win out": "out win",
        "lose eaten": "eaten lose",
        "end dust": "dust no winner · unreachable",
        "end dream": "dream no winner · unreachable",
    }


def marked(text):
    """What is said of each stage that is marked as a place where play can stop."""
    model = checked(f'game "G"\nstat n = d6\nstage s:\n chance 50%:\n  -> a\n -> b\n{text}')
    found = lint_model(model).diagnostics
    pattern = r'"stage (\w+)" \[label=".* · (.*?)", .*fillcolor="#fee2e2"'
    return dict(re.findall(pattern, stage_map(model, "dot", diagnostics=found)))


@pytest.mark.parametrize(
    "line, declared, words",
    [
        ("choose from m", 'menu m:\n "Buy" if n > 3: n = 0', "no choice"),
        ("do r", "rule r:\n do q\nrule q:\n n = 6 / (n - 1)", "division by zero"),
        ("n = v", "value v = 6 / (n - 1)", "division by zero"),
        ("roll on t", "table t = n + d2:\n 2-6: n = 1", "missing row"),
        ("look up n:\n  1-5: n = 1", "", "missing row"),
        ("turn to n", "stage 1: win three", "no stage"),
        ("pass to boss", "role boss", "no player"),
    ],
)
def test_the_stage_of_every_error_is_marked(line, declared, words):
    assert marked(f"stage a:\n {line}\n win one\nstage b: win two\n{declared}") == {"a": words}


def test_an_error_in_a_shared_rule_is_marked_only_where_play_meets_it():
    text = "stage a:\n do r(2)\n win one\nstage b:\n do r(n - 1)\n win two\nrule r(x): n = 6 / x"

    assert marked(text) == {"b": "division by zero"}


def test_a_suspicion_that_lint_has_dropped_is_not_marked():
    assert marked("stage a:\n if n < 7: win one\nstage b: win two") == {}


def test_section_numbers_are_those_that_the_book_keeps(tmp_path):
    (tmp_path / "g.gb").write_text('game "G"\nstage s:\n -> a\nstage a:\n -> 7\nstage 7: win w')
    numbers = '{"format": "gbdsl section numbers", "version": 1, "sections": {"a": 42}}'
    (tmp_path / "g.numbers.json").write_text(numbers)

    boxes = drawn(stage_map(load(tmp_path / "g.gb"), "svg"), "node")

    assert (boxes["stage a"], boxes["stage 7"]) == ("a §42", "7")


ODD_TEXTS = ['a"b\\N\\', "</svg><b>&amp;", "]|%%{x}`$$#1;", "--> end", "鍵 ключ"]


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_an_authors_text_stays_text(text):
    quoted = '"' + re.sub(r'([\\"{}])', r"\\\1", text) + '"'
    model = checked(f"game {quoted}\nstage node {quoted}:\n choose:\n  {quoted}: win graph")

    picture = stage_map(model, "svg")
    assert drawn(picture, "node")["stage node"] == f"{text} §1 · node · start"
    assert list(drawn(picture, "edge").values()) == [text]

    (label,) = re.findall(r'n0 -->\|"([^"<>`|%$]*)"\| n1\n', stage_map(model, "mermaid"))
    assert re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label) == text


def test_a_long_book_keeps_its_endings_and_its_hub_near_at_hand():
    sections = "".join(
        f"stage s{n}:\n roll d3:\n  1: lose fell\n  2 -> hub\n  3 -> s{n + 1}\n" for n in range(30)
    )
    found = arrows(checked(f'game "G"\n{sections}stage s30: win top\nstage hub: end rest'))
    targets = [target for _, target in found]

    assert len({target for target in targets if target.startswith("lose fell")}) == 30
    assert len({target for target in targets if target.startswith("stage hub")}) == 30
    assert targets.count("stage hub") == 1


def test_a_very_long_book_is_cut_into_parts_and_loses_no_arrow():
    leads = {n: {n + 1, n * 37 % 200} for n in range(200)}
    sections = "".join(
        f"stage s{n}:\n choose:\n" + "".join(f'  "{n} to {to}" -> s{to}\n' for to in targets)
        for n, targets in leads.items()
    )
    picture = stage_map(checked(f'game "G"\n{sections}stage s200: win top'), "svg")
    boxes = drawn(picture, "node")
    found = {
        label: re.search(r"s(\d+)", boxes[ends.split("->")[1]])[1]
        for ends, label in drawn(picture, "edge").items()
        if label
    }

    assert found == {f"{n} to {to}": str(to) for n, targets in leads.items() for to in targets}
    assert picture.count('class="cluster"') == 5


def test_the_solo_book_is_drawn_whole_and_by_chapter():
    model = load(GAMES / "thirteenth_hour.gb")
    picture = stage_map(model, "svg")

    assert {f"stage {name}" for name in model.stages} <= set(drawn(picture, "node"))
    assert ">town</text>" in picture and ">palace</text>" in picture


def test_a_layout_that_runs_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(svg, "FUEL", 100_000)

    with pytest.raises(GameError) as refusal:
        stage_map(checked(FAULTY), "svg")

    assert refusal.value.diagnostics[0].code == "too-large"


def test_the_command_says_when_it_could_not_look_everywhere(tmp_path):
    run = run_gbdsl("map", "pig", "-t", "dot", "-o", "-", "--max-states", 1, cwd=tmp_path)

    assert run.stdout.startswith("digraph")
    assert "a fault may be unmarked" in run.stderr


def test_the_command_picks_the_format_by_the_suffix(tmp_path):
    (tmp_path / "faults.gb").write_text(FAULTY)

    assert run_gbdsl("map", "faults.gb", "-o", "m.mmd", cwd=tmp_path).returncode == 0
    assert 'trap#41;"):::trapBox' in (tmp_path / "m.mmd").read_text("utf-8")


@pytest.mark.parametrize(
    "text, arguments, status, words",
    [
        (FAULTY, ["-o", "m.png"], 2, ".svg, .dot or .mmd"),
        (FAULTY, ["-t", "dot", "-o", "g.gb"], 2, "taken for a game"),
        ('game "G"\nstage s:\n  -> nowhere\n', [], 1, "unknown-stage"),
    ],
)
def test_the_command_writes_nothing_for_bad_input(tmp_path, text, arguments, status, words):
    (tmp_path / "g.gb").write_text(text)
    run = run_gbdsl("map", "g.gb", "--quick", *arguments, cwd=tmp_path)

    assert (run.returncode, words in run.stderr) == (status, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
