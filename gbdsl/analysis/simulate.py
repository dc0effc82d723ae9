"""The odds of a game, from playing it many times."""

import math
import secrets
from statistics import NormalDist

from gbdsl.analysis import refusals
from gbdsl.analysis.execute.sampler import Tally, sample
from gbdsl.analysis.execute.sampler_setup import Players
from gbdsl.analysis.players import players_for
from gbdsl.analysis.results import (
    GAMES,
    MAX_STATES,
    Intervals,
    Place,
    Progress,
    Sample,
    policies_in,
)
from gbdsl.analysis.teams import add_up, teams_of
from gbdsl.program import core
from gbdsl.runtime.values import Settings

# For 95%.
DEVIATIONS = NormalDist().inv_cdf(0.975)


def simulate(
    program: core.Program,
    settings: Settings,
    start: str,
    *,
    games: int = GAMES,
    seed: int | None = None,
    policy: str = "random",
    max_states: int = MAX_STATES,
    threads: int | None = None,
    progress: Progress | None = None,
    players: Players | None = None,
) -> Sample:
    """The result depends on the seed, and not on `threads`, which is one for each core if None.

    Raises GameError for a play error in any of the games. Best play must be solved first, so it
    can be refused as `exact_odds` would be. `players` saves solving or learning again, if
    `players_for` has already given them for this policy.
    """
    if games < 1:
        raise ValueError("At least one game must be played.")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    teams = teams_of(program, settings)
    players = players or players_for(program, settings, start, policy, max_states, progress)
    tally = sample(
        program,
        settings,
        start,
        games=games,
        seed=seed,
        threads=threads,
        progress=progress,
        players=players,
        overflows=True,
    )
    for number, fault, value in tally.faults():
        raise refusals.play_error(program, fault, value, tally.playthrough(number))

    endings, wins = add_up(program, teams, tally.ending_counts())
    # To come back from a visit is no new entry.
    visits = {name: n for name, n in tally.visits.items() if not program.stages[name].resumes}
    totals = [total for total in visits.values() if total is not None]
    return Sample(
        policy=",".join(policies_in(policy)),
        endings={name: count / games for name, count in endings.items()},
        wins={seat: count / games for seat, count in wins.items()},
        visits={name: None if n is None else n / games for name, n in visits.items()},
        mean_stages=sum(totals) / games if len(totals) == len(visits) else None,
        mean_choices=None if tally.choices is None else tally.choices / games,
        unseen_stages=tuple(name for name in visits if name not in tally.reached),
        games=games,
        seed=seed,
        cut_off=tally.cut_off / games,
        intervals=Intervals(
            endings={name: wilson_interval(count, games) for name, count in endings.items()},
            wins={seat: wilson_interval(count, games) for seat, count in wins.items()},
            cut_off=wilson_interval(tally.cut_off, games),
        ),
        lengths=tally.lengths,
        unseen_rows=_unseen_rows(tally),
        learned=players.skill is not None,
        reads_hidden=players.reads_hidden,
    )


def wilson_interval(count: float, games: int) -> tuple[float, float]:
    """Unlike the usual formula, it holds up for what came up seldom or never."""
    weight = DEVIATIONS**2
    middle = (count + weight / 2) / (games + weight)
    reach = DEVIATIONS * math.sqrt(count * (games - count) / games + weight / 4) / (games + weight)
    return 0.0 if count == 0 else middle - reach, 1.0 if count == games else middle + reach


def _unseen_rows(tally: Tally) -> tuple[Place, ...]:
    # One row of the source can stand at several places in the core.
    rows = [
        (mark.site, mark in tally.reached)
        for mark in tally.plan.marked
        if isinstance(mark, core.Row)
    ]
    seen = {site for site, reached in rows if reached}
    return tuple(sorted({Place.of(site) for site, _ in rows if site and site not in seen}))
