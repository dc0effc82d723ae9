"""Cut a section's lines into sentences and table rows."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field

from gbdsl.importers import markdown
from gbdsl.importers.book import Place, Remark
from gbdsl.importers.markdown import Line, Paragraph
from gbdsl.importers.text import EM, STRONG, from_markdown, has_words, plain, squeezed
from gbdsl.importers.typed import wordings

LONE_WORDS = ("odd.", "even.", "heads.", "tails.")
MOST_LEVELS = 12
CUT = re.compile(
    rf"""[(\[]|[)\]]|(?:[.!?…]+["'”’{EM}{STRONG}]*|;)(?=\s)|[,:/|](?=\s)
    |\s(?=(?:or|but|and)\s|[0-9])|(?<=[0-9a-hA-H)\]])\s(?=[A-Z])""",
    re.VERBOSE,
)
ABBREVIATION = re.compile(r"(?i)\b(?:mrs?|ms|dr|st|no|pg?|para|sect?|ref|vs|e\.g|i\.e)\.$")
EMPHASISED = re.compile(rf"([{EM}{STRONG}]{{1,2}})([^{EM}{STRONG}]*)[{EM}{STRONG}]+")
TABLE_RULE = re.compile(r"\s*\|[\s|:-]*")


@dataclass
class Sentence:
    text: str
    place: Place
    starts_paragraph: bool = False


@dataclass
class Row:
    # As written: "1-2", "4, 5 or 6", "odd". Empty for "otherwise".
    results: str
    # The words before the row's text, in case it turns out to be no row.
    lead: str
    place: Place
    pieces: list["Piece"] = field(default_factory=list)
    # How far it is indented, if it starts a line.
    indent: int | None = None


Piece = Sentence | Row | Remark


def pieces_of(lines: list[Line]) -> list[Piece]:
    pieces: list[Piece] = []
    for row, block in _blocks(lines):
        text, remarks = _inline(block)
        if row is None and text.startswith("|") and not wordings.LINK.search(text):
            pieces.append(Sentence(text, block.lines[0].place, starts_paragraph=True))
        elif row is None:
            pieces += _running(text, block, 0)
        else:
            row.pieces = _running(text, block, 1)
            pieces.append(row)
        (pieces if row is None else row.pieces).extend(remarks)
    return _nested(pieces, 0)


def _blocks(lines: list[Line]) -> Iterator[tuple[Row | None, Paragraph]]:
    """Rows with their wrapped lines, and paragraphs."""
    row: Row | None = None
    waiting: list[Line] = []

    def flush() -> Iterator[tuple[Row | None, Paragraph]]:
        if row is not None:
            yield row, Paragraph(waiting)
        else:
            yield from ((None, each) for each in markdown.paragraphs(waiting))

    above = ""
    for line in lines:
        place, text, _ = line
        if line.is_wrapped:
            waiting.append(line)
            above = text
            continue
        if TABLE_RULE.fullmatch(text):
            continue
        found = _row_at(text, above, in_table=row is not None)
        if found or (row and waiting and not _wraps(text, above, row)):
            yield from flush()
            row, waiting = None, []
        above = text
        if found:
            indent = len(text.expandtabs(4)) - len(text.expandtabs(4).lstrip())
            row = Row(found["results"], found[0].strip(" \t*|"), place, indent=indent)
            text = text[found.end() :]
        if above.lstrip().startswith("|"):
            text = text.strip(" |").replace(" | ", " ") if found else text
        blank = [Line(place, "")] * (row is None and _is_caption(text))
        waiting += [Line(place, "")] * (row is None and text.startswith("Then "))
        waiting += [*blank, Line(place, text), *blank]
    yield from flush()


def _row_at(text: str, above: str, in_table: bool) -> re.Match[str] | None:
    found = wordings.ROW.match(text[:200] + " ")
    if found is None:
        return None
    is_wrapped = above and wordings.AWAITS_NUMBER.search(above[-20:]) and not above.endswith(",")
    is_sure = not found["results"].isalnum() or (")" in found["mark"] and "(" not in above)
    if (is_wrapped and not (in_table and is_sure)) or found[0].lower().strip() in LONE_WORDS:
        return None
    if found["mark"] != " ":
        return found
    # With no mark after it, only a range or a neighbour shows that a number starts a row.
    words = text[found.end() :]
    is_command = wordings.LINK.match(words) or wordings.REROLL.match(words)
    has_neighbour = in_table or (len(above) < 200 and wordings.ROLL.search(above))
    if found["results"].isalpha():
        return found if is_command else None
    signs = [is_command or words[:1].isupper(), has_neighbour, not found["results"].isdigit()]
    return found if sum(map(bool, signs)) >= 2 else None


def _wraps(text: str, above: str, row: Row) -> bool:
    """This line goes on with the row above it."""
    words = text.lstrip()
    if not words or markdown.is_rule(text) or markdown.HEADING.fullmatch(text):
        return False
    if len(text) - len(words) > (row.indent or 0) or words[0].islower() or words[0] == "(":
        return True
    if wordings.ROW.fullmatch(above + " ") or wordings.AWAITS_NUMBER.search(above[-20:]):
        return True
    is_over = wordings.LINK.search(above) or wordings.END_MARK.search(above)
    is_general = re.match(r"(?i)then|after|now|next|whatever|either way|in any case|if\b", words)
    is_caption = len(words) < 30 and words[-1] not in ".!?)" and above[-1:] in ".!?)"
    is_full = len(above) + len(words.split()[0]) > 60 and len(above) <= 120
    return is_full and not is_caption and not is_over and not is_general


def _is_caption(text: str) -> bool:
    """A short caption such as "Knight:"."""
    return text.endswith(":") and len(text) < 40 and text.lstrip()[0].isupper()


def _inline(block: Paragraph) -> tuple[str, list[Remark]]:
    """Markdown's links become worded ones, and instructions lose their emphasis."""
    remarks = []

    def worded(found: re.Match[str]) -> str:
        label = found[2]
        number = re.match(r"#(?:[a-z]+[-_]?)?([0-9]+[a-z]?)\b", found[3], re.IGNORECASE)
        if found[1] or number is None:
            remarks.append(markdown.outside_link(found, block.place_of(found[0])))
            return label
        before = found.string[max(0, found.start() - 40) : found.start()]
        links = wordings.LINK.finditer(f"{before}{label}".replace("*", ""))
        if any(link.end() > len(before.replace("*", "")) for link in links):
            return label
        return f"{'' if label.strip('*') == number[1] else label} (turn to {number[1]})"

    text = from_markdown(markdown.LINK.sub(worded, block.text))
    return squeezed(EMPHASISED.sub(_without_emphasis, text)), remarks


