"""The bot on IRC."""

import logging
import re
import secrets
import socket
import ssl
import time
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from irc.client import Event, NickMask, Reactor, ServerConnectionError, ServerNotConnectedError
from irc.strings import lower
from jaraco.stream.buffer import LenientDecodingLineBuffer

from gbdsl.bot.limits import TokenBucket
from gbdsl.bot.messages import Message, Player, Reply, one_line, packed
from gbdsl.bot.referee import Referee
from gbdsl.diagnostics import GameError, Span, error

log = logging.getLogger(__name__)

# A line has 512 bytes, and the server puts the bot's address in front as it passes one on.
LONGEST_LINE = 512 - len(":!@ PRIVMSG  :\r\n") - 30 - 12 - 63
BURST = 5
# After so long a silence the server is asked if it is there. After twice that, it is not.
QUIET_SECONDS = 60
LONGEST_WAIT = 60
NICK = re.compile(r"(?<![!\w])[\w\[\]\\`^{}|-]+")
TLS_HINT = "Check the port. If the server has no TLS, add `--no-tls`."
LOGIN_HINT = "Check GBDSL_IRC_ACCOUNT and GBDSL_IRC_PASSWORD."
JOIN_REFUSALS = (
    "bannedfromchan",
    "inviteonlychan",
    "badchannelkey",
    "channelisfull",
    "nosuchchannel",
    "nochanmodes",
)


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    channels: tuple[str, ...]
    nick: str
    tls: bool
    # With an account the password is for SASL, and without one it is the server's.
    account: str | None
    password: str | None = field(repr=False)
    operators: tuple[str, ...]
    # The seconds between two lines, after the first few.
    pace: float


