"""Twee 3 and Twine 2 HTML."""

import json

import pytest
from helpers import program_of, run_gbdsl
from importing import SAMPLES, faults, imported, stage, stage_names
from sample_games import labels

from gbdsl.diagnostics import GameError
from gbdsl.emit.python import game_class
from gbdsl.importers import import_book


def story(story_format, start, more=""):
    data = f':: StoryTitle\nT\n\n:: StoryData\n{{"format": "{story_format}"}}\n\n'
    return imported(f"{data}:: Start\n{start}\n\n:: Two\nOver.\n\n{more}")


def play(text, *picks):
    game = game_class(program_of(text))(seed=1)
    for label in picks:
        game.choose(labels(game).index(label))
    return game


@pytest.mark.parametrize(
    ("link", "label"),
    [
        ("[[Two]]", "Two"),
        ("[[On|Two]]", "On"),
        ("[[On->Two]]", "On"),
        ("[[Two<-On]]", "On"),
        ("[[a->b -> Two ]]", "a->b"),
        ("[[Two<-a<-b]]", "a<-b"),
        ('<a data-passage="Two">On</a>', "On"),
        ('[[Say "{hi"|Two]]', r"Say \"\{hi\""),
    ],
)
@pytest.mark.parametrize("story_format", ["SugarCube", "Chapbook", "Snowman"])
def test_links(story_format, link, label):
    assert stage(story(story_format, link).text, "Start") == ["choose:", f'  "{label}" -> Two']


@pytest.mark.parametrize(
    ("story_format", "link"),
    [
        ("Harlowe", "[[On->Two]]"),
        ("Harlowe", '(link-goto: "On", "Two")'),
        ("Harlowe", '(link: "On")[(go-to: "Two")]'),
        ("Harlowe", '(link-reveal-goto: "On", "Two")[]'),
        ("Harlowe", '(print: "[[On->Two]]")'),
        ("SugarCube", '<<link "On" "Two">><</link>>'),
        ("SugarCube", "<<button [[On|Two]]>><</button>>"),
        ("SugarCube", '<<link "On">><<goto "Two">><</link>>'),
        ("SugarCube", "<<link [img[On|on.png][Two]]>><</link>>"),
        ("SugarCube", "[img[On|on.png][Two]]"),
        ("Chapbook", "{link to: 'Two', label: 'On'}"),
    ],
)
def test_links_made_by_code(story_format, link):
    assert stage(story(story_format, link).text, "Start") == ["choose:", '  "On" -> Two']


def test_names_are_kept_where_legal_and_else_made_distinct():
    headers = ["Start", "door", "Door", "door!", "7", "007", r"Shop \[a\] [tag] {}", "???"]
    links = "[[door]] [[Door]] [[door!]] [[7]] [[007]] [[Go->Shop [a]]] [[???]] [[DOOR]]"
    text = imported("".join(f":: {each}\n{links}\n\\:: no header\n" for each in headers)).text
    assert " ".join(stage_names(text)) == "Start door door_2 door_3 7 007_2 shop_a section"
    assert 'stage shop_a "Shop [a]":\n  # import, line 19: tags: tag\n' in text
    assert "> :: no header" in stage(text, "7")
    assert set(faults(text)) >= {("unknown-stage", '"DOOR" -> door_4')}


def test_the_faults_of_the_source_carry_over():
    text = story("Harlowe", "[[Two]] [[Gone]]", ":: Two\nAgain.\n\n:: Lost\n[[Start]]").text
    assert [code for code, _ in faults(text)] == [
        "unknown-stage",
        "duplicate-name",
        "unreachable-stage",
    ]


def test_a_story_in_several_files_starts_where_its_data_says():
    result = imported(":: B\nBye.\n", ':: StoryData\n{"start": "A"}\n:: A\n[[B]]\n')
    assert "\nstart A\n" in result.text
    assert "# import, book0.txt line 1:" in result.text


