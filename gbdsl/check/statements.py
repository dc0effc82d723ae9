"""Check the names and types in each statement, and that it may stand where it does."""

from abc import abstractmethod
from typing import assert_never

from gbdsl.check import changes, choices, gear
from gbdsl.check.constants import constant, stage_number
from gbdsl.check.expressions import ExpressionChecker
from gbdsl.check.model import Kind, Local, Model, Type
from gbdsl.check.scope import (
    NOTHING,
    NUMBER,
    PERCENT,
    PLAYER,
    TRUTH,
    UNKNOWN,
    Scope,
    described,
    quoted,
)
from gbdsl.diagnostics import warning
from gbdsl.diagnostics.phrases import counted
from gbdsl.runtime.values import PERCENT as ONE_PERCENT
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes, tree
from gbdsl.syntax.nodes import Expr

MOST_BEST_OF = 20
LETS = (nodes.Let, nodes.LetSorted)


class StatementChecker(ExpressionChecker):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        # By id, since a rule is checked again for each monster that it is given.
        self.rolls: dict[int, nodes.Roll] = {}
        self.turns: dict[int, nodes.TurnTo] = {}
        self.noted: dict[int, nodes.Ending | nodes.Modifier | nodes.Picture] = {}
        self.answers: dict[int, Type] = {}

    @abstractmethod
    def use_deck(self, deck: decl.Deck, name: nodes.Name, scope: Scope) -> None:
        """Checks its cards, if this is its first use."""

    def block(self, body: nodes.Block | None, scope: Scope) -> None:
        outer = scope
        for statement in body or ():
            if scope is outer and isinstance(statement, LETS):
                scope = outer.inner()
            self.model.uses.add(type(statement))
            self._statement(statement, scope)

    def _statement(self, it: nodes.Statement, scope: Scope) -> None:
        match it:
            case nodes.GoTo():
                self.stage(it.stage)
            case nodes.Prose() | nodes.Say():
                self.text(it.text, scope)
            case nodes.Choose():
                choices.check_choose(self, it, scope)
            case nodes.Assign():
                changes.check_assign(self, it, scope)
            case nodes.Worded():
                self.text(it.text, scope)
                self.block(it.body, scope)
            case nodes.Picture() | nodes.Ending():
                self.noted[id(it)] = it
                if isinstance(it, nodes.Ending):
                    self._warn_of_lost_item(it)
                self.text(it.text if isinstance(it, nodes.Ending) else it.description, scope)
            case nodes.TurnTo():
                self._turn_to(it, scope)
            case nodes.Visit():
                self._visit(it, scope)
            case nodes.GoBack():
                pass
            case nodes.Riddle():
                choices.check_riddle(self, it, scope)
            case nodes.Draw() | nodes.Shuffle():
                self._deck(it, scope)
            case nodes.With():
                changes.check_with(self, it, scope)
            case nodes.DropAny():
                gear.check_drop_any(self, it, scope)
            case nodes.Each():
                gear.check_each(self, it, scope)
            case nodes.Roll():
                self._roll(it, scope)
            case nodes.RollOn():
                self._roll_on(it, scope)
            case nodes.Reroll():
                self._reroll(it, scope)
            case nodes.ChooseFrom():
                choices.check_manner(self, it, scope)
                self._use("menu", it.menu, it.arguments, scope)
            case nodes.Do():
                self._use("rule", it.rule, it.arguments, scope)
            case nodes.If():
                for branch in it.branches:
                    self.expect(branch.condition, TRUTH, scope, "a condition")
                    self.block(branch.body, scope)
                self.block(it.otherwise, scope)
            case nodes.Chance() | nodes.Attempt():
                if isinstance(it, nodes.Attempt):
                    self._attempt(it, scope)
                self._odds(it.odds, scope)
                self.block(it.body, scope)
                self.block(it.otherwise, scope)
            case nodes.Swap():
                changes.check_swap(self, it, scope)
            case nodes.Let():
                self._let(it, scope)
            case nodes.LetSorted():
                self._let_sorted(it, scope)
            case nodes.Gain() | nodes.Drop() | nodes.Give():
                if isinstance(it, nodes.Give):
                    self.expect(it.other, PLAYER, scope, "this")
                gear.check_move(self, it, scope)
            case nodes.Return():
                self._return(it, scope)
            case nodes.Repeat():
                self.expect(it.count, NUMBER, scope, "`repeat`")
                self.block(it.body, scope.inner(in_loop=True))
            case nodes.While():
                self.expect(it.condition, TRUTH, scope, "a condition")
                self.block(it.body, scope.inner(in_loop=True))
            case nodes.Stop():
                if not scope.in_loop:
                    hint = "To end the game, write `end NAME`. To leave a rule, write `return`."
                    message = "`stop` is in no `repeat` or `while` here."
                    self.fault("misplaced", it.span, message, hint)
            case nodes.Pass():
                if it.to:
                    self.expect(it.to, PLAYER, scope, "`pass to`")
            case nodes.KnockOut():
                self.expect(it.player, PLAYER, scope, "this")
            case nodes.As():
                self.expect(it.player, PLAYER, scope, "this")
                self.block(it.body, scope)
            case nodes.EachPlayer():
                self.block(it.body, scope)
            case nodes.Modifier():
                self._modifier(it, scope)
            case nodes.Contest():
                self._contest(it, scope)
            case nodes.Reset():
                self._reset(it, scope)
            case _:
                assert_never(it)

    def _reset(self, it: nodes.Reset, scope: Scope) -> None:
        symbol = self.resolve(it.name, scope, "contest or monster", "contest {} = d12")
        local = symbol.type.kind if isinstance(symbol, Local) else None
        fine = isinstance(symbol, decl.NamedContest | decl.Monster | None)
        if not fine and local not in (Kind.MONSTER, Kind.UNKNOWN):
            hint = f"Give it a value instead: `{it.name.written} = …`."
            if isinstance(symbol, decl.Deck):
                hint = f"To put its cards back, write `shuffle {it.name.written}`."
            elif isinstance(symbol, decl.Group):
                hint = f"Write `each one in {it.name.written}: reset one`."
            self.mismatch(it.name.span, "Only a contest or a monster can be reset.", hint)

    def _turn_to(self, it: nodes.TurnTo, scope: Scope) -> None:
        if self.expect(it.number, NUMBER, scope, "`turn to`") == NUMBER:
            self.turns[id(it)] = it
        for name in it.among:
            self.stage(name)
            if name.key in self.model.stages and stage_number(name.key) is None:
                message = f"`{name.written}` is not named by a number, so none can lead to it."
                self.mismatch(name.span, message, "Name it by a number, as in `stage 137:`.")
        self.block(it.otherwise, scope)

    def _visit(self, it: nodes.Visit, scope: Scope) -> None:
        self.stage(it.stage)
        if not isinstance(scope.within, decl.Stage):
            hint = "Make what you visit a rule and use it with `do`, or move this line to a stage."
            self.fault("misplaced", it.span, "`visit` stands only in a stage.", hint)

    def _deck(self, it: nodes.Draw | nodes.Shuffle, scope: Scope) -> None:
        deck = self.resolve(it.deck, scope, "deck", "deck {}:")
        if deck and not isinstance(deck, decl.Deck):
            hint = f"Declare one at the left margin, as in `deck {it.deck.written}_cards:`."
            self.mismatch(it.deck.span, f"`{it.deck.written}` is not a deck.", hint)
        elif isinstance(deck, decl.Deck) and isinstance(it, nodes.Draw):
            self.use_deck(deck, it.deck, scope)

    def _warn_of_lost_item(self, it: nodes.Ending) -> None:
        item = self.model.names.get(it.name.key)
        is_item = isinstance(item, decl.Stat) and item.word == "item"
        if is_item and it.outcome == "lose" and not it.text:
            message = f"This ends the game with the ending `{it.name.written}`; no item is lost."
            hint = f"To lose the item, write `drop {it.name.written}`. Else give the ending a text."
            self.model.diagnostics.append(warning("lose-or-drop", it.span, message, hint))

    # Values

    def _let(self, it: nodes.Let, scope: Scope) -> None:
        given = self.expression(it.value, scope)
        if given.kind in (Kind.MONSTER, Kind.GROUP):
            message = f"{described(given).capitalize()} cannot be kept in a `let`."
            given = self.mismatch(it.value.span, message, "Use its own name, or hand it to a rule.")
        self.declare(Local(it.name, self.widened(given), "let", it.value), scope)

    def _let_sorted(self, it: nodes.LetSorted, scope: Scope) -> None:
        self.expression(it.pool, scope)
        die = it.pool.die if isinstance(it.pool, nodes.Dice) else None
        if die is None or die.keep is not None or die.drop or die.success is not None:
            hint = "Write it like `let high, next = sorted 3d6`, with no `kh`, `kl` or `s`."
            if isinstance(it.pool, nodes.SizedDice):
                hint = "Write the number of sides itself, as in `let high, next = sorted 3d6`."
            self.mismatch(it.pool.span, "`sorted` needs a plain pool of dice.", hint)
        for name in it.names:
            self.declare(Local(name, NUMBER, "let"), scope)

    # Chances

    def _odds(self, odds: nodes.Odds, scope: Scope) -> None:
        if odds.out_of is None:
            if self.expect(odds.value, PERCENT, scope, "a chance") != PERCENT:
                return
            cases: int | None = 100 * ONE_PERCENT
        else:
            self.expect(odds.value, NUMBER, scope, "a chance with `in`")
            self.expect(odds.out_of, NUMBER, scope, "a chance with `in`")
            cases = _literal(self.model, odds.out_of)

        hits = _literal(self.model, odds.value)
        if cases is not None and (cases < 1 or (hits is not None and not 0 <= hits <= cases)):
            hint = "A chance lies between 0% and 100%, or between `0 in 6` and `6 in 6`."
            self.fault("bad-chance", odds.span, f"{quoted(odds)} cannot be a chance.", hint)

    def _attempt(self, it: nodes.Attempt, scope: Scope) -> None:
        self.expect(it.tries, NUMBER, scope, "`try`")
        needed: int | None = 1
        if it.needed:
            self.expect(it.needed, NUMBER, scope, "`needing`")
            needed = constant(self.model, it.needed, options=False)
        tries = constant(self.model, it.tries, options=False)
        if tries is not None and needed is not None and needed > tries:
            message = f"This can never succeed: it needs {needed} of only {tries}."
            hint = "Allow more tries, or need fewer successes."
            self.fault("impossible-attempt", (it.needed or it.tries).span, message, hint)

    # Tables

    def _roll(self, it: nodes.Roll, scope: Scope) -> None:
        self.rolls[id(it)] = it
        given = self.expression(it.value, scope)
        if given.kind is not Kind.NAMED:
            self.require(it.value, given, NUMBER, "a table")
        inner = scope.inner(table=it)
        for row in it.rows:
            for key in row.keys:
                self.key(key, given if given.kind in (Kind.NAMED, Kind.NUMBER) else UNKNOWN, scope)
            self.text(row.text, scope)
            self.block(row.body, inner)

    def key(self, key: nodes.Key, wanted: Type, scope: Scope) -> None:
        given = NUMBER
        if isinstance(key, nodes.Name):
            symbol = self.resolve(key, scope, "named value", "stat kind in {}, other")
            if symbol and not isinstance(symbol, decl.NamedValue):
                hint = "Write numbers, such as `1-2`, or one of a stat's named values."
                self.mismatch(key.span, f"`{key.written}` cannot head a row.", hint)
            given = Type(Kind.NAMED, (key.key,)) if isinstance(symbol, decl.NamedValue) else UNKNOWN
        self.require(key, given, wanted, "this table")

    def _roll_on(self, it: nodes.RollOn, scope: Scope) -> None:
        name, model = it.table, self.model
        picker = self.find(name.key, scope)
        if name.key in model.tables:
            self.bind(name, model.tables[name.key])
        elif picker is None:
            hint = f"Declare it at the left margin: `table {name.written} = d6:`."
            self.unknown("unknown-name", name, "table", [*model.tables, *model.names], hint)
        else:
            picked = self.expression(name, scope)
            self.require(name, picked, Type(Kind.NAMED), "picking a table")
            for value in picked.values if picked.kind is Kind.NAMED else ():
                if value not in model.tables and value not in model.source.unread_words:
                    message = f"`{name.written}` may be `{value}`, but no table has that name."
                    self.fault("unknown-name", name.span, message, f"Add `table {value} = d6:`.")
        for table in model.tables_of(it):
            self.use_rule(table, name, it.arguments, scope)

    def _reroll(self, it: nodes.Reroll, scope: Scope) -> None:
        table = scope.table
        if table is None or (it.may_pick and not isinstance(table, nodes.Roll)):
            hint = "Put it in a row under `roll …:`. It does not reach out of a rule."
            self.fault("misplaced", it.span, "There is no table here to roll again.", hint)
        elif isinstance(table, nodes.Roll):
            rolling = (nodes.Dice, nodes.SizedDice, decl.Rule)
            parts = [(part, self.model.symbol_at(part)) for part in tree.walk(table.value)]
            if not any(isinstance(each, rolling) for pair in parts for each in pair):
                message = (
                    f"{quoted(table.value)} holds no dice, so a reroll would give the same row."
                )
                hint = "Put the dice in the `roll` line itself."
                self.fault(
                    "misplaced", it.span, message, hint, related=((table.span, "the table"),)
                )

    # Rules

    def _use(self, word: str, name: nodes.Name, arguments: tuple[Expr, ...], scope: Scope) -> None:
        symbol = self.resolve(name, scope, word, word + " {}:")
        if isinstance(symbol, decl.Rule) and symbol.word == word:
            self.use_rule(symbol, name, arguments, scope)
            return
        if symbol:
            hint = "Write `do` before a rule, and `choose from` before a menu."
            self.mismatch(name.span, f"`{name.written}` is not a {word}.", hint)
        for argument in arguments:
            self.expression(argument, scope)

    def _return(self, it: nodes.Return, scope: Scope) -> None:
        given = self.expression(it.value, scope) if it.value else NOTHING
        rule = scope.within
        if not isinstance(rule, decl.Rule) or (it.value and rule.word != "rule"):
            hint = "To leave a stage, write `-> STAGE`. Only a `rule` can give an answer."
            if isinstance(rule, decl.Stage) and not it.value:
                hint = "To leave a stage, write `-> STAGE`. To return from a `visit`, `go back`."
            self.fault("misplaced", it.span, "This `return` is in no rule.", hint)
            return
        if scope.in_after_hook:
            message = "The rule has returned already when an `after` hook runs."
            self.fault("misplaced", it.span, message, "Put the rest of the hook under an `if`.")
            return
        if given.kind in (Kind.MONSTER, Kind.GROUP):
            message = f"A rule cannot answer with {described(given)}."
            given = self.mismatch(it.span, message, "Answer with a number.")

        earlier = self.answers.setdefault(id(rule), self.widened(given))
        if it.value:
            reason = "line of `outcomes`" if rule.outcomes else "first `return`"
            given = self.as_thing(it.value, given) if earlier.kind is Kind.ITEM else given
            self.require(it.value, given, earlier, f"this rule's {reason} means that it")
        elif earlier not in (NOTHING, UNKNOWN):
            message = f"This rule answers with {described(earlier)} elsewhere, but not here."
            self.mismatch(it.span, message, "Put an answer after `return`.")

    # Contests

    def _contest(self, it: nodes.Contest, scope: Scope) -> None:
        declared = self.find(it.roll.key, scope) if isinstance(it.roll, nodes.Name) else None
        if isinstance(declared, decl.NamedContest) and isinstance(it.roll, nodes.Name):
            self.bind(it.roll, declared)
        else:
            self.expect(it.roll, NUMBER, scope, "a contest")
        if self.model.most_players == 1:
            hint = "Write `players 2`. Against a monster, compare two rolls with `if`."
            self.fault("no-target", it.span, "A contest needs more than one player.", hint)
        self.block(it.winner, scope.inner(table=it))
        self.block(it.tie, scope.inner(table=it))

    def _modifier(self, it: nodes.Modifier, scope: Scope) -> None:
        self.noted[id(it)] = it
        name = it.target.name if isinstance(it.target, nodes.Field) else it.target
        if isinstance(it.target, nodes.Field):
            self.expect(it.target.owner, PLAYER, scope, "the dot")
        contest = True
        if not isinstance(name, nodes.Name):
            contest = False
        elif symbol := self.resolve(name, scope, "contest", "contest {} = d12"):
            contest = isinstance(symbol, decl.NamedContest)
        if not contest:
            hint = "To change a stat, write `+=` or `-=`."
            self.mismatch(
                name.span, f"{quoted(name)} is no contest, so it takes no modifiers.", hint
            )

        if it.amount:
            self.expect(it.amount, NUMBER, scope, "a modifier")
        rolls = it.amount.value if isinstance(it.amount, nodes.Number) else 0
        if it.effect == "best" and not 2 <= rolls <= MOST_BEST_OF:
            message = f"`best of` takes from 2 to {counted(MOST_BEST_OF, 'roll')}."
            self.fault("limit", it.span, message, "Write `best of 2`.")
        if it.effect in ("block", "reroll") and not self.model.is_duel:
            message = "A block or a forced reroll needs exactly two players."
            self.fault("no-target", it.span, message, "Write `players 2`, or use a flat modifier.")

        for value in it.against:
            self.key(value, Type(Kind.NAMED), scope)
            if value.key in self.model.values and not self.model.holders_of(value.key):
                hint = "Name a value of a stat that each player has, or a band."
                self.mismatch(value.span, f"No opponent can be `{value.written}`.", hint)
        if it.against:
            self._player(nodes.Foe(it.against[0].span), scope)


def _literal(model: Model, value: Expr) -> int | None:
    plain = value.value if isinstance(value, nodes.Negative) else value
    return constant(model, value) if isinstance(plain, nodes.Number | nodes.Percent) else None