class Irc:
    sends_secret_menus = True

    def __init__(self, server: Server) -> None:
        self._server = server
        self._nick = server.nick
        self._members: dict[str, set[str]] = {}
        # Where each player was last seen, for private messages.
        self._nicks: dict[str, str] = {}
        self._heard = self._pinged = 0.0

    @property
    def how_to_pick_in_secret(self) -> str:
        return f"Send your move to me alone, as in /msg {self._nick} !1"

    def texts(self, reply: Reply) -> list[str]:
        # A client alerts whoever is named. Only those whom the reply is about may be.
        bystanders = self._members.get(reply.channel, set()) - {lower(self._nick)}
        bystanders -= set(map(lower, reply.handles))

        def unnamed(word: re.Match[str]) -> str:
            return f"{word[0][0]}\u200b{word[0][1:]}" if lower(word[0]) in bystanders else word[0]

        prefix = one_line(reply.prefix) + " " if reply.prefix else ""
        target = reply.channel or "_" * 30
        room = LONGEST_LINE - len((target + prefix).encode())
        lines = [NICK.sub(unnamed, one_line(line)) for line in reply.lines]
        return [prefix + text for text in packed(lines, " | ", lambda t: len(t.encode()) <= room)]

    def run(self, referee: Referee) -> None:
        """Raises GameError for what trying again cannot mend."""
        self._referee = referee
        wait = 1.0
        while True:
            began = time.monotonic()
            try:
                self._stay_connected()
            except (ServerConnectionError, ServerNotConnectedError) as fault:
                if isinstance(fault.__cause__, ssl.SSLError) and not self._heard:
                    raise self._refused(
                        f"TLS failed ({fault.__cause__.reason})", TLS_HINT
                    ) from None
                log.warning("%s", fault)

            wait = 1 if time.monotonic() - began > LONGEST_WAIT else wait
            log.warning("Not connected to %s. Trying again in %g s.", self._server.host, wait)
            time.sleep(wait)
            wait = min(2 * wait, LONGEST_WAIT)

    def _stay_connected(self) -> None:
        server, reactor = self._server, Reactor()
        reactor.add_global_handler("all_events", self._handle, -50)
        self._connection = connection = reactor.server()
        connection.buffer_class = LenientDecodingLineBuffer
        self._nick, self._members, self._registered = server.nick, {}, False
        connection.connect(
            server.host,
            server.port,
            server.nick,
            server.password,
            username="gbdsl",
            connect_factory=self._socket,
            sasl_login=server.account,
        )
        self._heard = ticked = time.monotonic()
        pace = TokenBucket(BURST, 1 / max(server.pace, 1e-6), self._heard)

        try:
            while connection.is_connected():
                reactor.process_once(timeout=min(0.2, max(server.pace, 0.01)))
                now = time.monotonic()
                self._keep_alive(now)
                if not self._members:
                    continue
                if now - ticked >= 0.5:
                    ticked = now
                    self._referee.tick()
                self._send(pace, now)
        finally:
            connection.disconnect("The referee is away.")

    def _socket(self, address: tuple[str, int]) -> socket.socket:
        plain = socket.create_connection(address, timeout=QUIET_SECONDS / 2)
        if not self._server.tls:
            return plain
        return ssl.create_default_context().wrap_socket(plain, server_hostname=address[0])

    def _keep_alive(self, now: float) -> None:
        if now - self._heard > 2 * QUIET_SECONDS:
            self._connection.disconnect("The server is silent.")
        elif now - max(self._heard, self._pinged) > QUIET_SECONDS:
            self._pinged = now
            self._connection.ping("gbdsl")

    def _send(self, pace: TokenBucket, now: float) -> None:
        store = self._referee.store
        for post in store.unsent(most=BURST):
            if not self._connection.is_connected() or not pace.take(now):
                return
            # IRC cannot tell what it has had. A line is struck off first, so none comes twice.
            store.sent(post)
            target = self._nicks.get(post.to.id, post.to.handle) if post.to else post.channel
            self._connection.privmsg(target, post.text)

    def _handle(self, connection: Any, event: Event) -> None:
        self._heard = time.monotonic()
        kind, channel = str(event.type), lower(event.target or "")
        if kind == "welcome":
            self._nick, self._registered = event.target, True
            connection.cap("REQ", "account-tag")
            connection.join(",".join(self._server.channels))
        elif kind == "nicknameinuse" and not self._registered:
            self._nick = f"{self._server.nick[:7]}{secrets.randbelow(100)}"
            connection.nick(self._nick)
        elif kind in ("login_failed", "passwdmismatch"):
            raise self._refused("it did not accept the login", LOGIN_HINT)
        elif kind == "erroneusnickname":
            raise self._refused("it does not allow that nick", "Pick another with `--nick`.")
        elif kind in JOIN_REFUSALS and self._is_to_be_joined(event.arguments[0]):
            raise self._refused(one_line(" ".join(event.arguments)), "Check `--channel`.")
        elif kind in ("pubmsg", "privmsg"):
            self._hear(event, channel if kind == "pubmsg" else "")
        elif kind in ("join", "namreply", "part", "kick", "quit", "nick"):
            self._follow_members(kind, event, channel)

    def _is_to_be_joined(self, channel: str) -> bool:
        """An old match may still send to a channel that the bot no longer serves."""
        return lower(channel) in map(lower, self._server.channels)

    def _follow_members(self, kind: str, event: Event, channel: str) -> None:
        nick = lower(NickMask(event.source or "").nick)
        if kind == "join":
            if nick == lower(self._nick):
                log.info("In %s as %s.", channel, self._nick)
                self._referee.connected()
            self._members.setdefault(channel, set()).add(nick)
        elif kind == "namreply":
            _, channel, names = event.arguments
            found = {lower(name.lstrip("~&@%+")) for name in names.split()}
            self._members.setdefault(lower(channel), set()).update(found)
        elif kind == "kick" and lower(event.arguments[0]) == lower(self._nick):
            self._connection.disconnect("Kicked.")
        elif kind in ("part", "kick"):
            self._members.get(channel, set()).discard(
                nick if kind == "part" else lower(event.arguments[0])
            )
        elif kind in ("quit", "nick"):
            for members in self._members.values():
                if nick in members:
                    members.remove(nick)
                    members.update([lower(event.target)] if kind == "nick" else [])
            if kind == "nick":
                self._follow_nick(event)

    def _follow_nick(self, event: Event) -> None:
        if lower(event.source.nick) == lower(self._nick):
            self._nick = event.target
        before = _player(event.source, event.tags)
        after = _player(NickMask(f"{event.target}!{event.source.userhost}"), event.tags)
        if self._nicks.pop(before.id, None):
            self._nicks[before.id] = self._nicks[after.id] = after.handle
        self._referee.renamed(before.id, after)

    def _hear(self, event: Event, channel: str) -> None:
        player = _player(event.source, event.tags)
        is_operator = any(
            player.id == f"account:{lower(each)}"
            or ("@" in each and fnmatchcase(lower(event.source), lower(each)))
            for each in self._server.operators
        )
        if self._referee.hear(
            Message(player, event.arguments[0], channel, is_operator=is_operator)
        ):
            self._nicks[player.id] = player.handle

    def _refused(self, reason: str, hint: str) -> GameError:
        message = f"I cannot use {self._server.host}:{self._server.port}: {reason}."
        return GameError(error("network", Span.of_file(""), message, hint))


def _player(source: NickMask, tags: list[dict[str, str]] | None) -> Player:
    """Known by account. Without one, by nick, user and host together: a nick alone is anyone's."""
    account = next((tag["value"] for tag in tags or () if tag["key"] == "account"), None)
    identity = f"account:{lower(account)}" if account else lower(source)
    return Player(str(identity), source.nick, source.nick)
