"""The start of a variant: it plays like its base, and shows what can be changed in it."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from textwrap import dedent, indent, wrap

from gbdsl.check.model import Model
from gbdsl.diagnostics import GameError, Line, Span, error
from gbdsl.sources.bundled import bundled_folder
from gbdsl.sources.decode import decode
from gbdsl.sources.variants import word_of
from gbdsl.starters import headings
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree
from gbdsl.syntax.layout import split_lines

MOST_NAMES = 30
ADVICE = "## To use an example below, take away the # in front of each of its lines."


def variant_starter(base: Model, file: Path, title: str) -> str:
    """The text for `file`, a variant of `base`."""
    parts = [f"extends {_reference(base, file)}\n{headings(title)}", _contents(base), ADVICE]
    for purpose, lines in _examples(base):
        parts.append("\n".join([f"## {purpose}", *(f"#{line}" for line in lines)]))
    return "\n\n".join(parts) + "\n"


def _reference(base: Model, file: Path) -> str:
    path = base.source.files[base.source.file]
    folder = file.resolve().parent
    if path.is_relative_to(folder):
        return f'"{path.relative_to(folder).as_posix()}"'
    if path.parent == bundled_folder().resolve():
        return path.stem

    message = f"A variant can only read files in or below its folder, and {path.name} is elsewhere."
    hint = f"Put the variant beside its game: `{Path(base.source.file).with_name(file.name)}`."
    raise GameError(error("outside-folder", Span.of_file(str(file)), message, hint))


def _contents(base: Model) -> str:
    """What the base has to build on."""
    lines = [f"What {base.title} has:"]
    for word in ("menu", "rule", "table", "stage"):
        names = [each.name.written for each in _routines(base) if word_of(each) == word]
        if names:
            shown = ", ".join(names[:MOST_NAMES]) + (", and more" if names[MOST_NAMES:] else "")
            lines += wrap(f"{word}s: {shown}", 90, initial_indent="- ", subsequent_indent="  ")
    return "\n".join(f"## {line}" for line in lines)


def _examples(base: Model) -> Iterator[tuple[str, list[str]]]:
    """Each example's purpose, with its lines."""
    options = [each for each in base.names.values() if isinstance(each, decl.GameOption)]
    if options:
        yield "Change an option.", [f"override {_declaring(each)}" for each in options]

    routines = _routines(base)
    rules = [each for each in routines if word_of(each) == "rule" and _comes_back(each)]
    hook = f"after rule {rules[0].name.written}" if rules else f"before stage {base.start}"
    yield "Add to it without copying it: a hook.", [f"{hook}:", '  say "The crowd cheers."']

    menus = [(owner, choice) for owner in routines if (choice := _only_choice(owner))]
    if menus:
        owner, choice = max(menus, key=lambda menu: len(menu[1].options))
        option = choice.options[0]
        edits = [*_changed(option, base), 'add "Give up": lose gave_up']
        heading = f"change {word_of(owner)} {owner.name.written}:"
        what = "move" if option.command else "option"
        yield f"Change one {what}, and add another.", [heading, *(f"  {e}" for e in edits)]


def _only_choice(owner: decl.Rule | decl.Stage) -> nodes.Choose | None:
    choices = [node for node in tree.walk(owner) if isinstance(node, nodes.Choose)]
    return choices[0] if len(choices) == 1 else None


def _routines(base: Model) -> list[decl.Rule | decl.Stage]:
    declared = base.source.declarations
    rules = [each for each in declared if isinstance(each, decl.Rule)]
    return [*rules, *base.stages.values()]


def _comes_back(rule: decl.Rule | decl.Stage) -> bool:
    return not any(isinstance(node, nodes.GoTo | nodes.Ending) for node in tree.walk(rule))


def _declaring(option: decl.GameOption) -> str:
    """The option's declaration, on one line."""
    line = option.span.text.removesuffix(":")
    if option.values and option.values[0].span.line != option.span.line:
        line += " " + ", ".join(value.span.text for value in option.values)
    return line


def _changed(option: nodes.Option, base: Model) -> list[str]:
    """The option with one line more, so that the variant still plays like its base."""
    line, start, end = option.span
    remark = '  say "A bold choice."'
    if option.body and option.body[0].span.source is not line:
        return [f"override {option.span.text}", remark, *_block_under(line, base)]
    first = option.body[0].span.start if option.body else end
    head = line.text[start:first].rstrip().rstrip(":：")
    rest_of_line = [f"  {line.text[first:end]}"] if option.body else []
    return [f"override {head}:", remark, *rest_of_line]


def _block_under(head: Line, base: Model) -> list[str]:
    """The lines that are indented under a line of the base."""
    text = decode(base.source.files[head.file].read_bytes(), head.file)
    depth = len(head.text) - len(head.text.lstrip())
    lines = split_lines(text)[head.number :]
    below = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    block = takewhile(lambda line: line[: depth + 1].isspace(), below)
    return indent(dedent("\n".join(block)), "  ").split("\n")
