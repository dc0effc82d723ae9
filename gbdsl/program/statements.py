"""Lower statements."""

from typing import assert_never

from gbdsl.check.model import Local
from gbdsl.program import (
    choices,
    contests,
    core,
    decks,
    items,
    leaving,
    questions,
    sheet,
    tables,
    timers,
    visits,
)
from gbdsl.program import formulas as f
from gbdsl.program.core import Constant, Expr, Read
from gbdsl.program.expressions import (
    arguments_of,
    dice_count,
    fixed_at,
    monster_at,
    seat,
    use_rule,
    value,
    values,
)
from gbdsl.program.reactions import changing
from gbdsl.program.texts import say, text
from gbdsl.program.writer import Manner, Writer, leaves
from gbdsl.runtime.values import PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes


def block(w: Writer, body: nodes.Block | None) -> None:
    for each in body or ():
        statement(w, each)


def statement(w: Writer, it: nodes.Statement) -> None:
    match it:
        case nodes.GoTo():
            leaving.jump(w, it.stage.key)
        case nodes.Prose() | nodes.Say():
            say(w, it.text)
        case nodes.Choose():
            choices.choose(w, it)
        case nodes.Assign():
            sheet.assign(w, it)
        case nodes.Worded():
            block(w, it.body)
        case nodes.Picture():
            _picture(w, it)
        case nodes.TurnTo():
            _turn_to(w, it)
        case nodes.Roll():
            tables.roll(w, it)
        case nodes.RollOn():
            tables.roll_on(w, it)
        case nodes.Reroll():
            tables.reroll(w, it)
        case nodes.Do() | nodes.ChooseFrom():
            _do(w, it)
        case nodes.If():
            _if(w, it)
        case nodes.Chance():
            happens = _chance(w, *_odds(w, it.odds), it.odds)
            w.emit(core.If(((happens, w.nested(it.body)),), w.nested(it.otherwise)))
        case nodes.Attempt():
            _attempt(w, it)
        case nodes.Swap():
            sheet.swap(w, it)
        case nodes.Let():
            _let(w, it)
        case nodes.LetSorted():
            _let_sorted(w, it)
        case nodes.Gain() | nodes.Drop():
            items.gain_or_drop(w, it)
        case nodes.Give():
            items.give(w, it)
        case nodes.DropAny():
            items.drop_any(w, it)
        case nodes.Each():
            _each(w, it)
        case nodes.With():
            sheet.for_block(w, it)
        case nodes.Riddle():
            questions.riddle(w, it)
        case nodes.Visit():
            visits.visit(w, it)
        case nodes.GoBack():
            visits.go_back(w, it)
        case nodes.Draw():
            decks.draw(w, it)
        case nodes.Shuffle():
            decks.shuffle(w, it)
        case nodes.Return():
            answer = value(w, it.value) if it.value else None
            if answer and it.value and (w.acting or w.undo):
                answer = w.kept(answer, "answer", w.state.kind_of(it.value))
            leaving.return_from_rule(w, answer)
        case nodes.Repeat() | nodes.While():
            _loop(w, it)
        case nodes.Stop():
            leaving.leave_for(w, w.loops[-1])
            w.emit(core.Break(w.loops[-1].label))
        case nodes.Pass():
            _pass(w, it)
        case nodes.Ending():
            say(w, it.text)
            winners = {"win": w.you, "lose": w.state.other_side(w.you), "end": f.NOBODY}
            leaving.end(w, core.End(it.name.key, winners[it.outcome], it.span))
        case nodes.As():
            with w.acting_as(seat(w, it.player)):
                block(w, it.body)
        case nodes.EachPlayer():
            _each_player(w, it)
        case nodes.KnockOut():
            out = w.state.out(seat(w, it.player))
            with changing(w, it.span):
                w.assign(out, f.FALSE if it.back else f.TRUE)
        case nodes.Modifier():
            contests.modifier(w, it)
        case nodes.Contest():
            contests.contest(w, it)
        case nodes.Reset():
            if monster := monster_at(w, it.name):
                with changing(w, it.span):
                    sheet.reset_monster(w, monster)
            else:
                contests.reset(w, it.name.key)
        case _:
            assert_never(it)