def _without_emphasis(found: re.Match[str]) -> str:
    words = found[2]
    is_instruction = re.search(r"[0-9]", words) or wordings.END_MARK.search(words)
    return words if is_instruction or re.search(r"(?i)\b(?:roll|turn|go)\b", words) else found[0]


def _running(text: str, block: Paragraph, level: int) -> list[Piece]:
    """Running text, in which "If you roll 1-3, ..." starts a row."""
    pieces: list[Piece] = []
    row: Row | None = None
    bullet = markdown.BULLET.match(text)
    if bullet and wordings.LINK.search(text):
        text = text[bullet.end() :]

    for index, words in enumerate(_sentences(text)):
        place = block.place_of(plain(words)) if len(block.lines) > 1 else block.lines[0].place
        found = wordings.OUTCOME.match(words) or (row and wordings.OTHERWISE.match(words))
        if found and level < MOST_LEVELS:
            row = Row(found.groupdict().get("results", ""), found[0].strip(), place)
            row.pieces = _bracketed(words[found.end() :], place, block, level + 1)
            pieces.append(row)
            continue

        more = _bracketed(words, place, block, level)
        if row is not None and not is_complete(row) and not re.match(r"(?i)then|either", words):
            row.pieces += more
            continue
        if index == 0 and more and isinstance(more[0], Sentence):
            more[0].starts_paragraph = True
        pieces += more
        row = None
    return pieces


def is_complete(row: Row) -> bool:
    patterns = (wordings.LINK, wordings.END_MARK, wordings.END_WORDS, wordings.REROLL)
    return any(
        isinstance(piece, Row)
        or (isinstance(piece, Sentence) and any(each.search(piece.text) for each in patterns))
        for piece in row.pieces
    )


def _bracketed(text: str, place: Place, block: Paragraph, level: int) -> list[Piece]:
    """A roll in brackets is read like any other text."""
    depth = start = done = 0
    pieces: list[Piece] = []
    for mark in re.finditer(r"[(\[]|[)\]]|$", text) if level < MOST_LEVELS else []:
        if mark[0] in ("(", "["):
            start, depth = (start if depth else mark.start()), depth + 1
        elif depth and not _is_row_mark(text, mark.start()):
            depth = depth - 1 if mark[0] else 0
            inside = text[start + 1 : mark.start()]
            if depth == 0 and _holds_rows(inside):
                pieces += [Sentence(text[done:start].strip(), place)] * has_words(text[done:start])
                pieces += _running(inside, block, level + 1)
                done = mark.end()
    rest = text[done:].strip()
    return pieces + [Sentence(rest, place)] * bool(has_words(rest) or (rest and not done))


