"""The referee, with no network: matches, who may do what, the timer, limits and storage."""

import os
import random
import shutil
import sqlite3
from pathlib import Path

import pytest
from helpers import GAMES, run_gbdsl
from hypothesis import given, settings
from hypothesis import strategies as st

from gbdsl.bot.games import Games
from gbdsl.bot.limits import Limits
from gbdsl.bot.messages import Message, Player, packed
from gbdsl.bot.opponents import Opponents, StillLearning
from gbdsl.bot.referee import Referee
from gbdsl.bot.store import Store
from gbdsl.diagnostics import GameError
from gbdsl.sources.bundled import bundled_games

RACE = """\
game "Race"
players 2
option goal = 3 in 1..9
bar steps = 0 in 0..9
stage run:
  choose:
    !step "Step": steps += 1
    !accept "Accept a lift": steps += 2
  if steps >= goal: win home
  pass
  -> run
"""
HANDS = """\
game "Hands"
players 2
stat shown = 0
stage show:
  choose secretly:
    !fist "Fist": shown = 1
    !palm "Palm": shown = 2
  if p1.shown == p2.shown: p1 wins same
  p2 wins different
"""
QUIZ = """\
game "Quiz"
stage gate:
  let stake = ask "How many coins?" in 3..9
  > You stake {stake}.
  ask "What burns?":
    "candle" -> stair
    else: lose dark
stage stair:
  choose:
    !bid @amount in 1..5 "Bid {amount}": win light "You bid {amount}."
"""
BRAWL = """\
game "Brawl"
players 3
stage ring:
  choose:
    !shove @foe "Shove {foe}": knock out foe
    !wait "Wait"
  if teams_left == 1: win last
  pass
  -> ring
"""
FAST = Limits(burst=10**6)


class Plain:
    how_to_pick_in_secret = "Whisper."
    sends_secret_menus = True

    def texts(self, reply):
        return [reply.prefix + "\n".join(reply.lines)]


class Chat:
    def __init__(self, *files, store=None, limits=FAST):
        self.now = 1000.0
        self.store = Store(store)
        games = Games([str(file) for file in files], {})
        self.referee = Referee(games, self.store, Plain(), limits, lambda: self.now)

    def __call__(self, name, text, channel="#ring", id=None, **more):
        self.referee.hear(Message(Player(id or name, name, name), text, channel, **more))
        return self.said()

    def said(self):
        self.posts = self.store.unsent()
        for post in self.posts:
            self.store.sent(post)
        return "\n".join((f"(to {p.to.name}) " if p.to else "") + p.text for p in self.posts)

    def wait(self, seconds):
        self.now += seconds
        self.referee.tick()
        return self.said()

    def start(self, words=""):
        self("Ada", f"!fight Bo {words}")
        return self("Bo", "!accept")

    def save(self):
        return self.store.match_of("Ada").save

    def play_out(self, names, seed=0):
        rng = random.Random(seed)
        for _ in range(3000):
            match = self.store.match_of(names[0]) or self.store.numbered(1)
            person = rng.choice(match.people or [None])
            said = self(person.name, f"!{rng.randint(1, 3)}", channel="") if person else ""
            said += self.wait(0)
            if not self.store.count():
                return said
        raise AssertionError("the match has no end")


@pytest.fixture
def written(tmp_path):
    def write(text, name="race"):
        path = tmp_path / f"{name}.gb"
        later = path.stat().st_mtime + 5 if path.exists() else None
        path.write_text(text)
        if later:
            os.utime(path, (later, later))
        return path

    return write


@pytest.fixture
def race(written):
    return Chat(written(RACE))


def test_a_match_from_the_challenge_to_the_record(race):
    assert "Ada challenges Bo to Race. Bo: !accept or !decline." in race("Ada", "!fight @Bo")
    assert "no such challenge" in race("Cy", "!accept")
    assert "Ada to choose: !step · !accept" in race("Bo", "!accept")
    assert "Ada: Steps 2/9" in race("Ada", "!accept")
    race("Bo", "!1")
    assert race("Ada", "!STEP").endswith("Ada wins.")
    assert "race: 1 won, 0 lost" in race("Ada", "!record")
    assert "race: 0 won, 1 lost" in race("Cy", "!record Bo")


