"""The Discord adapter, against a stand-in on this computer.

The stand-in holds the bot to what Discord's documentation says: 2,000 characters, 5 rows of 5
buttons, labels of 80 and ids of 100, nonces of 25, the reply with status 429, and the intent that
it takes to read a message in a server.
"""

import asyncio
import itertools
import json
import re
import time
from contextlib import asynccontextmanager

import discord
import pytest
import yarl
from aiohttp import web

from gbdsl.bot.discord import Discord, escaped
from gbdsl.bot.games import Games
from gbdsl.bot.limits import Limits
from gbdsl.bot.referee import Referee
from gbdsl.bot.store import Store
from gbdsl.diagnostics import GameError

TOKEN = "a.secret.token"
GUILD, CHANNEL, ADA, BO = "10", "11", "101", "102"
USERS = {
    number: {
        "id": number,
        "username": handle,
        "global_name": name,
        "discriminator": "0",
        "avatar": None,
    }
    for number, handle, name in [
        ("1", "referee", None),
        (ADA, "ada", "@everyone **Ada**"),
        (BO, "bo", "Bo"),
    ]
}
GUILD_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT, EPHEMERAL = 1 << 9, 1 << 12, 1 << 15, 1 << 6
NUMBERS = itertools.count(1000)
MARKET = (
    'game "Market"\nplayers 2\nstat shown = 0\nstage stall:\n'
    + f"  > {'@here <@102> ||x|| _y_ 🎲 ' * 120}\n  choose:\n"
    + "".join(f'    "Ware {n} {"🎲" * 50}" -> hands\n' for n in range(30))
    + 'stage hands:\n  choose secretly:\n    !fist "Fist": shown = 1\n    !palm "Palm": shown = 2\n'
    + "  p2 wins done\n"
)


def answer(body, status=200, headers=()):
    kind = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=kind | dict(headers))


def message_of(author, channel, content, **more):
    return {
        "id": str(next(NUMBERS)), "type": 0, "channel_id": channel, "author": USERS[author],
        "content": content, "timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None,
        "tts": False, "pinned": False, "mention_everyone": False, "mention_roles": [],
        "mentions": [USERS[each] for each in re.findall(r"<@!?(\d+)>", content)],
        "attachments": [], "embeds": [], **more,
    }  # fmt: skip


class StandIn:
    def __init__(self, may_read=True):
        self.may_read, self.posts, self.faults = may_read, asyncio.Queue(), []
        self.ready, self.sequence = asyncio.Event(), itertools.count(1)
        self.limited_until = None
        self.app = web.Application()
        self.app.router.add_get("/gateway/", self.gateway)
        self.app.router.add_route("*", "/api/{path:.*}", self.request)

    async def request(self, request):
        path = request.match_info["path"]
        body = await request.json() if request.can_read_body else {}
        if path.startswith("interactions/"):
            await self.post("private" if body["type"] == 4 else "seen", body.get("data", {}))
            return answer({"interaction": {"id": path.split("/")[1], "type": 3}})
        if request.headers.get("Authorization") != f"Bot {TOKEN}":
            return answer({"message": "401: Unauthorized", "code": 0}, 401)
        if path == "users/@me":
            return answer(USERS["1"])
        if path.endswith("applications/@me"):
            about = {"id": "1", "name": "r", "description": "", "icon": None, "verify_key": ""}
            return answer(
                about | {"bot_public": False, "bot_require_code_grant": False, "owner": USERS[ADA]}
            )
        if path == "users/@me/channels":
            user = str(body["recipient_id"])
            return answer({"id": "9" + user, "type": 1, "recipients": [USERS[user]]})

        if self.limited_until is None:
            self.limited_until = time.monotonic() + 0.2
            limit = {"message": "You are being rate limited.", "retry_after": 0.2, "global": False}
            return answer(limit, 429, {"Retry-After": "1", "X-RateLimit-Scope": "user"})
        if time.monotonic() < self.limited_until:
            self.faults.append("did not wait for the rate limit")
        channel = path.split("/")[1]
        await self.post(channel, body)
        return answer(message_of("1", channel, ""))

    async def post(self, place, body):
        rows = body.get("components") or []
        buttons = [button for row in rows for button in row["components"]]
        text = body.get("content") or ""
        rules = {
            "length": len(text.encode("utf-16-le")) <= 4000,
            "rows": len(rows) <= 5 and all(len(row["components"]) <= 5 for row in rows),
            "buttons": all(
                0 < len(b["label"]) <= 80 and len(b["custom_id"]) <= 100 for b in buttons
            ),
            "distinct ids": len({b["custom_id"] for b in buttons}) == len(buttons),
            "nonce": not place.isdecimal() or (len(body["nonce"]) <= 25 and body["enforce_nonce"]),
            "mentions": not text or body["allowed_mentions"]["parse"] == [],
            "markup": not re.search(r"@everyone|@here|[*_|<]", re.sub(r"\\.", "", text)),
            "ephemeral": place != "private" or body["flags"] & EPHEMERAL,
        }
        self.faults += [rule for rule, holds in rules.items() if not holds]
        if place != "seen":
            await self.posts.put((place, text, {b["label"]: b["custom_id"] for b in buttons}))

    async def gateway(self, request):
        self.socket = socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45_000}})
        async for frame in socket:
            heard = frame.json()
            if heard["op"] == 1:
                await socket.send_json({"op": 11})
            elif heard["op"] == 6:
                await self.dispatch("RESUMED", {})
                self.ready.set()
            elif heard["op"] == 2:
                self.intents = heard["d"]["intents"]
                if self.intents & MESSAGE_CONTENT and not self.may_read:
                    await socket.close(code=4014)
                    break
                guild = {
                    "id": GUILD,
                    "name": "Club",
                    "channels": [{"id": CHANNEL, "type": 0, "name": "ring", "position": 0}],
                }
                session = {"session_id": "s", "resume_gateway_url": str(self.address / "gateway/")}
                await self.dispatch("READY", session | {"user": USERS["1"], "guilds": [guild]})
                self.ready.set()
        return socket

    async def dispatch(self, event, data):
        await self.socket.send_json({"op": 0, "t": event, "s": next(self.sequence), "d": data})

    async def say(self, author, text, private=False):
        assert self.intents & (DIRECT_MESSAGES if private else GUILD_MESSAGES)
        if private:
            message = message_of(author, "9" + author, text)
        else:
            readable = text if self.intents & MESSAGE_CONTENT else ""
            message = message_of(author, CHANNEL, readable, guild_id=GUILD)
        await self.dispatch("MESSAGE_CREATE", message)
        return message

    async def press(self, author, button):
        member = {"user": USERS[author], "roles": [], "flags": 0, "permissions": "0"}
        await self.dispatch("INTERACTION_CREATE", {
            "id": str(next(NUMBERS)), "type": 3, "token": "t", "version": 1, "application_id": "1",
            "guild_id": GUILD, "channel": {"id": CHANNEL, "type": 0}, "member": member,
            "attachment_size_limit": 1, "data": {"custom_id": button, "component_type": 2},
        })  # fmt: skip

    async def expect(self, words):
        """The place, the text and the buttons of the next post that has these words."""
        while words not in (post := await asyncio.wait_for(self.posts.get(), 30))[1]:
            pass
        return post


