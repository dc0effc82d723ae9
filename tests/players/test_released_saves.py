"""Saves that release 1 wrote open in both players, and play on as they did there.

Each line of `release_1/GAME.jsonl` has a save, and what release 1 made of 60 more choices.
These files can never be made again: if a test fails, mend the game or the compiler.
"""

import json
from pathlib import Path

import pytest
from backends import in_javascript, in_python
from sample_games import bundled

FOLDER = Path(__file__).with_name("release_1")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.jsonl")), ids=lambda file: file.stem)
def test_a_bundled_game_goes_on_unchanged(file):
    program, compiled = bundled(file.stem)
    kept = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    runs = [{"save": json.dumps(each["save"]), "wander": 60} for each in kept]
    records = [in_python(compiled, run) for run in runs]

    for each, record in zip(kept, records, strict=True):
        assert "refused" not in record
        save, said = record["save"], each["save"]["said"]
        assert save["said"][: len(said)] == said
        assert [text for kind, text, _ in save["said"] if kind == "notice"] == []
        assert each["then"] == {
            "menus": " ".join(f"{seat[1]}{len(labels)}" for seat, labels in record["menus"]),
            "ending": record["ending"],
            "winners": record["winners"],
            "generator": save["generator"],
            "stage": save["stage"],
        }
    assert in_javascript([(program, runs)]) == [records]
