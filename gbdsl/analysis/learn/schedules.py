"""How boldly training explores and learns, round by round."""

from typing import NamedTuple


class Round(NamedTuple):
    # Of all the work.
    share: float
    # The chance of a random pick, in the boldest games; and what is added to scores, at most.
    random_share: float
    noise: float
    # How many games start from the archive.
    restart_share: float
    # The lambda of the returns.
    trace_decay: float
    # Scales the variances. Early on a score must follow a policy that is changing fast.
    plasticity: float
    # What was learned under a worse policy grows stale: this is how fast variances grow back.
    drift: float
    adds_tuples: bool = False


class Schedule(NamedTuple):
    rounds: tuple[Round, ...]
    # The variance of a weight before anything is known: of a bias, and in a table of no, one or
    # more axes.
    bias_variance: float
    table_variances: tuple[float, float, float]
    # Steps shrink to nothing over this last share of the work, which averages the noise out.
    settling: float


# Wins may be rare at first, so what little is found must spread fast.
ONE_SIDE = Schedule(
    (
        Round(0.02, 1.0, 1.0, 0.9, 0.8, plasticity=1.0, drift=2.0),
        Round(0.06, 0.6, 0.5, 0.8, 0.7, plasticity=1.0, drift=2.0, adds_tuples=True),
        Round(0.17, 0.4, 0.4, 0.6, 0.6, plasticity=1.0, drift=1.3),
        Round(0.20, 0.3, 0.3, 0.4, 0.5, plasticity=0.5, drift=0.4, adds_tuples=True),
        Round(0.55, 0.2, 0.2, 0.25, 0.4, plasticity=0.2, drift=0.1),
    ),
    bias_variance=0.6,
    table_variances=(2.0, 0.2, 0.1),
    settling=0.7,
)

# Someone wins from the start, and the edges are small. So it learns gently, and shapes its tables
# only once play is good enough to show which states are common.
SEVERAL_SIDES = Schedule(
    (
        Round(0.02, 1.0, 1.0, 0.9, 0.8, plasticity=0.25, drift=0.5),
        Round(0.06, 0.6, 0.5, 0.8, 0.7, plasticity=0.25, drift=0.5),
        Round(0.17, 0.4, 0.4, 0.6, 0.6, plasticity=0.25, drift=0.325),
        Round(0.20, 0.3, 0.3, 0.4, 0.5, plasticity=0.25, drift=0.1, adds_tuples=True),
        Round(0.55, 0.2, 0.2, 0.25, 0.4, plasticity=0.25, drift=0.025, adds_tuples=True),
    ),
    bias_variance=0.12,
    table_variances=(1.6, 0.16, 0.2),
    settling=0.8,
)