@asynccontextmanager
async def serving(monkeypatch, game, token=TOKEN, may_read=True):
    stand_in = StandIn(may_read)
    runner = web.AppRunner(stand_in.app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    stand_in.address = yarl.URL.build(scheme="ws", host="127.0.0.1", port=runner.addresses[0][1])
    monkeypatch.setattr(
        discord.http.Route, "BASE", str(stand_in.address.with_scheme("http") / "api")
    )
    monkeypatch.setattr(
        discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", stand_in.address / "gateway/"
    )

    client = Discord([], [])
    referee = Referee(Games([str(game)], {}), Store(None), client, Limits())
    stand_in.bot = asyncio.create_task(client.serve(referee, token))
    try:
        yield stand_in
    finally:
        await client.close()
        await asyncio.wait([stand_in.bot])
        await runner.cleanup()


async def test_a_match_by_mention_button_and_direct_message(monkeypatch, tmp_path):
    (tmp_path / "market.gb").write_text(MARKET, encoding="utf-8")
    async with serving(monkeypatch, tmp_path / "market.gb") as discord_:
        await discord_.ready.wait()
        challenge = await discord_.say(ADA, f"!fight <@{BO}>")
        _, _, buttons = await discord_.expect("challenges Bo")
        await discord_.press(BO, buttons["Accept"])
        _, _, wares = await discord_.expect("Ware 29")
        assert len(wares) == 25

        ware = next(iter(wares.values()))
        await discord_.press(BO, ware)
        assert (await discord_.expect("turn"))[0] == "private"
        await discord_.press(ADA, ware)
        _, _, buttons = await discord_.expect("pick in secret")
        await discord_.press(ADA, ware)
        assert (await discord_.expect("out of date"))[0] == "private"

        # Discord asks for a new connection, and then delivers an old message again.
        discord_.ready.clear()
        await discord_.socket.send_json({"op": 7, "d": None})
        await asyncio.wait_for(discord_.ready.wait(), 30)
        await discord_.dispatch("MESSAGE_CREATE", challenge)

        await discord_.press(ADA, buttons["Pick in secret"])
        place, text, picks = await discord_.expect("")
        assert (place, list(picks)) == ("private", ["Fist", "Palm"])
        await discord_.press(ADA, picks["Palm"])
        place, text, _ = await discord_.expect("")
        assert place == CHANNEL and text.endswith("has picked.")

        await discord_.say(BO, "!fits", private=True)
        assert (await discord_.expect("!fist"))[0] == "9" + BO
        await discord_.say(BO, "!fist", private=True)
        place, text, _ = await discord_.expect("Bo wins.")
        assert place == CHANNEL and "Palm" in text
        assert discord_.faults == []


@pytest.mark.parametrize(
    ("setting", "cure"),
    [({"token": "a.wrong.token"}, "GBDSL_DISCORD_TOKEN"), ({"may_read": False}, "Message Content")],
)
async def test_a_refusal_comes_with_its_cure_and_without_the_token(monkeypatch, setting, cure):
    async with serving(monkeypatch, "pig", **setting) as discord_:
        with pytest.raises(GameError) as caught:
            await asyncio.wait_for(asyncio.shield(discord_.bot), 30)
    (fault,) = caught.value.diagnostics
    assert cure in fault.hint and ".token" not in repr(fault)


@pytest.mark.parametrize(
    "text",
    ["# a", "-# a", "- a", "> a", "1. a", "[a](b)", "`a`", "~~a~~", ":a:", "https://a.b", "<t:1>"],
)
def test_markup_is_shown_as_it_was_written(text):
    assert escaped(text) != text
    assert re.sub(r"\\(.)", r"\1", escaped(text)) == text