@pytest.mark.parametrize(
    ("name", "text", "more", "answer"),
    [
        ("Bo", "!step", {}, "It is Ada's turn"),
        ("Bo", "!set 1 @Ada", {}, "settings are fixed"),
        ("Ada", "!set goal=1", {}, "settings are fixed"),
        ("Ada", "!fight Cy", {}, "You are in match 1"),
        ("Ada", "!step", {"channel": "#other"}, "played elsewhere"),
        ("Ada", "!7", {}, "from 1 to 2"),
        ("Ada", "!step " + "x" * 400, {}, "at most 300"),
        ("Ada", "!1", {"turn": "1.7"}, "out of date"),
        ("Cy", "!1", {"turn": "1.0"}, "players of another match"),
        ("Ada", "!1", {"id": "someone else"}, "not playing"),
        ("p1", "!1", {}, "not playing"),
        ("Cy", "!end 1", {}, "Only my operator"),
        ("Cy", "!forfeit", {}, "no match"),
        ("Cy", "!fight Ada", {}, "Cy challenges Ada"),
        ("Cy", "!fight computer:hard", {}, "computer:easy"),
        ("Cy", "!roll 3d1+1", {}, "3d1+1: 4"),
    ],
)
def test_nothing_but_a_move_in_turn_changes_a_match(race, name, text, more, answer):
    race.start()
    before = race.save()
    assert answer in race(name, text, **more)
    assert race.save() == before


def test_chatter_and_other_bots_commands_get_no_answer(race):
    assert [race("Cy", text) for text in ("hello", "!weather", "!!!", "!")] == [""] * 4


def test_the_operator_ends_a_match_with_no_result(race):
    race.start()
    assert "no result" in race("Cy", "!end 1", is_operator=True)
    assert "No results" in race("Ada", "!record")


def test_players_may_be_called_like_a_seat_or_like_each_other(race):
    race("p2", "!fight")
    assert "p2 (1) against p2 (2)" in race("p2", "!join", id="another")
    assert "It is p2 (1)'s turn" in race("p2", "!1", id="another")


@pytest.mark.parametrize("names", ["Bo Cy", "Bo,Cy", "Bo, Cy", "@Bo and Cy:"])
def test_players_are_listed_as_people_write_them(written, names):
    assert "challenges Bo and Cy to" in Chat(written(BRAWL))("Ada", f"!fight {names}")


def test_a_mention_invites_that_player_and_no_namesake(race):
    race("Ada", "!fight <@7>", mentions={"<@7>": Player("7", "bo", "Bo")})
    assert "no such challenge" in race("bo", "!accept")
    assert "Ada against Bo" in race("Bo", "!accept", id="7")


def test_a_challenge_is_declined_withdrawn_or_lapses(race):
    for end, word in [("!decline", "declines"), ("!forfeit", "withdraws"), (None, "lapsed")]:
        race("Ada", "!fight Bo")
        said = race("Bo" if end == "!decline" else "Ada", end) if end else race.wait(601)
        assert word in said and not race.store.count()


def test_several_matches_share_a_channel(race):
    race("Ada", "!fight Bo goal=1")
    race("Cy", "!fight Bo")
    assert "1 (Ada), 2 (Cy)" in race("Bo", "!accept")
    race("Bo", "!accept Ada")
    assert "[2] race: Cy" in race("Di", "!status")
    assert race("Ada", "!1").startswith("[1] ")
    assert race("Bo", "!accept").startswith("[2] ")


def test_changed_settings_must_be_accepted_again():
    chat = Chat("ring_fight", "ring_fight_brawl")
    assert "(fighters=4)" in chat("Ada", "!fight ring_fight_brawl Bo Cy Di")
    chat("Bo", "!accept")
    assert "Only the player who made" in chat("Bo", "!set team_size=2")
    assert "team_size" in chat("Ada", "!set team_sise=2")
    assert "Bo, Cy and Di: !accept" in chat("Ada", "!set team_size = 2")
    chat("Bo", "!accept"), chat("Cy", "!accept")
    assert "Ada and Bo against Cy and Di" in chat("Di", "!accept")

    assert "plays on" in chat("Cy", "!forfeit")
    assert chat("Di", "!forfeit").endswith("Ada and Bo win.")