def test_a_harlowe_story_plays_as_it_did():
    text = import_book(SAMPLES / "bakery.twee").text
    assert faults(text) == []
    game = play(text)
    assert "The key is under the mat." in game.text
    assert "You have 0 buns" in game.text
    assert labels(game) == ["Go in", "Look round the yard"]
    assert labels(play(text, "Look round the yard", "Take it")) == ["Step back"]

    baked = ["Look round the yard", "Take it", "Step back", *["Go in", "Back Door"] * 2]
    assert "You have 1 bun and" in play(text, *baked[:-2]).text
    assert play(text, *baked, "Open the shop").ending == "shop"


def test_a_sugarcube_page_has_the_odds_of_its_random_numbers(tmp_path):
    result = import_book(SAMPLES / "ferry.html")
    assert result.text.startswith('game "The Ferry & the Fog"')
    assert stage_names(result.text) == ["Jetty", "Leap", "Deck", "Timetable", "far_bank"]
    assert "Splash" not in play(result.text, "Pay the fare", "Look at the board", "Back").text
    assert "You stroll." in play(result.text, "Pay the fare", "Look at the board", "Back").text

    (tmp_path / "ferry.gb").write_text(result.text, encoding="utf-8")
    odds = json.loads(run_gbdsl("odds", "--json", "ferry.gb", cwd=tmp_path).stdout)
    # Half of those who leave the jetty jump; of these a quarter swim home, and a quarter return.
    assert odds["endings"]["leap"] == pytest.approx((1 / 8) / (1 - 1 / 8))
    assert run_gbdsl("lint", "--strict", "ferry.gb", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("story_format", "code", "meaning"),
    [
        ("Harlowe", "(set: $a to it + 2 * 3)", "a += 2 * 3"),
        ("Harlowe", "(put: (random: 0, 9) into $a)", "a = d10 - 1"),
        ("Harlowe", "(set: $a to (random: 1, 66))", "a = (d2 - 1) * 33 + d33"),
        ("Harlowe", "(set: $a to (either: 1, 1, 5))", "a = d[1, 1, 5]"),
        ("Harlowe", "(set: $a to $b > 1 and < 5)(set: $b to 1)", "a = b > 1 and b < 5"),
        ("Harlowe", "(set: $you to true)", "the_you = true"),
        ("Harlowe", "(set: $a to $b is 1 or 2)(set: $b to 1)", "a = b == 1 or b == 2"),
        ("SugarCube", "<<set $a to $a - ($a - 1)>>", "a -= a - 1"),
        ("SugarCube", "<<set $d6++>>", "the_d6 += 1"),
        ("SugarCube", "<<set $a = Math.floor($a / 2)>>", "a = a / 2"),
        ("SugarCube", "<<set $a = random(5)>>", "a = d6 - 1"),
        ("SugarCube", '<<set $a = !visited("Two")>>', "a = not visited Two"),
        ("Chapbook", "a: random.d6 + 1\n--", "a = d6 + 1"),
    ],
)
def test_settings(story_format, code, meaning):
    text = story(story_format, f"{code}\n[[Two]]").text
    assert (stage(text, "Start")[0], faults(text)) == (meaning, [])


@pytest.mark.parametrize(
    "change",
    [
        "<<set $a to $a / 2>>",
        "<<set $a to Date.now()>>",
        '<<numberbox "$a" 1>>',
        "<<if setup.hard>><<set $a to 9>><</if>>",
        "<<script>>State.variables.a = 9<</script>>",
    ],
)
def test_a_variable_that_may_change_unseen_decides_nothing(change):
    result = story("SugarCube", f"<<set $a to 1>>\n{change}\n<<if $a gt 5>>[[Two]]<</if>>")
    assert stage(result.text, "Start") == ["choose:", '  "Two" -> Two']
    assert {note.line for note in result.notes if note.kind == "untranslated"} == {8, 9, 10}


def test_a_link_is_offered_by_the_values_at_its_place_in_the_text():
    start = "(set: $a to 1)(if: $a is 1)[[[Early->Two]]](set: $a to 2)(if: $a is 1)[[[Late->Two]]]"
    assert labels(play(story("Harlowe", start).text)) == ["Early"]


def test_a_passage_that_shows_no_link_is_an_ending():
    text = story("Harlowe", "(set: $a to 1)(if: $a is 2)[[[Two]]] Stuck.").text
    assert play(text).ending == "start"


