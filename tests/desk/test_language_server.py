import json
import re
import subprocess
import sys

import pytest
import pytest_asyncio
import pytest_lsp
from editor import Editor
from lsprotocol import types
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="module")

BOOK = """\
game "The Cave"
include "chapters/deep.gb"
option bonus = 1
# What you have found.
stat gold = 0
item rope "coil of rope"

stage mouth "The Mouth":
  > 😀 洞窟 You have {gold} gold.
  choose:
    "😀 Climb 洞窟" if not has rope -> deep
    "Leave":
      let share = gold / 2
      win home "You keep {share}."
"""
CHAPTER = """\
stage deep:
  > It is dark.
  gain rope
  roll 2d6 + bonus:
    3-7: gold += d6
    8 -> mouth
    else: lose lost
  let share = 1
  look up gold + share:
    else -> mouth
"""
VARIANT = """\
game "The Rich Cave"
extends "book.gb"

override stage deep:
  gold += 100
  gain rope
  -> mouth
"""
DEEP = "chapters/deep.gb"


@pytest_lsp.fixture(
    scope="module",
    loop_scope="module",
    config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "gbdsl", "lsp", "--stdio"]),
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest_asyncio.fixture(loop_scope="module")
async def editor(client, tmp_path):
    editor = Editor(client, tmp_path / "my böok")
    editor.write("book.gb", BOOK)
    editor.write(DEEP, CHAPTER)
    editor.write("rich.gb", VARIANT)
    yield editor
    editor.close_all()


# Diagnostics


async def test_a_fault_is_marked_after_emoji_and_cjk_and_goes_when_mended(editor):
    assert await editor.type("book.gb") == []

    [fault] = await editor.type("book.gb", BOOK.replace("-> deep", "-> deap"))
    assert fault.code == "unknown-stage"
    assert editor.words("book.gb", fault.range) == "deap"

    assert await editor.type("book.gb", BOOK) == []


async def test_a_chapter_is_checked_as_part_of_its_book(editor):
    assert await editor.type(DEEP) == []

    await editor.type(DEEP, CHAPTER.replace("stage deep", "stage deeper"))
    found = await editor.diagnostics("book.gb", until=bool)
    assert "unknown-stage" in [fault.code for fault in found]

    editor.close_all()
    assert await editor.diagnostics("book.gb", until=lambda found: not found) == []


