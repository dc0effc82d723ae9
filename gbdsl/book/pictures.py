"""Read the book's pictures, each file once."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from gbdsl.book.document import Image
from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError, Span, error
from gbdsl.extras import require
from gbdsl.syntax import tree

SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": ("png", "image/png"),
    b"\xff\xd8\xff": ("jpg", "image/jpeg"),
    b"GIF87a": ("gif", "image/gif"),
    b"GIF89a": ("gif", "image/gif"),
}


class Pictures:
    def __init__(self, model: Model) -> None:
        self._paths = model.source.attachments
        self.read: dict[Path, Image] = {}

    def named_by(self, node: tree.Node, description: str) -> Image:
        path = self._paths[id(node)]
        if path not in self.read:
            data = _contents(path, node.span)
            suffix, media_type = _format(data, path, node.span)
            name = f"picture-{len(self.read) + 1}.{suffix}"
            self.read[path] = Image(name, media_type, data, description, node.span)
        return replace(self.read[path], description=description)


def bad_picture(span: Span, message: str) -> GameError:
    hint = "Open it in a drawing program, and save it again as a PNG, JPEG, GIF or SVG file."
    return GameError(error("bad-picture", span, message, hint))


def as_bitmap(image: Image) -> bytes:
    """The picture itself, or an SVG drawing as a PNG file that is fine enough to print."""
    if image.media_type != "image/svg+xml":
        return image.data
    require("typst", "typst", "To put an SVG picture into a Word file", image.span)
    import typst

    page = (
        "#set page(width: auto, height: auto, margin: 0pt, fill: none)\n"
        '#let drawing = image.with(bytes(sys.inputs.svg), format: "svg")\n'
        "#context { let (width, height) = measure(drawing())\n"
        "  drawing(width: 15cm * (width / calc.max(width, height))) }"
    )
    try:
        drawn = typst.compile(
            page.encode(),
            format="png",
            ppi=300,
            ignore_system_fonts=True,
            sys_inputs={"svg": ElementTree.canonicalize(image.data)},
        )
    except typst.TypstError as fault:
        raise bad_picture(image.span, f"I cannot draw this picture: {fault.message}.") from None
    assert isinstance(drawn, bytes)
    return drawn


def _contents(path: Path, span: Span) -> bytes:
    try:
        return path.read_bytes()
    except OSError as fault:
        raise bad_picture(span, f"I cannot read `{path.name}`: {fault.strerror}.") from None


def _format(data: bytes, path: Path, span: Span) -> tuple[str, str]:
    """Judged by the contents, since a file's name often lies."""
    for signature, found in SIGNATURES.items():
        if data.startswith(signature):
            return found
    try:
        if ElementTree.fromstring(data).tag == "{http://www.w3.org/2000/svg}svg":
            return "svg", "image/svg+xml"
    except (ElementTree.ParseError, ValueError, LookupError):
        pass
    raise bad_picture(span, f"`{path.name}` is not a picture that I can read.")
