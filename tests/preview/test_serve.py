import http.client
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest
from helpers import GAMES, run_gbdsl
from playwright.sync_api import expect

from gbdsl.preview.watching import Preview

BOOK = """\
game "The Cave"
include "deep.gb"
stat gold = 0
item lamp
codeword echo

stage mouth "The Mouth":
  > Wind blows from the cave.
  choose:
    "Climb down":
      gold += 7
      -> deep
"""
CHAPTER = """\
stage deep "The Deep":
  > It is dark, and you have {gold} gold.
  choose:
    "Go home": win home
    "Read the wall" if has lamp and has echo: win wise  # allow: never-offered, unreachable-ending
"""

LONG_CHAPTER = (
    CHAPTER
    + '    "Go on" -> s0\n'
    + "".join(
        f'stage s{n} "Tunnel {n}":\n  > {"Drip. " * 60}\n  choose:\n    "On" -> s{n + 1}\n'
        + "".join(f'    "Down shaft {way}": lose fell_{way}\n' for way in range(12 * (n == 3)))
        for n in range(20)
    )
    + 'stage s20 "Éclair": win out\n'
)

expect.set_options(timeout=60_000)


class Served:
    def __init__(self, folder):
        self.folder = folder
        self.port = 0
        self.write(book=BOOK, deep=CHAPTER)

    def write(self, **files):
        for name, text in files.items():
            path = self.folder / f"{name}.gb"
            if not path.exists() or path.read_text("utf-8") != text:
                path.write_text(text, "utf-8")

    def start(self):
        command = [sys.executable, "-m", "gbdsl", "serve", "book.gb", "--no-browser"]
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port)],
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", self.process.stdout.readline())[1])

    def stop(self):
        """As Ctrl-C does, which reaches the server's children too."""
        os.killpg(self.process.pid, signal.SIGINT)
        _, complaints = self.process.communicate(timeout=60)
        assert (self.process.returncode, complaints) == (0, "")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    served = Served(tmp_path_factory.mktemp("served"))
    served.start()
    yield served
    served.stop()


@pytest.fixture
def open_tab(browser, served):
    """Opens the preview once the server has built these files."""
    context = browser.new_context(viewport={"width": 1400, "height": 800})
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))

    def open_tab(book=BOOK, deep=CHAPTER):
        mark = f"Edition {hash((book, deep))}"
        served.write(deep=deep, book=f'{book}author "{mark}"\n')
        deadline = time.monotonic() + 60
        while mark not in get(served, "/play")[1] and time.monotonic() < deadline:
            time.sleep(0.05)
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{served.port}/")
        return page

    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture
def page(open_tab):
    return open_tab()


def game_in(page):
    return page.frame_locator("#play").locator("body")


def click(where, name):
    where.get_by_role("button", name=name).click()


def get(served, path, host=None):
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=60)
    connection.request("GET", path, headers={"Host": host} if host else {})
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def test_the_player_keeps_their_place_through_an_edit_a_break_and_a_repair(served, page):
    chapter = served.folder / "deep.gb"
    game = page.frame_locator("#play").locator("body")
    book = page.frame_locator("#book").locator("body")
    game.get_by_role("button", name="Climb down").click()
    expect(game).to_contain_text("It is dark, and you have 7 gold.", use_inner_text=True)

    chapter.write_text(CHAPTER.replace("dark", "damp"))
    expect(game).to_contain_text("It is damp, and you have 7 gold.", use_inner_text=True)
    expect(book).to_contain_text("It is damp")

    chapter.write_text(CHAPTER.replace("{gold}", "<img src=x> {glod}"))
    expect(page.get_by_role("alert")).to_contain_text("deep.gb, line 2")
    expect(page.get_by_role("alert")).to_contain_text("<img src=x> {glod}")
    expect(game).to_contain_text("It is damp, and you have 7 gold.", use_inner_text=True)

    chapter.write_text(CHAPTER.replace("dark", "warm"))
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(game).to_contain_text("It is warm, and you have 7 gold.", use_inner_text=True)
    expect(game.get_by_role("button", name="Go home")).to_be_visible()


