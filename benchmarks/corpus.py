"""Books of different shapes, for lint. Each is a function of a seed and a size.

A line that ends in `# expect: CODE` has a fault that was planted there. Other faults may arise by
chance, so a book is judged against the first release too. `faulty_books.py` has three more shapes.
"""

import random
from collections.abc import Callable

from faulty_books import SHAPES, faulty_book

SKILLS = ["climbing", "cooking", "juggling", "mending", "rowing", "singing", "sums", "tracking"]


def _book(*parts: list[str]) -> str:
    return "\n".join(line for part in parts for line in part) + "\n"


def hubs(seed: int, size: int) -> str:
    """Towns with a shop, work and errands. Each gate wants a pass that is bought or earned."""
    rng, towns = random.Random(seed), max(size // 8, 2)
    head = ['game "Market Towns"', "stat gold = d6 in 0..99", "stat days = 0"]
    body = []
    for town in range(towns):
        wares = {f"ware_{town}_{n}": rng.randint(3, 30) for n in range(3)}
        head += [f"item {ware}" for ware in wares] + [f"codeword pass_{town}"]
        body += [f"stage town_{town}:", "  choose:", f'    "Shop" -> shop_{town}']
        body += [f'    "Work" -> work_{town}', f'    "Leave" if has pass_{town} -> road_{town}']
        body += [f'    "Errand {n}" if has {w} -> errand_{town}_{n}' for n, w in enumerate(wares)]
        body += [f'    "Go back" -> town_{town - 1}'] if town else []
        body += [f"stage shop_{town}:", "  choose:"]
        for ware, price in wares.items():
            test = f"gold >= {price} and not has {ware}"
            body.append(f'    "Buy {ware}" if {test}: gold -= {price}; gain {ware}; -> shop_{town}')
        body += ['    "Buy a palace" if gold > 99: win rich # expect: never-offered'] * (town == 1)
        body += [f'    "Out" -> town_{town}', f"stage work_{town}:", "  days += 1"]
        body += ["  roll d6:", "    1: gold -= 1", "    2-6: gold += d3", f"  -> town_{town}"]
        for number, ware in enumerate(wares):
            reward = f"gain pass_{town}" if number == town % 3 else "gold += 5"
            body += [f"stage errand_{town}_{number}:", f"  drop {ware}; {reward}; -> town_{town}"]
        body += [f"stage road_{town}:", f"  -> town_{town + 1}"]
    return _book(head, body, [f"stage town_{towns}:", "  win home"])


def skills(seed: int, size: int) -> str:
    """The reader picks four skills of eight, and gates are opened by skills and by rolls."""
    rng = random.Random(seed)
    head = ['game "Four Skills"', "stat wits = d10 + 9", *(f"flag {each}" for each in SKILLS)]
    body = ["stage school:", "  repeat 4:", "    choose:"]
    body += [f'      "Learn {each}" if not {each}: {each} = true' for each in SKILLS]
    body.append("  -> s0")
    for at in range(size):
        ahead = f"s{min(at + rng.randint(2, 9), size)}"
        one, other = rng.sample(SKILLS, 2)
        body.append(f"stage s{at}:")
        match rng.randrange(4):
            case 0:
                cut = rng.randint(3, 8)
                body += ["  let luck = d10", f"  if {one}: luck += 2", "  choose:"]
                body += [f'    "Low" if luck <= {cut} -> s{at + 1}']
                body += [f'    "High" if luck > {cut} -> {ahead}']
            case 1:
                cut = rng.randint(15, 25)
                body += ["  let luck = d10", "  choose:"]
                body += [f'    "Fail" if luck + wits < {cut} -> s{at + 1}']
                body += [f'    "Pass" if luck + wits >= {cut} -> {ahead}']
            case 2:
                body += ["  choose:", f'    "Use it" if {one} or {other} -> {ahead}']
                body += [f'    "Do without" if not {one} and not {other} -> s{at + 1}']
            case _:
                body += ["  choose:", f'    "On" -> s{at + 1}', f'    "Aside" -> {ahead}']
    five = " and ".join(SKILLS[:5])
    last = [f"stage s{size}:", "  choose:", f'    "Boast" if {five} # expect: never-offered']
    return _book(head, body, last, ['    "Bow"', "  win home"])


def hard_fights(seed: int, size: int) -> str:
    """Every round of a fight costs health, even with the best dice, and rests are few."""
    rng = random.Random(seed)
    head = ['game "Bruises"', "stat might = d6 + 6", "bar health = d10 + 30 in 0..full(health)"]
    head += ["item salves = 2", "rule fight(enemy):", "  while enemy.health > 0:"]
    head += ["    enemy.health -= max(d6 + might - enemy.might, 1)", "    health -= d4"]
    head += ["    if health <= 0: lose beaten"]
    body = []
    for at in range(size):
        body.append(f"stage s{at}:")
        if at % 6 == 3:
            stats = f"might = {rng.randint(6, 12)}, health = {rng.randint(8, 20)}"
            head.append(f"monster beast_{at}: {stats}")
            body.append(f"  do fight(beast_{at})")
        body += ["  health += d6"] * (at % 10 == 9) + ["  gain salves"] * (at % 25 == 0)
        body += ["  choose:", f'    "On" -> s{at + 1}']
        body += [f'    "Aside" -> s{min(at + rng.randint(2, 3), size)}']
        if at % 7 == 0:
            body.append(f'    "Salve" if has salves: drop salves; health += 6; -> s{at + 1}')
        if at % 20 == 19:
            body.append(f'    "Leap" if health >= {rng.randint(20, 38)} -> s{min(at + 4, size)}')
    return _book(head, body, [f"stage s{size}:", "  win home"])


def small_pack(seed: int, size: int) -> str:
    """Four things can be carried, of many. Some doors want two or three, and one wants five."""
    rng, items = random.Random(seed), [f"thing_{n}" for n in range(max(size // 8, 6))]
    head = ['game "The Small Pack"', "carry 4", *(f"item {each}" for each in items)]
    finds = dict(zip(rng.sample(range(size // 2), len(items)), items, strict=True))
    body = []
    for at in range(size):
        body += [f"stage s{at}:", *([f"  gain {finds[at]}"] if at in finds else [])]
        body += ["  choose:", f'    "On" -> s{at + 1}']
        if at >= size // 2 and at % 3 == 0:
            needs = " and ".join(f"has {each}" for each in rng.sample(items, rng.randint(1, 3)))
            body.append(f'    "Open the door" if {needs} -> s{min(at + 3, size)}')
        body += [f'    "Turn back" -> s{max(at - 5, 0)}'] * (at % 11 == 10)
    five = " and ".join(f"has {each}" for each in items[:5])
    last = [f"stage s{size}:", "  choose:", f'    "Show off" if {five} # expect: never-offered']
    return _book(head, body, last, ['    "Rest"', "  win home"])


def melee(players: int) -> Callable[[int, int], str]:
    """A fight with targets, stuns and a limited cure. Two players can also rest at will."""

    def write(seed: int, size: int) -> str:
        health = random.Random(seed).randint(40, 60)
        head = ['game "Melee"', f"players {players}", f"bar hp = {health} in 0..full(hp)"]
        head += ["flag stunned", "stat rage = 0 in 0..5", "stage turn:", "  if stunned:"]
        head += ["    stunned = false", "    pass", "    -> turn", "  choose:"]
        moves = ['!hit @foe "Hit {foe}": do hurt(d6 + rage); rage += 1']
        moves += ['!stun @foe "Stun {foe}" if rage >= 2: rage -= 2; foe.stunned = true']
        moves += ['!roar "Roar" if rage > 5 # expect: never-offered']
        moves += ['!rest "Rest": hp += d4'] * (players == 2)
        rule = ["rule hurt(amount):", "  foe.hp -= amount", "  if foe.hp <= 0:"]
        rule += ["    knock out foe", "    if teams_left == 1: win last_standing"]
        return _book(head, [f"    {move}" for move in moves], ["  pass", "  -> turn"], rule)

    return write


def _faulty(shape: str) -> Callable[[int, int], str]:
    return lambda seed, size: faulty_book(seed, shape, size, max(size // 13, 4))


CORPUS: dict[str, Callable[[int, int], str]] = {
    **{shape: _faulty(shape) for shape in SHAPES},
    "hubs": hubs,
    "skills": skills,
    "hard_fights": hard_fights,
    "small_pack": small_pack,
    **{f"melee_of_{players}": melee(players) for players in (2, 3, 4)},
}


def dead_ends(rooms: int) -> str:
    """One option of each room runs off its end."""
    room = 'stage room_{}:\n  choose:\n    "On" -> room_{}\n    "Stay"'
    stages = [room.format(at, at + 1) for at in range(rooms)]
    return _book(['game "Loose Ends"'], stages, [f"stage room_{rooms}: win out"])


def many_items(rooms: int) -> str:
    """Each room may give an item of its own, and six can be carried."""
    lines = ['game "Jumble"', "carry 6"]
    for at in range(rooms):
        lines += [f"item i{at}", f"stage room_{at}:", f"  chance 50%: gain i{at}"]
        lines += [f'  if has i{at // 2}: say "It rattles."', f"  -> room_{at + 1}"]
    return _book(lines, [f"stage room_{rooms}: win out"])


def planted_in(text: str) -> set[tuple[int, str]]:
    """Each fault as its line's number and its code."""
    lines = enumerate(text.splitlines(), 1)
    return {(at, line.partition("# expect: ")[2]) for at, line in lines if "# expect: " in line}
