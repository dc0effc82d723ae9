"""A program that was written against release 1, and uses every public function and flag of it.

Run in an empty folder, it prints what it found as JSON. `found.json` is what commit 40f2c92
printed. Neither file may change.
"""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from click.testing import CliRunner

import gbdsl
from gbdsl.cli import gbdsl as command_line

DUEL = """\
game "Duel"
players 2
option edge = 2 in 1..5
bar hp = 4
stage bell:
  -> turn
stage turn:
  choose:
    !jab "Jab": foe.hp -= 1
    !swing "Swing":
      if d6 <= edge: foe.hp -= 3
  if foe.hp <= 0: win knockout
  pass
  -> turn
"""
CAVE = 'game "Cave"\nstage gate:\n  chance 50% -> cave\n  lose lost\nstage cave: win gold\n'
FAULTY = 'game "Faulty"\nstat n = d2 - 1\nstage a:\n  n = 1 / n\n  win w\nstage b: win w\n'
TWEE = ":: Start\nHello. [[On]]\n\n:: On\nThe end.\n"

SETTING = "--set edge=3 --allow-outside"
METHOD = "--start turn --max-states 9999 --sample --games 200 --seed 1"
COMMANDS = f"""
new mine.gb
new fight.gb --fight
new variant.gb --extends pig
import story.twee --output story.gb --json
import story.twee -o story.gb --force
play duel.gb --seed 1 --auto --start turn --name Ada --name Bo {SETTING}
play duel.gb --seed 1 --computer p1 --computer p2
play duel.gb --load duel.save --auto
play duel.gb --replay path.json
lint duel.gb --strict --max-states 9999 --json {SETTING}
lint faulty.gb --quick --github
path duel.gb knockout --ending --start turn --max-states 9999 {SETTING}
map duel.gb --target svg --output maps/ --max-states 9999 {SETTING}
map duel.gb -t dot -o - --quick
map duel.gb -t mermaid --quick
odds duel.gb --policy best --start turn --max-states 9999 --json {SETTING}
odds duel.gb --policy random --json
simulate duel.gb --games 200 --seed 1 --jobs 1 --start turn --json {SETTING}
simulate duel.gb -n 200 -j 2 --policy best --max-states 9999
sweep duel.gb --vary edge=1..3 --show p1 --policy best --jobs 1 --json --allow-outside
sweep duel.gb --vary hp=3,4 {METHOD} -j 1 --csv {SETTING}
compare duel.gb longer.gb --policy best --json {SETTING}
compare duel.gb --with hp=6 {METHOD} -n 100 --csv
report duel.gb --output r.html --vary hp=3,4 --sweep-start turn --policy random {METHOD} {SETTING}
roll 3d6 --times 2 --seed 1 --json
roll 2d6 --odds --json
roll d20 -n 2
compile duel.gb --target python -t html -t markdown -t epub -t web --output built {SETTING}
compile cave.gb -t pdf --paper letter -o cave.pdf
fmt duel.gb cave.gb --check
fmt mine.gb
"""
# These wait for ever or need a file of this computer, so their flags are only looked up.
LOOKED_UP = {
    "serve": "--port --no-browser --set --allow-outside",
    "lsp": "--allow-outside",
    "compile": "--font",
}


def run(line):
    done = CliRunner().invoke(command_line, shlex.split(line))
    printed = json.loads(done.stdout) if "--json" in line else done.stdout
    if "--csv" in line:
        return {"status": done.exit_code, "columns": dict.fromkeys(printed.split()[0].split(","))}
    return {"status": done.exit_code} | ({"json": printed} if "--json" in line else {})


def raised(action):
    try:
        action()
    except gbdsl.PlayError as error:
        return ["PlayError", error.code, error.line, Path(error.file).name]
    except gbdsl.SettingError as error:
        return ["SettingError", isinstance(error, ValueError)]
    except gbdsl.GameError as error:
        return ["GameError", [each.code for each in error.diagnostics]]


