"""Plays the same runs in Python and in JavaScript, and records the same facts about each.

A run has any of `seed`, `options`, `names`, `start`, `after`, `save` (to start from), `dice`
(faces), `choices` (labels, commands, typed answers, or positions from 0) and `wander` (how many
more choices to make).
"""

import json
import shutil
import subprocess
from pathlib import Path

from helpers import needs

from gbdsl.emit.web import game_script
from gbdsl.runtime.rules import PlayError

DRIVER = Path(__file__).with_suffix(".js")


def in_python(game_class, run):
    faces = list(run.get("dice", []))
    opening = {key: run[key] for key in ("options", "names", "start", "after") if key in run}
    dice = (lambda sides: faces.pop(0) if faces else 0) if "dice" in run else None
    menus, error = [], None
    try:
        if "save" in run:
            game = game_class.load(run["save"])
        else:
            game = game_class(seed=run.get("seed", 1), dice=dice, **opening)
        for pick in [*run.get("choices", []), *[None] * run.get("wander", 0)]:
            if pick is None and game.over:
                break
            menus.append([game.player, [choice.label for choice in game.choices]])
            game.choose(wandering(len(menus), len(game.choices)) if pick is None else pick)
    except PlayError as fault:
        game, error = fault.game, [fault.code, Path(fault.file).name, fault.line, fault.message]
    except ValueError as refusal:
        return {"refused": str(refusal)}

    return {
        "menus": menus,
        "transcript": game.transcript,
        "text": game.text,
        "over": game.over,
        "ending": game.ending,
        "winners": list(game.winners),
        "error": error,
        "sheet": {
            f"{each.seat}.{each.name}".removeprefix("None."): each.text for each in game.sheet
        },
        "dice_left": faces,
        "save": json.loads(game.save()),
    }


def wandering(turn, count):
    """A choice that looks random, and is as easy to work out in JavaScript."""
    return turn * turn * 7919 % 10007 % count


def in_javascript(jobs):
    """For each program and its runs, a list of records."""
    node = shutil.which("node") or shutil.which("nodejs")
    needs(node, "Node.js is not installed")
    given = json.dumps([[game_script(program), runs] for program, runs in jobs])
    done = subprocess.run([node, DRIVER], input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)
