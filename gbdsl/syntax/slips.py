"""The slips that people new to the language make most, each recognised by its shape."""

import re
from typing import NamedTuple

from gbdsl.diagnostics import Diagnostic, error
from gbdsl.syntax.tokens import Token


class Slip(NamedTuple):
    # The grammar's rules in which it is looked for.
    rules: str
    # Matched against the line's shape; the first group is what gets marked.
    shape: str
    message: str
    hint: str


# In a shape, each token is followed by a space. T is a text, N a number and D dice.
ANYWHERE = "declaration statement row option answer card"
SLIPS = [
    Slip(ANYWHERE, r"(?:.* )?(/ [/*] )", "A comment starts with `#`.", "Type `#` in its place."),
    Slip(
        "answer",
        r"T (or )T ",
        "A riddle's answers are parted by commas.",
        'Write it like `"candle", "a candle" -> stair`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(T (?:\w+ )+T )",
        "A quote inside a text ends it early.",
        'Put a backslash before each inner quote: `"She says \\"hello\\"."`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(has not? )",
        "`not` comes before `has`.",
        "Write it like `not has rope`.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(then )(?:->|:) ",
        "There is no `then` in a condition.",
        "Leave it out.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.*: )?(lose N \w+ )$",
        "`lose` ends the game; it takes nothing away.",
        "To lower a stat, write it like `gold -= 2`. For a counted item, `drop 2 arrows`.",
    ),
    Slip(
        "option",
        r".*-> \S+ (if )",
        "An option's condition comes before its arrow.",
        'Write it like `"Climb" if has rope -> wall`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?-> (\w+ (?:\w+ )+)$",
        "A stage's name is a single word.",
        "Join the words with `_`, here and in its `stage` line.",
    ),
    Slip(
        "row",
        r"[-N.+, ]+([:).] )T ",
        "Nothing stands between a row's numbers and its text.",
        'Write it like `1-3 "You fall."`.',
    ),
    Slip(
        "row",
        r"[-N., ]+((?:or|and) )N ",
        "A row's results are parted by commas.",
        "Write it like `4, 5`.",
    ),
    Slip(
        "option",
        r"(> )",
        "Prose cannot stand among the options.",
        "Move it above `choose:`, or indent it under an option that ends with a colon.",
    ),
    Slip(
        "option",
        r"([-*+] |N [.)] )",
        "Options need no bullets or numbers; the book adds them.",
        'Start with the label in quotes: `"Go left" -> cave`.',
    ),
    Slip(
        "statement",
        r"(otherwise )(?::|->) ",
        "`otherwise` is written `else`.",
        "Type `else`, lined up with its `if`.",
    ),
    Slip(
        "statement",
        r"((?:choices?|options?|menu) ): ",
        "A list of options starts with `choose:`.",
        "Type `choose`.",
    ),
    Slip(
        "statement",
        r"((?:the end|game over|win|lose|end) )(?:[.!] )?$",
        "An ending needs `win`, `lose` or `end`, and a name.",
        'Write it like `win home "You are home by supper."`.',
    ),
    Slip(
        "statement",
        r"((?:\w+ (?:[,'] )?){3,}[.!?] )$",
        "This looks like prose.",
        "Start it with `>`.",
    ),
    Slip(
        "declaration monster_stats",
        r"(?:(?:monster|item|hand) .*?: )?(?:\w+ = \S+ , )*"
        r"((?!players |carry |stage |start )\w+ [ND] )(?:,|$)",
        "A name and its value have `=` between them.",
        "Write it like `skill = 6`.",
    ),
    Slip(
        "declaration",
        r"(after stage )",
        "A stage ends by jumping away, so nothing can come after it.",
        "Write `before stage NEXT:`, or put a stage `between` this one and the next.",
    ),
    Slip(
        "declaration",
        r"(?:before|after) (\w+ ): ",
        "Say what kind of thing the hook is for.",
        "Write it like `after rule hit:` or `before stage rally:`.",
    ),
    Slip(
        "declaration",
        r"(?:before|after) \w+ \w+ (\( .*?\) )",
        "A hook does not list the rule's parameters; it sees them as they are.",
        "Leave the brackets out.",
    ),
    Slip(
        "declaration",
        r"(override )(?:when|before|after|guard) ",
        "Hooks, guards and standing rules add up, so there is nothing to override.",
        "Leave out `override`.",
    ),
    Slip(
        "declaration",
        r"((?:anytime|deck|group) (?:T )?): ",
        "This needs a name of its own, before any title.",
        'Write it like `anytime pack "Your pack":`, `deck weather:` or `group weapons: axe`.',
    ),
    Slip(
        "declaration",
        r"(at any time |any time )",
        "Options that are always on offer are declared with `anytime`.",
        'Write it like `anytime pack "Your pack":`.',
    ),
    Slip(
        "statement",
        r"(when ).*: ",
        "`when` declares a standing rule, so it cannot stand inside a block.",
        "Move it to the left margin. To test something just here, write `if`.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(?:=|\+=|-=) (ask T )(?:$|;)",
        "A question for a number must say which numbers may be given.",
        'Write it like `let stake = ask "How many?" in 1..coins`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* (?<!= ))?(ask T )in ",
        "A question for a number stands by itself, after an `=`.",
        'Write `let stake = ask "How many?" in 1..coins` first, and then use `stake`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(for \S+ (?:rounds?|fights?|sections?|stages?) )",
        "A change lasts for some `turns`, or for one block.",
        "Write `skill += 2 for 3 turns`, where each `pass` ends a turn, or `with skill += 2:`.",
    ),
    Slip(
        "option",
        r".*T (?:once (?=cooldown)|if .* )(cooldown |once )",
        "`once` or `cooldown` comes right after the label, and an option has only one of them.",
        'Write it like `"Slam" cooldown 2 if hp > 5:`.',
    ),
    Slip(
        "option",
        r"! \w+ ([(<{]? ?\w+ in )",
        "A move's number is named with `@`.",
        'Write it like `!bid @stake in 1..coins "Bid {stake}":`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.*: )?(draw (?!from )\w+ )(?:$|;)",
        "A card is drawn `from` its deck.",
        "Write it like `draw from weather`.",
    ),
    Slip(
        "statement",
        r"(for )(?:each )?\w+ in ",
        "A loop over a group starts with `each`.",
        "Write it like `each crab in crabs:`.",
    ),
    Slip(
        "card",
        r"(N (?:- N )?)(?:T|:|->) ",
        "A deck's row says how many cards it has.",
        'Write it like `2 cards "A storm!"`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(has N \w+ )",
        "`has` takes no number.",
        "A counted item is a number itself: write it like `buns >= 2`.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?(go to )\w+ (?:$|;)",
        "A jump is written with an arrow.",
        "Write it like `-> gate`.",
    ),
    Slip(
        "declaration",
        r"(if ).*: ",
        "An `if` belongs inside a stage.",
        "Indent it there. For a rule that always holds, write `when` in its place.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?ask T ((?:from|between) )",
        "The numbers that may be given come after `in`.",
        'Write it like `let stake = ask "How many?" in 1..coins`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.* )?D ((?:drop|keep) (?:the )?(?:N )?(?:lowest|highest|best|worst) )",
        "Dropping and keeping are written as part of the dice.",
        "Write `4d6dl1` to drop the lowest, or `2d20kh1` to keep the highest.",
    ),
    Slip(
        "option",
        r"((?:for |each )*\w+ in )\w+ T ",
        "An option for each member of a group starts with `@`.",
        'Write it like `@thing in pack "Give up the {thing}":`.',
    ),
    Slip(
        ANYWHERE,
        r"(?:.*: )?((?:lose|drop) (?:any \w+ |N from ))",
        "This is not how the player is made to give something up.",
        "Write `drop any 1`, or `drop any 1 from pack` for a group.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.*: )?(take (?:N )?\w+ )(?:$|;)",
        "`take` is for taking something `from` another player.",
        "To pick something up, write it like `gain rope`.",
    ),
    Slip(
        ANYWHERE,
        r"(?:.*: )?(max(?:imum)? )\( \w+ \) [-+]?= ",
        "A bar's maximum is called `full`.",
        "Write it like `full(stamina) += 2`.",
    ),
    Slip(
        "shown",
        r".*?(\| )",
        "A `|` parts the texts of a `{one of: …}`, an `{if …: …}` or a number.",
        "Write it like `{one of: Rain. | Sun.}` or `{coins: coin | coins}`.",
    ),
    Slip(
        "band",
        r"\w+ (?:T )?(N .*)",
        "A band's edges are written with words.",
        "Write it like `low up to 30%`, or `fair over 30% up to 70%`.",
    ),
    Slip(
        "declaration",
        r"override (?!option |stat |bar |flag |item |role |hand )(\w+ )(?:T )?[=:] ",
        "Say what kind of thing is overridden.",
        "Give the whole line, as in `override option hp = 80` or `override value aim = 3`.",
    ),
    Slip(
        "declaration",
        r"(?!(?:game|author|players|start|stat|option|flag|item) )(\w+ )= ",
        "A declaration starts with a word that says what it is.",
        "Put `stat` in front: `stat gold = 10`. To change a stat, indent the line under a stage.",
    ),
]
SHAPES = {"text": "T", "number": "N", "dice": "D", "prose": ">"}


def known_slip(tokens: list[Token], rule: str) -> Diagnostic | None:
    tokens = tokens[:60]
    shape = "".join(f"{SHAPES.get(token.kind, token.key)} " for token in tokens)
    for slip in SLIPS:
        if rule in slip.rules.split() and (found := re.match(slip.shape, shape)):
            first, last = (shape.count(" ", 0, end) for end in found.span(1))
            span = tokens[first].span.to(tokens[last - 1].span)
            return error("syntax", span, slip.message, slip.hint)
    return None
