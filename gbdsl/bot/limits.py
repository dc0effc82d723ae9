"""What keeps one player, or one game, from taking the bot away from the others."""

from dataclasses import dataclass

LONGEST_MESSAGE = 300
# In characters. The middle of a longer turn is left out.
LONGEST_TURN = 6_000
# The CPU seconds that a game may take from one choice to the next.
LONGEST_RUN = 0.5
# The computer then lets other matches have their turn.
COMPUTER_MOVES_AT_ONCE = 20
# After this many with no person's move between them, the match is called off.
MOST_COMPUTER_MOVES = 1_000
CHALLENGE_SECONDS = 600
# How often a match is looked at while it has no timer, or waits for its game to be put back.
LOOK_AGAIN_SECONDS = 60
# For a match with one person in it, who keeps no one waiting.
SOLO_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Limits:
    matches: int = 2_000
    # 0 for no timer.
    turn_seconds: float = 300
    # Each player may send this many commands at once, and then so many a second.
    burst: int = 20
    rate: float = 2
    # A player with this many posts still to be sent must wait for them.
    waiting_posts: int = 30


class TokenBucket:
    def __init__(self, burst: float, rate: float, now: float) -> None:
        self._burst, self._rate = burst, rate
        self._tokens, self._counted = burst, now

    def level(self, now: float) -> float:
        return min(self._burst, self._tokens + max(0, now - self._counted) * self._rate)

    def take(self, now: float) -> bool:
        self._tokens, self._counted = self.level(now), now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True


class RateLimiter:
    """Refuses once and then keeps silent, so that a flood is not answered by a flood."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._buckets: dict[str, TokenBucket] = {}
        self._told: set[str] = set()

    def allows(self, player: str, waiting_posts: int, now: float) -> bool:
        if player not in self._buckets:
            self._buckets[player] = TokenBucket(self._limits.burst, self._limits.rate, now)
        return waiting_posts < self._limits.waiting_posts and self._buckets[player].take(now)

    def should_tell(self, player: str) -> bool:
        told = player in self._told
        self._told.add(player)
        return not told

    def forget_the_quiet(self, now: float) -> None:
        burst = self._limits.burst
        self._buckets = {k: each for k, each in self._buckets.items() if each.level(now) < burst}
        self._told &= self._buckets.keys()
