"""The ways in which a story's passages are stored: Twee 3, Twine 2 HTML and Twine 2 JSON."""

import html
import json
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any

from gbdsl.importers.book import Place, Remark
from gbdsl.importers.source import Source, refusal
from gbdsl.importers.text import printable

HEADER = re.compile(
    r"::\s*(?P<name>(?:\\.|[^\\\[{])*)(?:\[(?P<tags>(?:\\.|[^\\\]])*)\])?\s*(?P<rest>.*)"
)
# Notes may stand above the first passage of a file that has one of these.
TWEE_SIGNS = re.compile(r"(?m)^::\s*(?:StoryTitle|StoryData|Start)\b|\[\[|<<\w|\(\w[\w-]*:")
JSON_TEXT = re.compile(r'"text"\s*:\s*("(?:\\.|[^"\\])*")')


@dataclass(eq=False)
class Passage:
    name: str
    tags: list[str]
    text: str
    header: Place
    # Where its text starts.
    place: Place
    # In JSON all of its text is on that line of the file.
    is_on_one_line: bool = False


@dataclass
class Story:
    title: str = ""
    format: str = ""
    start: str | None = None
    passages: list[Passage] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def is_twine(source: Source) -> bool:
    return _is_json(source) or _is_twee(source) or _is_html(source)


def _is_json(source: Source) -> bool:
    return re.match(r'(?s)\s*\{\s*(?=").*"passages"\s*:\s*\[', source.text) is not None


def _is_html(source: Source) -> bool:
    return re.search(r"(?i)<tw-(?:story|passage)data[\s>]", source.text) is not None


def _is_twee(source: Source) -> bool:
    filled = [line for line in source.lines if line]
    if filled[0].lstrip().startswith("<") and _is_html(source):
        return False
    headers = [line for line in filled if re.match(r"::\s*[^\s:]", line)]
    return bool(headers) and (headers[0] == filled[0] or bool(TWEE_SIGNS.search(source.text)))


def read_story(sources: list[Source]) -> Story:
    """Raises GameError."""
    story = Story()
    for source in sources:
        if _is_json(source):
            _read_json(source, story)
        elif _is_twee(source):
            _read_twee(source, story)
        else:
            _HtmlReader(source.file, story).read(source.text)
    return story


def _read_twee(source: Source, story: Story) -> None:
    starts = [index for index, line in enumerate(source.lines) if line.startswith("::")]
    if before := "\n".join(source.lines[: starts[0]]).strip():
        message = "text before the first passage"
        story.remarks.append(Remark(Place(source.file, 1), "untranslated", message, before))

    for start, end in zip(starts, [*starts[1:], len(source.lines)], strict=True):
        header = HEADER.fullmatch(source.lines[start])
        assert header is not None
        name = _unescaped(header["name"].strip())
        place = Place(source.file, start + 1)
        # Twee2 puts a position in angle brackets after the name.
        name = re.sub(r"\s*<[0-9.-]+,[0-9.-]+>$", "", name)
        if header["rest"] and _json(header["rest"]) is None:
            message = "the end of this passage's header is not valid"
            story.remarks.append(Remark(place, "untranslated", message, header["rest"]))

        text = "\n".join(source.lines[start + 1 : end]).rstrip()
        text = re.sub(r"(?m)^\\:\\?:", "::", text)
        tags = _unescaped(header["tags"] or "").split()
        if name == "StoryTitle":
            story.title = text.strip()
        elif name == "StoryData":
            _read_data(text, place, story)
        else:
            story.passages.append(Passage(name, tags, text, place, Place(source.file, start + 2)))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _json(text: str) -> dict[str, Any] | None:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def _read_data(text: str, place: Place, story: Story) -> None:
    data = _json(text)
    if data is None:
        story.remarks.append(Remark(place, "untranslated", "StoryData is not valid JSON", text))
        data = dict(re.findall(r'"(start|format)"\s*:\s*"([^"\\]*)"', text))
    story.start = _field(data, "start").strip() or story.start
    story.format = _field(data, "format") or story.format


def _field(data: dict[str, Any], key: str) -> str:
    value = data.get(key)
    return printable(value.replace("\r\n", "\n")) if isinstance(value, str) else ""


