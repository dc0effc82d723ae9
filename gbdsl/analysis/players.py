"""Gets each seat's policy ready to play: solves best play, and learns skilled play."""

from gbdsl.analysis.execute.sampler_setup import Guide, Players
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.results import MAX_STATES, Progress, policies_in
from gbdsl.analysis.solve.solution import Solution
from gbdsl.analysis.teams import teams_of
from gbdsl.diagnostics import GameError
from gbdsl.diagnostics.phrases import counted
from gbdsl.program import core
from gbdsl.runtime.values import SettingError, Settings

# By the number of sides. Up to this many states, solving a game is seldom slower than learning it.
SMALL_GAMES = {1: MAX_STATES, 2: 300_000}
# Each state of a secret choice is a matrix game, which takes far longer.
SMALL_GAME_WITH_SECRETS = 60_000


def players_for(
    program: core.Program,
    settings: Settings,
    start: str,
    policy: str,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> Players:
    """`policy` is as `--policy` takes it. `max_states` limits best play, and not skilled play."""
    policies, teams = policies_in(policy), teams_of(program, settings)
    if len(policies) > len(teams):
        seats = counted(len(teams), "seat")
        raise SettingError(f"`{policy}` gives {len(policies)} policies, but this game has {seats}.")

    solution = None
    if "best" in policies:
        solution = Solution(program, settings, start, "best", max_states, progress)
    if "skilled" in policies and (small := _solved_if_small(program, settings, start, progress)):
        solution = small
        policies = tuple("best" if each == "skilled" else each for each in policies)

    if solution is None:
        players = Players(flatten(program, settings, start), policies)
    else:
        guide = Guide(solution.graph, solution.solver.weights())
        players = Players(solution.graph.plan.flat, policies, guide, None, solution.reads_hidden())
    if "skilled" not in policies:
        return players

    from gbdsl.analysis.learn.policies import learned_skill

    return players._replace(skill=learned_skill(Plan(program, players.flat, ()), teams, progress))


def _solved_if_small(
    program: core.Program, settings: Settings, start: str, progress: Progress | None
) -> Solution | None:
    budget = SMALL_GAMES.get(len(set(teams_of(program, settings).values())))
    routines = (*program.stages.values(), *program.rules.values())
    statements = (statement for each in routines for statement in core.walk(each.body))
    if budget and any(isinstance(each, core.ChooseSecretly) for each in statements):
        budget = min(budget, SMALL_GAME_WITH_SECRETS)
    try:
        return Solution(program, settings, start, "best", budget, progress) if budget else None
    except GameError:
        return None