def _picture(w: Writer, it: nodes.Picture) -> None:
    pictures = w.lowering.pictures
    path = str(w.model.source.attachments[id(it)])
    if path not in pictures:
        pictures.append(path)
    w.emit(core.Say(text(w, it.description), "picture", pictures.index(path)))


def _turn_to(w: Writer, it: nodes.TurnTo) -> None:
    number = w.kept(value(w, it.number), "section")
    rows = []
    for key in w.model.destinations_of(it):
        with w.apart() as jump:
            leaving.jump(w, key)
        rows.append(core.Row(((int(key), int(key)),), tuple(jump)))
    missed = (
        (core.Fail("no-stage", it.span, number),)
        if it.otherwise is None
        else w.nested(it.otherwise)
    )
    w.emit(core.Table(number, (*rows, core.Row((), missed)), it.span))


def _do(w: Writer, it: nodes.Do | nodes.ChooseFrom) -> None:
    rule = w.model.meaning(it.rule if isinstance(it, nodes.Do) else it.menu)
    assert isinstance(rule, decl.Rule)
    manner: Manner = ""
    count = []
    if isinstance(it, nodes.ChooseFrom) and it.count:
        manner, count = "several", [w.kept(value(w, it.count), "picks")]
    elif isinstance(it, nodes.ChooseFrom) and it.secretly:
        manner = "secretly"
    fixed, arguments = arguments_of(w, it.arguments)
    use_rule(w, rule, fixed, arguments + count, it.span, manner)


def _if(w: Writer, it: nodes.If) -> None:
    # An `elif` that rolls or uses a rule starts a new run of branches.
    runs: list[tuple[list[core.Statement], list[tuple[Expr, core.Block]]]] = []
    for branch in it.branches:
        with w.apart() as first:
            condition = value(w, branch.condition)
        if first or not runs:
            runs.append((first, []))
        runs[-1][1].append((condition, w.nested(branch.body)))
    otherwise = w.nested(it.otherwise)

    if len(runs) <= 2:
        for first, branches in reversed(runs):
            otherwise = (*first, core.If(tuple(branches), otherwise))
        w.emit(*otherwise)
        return

    # Nesting each in the last one's `else` would go as deep as the chain is long.
    with w.loop(it.span) as frame:
        done = core.Break(frame.label)
        for first, branches in runs:
            ended = [(test, body if leaves(body) else (*body, done)) for test, body in branches]
            w.emit(*first, core.If(tuple(ended)))
        w.emit(*otherwise, done)


def _odds(w: Writer, it: nodes.Odds) -> tuple[Expr, Expr]:
    if it.out_of is None:
        return f.clamped(value(w, it.value), 0, 100 * PERCENT), Constant(100 * PERCENT)

    hits, cases = values(w, [it.value, it.out_of])
    if f.bounds(cases)[0] < 1:
        cases = w.kept(cases, "cases")
        with w.when(f.binary("==", cases, 0)):
            w.emit(core.Fail("division-by-zero", it.span))
        hits = w.kept(hits, "hits")
        hits = f.either(f.binary("<", cases, 0), f.minus(hits), hits)
        cases = f.at_least(core.Unary("abs", cases), 1)
    return f.clamped(hits, 0, cases), cases


def _chance(w: Writer, hits: Expr, cases: Expr, it: nodes.Odds) -> Expr:
    happens = w.result("happens", "truth")
    w.emit(core.Chance(happens, hits, cases, it.span))
    return Read(happens)


