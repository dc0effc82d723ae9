"""Exact odds of games whose answers are known in closed form."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from helpers import GAMES, program_of

from gbdsl.analysis.execute import explorer
from gbdsl.analysis.execute.state_graph import explore
from gbdsl.analysis.simulate import simulate
from gbdsl.analysis.solve import graph_solver, large_components
from gbdsl.analysis.solve.odds import exact_odds
from gbdsl.diagnostics import GameError
from gbdsl.program import settings_for


def game_of(text, **options):
    program = program_of(text if "game " in text else f'game "Test"\n{text}')
    return program, settings_for(program, options), program.start


def odds_of(text, policy="random", **options):
    return exact_odds(*game_of(text, **options), policy=policy)


def refusal(text, **more):
    with pytest.raises(GameError) as caught:
        exact_odds(*game_of(text), **more)
    return caught.value.diagnostics[0]


def assert_wins(odds, chance, bound=1e-9):
    assert abs(Fraction(odds.wins["p1"]) - chance) <= odds.error_bound <= bound


def test_craps():
    assert_wins(odds_of((GAMES / "craps.gb").read_text()), Fraction(244, 495))


def test_many_threads_at_once():
    games = [game_of(STAIRS, depth=depth) for depth in range(2, 10)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda game: exact_odds(*game), games))
    assert found == [exact_odds(*game) for game in games]


STAIRS = """
option depth = 60
option may_rest = false
stat step = 0
stage landing:
  step = 1
  if may_rest: do rest
  chance 70%: -> up
  -> down
stage up:
  chance 50%: -> landing
  step += 1
  if step >= depth: win roof
  -> up
stage down:
  chance 50%: -> landing
  step += 1
  if step >= depth: lose cellar
  -> down
rule rest:
  choose:
    "Toss for it":
      chance 50%: win toss
      lose toss
    "Climb"
"""


def test_a_game_that_lasts_two_to_the_sixty_steps_is_still_exact():
    odds = odds_of(STAIRS)
    assert_wins(odds, Fraction(7, 10), bound=1e-10)
    assert odds.visits["landing"] == pytest.approx(2**59, rel=1e-10)


@pytest.mark.parametrize("depth", [20, 60])
def test_best_play_sees_a_gain_that_one_step_hardly_shows(depth):
    assert_wins(odds_of(STAIRS, "best", depth=depth, may_rest="true"), Fraction(7, 10))


@pytest.mark.parametrize(("depth", "bound"), [(20, 1e-9), (60, 1)])
def test_the_bound_owns_up_when_two_options_cannot_be_told_apart(depth, bound):
    fork = 'choose:\n    "Stone": lean = 60\n    "Oak": lean = 70\n  chance (lean)%:'
    game = "stat lean = 0" + STAIRS.replace("chance 70%:", fork)
    assert_wins(odds_of(game, "best", depth=depth), Fraction(7, 10), bound)


def test_a_way_out_too_unlikely_for_floating_point_is_refused():
    assert refusal(STAIRS.replace("depth = 60", "depth = 1200")).code == "too-large"


def test_best_play_goes_for_a_tiny_chance_and_picks_evenly_among_equals():
    odds = odds_of(
        """
stage gate:
  choose:
    "Give up": lose home
    "Left" -> left
    "Right" -> right
stage left: -> climb
stage right: -> climb
stage climb:
  repeat 30:
    if d20 < 20: lose fell
  win cloud
""",
        "best",
    )
    assert odds.wins["p1"] == pytest.approx(20.0**-30, rel=1e-12, abs=0)
    assert odds.endings["home"] == 0
    assert odds.visits["left"] == odds.visits["right"] == 0.5


def test_a_player_who_is_behind_stalls_and_one_who_is_ahead_does_not():
    standoff = """
players 2
option edge = 30%
stage wait:
  choose:
    "Charge":
      chance edge: win charged
      lose charged
    "Wait" -> wait
"""
    behind, ahead = odds_of(standoff, "best"), odds_of(standoff, "best", edge="60%")
    assert (behind.never_ends, behind.visits["wait"], behind.mean_choices) == (1, None, None)
    assert ahead.never_ends == 0
    assert_wins(ahead, Fraction(3, 5))


def test_teams_win_together_and_three_sides_are_refused():
    game = "players 3\n{}\nstage a:\n  chance 25%: win first\n  p3 wins last"
    wins = odds_of(game.format("teams of 1, 2"), "best").wins
    assert wins == {"p1": 0.25, "p2": 0.75, "p3": 0.75}
    assert refusal(game.format(""), policy="best").code == "too-many-sides"


MEADOW = """
option size = 12
option may_steer = false
stat x = size / 3
stat y = size / 2 in 0..size
stage walk:
  if may_steer:
    choose:
      "Wander"
      "Rest" -> walk
      "Give up": lose tired
  if y == 0 and d2 == 1 -> walk
  roll d4:
    1: x += 1
    2: x -= 1
    3: y += 1
    4: y -= 1
  if x == 0: lose west
  if x == size: win east
  -> walk
