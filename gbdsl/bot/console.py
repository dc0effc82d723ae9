"""The bot on standard input and output, where each line is `Name: message`."""

import queue
import sys
import threading
import time

from gbdsl.bot.messages import Message, Player, Reply, one_line
from gbdsl.bot.referee import Referee
from gbdsl.runtime.values import fold

CHANNEL = "console"
TICK_SECONDS = 0.2


class Console:
    # Everyone at a console sees all that is typed.
    how_to_pick_in_secret = ""
    sends_secret_menus = False

    def __init__(self, operators: list[str]) -> None:
        self._operators = set(map(fold, operators))

    def texts(self, reply: Reply) -> list[str]:
        whom = f"(to {reply.to.name}) " if reply.to else ""
        return [one_line(whom + reply.prefix + line) for line in reply.lines]

    def run(self, referee: Referee) -> None:
        typed: queue.Queue[str | None] = queue.Queue(maxsize=1)
        threading.Thread(target=_read, args=(typed,), daemon=True).start()
        if sys.stdin.isatty():
            print("Type a name, a colon and a message, as in `Ada: !fight Bo` or `Ada: !help`.")
        referee.connected()

        while True:
            self._catch_up(referee)
            try:
                line = typed.get(timeout=TICK_SECONDS)
            except queue.Empty:
                continue
            if line is None:
                return
            if message := self._message(line):
                referee.hear(message)

    def _catch_up(self, referee: Referee) -> None:
        """The next line waits for the computer, so that a script can be played through."""
        while True:
            referee.tick()
            for post in referee.store.unsent():
                referee.store.sent(post)
                print(post.text, flush=True)
            if not referee.store.due(0):
                return
            time.sleep(TICK_SECONDS / 4)

    def _message(self, line: str) -> Message | None:
        name, colon, text = line.partition(":")
        name = one_line(name)
        if colon and name and not name.startswith("!"):
            player = Player(fold(name), "_".join(name.split()), name)
            return Message(player, text.strip(), CHANNEL, is_operator=player.id in self._operators)
        if line.strip():
            print("Say who speaks first, as in `Ada: !help`.", file=sys.stderr)
        return None


def _read(typed: "queue.Queue[str | None]") -> None:
    # A reader of its own: Python cannot exit cleanly while a thread waits on `sys.stdin`.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        for line in keys:
            typed.put(line.decode("utf-8-sig", "replace"))
    typed.put(None)