def test_the_timer_does_not_count_the_time_that_the_bot_was_away(race):
    race.start()
    assert race.wait(299) == ""
    race("Ada", "!1")
    race.now += 5000
    race.referee.connected()
    assert race.wait(299) == ""
    assert race.wait(2) == "[1] Time is up for Bo.\nAda wins."


@pytest.mark.parametrize(("before", "after"), [(300, 0), (0, 300)])
def test_after_a_restart_the_new_timer_holds(written, tmp_path, before, after):
    file, store = written(RACE), tmp_path / "bot.sqlite"
    chat = Chat(file, store=store, limits=Limits(turn_seconds=before))
    chat.start()
    chat.store.close()
    chat = Chat(file, store=store, limits=Limits(turn_seconds=after))
    chat.referee.connected()
    assert chat.wait(299) == ""
    assert ("Time is up" in chat.wait(2)) == bool(after)


def brawl(written, text=BRAWL):
    chat = Chat(written(text))
    chat("Ada", "!fight Bo Cy"), chat("Bo", "!accept"), chat("Cy", "!accept")
    return chat


def test_a_forfeit_leaves_the_win_to_whoever_is_not_out(written):
    chat = brawl(written)
    chat("Ada", "!shove @Bo")
    assert chat("Cy", "!forfeit").endswith("Ada wins.")


def test_a_forfeit_is_no_win_for_the_own_team(written):
    chat = Chat(written(RACE.replace("players 2", "players 2\nteams of 2")))
    chat.start("goal=1")
    assert "plays on" in chat("Bo", "!forfeit")
    assert chat("Ada", "!step").endswith("\nAda wins.")
    assert "0 won, 1 lost" in chat("Bo", "!record")


def test_whoever_has_forfeited_is_not_named_as_the_winner(written):
    chat = brawl(written, RACE.replace("players 2", "players 3").replace("= 3 in", "= 1 in"))
    assert chat("Ada", "!forfeit").endswith("The computer wins.")


@pytest.mark.parametrize(("target", "out"), [("@cy", "p2"), ("<@3>", "p3"), ("@bo", "p2")])
def test_a_target_is_the_one_on_offer_though_another_has_that_handle(written, target, out):
    chat = Chat(written(BRAWL))
    chat("Ada", "!fight")
    bo, cy = Player("2", "bo", "Cy"), Player("3", "cy", "Zed")
    for player in (bo, cy):
        chat.referee.hear(Message(player, "!join", "#ring"))
    stranger = {"<@9>": Player("9", "zed", "Nine")}
    assert "Nine is not in this match" in chat("Ada", "!shove <@9>", mentions=stranger)
    said = chat("Ada", f"!shove {target}", mentions={"<@3>": cy})
    assert {"p2": "Zed to choose", "p3": "Cy to choose"}[out] in said


@pytest.mark.parametrize("name", bundled_games())
def test_every_bundled_game_plays_against_the_easy_computer(name):
    chat = Chat(name)
    said = chat("Ada", "!fight")
    while chat.store.challenges("#ring"):
        said = chat("Ada", "!computer easy")
    assert name in chat("Ada", "!games") and "Ask for more" in chat("Ada", "!rules")
    if chat.store.count():
        said = chat.play_out(["Ada"])
    assert any(last in said for last in (" wins.", " win.", "The game is over."))


def test_the_strong_computer_learns_while_others_play(race):
    race("Ada", "!fight computer goal=4")
    assert "studying" in race("Ada", "!step")
    assert "Cy challenges Di" in race("Cy", "!fight Di")
    race.referee._turns.opponents._learning.join()
    assert "Computer: Accept a lift" in race.wait(1)


def test_rules_are_those_of_the_printed_book():
    chat = Chat("ring_fight")
    assert "p1_hp=100" in chat("Ada", "!rules")
    assert chat("Ada", "!rules how to play").startswith("Ada: How to play:")
    assert "!punch" in chat("Ada", "!rules punch")


def test_a_secret_pick_is_seen_by_no_one_until_all_are_in(written):
    chat = Chat(written(HANDS))
    opening = chat.start()
    assert "pick in secret" in opening and "(to Bo) [1] Bo to choose: !fist · !palm" in opening
    assert "does not count" in chat("Bo", "!palm")
    assert chat("Bo", "!palm", channel="") == "[1] Bo has picked."
    assert "Palm" not in chat("Ada", "!status") + chat("Cy", "!status 1")
    assert "picked already" in chat("Bo", "!fist", channel="")
    assert chat("Ada", "!moves").startswith("(to Ada)")
    reveal = chat("Ada", "!1", turn="1.0")
    assert "Palm" in reveal and reveal.endswith("Bo wins.")


