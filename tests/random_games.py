"""Small random games that between them use every construct that can change the odds.

Every stat has tight bounds, so each game has few states. Percentages are multiples of 25.
"""

import random

from hypothesis import strategies as st

STAGES = ["a", "3", "b"]
DICE = ["d2", "d3", "2d2", "1dF", "d[0, 0, 2]", "d2!1", "2d2kh1", "2d3kl1", "2d2s2", "(gold)d2"]


def random_games(players=(1, 2, 3), faults=False):
    """A Hypothesis strategy for source texts. With `faults`, play may also reach play errors."""
    return st.integers(0, 2**32).map(lambda seed: random_game(seed, players, faults))


def random_game(seed, players=(1, 2, 3), faults=False, extras=False):
    """Without `faults`, play reaches no play error, though it may go on for ever.

    With `extras` there are standing rules, questions, visits, decks, timers and secret picks too.
    """
    rng = random.Random(seed)
    return (WriterOfExtras if extras else Writer)(rng, rng.choice(players), faults).game()


def indented(lines):
    return ["  " + line for line in lines]


class Writer:
    def __init__(self, rng, players, faults):
        self.rng = rng
        self.pick = rng.choice
        self.players = players
        self.faults = faults
        self.stages = STAGES[: rng.randint(2, 3)]
        self.names = 0
        # What the game has declared so far, by name.
        self.declared = {}

    def game(self):
        lines = []
        for stage in self.stages:
            stray = self.faults and self.rng.random() < 0.15
            last = [f"if {self.condition()}: {self.leave()}"] if stray else self.last_lines()
            body = [line for _ in range(self.rng.randint(1, 3)) for line in self.statement(2)]
            lines += [f"stage {stage}:", *indented(body + last)]

        head = ['game "Random"', f"players {self.players}", "option level = 1 in 0..3"]
        if self.players == 3 and self.rng.random() < 0.6:
            head.append("teams of 1, 2")
        scope = "shared " if self.players == 3 else self.pick(["", "shared "])
        head.append(f"{scope}stat gold = {self.pick(['0', 'level', 'd2'])} in 0..2")
        return "\n".join([*head, *self.declared.values(), *lines]) + "\n"

    def declare(self, name, *lines):
        self.declared.setdefault(name, "\n".join(lines))
        return name

    def new_name(self):
        self.names += 1
        return f"name{self.names}"

    # Expressions

    def number(self, dice=True):
        forms = [
            lambda: str(self.rng.randint(0, 2)),
            lambda: "gold",
            lambda: "level",
            lambda: f"(gold - {self.number(dice)})",
            lambda: f"{self.pick(['min', 'max'])}(gold, {self.number(dice)})",
            lambda: f"(gold * 2 - 3) / 2 + {self.number(dice)}",
            lambda: f"abs({self.number(dice)} - 1)",
            lambda: self.declare("twice", "value twice = gold * 2"),
            lambda: self.grid() + "(gold, level)",
        ]
        if dice:
            forms += [lambda: self.pick(DICE)] * 5
        if self.faults:
            forms.append(lambda: self.pick(["2 / gold", "gold", "gold"]))
        return self.pick(forms)()

    def grid(self):
        rows = ["  columns: 0 or less, 1+", "  0 or less: 2, 1", "  1+: 0, 2"]
        return self.declare("cross", "grid cross(down, along):", *rows)

    def condition(self, dice=True):
        forms = [
            lambda: f"{self.number(dice)} {self.pick(['<', '<=', '==', '!=', '>', '>='])} 1",
            lambda: f"gold {self.pick(['in', 'not in'])} 0, 2",
            lambda: f"not {self.flag()}",
            lambda: f"has {self.item()}",
            lambda: f"visited {self.pick(self.stages)}",
            lambda: "first visit",
            lambda: f"{self.badge()} == red",
            lambda: f"{self.bands()} == weary",
            lambda: f"({self.condition(dice)}) {self.pick(['and', 'or'])} {self.flag()}",
        ]
        if dice:
            forms += [lambda: f"{self.pick(DICE)} > gold", self.lucky]
        return self.pick(forms)()

    def flag(self):
        return self.declare("lit", "shared flag lit")

    def item(self):
        return self.declare("rope", "item rope")

    def badge(self):
        return self.declare("badge", "shared stat badge in red, blue")

    def bar(self):
        return self.declare("vigour", "shared bar vigour = 2 in 0..full(vigour)")

    def bands(self):
        bands = ["  weary up to 50%", "  fresh over 50%"]
        return self.declare("state", f"bands state of {self.bar()}:", *bands)

    def lucky(self):
        body = ["  let passed = d3 <= gold", "  gold -= 1", "  return passed"]
        return self.declare("lucky", "rule lucky:", *body)

    # Statements

    def leave(self):
        if self.rng.random() < 0.65:
            return f"-> {self.pick(self.stages)}"
        return self.pick(["win prize", "win prize", "lose fall", "lose fall", "end draw"])

    def last_lines(self):
        if self.rng.random() < 0.6:
            options = [f'"Way {n}": {self.simple()}; {self.leave()}' for n in range(2)]
            return ["choose:", *indented([*options, f'"Gamble": {self.leave()}'])]
        return [f"chance 1 in 3: {self.leave()}", self.leave()]

    def simple(self):
        forms = [
            lambda: f"gold {self.pick(['=', '+=', '-='])} {self.number()}",
            lambda: f"gold {self.pick(['+=', '-='])} 1",
            lambda: f"{self.flag()} = not lit",
            lambda: f"{self.pick(['gain', 'drop'])} {self.item()}",
            lambda: f"{self.badge()} = {self.pick(['red', 'blue'])}",
            lambda: f"{self.bar()} {self.pick(['+=', '-='])} 1",
            lambda: f'say "You have {{{self.number(dice=False)}}}."',
        ]
        if self.players > 1:
            forms += [lambda: "pass"] * 3 + [lambda: "pass to p1"]
        if self.players == 2:
            forms += [
                lambda: f"give {self.item()} to foe",
                lambda: f"foe.{self.declare('sore', 'flag sore')} = not sore",
            ]
        return self.pick(forms)()

    def block(self, depth):
        if self.rng.random() < 0.2:
            return indented([self.leave()])
        return indented(self.statement(depth - 1))

    def statement(self, depth):
        if depth == 0 or self.rng.random() < 0.2:
            return [self.simple()]
        forms = [self.branch, self.chance, self.table, self.loop, self.choose, self.choose]
        forms += [self.rule, self.pool, self.monster, self.turn_to, self.named_table, self.pack]
        if self.players > 1:
            forms += [self.contest, self.others]
        return self.pick(forms)(depth)

    def branch(self, depth):
        lines = [f"if {self.condition()}:", *self.block(depth)]
        if self.rng.random() < 0.3:
            lines += [f"elif {self.condition()}:", *self.block(depth)]
        return lines + self.pick([[], ["else:", *indented([self.simple()])]])

    def chance(self, depth):
        heads = ["chance 1 in 3:", "chance 25%:", "chance (gold * 50)%:", "chance gold in 3:"]
        heads += ["try 2 times at 50%:", "try gold + 1 times at 50% needing 2:"]
        return [self.pick(heads), *self.block(depth)]

    def table(self, depth):
        head = self.pick(["roll d3:", "roll d2 + gold:", "look up gold + 1:", "roll or pick d3:"])
        second = "2: gold += 1; reroll" if head.endswith("d3:") else '2 "Nothing."'
        last = self.pick(["else", "3+", "3"] if self.faults else ["else", "3+"])
        rows = ["1:", *self.block(depth), second, f"{last}: {self.simple()}"]
        return [head, *indented(rows)]

    def named_table(self, depth):
        rows = ["  1: gold -= 1", "  2: reroll or pick", '  3 "Calm."']
        return [f"roll on {self.declare('weather', 'table weather = d3:', *rows)}"]

    def loop(self, depth):
        if self.rng.random() < 0.5:
            stop = f"  if {self.condition()}: stop"
            return [f"repeat {self.pick(['2', 'gold'])}:", stop, f"  {self.simple()}"]
        return [f"while gold == {self.rng.randint(0, 2)}:", *self.block(depth)]

    def choose(self, depth):
        once = self.pick(["", "", " once"]) if self.players == 1 else ""
        lines = [f'"First"{once} if {self.condition(dice=False)}:', *self.block(depth)]
        if self.players > 1 and self.rng.random() < 0.3:
            lines.append(f'!poke @foe "Poke": {self.simple()}')
        guard = " if gold > 0" if self.faults and self.rng.random() < 0.4 else ""
        return ["choose:", *indented([*lines, f'"Second"{guard}'])]

    def rule(self, depth):
        name = self.new_name()
        body = ["if amount > 1: return", *self.statement(depth - 1), "gold += amount"]
        self.declare(name, f"rule {name}(amount):", *indented(body))
        return [f"do {name}({self.number()})", *self.pick([[], [f"do {name}(1)"]])]

    def pool(self, depth):
        high, low = self.new_name(), self.new_name()
        dice = self.pick(["2d2", "(gold)d3"])
        return [f"let {high}, {low} = sorted {dice}", f"if {high} > {low}:", *self.block(depth)]

    def monster(self, depth):
        self.declare("wolf", "monster wolf: fur = 1")
        self.declare("imp", "monster imp: fur = 0")
        body = ["  if beast.fur > 0: beast.fur -= 1", "  else: gold += 1"]
        self.declare("comb", "rule comb(beast):", *body)
        return [f"do comb({self.pick(['wolf', 'imp'])})", *self.pick([[], ["reset wolf"]])]

    def pack(self, depth):
        if self.players > 1:
            return [self.simple()]
        self.declare("carry", "carry 1")
        self.declare("lamp", "item lamp")
        return [self.pick(["gain lamp", f"gain {self.item()}", "drop everything"])]

    def turn_to(self, depth):
        if self.faults and self.rng.random() < 0.3:
            return ["if gold > 0: turn to gold + 2"]
        return ["turn to gold + 2", "else:", f"  {self.simple()}"]

    def contest(self, depth):
        self.declare("grip", "contest grip = d2")
        boons = ["+1", "best of 2"] + ["a block", "a forced reroll"] * (self.players == 2)
        tie = self.pick(["tie: reroll", "tie: gold += 1"])
        boon = f"grip gets {self.pick(boons[1:] if tie == 'tie: reroll' else boons)}"
        return [boon, "contest grip:", *indented(["winner:", *self.block(depth), tie])]

    def others(self, depth):
        self.declare("leader", "role leader = p2")
        if self.rng.random() < 0.2:
            return [self.pick(["knock out p2", "bring back p2", "leader = you"])]
        return [self.pick(["each player:", "as leader:"]), *self.block(1)]


