"""What holds for every bundled game. GBDSL_GAMES=2000 makes it the full trial."""

import os
import random
import re

import pytest
from helpers import ROOT

from gbdsl.check import load_playable
from gbdsl.emit.python import game_class
from gbdsl.program import lower
from gbdsl.sources.bundled import bundled_games
from gbdsl.targets import build, output_name

RANDOM_GAMES = int(os.environ.get("GBDSL_GAMES", "40"))
MOST_CHOICES = 20_000
SETTINGS = [(name, {}) for name in bundled_games()] + [
    ("ring_fight_brawl", {"fighters": 6}),
    ("ring_fight_brawl", {"fighters": 4, "team_size": 2}),
]


@pytest.mark.parametrize(("name", "options"), SETTINGS, ids=str)
def test_random_games_end_and_survive_a_save(name, options):
    Game = game_class(lower(load_playable(name)))
    for seed in range(RANDOM_GAMES):
        rng, picks = random.Random(seed), []
        game = Game(seed=seed, options=options)
        while not game.over and len(picks) < MOST_CHOICES:
            picks.append(rng.randrange(len(game.choices)))
            game.choose(picks[-1])
        assert game.ending

        # The first game is saved at every choice, the others at one each.
        saves = range(len(picks) + 1) if seed == 0 else [rng.randint(0, len(picks))]
        again = Game(seed=seed, options=options)
        for turn, pick in enumerate([*picks, None]):
            again = Game.load(again.save()) if turn in saves else again
            if pick is not None:
                again.choose(pick)
        assert (again.transcript, again.winner) == (game.transcript, game.winner)


@pytest.mark.parametrize("name", ["grand_melee", "ring_fight", "thirteenth_hour"])
@pytest.mark.parametrize("target", ["python", "html"])
def test_generated_files_are_fresh(name, target):
    fresh = (
        build(load_playable(name), target)
        == (ROOT / "generated" / output_name(name, target)).read_bytes()
    )
    assert fresh, f"run: gbdsl compile games/{name}.gb -t python -t html"


def test_the_compiler_knows_no_rule_of_any_game():
    names = set()
    for game in ("grand_melee", "ring_fight_pin_guard", "ring_fight_tag"):
        names |= {name for name in load_playable(game).names if "_" in name}
    words = re.compile(r"\b(" + "|".join(sorted(names)) + r")\b")
    sources = [*ROOT.glob("gbdsl/**/*.py"), *ROOT.glob("gbdsl/**/*.js"), *ROOT.glob("grammar/*")]
    assert len(names) > 20
    assert {p.name: found for p in sources if (found := words.findall(p.read_text("utf-8")))} == {}
