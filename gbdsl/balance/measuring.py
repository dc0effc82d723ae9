"""Find a game's odds exactly if that is in reach, and by sampling if not."""

from dataclasses import dataclass

from gbdsl.analysis.results import GAMES, MAX_STATES, Odds, Progress, Sample, policies_in
from gbdsl.diagnostics import GameError
from gbdsl.program.core import Program
from gbdsl.runtime.values import Settings

Result = Odds | Sample


@dataclass(frozen=True, kw_only=True)
class Method:
    """How odds are found. `games` and `seed` count only where they are sampled."""

    # As `--policy` takes it.
    policy: str = "random"
    max_states: int = MAX_STATES
    games: int = GAMES
    # Fixed, so that two runs differ only where the game does.
    seed: int = 1
    # Sample without trying for exact odds first.
    sample: bool = False


def measure(
    program: Program,
    settings: Settings,
    start: str,
    method: Method,
    progress: Progress | None = None,
) -> Result:
    from gbdsl.analysis.solve.odds import exact_odds

    # Only a policy that all seats share, and that is not learned, has exact odds.
    policy, *others = policies_in(method.policy)
    if not method.sample and not others and policy != "skilled":
        try:
            return exact_odds(
                program,
                settings,
                start,
                policy=policy,
                max_states=method.max_states,
                progress=progress,
            )
        except GameError as problem:
            # Best play cannot be sampled before it is solved.
            if not is_too_large(problem) or policy == "best":
                raise
    return sample(program, settings, start, method, progress)


def sample(
    program: Program,
    settings: Settings,
    start: str,
    method: Method,
    progress: Progress | None = None,
) -> Sample:
    from gbdsl.analysis.simulate import simulate

    return simulate(
        program,
        settings,
        start,
        games=method.games,
        seed=method.seed,
        policy=method.policy,
        max_states=method.max_states,
        progress=progress,
    )


def is_too_large(problem: GameError) -> bool:
    return all(fault.code == "too-large" for fault in problem.diagnostics)


def headed(heading: str, progress: Progress | None) -> Progress | None:
    """Progress of one job among several."""
    return None if progress is None else lambda text: progress(f"{heading}, {text}")
