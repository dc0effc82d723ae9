"""Long books with items, gold and fights, in which three faults and one narrow gate are planted.

Nothing else is wrong with them, by their making: each section leads on to the next whatever the
reader has, each item may be taken or left, and with the best dice no one is ever hurt.
"""

import random

# How far back some options lead: not at all, a few sections, or anywhere.
SHAPES = {"onward": 0, "winding": 12, "open": 400}


def faulty_book(seed: int, shape: str, sections: int = 400, items: int = 30) -> str:
    return "\n".join(_Writer(random.Random(seed), SHAPES[shape], sections, items).lines()) + "\n"


class _Writer:
    def __init__(self, rng: random.Random, back: int, sections: int, items: int) -> None:
        self.rng = rng
        self.back = back
        self.sections = sections
        self.items = [f"item_{number}" for number in range(items)]
        self.head = ['game "The Long Road"', "include skill_combat", "stat gold = d6 + 6"]
        self.head += ["stat omens = 0", "item key", "item sun", "item moon"]
        self.head += [f"item {item}" for item in self.items]
        self.events: list[list[str]] = [[] for _ in range(sections)]
        self.options: list[list[str]] = [[] for _ in range(sections)]
        self.tail: list[str] = []

    def lines(self) -> list[str]:
        self._scatter_items()
        self._plant()
        body = []
        for at in range(self.sections - 1):
            body += [f"stage s{at}:", f"  > This is section {at}, and you have {{gold}} gold."]
            body += ["  " + line for line in self.events[at] + self._hazard(at)]
            body += ["  choose:", *("    " + line for line in self.options[at] + self._ways(at))]
        return [*self.head, *body, f"stage s{self.sections - 1}:", "  win home", *self.tail]

    def _between(self, first: float, last: float) -> int:
        return self.rng.randrange(int(first * self.sections), int(last * self.sections))

    def _ahead(self, at: int) -> str:
        return f"s{min(at + self.rng.randint(2, 6), self.sections - 1)}"

    def _ways(self, at: int) -> list[str]:
        ways = [f'"Go on" -> s{at + 1}', f'"Take a side road" -> {self._ahead(at)}']
        if self.back and at and self.rng.random() < 0.15:
            ways.append(f'"Turn back" -> s{self.rng.randrange(max(at - self.back, 0), at)}')
        return ways

    def _hazard(self, at: int) -> list[str]:
        kind = self.rng.randrange(10)
        if kind == 0:
            skill, stamina = self.rng.randint(5, 9), self.rng.randint(4, 12)
            self.head.append(f"monster beast_{at}: skill = {skill}, stamina = {stamina}")
            return [f"do fight(beast_{at})"]
        if kind == 1:
            return ["roll d6:", "  1-2: do hurt(d3)", "  3-5: gold += 1", "  6: gold += d6"]
        if kind == 2:
            return ["if not lucky: do hurt(2)" if at < 3 else "chance 30%: do hurt(2)"]
        if kind == 3:
            price = self.rng.randint(2, 9)
            meal = f"gold -= {price}; stamina += 4; -> s{at + 1}"
            self.options[at].append(f'"Buy a meal" if gold >= {price}: {meal}')
        return []

    def _scatter_items(self) -> None:
        for item in self.items:
            found = self._between(0, 0.45)
            self.options[found].append(f'"Take {item}": gain {item}; -> s{found + 1}')

            for use in range(3):
                at = self._between(0.6, 0.99)
                other = self.rng.choice([each for each in self.items if each != item])
                # An item is used up, if at all, by an option that may be passed over.
                test = [f"has {item}", f"has {item} and not has {other}", f"has {item}"][use]
                spend = f"drop {item}; " if use == 2 else ""
                name = f"{item}_door_{use}"
                self.options[at].append(f'"Open {name}" if {test}: {spend}-> {name}')
                self.tail += [f"stage {name}:", "  gold += 2", f"  -> {self._ahead(at)}"]

    def _plant(self) -> None:
        at = self._between(0.5, 0.9)
        self.options[at].append('"Unlock" if has key -> vault # expect: never-offered')
        self.tail += ["stage vault: # expect: unreachable-stage", "  gain key", f"  -> s{at}"]

        gifts = ["if first visit:", "  choose:", '    "Sun": gain sun', '    "Moon": gain moon']
        self.events[self._between(0.05, 0.2)] += gifts
        at = self._between(0.7, 0.95)
        self.options[at].append('"Both" if has sun and has moon -> shrine # expect: never-offered')
        self.tail += ["stage shrine: # expect: unreachable-stage", f"  -> s{at + 1}"]

        at = self._between(0.7, 0.95)
        heavy, heavier, rope = self.rng.sample(self.items, 3)
        self.options[at].append('"Climb down" -> pit')
        self.tail += [
            "stage pit: # expect: trap",
            f"  if has {rope} or not has {heavy} or not has {heavier} -> s{at + 1}",
            "  -> pit_floor",
            "stage pit_floor: # expect: trap",
            "  choose:",
            '    "Try again" -> pit',
            '    "Wait" -> pit_floor',
        ]

        # Three rolls of a d1000, far apart, and no second try: one game in a billion.
        for third in range(3):
            at = self._between(0.25 * third + 0.02, 0.25 * third + 0.2)
            face = self.rng.randint(2, 999)
            self.events[at].append(f"if first visit and d1000 == {face}: omens += 1")
        at = self._between(0.85, 0.98)
        self.options[at].append('"Pass the gate" if omens == 3 -> garden')
        self.tail += ["stage garden:", "  win blessed"]