def _holds_rows(text: str) -> bool:
    if not any(letter.isdigit() for letter in text):
        return False
    return any(wordings.OUTCOME.match(each) for each in _sentences(text))


def _is_row_mark(text: str, at: int) -> bool:
    """The bracket in "1-2) ..." closes nothing."""
    before = text[max(0, at - 12) : at]
    is_range = re.search(rf"(?:[0-9]{wordings.DASH}|[.;,:] )[0-9]+$", before)
    return bool(is_range) and text[at : at + 1] == ")" and has_words(text[at : at + 4])


def _sentences(text: str) -> list[str]:
    """Also cut before each outcome. Nothing in brackets is cut."""
    sentences = []
    depth = start = 0
    for mark in CUT.finditer(text):
        end = mark.end()
        if mark[0] in "([":
            depth += 1
        elif mark[0] in ")]":
            depth -= depth > 0 and not _is_row_mark(text, mark.start())
        elif depth == 0 and _ends_at(text, start, mark):
            sentences.append(text[start:end].strip())
            start = end
    return [each for each in [*sentences, text[start:].strip()] if each]


def _ends_at(text: str, start: int, mark: re.Match[str]) -> bool:
    end = mark.end()
    after = text[end : end + 120].lstrip()
    before = text[max(start, end - 120) : end]
    if mark[0][0] in ".!?…":
        is_aside = after.startswith("(") and wordings.LINK.match(after, 1)
        return not (ABBREVIATION.search(before[-8:]) or is_aside)
    if mark[0] == " " and after[:1].isupper() and before[-2:-1] not in string.ascii_lowercase:
        # A link at the end of a line often has no full stop.
        ends = (link.end() for link in wordings.LINK.finditer(before + after))
        if any(0 <= len(before) - each <= 2 for each in ends):
            return True
    if (
        mark[0] == " "
        and after[:1].isupper()
        and not re.match(r"If|On|Odd|Even|Heads|Tails", after)
    ):
        return False
    if mark[0] == ";" and wordings.LINK.search(before):
        return True
    if not (wordings.OUTCOME.match(after) or (wordings.OTHERWISE.match(after) and mark[0] != " ")):
        return False
    # Not within a list of results, or before the number that a link or a die ends with.
    if wordings.OUTCOME.fullmatch(before) and after[:1].isdigit() and mark[0] != ":":
        return False
    if mark[0] == " " and after[0].isdigit():
        is_marked = re.match(rf"[0-9]+(?:{wordings.DASH}[0-9]+)?\) ", after)
        if is_marked and text[start:end].count("(") == 0:
            return not wordings.AWAITS_NUMBER.search(before[-20:])
        patterns = (wordings.ROLL, wordings.LINK, wordings.END_MARK)
        found = (match for pattern in patterns for match in pattern.finditer(before))
        return any(not has_words(before[match.end() :]) for match in found)
    opening = wordings.OUTCOME.match(text, start + text[start : start + 1].isspace())
    return opening is None or opening.end() <= mark.start()


def _nested(pieces: list[Piece], level: int) -> list[Piece]:
    """Rows that are indented under a row, or that answer its roll, belong to it."""
    done: list[Piece] = []
    index = 0
    while index < len(pieces):
        piece = pieces[index]
        done.append(piece)
        index += 1
        if isinstance(piece, Row) and level < MOST_LEVELS:
            end = _children_end(piece, pieces, index)
            piece.pieces += _nested(pieces[index:end], level + 1)
            index = end
    return done


def _children_end(parent: Row, pieces: list[Piece], start: int) -> int:
    last = parent.pieces[-1] if parent.pieces else None
    roll = wordings.ROLL.search(last.text) if isinstance(last, Sentence) else None
    if roll is None:
        return start
    dice = wordings.dice_of(roll)
    missing = set(dice.results)
    end = start
    while end < len(pieces) and isinstance(row := pieces[end], Row):
        results = wordings.results_of(row.results, dice)
        is_next = bool(missing) and any(each.holds(min(missing)) for each in results)
        if not is_next and (row.indent or 0) <= (parent.indent or 0):
            break
        missing = {n for n in missing if not any(each.holds(n) for each in results)}
        end += 1
    return end
