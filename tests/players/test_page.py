"""The playable page, in real browsers."""

import base64
import json

from helpers import program_of
from sample_games import BOUT, FIRST_BOOK, MARKET, OWL, THROW, compiled, sequel_model

from gbdsl.analysis.learn.policies import strong_player
from gbdsl.check import load_playable
from gbdsl.program.settings import settings_for

DOT = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
LONG_WORD = "Donaudampfschifffahrtsgesellschaftskapitänsmützenabzeichen"
COUNTING = """
game "Counting"
stat count = 0
stage menu:
  choose:
    "Bet that the die is > 3": count += 1
""" + "".join(f'    "Door {door}": count += {door}\n' for door in range(2, 13))
COUNTING += "  -> menu\n"
# How far to the right of the second text the first one stands.
LEAD = """([css, first, second]) => {
  const walker = document.createTreeWalker(document.querySelector(css), NodeFilter.SHOW_TEXT);
  const places = new Map();
  while (walker.nextNode()) {
    for (const text of [first, second]) {
      const [range, at] = [new Range(), walker.currentNode.data.indexOf(text)];
      if (at < 0) continue;
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + text.length);
      places.set(text, range.getBoundingClientRect().x);
    }
  }
  return places.get(first) - places.get(second);
}"""


def meter(reader, name):
    bar = reader.control(name, "[role=meter]")
    return reader.run("(bar) => [bar.ariaValueMin, bar.ariaValueNow, bar.ariaValueMax]", bar)


def test_a_game_is_played_to_its_end_across_a_reload(reader):
    twin = compiled(MARKET)(seed=3, options={"price": 1})
    reader.open(MARKET)
    reader.fill("Price", "1")
    reader.press("More settings")
    reader.fill("Seed", "3")
    reader.press("Begin", "Buy a rope", "Go to the fair", "Throw a hoop")
    story = reader.story

    reader.open()
    assert reader.story == story
    reader.press("Undo", "Undo", "Sheet")
    assert "Coil of rope" in reader.text("dialog")
    reader.press("Close")
    reader.keys("1122")

    for pick in (0, 0, 0, 1, 1):
        twin.choose(pick)
    assert twin.over and reader.story.split() == twin.transcript.replace("> ", "").split()
    reader.press("Play again")
    assert reader.value_of("Price") == "1"


def test_names_and_a_computer_seat_last_across_a_reload(reader):
    reader.open(BOUT)
    reader.fill("Fighters", "3")
    for seat in (1, 2):
        reader.fill(f"Name of Player {seat}", "Ada")
    reader.click(reader.control("Computer", "[data-seat='3'] input"))
    reader.press("Begin")
    assert "cannot both be called Ada" in reader.alerts

    reader.fill("Name of Player 2", "<b>Bo")
    reader.press("Begin", "Punch <b>Bo")
    assert meter(reader, "<b>Bo Hp")[1] != "10"
    reader.open()
    before = reader.story
    reader.press("Rest")
    reader.until(lambda: "Player 3: " in reader.text("#story .choice"))
    assert "Player 3 is the easy computer, which picks at random." in reader.text()
    reader.press("Undo")
    assert reader.story == before

    reader.press("Menu", "New game")
    assert [reader.value_of(f"Name of Player {seat}") for seat in (1, 2)] == ["Ada", "<b>Bo"]


def test_text_stays_text_and_pictures_and_faults_show(reader, tmp_path):
    text = "</script><!-- <img src=x onerror=alert(1)> &amp; `a`"
    (tmp_path / "dot.gif").write_bytes(DOT)
    (tmp_path / "t.gb").write_text(
        f'game "{text}"\nlanguage "de"\nstat n = d1 - 1\nstage a "{text}":\n  > *{text}*\n'
        f'  picture "dot.gif" "{text}"\n  choose:\n    "{text}": n = 1 / n\n  end done\n'
    )
    reader.open(load_playable(tmp_path / "t.gb"))
    assert reader.run("() => document.title") == reader.text("#story em") == text
    assert reader.run("() => [document.images[0].alt, document.images[0].width]") == [text, 1]
    assert "W1" in reader.story and reader.text(".die") == "1"
    reader.press(text)
    assert "t.gb, Zeile 8. Hier wird durch null" in reader.alerts
    reader.press("Zurück")
    assert reader.sees(text)