class WriterOfExtras(Writer):
    def statement(self, depth):
        if depth == 0 or self.rng.random() < 0.5:
            return super().statement(depth)
        forms = [self.standing_rule, self.anytime, self.question, self.riddle, self.several]
        forms += [self.deck, self.for_a_block, self.visit]
        if self.players > 1:
            forms += [self.timed, self.secret]
        return self.pick(forms)(depth)

    def standing_rule(self, depth):
        self.declare("when", f"when gold == 2: {self.pick([self.leave(), 'gold -= 1'])}")
        return ["gold += 1"]

    def anytime(self, depth):
        self.declare("pocket", 'anytime pocket "Pocket":', '  "Spend" if gold > 0: gold -= 1')
        return self.choose(depth)

    def question(self, depth):
        name = self.new_name()
        return [f'let {name} = ask "How many?" in {int(self.faults)}..gold', f"gold -= {name}"]

    def riddle(self, depth):
        rows = ['"echo":', *self.block(depth), f"else: {self.simple()}"]
        return ['ask "What answers?":', *indented(rows)]

    def several(self, depth):
        options = [f'"One": {self.simple()}', f'"Two" if gold > 0: {self.simple()}', '"Three"']
        return ["choose 2:", *indented(options)]

    def deck(self, depth):
        cards = ['  2 cards "Rain.": gold -= 1', '  1 card "Sun.": gold += 1']
        return [f"draw from {self.declare('omens', 'deck omens:', *cards)}"]

    def for_a_block(self, depth):
        return ["with gold += 1:", *self.block(depth)]

    def visit(self, depth):
        """A rule may not visit, so the checks turn some of these games down."""
        back = self.pick(["go back", "if gold > 0: go back"])
        lines = ["stage inn:", *indented([self.simple(), back])]
        self.declare("inn", *lines, *indented([self.leave()] * (back != "go back")))
        self.declare("start", "start a")
        return ["visit inn"]

    def timed(self, depth):
        return [f"{self.flag()} = true for 2 turns"]

    def secret(self, depth):
        options = [f'"High": {self.simple()}', f'"Low" if gold > 0: {self.simple()}']
        return ["choose secretly:", *indented(options)]
