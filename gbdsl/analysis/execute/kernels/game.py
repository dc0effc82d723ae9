"""What the explorer and the sampler share with the code of a game.

That code calls `enter`, `pass_by`, `roll`, `chance`, `choose` and `reach`, which each of the two
defines in its own way. All but the last can halt play, by answering `HALT`.
"""

from gbdsl.analysis.execute.kernels import Int64s, from_game, inline

HALT = -1
NEVER = 1 << 62

# These come first in memory, where the game's code expects them.
slots = Int64s()
rolled = Int64s()
offered = Int64s()

# Set just before `roll`, if its kind is `sized`: how many sides the dice have.
die_sides = 0

# For each mark, the first node or game that reached it.
first_reached = Int64s()

# While this has room, each event leaves what came of it here.
trail = Int64s()
trail_room = 0
trail_length = 0


@from_game
def play_from(block: int) -> int:
    """The next block to play from, or -1 less the block at which play halted."""
    raise NotImplementedError


@inline
def play(start: int) -> int:
    block = start
    while block >= 0:
        block = play_from(block)
    return -1 - block


@inline
def note(outcome: int) -> None:
    global trail_length
    if trail_room > 0:
        if trail_length < trail_room:
            trail[trail_length] = outcome
        trail_length += 1


@inline
def clear_trail() -> None:
    global trail_length
    trail_length = 0


def floor_divide(number: int, divisor: int) -> int:
    return number // divisor
