import runpy
from pathlib import Path

import pytest
from helpers import GAMES, ROOT
from hypothesis import given
from hypothesis import strategies as st
from pygments.token import Comment, Error, Generic, Keyword, Name, Number, Operator, String, Text

from gbdsl import highlight
from gbdsl.syntax.parser import classified_tokens

EVERY_CONSTRUCT = Path(__file__).with_name("every_construct.gb")


def kind_at(line, column):
    tokens = highlight.GamebookLexer().get_tokens_unprocessed(line + "\n")
    return next(kind for start, kind, words in tokens if start + len(words) > column)


@pytest.mark.parametrize(
    ("line", "words", "kind"),
    [
        ('STAGE 12a "The Gate":', "12a", Name.Label),
        ("item pass", "pass", Name.Variable),
        ("  pass", "pass", Keyword),
        ("  if cards < 3: visit almanac", "cards", Name),
        ("  if cards < 3: visit almanac", "almanac", Name.Label),
        ("  gold ＝ 2d20kh", "2d20kh", Number),
        ("stage 門：＞ 好", "好", Text),
        ("  pass += 1", "pass", Name),
        ("  if gold > 3 → χάρτης", "χάρτης", Name.Label),
        ("  roll 4d6kh3 + d6_bonus:", "4d6kh3", Number),
        ("  roll 4d6kh3 + d6_bonus:", "d6_bonus", Name),
        ("  > Room #4: if you stop", "stop", Text),
        ("  3: > You have {gold} *shiny* coins.", "gold", Name),
        ("  3: > You have {gold} *shiny* coins.", "shiny", Generic.Emph),
        ('  "Say \\"#1\\"" -> hall  # why', "#1", String),
        ('  "Say \\"#1\\"" -> hall  # why', "why", Comment.Single),
    ],
)
def test_a_word_is_coloured_by_where_it_stands(line, words, kind):
    assert kind_at(line, line.index(words)) is kind


def test_every_keyword_of_the_bundled_games_is_coloured_as_the_parser_reads_it():
    keywords = [
        token
        for path in [*GAMES.rglob("*.gb"), EVERY_CONSTRUCT]
        for tokens in classified_tokens(path.read_text(encoding="utf-8"), path.name).values()
        for token in tokens
        if token.kind == "word" and token.type not in ("NAME", "LABEL", "DICE", "DICE_OF")
    ]
    colours = (Keyword, Operator.Word, Name.Builtin, Name.Tag)
    plain = [
        (token.text, token.span.source.text)
        for token in keywords
        if not any(kind_at(token.span.source.text, token.span.start) in each for each in colours)
    ]
    assert keywords and not plain


@given(st.text('ab d6"“”{}*\\#>:;!@-\n\t'))
def test_half_typed_text_comes_back_whole(text):
    tokens = list(highlight.GamebookLexer().get_tokens_unprocessed(text))
    assert "".join(words for _, _, words in tokens) == text
    assert Error not in [kind for _, kind, _ in tokens]


def test_the_textmate_grammar_is_made_from_todays_keywords():
    maker = runpy.run_path(str(ROOT / "editors/vscode/make_grammar.py"))
    assert maker["FILE"].read_text(encoding="utf-8") == maker["grammar_text"]()
