"""Moments at which a player chooses, with what came of each option on offer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdsl.analysis.ir.plan import Plan


class Situations(NamedTuple):
    """Each array has an item for each option of each situation, in order."""

    plan: Plan
    # True if these are all that there are, and false if they are a sample.
    exact: bool
    numbers: NDArray[np.intp]
    blocks: NDArray[np.intp]
    seats: NDArray[np.intp]
    # Into the offers of the block's `Choose`.
    offers: NDArray[np.intp]
    # The mean times in a game that play meets the situation, or what it stands for in the sample.
    weights: NDArray[np.float64]
    # The chance that play picks the option, and the chooser's chance to win after it.
    # In a sample each is 0 or 1, and all of a situation's options were tried on the same dice.
    picked: NDArray[np.float64]
    worths: NDArray[np.float64]
    # Two options of a situation with the same number here went just the same way.
    courses: NDArray[np.float64]
