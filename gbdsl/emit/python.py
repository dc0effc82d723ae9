"""A game as one Python file, or as a class in memory."""

import ast
from functools import cache
from pathlib import Path
from typing import Any

from gbdsl.emit.dialects import PYTHON
from gbdsl.emit.outline import render
from gbdsl.emit.routines import Routines
from gbdsl.program.core import Program
from gbdsl.runtime.game import Game
from gbdsl.runtime.lines import Phrases
from gbdsl.runtime.rules import Hero, Prequel, Rules, SheetRow, Stage, Stat
from gbdsl.runtime.values import Setting

# Each comes after all that it imports. They share one name space in the module.
EMBEDDED = (
    "runtime/values.py",
    "dice/die.py",
    "runtime/generator.py",
    "runtime/lines.py",
    "runtime/choices.py",
    "runtime/rules.py",
    "runtime/scene.py",
    "runtime/play.py",
    "runtime/opening.py",
    "runtime/saves.py",
    "runtime/commands.py",
    "runtime/renames.py",
    "runtime/loading.py",
    "runtime/sequels.py",
    "runtime/sheet.py",
    "runtime/game.py",
    "runtime/strong.py",
    "runtime/computer.py",
    "runtime/savefiles.py",
    "runtime/keyboard.py",
    "runtime/screen.py",
    "runtime/terminal.py",
    "runtime/main.py",
)


def python_module(program: Program, skill: str | None = None) -> str:
    """The source of a module that needs only the standard library.

    `skill` is what the strong computer has learned.
    """
    imports, sections = _runtime()
    routines = Routines(program, PYTHON, keeps_frames=skill is not None)
    return render("module.py.jinja", routines, skill, imports=imports, sections=sections)


def game_class(program: Program, skill: str | None = None) -> type[Game]:
    """The module's `Game`, on the installed runtime. Its errors name files by their whole path."""
    routines = Routines(program, PYTHON, whole_paths=True, keeps_frames=True)
    source = render("rules.py.jinja", routines, skill)
    names: dict[str, Any] = {
        each.__name__: each
        for each in (Hero, Phrases, Prequel, Rules, Setting, SheetRow, Stage, Stat)
    }
    exec(compile(source, "<game>", "exec"), names)
    return type("Game", (Game,), {"rules": names["RULES"], "__doc__": Game.__doc__})


@cache
def _runtime() -> tuple[list[str], list[tuple[list[str], str]]]:
    """The runtime's imports from the standard library, and each file's heading and code."""
    modules: set[str] = set()
    members: dict[str, set[str]] = {}
    sections = []
    for name in EMBEDDED:
        source = (Path(__file__).parent.parent / name).read_text(encoding="utf-8")
        tree = ast.parse(source)
        code_starts = tree.body[0].end_lineno
        for node in tree.body:
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif not isinstance(node, ast.ImportFrom):
                continue
            elif node.module and not node.module.startswith("gbdsl"):
                members.setdefault(node.module, set()).update(alias.name for alias in node.names)
            code_starts = node.end_lineno
        heading = (ast.get_docstring(tree) or "").splitlines()
        sections.append((heading, "\n".join(source.split("\n")[code_starts:]).strip()))

    imports = [f"import {module}" for module in sorted(modules)]
    imports += [f"from {key} import {', '.join(sorted(members[key]))}" for key in sorted(members)]
    return imports, sections
