"""All that the bot knows, in SQLite. A move and its answer are stored in one transaction."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from gbdsl.bot.match import Match, Seat
from gbdsl.bot.messages import Button, Player, Post, Reply
from gbdsl.diagnostics import GameError, Span, error

APPLICATION_ID = int.from_bytes(b"gbds", "big")
# Version N is made from version N - 1 by entry N. A released entry never changes.
MIGRATIONS = [
    """
    CREATE TABLE matches (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        channel TEXT NOT NULL,
        due REAL NOT NULL,
        state TEXT NOT NULL,
        save TEXT
    );
    CREATE INDEX matches_by_due ON matches (due);
    CREATE INDEX challenges ON matches (channel) WHERE save IS NULL;
    CREATE TABLE seats (
        player TEXT PRIMARY KEY,
        match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE
    );
    CREATE INDEX seats_by_match ON seats (match);
    CREATE TABLE results (
        match INTEGER NOT NULL,
        game TEXT NOT NULL,
        player TEXT NOT NULL,
        handle TEXT NOT NULL,
        outcome TEXT NOT NULL CHECK (outcome IN ('won', 'lost', 'drawn')),
        time REAL NOT NULL
    );
    CREATE INDEX results_by_player ON results (player);
    CREATE INDEX results_by_handle ON results (handle);
    CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        cause TEXT NOT NULL,
        post TEXT NOT NULL
    );
    CREATE INDEX outbox_by_cause ON outbox (cause);
    CREATE TABLE heard (message TEXT PRIMARY KEY, time REAL NOT NULL);
    CREATE INDEX heard_by_time ON heard (time);
    """,
]


class Tally(NamedTuple):
    game: str
    won: int
    lost: int
    drawn: int


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing outlives the process. Raises GameError."""
        self._path = path
        try:
            self._db = sqlite3.connect(path or ":memory:", isolation_level=None, timeout=1)
            # The lock is held from the first write on, so two bots never answer from one store.
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            version = self._version()
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number};"
                self._db.executescript(f"BEGIN; {script} {marks} COMMIT;")
            self._db.executescript("BEGIN EXCLUSIVE; COMMIT;")
        except sqlite3.Error as fault:
            if fault.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise self._unusable("another bot is using it") from None
            raise self._unusable(str(fault)) from None

    def _version(self) -> int:
        version: int = self._one("PRAGMA user_version")
        is_empty = not self._one("SELECT count(*) FROM sqlite_master")
        if not is_empty and self._one("PRAGMA application_id") != APPLICATION_ID:
            raise self._unusable("it is the database of another program")
        if version > len(MIGRATIONS):
            raise self._unusable("a newer version of gbdsl wrote it")
        return version

    def _unusable(self, reason: str) -> GameError:
        message = f"I cannot keep the matches in this file: {reason}."
        hint = "Name another file with `--store`."
        return GameError(error("bad-store", Span.of_file(str(self._path)), message, hint))

    def _one(self, query: str, *arguments: object) -> Any:
        row = self._db.execute(query, arguments).fetchone()
        return row and row[0]

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        with self._db:
            yield

    # Matches

    def keep(self, match: Match) -> None:
        """A new match gets its number here."""
        state = asdict(match)
        del state["number"], state["channel"], state["save"]
        due = 0 if match.computer_to_move else match.deadline
        row = (match.number or None, match.channel, due, json.dumps(state), match.save)
        match.number = (
            self._db.execute("REPLACE INTO matches VALUES (?,?,?,?,?)", row).lastrowid or 0
        )
        # Replacing the match has deleted its seats.
        seats = [(player.id, match.number) for player in match.people]
        self._db.executemany("INSERT INTO seats VALUES (?, ?)", seats)

    def remove(self, match: Match) -> None:
        self._db.execute("DELETE FROM matches WHERE number = ?", (match.number,))

    def count(self) -> int:
        return int(self._one("SELECT count(*) FROM matches"))

    def numbered(self, number: int) -> Match | None:
        return next(self._matches("number = ?", number), None)

    def match_of(self, player_id: str) -> Match | None:
        where = "number = (SELECT match FROM seats WHERE player = ?)"
        return next(self._matches(where, player_id), None)

    def challenges(self, channel: str) -> list[Match]:
        return list(self._matches("channel = ? AND save IS NULL ORDER BY number", channel))

    def in_channel(self, channel: str, most: int) -> list[Match]:
        return list(self._matches("channel = ? ORDER BY number DESC LIMIT ?", channel, most))

    def due(self, now: float) -> list[int]:
        rows = self._db.execute("SELECT number FROM matches WHERE due <= ?", (now,))
        return [number for (number,) in rows]

    def _matches(self, where: str, *arguments: object) -> Iterator[Match]:
        query = f"SELECT number, channel, state, save FROM matches WHERE {where}"
        for number, channel, written, save in self._db.execute(query, arguments).fetchall():
            state = json.loads(written)
            state["seats"] = [
                Seat(**seat | {"player": _player(seat["player"])}) for seat in state["seats"]
            ]
            yield Match(number=number, channel=channel, save=save, **state)

    # Results

    def record(self, match: Match, player: Player, outcome: str, now: float) -> None:
        row = (match.number, match.game, player.id, player.handle.casefold(), outcome, now)
        self._db.execute("INSERT INTO results VALUES (?,?,?,?,?,?)", row)

    def last_called(self, handle: str) -> str | None:
        """The id of whoever last ended a match under this handle."""
        query = "SELECT player FROM results WHERE handle = ? ORDER BY rowid DESC"
        found: str | None = self._one(query, handle.casefold())
        return found

    def tallies(self, player_id: str) -> list[Tally]:
        query = """
            SELECT game, sum(outcome = 'won'), sum(outcome = 'lost'), sum(outcome = 'drawn')
            FROM results WHERE player = ? GROUP BY game ORDER BY count(*) DESC, game
        """
        return [Tally(*row) for row in self._db.execute(query, (player_id,))]

    def move_results(self, old_id: str, player: Player) -> None:
        query = "UPDATE results SET player = ?, handle = ? WHERE player = ?"
        self._db.execute(query, (player.id, player.handle.casefold(), old_id))

    # Messages

    def is_new(self, message_id: str, now: float) -> bool:
        query = "INSERT OR IGNORE INTO heard VALUES (?, ?)"
        return self._db.execute(query, (message_id, now)).rowcount == 1

    def forget_heard(self, before: float) -> None:
        self._db.execute("DELETE FROM heard WHERE time < ?", (before,))

    def queue(self, reply: Reply, texts: list[str], cause: str) -> list[Post]:
        """The buttons go with the last text."""
        posts = []
        for position, text in enumerate(texts, 1):
            buttons = reply.buttons if position == len(texts) else ()
            fields = (reply.channel, reply.to, text, buttons, reply.turn)
            query = "INSERT INTO outbox (cause, post) VALUES (?, ?)"
            number = self._db.execute(query, (cause, json.dumps(fields))).lastrowid
            posts.append(Post(number or 0, *fields))
        return posts

    def waiting_for(self, cause: str) -> int:
        return int(self._one("SELECT count(*) FROM outbox WHERE cause = ?", cause))

    def is_waiting(self, reply: Reply, text: str, cause: str) -> bool:
        """Whether a post of this text, with no buttons, is yet to be sent to the reply's place."""
        post = json.dumps((reply.channel, reply.to, text, (), reply.turn))
        return bool(self._one("SELECT 1 FROM outbox WHERE cause = ? AND post = ?", cause, post))

    def unsent(self, after: int = 0, most: int = -1) -> list[Post]:
        query = "SELECT number, post FROM outbox WHERE number > ? ORDER BY number LIMIT ?"
        posts = []
        for number, written in self._db.execute(query, (after, most)).fetchall():
            channel, to, text, buttons, turn = json.loads(written)
            buttons = [Button(*button) for button in buttons]
            posts.append(Post(number, channel, _player(to), text, buttons, turn))
        return posts

    def sent(self, post: Post) -> None:
        self._db.execute("DELETE FROM outbox WHERE number = ?", (post.number,))


def _player(fields: list[str] | None) -> Player | None:
    return Player(*fields) if fields else None
