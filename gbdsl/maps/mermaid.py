"""A map as a Mermaid flowchart, which many wikis and code hosts draw by themselves."""

from collections.abc import Iterable

from gbdsl.maps.sketch import ARROW_COLOURS, LOOKS, Box, Sketch


def as_mermaid(sketch: Sketch) -> str:
    names = {key: f"n{number}" for number, key in enumerate(sketch.boxes)}
    members: dict[str | None, list[str]] = {None: []}
    for box in sketch.boxes.values():
        members.setdefault(box.chapter, []).append(_box(names[box.key], box))

    lines = members[None]
    for number, (file, heading) in enumerate(sketch.chapters.items()):
        lines.append(f"subgraph c{number}[{_quoted([heading])}]")
        lines += [f"  {line}" for line in members[file]]
        lines.append("end")

    for arrow in sketch.arrows:
        label = f"|{_quoted(arrow.lines)}|" if arrow.lines else ""
        lines.append(f"{names[arrow.source]} -->{label} {names[arrow.target]}")

    for kind, colour in ARROW_COLOURS.items():
        numbers = [str(n) for n, arrow in enumerate(sketch.arrows) if arrow.kind == kind]
        if numbers:
            lines.append(f"linkStyle {','.join(numbers)} stroke:{colour}")

    # The suffix is there because `end` is one of Mermaid's own words.
    for name in dict.fromkeys(box.look for box in sketch.boxes.values()):
        look = LOOKS[name]
        dashes = ",stroke-dasharray:4 3" if look.dashed else ""
        lines.append(
            f"classDef {name}Box fill:{look.fill},stroke:{look.line},color:{look.ink}{dashes}"
        )
    return "flowchart TD\n  %% Made by gbdsl\n" + "".join(f"  {line}\n" for line in lines)


def _box(name: str, box: Box) -> str:
    label = _quoted([*box.lines, f"({box.note})"] if box.note else box.lines)
    shape = f"{{{{{label}}}}}" if box.is_ending else f"({label})"
    return f"{name}{shape}:::{box.look}Box"


def _quoted(lines: Iterable[str]) -> str:
    return '"' + "<br/>".join("".join(map(_character, line)) for line in lines) + '"'


def _character(character: str) -> str:
    """Mermaid reads HTML, Markdown and its own directives even between quotes."""
    plain = character.isalnum() or character in " ,'?!/=·›–…"
    return character if plain else f"#{ord(character)};"
