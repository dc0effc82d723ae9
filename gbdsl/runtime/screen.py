"""Draws text, menus, bars and character sheets in a terminal."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping

from gbdsl.runtime.choices import Choice, short_command, short_label
from gbdsl.runtime.commands import how_to_answer
from gbdsl.runtime.game import Game
from gbdsl.runtime.lines import SHORT_KINDS, Line, Phrases, unmarked
from gbdsl.runtime.sheet import SheetLine
from gbdsl.runtime.values import EM_OFF, EM_ON, STRONG_OFF, STRONG_ON

WIDEST_TEXT = 88
BAR_CELLS = 20
WINDOWS_STDOUT, WINDOWS_ESCAPE_CODES = -11, 0x4
BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
KIND_STYLES = {
    "title": BOLD,
    "ending": BOLD,
    "question": BOLD,
    "roll": CYAN,
    "aside": CYAN,
    "change": YELLOW,
    "notice": YELLOW,
    "choice": DIM,
    "picture": DIM,
}
EMPHASIS = str.maketrans(
    {EM_ON: "\x1b[3m", EM_OFF: "\x1b[23m", STRONG_ON: "\x1b[1m", STRONG_OFF: "\x1b[22m"}
)


def switch_colours_on() -> bool:
    """Whether the terminal obeys escape codes. A Windows console must be asked to."""
    if sys.platform != "win32":
        return True
    import ctypes

    console, mode = ctypes.windll.kernel32, ctypes.c_ulong()
    console.GetStdHandle.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(console.GetStdHandle(WINDOWS_STDOUT))
    if not console.GetConsoleMode(handle, ctypes.pointer(mode)):
        return False
    return bool(console.SetConsoleMode(handle, mode.value | WINDOWS_ESCAPE_CODES))


class Screen:
    """Wraps and colours only on a terminal, so that piped output is plain text."""

    def __init__(self, phrase: Phrases) -> None:
        self.phrase = phrase
        self.on_terminal = sys.stdout.isatty()
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self.colours = self.on_terminal and not plain and switch_colours_on()
        unicode = re.match("utf", sys.stdout.encoding or "", re.IGNORECASE)
        self.cells = "█░" if unicode else "#."

    def write(self, text: str = "", style: str = "", indent: str = "", hang: int = 0) -> None:
        if self.on_terminal:
            width = max(20, min(WIDEST_TEXT, shutil.get_terminal_size().columns - 1))
            later = indent + " " * hang
            text = textwrap.fill(text, width, initial_indent=indent, subsequent_indent=later)
        else:
            text = indent + text
        print(self._styled(text.translate(EMPHASIS) if self.colours else unmarked(text), style))

    def lines(self, lines: Iterable[Line]) -> None:
        after_short = False
        for kind, text, _ in lines:
            short = kind in SHORT_KINDS
            if not (short and after_short):
                self.write()
            if kind == "picture":
                text = self.phrase("picture", text=text)
            self.write(text, KIND_STYLES.get(kind, ""), "  " if short else "")
            after_short = short

    def menu(self, game: Game, chances: Mapping[Choice, float] | None = None) -> None:
        """A run of numbers takes one line, and any-time options stand apart under their title."""
        self.write()
        if game.question:
            self.write(how_to_answer(game.play), DIM, "  ")
            return

        groups, title = game.menu(), ""
        digits = len(str(len(groups)))
        for number, group in enumerate(groups, 1):
            first = group[0]
            if first.anytime != title:
                title = first.anytime
                self.write(title, DIM, "  ")
            text = f"{number:{digits}}. {short_label(group)}"
            if first.command:
                text += f"  ({short_command(group)})"
            if chances:
                best = max(group, key=chances.__getitem__)
                chance = f"{chances[best]:.1%}"
                if len(group) > 1:
                    chance = self.phrase("hint_with", chance=chance, number=best.number)
                text += f"  {chance}"
            self.write(text, indent="  ", hang=digits + 2)

    def bars(self, game: Game) -> None:
        bars = [line for line in game.sheet if line.style == "bar"]
        names = game.names if len(game.names) > 1 else {}
        captions = [
            unmarked(f"{names.get(bar.seat or '', '')} {bar.label}").strip() for bar in bars
        ]
        width = max(map(len, captions), default=0)
        if bars:
            self.write()
        for caption, bar in zip(captions, bars, strict=True):
            print(f"  {caption:{width}} {self._bar(bar)}")

    def sheet(self, game: Game) -> None:
        sheet = game.sheet
        if not sheet:
            self.write(self.phrase("sheet_empty"))
        owners = [*game.names.items(), (None, self.phrase("sheet_shared"))]
        for seat, name in owners:
            own = [line for line in sheet if line.seat == seat]
            if own:
                self.write()
                if seat is None or len(owners) > 2 or game.rules.hero:
                    self.write(name, BOLD)
                self._sheet_of(own)

    def _sheet_of(self, own: list[SheetLine]) -> None:
        stats = [line for line in own if line.style in ("stat", "bar", "role")]
        width = max((len(unmarked(line.label)) for line in stats), default=0)
        for line in stats:
            value = self._bar(line) if line.style == "bar" else unmarked(line.text)
            print(f"  {unmarked(line.label):{width}}  {value}")

        for style in ("item", "codeword", "flag"):
            lines = [line for line in own if line.style == style]
            for group in dict.fromkeys(line.group for line in lines):
                held = ", ".join(
                    line.label if line.value is True else f"{line.label} ({line.text})"
                    for line in lines
                    if line.value and line.group == group
                )
                if held or (style == "item" and not group):
                    key, listed = f"sheet_{style}s", held or self.phrase("sheet_nothing")
                    text = self.phrase("sheet_group" if group else key, group=group, list=listed)
                    self.write(text, indent="  ", hang=2)

    def _bar(self, line: SheetLine) -> str:
        value, full = int(line.value or 0) - line.low, (line.full or 0) - line.low
        # Rounded up: whoever has anything left shows something.
        filled = max(0, min(BAR_CELLS, -(-value * BAR_CELLS // max(full, 1))))
        colour = GREEN if 2 * value > full else YELLOW if 4 * value > full else RED
        cells = self._styled(self.cells[0] * filled, colour)
        empty = self._styled(self.cells[1] * (BAR_CELLS - filled), DIM)
        return f"{cells}{empty} {line.value}/{line.full or 0}"

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colours and style and text else text