def _read_json(source: Source, story: Story) -> None:
    top = Place(source.file, 1)
    hint = "Export the story from Twine again."
    try:
        data = json.loads(source.text)
    except (ValueError, RecursionError) as fault:
        place = Place(source.file, getattr(fault, "lineno", 1))
        raise refusal("not-a-book", place, "This JSON is damaged or cut short.", hint) from None

    passages = data.get("passages")
    if not isinstance(passages, list) or not all(
        isinstance(each, dict) and _field(each, "name") and isinstance(each.get("text"), str)
        for each in passages
    ):
        raise refusal("not-a-book", top, "Each passage needs a `name` and a `text`.", hint)
    _name_story(story, _field(data, "name"), top)
    story.format, story.start = _field(data, "format"), _field(data, "start").strip() or None

    # The parser tells no positions, so each text is looked for among the lines.
    lines: dict[str, list[int]] = {}
    for number, line in enumerate(source.lines, 1):
        for written in JSON_TEXT.findall(line):
            lines.setdefault(json.loads(written), []).append(number)

    for each in passages:
        place = Place(source.file, (lines.get(each["text"]) or [1]).pop(0))
        name, given = _field(each, "name").strip(), each.get("tags")
        tags = " ".join(map(str, given)) if isinstance(given, list) else _field(each, "tags")
        text = _field(each, "text")
        story.passages.append(Passage(name, printable(tags).split(), text, place, place, True))
        if "startnode" in data and str(each.get("pid")) == str(data["startnode"]):
            story.start = name
    for key, tag in [("script", "script"), ("style", "stylesheet")]:
        story.passages.append(Passage(f"Story {tag}", [tag], _field(data, key), top, top, True))


def _name_story(story: Story, title: str, place: Place, is_second: bool = False) -> None:
    if is_second or story.title not in ("", title):
        hint = "In Twine, publish each story to a file of its own, and import them singly."
        raise refusal("not-a-book", place, f"There is a second story here, `{title}`.", hint)
    story.title = title


class _TagReader(HTMLParser):
    """Keeps the attributes of the last tag that it has read."""

    def __init__(self) -> None:
        super().__init__()
        self.given: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.given = {name: printable(value or "") for name, value in attrs}

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Older Pythons fail an assertion on `<![x]>`, which a browser takes for a comment."""
        return self.parse_bogus_comment(i)


def attributes_of(tag: str) -> dict[str, str]:
    reader = _TagReader()
    reader.feed(tag)
    return reader.given


class _HtmlReader(_TagReader):
    # A passage that was edited by hand may hold a bare `<`.
    CDATA_CONTENT_ELEMENTS = ("script", "style", "tw-passagedata")  # type: ignore[misc]

    def __init__(self, file: str, story: Story) -> None:
        super().__init__()
        self.file = file
        self.story = story
        self.has_story = False
        self.start_id: str | None = None
        # The passage whose text is being read.
        self.open: Passage | None = None

    def read(self, text: str) -> None:
        self.feed(text)
        if self.open:
            message = "the file stops within this passage"
            self.story.remarks.append(Remark(self.open.place, "notice", message))
            self.handle_data(self.rawdata)
            self.handle_endtag("tw-passagedata")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        super().handle_starttag(tag, attrs)
        given = self.given
        place = Place(self.file, self.getpos()[0] + (self.get_starttag_text() or "").count("\n"))
        name = given.get("name", "").strip()

        if tag == "tw-storydata":
            _name_story(self.story, name, place, is_second=self.has_story)
            self.story.format, self.start_id = given.get("format", ""), given.get("startnode")
            self.has_story = True
        elif tag == "tw-passagedata":
            self.open = Passage(name, given.get("tags", "").split(), "", place, place)
            if self.start_id is not None and given.get("pid") == self.start_id:
                self.story.start = name
        elif tag in ("script", "style") and given.get("type", "").startswith("text/twine-"):
            kind = "script" if tag == "script" else "stylesheet"
            self.open = Passage(f"Story {kind}", [kind], "", place, place)

    def handle_data(self, data: str) -> None:
        if self.open:
            self.open.text += data

    def handle_endtag(self, tag: str) -> None:
        if self.open:
            if tag == "tw-passagedata":
                self.open.text = printable(html.unescape(self.open.text))
            self.story.passages.append(self.open)
            self.open = None