def _attempt(w: Writer, it: nodes.Attempt) -> None:
    tries = w.kept(f.at_least(value(w, it.tries), 0), "tries")
    hits, cases = (w.kept(each, "odds") for each in _odds(w, it.odds))
    needed = w.kept(value(w, it.needed), "needed") if it.needed else Constant(1)

    successes = w.local("successes")
    w.assign(successes, 0)
    with w.counting(tries, it.span), w.when(_chance(w, hits, cases, it.odds)):
        w.assign(successes, f.binary("+", Read(successes), 1))

    figures = {"successes": Read(successes), "tries": tries, "needed": needed}
    w.note("attempts", **{name: core.Show(each, "number") for name, each in figures.items()})
    enough = f.binary(">=", Read(successes), needed)
    w.emit(core.If(((enough, w.nested(it.body)),), w.nested(it.otherwise)))


def _let(w: Writer, it: nodes.Let) -> None:
    given = questions.answer_or_value(w, it.value)
    local = w.model.meaning(it.name)
    stays = isinstance(local, Local) and local.value is not None
    variable = w.local(it.name.key, w.state.kind_of(it.value), f.bounds(given) if stays else None)
    w.assign(variable, given)
    if stays:
        w.state.note_candidates(variable, given)
    w.locals[it.name.key] = Read(variable)


def _let_sorted(w: Writer, it: nodes.LetSorted) -> None:
    assert isinstance(it.pool, nodes.Dice)
    count = dice_count(w, it.pool)
    targets = tuple(w.local(name.key) for name in it.names)
    w.emit(core.Roll(targets, count, it.pool.die, it.pool.span, sort=True))
    w.locals.update({name.key: Read(each) for name, each in zip(it.names, targets, strict=True)})


def _loop(w: Writer, it: nodes.Repeat | nodes.While) -> None:
    looping = (
        w.counting(value(w, it.count), it.span) if isinstance(it, nodes.Repeat) else w.loop(it.span)
    )
    with looping as frame:
        if isinstance(it, nodes.While):
            w.leave_if(f.negation(value(w, it.condition)), frame)
        w.loops.append(frame)
        block(w, it.body)
        w.loops.pop()


def _each(w: Writer, it: nodes.Each) -> None:
    """The block is written out for each member, in a loop that runs once so that `stop` works."""
    group = fixed_at(w, it.group)
    assert isinstance(group, decl.Group)
    with w.loop(it.span) as frame:
        w.loops.append(frame)
        for member in w.model.members_of(group):
            w.locals[it.name.key] = w.state.member(member)
            block(w, it.body)
        w.loops.pop()
        w.emit(core.Break(frame.label))


def _pass(w: Writer, it: nodes.Pass) -> None:
    state = w.state
    if it.to:
        following = seat(w, it.to)
        if state.timers or state.boosts:
            following = w.kept(following, "following", "player")
        timers.end_turn(w, it.span)
        w.assign(state.turn, following)
        return

    timers.end_turn(w, it.span)

    is_last = f.binary("==", w.you, state.players)
    following = (
        state.foe(w.you) if w.model.is_duel else f.either(is_last, 1, f.binary("+", w.you, 1))
    )
    if not state.has_knockouts:
        w.assign(state.turn, following)
        return
    with w.when(f.binary("==", state.players_left(), 0)):
        w.emit(core.Fail("no-player", it.span))
    with w.loop(it.span) as frame:
        w.assign(state.turn, following)
        w.leave_if(state.not_out(w.you), frame)


def _each_player(w: Writer, it: nodes.EachPlayer) -> None:
    player = w.local("player", "player")
    w.assign(player, f.NOBODY)
    with w.acting_as(), w.loop(it.span) as frame:
        w.leave_if(f.binary(">=", Read(player), w.state.players), frame)
        w.assign(player, f.binary("+", Read(player), 1))
        w.assign(w.state.turn, Read(player))
        with w.when(w.state.not_out(w.you)):
            block(w, it.body)
