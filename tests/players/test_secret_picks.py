"""Secret choices: picks come in any order, and none shows before the last is in."""

from itertools import permutations

from backends import in_javascript, in_python
from helpers import program_of
from sample_games import THROW, compiled, refused

PICKS = {"Ada": "!feint", "Bo": "!guard", "Cy": "!strike"}


def throw():
    return compiled(THROW)(seed=1, names=list(PICKS), options={"fighters": 3})


def test_the_order_of_the_picks_leaves_no_trace():
    transcripts = set()
    for order in permutations(PICKS):
        game = throw()
        for name in order:
            game = type(game).load(game.save())
            text = game.choose(PICKS[name], name)
        transcripts.add(game.transcript)
    assert text.startswith("Ada> Feint\n\nBo> Guard\n\nCy> Strike") and len(transcripts) == 1
    assert [game.stat("stance", name) for name in PICKS] == ["feint", "guard", "strike"]


def test_nothing_that_can_be_seen_depends_on_a_pick():
    def seen(move):
        game = throw()
        return [
            game.choose(move, "Ada"),
            (game.text, game.transcript, game.lines, game.sheet, game.position, game.waiting),
            [game.choices_for(name) for name in PICKS],
            [
                refused(game.choose, wrong, name)
                for name in PICKS
                for wrong in ("!feint", "!fly", 7)
            ],
            game.choose("!roll 9d20", "Bo"),
        ]

    assert seen("!strike") == seen("!guard") == seen("!feint")
    assert seen("!strike")[0] == "Ada has chosen."


def test_each_seat_has_its_own_options_and_picks_once():
    game = throw()
    assert [len(game.choices_for(name)) for name in PICKS] == [3, 2, 2]
    assert (
        refused(game.choose, "!feint", "Bo") == "You are too weak. Bo can choose: !strike, !guard"
    )
    game.choose("!guard", "Bo")
    assert (game.secret, game.player, game.waiting) == (True, "p1", ("p1", "p3"))
    assert refused(game.choose, "!strike", "Bo") == "Bo has chosen."
    game.undo()
    assert game.waiting == ("p1", "p2", "p3")


def test_javascript_goes_on_from_picks_made_out_of_order():
    game = throw()
    game.choose("!guard", "Cy")
    runs = [{"save": game.save(), "wander": 7}, {"wander": 9}]
    records = [in_python(compiled(THROW), run) for run in runs]
    assert in_javascript([(program_of(THROW), runs)]) == [records]
