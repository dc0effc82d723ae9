"""The IRC adapter, against a real server that the tests start on this computer."""

import base64
import os
import random
import re
import select
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from helpers import needs

from gbdsl import load_game
from gbdsl.sources.bundled import bundled_games

HOST = "127.0.0.1"
PATIENCE = 30
SETTINGS = """\
[Global]
Name = irc.test
Info = A test
Listen = 127.0.0.1
Ports = {port}
MotdPhrase = Hello
[Limits]
MaxConnectionsIP = 0
MaxPenaltyTime = 0
PingTimeout = 3600
[Options]
DNS = no
Ident = no
PAM = no
[SSL]
CertFile = {folder}/certificate.pem
KeyFile = {folder}/key.pem
Ports = {tls_port}
"""
LOUD = """\
game "Loud"
players 2
stage shout:
  > Cy, look! {}
  choose:
    !shout "Shout": pass; -> shout
    !stop "Stop": win quiet
"""


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def until(condition):
    end = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, folder):
        self.program = shutil.which("ngircd", path=os.environ["PATH"] + ":/usr/sbin")
        needs(self.program and shutil.which("openssl"), "ngircd or openssl is missing")
        self.folder, self.port, self.tls_port = folder, free_port(), free_port()
        (folder / "ngircd.conf").write_text(SETTINGS.format(**vars(self)))
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        request += f" -subj /CN=test -addext subjectAltName=IP:{HOST}"
        request += " -keyout key.pem -out certificate.pem"
        subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
        self.start()

    def start(self):
        command = [self.program, "--nodaemon", "--config", self.folder / "ngircd.conf"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        until(self.answers)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def stop(self):
        self.process.kill()
        self.process.wait()


class Client:
    def __init__(self, connection):
        self.connection, self.unread, self.lines = connection, b"", []
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, line):
        self.connection.sendall(line.encode() + b"\r\n")

    def say(self, text, to="#ring"):
        self.send(f"PRIVMSG {to} :{text}")

    def expect(self, pattern):
        """Reads up to the next line that fits."""
        while True:
            while b"\r\n" not in self.unread:
                assert select.select([self.connection], [], [], PATIENCE)[0], self.lines[-5:]
                data = self.connection.recv(65536)
                assert data, self.lines[-5:]
                self.unread += data
            line, self.unread = self.unread.split(b"\r\n", 1)
            self.lines.append(line.decode())
            if found := re.search(pattern, self.lines[-1]):
                return found

    def answer(self, pattern=""):
        return self.expect(rf"^:gbdsl\S* PRIVMSG \S+ :.*?({pattern}).*")


class Network:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.server = folder, stack, Server(folder)
        stack.callback(self.server.stop)

    def client(self, nick, user=None):
        address = (HOST, self.server.port)
        client = Client(self.stack.enter_context(socket.create_connection(address)))
        client.send(f"NICK {nick}\r\nUSER {user or nick} 0 * :A player")
        client.expect(" 001 ")
        client.send("JOIN #ring")
        client.expect(" 366 ")
        return client

    def bot(self, *arguments, port=None, env=()):
        command = [sys.executable, "-m", "gbdsl", "bot", *arguments, "--channel", "#ring"]
        command += ["--irc", f"{HOST}:{port or self.server.port}", "--rate", "1000"]
        command += [] if "--pace" in arguments else ["--pace", "0"]
        process = subprocess.Popen(
            command, cwd=self.folder, env=os.environ | dict(env), stderr=subprocess.PIPE, text=True
        )
        self.stack.callback(process.communicate)
        self.stack.callback(process.kill)
        return process


@pytest.fixture
def network(tmp_path):
    with ExitStack() as stack:
        yield Network(tmp_path, stack)


def play_to_the_end(watcher, players):
    """Whoever is asked makes one of the moves that are listed. Gives the last message."""
    rng = random.Random(1)
    while True:
        heard = watcher.answer(r"to choose|type !|pick in secret|wins?\.$")[0]
        if secret := re.search(r"([\w ]+): pick in secret", heard):
            for name in re.findall("|".join(players), secret[1]):
                players[name].say("!1", to="gbdsl")
        elif asked := re.search(r"(\w+)(?: to choose|, type ! and a number from (\d+))", heard):
            listed = heard[asked.end() :].count(" !")
            players[asked[1]].say(f"!{asked[2] or rng.randint(1, min(listed, 2) or 1)}")
        else:
            return heard


def test_two_play_every_game_for_two_and_four_play_the_tag_match(network):
    sizes = {name: len(load_game(name)().names) for name in bundled_games()}
    games = [name for name in sizes if sizes[name] > 1]
    watcher = network.client("Watcher")
    short = [f"--set={name}=30" for name in ("p1_hp", "p2_hp", "goal", "health")]
    network.bot(*games, "--no-tls", *short)
    players = {name: network.client(name) for name in ("Ada", "Bo", "Cy", "Di")}
    if not any(re.search(r"gbdsl", line) for line in watcher.lines):
        watcher.expect(r"^:gbdsl\S* JOIN")

    played = [name for name in games if sizes[name] == 2] + ["ring_fight_tag"]
    assert {"grand_melee", "ring_fight", "pig", "slugfest"} < set(played)
    for name in played:
        others = list(players)[1 : sizes[name]]
        players["Ada"].say(f"!fight {name} {' '.join(others)}")
        for other in others:
            watcher.answer("!accept")
            players[other].say("!accept")
        assert re.search(r"wins?\.$", play_to_the_end(watcher, players))


