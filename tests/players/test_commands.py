"""Chat-style play."""

import re

import pytest
from sample_games import BOUT, MARKET, compiled


def bout(*names, **more):
    names = names or ("Ada", "Bo")
    return compiled(BOUT)(seed=5, names=names, options={"fighters": len(names)}, **more)


def refused(game, command, player=None):
    before = game.save()
    with pytest.raises(ValueError) as caught:
        game.choose(command, player)
    assert game.save() == before
    return str(caught.value)


@pytest.mark.parametrize("typed", ["!punch", "punch", " !PUNCH  @bo ", "!punch@Bo", "!punch @p2"])
def test_a_move_can_be_typed_in_many_ways(typed):
    game = bout(dice=lambda sides: 2)
    game.choose(typed)
    assert game.stat("hp", "Bo") == 8


def test_of_two_players_no_move_needs_a_name_and_any_may_have_one():
    game = bout()
    assert [(choice.command, choice.target) for choice in game.choices] == [
        ("!punch", "p2"),
        ("!rest", None),
    ]
    game.choose("!rest @Bo")
    assert game.player == "p2"


def test_among_several_a_move_needs_its_target():
    game = bout("Ada", "Bo", "Cy Twig", dice=lambda sides: 2)
    allowed = "Ada can choose: !punch @Bo, !punch @Cy Twig, !rest"
    assert refused(game, "!punch") == f"Say who !punch is aimed at. {allowed}"
    assert refused(game, "!punch @Ada") == f"!punch cannot be aimed at Ada just now. {allowed}"
    assert refused(game, "!punch @Di").startswith("No player is called Di.")
    game.choose("!punch @cy twig")
    assert game.stat("hp", "p3") == 8


def test_a_refusal_says_why_and_what_is_allowed():
    game = bout()
    game.choose("!punch")
    assert refused(game, "!rest", "Ada").startswith("It is not your turn, Ada. Bo can choose")
    game.choose("!rest", "Bo")
    assert refused(game, "!punch") == "You are too tired. Ada can choose: !rest"
    assert refused(game, "!raise  guard").startswith("!raise guard is not allowed just now.")
    assert refused(game, "!fly").startswith("This game has no move !fly.")


def test_roll_is_no_part_of_the_game():
    game, twin = bout(), bout()
    rolls = [game.choose("!roll 5d10", "Bo") for _ in range(3)]
    found = re.fullmatch(r"Bo rolls 5d10: (\d+) \((.*)\)", rolls[0])
    assert int(found[1]) == sum(map(int, found[2].split(", ")))
    assert len(set(rolls)) == 3
    assert type(game).load(game.save()).text == game.text == "\n".join(rolls)
    assert game.choose("!punch") == twin.choose("!punch")


@pytest.mark.parametrize(
    ("dice", "total"),
    [
        ("3d1 + 2", 5),
        ("-d1-1", -2),
        ("2d[-4]+d1", -7),
        ("4D1KH2", 2),
        ("4d1dl1", 3),
        ("4d1d1 + 2d1k", 4),
        ("d2rr1", 2),
        ("3d1!", 63),
    ],
)
def test_roll_takes_sums(dice, total):
    assert re.search(rf": {total}\b", bout().choose(f"!roll {dice}"))


@pytest.mark.parametrize(
    "dice", ["", "5", "d", "d0", "0d6", "1001d6", "600d6+600d6", "2d6+", "x", "d6r1"]
)
def test_roll_refuses_what_is_no_dice(dice):
    assert "like !roll 2d6" in refused(bout(), f"!roll {dice}")


def test_set_changes_where_a_bar_starts_until_the_first_choice():
    game = bout()
    assert game.choose("!set 80") == "Ada: Hp starts at 80"
    game.choose("!set 60 @Bo")
    game = type(game).load(game.save())
    game.choose("!set guard 40", "Bo")
    assert [line.full for line in game.sheet if line.style == "bar"] == [80, 5, 60, 40]

    for wrong in ("!set", "!set 0", "!set many", "!set tired 1"):
        assert "like !set 80" in refused(game, wrong)
    game.choose("!rest")
    assert "before the first choice" in refused(type(game).load(game.save()), "!set 80")


def test_a_program_can_switch_set_off():
    game = bout(allow_set=False)
    for each in (game, type(game).load(game.save(), allow_set=False)):
        assert refused(each, "!set 1 @Bo") == "!set is switched off here."


@pytest.mark.parametrize("mention", ["<@42>", "<@!42>"])
def test_a_mention_names_a_seat(mention):
    by_id, by_name = bout("Ada", "Bo", "Cy"), bout("7", "8", "42")
    by_id.mentions = {"7": "p1", "42": "p3"}
    for game in (by_id, by_name):
        assert "No player" in refused(game, "!punch <@5>")
        game.choose(f"!punch {mention}", "<@7>")
        assert game.stat("hp", "p3") < 10


def test_set_needs_a_bar():
    assert refused(compiled(MARKET)(), "!set 80") == "This game has no bar to set."