def test_the_history_leaves_out_the_present_visit():
    text = story("Harlowe", '(if: (history:) contains "Start")[Again.]\n[[Start]] [[Two]]').text
    assert ["Again." in game.text for game in (play(text), play(text, "Start"))] == [False, True]


def test_what_follows_a_goto_still_runs_in_sugarcube():
    text = story("SugarCube", '<<goto "Two">><<set $a to 1>>').text
    assert stage(text, "Start") == ["a = 1", "-> Two"]


def test_a_footer_is_on_every_page_and_hides_no_ending():
    text = story(
        "Harlowe", "[[Two]]", ':: Foot [footer]\n[[Bag]]\n:: Bag\n(link-undo: "Back")'
    ).text
    assert labels(play(text, "Bag", "Back")) == ["Two", "Bag"]
    assert play(text, "Two").over


def test_a_passage_that_only_a_script_leads_to_is_not_blamed():
    result = story("Snowman", '<% story.show("Two") %>')
    assert faults(result.text) == []
    assert '<% story.show("Two") %>' in result.text


def test_chapbook_conditions_and_embedded_passages():
    start = "lit: true\n--\n[if lit]\n{embed passage: 'Lamp'}\n[else]\nDark.\n[continue]\n[[Two]]"
    game = play(story("Chapbook", start, ":: Lamp\nIt _glows_.").text)
    assert "glows" in game.text
    assert "Dark" not in game.text


@pytest.mark.parametrize("text", ["(if: $a)[" * 500, '(display: "Start") x', "(if:" * 500])
def test_runaway_code_is_kept_and_its_links_survive(text):
    result = story("Harlowe", f"[[Two]] {text}")
    assert faults(result.text) == []
    assert "untranslated" in {note.kind for note in result.notes}


def test_a_link_to_play_again_does_not_hide_the_ending():
    text = story("Harlowe", "[[Two]] [[Pit]]", ":: Pit\nOuch. [[Play again->Start]]").text
    assert labels(play(text, "Pit")) == ["Play again", "The end"]


def test_lint_does_not_blame_a_story_for_what_was_included_in_it(tmp_path):
    more = ":: Foot [footer]\n(if: $late)[[[Bag]]]\n:: Bag\n(link-undo: 'Back')\n:: Exits\n[[Two]]"
    start = "[[Hall]]\n:: Hall\n(set: $late to true)(display: 'Exits') Well?"
    (tmp_path / "out.gb").write_text(story("Harlowe", start, more).text, encoding="utf-8")
    lint = run_gbdsl("lint", "--json", "out.gb", cwd=tmp_path)
    assert json.loads(lint.stdout)["diagnostics"] == []


def noted(result, words):
    return [note.line for note in result.notes if words in note.message]


@pytest.mark.parametrize(
    ("story_format", "start", "chest"),
    [
        ("SugarCube", "<<set $gold += 1>>", "<<set $gold += 10>><<back>>"),
        ("Harlowe", "(set: $gold to it + 1)", '(set: $gold to it + 10)(link-undo: "Back")'),
    ],
)
def test_undo_takes_back_what_both_passages_changed(story_format, start, chest):
    init = {
        "SugarCube": "StoryInit\n<<set $gold to 5>>",
        "Harlowe": "I [startup]\n(set: $gold to 5)",
    }
    more = f":: Chest\n{chest}\n:: {init[story_format]}"
    text = story(story_format, f"{start}You have $gold.\n[[Chest]] [[Two]]", more).text
    assert faults(text) == []
    assert "You have 6." in play(text, "Chest", "Back", "Chest", "Back").text


def test_undo_restores_every_kind_of_variable_step_by_step():
    more = """
:: StoryInit
<<set $bag to ["map"]>><<set $hat to "red">><<set $lit to false>>
:: Hall
<<set $hat to "blue">><<run $bag.delete("map")>>[[Loft]] <<back>>
:: Loft
<<set $lit to true>><<run $bag.push("key")>><<set $hat to "green">><<back>>
"""
    start = (
        '<<if $hat is "red" and not $lit and $bag.includes("map") and not $bag.includes("key")>>'
        "As at first.<</if>>\n[[Hall]] [[Loft]] [[Two]]"
    )
    text = story("SugarCube", start, more).text
    assert faults(text) == []
    assert "As at first." in play(text, "Hall", "Loft", "Back", "Back").text
    assert "As at first." in play(text, "Loft", "Back").text


