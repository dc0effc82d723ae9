"""The book as an EPUB 3 file. The same book always gives the same bytes."""

import uuid
from dataclasses import dataclass

from gbdsl.book.document import Book, Chapter, Section
from gbdsl.book.formats.archive import zip_archive
from gbdsl.book.formats.templating import environment

# An e-reader loads a whole file to follow a link, so a long chapter is cut into several.
SECTIONS_IN_A_FILE = 25


@dataclass(frozen=True)
class Page:
    name: str
    chapter: Chapter
    sections: list[Section]
    opens_chapter: bool


def epub(book: Book) -> bytes:
    pages = _pages(book)
    homes = {section.anchor: page.name for page in pages for section in page.sections}
    homes |= {page.chapter.anchor: page.name for page in pages if page.opens_chapter}
    templates = environment(lambda anchor: f"{homes[anchor]}#{anchor}", lambda image: image.name)

    def filled(template: str, **more: object) -> bytes:
        return templates.get_template(template).render(book=book, **more).encode()

    # Readers know a book by this, so it stays the same from one edition to the next.
    identifier = uuid.uuid5(uuid.NAMESPACE_URL, f"gbdsl:{book.author}:{book.title}").urn
    files = {
        "mimetype": b"application/epub+zip",
        "META-INF/container.xml": filled("container.xml"),
        "book/package.opf": filled("package.opf", pages=pages, identifier=identifier),
        "book/book.css": filled("book.css"),
        "book/title.xhtml": filled("page.xhtml", page="title"),
        "book/contents.xhtml": filled("page.xhtml", page="contents"),
    }
    files |= {f"book/{page.name}": filled("page.xhtml", page=page) for page in pages}
    files |= {f"book/{image.name}": image.data for image in book.images}
    return zip_archive(files)


def _pages(book: Book) -> list[Page]:
    pages: list[Page] = []
    for chapter in book.chapters:
        for first in range(0, len(chapter.sections) or 1, SECTIONS_IN_A_FILE):
            sections = chapter.sections[first : first + SECTIONS_IN_A_FILE]
            pages.append(Page(f"page-{len(pages) + 1}.xhtml", chapter, sections, first == 0))
    return pages
