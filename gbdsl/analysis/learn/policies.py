"""Gives the learned policy of a game: from the cache if it is there, and else by training."""

from gbdsl.analysis.execute.skill import Skill
from gbdsl.analysis.ir.flatten import flatten
from gbdsl.analysis.ir.plan import Plan
from gbdsl.analysis.learn.cache import cache_file, read_skill, write_skill
from gbdsl.analysis.learn.export import exported
from gbdsl.analysis.learn.training import train, usual_work
from gbdsl.analysis.results import Progress
from gbdsl.analysis.teams import teams_of
from gbdsl.program import core
from gbdsl.runtime.values import Settings


def learned_skill(
    plan: Plan, teams: dict[int, int], progress: Progress | None = None, work: int | None = None
) -> Skill:
    """`work` is how long to train; by default it grows with the number of choices."""
    work = work or usual_work(plan)
    path = cache_file(plan, teams, work)
    skill = read_skill(path)
    if skill is None:
        skill = train(plan, teams, work, progress)
        write_skill(path, skill)
    return skill


def strong_player(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    progress: Progress | None = None,
    work: int | None = None,
) -> str:
    """The learned policy, as `gbdsl.runtime.strong.StrongPlayer` takes it."""
    plan = Plan(program, flatten(program, settings, start), ())
    skill = learned_skill(plan, teams_of(program, settings), progress, work)
    return exported(plan, settings, skill)