def played():
    Game = gbdsl.load_game("duel.gb", allow_outside=True)
    game = Game(7, {"edge": 3}, "turn", ["Ada", "Bo"], lambda sides: None)
    game.choose("!set 5")
    game.choose("!swing", player="Ada")
    game.choose(game.choices[0])
    game.undo()
    game = Game.load(game.save(), dice=None)
    Path("duel.save").write_text(game.save())
    found = {
        "is a Game": isinstance(game, gbdsl.Game),
        "choices": [list(choice) for choice in game.choices],
        "sheet": [list(line) for line in game.sheet],
        "lines": [[line.kind, line.text, line.marked, line.picture] for line in game.lines],
        "state": [game.player, game.stage, game.seed, game.options, game.names],
        "stat": game.stat("hp", "Bo"),
        "text": game.text,
    }
    while not game.over:
        game.choose("Swing")
    return found | {"end": [game.ending, game.winner, game.winners, game.transcript]}


def called():
    given = {"options": {"edge": 3}, "allow_outside": True}
    playing = {"start": "turn", "policy": "best", **given}
    odds = gbdsl.exact_odds("duel.gb", max_states=9999, **playing)
    sample = gbdsl.simulate_game("duel.gb", games=200, seed=1, **playing | {"policy": "random"})
    with ThreadPoolExecutor(1) as executor:
        sweep = gbdsl.sweep_odds("duel.gb", {"hp": [3, 4]}, executor=executor, **playing)
    faults = gbdsl.lint_game(
        "faulty.gb", options={}, quick=False, max_states=99, allow_outside=True
    )
    imported = gbdsl.import_book(["story.twee"])
    page = gbdsl.compile_game("duel.gb", "html", paper="a4", fonts=[], **given)
    return {
        "odds": [odds.endings, odds.wins, odds.never_ends, odds.visits, odds.as_json()],
        "bounds": [odds.states > 0, odds.error_bound < 1e-9],
        "sample": [sample.endings, sample.wins, sample.cut_off, sample.visits, sample.as_json()],
        "games": [sample.games, sample.seed],
        "sweep": [[cell.settings, cell.result.wins] for cell in sweep.cells],
        "sweep as data": [sweep.as_json(), len(sweep.as_csv().splitlines())],
        "faults": [
            [isinstance(f, gbdsl.Diagnostic), f.code, f.severity, f.file, f.line, f.column]
            + [bool(f.message), bool(f.hint), f.witness is None, dict.fromkeys(f.as_json())]
            for f in faults
        ],
        "imported": ["stage" in imported.text, len(imported.notes) < 5],
        "page": page.startswith(b"<!DOCTYPE html>"),
        "formatted": gbdsl.format_source('game   "T"\nstage a:\n     win  w\n'),
        "errors": [
            raised(lambda: gbdsl.load_game("none.gb")),
            raised(lambda: gbdsl.exact_odds("duel.gb", policy="wise")),
            raised(lambda: gbdsl.load_game("faulty.gb")(options={"n": 0})),
        ],
    }


def main():
    longer = 'extends "duel.gb"\ngame "Longer"\noverride bar hp = 6\n'
    files = {"duel.gb": DUEL, "longer.gb": longer, "cave.gb": CAVE, "faulty.gb": FAULTY}
    for name, text in (files | {"story.twee": TWEE}).items():
        Path(name).write_text(text)
    found = {"played": played(), "called": called()}

    Path("path.json").write_text(json.dumps(run("path duel.gb knockout --ending --json")["json"]))
    found["commands"] = {line: run(line) for line in COMMANDS.strip().splitlines()}
    for name, flags in LOOKED_UP.items():
        shown = CliRunner().invoke(command_line, [name, "--help"]).stdout
        found[name] = [flag in shown for flag in flags.split()]
    found["files"] = dict.fromkeys(sorted(path.as_posix() for path in Path().rglob("*.*")))
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    main()
