import re
from pathlib import Path

import pytest
from helpers import GAMES, run_gbdsl
from hypothesis import given, settings
from hypothesis import strategies as st

from gbdsl.diagnostics import GameError
from gbdsl.formatter import format_file, format_source
from gbdsl.syntax import parse
from gbdsl.syntax.parser import classified_tokens

BUNDLED = sorted(GAMES.rglob("*.gb"))

# Already in the one layout. Between them, these hold each kind of line.
TIDY = [
    """\
game "Ünïcode 😀"
players 2
teams of 1, 1
option luck "Luck" = 12.5%
hidden shared stat pot = -1 in -3..max(4, 5)
stat d = 2d[-1, 0, 3] + 4dF - (pot)d6!2kh1
monster wolf "the Wolf": skill = 6, stamina = d6 + 4
remove stage 12a
expect p1 wins 49.5%..51% with best play
""",
    """\
grid hits(die, edge) "Hits":
  columns: 3 or less, 4,         5+
  -3..-1:  0,         min(1, 2), -1
  0-6:     10,        2,         3

values by state in fresh, 疲れ:
  shots "Arrows" = 30, 2
  命中           = 1,  -1

stat badge in:
  red "the Red", green
  blue

monster wolf:
  skill = -1, stamina = 2

bands state of vigour:
  weary up to 33%
  fresh over 33%
""",
    """\
# Above.
stage If "The  Gate":  # allow: dead-end
  > Two  spaces, a # and “curls” – all stay.
  >
  > {if  has rope: Climb. | Wait.}

  > A new paragraph.
  choose:
    !damage guard @foe "Hit" once if foe.hp > -2 else "No":
      foe.hp -= 2 * -(1 + d6); pass
    “Say "hello"” -> 007
    # Last in its block.
  chance (skill * 5)%: > Lucky.
  else -> out
  chance d %: stop

rule Heal(a, b):
  roll or pick d20 - 3:
    -2-1, 3 "Low" -> gate
    4..5: grip gets -d6 "nerves" against burly for 2 contests
    6 or more: gain (a - 1) arrows
    else
  more = a - b
  let high, next = sorted 3d6
  return a not in 1..2, 5 and first visit

change menu attacks:
  remove !kick
  add 7+ "Seven"
""",
    Path(__file__).with_name("every_construct.gb").read_text(encoding="utf-8"),
]


def formatted(text):
    return format_source(text, "game.gb")


@pytest.mark.parametrize("text", TIDY)
def test_a_tidy_file_stays_as_it_is(text):
    assert formatted(text) == text


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.name)
def test_every_bundled_game_is_formatted(path):
    text = path.read_text(encoding="utf-8")
    assert formatted(text) == text