def test_return_keeps_the_changes_and_is_a_move_of_its_own():
    more = ":: Hall\nHall $n. [[Loft]] <<return>>\n:: Loft\n<<set $n += 1>>Loft. <<return>>"
    text = story("SugarCube", "<<set $n to 0>>[[Hall]] [[Two]]", more).text
    assert "Hall 1." in play(text, "Hall", "Loft", "Return").text
    assert "Loft." in play(text, "Hall", "Loft", "Return", "Return").text


@pytest.mark.parametrize(
    ("start", "loft", "words"),
    [
        ('<<if visited("Loft")>>Again.<</if>>', "<<back>>", "a visit still counts"),
        ("<<back>>", "[[Start]] <<back>>", "only the later way in"),
        ("", '<<back "Back" "Start">>', "takes back no changes"),
    ],
)
def test_what_undo_cannot_take_back_is_noted(start, loft, words):
    assert noted(story("SugarCube", f"{start}\n[[Loft]] [[Two]]", f":: Loft\n{loft}"), words)


@pytest.mark.parametrize(
    "link",
    [
        "[img[door.png][Hall][$key to true]]",
        "[>img[Hall|door.png][Hall][$key to true]]",
        "<<actions [img[door.png][Hall][$key to true]]>>",
        "<<choice [[Hall][$key to true]]>>",
    ],
)
def test_a_link_keeps_its_setter(link):
    text = story("SugarCube", link, ":: Hall\n<<if $key>>[[Two]]<</if>> [[Start]]").text
    assert labels(play(text, "Hall")) == ["Two", "Start"]


@pytest.mark.parametrize(
    ("story_format", "test", "before", "after"),
    [
        ("SugarCube", "$seen is false", False, True),
        ("SugarCube", "$seen isnot false", True, False),
        ("SugarCube", "not $seen", True, True),
        ("SugarCube", "$n is 0", False, True),
        ("SugarCube", "$n lt 1", False, True),
        ("SugarCube", "$n isnot 0", True, False),
        ("SugarCube", "ndef $n", True, False),
        ("SugarCube", "$n is undefined", True, False),
        ("SugarCube", "def $n and $n + 1 is 1", False, True),
        ("Harlowe", "$seen is false", False, True),
        ("Harlowe", "$n is 0", True, True),
    ],
)
def test_a_variable_that_is_not_set_yet_is_tested_as_in_the_story(
    story_format, test, before, after
):
    start, setting = {
        "SugarCube": (f"<<if {test}>>Yes.<</if>>", "<<set $seen to false, $n to 0>>"),
        "Harlowe": (f"(if: {test})[Yes.]", "(set: $seen to false, $n to 0)"),
    }[story_format]
    result = story(story_format, f"{start}\n[[Hall]] [[Two]]", f":: Hall\n{setting}[[Start]]")
    games = [play(result.text), play(result.text, "Hall", "Start")]
    assert ["Yes." in game.text for game in games] == [before, after]
    assert (faults(result.text), noted(result, "unset")) == ([], [])


def test_a_sum_with_a_variable_that_may_be_unset_is_noted_and_no_other():
    more = ":: Hall\n<<set $a += 1>>\n<<set $b += 1>>\n<<if $b is 0>>None.<</if>>"
    result = story("SugarCube", "[[Hall]] [[Two]]<<set $b to 1>>", more)
    assert noted(result, "unset") == [14]
    assert "is_set" not in result.text


def test_an_action_is_taken_once_and_a_choice_takes_the_others_with_it():
    more = ":: Well\n[[Start]]\n:: Barn\n[[Start]]"
    actions = story("SugarCube", '<<actions "Well" [[Barn]]>> [[Two]]', more).text
    assert labels(play(actions, "Well", "Start")) == ["Barn", "Two"]

    choices = story("SugarCube", '<<choice [[Well]]>> <<choice "Barn" "In">> [[Two]]', more).text
    assert labels(play(choices)) == ["Well", "In", "Two"]
    assert labels(play(choices, "Well", "Start")) == ["Two"]


