"""Lint against brute force, for longer than the tests and on fresh seeds.

    python tests/lint/long_run.py [SECONDS] [FIRST SEED]

It stops at the first wrong verdict, and prints the game.
"""

import secrets
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))
from brute_force import TooBig
from helpers import checked
from random_games import random_game
from test_against_brute_force import check_game
from test_wide_numbers import check_counting_game, counting_game

from gbdsl.analysis.ir import flatten


def main(seconds=300, first=None):
    first = secrets.randbelow(2**32) if first is None else first
    print(f"From seed {first}", flush=True)
    tally, usual_copy = Counter(), flatten.LARGEST_COPY
    for seed in count(first):
        if time.process_time() > seconds:
            break
        is_counting = seed % 3 == 0
        text = (
            counting_game(seed)
            if is_counting
            else random_game(seed, faults=True, extras=seed % 3 == 1)
        )
        # Small games have no rule that is large enough to be shared.
        flatten.LARGEST_COPY = 0 if seed % 4 == 0 else usual_copy
        try:
            if is_counting:
                tally += check_counting_game(seed)
            elif (model := checked(text)).sound:
                tally += check_game(model)
            else:
                continue
        except TooBig:
            continue
        except Exception:
            print(f"Seed {seed}:\n{text}")
            raise
        tally["games"] += 1
    print(f"No wrong verdict in {tally['games']} games.")
    print(f"Undecided: {tally['undecided']} of {tally['questions']} questions.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