def test_the_time_for_a_secret_pick_runs_from_when_it_is_asked_for(written, monkeypatch):
    def still_learning(*_):
        raise StillLearning

    monkeypatch.setattr(Opponents, "strong", still_learning)
    chat = Chat(written(HANDS.replace("players 2", "players 3")))
    assert "studying" in chat.start("computer")
    monkeypatch.setattr(Opponents, "strong", lambda *_: None)
    assert "Ada and Bo: pick in secret" in chat.wait(400)
    assert chat.wait(299) == ""


def test_a_secret_pick_outlives_a_forfeit_and_a_restart(written, tmp_path):
    file, store = written(HANDS.replace("players 2", "players 3")), tmp_path / "bot.sqlite"
    chat = Chat(file, store=store)
    chat.start("Cy"), chat("Cy", "!accept"), chat("Ada", "!palm", channel="")
    said = chat("Cy", "!forfeit")
    assert "Bo: pick in secret" in said and "Palm" not in said
    chat.store.close()
    assert Chat(file, store=store)("Bo", "!palm", channel="").endswith("Ada wins.")


def test_numbers_and_riddles_in_a_private_solo_game(written):
    chat = Chat(written(QUIZ))
    assert "(to Ada) " in chat("Ada", "!play", channel="")
    assert "3" in chat("Ada", "!1", channel="")
    riddle = chat("Ada", "!7", channel="")
    assert "You stake 7." in riddle and "candle" not in riddle + chat("Ada", "!moves", channel="")
    assert "!bid 1..5" in chat("Ada", "!answer Candle!", channel="")
    assert "!1..5 Bid 1..5 (!bid 1..5)" in chat("Ada", "!moves", channel="")
    assert "!bid 1..5" in chat("Ada", "!status 1", channel="")
    assert chat("Ada", "!bid 4", channel="").endswith("You bid 4.\nAda wins.")


def test_a_game_that_loops_is_called_off(written):
    looping = RACE.replace("steps += 2", "do spin") + "rule spin:\n  while d6 < 7: let x = 900d6\n"
    chat = Chat(written(looping))
    chat.start()
    said = chat("Ada", "!2")
    assert "The match is off" in said and len(said) < 7000


def test_a_computer_that_never_stops_takes_turns_with_the_others(written):
    chat = Chat(
        written('game "Hog"\nplayers 2\nstage a:\n  p2 chooses:\n    "On"\n    "And on"\n  -> a\n')
    )
    assert chat("Ada", "!fight computer:easy").count("Computer: ") == 20
    assert "no end" in "".join(chat.wait(1) for _ in range(50))


def test_a_flood_gets_one_refusal_and_the_matches_are_capped(written):
    chat = Chat(written(RACE), limits=Limits(matches=1, burst=3))
    answers = [chat("Cy", "!help") for _ in range(9)]
    assert "too fast" in answers[3] and answers[4:] == [""] * 5
    chat.start()
    chat.wait(5)
    assert "as many matches" in chat("Cy", "!fight")


@pytest.mark.parametrize(("text", "most"), [("!1", 1), ("!help", 31)])
def test_one_player_cannot_fill_the_queue_of_a_slow_network(written, text, most):
    chat = Chat(written(RACE), limits=Limits())
    chat.start()
    for _ in range(100):
        chat.referee.hear(Message(Player("Bo", "Bo", "Bo"), text, "#ring"))
        chat.now += 1
        chat.referee.tick()
    assert len(chat.store.unsent()) == most


def test_a_killed_bot_loses_nothing_and_repeats_nothing(written, tmp_path):
    file, store = written(RACE), tmp_path / "bot.sqlite"
    chat = Chat(file, store=store)
    chat.start()
    move = Message(Player("Ada", "Ada", "Ada"), "!1", "#ring", id="m1")
    chat.referee.hear(move)
    with pytest.raises(GameError, match="another bot"):
        Store(store)
    chat.store.close()

    chat = Chat(file, store=store)
    assert "Ada: Steps 1/9" in chat.said()
    chat("Bo", "!1")
    assert chat.referee.hear(move) == []
    assert "Ada: Steps 1/9" in chat("Ada", "!status")