def test_play_can_start_at_any_stage_with_items_and_codewords(page):
    game = game_in(page)
    expect(game).to_contain_text("Wind blows")
    click(page, "Play from…")
    page.keyboard.type("de")
    page.get_by_label("lamp").select_option("yes")
    page.get_by_label("echo").select_option("yes")
    page.get_by_label("gold").fill("3")
    expect(game).to_contain_text("Wind blows")

    page.keyboard.press("Enter")
    expect(game).to_contain_text("you have 3 gold.", use_inner_text=True)
    expect(game.get_by_role("button", name="Read the wall")).to_be_visible()


def test_each_tab_keeps_its_own_game_and_a_new_tab_goes_on_from_the_last(open_tab):
    first, second = open_tab(), open_tab()
    expect(game_in(second)).to_contain_text("Wind blows")
    click(game_in(first), "Climb down")

    expect(game_in(open_tab())).to_contain_text("7 gold", use_inner_text=True)
    second.reload()
    expect(game_in(second).get_by_role("button", name="Climb down")).to_be_visible()
    first.reload()
    expect(game_in(first)).to_contain_text("7 gold", use_inner_text=True)


def test_every_view_comes_back_with_the_server(served, page):
    page.get_by_role("tab", name="Problems").click()
    page.reload()
    click(game_in(page), "Climb down")
    served.stop()
    expect(page.locator("#status")).to_contain_text("Stopped")
    for view in ("Rulebook", "Map"):
        page.get_by_role("tab", name=view).click()
        expect(page.get_by_role("tabpanel", name=view)).to_contain_text("Stopped")

    served.start()
    expect(page.locator("#map svg")).to_contain_text("The Deep")
    page.get_by_role("tab", name="Rulebook").click()
    expect(page.frame_locator("#book").locator("body")).to_contain_text("It is dark")
    expect(page.locator("#book-waiting")).to_be_hidden()
    expect(game_in(page)).to_contain_text("7 gold", use_inner_text=True)


def test_a_game_that_runs_on_an_old_option_says_so(served, open_tab):
    book = BOOK.replace("Wind blows", "Wind {gale} blows") + "option gale = 4\n"
    page = open_tab(book)
    game = game_in(page)
    click(game, "Begin")
    expect(game).to_contain_text("Wind 4 blows", use_inner_text=True)

    served.write(book=book.replace("= 4", "= 9"))
    expect(page.locator("#stale")).to_contain_text("gale is now 9, but this game has 4.")
    click(page, "Start again")
    expect(game).to_contain_text("Wind 9 blows", use_inner_text=True)
    expect(page.locator("#stale")).to_be_hidden()


