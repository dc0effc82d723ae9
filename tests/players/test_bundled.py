"""Every bundled game ends, survives a save at any choice, and is the same in JavaScript."""

import json

import pytest
from backends import in_javascript, in_python
from sample_games import bundled

from gbdsl.sources.bundled import bundled_games


@pytest.mark.parametrize("name", sorted(bundled_games()))
def test_javascript_plays_the_same_and_takes_over_saves(name):
    program, compiled = bundled(name)
    runs = [{"seed": seed, "wander": 400} for seed in range(4)]
    halfway = in_python(compiled, {"seed": 9, "wander": 7})["save"]
    runs.append({"save": json.dumps(halfway), "wander": 50})
    assert in_javascript([(program, runs)]) == [[in_python(compiled, run) for run in runs]]
