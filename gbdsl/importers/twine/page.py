"""Gather a passage's text into paragraphs, between the steps that break it up."""

import re
from dataclasses import dataclass, field

from gbdsl.importers.book import Prose, Remark, Step
from gbdsl.importers.markdown import is_rule
from gbdsl.importers.text import (
    CODE,
    EM,
    STRONG,
    as_gb,
    from_markdown,
    has_words,
    plain,
    squeezed,
)

# Around the words of a link, until it is known whether they are part of a sentence.
LINK = "\x04"
LONGEST_INLINE = 80
LAST_LINK = re.compile(rf"(?<=[.!?])(?:\s+{LINK}[^{LINK}]*{LINK})+\s*$")
STYLE_MARK = re.compile(r"[*_\\&]|//|''")
ITALIC = re.compile(r"(?<![:\\/])//(?=\S)([^\n]{1,600}?)(?<![:\\])//")
BOLD = re.compile(r"''(?=\S)([^\n]{1,600}?)''")


@dataclass
class Page:
    steps: list[Step] = field(default_factory=list)
    # The text since the last step, and what must come before it.
    parts: list[str] = field(default_factory=list)
    before: list[Step] = field(default_factory=list)
    is_mid_line: bool = False

    def write(self, text: str) -> None:
        if "\n\n" in text and self.before:
            head, _, text = text.partition("\n\n")
            self.parts.append(head)
            self.flush()
            self.is_mid_line = False
        self.parts.append(text)
        _, broken, last = text.rpartition("\n\n")
        self.is_mid_line = bool(last.strip()) or (self.is_mid_line and not broken)

    def write_link(self, label: str) -> None:
        self.write(LINK + label + LINK)

    def add(self, step: Step) -> None:
        if isinstance(step, Remark):
            self.remark(step)
        else:
            self.flush()
            self.steps.append(step)

    def add_before(self, step: Step) -> None:
        """Above the present paragraph, which is not broken for it."""
        head, broken, last = "".join(self.parts).rpartition("\n\n")
        if broken:
            self.parts = [head]
            self.flush()
            self.parts = [last]
        self.before.append(step)

    def remark(self, remark: Remark) -> None:
        if remark not in self.before[-1:]:
            self.add_before(remark)

    def remarks(self) -> list[Remark]:
        return [step for step in [*self.steps, *self.before] if isinstance(step, Remark)]

    def flush(self) -> None:
        self.steps += self.before
        paragraphs = [
            text for each in re.split(r"\n\s*\n", "".join(self.parts)) if (text := _paragraph(each))
        ]
        if paragraphs:
            self.steps.append(Prose(paragraphs))
        self.parts, self.before = [], []

    def finished(self) -> list[Step]:
        self.flush()
        return self.steps

    def as_label(self) -> str:
        return squeezed(_styled("".join(self.parts)))


def _paragraph(text: str) -> str:
    """Links that stand by themselves are told by the choice alone."""
    if not text.strip():
        return ""
    lines = [line for line in text.split("\n") if not is_rule(line)]
    text = " ".join(line for line in lines if not _is_only_links(line))
    while found := LAST_LINK.search(text, max(0, len(text) - 300)):
        text = text[: found.start()]
    text = re.sub(r"^\s*\*+ ", "- ", text)
    text = squeezed(_styled(re.sub(r"^\s*#+ ", "", text).replace(LINK, "")))
    return text if plain(text).strip() else ""


def _is_only_links(line: str) -> bool:
    if LINK not in line:
        return False
    parts = line.split(LINK)
    rest = re.sub(r"\bor\b|^\W*[0-9]{1,2}\.", "", " ".join(parts[::2]))
    return not has_words(rest)


def _styled(text: str) -> str:
    """Code is set aside, since its stars multiply."""
    if not STYLE_MARK.search(text):
        return text
    parts = text.split(CODE)
    codes = iter(parts[1::2])
    text = BOLD.sub(rf"{STRONG}\1{STRONG}", ITALIC.sub(rf"{EM}\1{EM}", CODE.join(parts[::2])))
    return re.sub(CODE, lambda _: CODE + next(codes, "") + CODE, from_markdown(text))


def shown_value(code: str) -> str:
    return f"{CODE}{{{code}}}{CODE}"


def inline_condition(test: str, texts: list[str | None]) -> str | None:
    """`{if test: this | that}`, where the texts are short."""
    known = [text for text in texts if text is not None and "\n" not in text]
    if len(known) < len(texts) or sum(map(len, known)) > LONGEST_INLINE:
        return None
    parts = " | ".join(as_gb(_styled(text), '|}"') for text in known)
    before, after = " " * known[0][0].isspace(), " " * known[0][-1].isspace()
    return before + shown_value(f"if {test}: {parts}") + after