def test_the_map_is_readable_and_leads_to_the_game_and_the_book(served, open_tab):
    page = open_tab(deep=LONG_CHAPTER)
    held = []
    page.route("**/map", lambda route: held.append(route))
    page.get_by_role("tab", name="Map").click()
    expect(page.get_by_text("Drawing the map…")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    page.unroute("**/map")

    here = page.locator("#map .here")
    expect(here).to_contain_text("The Mouth")
    expect(here).to_be_in_viewport()
    assert here.locator("text").first.bounding_box()["height"] >= 12
    click(game_in(page), "Climb down")
    expect(here).to_contain_text("The Deep")

    page.get_by_role("searchbox").fill("eclair")
    expect(page.locator("#map .picked")).to_be_in_viewport()
    number = re.search(r"§(\d+)", page.locator("#map .picked").text_content())[1]
    page.get_by_role("searchbox").fill(number)
    expect(page.locator("#map .picked")).to_contain_text("Éclair")

    page.locator("#map .stage", has_text="Tunnel 19").click()
    click(page, "Play from here")
    expect(here).to_contain_text("Tunnel 19")
    click(page, "Show in the rulebook")
    expect(page.frame_locator("#book").get_by_text("Tunnel 19")).to_be_in_viewport()


def test_the_rulebook_keeps_its_place(served, open_tab):
    page = open_tab(deep=LONG_CHAPTER)
    book = page.frame_locator("#book")
    heading = book.locator("section.stage").nth(15)
    heading.evaluate("(it) => it.scrollIntoView({behavior: 'instant'})")
    page.wait_for_function("JSON.parse(sessionStorage.getItem('preview:book'))?.scroll > 0")

    page.get_by_role("tab", name="Problems").click()
    served.write(deep=LONG_CHAPTER.replace("Drip. ", "Drip, drop, drip. "))
    page.get_by_role("tab", name="Rulebook").click()
    expect(book.locator("body")).to_contain_text("Drip, drop")
    expect(heading).to_be_in_viewport()
    page.reload()
    expect(heading).to_be_in_viewport()


def test_an_unreadable_picture_is_a_problem_and_the_rulebook_stays(tmp_path):
    (tmp_path / "saved.jpg").write_bytes(b"RIFF....WEBPVP8 ")
    (tmp_path / "g.gb").write_text('game "G"\nstage a:\n picture "saved.jpg" "Hm"\n win w "Done."')

    with closing(Preview(str(tmp_path / "g.gb"))) as preview:
        (problem,) = preview.state_after("", 0)["problems"]
        assert (problem["code"], problem["line"]) == ("bad-picture", 3)
        assert b"Done." in preview.build.book()


def test_a_bundled_game_is_not_taken_for_the_authors_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pig.gb").write_bytes((GAMES / "pig.gb").read_bytes())

    with closing(Preview("pig")) as bundled, closing(Preview("pig.gb")) as own:
        assert "run `gbdsl serve pig.gb`" in bundled.state_after("", 0)["whichFile"]
        assert own.state_after("", 0)["whichFile"] == ""


def test_ctrl_c_while_the_checks_are_starting_prints_nothing(tmp_path):
    served = Served(tmp_path)
    served.start()
    time.sleep(0.05)
    served.stop()


def test_a_new_chapter_shows_in_the_map_and_its_faults_in_the_problems(served, page):
    served.write(book=f'{BOOK}    "Pay" if gold > 0 -> vault\ninclude "later/vault.gb"\n')
    expect(page.get_by_role("alert")).to_contain_text("later/vault.gb")
    page.get_by_role("tab", name="Problems").click()
    expect(page.get_by_role("alert")).to_be_hidden()

    (served.folder / "later").mkdir()
    (served.folder / "later/vault.gb").write_text('stage vault "The Vault": win rich\n')
    page.get_by_role("tab", name="Map").click()
    expect(page.locator("#map svg")).to_contain_text("The Vault")

    page.get_by_role("tab", name="Problems").click()
    expect(page.locator("#problems")).to_contain_text("never-offered")


@pytest.mark.parametrize("path", ["/book.gb", "/../book.gb", "/page/index.html", "/builds.py"])
def test_nothing_but_its_own_outputs_is_served(served, path):
    assert get(served, path)[0] == 404


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test:80"])
def test_a_request_under_another_name_is_refused(served, host):
    status, text = get(served, "/play", host)
    assert status == 403 and "The Cave" not in text
    assert "The Cave" in get(served, "/play", f"localhost:{served.port}")[1]


def test_a_port_in_use_and_a_missing_file_are_told(served):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = run_gbdsl("serve", "book.gb", "--no-browser", "--port", port, cwd=served.folder)
    assert run.returncode == 1 and f"cannot listen on port {port}" in run.stderr

    run = run_gbdsl("serve", "boko.gb", "--no-browser", cwd=served.folder)
    assert run.returncode == 1 and "Did you mean" in run.stderr
