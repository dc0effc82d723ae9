"""The game that a browser keeps: it goes on unchanged, or the reader is told and loses nothing."""

import json
from pathlib import Path

from helpers import model_of
from sample_games import BOUT, MARKET, VAULT, compiled

from gbdsl.check import load_playable

RELEASE_1 = Path(__file__).with_name("release_1")
KEEP = "(kept) => Object.assign(localStorage, kept) && null"
PIRATES = 'game "The Vault"\nstage port:\n  > Pirates.\n  choose:\n    "Sail" -> port\n'


def test_a_game_outlives_a_rename_and_a_new_title(reader):
    reader.open(VAULT.replace("The Vault", "The Valut"))
    reader.press("Read the password")
    reader.open(VAULT.replace("libary", "library"))
    reader.press("Go back")
    assert not reader.sees("Read the password")
    reader.press("Go to the vault")
    assert "You say the password." in reader.story and reader.text(".notice") == ""


def test_books_of_one_title_keep_their_own_games(chromium_reader, tmp_path):
    reader = chromium_reader
    (tmp_path / "market.gb").write_text(MARKET)
    (tmp_path / "variant.gb").write_text('extends "market.gb"\noverride option price = 1\n')
    books = {
        "base": load_playable(tmp_path / "market.gb"),
        "variant": load_playable(tmp_path / "variant.gb"),
        "cheap": load_playable(tmp_path / "market.gb", settings={"price": "2"}),
        "pirates": model_of(PIRATES.replace("The Vault", 'Market Day"\noption x = 1 #"')),
    }
    stories = {}
    for name, book in books.items():
        reader.open(book, file=f"{name}.html")
        assert reader.alerts == ""
        reader.press("Begin", "Sail" if name == "pirates" else "Go to the fair")
        stories[name] = reader.story
    for name, story in stories.items():
        reader.open(file=f"{name}.html")
        assert reader.story == story

    reader.open(books["base"], file="moved.html")
    assert reader.story == stories["base"]


def test_an_id_tells_books_apart_and_holds_one_together(chromium_reader):
    reader = chromium_reader
    reader.open('id "one"\n' + VAULT)
    reader.press("Read the password")
    reader.open('id "two"\n' + VAULT)
    assert "password" not in reader.story and reader.alerts == ""
    reader.open('id "one"\n' + VAULT.replace("The Vault", "Locked"), file="elsewhere.html")
    assert "You learn the password." in reader.story


def test_each_game_that_cannot_go_on_is_offered_until_the_reader_answers(reader):
    reader.open(VAULT)
    reader.press("Read the password")
    reader.open(VAULT.replace("corridor", "passage"))
    reader.press("Begin")
    assert "`corridor`, which is gone" in reader.alerts
    reader.press("Read the password")

    reader.open(VAULT.replace("corridor", "tunnel"))
    reader.press("Begin", "Search the urn")
    reader.open()
    for gone in ("passage", "corridor"):
        assert f"`{gone}`, which is gone" in reader.alerts and reader.sees("Keep the old save")
        reader.press("Dismiss")
    assert reader.alerts == ""

    reader.open(VAULT.replace("corridor", "tunnel").replace("tunnel:", "tunnel was passage:"))
    reader.press("Menu", "Go on")
    assert "You learn the password." in reader.story and "urn" not in reader.story


def test_an_older_tab_catches_up_and_a_link_replaces_nothing(reader):
    reader.open(VAULT)
    older = reader.tab
    reader.new_tab()
    reader.open()
    reader.press("Read the password")
    story = reader.story

    reader.switch_to(older)
    reader.press("Search the urn")
    assert reader.story == story and "another tab" in reader.alerts

    reader.open(address="#seed=4&set=gold=77")
    reader.press("Sheet")
    assert "77" in reader.text("dialog") and reader.story == ""
    reader.open()
    assert reader.story == story
    reader.open(address="#start=hall")
    reader.press("Search the urn", "Go back to it")
    assert reader.story == story


def test_a_stage_that_changes_again_and_again_says_so_once(chromium_reader):
    reader = chromium_reader
    reader.open(MARKET, "#start=fair")
    reader.press("Throw a hoop")
    reader.open(MARKET.replace("is loud", "is quiet"))
    assert "is quiet" in reader.story and "Throw a hoop" in reader.story
    for times in "45":
        reader.open(MARKET.replace("repeat 3", f"repeat {times}"))
    assert reader.story.count("has changed since you saved") == 1


def test_a_game_that_release_1_kept_goes_on_with_its_computer_and_its_undo(reader):
    kept = json.loads((RELEASE_1 / "browser.json").read_text())
    reader.open(load_playable("ring_fight"))
    reader.run(KEEP, kept)
    reader.open()
    said = json.loads(kept["gbdsl:Ring Fight"])["said"]
    choices = [text.replace("> ", ": ") for kind, text, _ in said if kind == "choice"]
    assert reader.text("#story .choice").split("\n")[: len(choices)] == choices
    assert reader.alerts == ""

    reader.press("Undo", "Menu")
    assert (reader.value_of("Ada"), reader.value_of("Player 2")) == ("", "easy")
    assert reader.run("() => localStorage['gbdsl:Ring Fight']") == kept["gbdsl:Ring Fight"]


def test_a_save_brings_its_own_computer_seats(chromium_reader):
    reader, game = chromium_reader, compiled(BOUT)(seed=1)
    two_people = game.save()
    game.let_computer_play("p2", "easy")
    reader.open(BOUT)
    for save, level in ((game.save(), "easy"), (two_people, "")):
        reader.load_file(save)
        reader.press("Menu")
        assert reader.value_of("Player 2") == level
        reader.press("Close")

    reader.open(load_playable("ring_fight"))
    reader.load_file((RELEASE_1 / "vs_computer.save").read_text())
    assert "does not say which seats are the computer's" in reader.alerts
    reader.press("Players")
    reader.control("Player 2").select_option("easy")
    reader.open()
    reader.press("Menu")
    assert reader.value_of("Player 2") == "easy"