@st.composite
def retyped(draw, text):
    """The same file with other indentation, spaces, letter case, quotes, dashes and line ends."""
    random = draw(st.randoms(use_true_random=True))
    tokens = classified_tokens(text, "game.gb")
    unit = random.choice([" ", "   ", "\t", "\u00a0\u00a0", "        "])
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        words, position = "", len(line) - len(line.lstrip())
        indent = unit * (position // 2)
        for token in tokens.get(number, []):
            if words:
                gaps = ["  ", "\t", "\u00a0", line[position : token.span.start]]
                words += random.choice(gaps)
            words += respelled(token, random)
            position = token.span.end
        lines.append(indent + words + line[position:] + random.choice(["", "", "  "]))
        if not line:
            lines += [""] * random.randrange(3)
    return random.choice(["\n", "\r"]).join(lines)


def respelled(token, random):
    if token.type in ("NAME", "LABEL", "PROSE") or (token.kind, token.type[:4]) == ("word", "DICE"):
        return token.text
    if token.kind == "mark" and random.random() < 0.2:
        return "".join(chr(ord(mark) + 0xFEE0) for mark in token.key)
    if token.kind == "text":
        return random.choice([token.text, f"“{token.text[1:-1]}”"])
    others = {"->": ["→", "–>"], "-": ["–", "−"], "-=": ["−="]}.get(token.key, [])
    return random.choice([token.text, token.text.upper(), *others])


@given(st.sampled_from(TIDY).flatmap(lambda tidy: st.tuples(st.just(tidy), retyped(tidy))))
@settings(max_examples=60, deadline=None)
def test_there_is_one_layout(texts):
    tidy, untidy = texts
    assert formatted(untidy) == tidy


@st.composite
def annotated(draw):
    """Blocks of real games, retyped, with comments and blank lines dropped in anywhere."""
    source = draw(st.sampled_from([*TIDY, *BUNDLED]))
    text = source if isinstance(source, str) else source.read_text(encoding="utf-8")
    blocks = re.split(r"\n(?=\w)", text)
    picked = draw(st.lists(st.sampled_from(blocks), min_size=1, max_size=3))
    lines = re.split("[\r\n]", draw(retyped("\n".join(picked))))
    extras = st.just("") | st.builds(
        lambda indent, words: f"{' ' * indent}#{words}",
        st.integers(0, 9),
        st.text('a #:">', max_size=5),
    )
    for extra in draw(st.lists(extras, max_size=8)):
        lines.insert(draw(st.integers(0, len(lines))), extra)
    return "\n".join(lines)


@given(annotated())
@settings(max_examples=100, deadline=None)
def test_the_tree_and_the_comments_are_kept_and_a_second_run_changes_nothing(text):
    tidy = formatted(text)
    before, after = parse(text, "game.gb"), parse(tidy, "game.gb")

    assert after.declarations == before.declarations
    assert [line.comment for line in after.lines if line.comment] == [
        line.comment for line in before.lines if line.comment
    ]
    assert formatted(tidy) == tidy


def test_spaces_blank_lines_and_comments_fall_into_place():
    text = (
        '\n\ngame"A"\n#about a\nSTAGE a :\n\n    >Hi\n#why\n    x+=-1#one\n\n\n      #tail\nflag f'
    )
    assert formatted(text) == (
        'game "A"\n\n#about a\nstage a:\n  > Hi\n  #why\n  x += -1  #one\n\n  #tail\n\nflag f\n'
    )


def test_windows_line_ends_stay():
    assert formatted("stage a:\r\n\twin b") == "stage a:\r\n  win b\r\n"


def test_the_deepest_file_that_parses_can_be_formatted():
    lines = ["stage a:", *(" " * depth + "if true:" for depth in range(1, 99))]
    tidy = formatted("\n".join([*lines, " " * 99 + "x=" + "+".join("1" * 190)]))
    assert tidy.endswith("1 + 1\n")


def test_a_result_with_another_meaning_is_refused(monkeypatch):
    monkeypatch.setattr("gbdsl.formatter.laid_out", lambda *_: ["stat gold = 3"])
    with pytest.raises(GameError, match="would change its meaning"):
        formatted("stat gold=2")


def test_check_names_the_untidy_files_and_changes_nothing(tmp_path):
    (tmp_path / "untidy.gb").write_text("flag  lucky")
    (tmp_path / "tidy.gb").write_text("flag lucky\n")

    run = run_gbdsl("fmt", "--check", ".", cwd=tmp_path)

    assert (run.returncode, run.stdout) == (1, "Would tidy untidy.gb\n")
    assert (tmp_path / "untidy.gb").read_text() == "flag  lucky"


def test_a_read_only_file_is_left_alone(tmp_path):
    file = tmp_path / "kept.gb"
    file.write_text("flag  lucky")
    file.chmod(0o444)

    with pytest.raises(GameError, match="read-only"):
        format_file(file)
    assert file.read_text() == "flag  lucky"


def test_a_broken_file_is_left_alone_and_the_rest_are_tidied(tmp_path):
    (tmp_path / "broken.gb").write_text("stat  = = 2")
    (tmp_path / "wide.gb").write_text("FLAG glück", encoding="utf-16")

    run = run_gbdsl("fmt", "broken.gb", "missing.gb", "wide.gb", cwd=tmp_path)

    assert run.returncode == 1
    assert "broken.gb:1" in run.stderr and "missing.gb" in run.stderr
    assert (tmp_path / "broken.gb").read_text() == "stat  = = 2"
    assert (tmp_path / "wide.gb").read_bytes() == "flag glück\n".encode()
