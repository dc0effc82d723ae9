"""Read a rendered book back, as its reader would."""

import re
import textwrap
from html.parser import HTMLParser

from helpers import model_of

from gbdsl.book import render_book

BREAKS = {"p", "li", "tr", "h1", "h2", "h3", "div"}


class Page(HTMLParser):
    """The text and the links of each part of an HTML book, by its id."""

    def __init__(self, data):
        super().__init__()
        self.pieces = {"": []}
        self.links = {"": []}
        self.tags = set()
        self.open = [""]
        self.is_first_cell = False
        self.link = None
        self.feed(data.decode().partition("</style>")[2] or data.decode())

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.tags.add(tag)
        if tag == "section":
            assert found["id"] not in self.pieces
            self.open.append(found["id"])
            self.pieces[found["id"]], self.links[found["id"]] = [], []
        elif tag == "a" and "href" in found:
            self.link = found["href"].partition("#")[2]
        elif tag in ("td", "th") and not self.is_first_cell:
            self.handle_data(" | ")
        self.is_first_cell = tag == "tr"

    def handle_endtag(self, tag):
        if tag == "section":
            self.open.pop()
        elif tag == "a":
            self.link = None
        elif tag in BREAKS:
            self.handle_data("\n")

    def handle_data(self, data):
        if self.link is not None:
            self.links[self.open[-1]].append((self.link, data))
        for anchor in self.open:
            self.pieces[anchor].append(data)

    def lines(self, anchor=""):
        text = re.sub("[ \u00a0]+", " ", "".join(self.pieces[anchor]))
        return [line.strip() for line in text.split("\n") if line.strip()]

    def text(self, anchor=""):
        return "\n".join(self.lines(anchor))

    def body(self, anchor):
        """Without the heading."""
        return "\n".join(self.lines(anchor)[1:])


def page_of(text, **more):
    return Page(render_book(model_of(text, **more), "html"))


def printed_with_warnings(model):
    """The book, and the code of each warning that printing it gives."""
    warnings = []
    page = Page(render_book(model, "html", warn=warnings.append))
    return page, [each.code for each in warnings]


def first_section(declarations, statements, language="en"):
    """The paragraphs that some statements come to, in a solo book."""
    body = textwrap.indent(textwrap.dedent(statements).strip(), "  ")
    page = page_of(
        f'game "T"\nlanguage "{language}"\nstart here\n{textwrap.dedent(declarations)}\n'
        f"stage here:\n{body}\n  >\n  > END\n  end done\n"
    )
    lines = page.lines("section-1")
    return lines[1 : lines.index("END")]
