"""The bot on Discord."""

import asyncio
import hashlib
import logging
import re
from collections import deque
from typing import Any

import aiohttp
import discord

from gbdsl.bot.messages import Message, Player, Post, Reply, one_line, packed
from gbdsl.bot.referee import Referee
from gbdsl.diagnostics import GameError, Span, error

log = logging.getLogger(__name__)

LONGEST_MESSAGE = 2_000
LONGEST_LABEL = 80
MOST_BUTTONS = 25
RETRY_SECONDS = 5
# What makes emphasis, quotes, headings, lists, links, emoji, mentions or timestamps.
MARKUP = re.compile(r"[\\*_~`|<>#\[\]]|:(?=\S)|^[-+]|(?<=^\d)\.|(?<=^\d\d)\.", re.MULTILINE)


def escaped(text: str) -> str:
    # A backslash does not stop @everyone. A space of no width does, and keeps a name readable.
    return re.sub(r"@(?=everyone|here)", "@\u200b", MARKUP.sub(r"\\\g<0>", text))


class Discord(discord.Client):
    how_to_pick_in_secret = "Press the button, or send me your move in a direct message."
    sends_secret_menus = False

    def __init__(self, channels: list[str], operators: list[str]) -> None:
        intents = discord.Intents(guilds=True, messages=True, message_content=True)
        super().__init__(
            intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None
        )
        self._channels, self._operators = channels, operators
        # Each place has a queue of its own, so that a slow one holds up no other.
        self._queues: dict[str, deque[Post]] = {}
        self._last_queued = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._online = False

    def texts(self, reply: Reply) -> list[str]:
        prefix = one_line(reply.prefix) + " " if reply.prefix else ""

        def fits(text: str) -> bool:
            return len(escaped(prefix + text).encode("utf-16-le")) <= 2 * LONGEST_MESSAGE

        return [escaped(prefix + text) for text in packed(reply.lines, "\n", fits)]

    async def serve(self, referee: Referee, token: str) -> None:
        """Raises GameError for what trying again cannot mend."""
        self._referee = referee
        try:
            async with self:
                await self.start(token)
        except discord.LoginFailure:
            hint = "Copy it again from the application's Bot page into GBDSL_DISCORD_TOKEN."
            raise _refused("it does not accept the token", hint) from None
        except discord.PrivilegedIntentsRequired:
            hint = "Switch on Message Content Intent on the application's Bot page."
            raise _refused("the bot may not read messages", hint) from None
        except (discord.DiscordException, aiohttp.ClientError, OSError) as fault:
            raise _refused(type(fault).__name__, "Check the connection, and try again.") from None

    async def setup_hook(self) -> None:
        self._in_background(self._keep_time())

    async def on_ready(self) -> None:
        log.info("On Discord as %s.", self.user)
        await self.on_resumed()

    async def on_resumed(self) -> None:
        self._online = True
        self._referee.connected()

    async def on_disconnect(self) -> None:
        self._online = False

    async def on_message(self, message: discord.Message) -> None:
        channel = str(message.channel.id) if message.guild else ""
        if message.author.bot or (channel and self._channels and channel not in self._channels):
            return
        mentions = {
            f"<@{mark}{user.id}>": _player(user) for user in message.mentions for mark in ("", "!")
        }
        self._hear(message.author, message.content, channel, message.id, mentions=mentions)
        self._send_all()

    async def on_interaction(self, interaction: discord.Interaction[Any]) -> None:
        pressed: dict[str, Any] = dict(interaction.data or {})
        turn, _, command = pressed.get("custom_id", "").partition(" ")
        channel = str(interaction.channel_id) if interaction.guild_id else ""
        posts = self._hear(interaction.user, command, channel, interaction.id, turn=turn)

        # In a channel, what is for the presser alone is shown to them there.
        own = [
            post for post in posts if channel and post.to and post.to.id == str(interaction.user.id)
        ]
        for post in own:
            self._referee.store.sent(post)
        self._send_all()

        if not own:
            await interaction.response.defer()
        for position, post in enumerate(own):
            send: Any = interaction.followup.send if position else interaction.response.send_message
            await send(post.text, ephemeral=True, suppress_embeds=True, **_buttons(post))

    def _hear(
        self, user: discord.abc.User, text: str, channel: str, number: int, **more: Any
    ) -> list[Post]:
        is_operator = str(user.id) in self._operators
        message = Message(
            _player(user), text, channel, str(number), is_operator=is_operator, **more
        )
        return self._referee.hear(message)

    async def _keep_time(self) -> None:
        while True:
            if self._online:
                self._referee.tick()
                self._send_all()
            await asyncio.sleep(0.5)

    def _send_all(self) -> None:
        for post in self._referee.store.unsent(after=self._last_queued):
            self._last_queued = post.number
            place = post.to.id if post.to else post.channel
            if place not in self._queues:
                self._queues[place] = deque()
                self._in_background(self._send_queue(place))
            self._queues[place].append(post)

    async def _send_queue(self, place: str) -> None:
        waiting = self._queues[place]
        while waiting:
            try:
                await self._send(waiting[0])
            except (discord.DiscordServerError, aiohttp.ClientError, OSError):
                await asyncio.sleep(RETRY_SECONDS)
                continue
            except discord.HTTPException as refusal:
                if refusal.status == 429:
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                log.warning("Discord refused a message to %s: %s", place, refusal.text)
            self._referee.store.sent(waiting.popleft())
        del self._queues[place]

    async def _send(self, post: Post) -> None:
        """discord.py waits as the rate limits ask. By the nonce, Discord drops a second copy."""
        place: discord.abc.Messageable
        if post.to:
            place = await self.create_dm(discord.Object(int(post.to.id)))
        else:
            place = self.get_partial_messageable(int(post.channel))
        nonce = hashlib.sha256(repr(post).encode()).hexdigest()[:25]
        await place.send(post.text, nonce=nonce, suppress_embeds=True, **_buttons(post))

    def _in_background(self, work: Any) -> None:
        # The event loop holds its tasks only weakly.
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _player(user: discord.abc.User) -> Player:
    return Player(str(user.id), user.name, user.display_name)


def _buttons(post: Post) -> dict[str, Any]:
    if not post.buttons:
        return {}
    view = discord.ui.View(timeout=None)
    for label, command in post.buttons[:MOST_BUTTONS]:
        label = one_line(label) or command
        while len(label.encode("utf-16-le")) > 2 * LONGEST_LABEL:
            label = label[: min(len(label), LONGEST_LABEL) - 2] + "…"
        view.add_item(discord.ui.Button(label=label, custom_id=f"{post.turn} {command}"))
    # Presses are read from their ids, which outlive a restart, so discord.py need not keep this.
    view.stop()
    return {"view": view}


def _refused(reason: str, hint: str) -> GameError:
    return GameError(error("network", Span.of_file(""), f"I cannot use Discord: {reason}.", hint))
