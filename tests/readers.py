"""A reader at the playable page, in Chromium or in Firefox. Both see only what is on the screen."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

from helpers import model_of, needs

from gbdsl.emit.web import web_page
from gbdsl.program import lower

PHONE = {"width": 360, "height": 700}
PATIENCE = 20

# The one visible control of a kind with that name, in the open dialog if there is one.
FIND = """([kind, name]) => {
  const labelOf = (it) => it.labels?.[0] ?? it.querySelector("bdi") ?? it;
  const nameOf = (it) => it.ariaLabel ?? labelOf(it).innerText;
  const all = (document.querySelector("dialog[open]") ?? document).querySelectorAll(kind);
  return [...all].find((it) => it.checkVisibility() && nameOf(it).trim().startsWith(name)) ?? null;
}"""
TEXT = """(css) => [...document.querySelectorAll(css)]
  .filter((it) => it.checkVisibility()).map((it) => it.innerText).join("\\n")"""
CENTRE = """(it) => {
  it.scrollIntoView({ block: "center" });
  const { x, y, width, height } = it.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
WATCH = "() => addEventListener('error', (e) => document.body.dataset.error = e.message)"


class Reader:
    def __init__(self, folder):
        self.folder = folder

    def publish(self, game, file="game.html", skill=None):
        model = model_of(game) if isinstance(game, str) else game
        page = web_page(lower(model), model.phrases("web"), skill)
        (self.folder / file).write_text(page, encoding="utf-8")

    def open(self, game=None, address="", file="game.html", skill=None):
        if game:
            self.publish(game, file, skill)
        if address:
            self.leave()
        self.go_to((self.folder / file).as_uri() + address)
        self.run(WATCH)

    def leave(self):
        """For an empty file. The browser would start another process for `about:blank`."""
        (self.folder / "empty.html").write_text("<!doctype html>")
        self.go_to((self.folder / "empty.html").as_uri())

    def text(self, css="body"):
        assert self.run("() => document.body.dataset.error ?? null") is None
        return self.run(TEXT, css)

    @property
    def story(self):
        return self.text("#story")

    @property
    def alerts(self):
        return self.text("[role=alert], [role=status]")

    def until(self, holds, what="the page"):
        deadline = time.monotonic() + PATIENCE
        while not (found := holds()):
            assert time.monotonic() < deadline, f"waited in vain for {what}:\n{self.text()}"
            time.sleep(0.05)
        return found

    def sees(self, name, kind="button"):
        return self.find(kind, name) is not None

    def control(self, name, kind="input, select"):
        return self.until(lambda: self.find(kind, name), name)

    def press(self, *names):
        for name in names:
            self.click(self.control(name, "button, summary"))

    def value_of(self, name):
        return self.run("(box) => box.value", self.control(name))

    def load_file(self, save):
        (self.folder / "given.save").write_text(save, encoding="utf-8")
        self.give_file(self.folder / "given.save")
        self.until(lambda: self.run("() => document.getElementById('file').value === ''"))


class ChromiumReader(Reader):
    def __init__(self, context):
        super().__init__(None)
        self.context, self.trouble = context, []
        self.new_tab()

    def start_afresh(self, folder):
        """With one tab and nothing kept, which is far quicker than a new window."""
        self.folder = folder
        self.page, *others = self.context.pages
        for other in others:
            other.close()
        self.leave()
        self.run("() => (localStorage.clear(), sessionStorage.clear())")
        self.trouble.clear()

    def new_tab(self):
        self.page = page = self.context.new_page()
        note = self.trouble.append
        page.on("pageerror", note)
        page.on("console", lambda said: said.type in ("error", "warning") and note(said.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or note(sent.url))

    @property
    def tab(self):
        return self.page

    def switch_to(self, tab):
        self.page = tab

    def go_to(self, address):
        self.page.goto(address)

    def run(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def find(self, kind, name):
        return self.page.evaluate_handle(FIND, [kind, name]).as_element()

    def click(self, element):
        # Quicker than Playwright's own click, which waits for several frames.
        self.page.mouse.click(*self.run(CENTRE, element))

    def fill(self, name, text):
        self.control(name).fill(text)

    def keys(self, text):
        self.page.keyboard.type(text)

    def give_file(self, path):
        self.page.locator("#file").set_input_files(path)


class FirefoxReader(Reader):
    def __init__(self, driver, folder):
        super().__init__(folder)
        self.driver = driver

    def new_tab(self):
        self.switch_to(self.driver.open(type="tab", focus=True)["handle"])

    @property
    def tab(self):
        return self.driver.current_window_handle

    def switch_to(self, tab):
        self.driver.switch_to_window(tab)

    def go_to(self, address):
        self.driver.navigate(address)

    def run(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self.driver.execute_script(script, [argument], sandbox=None)

    def find(self, kind, name):
        return self.run(FIND, [kind, name])

    def click(self, element):
        # The driver would scroll it to the edge, under the bar along the top.
        self.run(CENTRE, element)
        element.click()

    def fill(self, name, text):
        box = self.control(name)
        box.clear()
        box.send_keys(text)

    def keys(self, text):
        self.driver.actions.sequence("key", "keyboard").send_keys(
            text.replace("\n", "\ue006")
        ).perform()

    def give_file(self, path):
        self.driver.find_element("id", "file").send_keys(str(path))


@contextmanager
def firefox(profile):
    """Playwright drives only a Firefox of its own, so the installed one is driven by Marionette."""
    from marionette_driver.marionette import Marionette

    names = [os.environ.get("FIREFOX", "firefox-esr"), "firefox"]
    path = next(filter(None, map(shutil.which, names)), None)
    needs(path, "no Firefox found: install it, or name it in the variable FIREFOX")
    settings = {
        "marionette.port": 0,
        # As readers have it. Marionette would let all files share one storage.
        "security.fileuri.strict_origin_policy": True,
        "ui.prefersReducedMotion": 1,
        "dom.ipc.processPrelaunch.enabled": False,
        # Nothing but files is opened, and Firefox is not to call home.
        "network.dns.disabled": True,
    }
    lines = (f'user_pref("{name}", {str(value).lower()});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))

    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 4 * PATIENCE
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            driver = Marionette("127.0.0.1", port=int(port.read_text()))
            driver.start_session()
            driver.set_window_rect(**PHONE)
            yield driver
            driver.delete_session()
        finally:
            process.terminate()
