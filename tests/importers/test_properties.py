"""Whatever the source, the output parses, is tidy, and has every word of its prose."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importing import faults, imported

from gbdsl.diagnostics import GameError
from gbdsl.formatter import format_source

# The faults that a source can have of its own.
CARRIED_OVER = {
    "unknown-stage",
    "duplicate-name",
    "dead-end",
    "trap",
    "range-gap",
    "range-overlap",
    "impossible-row",
    "unreachable-stage",
    "unreachable-line",
    "unreachable-ending",
    "never-offered",
    "no-choice",
}
# In these, each `W` becomes a word of prose that is used nowhere else.
MARKS = ["\n", "\n\n", " ", "W", "W.", "W W,", "*W*", "**W**", "_W_", '"W"', "{W}", "W\\", "#", "|"]
MARKS += ["(", ")", "[", "]", "*", "“W”", "é", "塔", ";", ":", "->", "{", "}", "`", "&amp;", "12"]
TYPED = [
    *MARKS,
    *["Roll a D6.", "W roll d4", "Roll two dice and add W.", "Both roll D8", "Flip a coin."],
    *["\n1-3) W", "\n4-6) W", "\n1) W", "\n2. W", "\n  1-2: W", "\n| 3 | W |", "\n- W", "\nW:\n"],
    *["If you roll 1-3, W", "On a 6, W", "Otherwise W", "(Roll D4. 1-2: W; 3-4: W)", "odd: W"],
    *["turn to 2", "If W, turn to 1.", "(Go to Stage 2)", "go to 1 or 2", "Turn to 9 if W."],
    *["If a tie W go to 1.", "[W](#2)", "![W](W.png)", "<!-- W -->", "choose W", "Lose 2 W."],
    *["THE END", "W reroll", "reroll or choose", "You win.", "Your quest ends W.", "\n[2-A] W\n"],
    *["\n\n2\n\n", "\n[STAGE 2]", "\n- 7 -\n", "\n## W\n", "\n---\n", "\f"],
]
MARKDOWN = [*MARKS, "[two]", "[W](#two)", "[W][one]", "[W](http://W)", "\n# W\n", "\n- W [one]\n"]
LINKS = ["[[Two]]", "[[W->Two]]", "[[Two<-W]]", "[[W|Start]]", "[[W->http://W]]", "<b>W</b>"]
TWINE = [*MARKS, *LINKS, "<!-- W -->", "<script>W</script>", "//W//", "''W''", "$gold", "<% W %>"]
HARLOWE = [
    *TWINE,
    *["(set: $gold to it + 1)", "(set: $key to true)", '(set: $hat to "red")', "(set: $gold to W)"],
    *["(if: $gold > 1)[W", "(if: $key)[W]", '(if: $hat is "red")[', "(else:)[W]", "](else:)["],
    *["(else-if: $W)[W]", '(link: "W")[', '(click: "W")[W]', '(goto: "Two")', "(goto: $W)"],
    *['(display: "Two")', '(display: "Part")', '(either: "W", "W")', "(random: 1, 6)", "(W: 1)"],
    *['(link-undo: "W")', '(set: $bag to it + (a: "W"))', '(if: $bag contains "pin")[', "]", "]"],
    *["(if: (random: 1, 2) is 1)[", '(link-repeat: "W")[', "(if: visits > 1)[W]", "|W)["],
]
SUGARCUBE = [
    *TWINE,
    *["<<set $gold += 1>>", "<<set $key to true>>", "<<if $gold gt 1>>W", "<<if $W.x>>", "<</if>>"],
    *["<<else>>W", "<<elseif !$key>>", '<<link "W" "Two">><</link>>', '<<link "W">>', "<</link>>"],
    *['<<goto "Two">>', '<<include "Part">>', "<<back>>", "<<= random(6)>>", "<<W>>", "/* W */"],
    *["<<switch $gold>>", "<<case 1>>W", "<</switch>>", "<<silently>>W<</silently>>", "<</if>>"],
    *['<<actions "Two" [[W|Start]]>>', "<<choice [[W|Two]]>>", "<<return>>", "<nowiki>W</nowiki>"],
    *["[img[W.png][Two][$key to true]]", "<<if $key is false>>", "<<if ndef $gold>>", "{{{ W"],
    *["[[W|Two][$gold to 2]]", '<<set $hat to either("red", "W")>>', "<<timed 1s>>", "<</timed>>"],
]
CHAPBOOK = [
    *TWINE,
    *["\ngold: gold + 1\n", "\n--\n", "\n[if gold > 1]\n", "\n[else]\n", "\n[cont'd]\n", "{gold}"],
    *["{back link, label: 'W'}", "{embed passage: 'Part'}", "\n[note]\nW", "\n> [[W->Two]]\n"],
    *["{reveal link: 'W', text: 'W'}", "{link to: 'Two', label: 'W'}", "\n[W]\n"],
]


def twee(story_format):
    data = f':: StoryData\n{{"format": "{story_format}"}}\n'
    return data + ":: Start\nBODY\n:: Two\nBODY\n:: Part\nBODY\n"


def archive(body):
    passages = (
        f'<tw-passagedata pid="{pid}" name="{name}">{html.escape(text)}</tw-passagedata>'
        for pid, (name, text) in enumerate(zip(["Start", "Two", "Part"], body, strict=True))
    )
    return f'<tw-storydata name="T" startnode="0" format="Harlowe">{"".join(passages)}'


FORMS = {
    "rulebook": ("T\n\nBODY\n\n[STAGE 1] Go to Stage 2.\nBODY\n\n[STAGE 2]\nBODY", TYPED),
    "gamebook": ("T\n\nBODY\n\n1\n\nTurn to 2. BODY\n\n2\n\nBODY\n\n3\n\nTurn to 1.", TYPED),
    "pangamebook": ("BODY\n\n# one\nTo [two]. BODY\n\n# two\nBODY", MARKDOWN),
    "harlowe": (twee("Harlowe"), HARLOWE),
    "sugarcube": (twee("SugarCube"), SUGARCUBE),
    "chapbook": (twee("Chapbook"), CHAPBOOK),
    "snowman": (twee("Snowman"), TWINE),
    "archive": (None, HARLOWE),
}


def source_of(frame, bodies):
    """The source, and the words of its prose."""
    texts = [" ".join(parts) for parts in bodies]
    words = []

    def fresh(_):
        words.append("Zq" + "".join(chr(ord("a") + int(digit)) for digit in f"{len(words):03}"))
        return words[-1]

    texts = [re.sub(r"(?<![A-Za-z])W(?![A-Za-z])", fresh, text) for text in texts]
    return (re.sub("BODY", lambda _: texts.pop(), frame) if frame else archive(texts)), words


def check_import(source, words):
    try:
        text = imported(source).text
    except GameError as refusal:
        # An unclosed comment can swallow all the headings.
        assert refusal.diagnostics[0].code == "not-a-book"
        return
    assert [word for word in words if word.lower() not in text.lower()] == []
    assert [each for each in faults(text) if each[0] not in CARRIED_OVER] == []
    assert format_source(text) == text


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40, deadline=None)
@given(data=st.data())
def test_every_word_is_kept_in_a_tidy_file_that_parses(form, data):
    frame, parts = FORMS[form]
    body = st.lists(st.sampled_from(parts), min_size=4, max_size=14)
    check_import(*source_of(frame, data.draw(st.tuples(body, body, body))))