def test_a_match_outlives_a_kill_of_the_bot_and_of_the_server(network):
    ada, bo = network.client("Ada"), network.client("Bo")
    arguments = ("ring_fight", "--no-tls")
    bot = network.bot(*arguments)
    ada.expect(r"^:gbdsl\S* JOIN")
    ada.say("!fight Bo")
    ada.answer("!accept")
    bo.say("!accept")
    first = ada.answer(r"\w+ to choose")[1].split()[0]
    {"Ada": ada, "Bo": bo}[first].say("!1")
    ada.answer("to choose")
    ada.say("!status")
    before = ada.answer()[0].partition(" :")[2]

    bot.kill()
    ada.expect(r"^:gbdsl\S* QUIT")
    network.bot(*arguments)
    ada.expect(r"^:gbdsl\S* JOIN")
    ada.say("!status")
    assert ada.answer()[0].partition(" :")[2] == before

    network.server.stop()
    network.server.start()
    players = {name: network.client(name) for name in ("Ada", "Bo")}
    ada = players["Ada"]
    if not any("gbdsl" in line for line in ada.lines):
        ada.expect(r"^:gbdsl\S* JOIN")
    ada.say("!status")
    assert re.search(r"(Ada|Bo) wins\.$", play_to_the_end(ada, players))


def test_identity_limits_and_pace_over_tls(network):
    (network.folder / "loud.gb").write_text(LOUD.replace("{}", "Größe 🎲 " * 250))
    trusting = {"SSL_CERT_FILE": str(network.folder / "certificate.pem")}
    ada, bo, _ = (network.client(name) for name in ("Ada", "Bo", "Cy"))
    network.bot("loud.gb", "--pace", "0.2", port=network.server.tls_port, env=trusting)
    ada.expect(r"^:gbdsl\S* JOIN")
    ada.say("!fight Bo")
    ada.answer("!accept")
    began = time.monotonic()
    bo.say("!accept")
    ada.answer("Ada to choose")

    told = [line for line in ada.lines if line.startswith(":gbdsl") and "PRIVMSG" in line]
    assert "".join(told).count("🎲") == 250 and max(len(line.encode()) for line in told) <= 510
    assert "C\u200by, look!" in "".join(told)
    assert time.monotonic() - began >= 0.2 * (len(told) - 7) > 0

    ada.send("NICK Eve")
    ada.expect("NICK")
    network.client("Ada", user="stranger").say("!2")
    ada.answer("not playing")
    ada.say("!2")
    ada.answer(r"da wins\.")


def test_a_certificate_that_no_one_vouches_for_is_refused(network):
    bot = network.bot("pig", port=network.server.tls_port)
    assert bot.wait(PATIENCE) == 1
    assert "CERTIFICATE_VERIFY_FAILED" in bot.stderr.read()


@pytest.mark.parametrize("accepted", [True, False])
def test_sasl_and_accounts(network, accepted):
    """ngircd has neither, so a few lines of script stand in for a server that has."""
    listener = network.stack.enter_context(socket.create_server((HOST, 0)))
    listener.settimeout(PATIENCE)
    login = {"GBDSL_IRC_ACCOUNT": "referee", "GBDSL_IRC_PASSWORD": "open sesame"}
    port = listener.getsockname()[1]
    process = network.bot("ring_fight", "--no-tls", "--operator", "boss", port=port, env=login)
    bot = Client(network.stack.enter_context(listener.accept()[0]))

    bot.expect("CAP LS")
    bot.send(":irc.test CAP * LS :sasl account-tag")
    bot.expect("CAP REQ")
    bot.send(":irc.test CAP * ACK :sasl")
    bot.expect("AUTHENTICATE PLAIN")
    bot.send("AUTHENTICATE +")
    secret = bot.expect(r"AUTHENTICATE (\S+)")[1]
    assert base64.b64decode(secret) == b"\0referee\0open sesame"

    if accepted:
        bot.send(":irc.test 903 gbdsl :Done\r\n:irc.test 001 gbdsl :Welcome")
        bot.expect("CAP REQ :?account-tag")
        bot.send(":gbdsl!g@h JOIN #ring\r\n@account=ada :Ada!a@home PRIVMSG #ring :!fight Bo")
        bot.send("@account=ada :Phone!x@away PRIVMSG #ring :!fight Cy")
        bot.expect("You are in match 1")
        bot.send(":irc.test 403 gbdsl #former :No such channel")
        bot.send(":boss!b@h PRIVMSG #ring :!end 1\r\n@account=boss :B!b@h PRIVMSG #ring :!end 1")
        bot.expect("Only my operator")
        bot.expect("The operator has stopped this")
        process.kill()
    else:
        bot.send(":irc.test 904 gbdsl :No")
        assert process.wait(PATIENCE) == 1
    logged = process.stderr.read()
    assert logged and "sesame" not in logged and secret not in logged
