"""`gbdsl bot`."""

import ipaddress
import logging
import os
import re
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gbdsl.bot.games import Games
from gbdsl.bot.limits import Limits
from gbdsl.bot.referee import Referee
from gbdsl.bot.store import Store
from gbdsl.cli.common import outside_option, set_option
from gbdsl.extras import require

if TYPE_CHECKING:
    from gbdsl.bot.irc import Server

DEFAULTS = Limits()
UNLIMITED = 10**9


@click.command("bot")
@click.argument("files", nargs=-1, required=True, metavar="GAME...")
@click.option(
    "--store",
    "store_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The SQLite file for matches and results.  [default: gbdsl-irc.sqlite or "
    "gbdsl-discord.sqlite; on the console, none]",
)
@set_option
@click.option("--irc", "address", metavar="HOST:PORT", help="Play on this IRC server.")
@click.option("--discord", is_flag=True, help="Play on Discord. Set GBDSL_DISCORD_TOKEN first.")
@click.option(
    "--channel",
    "channels",
    multiple=True,
    help="An IRC channel, or the ID of a Discord channel. May be given many times.",
)
@click.option("--nick", default="gbdsl", show_default=True, help="The bot's nick on IRC.")
@click.option("--no-tls", is_flag=True, help="Connect to IRC without encryption.")
@click.option(
    "--pace",
    type=click.FloatRange(0, 60),
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="The time between two lines on IRC, after the first five.",
)
@click.option(
    "--operator",
    "operators",
    multiple=True,
    metavar="WHO",
    help="Who may end any match: an IRC account or nick!user@host, or a Discord user ID.",
)
@click.option(
    "--turn-seconds",
    type=click.FloatRange(0, 10**8),
    help=f"The time for a move; 0 for no timer.  [default: {DEFAULTS.turn_seconds}; "
    "on the console, 0]",
)
@click.option(
    "--max-matches", type=click.IntRange(min=1), default=DEFAULTS.matches, show_default=True
)
@click.option(
    "--rate",
    type=click.FloatRange(0, UNLIMITED, min_open=True),
    default=DEFAULTS.rate,
    show_default=True,
    help=f"The commands a second that a player may send, after the first {DEFAULTS.burst}.",
)
@outside_option
def command(
    files: tuple[str, ...],
    store_path: Path | None,
    settings: dict[str, str],
    address: str | None,
    discord: bool,
    channels: tuple[str, ...],
    nick: str,
    no_tls: bool,
    pace: float,
    operators: tuple[str, ...],
    turn_seconds: float | None,
    max_matches: int,
    rate: float,
    allow_outside: bool,
) -> None:
    """Referee matches of each GAME in chat: on IRC, on Discord, or here on the console.

    \b
    gbdsl bot ring_fight
    gbdsl bot ring_fight pig --irc irc.example.org:6697 --channel "#ring"
    gbdsl bot ring_fight --discord
    """
    if address and discord:
        raise click.UsageError("Use --irc or --discord, not both. Start a bot for each.")
    if channels and not (address or discord):
        raise click.UsageError("--channel goes with --irc or --discord.")
    _log_to_standard_error()
    games = Games(files, settings, allow_outside)
    seconds = DEFAULTS.turn_seconds if turn_seconds is None else turn_seconds
    limits = Limits(max_matches, seconds, rate=rate)

    if address:
        require("irc.client", "irc", "To play on IRC")
        from gbdsl.bot.irc import Irc

        irc = Irc(_server(address, channels, nick, not no_tls, operators, pace))
        with closing(Store(store_path or Path("gbdsl-irc.sqlite"))) as store:
            irc.run(Referee(games, store, irc, limits))
    elif discord:
        require("discord", "discord.py", "To play on Discord")
        import asyncio

        from gbdsl.bot.discord import Discord

        token = _token(channels + operators)
        client = Discord(list(channels), list(operators))
        with closing(Store(store_path or Path("gbdsl-discord.sqlite"))) as store:
            asyncio.run(client.serve(Referee(games, store, client, limits), token))
    else:
        from gbdsl.bot.console import Console

        console, limits = (
            Console(list(operators)),
            Limits(max_matches, turn_seconds or 0, UNLIMITED),
        )
        with closing(Store(store_path)) as store:
            console.run(Referee(games, store, console, limits))


def _log_to_standard_error() -> None:
    """The bot's own notes only: the network libraries log passwords at their lower levels."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("gbdsl.bot")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    logging.getLogger("discord").setLevel(logging.ERROR)


def _token(numbers: tuple[str, ...]) -> str:
    if not all(each.isdecimal() for each in numbers):
        raise click.UsageError("On Discord, --channel and --operator take IDs, which are numbers.")
    token = os.environ.get("GBDSL_DISCORD_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise click.UsageError("Put the bot's token in the variable GBDSL_DISCORD_TOKEN.")
    return token


def _server(
    address: str,
    channels: tuple[str, ...],
    nick: str,
    tls: bool,
    operators: tuple[str, ...],
    pace: float,
) -> "Server":
    from gbdsl.bot.irc import Server

    found = re.fullmatch(r"(?:\[([0-9a-fA-F:]+)\]|([\w.-]+))(?::([0-9]{1,5}))?", address)
    port = int(found[3] or (6697 if tls else 6667)) if found else 0
    if not found or not 0 < port < 2**16:
        raise click.UsageError("Write --irc as HOST:PORT, such as irc.example.org:6697.")
    if not channels or not all(re.fullmatch(r"[#&][^\s,\x00-\x1f]{1,49}", c) for c in channels):
        raise click.UsageError('Name a channel in quotes, as in --channel "#ring".')
    if not re.fullmatch(r"[!-~]{1,30}", nick):
        raise click.UsageError("A nick is one word of plain letters.")

    host = found[1] or found[2]
    account, password = (os.environ.get(f"GBDSL_IRC_{n}") or None for n in ("ACCOUNT", "PASSWORD"))
    if account and not password:
        raise click.UsageError("GBDSL_IRC_ACCOUNT is set, so set GBDSL_IRC_PASSWORD too.")
    if password and not password.isprintable():
        raise click.UsageError("GBDSL_IRC_PASSWORD must be one line of text.")
    if password and not tls and not _is_this_computer(host):
        raise click.UsageError("I will not send a password without TLS. Leave out --no-tls.")
    return Server(host, port, channels, nick, tls, account, password, operators, pace)


def _is_this_computer(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