def test_a_store_of_version_1_opens(written, tmp_path):
    with sqlite3.connect(tmp_path / "old.sqlite") as old:
        old.executescript(Path(__file__).with_name("store_version_1.sql").read_text())
    old.close()
    chat = Chat(written(RACE), store=tmp_path / "old.sqlite")
    assert "Bo to choose" in chat.said()
    assert "1 won" in chat("Ada", "!record")
    assert "Cy against Di" in chat("Di", "!accept")
    chat("Bo", "!1")
    assert chat("Ada", "!2").endswith("Ada wins.")


@pytest.mark.parametrize(
    "script", ["CREATE TABLE mine (x)", "PRAGMA user_version = 99", None], ids=str
)
def test_another_file_is_not_taken_for_a_store(tmp_path, script):
    path = tmp_path / "other"
    if script:
        with sqlite3.connect(path) as other:
            other.executescript(script)
        other.close()
    else:
        shutil.copy(GAMES / "ring_fight.gb", path)
    before = path.read_bytes()
    with pytest.raises(GameError, match="cannot keep the matches"):
        Store(path)
    assert path.read_bytes() == before


def test_running_matches_follow_the_rules_for_saves(written):
    chat = Chat(written(RACE))
    chat.start()
    written(RACE.replace('"Step"', '"Stride"'))
    assert "Ada: Steps 1/9" in chat("Ada", "!1")
    assert "Stride" in chat("Bo", "!moves")

    written("game")
    assert "Bo: Steps 1/9" in chat("Bo", "!1")

    written(RACE.replace("players 2", "players 3"))
    assert "cannot go on" in chat("Ada", "!1")
    assert chat.wait(900) == ""

    written(RACE.replace("steps += 1", "steps += 3"))
    assert "has changed" in chat("Ada", "!1")
    assert chat("Ada", "!1").endswith("Ada wins.")


def test_a_match_goes_on_by_itself_when_its_game_is_put_back(written):
    chat = Chat(written(RACE))
    chat.start()
    written(RACE.replace("players 2", "players 3"))
    assert chat.wait(301) == ""
    written(RACE)
    assert "Ada to choose" in chat.wait(301)
    assert chat.wait(299) == ""


@pytest.mark.parametrize(
    ("old", "new", "answer"),
    [
        ("players 2", "players 3", "1 seat open"),
        ("players 2", "players 1", "The match is off"),
        ("goal", "target", "The match is off"),
        ("stage run:", "stage", "Ada against Bo"),
    ],
)
def test_a_challenge_follows_an_edit_of_its_game(written, old, new, answer):
    chat = Chat(written(RACE))
    chat("Ada", "!fight Bo goal=2")
    written(RACE.replace(old, new))
    assert answer in chat("Bo", "!accept")


def test_a_challenge_is_off_if_the_bot_comes_back_without_its_game(written, tmp_path):
    chat = Chat(written(RACE), store=tmp_path / "bot.sqlite")
    chat("Ada", "!fight Bo")
    chat.store.close()
    chat = Chat(written(HANDS, "hands"), store=tmp_path / "bot.sqlite")
    assert "challenges Bo to race" in chat("Ada", "!status")
    assert "not running race" in chat("Bo", "!accept") and not chat.store.count()


@settings(max_examples=60)
@given(st.lists(st.text("ab é🎲\r\n\x01", max_size=60), max_size=4), st.integers(4, 30))
def test_packing_keeps_every_letter_within_the_limit(lines, most):
    texts = packed(lines, " ", lambda text: len(text.encode()) <= most)
    assert all(0 < len(text.encode()) <= most and text.isprintable() for text in texts)
    assert "".join("".join(texts).split()) == "".join("".join(lines).replace("\x01", "").split())


def test_the_console_needs_no_set_up(written, tmp_path):
    typed = "Ada: !fight Bo\nwho?\nBo: !accept\nAda: !step\n"
    done = run_gbdsl("bot", written(RACE), "--set", "goal=1", input=typed, cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "[1] Ada wins.")
    assert "Say who speaks" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["race.gb"]
