"""Put the whole program together."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path

from gbdsl.check.former_names import first_name
from gbdsl.check.model import Model
from gbdsl.check.numbers import section_numbers
from gbdsl.depth import deep_stack
from gbdsl.program import core, reactions, rules, setup, statements, visits
from gbdsl.program.core import Read, Routine
from gbdsl.program.logic import Digests
from gbdsl.program.lookups import lookup
from gbdsl.program.routines import Routines
from gbdsl.program.state import State
from gbdsl.program.texts import text
from gbdsl.program.writer import Callee, Fixed, Manner, Watches, Writer, leaves
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def lower(model: Model, sections: Mapping[str, str] | None = None) -> core.Program:
    """`sections` are the stages' printed numbers, if not those of the book's own number file."""
    assert model.sound, "only a model whose names and types are in order can be lowered"
    state = State(model)
    with deep_stack():
        # `pass` must know of every timer, and `go back` of every visit, wherever they stand.
        while True:
            known = state.count_of_timers_and_visits
            program = _Lowering(state, sections).program()
            if state.count_of_timers_and_visits == known:
                return program


class _Lowering:
    def __init__(self, state: State, sections: Mapping[str, str] | None) -> None:
        self.model = state.model
        self.state = state
        self.given_sections = sections
        self.phrases = self.model.phrases("rules")
        self.pictures: list[str] = []
        self.routines = Routines(self)
        self.effects = self.routines.effects
        self.call = self.routines.call
        self.block = statements.block
        self.digests = Digests(self.model)

    def program(self) -> core.Program:
        model, state = self.model, self.state
        w = self._writer(":setup")
        setup.set_up(w)
        set_up = Routine(w.name, (), tuple(w.out), model.span)
        stages = {each.name: each for stage in model.stages.values() for each in self._stage(stage)}
        character_sheet = setup.character_sheet(self)
        about = tuple(map(self._about, model.about))

        return core.Program(
            title=model.title,
            author=model.heading("author"),
            language=model.language,
            seats=len(state.seats),
            players=state.players,
            teams=state.dealt_teams(),
            settings=setup.settings(state),
            values=tuple(state.value_names),
            value_labels=self._value_labels(),
            variables=tuple(state.variables.values()),
            turn=state.turn,
            sheet=character_sheet,
            setup=set_up,
            start=model.start,
            stages=stages,
            rules=self.routines.lowered,
            endings=tuple(model.endings),
            pictures=tuple(self.pictures),
            words=model.phrases("play"),
            identity=model.heading("id"),
            build=self._build(),
            about=about,
            hero=self._hero(),
            prequel=setup.prequel(state),
            sections=dict(self.sections) if model.hidden_jumps else {},
            former_stages=_former_names(model.stages),
            former_names=_former_names(model.names),
        )

    # What the parts need

    @cached_property
    def sections(self) -> Mapping[str, str]:
        return self.given_sections or section_numbers(self.model)

    @cached_property
    def watches(self) -> Watches:
        return reactions.watches_of(self._writer(":spare"))

    def rule(self, rule: decl.Rule, fixed: tuple[Fixed, ...], manner: Manner) -> Callee:
        return rules.callee_of(self.state, rule, fixed, manner)

    def lookup(self, declared: decl.Value | decl.ValueBy | decl.Bands | decl.Grid) -> str:
        callee = Callee(declared.name.key, declared.name.span, partial(lookup, it=declared))
        return self.pure(callee)

    def pure(self, callee: Callee) -> str:
        known = self.routines.versions.get(callee.name)
        return (known[0] if known else self.routines.version(self._writer(":spare"), callee)).name

    def _writer(self, name: str) -> Writer:
        return Writer(self, name, self.state.you)

    # Stages and front matter

    def _stage(self, stage: decl.Stage) -> list[Routine]:
        model, key = self.model, stage.name.key
        w = self._writer(f"stage {first_name(stage, key)}")
        if model.not_during:
            w.silenced = frozenset(map(id, model.not_during.get(id(stage), ())))
        title = self._title(w, stage.label) if stage.label else ()

        if nodes.Visited in model.uses:
            reactions.apply_limits(w, {key}, stage.span)
        if model.prequel and key == model.start:
            reactions.fit_what_is_handed_on(w, stage.span)
        w.block(model.body_of(stage))
        if not leaves(w.out):
            w.emit(core.Fail("dead-end", stage.name.span))

        body, first_visit = tuple(w.out), self.state.first_visit
        if isinstance(first_visit, Read) and first_visit.variable in self.effects.reads(body):
            body = (core.Assign(first_visit, core.FirstVisit()), *body)
        routine = Routine(key, (), body, stage.name.span, title, self.digests.of_stage(stage))
        return visits.split_at_visits(w, routine) if w.visits else [routine]

    def _title(self, w: Writer, label: nodes.Text) -> core.Text:
        """A title is shown before the body runs; one that needs steps is said by the body."""
        with w.apart() as first:
            title = text(w, label)
        first_visit = self.state.first_visit
        said = core.Say(title)
        if first or (
            isinstance(first_visit, Read) and first_visit.variable in self.effects.reads((said,))
        ):
            w.emit(*first, said)
            return ()
        return title

    def _about(self, about: decl.About) -> Routine:
        w = self._writer(":about")
        w.block(about.body)
        return Routine(w.name, (), tuple(w.out), about.span, (about.title.plain,))

    def _hero(self) -> core.Hero | None:
        hero = self.model.hero
        if hero is None:
            return None
        return core.Hero(hero.name.plain, hero.question.plain if hero.question else "")

    def _value_labels(self) -> tuple[str, ...]:
        model = self.model
        labels = [model.label(each) for each in model.values.values()]
        if model.has_item_values:
            labels += [self.phrases["nothing"], *map(model.singular, model.things)]
        return tuple(labels)

    def _build(self) -> str:
        model = self.model
        words = [
            f"{key}={number}"
            for key, number in sorted(model.options.items())
            if number != model.settings[key].default
        ]
        if model.span.file != model.source.file:
            words.append(Path(model.source.file).stem)
        return " ".join(words)


def _former_names(shelf: Mapping[str, decl.Named]) -> dict[str, str]:
    return {name.key: key for key, each in shelf.items() for name in getattr(each, "was", ())}