"""


@pytest.mark.parametrize("policy", ["random", "best"])
@pytest.mark.parametrize(
    "limits",
    [
        {"BRIEF_ITERATION": 10**9, "MOST_ELIMINATION": 0},
        {"BRIEF_ITERATION": 1},
        {
            "BRIEF_ITERATION": 1,
            "MOST_ELIMINATION": 0,
            "MOST_FACTORED_NODES": 0,
            "LONG_ITERATION": 1,
        },
        {"BRIEF_ITERATION": 1, "MOST_ELIMINATION": 0},
    ],
    ids=["iteration", "elimination", "krylov", "factorisation"],
)
def test_each_way_to_solve_a_large_loop(monkeypatch, limits, policy):
    monkeypatch.setattr(graph_solver, "ROW_ROOM", 0)
    for name, limit in limits.items():
        monkeypatch.setattr(large_components, name, limit)
    odds = odds_of(MEADOW, policy, may_steer=policy == "best")
    # A fair walk from a third of the way across gets to the far side one time in three.
    assert_wins(odds, Fraction(1, 3))
    monkeypatch.undo()
    assert odds.visits == pytest.approx(odds_of(MEADOW, policy, may_steer=policy == "best").visits)


def test_a_loop_that_no_method_can_solve_is_refused(monkeypatch):
    monkeypatch.setattr(graph_solver, "ROW_ROOM", 0)
    for name in ("LONG_ITERATION", "KRYLOV_ITERATION", "MOST_ELIMINATION", "MOST_FACTORED_NODES"):
        monkeypatch.setattr(large_components, name, 0)
    assert refusal(MEADOW).code == "too-large"


def test_what_only_text_reads_costs_no_states():
    game = """
stat skips = 0
stat cheers = 0
stage shore:
  {}
  chance 1 in 4: end home
  -> shore
"""
    chatter = """skips += d6
  if skips > 10: cheers += skips * skips
  look up cheers:
    0 "Silence."
    else "{cheers} cheers."
  roll d20:
    1-19 "Plop."
    20 "Splash."
"""
    assert odds_of(game.format(chatter)).states == odds_of(game.format("> Hm.")).states


def test_what_is_never_read_again_is_forgotten():
    items = "".join(f"item thing{n}\n" for n in range(40))
    rooms = "".join(
        f"stage {n}:\n  chance 50%: gain thing{n}\n  -> door{n}\n"
        f"stage door{n}:\n  if not has thing{n}:\n    chance 10%: lose stuck\n  -> {n + 1}\n"
        for n in range(40)
    )
    odds = odds_of(f"{items}{rooms}stage 40: win out")
    assert odds.states < 200
    assert_wins(odds, Fraction(19, 20) ** 40)


def test_a_stat_that_picks_whose_stat_is_set():
    game = """
players 2
stat rival = nobody
stage a:
  each player: rival = you
  chance 25%: rival = p2
  -> b
stage b:
  rival.rival = p1
  if p2.rival == p1: win w
  lose l