def test_a_label_is_repeated_as_written_and_ten_is_not_one(reader):
    reader.open(COUNTING)
    reader.press("Bet that")
    reader.keys("10" + "13" + "2" + "1\n")
    bet = "Bet that the die is > 3"
    assert reader.text("#story .choice").split("\n") == [bet, "Door 10", "Door 2", bet]


def test_a_double_tap_or_click_makes_one_choice(chromium_reader):
    reader = chromium_reader
    reader.open(COUNTING)
    place = reader.control("Door 3", "button").bounding_box()
    reader.page.mouse.dblclick(place["x"] + 50, place["y"] + 20)
    assert reader.text("#story .choice") == "Door 3"

    # A clock that stands still keeps the taps close together on a busy machine.
    reader.run("() => Object.defineProperty(Event.prototype, 'timeStamp', { value: 1e9 })")
    place = reader.control("Door 5", "button").bounding_box()
    for _ in range(2):
        reader.page.touchscreen.tap(place["x"] + 50, place["y"] + 20)
    assert reader.text("#story .choice") == "Door 3\nDoor 5"


def test_arabic_runs_from_the_right_and_a_name_turns_no_line_round(reader):
    reader.open(
        'game "البوابة"\nlanguage "ar"\nplayers 2\nstat gold "ذهب" = 5\nstage a:\n'
        "  > اكتب OK ثم ادخل!\n  >\n  > {you} opens the gate.\n  gold -= 3\n  end done\n"
    )
    reader.fill("Name of Player 1", "علي")
    reader.press("Begin")
    assert reader.run("() => document.dir") == "rtl"
    assert reader.run(LEAD, ["#story .prose", "اكتب", "ادخل"]) > 0
    assert reader.run(LEAD, ["#story .prose", "ادخل", "!"]) > 0
    assert reader.run(LEAD, ["#story .prose + .prose", "علي", "opens"]) < 0
    assert reader.run(LEAD, ["#story .change", "-", "3"]) < 0


def test_the_sheet_fits_a_phone_and_marks_teams_and_who_is_out(reader):
    reader.open(
        'game "Teams"\nplayers 4\nteams of 2\noption luck = 60%\nbar meter = 0 in 0..5\n'
        f'stat mood in calm "{LONG_WORD}", wild\nstage a:\n  meter += 1\n  knock out p3\n'
        '  choose:\n    "Go":\n      chance luck: win won\n  end done\n'
    )
    reader.fill("Luck", "150")
    reader.press("Begin")
    assert "luck must be from 0% to 100%, not 150%" in reader.alerts
    reader.fill("Luck", "12,5")
    reader.press("Begin", "Sheet")

    marks = ["Player 1 Team 1", "Player 2 Team 1", "Player 3 Team 2 Out", "Player 4 Team 2"]
    assert reader.text("dialog .card h2").split("\n") == marks
    assert meter(reader, "Player 1 Meter") == ["0", "1", "5"]
    spills = (
        "(css) => [...document.querySelectorAll(css)].some((it) => it.scrollWidth > it.clientWidth)"
    )
    assert not reader.run(spills, "html, dialog, .card")


