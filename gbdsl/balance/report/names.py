"""What the report calls stages, menus and options: always the author's words, and always whole."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple, assert_never

from gbdsl.analysis.ir.blocks import Calls, Choose
from gbdsl.analysis.results import Place
from gbdsl.check.model import Model
from gbdsl.check.numbers import is_gamebook, section_numbers
from gbdsl.diagnostics import Span
from gbdsl.program import core
from gbdsl.runtime.values import write_value
from gbdsl.syntax import nodes, tree

# Stands for a value that only play can tell.
UNKNOWN = "\0"
UNKNOWN_ASIDE = re.compile(rf"\s*\([^()]*{UNKNOWN}[^()]*\)")


class OptionName(NamedTuple):
    """One option of the source, which may stand at several places in the core."""

    label: str
    site: Span


class Names:
    def __init__(self, model: Model, program: core.Program) -> None:
        self.model, self.program = model, program
        self.sections = section_numbers(model) if is_gamebook(model) else {}
        self._titles = {
            key: self._written(stage.label.parts) if stage.label else ""
            for key, stage in model.stages.items()
        }
        self._title_counts = Counter(self._titles.values())
        self._options: dict[core.Choose, list[OptionName]] = {}

    def key(self, stage: str) -> str:
        """The author's stage of which this stage of the core is a part."""
        return self.program.stages[stage].resumes or stage

    def stage(self, stage: str) -> str:
        key = self.key(stage)
        title, section = self._titles[key], self.sections.get(key)
        name = self.model.stages[key].name.written.replace("_", " ")
        if section is None:
            return title if title and self._title_counts[title] == 1 else name
        if not title and name == section:
            return f"section {section}"
        return f"{title or name} (section {section})"

    def stage_json(self, stage: str) -> dict[str, str | None]:
        key = self.key(stage)
        return {"stage": key, "title": self._titles[key] or None, "section": self.sections.get(key)}

    def fight(self, calls: Calls) -> str:
        """The monster that these calls are about, if there is one."""
        return next(filter(None, (self.program.rules[call.routine].monster for call in calls)), "")

    def rule(self, calls: Calls) -> str:
        """The title of the outermost rule that has one."""
        return next(filter(None, (self.program.rules[call.routine].label for call in calls)), "")

    def menu(self, choose: core.Choose) -> str:
        """By its own title, or else by the stage or rule in which it is written."""
        titles = [offer.menu for offer in choose.offers if offer.menu and not offer.anytime]
        model, site = self.model, choose.site
        above = [
            each
            for each in (*model.stages.values(), *model.tables.values(), *model.names.values())
            if each.span.file == site.file and each.span.line <= site.line
        ]
        if titles or not above:
            return " / ".join(dict.fromkeys(titles)) or place_name(Place.of(site))
        holder = max(above, key=lambda each: each.span.line)
        key = holder.name.key
        return self.stage(key) if model.stages.get(key) is holder else model.label(holder)

    def options(self, menu: Choose) -> list[OptionName]:
        """One for each offer. A move is one option, whoever it is aimed at."""
        choose = menu.statement
        if choose not in self._options:
            names = [
                OptionName(self._label(each), each.site or choose.site) for each in choose.offers
            ]
            alike: Counter[OptionName] = Counter()
            repeated = {name for name, count in Counter(names).items() if count > 1}
            for index, (name, offer) in enumerate(zip(names, choose.offers, strict=True)):
                if name in repeated and offer.number is not None:
                    names[index] = name._replace(label=f"{name.label} (lowest + {alike[name]})")
                    alike[name] += 1
            self._options[choose] = names
        return self._options[choose]

    def value(self, variable: core.Variable, number: int) -> str:
        if variable.kind == "named":
            return self.program.value_labels[number]
        return write_value(variable.kind, self.program.values, number)

    def _label(self, offer: core.Offer) -> str:
        filled = self._filled(offer.label)
        source = self._sources.get(offer.site) if offer.site else None
        if source is not None and (UNKNOWN in filled or offer.target is not None):
            fixed = {}
            if isinstance(source.target, nodes.Name) and isinstance(offer.number, core.Constant):
                fixed[source.target.key] = str(offer.number.value)
            elif isinstance(source.target, nodes.Name) and offer.thing is not None:
                fixed[source.target.key] = self.model.label(self.model.names[offer.thing])
            filled = self._written(source.label.parts, fixed)
        filled = UNKNOWN_ASIDE.sub("", filled).replace(UNKNOWN, "[number]")
        # Emphasis is marked with control characters.
        return "".join(letter for letter in filled if letter >= " ") or "any other answer"

    def _filled(self, text: core.Text) -> str:
        return "".join(map(self._piece, text))

    def _piece(self, piece: str | core.Show | core.TextIf | core.OneOf) -> str:
        match piece:
            case str():
                return piece
            case core.Show(core.Constant(number), "named"):
                return self.program.value_labels[number]
            case core.Show(core.Constant(number), kind):
                return write_value(kind, self.program.values, number)
            case core.Show(value, kind):
                if kind != "player":
                    return UNKNOWN
                is_own = isinstance(value, core.Read) and value.variable is self.program.turn
                return "the player" if is_own else "the foe"
            case core.TextIf(_, then, otherwise):
                return " / ".join(filter(None, map(self._filled, (then, otherwise))))
            case core.OneOf(texts):
                return self._filled(texts[0])
            case _:
                assert_never(piece)

    def _written(self, parts: Sequence[nodes.TextPart], fixed: dict[str, str] | None = None) -> str:
        """What play fills in is named, in square brackets."""
        return "".join(self._part(part, fixed or {}) for part in parts)

    def _part(self, part: nodes.TextPart, fixed: dict[str, str]) -> str:
        match part:
            case str():
                return part
            case nodes.Emphasis(parts=parts):
                return self._written(parts, fixed)
            case nodes.Shown(value=value):
                return self._shown(value, fixed)
            case nodes.TextIf(then=then, otherwise=otherwise):
                ways = (self._written(each, fixed).strip() for each in (then, otherwise))
                return " / ".join(filter(None, ways))
            case nodes.OneOf(texts=texts):
                return self._written(texts[0].parts, fixed)
            case nodes.Counted(value=value, many=many):
                return f"{self._shown(value, fixed)} {self._written(many.parts, fixed).strip()}"
            case _:
                assert_never(part)

    def _shown(self, value: nodes.Expr, fixed: dict[str, str]) -> str:
        if isinstance(value, nodes.You | nodes.Foe):
            return "the player" if isinstance(value, nodes.You) else "the foe"
        if isinstance(value, nodes.Name) and value.key in fixed:
            return fixed[value.key]
        return f"[{value.span.text.replace('_', ' ')}]"

    @cached_property
    def _sources(self) -> dict[Span, nodes.Option]:
        everything = tree.walk(*self.model.source.declarations)
        return {each.span: each for each in everything if isinstance(each, nodes.Option)}


def place_name(place: Place) -> str:
    return f"{PurePath(place.file).name}:{place.line}"


def quoted(words: str) -> str:
    return f"“{words}”"


def capital(words: str) -> str:
    """A seat keeps its small letter."""
    return words if re.match(r"p[0-9]", words) else words[:1].upper() + words[1:]