"""
    assert_wins(odds_of(game), Fraction(1, 4))


def test_states_with_many_slots_and_very_large_values():
    values = [2**52, -(2**52), 1023, 1024, -1024, 0] * 4
    stats = "".join(f"stat s{n} = 0\n" for n in range(len(values)))
    stores = "".join(f"  s{n} = {value} + coin\n" for n, value in enumerate(values))
    checks = " and ".join(f"s{n} == {value} + 1" for n, value in enumerate(values))
    last = f"stage b:\n  if {checks}: win w\n  lose l"
    game = f"{stats}stage a:\n  let coin = d3\n{stores}  -> b\n{last}"
    assert_wins(odds_of(game), Fraction(1, 3))


def test_the_code_for_short_games_finds_the_same_states(monkeypatch):
    game = "stat x = 1000\nstat y = -1000\nstage a:\n  x += d6; y -= d4\n  if x - y > 2090: win w\n"
    quick = odds_of(game + "  -> a")
    monkeypatch.setattr(explorer, "FEW_BLOCKS", 0)
    assert quick == odds_of(game + "  -> a")


def test_thirty_rules_that_each_call_the_next_twice():
    rules = "".join(
        f"rule r{n}:\n  stairs += 1\n  if d2 == 1: do r{n + 1}\n  elif stairs < 0: do r{n + 1}\n"
        for n in range(1, 31)
    )
    odds = odds_of(f"stat stairs = 0\n{rules}rule r31: win top\nstage a:\n  do r1\n  lose fell")
    assert_wins(odds, Fraction(1, 2**30))


def test_a_table_with_many_rows_on_a_die_with_many_faces():
    rows = "".join(f"    {50 * n + 1}-{50 * n + 50} -> {n % 3}\n" for n in range(400))
    odds = odds_of(
        f"stage a:\n  roll d20000:\n{rows}stage 0: win w\nstage 1: end e\nstage 2: end e"
    )
    assert_wins(odds, Fraction(134, 400))


def test_a_node_with_more_edges_than_a_batch_holds(monkeypatch):
    monkeypatch.setattr(explorer, "BATCH", 40)
    game = "stat x = d100\nstage a:\n  if x > 70: win w\n  lose l"
    assert_wins(odds_of(game), Fraction(3, 10))


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('say "{6 / (x - 2)}"', "division-by-zero"),
        ("x = x * 4503599627370496", "overflow"),
        ("x = x + 9007199254740990", "overflow"),
        ("turn to x + 6", "no-stage"),
        ("x = (x * 600)d1", "too-many-dice"),
    ],
)
def test_a_play_error_is_reported_at_its_line_with_a_way_there(line, code):
    game = f"stat x = 0\nstage a:\n  x = d2\n  {line}\n  if x > 1: win w\n  -> 7\nstage 7: end e"
    found = refusal(game)
    assert (found.code, found.line, found.witness[:2]) == (code, 5, ("enter a", "roll 1d2: 2"))


def test_a_division_that_its_guard_protects_is_no_error():
    game = "stat x = d3 - 1\nstage a:\n  if x != 0 and -3 / x == -2: win w\n  lose l"
    assert_wins(odds_of(game), Fraction(1, 3))


COUNTING = "stat x = 0\nstage a:\n  x += d2\n  if x < 0: win w\n  -> a"


def test_the_budget_is_in_states():
    found = refusal(COUNTING, max_states=500)
    assert found.code == "too-large" and "500" in found.message and "simulate" in found.hint

    states = odds_of(STAIRS).states
    assert exact_odds(*game_of(STAIRS), max_states=states).states == states
    assert refusal(STAIRS, max_states=states - 1).code == "too-large"


def test_the_refusal_names_the_rolled_stats_and_fits_the_policy():
    game = "stat skill = d6\nstat gold = 3\nbar hp = 2d6 in 0..full(hp)\n" + COUNTING
    hint = refusal(game, max_states=50, policy="best").hint
    assert "(`skill` and `hp`)" in hint and "--policy skilled" in hint


def test_a_roll_that_cannot_be_worked_out_is_refused(monkeypatch):
    monkeypatch.setattr("gbdsl.dice.distribution.MOST_WORK", 1000)
    assert "900d1000" in refusal("stage a:\n  if 900d1000 > 5000: win w\n  lose l").message


def test_a_partial_graph_still_has_its_traps_and_the_way_to_each_node():
    game = game_of(COUNTING.replace("  -> a", "  if x == 3 -> pit\n  -> a\nstage pit: -> pit"))
    graph = explore(*game, max_states=50)
    assert not graph.complete
    assert [[graph.stage_of(node) for node in trap] for trap in graph.traps()] == [["pit"]]
    assert sum(graph.playthrough_to("pit").dice) == 3
    totals = [sum(graph.playthrough(node).dice) for node in range(graph.states)]
    assert len(set(totals)) == graph.states - 1


def test_a_loop_with_no_dice_in_it_never_ends():
    odds = odds_of("flag on\nstage a:\n  chance 50%: win w\n  while true: on = not on")
    assert odds.never_ends == 0.5
    assert math.isclose(odds.visits["a"], 1)


@pytest.mark.parametrize(
    ("roll", "chance"),
    [
        ("2d(size)", Fraction(1, 2) * (Fraction(6, 16) + Fraction(26, 36))),
        ("(size / 2)d2dl1 + 3", Fraction(7, 16)),
    ],
)
def test_dice_that_play_works_out(roll, chance):
    game = f"stat size = 4\nstage a:\n  chance 50%: size += 2\n  if {roll} > 5: win w\n  lose l"
    assert_wins(odds_of(game), chance)
    assert simulate(*game_of(game), games=4000, seed=1).wins["p1"] == pytest.approx(
        chance, abs=0.03
    )


BRANCHING = """stat a = d40
stat b = d40
stat c = 0
stage one:
  c = d4
  -> two
stage two:
  if a + b + c + d2 > 30: win w
  lose l
"""


def test_a_game_is_refused_early_only_if_it_is_past_the_budget(monkeypatch):
    monkeypatch.setattr(explorer, "LEAST_COUNTED", 100)
    monkeypatch.setattr(explorer, "BURST", 10_000)
    game = game_of(BRANCHING)
    states = explore(*game, rows=()).states

    assert explore(*game, rows=(), max_states=states, whole_only=True).complete
    assert explore(*game, rows=(), max_states=states // 2, whole_only=True).states < states // 4
    hint = refusal(BRANCHING, max_states=states // 2).hint
    assert "`a` (40 values)" in hint and "`b` (40 values)" in hint


@pytest.mark.parametrize("budget", [1, 2, 3, 4])
def test_a_tiny_budget_is_refused_and_does_not_fill_the_table_of_states(budget):
    assert refusal(COUNTING, max_states=budget).code == "too-large"
