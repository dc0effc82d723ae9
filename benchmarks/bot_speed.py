"""Hold 1,000 matches at once in one referee, with its store on disk, and time each answer.

An answer's time runs from the message to its posts being stored and struck off as sent. Fails if
the median is 20 ms or more, or if the process needs 300 MB.
"""

import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from gbdsl.bot.console import Console
from gbdsl.bot.games import Games
from gbdsl.bot.limits import Limits
from gbdsl.bot.messages import Message, Player
from gbdsl.bot.referee import Referee
from gbdsl.bot.store import Store

MATCHES, MOVES = 1_000, 15_000
GAMES = ("ring_fight", "ring_fight_pin_guard", "grand_melee", "pig")
MOST_MILLISECONDS, MOST_MB = 20, 300


def main() -> int:
    rng, times = random.Random(1), []
    with tempfile.TemporaryDirectory(dir=".") as folder:
        store = Store(Path(folder, "bot.sqlite"))
        referee = Referee(Games(GAMES, {}), store, Console([]), Limits(turn_seconds=0, burst=10**6))

        def say(name: str, text: str) -> str:
            began = time.perf_counter()
            posts = referee.hear(Message(Player(name, name, name), text, "#ring"))
            with store.transaction():
                for post in posts:
                    store.sent(post)
            times.append(time.perf_counter() - began)
            return posts[-1].text

        def begin(pair: int) -> str:
            last = ""
            while " to choose" not in last:
                say(f"a{pair}", f"!fight b{pair} {GAMES[pair % len(GAMES)]}")
                last = say(f"b{pair}", "!accept")
            return last

        prompts = [begin(pair) for pair in range(MATCHES)]
        times.clear()
        for _ in range(MOVES):
            pair = rng.randrange(MATCHES)
            last = say(prompts[pair].split()[1], "!1")
            prompts[pair] = last if " to choose" in last else begin(pair)
            assert store.count() == MATCHES
        store.close()

    median, slow = (statistics.quantiles(times, n=100)[each] * 1000 for each in (49, 98))
    unit = 1024 * 1024 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    print(f"{MATCHES:,} matches, {len(times):,} answers")
    print(f"median {median:.1f} ms, 99 in 100 under {slow:.1f} ms, peak memory {peak:.0f} MB")
    return int(median >= MOST_MILLISECONDS or peak >= MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
