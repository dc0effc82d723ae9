"""The look of the Word file: its page, and a named style for each kind of text."""

from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from gbdsl.book.formats.paper import Paper

FONT = "Georgia"
ACCENT = RGBColor(0x7D, 0x24, 0x17)
CENTRED = {"alignment": WD_ALIGN_PARAGRAPH.CENTER}
LEADING = {"keep_with_next": True}


def _spaced(before: int, after: int) -> dict[str, Any]:
    return {"space_before": Pt(before), "space_after": Pt(after)}


# Each style's settings for its letters, and for its paragraph.
PARAGRAPH_STYLES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "Normal": ({"size": Pt(10)}, {**_spaced(0, 6), "line_spacing": 1.1, "widow_control": True}),
    "Title": ({"size": Pt(28), "color": ACCENT}, {**_spaced(70, 14), **CENTRED}),
    "Subtitle": ({"size": Pt(13), "italic": True}, {**_spaced(0, 20), **CENTRED}),
    "Author": ({"size": Pt(13), "small_caps": True}, {**_spaced(20, 0), **CENTRED}),
    "Heading 1": ({"size": Pt(16), "color": ACCENT}, {**_spaced(22, 10), **CENTRED, **LEADING}),
    "Heading 2": ({"size": Pt(11.5), "bold": True}, {**_spaced(14, 5), **LEADING}),
    "Section Number": (
        {"size": Pt(14), "bold": True, "color": ACCENT},
        {**_spaced(16, 6), **CENTRED, **LEADING},
    ),
    "Section Title": ({"italic": True}, {**CENTRED, **LEADING}),
    "Contents Heading": ({"size": Pt(16), "color": ACCENT}, {**_spaced(22, 10), **CENTRED}),
    "toc 1": ({}, _spaced(6, 2)),
    "toc 2": ({}, {**_spaced(0, 2), "left_indent": Mm(5)}),
    "Story": ({}, {}),
    "Rule": ({}, {}),
    "Lead-in": ({}, {**_spaced(0, 3), **LEADING}),
    "Case": ({}, {**_spaced(0, 3), "left_indent": Mm(4)}),
    "Stat Block": ({}, {**_spaced(6, 6), **CENTRED, **LEADING}),
    "Picture": ({}, {**_spaced(6, 10), **CENTRED}),
    "Table Text": ({"size": Pt(9)}, _spaced(2, 2)),
    "Table Heading": ({"size": Pt(9), "bold": True}, {**_spaced(2, 2), **LEADING}),
    "After Table": ({"size": Pt(4)}, _spaced(0, 2)),
    "List Bullet": ({}, _spaced(0, 3)),
    "List Number": ({}, {}),
    "Header": ({"size": Pt(8.5), "small_caps": True}, CENTRED),
    "Footer": ({"size": Pt(8.5)}, CENTRED),
}
CHARACTER_STYLES: dict[str, dict[str, Any]] = {
    "Emphasis": {"italic": True},
    "Strong": {"bold": True},
    "Strong Emphasis": {"bold": True, "italic": True},
    "Hyperlink": {"color": ACCENT},
}


def element(tag: str, **attributes: object) -> Any:
    """An element of WordprocessingML, for what python-docx has no call."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})


def set_styles(document: Document, language: str) -> None:
    for name, (letters, layout) in PARAGRAPH_STYLES.items():
        style = _fresh_style(document, name, WD_STYLE_TYPE.PARAGRAPH, letters)
        if name != "Normal":
            style.base_style = document.styles["Normal"]
        if name == "Stat Block":
            style.element.get_or_add_pPr().append(shading())
        for setting, value in layout.items():
            setattr(style.paragraph_format, setting, value)
    for name, letters in CHARACTER_STYLES.items():
        _fresh_style(document, name, WD_STYLE_TYPE.CHARACTER, letters)

    # These make the headings and sections show in Word's navigation pane.
    for name, level in (("Heading 1", 0), ("Heading 2", 1), ("Section Number", 1)):
        document.styles[name].element.get_or_add_pPr().append(element("outlineLvl", val=level))

    normal = document.styles["Normal"]
    normal.font.name = FONT
    languages = element("lang", val=language, eastAsia=language, bidi=language)
    normal.element.get_or_add_rPr().append(languages)


def shading() -> Any:
    return element("shd", val="clear", color="auto", fill="EEEEEE")


def _fresh_style(
    document: Document, name: str, kind: WD_STYLE_TYPE, letters: dict[str, Any]
) -> Any:
    """Word's own style of that name, if there is one, without the look that it came with."""
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, kind)
    for inherited in style.element.xpath("w:pPr | w:rPr"):
        style.element.remove(inherited)
    style.hidden, style.quick_style = False, True

    for setting, value in letters.items():
        if setting == "color":
            style.font.color.rgb = value
        else:
            setattr(style.font, setting, value)
    # Arabic and Hebrew letters have settings of their own.
    style.font.cs_bold, style.font.cs_italic = letters.get("bold"), letters.get("italic")
    if "size" in letters:
        style.element.rPr.sz.addnext(element("szCs", val=round(letters["size"].pt * 2)))
    return style


def set_page(document: Document, paper: Paper) -> None:
    page = document.sections[0]
    page.page_width, page.page_height = Mm(paper.width), Mm(paper.height)
    page.left_margin, page.right_margin = Mm(paper.inside), Mm(paper.outside)
    page.top_margin, page.bottom_margin = Mm(paper.top), Mm(paper.bottom)
    page.header_distance = page.footer_distance = Mm(10)

    settings = document.settings.element
    settings.find(qn("w:zoom")).addnext(element("mirrorMargins"))
    # Without this, Word opens the file in the compatibility mode of an older version.
    for setting in settings.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")