@pytest.mark.parametrize(
    ("story_format", "marks"),
    [
        ("SugarCube", "<nowiki>TEXT</nowiki>"),
        ("SugarCube", "{{{\nTEXT\n}}}"),
        ("SugarCube", '"""TEXT\n"""'),
        ("Harlowe", "``TEXT\n``"),
        ("Harlowe", "(verbatim:)[TEXT]"),
    ],
)
def test_verbatim_text_is_only_text(story_format, marks):
    words = "[[Gone]] $a *b* &amp;"
    game = play(story(story_format, marks.replace("TEXT", words) + " [[Two]]").text)
    assert (words in game.text, labels(game)) == (True, ["Two"])


@pytest.mark.parametrize(
    ("code", "story_format"),
    [
        ('(random: 1, 6) (link-reveal-goto: "On", "Two")[]', "Harlowe"),
        ('<<actions "Two">>', "SugarCube"),
        ("{link to: 'Two', label: 'On'}", "Chapbook"),
    ],
)
@pytest.mark.parametrize("above", ["", "Notes: finish the ending.\n\n"])
def test_a_story_that_names_no_format_is_known_by_its_code(above, code, story_format):
    result = imported(f"{above}:: One\n{code}\n\n:: Two\nOver.\n:: StoryTitle\nT")
    assert noted(result, f"read as {story_format}") == [above.count("\n") + 1]
    assert play(result.text, labels(play(result.text))[0]).ending == "two"


def test_an_aside_in_the_prose_is_no_macro():
    assert "(note: it is dark)" in play(imported(":: Start\nGo (note: it is dark).").text).text


@pytest.mark.parametrize("story_format", ["Harlowe", "Chapbook", "SugarCube"])
@pytest.mark.parametrize("name", ["StoryMenu", "StoryAuthor", "StoryCaption"])
def test_a_passage_with_a_special_name_can_be_linked_to(story_format, name):
    text = story(story_format, f"[[{name}]]", f":: {name}\nHere. [[Two]]").text
    assert play(text, name, "Two").over


def test_a_start_that_is_no_passage_is_noted():
    assert noted(imported(json.dumps({**TWINE_JSON, "start": "bank"})), "starts at bank") == [1]


def test_only_sugarcube_runs_story_init():
    text = story("Harlowe", "(set: $a to it + 0)$a! [[Two]]", ":: StoryInit\n(set: $a to 7)").text
    assert "0!" in play(text).text


TWINE_JSON = {
    "name": "The Pond",
    "start": "Bank",
    "format": "Harlowe",
    "script": "window.ducks = 3;",
    "passages": [
        {"name": "Isle", "tags": ["wet"], "text": "Done.\n\n(alert: 'Hi')"},
        {"name": "Bank", "text": "(set: $n to 2)$n ducks.\n[[Isle]]"},
    ],
}


def test_twine_json():
    result = imported(json.dumps(TWINE_JSON, indent=2))
    assert result.text.startswith('game "The Pond"\nstart Bank\n')
    assert "2 ducks." in play(result.text).text
    assert (noted(result, "alert"), noted(result, "window.ducks")) == ([12], [1])


@pytest.mark.parametrize(
    "text", [json.dumps(TWINE_JSON)[:-9], '{"passages": [3]}', '{"passages": [{"name": "A"}]}']
)
def test_damaged_twine_json_is_refused(text):
    with pytest.raises(GameError) as refusal:
        imported(text)
    assert refusal.value.diagnostics[0].code == "not-a-book"


def test_a_page_that_was_edited_by_hand_or_cut_short_keeps_its_text():
    result = imported(
        "<![odd]><TW-STORYDATA name='A > B' startnode=1>\n"
        '<tw-passagedata pid=1 name="A">1 < 2 &amp;&amp; <b>so</b> [[B]]</tw-passagedata>\n'
        '<tw-passagedata pid=2 name="B">The last wor'
    )
    assert stage(result.text, "A")[0] == "> 1 < 2 && **so** B"
    assert (stage(result.text, "B")[0], noted(result, "stops")) == ("> The last wor", [3])