def test_a_solo_book_with_a_name_a_pack_questions_and_a_hidden_jump(reader):
    reader.open(OWL)
    reader.fill("What are you called?", "Pip")
    reader.press("Begin")
    assert "Owls are never wrong." in reader.text() and "Pip comes to the stall." in reader.story
    assert not reader.sees("Eat a meal") and "hatch" not in reader.text()
    reader.press("Sheet", "Eat a meal")
    assert meter(reader, "Nerve") == ["-2", "3", "5"]

    reader.fill("Number", "13")
    why = reader.run("(box) => box.validationMessage", reader.control("Number"))
    assert (why, reader.text(".range")) == ("Type a number from 2 to 12.", "2–12")
    reader.fill("Number", "11")
    reader.press("Bid 11", "Gamble")
    reader.fill("How many coins?", "1")
    reader.press("Answer", "Hear the riddle")
    assert "Coins +1, now 2" in reader.story and "candle" not in reader.text()
    reader.fill("What weeps", "2 lamps")
    reader.press("Answer")

    reader.open()
    assert "2 lamps" in reader.story
    for number, outcome in (("41", "You cannot turn to 41"), ("40", "You find the lamp.")):
        reader.fill("Turn to section", number)
        reader.press("Go")
        assert outcome in reader.text()


def test_a_link_to_a_stage_folds_the_introduction_away(chromium_reader):
    chromium_reader.open(OWL, "#start=owl")
    assert "What weeps" in chromium_reader.story and "Owls are" not in chromium_reader.text()


def test_the_device_is_handed_over_between_secret_picks(reader):
    reader.open(THROW)
    reader.press("Begin")
    assert not reader.sees("Strike")
    reader.press("I am Player 1", "Strike")
    reader.open()
    assert "Strike" not in reader.text()
    reader.press("I am Player 2")
    assert not reader.sees("Feint")
    reader.press("Guard")
    assert reader.text("#story .choice") == "Player 1: Strike\nPlayer 2: Guard"


def test_a_secret_choice_comes_into_view_when_it_is_uncovered(chromium_reader):
    options = "".join(f'    "Door {door}"\n' for door in range(6))
    story = "  > Far.\n  >\n" * 10
    reader = chromium_reader
    reader.open(f'game "T"\nplayers 2\nstage a:\n{story}  choose secretly:\n{options}  end done\n')
    reader.press("Begin", "I am Player 1")
    is_in_view = "(it) => it.getBoundingClientRect().bottom <= innerHeight"
    assert reader.run(is_in_view, reader.control("Door 5", "button"))


def test_the_strong_computer_travels_in_the_page_and_gives_hints(chromium_reader):
    duel = 'game "Duel"\nplayers 2\nstage a:\n  choose:\n    "Wait": pass\n    "Win": win won\n'
    duel += "".join(f'    "Fall {n}": lose fell\n' for n in range(9)) + "  -> a\n"
    program, reader = program_of(duel), chromium_reader
    skill = strong_player(program, settings_for(program), program.start, work=2_000_000)
    reader.open(duel, skill=skill)
    reader.click(reader.control("Computer", "[data-seat='2'] input"))
    reader.press("Begin", "Hint")
    chances = [float(each.strip("%")) for each in reader.text(".chance").split()]
    assert chances[1] == max(chances) > 90
    reader.press("Wait")
    reader.until(lambda: "Player 2 wins!" in reader.story)
    assert "Player 2 is the strong computer" in reader.text()


def test_saves_move_between_the_page_and_python(chromium_reader):
    game, reader = compiled(MARKET)(seed=8), chromium_reader
    game.choose("Go to the fair")
    reader.open(MARKET, "#seed=1")
    for save in (game.save(), game.save()[:-5]):
        reader.load_file(save)
        assert "The fair is loud." in reader.story
    assert "damaged" in reader.alerts

    reader.press("Throw a hoop", "Menu")
    with reader.page.expect_download() as download:
        reader.press("Save to a file")
    game.choose("Throw a hoop")
    assert json.loads(download.value.path().read_bytes()) == json.loads(game.save())


def test_a_sequel_offers_the_finished_game_of_the_first_book(chromium_reader, tmp_path):
    reader = chromium_reader
    reader.open(FIRST_BOOK, file="first.html")
    reader.press("Dig")
    reader.open(sequel_model(tmp_path))
    reader.click(reader.control("", "#prequel button"))
    assert "Wren is proud and back: 23 gold, 6 of 10." in reader.story
