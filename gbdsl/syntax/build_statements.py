"""Make statement nodes as the grammar's rules are reduced. Each method is named for its rule."""

import re
from dataclasses import replace
from typing import Any, cast

from gbdsl.diagnostics import Span
from gbdsl.syntax import declarations as decl
from gbdsl.syntax import nodes
from gbdsl.syntax.blocks import Else, Outcome, ProseLine, RuleLine, Step, join_statements
from gbdsl.syntax.build_expressions import ExpressionBuilder, name_of, refuse, whole_number
from gbdsl.syntax.dice_words import with_hundred
from gbdsl.syntax.nodes import Block, Expr, Name, Place, Text
from gbdsl.syntax.tokens import Token

MOST_CONTESTS = 20

Arguments = tuple[Expr, ...] | None
# Some of a node's optional fields, by name.
Fields = dict[str, Any] | None


def text_of(token: Token | None) -> Text | None:
    return None if token is None else cast(Text, token.value)


class StatementBuilder(ExpressionBuilder):
    # Blocks

    def block(self, lines: Token) -> Block:
        return cast(Block, lines.value)

    def inline_block(self, steps: list[Step]) -> Block:
        return join_statements([(steps, False)], [])

    def jump_block(self, jump: nodes.GoTo) -> Block:
        return (jump,)

    def simple_statements(self, *steps: Step) -> list[Step]:
        return list(steps)

    # Text

    def prose(self, token: Token) -> Step:
        return ProseLine(token.span, token.value)

    def say(self, text: Token) -> Step:
        return nodes.Say(self.here, text.value)

    def worded(self, text: Token, body: Block = ()) -> Step:
        return nodes.Worded(self.here, text.value, body)

    def picture(self, path: Token, description: Token) -> Step:
        return nodes.Picture(self.here, path.value, description.value)

    def reads(self, text: Token) -> Step:
        return RuleLine(self.here, "reads", text.value)

    def shows(self, parameters: tuple[Name, ...]) -> Step:
        return RuleLine(self.here, "shows", parameters)

    def outcomes(self, *outcomes: decl.Outcome) -> Step:
        unnamed = sum(each.name is None for each in outcomes)
        if unnamed > 2 or 0 < unnamed < len(outcomes):
            message = "Give every outcome a name, or else give just two, for true and false."
            raise refuse(
                self.here, message, 'Write it like `outcomes won "you win", fled "you flee"`.'
            )
        return RuleLine(self.here, "outcomes", outcomes)

    def rule_outcome(self, name: Token | None, text: Token) -> decl.Outcome:
        return decl.Outcome(self.here, name_of(name) if name else None, text.value)

    # Where play goes

    def go_to(self, stage: Token) -> Step:
        return nodes.GoTo(self.here, name_of(stage))

    def turn_to(self, number: Expr, among: tuple[Name, ...] | None) -> Step:
        return nodes.TurnTo(self.here, number, among=among or ())

    def visit(self, stage: Token) -> Step:
        return nodes.Visit(self.here, name_of(stage))

    def go_back(self) -> Step:
        return nodes.GoBack(self.here)

    def if_(self, condition: Expr, body: Block) -> nodes.If:
        return nodes.If(self.here, (nodes.Branch(self.here, condition, body),))

    def if_jump(self, condition: Expr, jump: nodes.GoTo) -> Step:
        return nodes.If(self.here, (nodes.Branch(self.here, condition, (jump,)),))

    def elif_(self, condition: Expr, body: Block) -> Step:
        return nodes.Branch(self.here, condition, body)

    def else_(self, body: Block) -> Step:
        return Else(self.here, body)

    def odds(self, value: Expr, out_of: Expr | None) -> nodes.Odds:
        return nodes.Odds(self.here, value, out_of)

    def chance(self, odds: nodes.Odds, body: Block) -> Step:
        return nodes.Chance(self.here, odds, body)

    def attempt(self, tries: Expr, odds: nodes.Odds, needed: Expr | None, body: Block) -> Step:
        return nodes.Attempt(self.here, tries, odds, needed, body)

    def repeat(self, count: Expr, body: Block) -> Step:
        return nodes.Repeat(self.here, count, body)

    def while_(self, condition: Expr, body: Block) -> Step:
        return nodes.While(self.here, condition, body)

    def each(self, name: Token, group: Token, body: Block) -> Step:
        return nodes.Each(self.here, name_of(name), name_of(group), body)

    def stop(self) -> Step:
        return nodes.Stop(self.here)

    def do(self, rule: Token, arguments: Arguments) -> Step:
        return nodes.Do(self.here, name_of(rule), arguments or ())

    def return_(self, value: Expr | None) -> Step:
        return nodes.Return(self.here, value)

    def ending_word(self, word: Token) -> str:
        return word.key

    def ending(self, outcome: Any, name: Token, text: Token | None) -> nodes.Ending:
        return nodes.Ending(self.here, outcome, name_of(name), text_of(text))

    # Tables

    def or_pick(self) -> bool:
        return True

    or_picks = or_pick

    def roll(self, may_pick: bool | None, value: Expr, rows: Token) -> nodes.Roll:
        return nodes.Roll(self.here, value, with_hundred(value, rows.value), bool(may_pick))

    def look_up(self, value: Expr, rows: Token) -> Step:
        return nodes.Roll(self.here, value, rows.value)

    def roll_on(self, may_pick: bool | None, table: Token, arguments: Arguments) -> nodes.RollOn:
        return nodes.RollOn(self.here, name_of(table), arguments or (), bool(may_pick))

    def reroll(self, may_pick: bool | None) -> Step:
        return nodes.Reroll(self.here, bool(may_pick))

    def row(self, keys: tuple[nodes.Key, ...], text: Token | None, body: Block | None) -> nodes.Row:
        return nodes.Row(self.here, keys, text_of(text), body or ())

    def else_row(self, text: Token | None, body: Block | None) -> nodes.Row:
        return nodes.Row(self.here, (), text_of(text), body or ())

    def keys(self, *keys: nodes.Key) -> tuple[nodes.Key, ...]:
        return keys

    def integer(self, minus: Token | None, digits: Token) -> int:
        return -whole_number(digits) if minus else whole_number(digits)

    def single(self, number: int) -> nodes.Key:
        return nodes.Range(self.here, number, number)

    def between(self, low: int, high: int) -> nodes.Key:
        if 0 == high < low <= 100 and re.search(r"(?<![0-9])00$", self.here.text):
            high = 100
        if low > high:
            raise refuse(self.here, "This range runs backwards.", f"Write `{high}..{low}`.")
        return nodes.Range(self.here, low, high)

    def or_more(self, low: int) -> nodes.Key:
        return nodes.Range(self.here, low, None)

    def or_less(self, high: int) -> nodes.Key:
        return nodes.Range(self.here, None, high)

    def named_key(self, name: Token) -> nodes.Key:
        return name_of(name)

    # Decks

    def card(self, count: Expr, text: Token | None, body: Block | None) -> nodes.Card:
        return nodes.Card(self.here, count, text_of(text), body or ())

    def draw(self, deck: Token) -> Step:
        return nodes.Draw(self.here, name_of(deck))

    def shuffle(self, deck: Token) -> Step:
        return nodes.Shuffle(self.here, name_of(deck))

    # Questions

    def question(self, text: Token, bounds: tuple[Expr, Expr]) -> Expr:
        return nodes.Ask(self.here, text.value, *bounds)

    def riddle(self, text: Token, rows: Token) -> Step:
        *answers, last = rows.value
        for answer in answers:
            if not answer.words:
                raise refuse(answer.span, "`else` must be a riddle's last row.", "Move it down.")
        if last.words:
            message = "This riddle does not say what happens after a wrong answer."
            raise refuse(self.here, message, "Add a last row, such as `else -> pecked`.")
        if not answers:
            message = "This riddle has no right answer."
            raise refuse(
                self.here, message, 'Above the `else`, add a row like `"candle" -> stair`.'
            )
        return nodes.Riddle(self.here, text.value, tuple(answers), last.body)

    def answer(self, *parts: Any) -> nodes.Answer:
        *words, body = parts
        for word in words:
            if isinstance(word, Token) and not all(type(part) is str for part in word.value.parts):
                message = "An answer is just the words that the reader types."
                raise refuse(word.span, message, "Take out the braces or the stars.")
        typed = tuple(word.value.plain if isinstance(word, Token) else word for word in words)
        return nodes.Answer(self.here, typed, body or ())

    def else_answer(self, body: Block | None) -> nodes.Answer:
        return nodes.Answer(self.here, (), body or ())

    # Choices

    def picking(self, count: Expr) -> Fields:
        return {"count": count}

    def secretly(self) -> Fields:
        return {"secretly": True}

    def choose(self, picking: Fields, options: Token) -> nodes.Choose:
        return nodes.Choose(self.here, options.value, **picking or {})

    def choose_from(self, picking: Fields, menu: Token, arguments: Arguments) -> nodes.ChooseFrom:
        return nodes.ChooseFrom(self.here, name_of(menu), arguments or (), **picking or {})

    def option(
        self,
        hidden: bool | None,
        command: str | None,
        aim: tuple[Name | nodes.Foe, nodes.Member | None] | None,
        label: Token,
        how_often: tuple[bool, Expr | None] | None,
        condition: tuple[Expr, Text | None] | None,
        body: Block | None,
    ) -> nodes.Option:
        test, refusal = condition or (None, None)
        target, among = aim or (None, None)
        once, cooldown = how_often or (False, None)
        return nodes.Option(
            self.here,
            command,
            target,
            label.value,
            once,
            test,
            refusal,
            body or (),
            among,
            cooldown,
            bool(hidden),
        )

    def hidden(self) -> bool:
        return True

    def command(self, *words: Token) -> str:
        return " ".join(word.key for word in words)

    def target(self, name: Token, among: nodes.Member | None) -> tuple[Name, nodes.Member | None]:
        if among and among.high is None and type(among.low) is not Name:
            message = "After `in` comes a range of numbers, or the name of a group."
            raise refuse(among.span, message, "Write `@stake in 1..coins` or `@ware in wares`.")
        return name_of(name), among

    def foe_target(self) -> tuple[nodes.Foe, None]:
        return nodes.Foe(self.here), None

    def once(self) -> tuple[bool, None]:
        return True, None

    def cooldown(self, turns: Expr) -> tuple[bool, Expr]:
        return False, turns

    def condition(self, test: Expr, refusal: Token | None) -> tuple[Expr, Text | None]:
        return test, text_of(refusal)

    # The character sheet

    def assigner(self, mark: Token) -> str:
        line, start, end = mark.span
        if mark.key == "=" and line.text[end : end + 2] == "+ ":
            hint = "To add, write `+=`. To set it, leave the `+` out."
            raise refuse(Span(line, start, end + 1), "`=+` could mean two things.", hint)
        return mark.key

    def assign(
        self, target: Place, operator: Any, value: Expr, turns: Expr | None = None
    ) -> nodes.Assign:
        return nodes.Assign(self.here, target, operator, value, turns)

    brief_change = assign

    def turns(self, count: Expr) -> Expr:
        return count

    def full(self, bar: Expr) -> Expr:
        line, start, _ = self.here
        word = Span(line, start, start + len("full"))
        return nodes.Call(self.here, Name(word, "full", word.text), (bar,))

    def with_(self, *parts: Any) -> Step:
        return nodes.With(self.here, parts[:-1], parts[-1])

    def swap(self, first: Place, second: Place) -> Step:
        return nodes.Swap(self.here, first, second)

    def let(self, name: Token, value: Expr) -> Step:
        return nodes.Let(self.here, name_of(name), value)

    def let_sorted(self, first: Token, others: tuple[Name, ...], pool: Expr) -> Step:
        return nodes.LetSorted(self.here, (name_of(first), *others), pool)

    def gain(self, amount: Expr | None, item: Token) -> Step:
        return nodes.Gain(self.here, amount, name_of(item))

    def drop(self, amount: Expr | None, item: Token) -> Step:
        return nodes.Drop(self.here, amount, name_of(item))

    def drop_any(self, amount: Expr, group: Token | None) -> Step:
        return nodes.DropAny(self.here, amount, name_of(group) if group else None)

    def give(self, amount: Expr | None, item: Token, other: Expr) -> Step:
        return nodes.Give(self.here, amount, name_of(item), other, take=False)

    def take(self, amount: Expr | None, item: Token, other: Expr) -> Step:
        return nodes.Give(self.here, amount, name_of(item), other, take=True)

    def reset(self, name: Token) -> Step:
        return nodes.Reset(self.here, name_of(name))

    # Players

    def pass_(self, to: Expr | None) -> Step:
        return nodes.Pass(self.here, to)

    def knock_out(self, player: Expr) -> Step:
        return nodes.KnockOut(self.here, player, back=False)

    def bring_back(self, player: Expr) -> Step:
        return nodes.KnockOut(self.here, player, back=True)

    def as_player(self, player: Expr, body: Block) -> Step:
        return nodes.As(self.here, player, body)

    def each_player(self, body: Block) -> Step:
        return nodes.EachPlayer(self.here, body)

    def player_rolls(self, player: Expr, *rest: Any) -> Step:
        return nodes.As(self.here, player, (self.roll(*rest),))

    def player_rolls_on(self, player: Expr, *rest: Any) -> Step:
        return nodes.As(self.here, player, (self.roll_on(*rest),))

    def player_chooses(self, player: Expr, *rest: Any) -> Step:
        return self._chooses(player, self.choose(*rest))

    def player_chooses_from(self, player: Expr, *rest: Any) -> Step:
        return self._chooses(player, self.choose_from(*rest))

    def _chooses(self, player: Expr, choice: nodes.Choose | nodes.ChooseFrom) -> Step:
        if choice.secretly:
            message = "In a secret choice every player picks, so it names no one."
            raise refuse(self.here, message, "Write `choose secretly`.")
        return nodes.As(self.here, player, (choice,))

    def ends_word(self, word: Token) -> str:
        return word.key.removesuffix("s")

    def player_ends(self, player: Expr, *rest: Any) -> Step:
        return nodes.As(self.here, player, (self.ending(*rest),))

    # Contests

    def contest(self, roll: Expr, outcomes: Token) -> Step:
        contest = nodes.Contest(self.here, roll, (), ())
        for outcome in outcomes.value:
            if getattr(contest, outcome.word):
                message = f"This contest already has a `{outcome.word}`."
                raise refuse(outcome.span, message, "Join the two into one block.")
            contest = replace(contest, **{outcome.word: outcome.body})
        return contest

    def outcome(self, word: Token, body: Block) -> Outcome:
        return Outcome(self.here, word.key, body)

    def effect(self, first: Token, *rest: Any) -> tuple[str, Expr | None]:
        if first.key == "best":
            return "best", self.number(rest[-1])
        if first.key == "a":
            return rest[-1].key, None
        return first.key, rest[0]

    def lasting(self, digits: Token | None = None) -> tuple[int | None]:
        if digits is not None and not 1 <= whole_number(digits) <= MOST_CONTESTS:
            message = f"A modifier lasts for 1 to {MOST_CONTESTS} contests."
            raise refuse(digits.span, message, "For one that never wears off, write `for good`.")
        return (None if digits is None else whole_number(digits),)

    def modifier(
        self,
        target: Place,
        effect: tuple[Any, Expr | None],
        label: Token | None,
        against: tuple[Name, ...] | None,
        lasting: tuple[int | None] | None,
    ) -> Step:
        lasts = lasting[0] if lasting else 1
        return nodes.Modifier(self.here, target, *effect, text_of(label), against or (), lasts)
