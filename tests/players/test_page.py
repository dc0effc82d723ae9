"""The playable page, in a real browser."""

import base64

import pytest
from helpers import model_of
from playwright.sync_api import expect
from sample_games import BOUT, MARKET, compiled

from gbdsl.check import load_playable
from gbdsl.emit.web import web_page
from gbdsl.program import lower

DOT = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


class Reader:
    def __init__(self, page, folder):
        self.page, self.file = page, folder / "game.html"

    def open(self, game, address=""):
        model = model_of(game) if isinstance(game, str) else game
        self.file.write_text(web_page(lower(model), model.phrases("web")), encoding="utf-8")
        self.page.goto("about:blank")
        self.page.goto(self.file.as_uri() + address)
        return self.page

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()

    @property
    def transcript(self):
        return self.page.evaluate("page.playthrough.game.transcript")


@pytest.fixture
def reader(browser, tmp_path):
    context = browser.new_context(viewport={"width": 360, "height": 700}, reduced_motion="reduce")
    page, trouble = context.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda said: said.type in ("error", "warning") and trouble.append(said.text))
    page.on("request", lambda sent: sent.url.endswith("game.html") or trouble.append(sent.url))
    yield Reader(page, tmp_path)
    context.close()
    assert trouble == []


def test_a_game_is_played_to_its_end_across_a_reload(reader):
    page, twin = reader.open(MARKET), compiled(MARKET)(seed=3, options={"price": 1})
    page.get_by_label("Price").fill("1")
    page.get_by_text("More settings").click()
    page.get_by_label("Seed").fill("3")
    reader.press("Begin", "Buy a rope", "Go to the fair", "Throw a hoop")
    story = page.locator("#story").inner_text()

    page.reload()
    assert page.locator("#story").inner_text() == story
    reader.press("Undo", "Undo", "Sheet")
    expect(page.get_by_role("dialog")).to_contain_text("coil of rope")
    page.keyboard.press("Escape")
    for key in "1122":
        page.keyboard.press(key)

    for pick in (0, 0, 0, 1, 1):
        twin.choose(pick)
    assert twin.over and reader.transcript == twin.transcript
    expect(page.locator("#story")).to_contain_text("Supper is ready.")
    expect(page.get_by_role("button", name="Play again")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_names_bars_and_a_computer_seat(reader):
    page = reader.open(BOUT)
    page.get_by_label("Fighters").fill("3")
    for seat in (1, 2):
        page.get_by_label(f"Name of Player {seat}").fill("Ada")
    page.get_by_label("Computer").nth(2).check()
    reader.press("Begin")
    expect(page.get_by_role("alert")).to_contain_text("cannot both be called Ada")

    page.get_by_label("Name of Player 2").fill("<b>Bo")
    reader.press("Begin", "Punch <b>Bo")
    expect(page.get_by_role("meter", name="<b>Bo Hp")).not_to_have_attribute("aria-valuenow", "10")
    before = reader.transcript
    reader.press("Rest")
    expect(page.locator("#prompt")).to_have_text("Ada chooses")
    assert "Player 3> " in reader.transcript
    reader.press("Undo")
    assert reader.transcript == before


def test_saves_move_between_the_page_and_python(reader, tmp_path):
    game = compiled(MARKET)(seed=8)
    game.choose("Go to the fair")
    page = reader.open(MARKET, "#seed=1")
    for save in (game.save(), game.save()[:-5]):
        (tmp_path / "given.save").write_text(save)
        page.locator("#file").set_input_files(tmp_path / "given.save")
        expect(page.locator("#story")).to_contain_text("The fair is loud.")
    expect(page.get_by_role("alert")).to_contain_text("damaged")

    reader.press("Throw a hoop", "Menu")
    with page.expect_download() as download:
        reader.press("Save to a file")
    game.choose("Throw a hoop")
    assert type(game).load(download.value.path().read_bytes()).transcript == game.transcript


def test_the_readers_place_outlives_edits(reader):
    page = reader.open(MARKET, "#start=fair")
    reader.press("Throw a hoop")
    reader.open(MARKET.replace("is loud", "is quiet"))
    assert "is quiet" in reader.transcript and "Throw a hoop" in reader.transcript

    reader.open(MARKET.replace("fair", "fete"))
    expect(page.get_by_role("alert")).to_contain_text("`fair`, which is gone")
    reader.open(MARKET.replace("repeat 3", "repeat 4"))
    expect(page.locator(".notice")).to_contain_text("has changed since you saved")


def test_text_stays_text_and_pictures_and_faults_show(reader, tmp_path):
    text = "</script><!-- <img src=x onerror=alert(1)> &amp; `a`"
    (tmp_path / "dot.gif").write_bytes(DOT)
    (tmp_path / "t.gb").write_text(
        f'game "{text}"\nlanguage "de"\nstat n = 0\nstage a "{text}":\n  > *{text}*\n'
        f'  picture "dot.gif" "{text}"\n  choose:\n    "{text}": n = 1 / n\n  end done\n'
    )
    page = reader.open(load_playable(tmp_path / "t.gb"))
    assert page.title() == page.locator("#story em").inner_text() == text
    assert page.get_by_alt_text(text).evaluate("picture => picture.naturalWidth") == 1
    reader.press(text)
    expect(page.get_by_role("alert")).to_contain_text("t.gb, Zeile 8. Hier wird durch null")
    reader.press("Zurück")
    expect(page.get_by_role("button", name=text)).to_be_visible()
