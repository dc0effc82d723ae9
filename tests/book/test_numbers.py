"""Section numbers: shuffled, apart, steady, and right."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import GAMES, model_of, run_gbdsl
from printed import Page

from gbdsl.book import render_book
from gbdsl.check import load_playable
from gbdsl.check.numbers import section_numbers
from gbdsl.diagnostics import GameError
from gbdsl.syntax import nodes, tree

FIXTURE = Path(__file__).with_name("numbers_v1.json")
WALK = """game "Walk"
stage gate: -> river
stage river: -> cave
stage cave: -> hill
stage hill: win home
"""


def chain(length):
    stages = "".join(f"stage s{n}: -> s{n + 1}\n" for n in range(length))
    return f'game "Chain"\n{stages}stage s{length}: win home\n'


def opening(stage):
    """The start of a stage's first paragraph, up to anything that play fills in."""
    first = stage.body[0]
    return first.text.plain.partition("{")[0][:60] if isinstance(first, nodes.Prose) else ""


def follow_every_turn_to(model, numbers_file):
    """Finds each stage by its own words, so that no number is taken on trust."""
    page = Page(render_book(model, "html", numbers=numbers_file))
    sections = {page.lines(a)[0].split()[0]: a for a in page.pieces if a.startswith("section-")}
    numbers = section_numbers(model, numbers_file)
    followed = 0
    for key, stage in model.stages.items():
        anchor = sections[numbers[key]]
        assert opening(stage).strip() in page.text(anchor)
        jumps = [n.stage.key for n in tree.walk(*stage.body) if isinstance(n, nodes.GoTo)]
        # A jump to the same section needs no number.
        jumps = [jump for jump in jumps if jump != key]
        printed = re.findall(r"[Tt]urn to (\d+\w*)", page.text(anchor))
        assert len(printed) == len(jumps), key
        for number, jump in zip(printed, jumps, strict=True):
            assert opening(model.stages[jump]).strip() in page.text(sections[number])
            assert number == numbers[jump]
            assert (sections[number], number) in page.links[anchor]
            followed += 1
    assert followed > 150
    return numbers


def test_every_turn_to_of_the_solo_book_before_and_after_a_section_is_inserted(tmp_path):
    shutil.copytree(GAMES / "thirteenth_hour", tmp_path / "thirteenth_hour")
    book = Path(shutil.copy(GAMES / "thirteenth_hour.gb", tmp_path))
    file = book.with_suffix(".numbers.json")
    before = follow_every_turn_to(load_playable(book), file)

    chapter = min((tmp_path / "thirteenth_hour").glob("*.gb"))
    text = chapter.read_text(encoding="utf-8")
    target = re.search(r"-> ([a-z_]+)", text)[1]
    text = text.replace(f"-> {target}", "-> a_detour", 1)
    text += f"\nstage a_detour:\n  > You take the long way round.\n  -> {target}\n"
    chapter.write_text(text, encoding="utf-8")
    after = follow_every_turn_to(load_playable(book), file)

    assert after.pop("a_detour") not in before.values()
    assert after == before


@pytest.mark.parametrize("length", [30, 400])
def test_the_start_is_1_and_linked_sections_lie_apart(length):
    numbers = {key: int(number) for key, number in section_numbers(model_of(chain(length))).items()}
    assert numbers["s0"] == 1
    assert list(numbers.values()) == list(range(1, length + 2))
    nearest = min(abs(numbers[f"s{n}"] - numbers[f"s{n + 1}"]) for n in range(length))
    assert nearest >= (6 if length > 100 else 2)


def test_no_ending_stands_beside_the_start():
    options = "".join(f'    "Go" -> s{n}\n' for n in range(3))
    stages = "".join(f"stage s{n}: {'win home' if n % 2 else f'-> s{n + 1}'}\n" for n in range(100))
    numbers = section_numbers(model_of(f'game "T"\nstage a:\n  choose:\n{options}{stages}'))
    assert min(int(numbers[f"s{n}"]) for n in range(1, 100, 2)) > 6


def test_numbered_stages_keep_their_numbers():
    game = (
        'game "T"\nstage a: -> 2\nstage 2: -> 2a\nstage 2a: -> 40\nstage 40: -> b\nstage b: win x'
    )
    assert list(section_numbers(model_of(game)).items()) == [
        ("a", "1"), ("2", "2"), ("2a", "2a"), ("b", "3"), ("40", "40"),
    ]  # fmt: skip