async def test_a_change_on_disk_is_noticed(editor):
    await editor.type("book.gb")
    editor.write(DEEP, CHAPTER.replace("gain rope", "gain soap"))
    event = types.FileEvent(editor.uri(DEEP), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    [fault] = await editor.diagnostics(DEEP, until=bool)
    assert editor.words(DEEP, fault.range) == "soap"


async def test_saving_adds_what_only_exploring_finds(editor):
    assert await editor.type("book.gb", BOOK.replace("if not has rope", "if gold > 0")) == []
    editor.client.text_document_did_save(
        types.DidSaveTextDocumentParams(editor.document("book.gb"))
    )

    found = await editor.diagnostics("book.gb", until=bool)
    assert "never-offered" in [fault.code for fault in found]


async def test_every_request_copes_with_a_half_typed_file(editor):
    for length in range(0, len(BOOK), 23):
        text = BOOK[:length] + "§"
        for fault in await editor.type("book.gb", text):
            await editor.fixes("book.gb", fault)
        await editor.completions("book.gb", "^§")
        await editor.hover("book.gb", "^§")
        await editor.references("book.gb", "^§")
    assert await editor.type("book.gb", BOOK) == []


# Completion


@pytest.mark.parametrize(
    ("line", "offered", "left_out"),
    [
        ("  -> ^", {"mouth", "deep"}, {"gold", "roll"}),
        ("  gain ro^", {"rope"}, {"gold", "deep"}),
        ("  if ^", {"gold", "bonus", "has", "visited", "near"}, {"deep", "share", "roll"}),
        ("  ch^", {"choose", "chance", "gold"}, {"stage", "bonus"}),
        ("  > 😀 You have {go^", {"gold"}, {"deep"}),
        ("  try 3 times ^", {"at"}, {"gold"}),
        ("table rain = d2:\n  1-2\nstage b:\n  roll on ^", {"rain"}, {"rope", "and"}),
        ("  lose ^", {"lost", "home"}, {"deep"}),
        ('  choose:\n    "Go" ^', {"once", "if"}, {"gold", "roll"}),
        ("  -> attic\nstage ^", {"attic"}, {"deep"}),
        ("override stat ^", {"gold"}, {"rope"}),
        ("st^", {"stage", "stat", "start"}, {"roll", "gold"}),
    ],
)
async def test_completion_offers_what_fits(editor, line, offered, left_out):
    await editor.type("book.gb", f"{BOOK}\nstage more:\n  let near = 1\n{line.replace('^', '')}\n")
    found = await editor.completions("book.gb", f"near = 1\n{line}")
    assert offered <= found and not left_out & found


async def test_nothing_is_offered_in_prose_quotes_or_comments(editor):
    await editor.type("book.gb")
    for near in ["You ha^ve", '"Lea^ve', "What y^ou"]:
        assert await editor.completions("book.gb", near) == set()


# Finding one's way


async def test_definitions_cross_files(editor):
    await editor.type("book.gb")
    assert await editor.definitions("book.gb", "-> de^ep") == [(DEEP, "stage deep:")]
    assert await editor.definitions("book.gb", "{gold^}") == [("book.gb", "stat gold = 0")]
    assert await editor.definitions("book.gb", "{^share}") == [("book.gb", "let share = gold / 2")]
    assert await editor.definitions("book.gb", "chap^ters") == [(DEEP, "stage deep:")]


async def test_references_reach_chapters_and_variants(editor):
    await editor.type("book.gb")
    assert await editor.references("book.gb", "stage ^mouth") == [
        (DEEP, "8 -> mouth"),
        (DEEP, "else -> mouth"),
        ("rich.gb", "-> mouth"),
    ]


async def test_the_outline_holds_stages_and_their_options(editor):
    await editor.type("book.gb")
    params = types.DocumentSymbolParams(editor.document("book.gb"))
    symbols = await editor.client.text_document_document_symbol_async(params)

    assert [symbol.name for symbol in symbols] == ["bonus", "gold", "rope", "mouth"]
    assert [option.name for option in symbols[-1].children] == ["😀 Climb 洞窟", "Leave"]
    assert editor.words("book.gb", symbols[-1].range) == BOOK[BOOK.index("stage mouth") : -1]


async def test_highlighting_marks_whole_words_after_emoji(editor):
    await editor.type("book.gb")
    params = types.SemanticTokensParams(editor.document("book.gb"))
    data = (await editor.client.text_document_semantic_tokens_full_async(params)).data

    line, column, words = 0, 0, []
    for down, across, length in zip(data[::5], data[1::5], data[2::5], strict=True):
        line, column = line + down, across + (0 if down else column)
        place = types.Range(types.Position(line, column), types.Position(line, column + length))
        words += [editor.words("book.gb", place)] if line == 10 else []
    assert words == ['"', "😀 Climb 洞窟", '"', "if", "not", "has", "rope", "->", "deep"]


# Renaming


@pytest.mark.parametrize(
    ("near", "old", "new"),
    [("stat g^old", "gold", "金"), ("-> d^eep", "deep", "12a"), ("item ^rope", "rope", "line")],
)
async def test_rename_reaches_every_file_and_leaves_the_prose(editor, near, old, new):
    editor.write("other.gb", f'game "Other"\nstat {old} = 1\nstage {old}: win a\n')
    await editor.type("book.gb")
    texts = await editor.renamed("book.gb", near, new)

    def expected(text):
        for prose in ["} gold.", "coil of rope", "deep.gb"]:
            text = text.replace(prose, prose.upper())
        text = text.replace(old, new)
        for prose in ["} gold.", "coil of rope", "deep.gb"]:
            text = text.replace(prose.upper(), prose)
        # Only the first declaration says what it was called.
        return re.sub(rf'(?m)^((?:stat|stage|item) {new}(?: ".*")?)', rf"\1 was {old}", text)

    assert texts == {
        "book.gb": expected(BOOK),
        DEEP: expected(CHAPTER),
        "rich.gb": expected(VARIANT),
    }


async def test_former_names_pile_up_and_a_name_taken_back_is_no_longer_one(editor):
    text = (
        'game "A"\nstage hall "Hall" was gate, door:\n  visit hall\n  > {section hall}\n  win b\n'
    )
    await editor.type("a.gb", text)
    assert await editor.renamed("a.gb", "stage ^hall", "door") == {
        "a.gb": text.replace("hall", "door").replace("was gate, door", "was hall, gate")
    }


async def test_hooks_groups_and_small_edits_are_uses_of_their_names(editor):
    editor.write("book.gb", BOOK + "group kit: rope\n")
    variant = 'extends "book.gb"\ngame "B"\nbefore stage deep: gold += 1\n'
    variant += "stage tea between mouth and deep: -> deep\nchange group kit:\n  override rope\n"
    await editor.type("rich.gb", variant)

    for near, old in [("before stage ^deep", "deep"), ("override ^rope", "rope")]:
        texts = await editor.renamed("rich.gb", near, "new")
        assert texts["rich.gb"] == variant.replace(old, "new")


@pytest.mark.parametrize(
    ("line", "words"),
    [("draw from ", {"fate"}), ("visit ", {"a"}), ("each x in ", {"kit"}), ("go ", {"back"})],
)
async def test_completion_knows_what_each_statement_takes(editor, line, words):
    top = 'game "A"\nitem rope\ngroup kit: rope\ndeck fate:\n  1 card "X"\nstage a:\n  '
    await editor.type("a.gb", f"{top}{line}\n")
    assert await editor.completions("a.gb", f"  {line}^") == words


async def test_a_local_is_renamed_only_in_its_own_stage(editor):
    await editor.type("book.gb")
    assert await editor.renamed("book.gb", "let ^share", "half") == {
        "book.gb": BOOK.replace("share", "half")
    }


async def test_a_parameter_is_renamed_in_the_hooks_on_its_rule(editor):
    text = (
        'game "A"\nstat hp = 3\nrule hit(size): hp -= size\nafter rule hit: hp += size\n'
        "stage a:\n  do hit(1)\n  win b\n"
    )
    await editor.type("a.gb", text)
    assert await editor.renamed("a.gb", "+= ^size", "n") == {"a.gb": text.replace("size", "n")}


async def test_a_named_value_takes_its_table_with_it(editor):
    text = 'game "A"\nstat kind in elf\ntable elf = d2:\n  1-2\nstage a:\n  roll on kind\n  win b\n'
    await editor.type("a.gb", text)
    assert await editor.renamed("a.gb", "in ^elf", "imp") == {"a.gb": text.replace("elf", "imp")}


@pytest.mark.parametrize(
    ("extra", "near", "new", "why"),
    [
        ("", "stat ^gold", "rope", "taken by the item"),
        ("", "stat ^gold", "share", "taken by the local"),
        ("", "stat ^gold", "foe", "would cause an error"),
        ("", "stat ^gold", "two words", "one word"),
        ("  gold = = 1\n", "stat ^gold", "coins", "syntax errors"),
        ("stage 2:\n  turn to d2 + 1\nstage 3: win a\n", "stage ^3", "4", "work out"),
        ("stage 2:\n  turn to 3\nstage 3: win a\n", "stage ^3", "hall", "would cause an error"),
    ],
)
async def test_a_rename_that_would_break_the_game_is_refused(editor, extra, near, new, why):
    await editor.type("book.gb", BOOK + extra)
    with pytest.raises(JsonRpcException, match=why):
        await editor.renamed("book.gb", near, new)


async def test_a_bundled_game_is_never_renamed(editor):
    await editor.type("a.gb", 'game "A"\nextends ring_fight\noverride option p1_hp = 50\n')
    with pytest.raises(JsonRpcException, match="comes with gbdsl"):
        await editor.renamed("a.gb", "option ^p1_hp", "life")


# Hover


async def test_hover_shows_chances(editor):
    await editor.type(DEEP)
    assert "41.7% (5 in 12)" in await editor.hover(DEEP, "3^-7")
    assert "16.7% (1 in 6)" in await editor.hover(DEEP, "^8 ->")
    assert "| else | 41.7% (5 in 12) |" in await editor.hover(DEEP, "ro^ll")
    assert await editor.hover(DEEP, "^else -> mouth") == "The chance depends on `gold`."
    assert await editor.hover(DEEP, "It is^") is None


@pytest.mark.parametrize(
    ("dice", "chance"),
    [
        ("d6 - d6 + 6", "16.7% (1 in 6)"),
        ("max(d6, d6)", "30.6% (11 in 36)"),
        ("abs(-d12) / 2", "8.3% (1 in 12)"),
        ("(bonus + 1)d6kl1", "2.8% (1 in 36)"),
        ("d4", "never"),
        ("6 / (d2 - 1)", "divide by 0"),
    ],
)
async def test_the_chance_of_a_six(editor, dice, chance):
    await editor.type("book.gb", f"{BOOK}  roll {dice}:\n    6\n    else\n")
    assert chance in await editor.hover("book.gb", "    ^6\n")


async def test_hover_shows_a_declaration_with_its_comment(editor):
    await editor.type(DEEP)
    assert "# What you have found.\nstat gold = 0" in await editor.hover(DEEP, "up g^old")


# Quick fixes and formatting


async def test_a_misspelt_name_is_mended(editor):
    [fault] = await editor.type("book.gb", BOOK.replace("{gold}", "{glod}"))
    assert await editor.fixes("book.gb", fault) == {"Change to gold": BOOK}


async def test_a_missing_stage_is_added(editor):
    [fault] = await editor.type(DEEP, CHAPTER.replace("8 -> mouth", "8 -> attic"))
    mended = (await editor.fixes(DEEP, fault))["Add the stage attic"]
    assert await editor.type(DEEP, mended) == []


@pytest.mark.parametrize("title", ["Add a row for 9-13", "Add an else row"])
async def test_a_missing_row_is_added(editor, title):
    [fault] = await editor.type(DEEP, CHAPTER.replace("    else: lose lost\n", ""))
    mended = (await editor.fixes(DEEP, fault))[title]
    assert await editor.type(DEEP, mended) == []


async def test_formatting_tidies_but_leaves_a_broken_file(editor):
    params = types.DocumentFormattingParams(
        editor.document("book.gb"), types.FormattingOptions(4, True)
    )

    await editor.type("book.gb", BOOK.replace("  ", "\t").replace(" = ", "=").rstrip() + "  ")
    edits = await editor.client.text_document_formatting_async(params)
    assert editor.edited("book.gb", edits) == BOOK

    await editor.type("book.gb", "stat  = =")
    assert await editor.client.text_document_formatting_async(params) is None


@pytest.mark.parametrize(("last_words", "code"), [(["shutdown", "exit"], 0), (["exit"], 1)])
async def test_the_exit_code_says_whether_the_server_was_shut_down_first(last_words, code):
    messages = [{"id": 0, "method": "initialize", "params": {"capabilities": {}}}]
    messages += [{"method": w} | ({"id": 1} if w == "shutdown" else {}) for w in last_words]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)

    command = [sys.executable, "-m", "gbdsl", "lsp"]
    run = subprocess.run(command, input=sent.encode(), capture_output=True, timeout=60)

    assert (run.returncode, run.stderr) == (code, b"")
