"""Groups of things and of monsters, and the tables of their numbers."""

from collections import Counter
from collections.abc import Container, Sequence

from gbdsl.book import marks
from gbdsl.book.document import Block, Paragraph, text_table
from gbdsl.book.phrasing import names
from gbdsl.book.phrasing.expressions import amount, fixed
from gbdsl.book.phrasing.steps import Clause, Step
from gbdsl.book.phrasing.voice import Voice
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree


def drop_any(statement: nodes.DropAny, voice: Voice) -> list[Step]:
    words = voice.words
    voice.explain("drop_any")
    count = fixed(statement.amount, voice)
    if count is None:
        things = words("any_as_many", count=amount(statement.amount, voice))
    else:
        things = words("any_one" if count == 1 else "any_some", count=voice.grammar.number(count))
    if statement.group is not None:
        things = words("among", things=things, group=amount(statement.group, voice))
    return [Clause(voice.about(names.you(voice), "drop_any", things=things))]


def properties_table(
    things: Sequence[decl.Stat | decl.Hand], voice: Voice, in_full: bool = False
) -> Block:
    """Unless `in_full`, only what rules ask for. A hand stands for its being empty."""
    model, words = voice.model, voice.words
    columns = {
        each.name.key: names.title(each, model)
        for thing in things
        for each in (thing.properties if isinstance(thing, decl.Stat) else thing.empty)
        if in_full or each.name.key in voice.edition.properties
    }
    rows = []
    for thing in things:
        if isinstance(thing, decl.Hand):
            if not columns:
                continue
            name = words("empty_hand", hand=names.title(thing, model))
        else:
            name = names.singular(thing, voice) or model.label(thing)
        values = (model.property_of(thing, key) for key in columns)
        rows.append([name, *(amount(v, voice) if v else "0" for v in values)])
    if not columns:
        return Paragraph(words.sentence(words.listed("and", [name for (name,) in rows])))
    rows = [[marks.capitalised(name), *values] for name, *values in rows]
    return text_table([words("heading_ware"), *columns.values()], rows, "facts")


def shown_for(rule: decl.Rule, arguments: tuple[nodes.Expr, ...], voice: Voice) -> list[Block]:
    """The table of each group of things that the rule `shows`."""
    tables = []
    for parameter, argument in zip(rule.parameters, arguments, strict=True):
        group = names.declared(argument, voice)
        if parameter in rule.shows and isinstance(group, decl.Group):
            things = [each for each in voice.model.members_of(group) if isinstance(each, decl.Stat)]
            tables += [properties_table(things, voice, in_full=True)] if things else []
    return tables


def met_only_in(body: nodes.Block, voice: Voice) -> list[str]:
    """The monsters that the section names nowhere but in this block."""
    if voice.routine is None or not voice.monsters:
        return []
    here, anywhere = (
        Counter(node.key for node in inside if isinstance(node, nodes.Name))
        for inside in (tree.walk(*body), voice.edition.survey.inside(voice.routine))
    )
    groups = [g for g in voice.model.declared(decl.Group) if anywhere[g.name.key]]
    grouped = {member.key for group in groups for member in group.members}
    return [key for key in voice.monsters if 0 < here[key] == anywhere[key] and key not in grouped]


def _is_only_changed(key: str, voice: Voice) -> bool:
    """Whether the section only adds to or takes from the monster's numbers, for a later fight."""
    stage, survey = voice.routine, voice.edition.survey
    if not isinstance(stage, decl.Stage):
        return False
    inside = list(survey.reached_from(*survey.body(stage)))
    owners = {
        id(node.target.owner)
        for node in inside
        if isinstance(node, nodes.Assign)
        and isinstance(node.target, nodes.Field)
        and node.operator != "="
    }
    groups = voice.model.declared(decl.Group)
    keys = {key, *(g.name.key for g in groups if any(each.key == key for each in g.members))}
    mentions = [node for node in inside if isinstance(node, nodes.Name) and node.key in keys]
    return all(id(node) in owners for node in mentions) and any(
        key in survey.monsters_in(other) for other in survey.routines if other is not stage
    )


def monster_lines(voice: Voice, among: Container[str] | None = None) -> list[Step]:
    """A monster's numbers stand before the first rule of a section that names it."""
    model, words = voice.model, voice.words
    lines: list[Step] = []
    for key in [key for key, is_shown in voice.monsters.items() if not is_shown]:
        if among is not None and key not in among:
            continue
        voice.monsters[key] = True
        if _is_only_changed(key, voice):
            voice.explain("monsters_ahead")
            continue
        voice.edition.shown_monsters.add(key)
        monster = model.names[key]
        assert isinstance(monster, decl.Monster)
        stats = [
            words("monster_stat", stat=names.title(stat, model), value=amount(stat.start, voice))
            for stat in monster.stats
        ]
        name = marks.capitalised(model.label(monster))
        text = words("monster_line", name=name, stats=words("comma").join(stats))
        lines.append(Paragraph(text, "stats"))
    return lines