@pytest.mark.parametrize("line", ["players 2", "layout rulebook"])
def test_a_rulebook_keeps_its_order_and_needs_no_file(tmp_path, line):
    model = model_of(f"{WALK}{line}\n")
    render_book(model, "html", numbers=tmp_path / "walk.numbers.json")
    assert section_numbers(model) == {"gate": "1", "river": "2", "cave": "3", "hill": "4"}
    assert list(tmp_path.iterdir()) == []


def test_a_file_of_version_1_is_kept_to_and_written_alike(tmp_path):
    file = Path(shutil.copy(FIXTURE, tmp_path))
    assert list(section_numbers(model_of(WALK), file)) == ["gate", "hill", "river", "cave"]

    file.write_text(FIXTURE.read_text().replace('"hill": 2', '"hill": 2, "gone": 9'))
    render_book(model_of(WALK), "markdown", numbers=file)
    assert file.read_bytes() == FIXTURE.read_bytes()


def test_a_stage_gives_way_only_to_a_numbered_stage_or_a_new_start():
    numbered = section_numbers(model_of(WALK + "stage 3: win other\n"), FIXTURE)
    assert numbered == {"gate": "1", "hill": "2", "3": "3", "cave": "4", "river": "5"}
    restarted = section_numbers(model_of(WALK + "start cave\n"), FIXTURE)
    assert restarted == {"cave": "1", "hill": "2", "river": "3", "gate": "4"}


def damaged(**changes):
    return json.dumps(json.loads(FIXTURE.read_text()) | changes).encode()


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "damaged or cut short"),
        (FIXTURE.read_bytes()[:-20], "damaged or cut short"),
        (b"\xff\x00\xfe\x80\x81", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b"[1, 2]", "other kind of file"),
        (damaged(version=2), "newer gbdsl"),
        (damaged(sections=None), "missing"),
        (damaged(sections={"cave": "4"}), "`cave` does not have a whole number"),
        (damaged(sections={"cave": 0}), "`cave` does not have a whole number"),
        (damaged(sections={"cave": 2, "hill": 2}), "both have the number 2"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_told_and_left_alone(tmp_path, data, why):
    file = tmp_path / "walk.numbers.json"
    file.write_bytes(data)
    with pytest.raises(GameError) as caught:
        render_book(model_of(WALK), "html", numbers=file)
    (fault,) = caught.value.diagnostics
    assert (fault.code, fault.file) == ("bad-number-file", str(file))
    assert why in fault.message
    assert file.read_bytes() == data


def test_a_book_that_fails_writes_no_numbers(tmp_path):
    with pytest.raises(GameError):
        render_book(model_of(WALK.replace("Walk", "散歩")), "pdf", numbers=tmp_path / "walk.json")
    assert list(tmp_path.iterdir()) == []


def test_the_command_keeps_the_file_beside_the_book(tmp_path):
    (tmp_path / "walk.gb").write_text(WALK)
    assert run_gbdsl("compile", "walk.gb", "-t", "html", cwd=tmp_path).returncode == 0
    stored = json.loads((tmp_path / "walk.numbers.json").read_text())["sections"]
    (tmp_path / "walk.numbers.json").write_bytes(damaged(sections=stored | {"hill": 77}))
    assert section_numbers(load_playable(tmp_path / "walk.gb"))["hill"] == "77"


def test_a_read_only_folder_stops_only_a_book_with_new_numbers(tmp_path, monkeypatch):
    kept = tmp_path / "walk.numbers.json"
    first = render_book(model_of(WALK), "html", numbers=kept)

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    # A folder's own permissions would not stop a test that runs as root.
    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert render_book(model_of(WALK), "html", numbers=kept) == first
    shorter = WALK.replace("stage cave: -> hill\n", "").replace("-> cave", "-> hill")
    assert b"You win" in render_book(model_of(shorter), "html", numbers=kept)

    with pytest.raises(GameError) as caught:
        render_book(model_of(WALK.replace("cave", "wood")), "html", numbers=kept)
    (told,) = caught.value.diagnostics
    assert "permission denied. That file keeps the section numbers" in told.message
    assert "Allow writing" in told.hint


def test_a_first_number_file_that_cannot_be_made_is_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    told = []
    book = render_book(model_of(WALK), "html", numbers=tmp_path / "file/n.json", warn=told.append)
    assert book == render_book(model_of(WALK), "html")
    assert [(each.code, each.severity) for each in told] == [("cannot-write", "warning")]
