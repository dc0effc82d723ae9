"""The usual ways to say "go there", "roll this" and "it is over", with the usual slips."""

import re
from typing import Literal, NamedTuple


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


DASH = "[-\u2010-\u2015\u2212]"
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER_WORDS_TO_12 = (*NUMBER_WORDS, "eleven", "twelve")
SPELT = "|".join(NUMBER_WORDS_TO_12)

# Costs little, and spares a long pattern most of the places in a text.
NOT_MID_WORD = r"(?:(?<![a-z])|(?![a-z\s]))"
DIGIT = re.compile("[0-9]")
# Every wording below that needs no digit has one of these in it.
CUE = re.compile(
    r"end|fin|over|roll|role|die|dice|d%|coin|random|throw|next|stag|stg|satg|staeg|section|page|entry"
    r"|paragraph|number|reference|point|luck|skill|code|items|inventory|equipment|sheet|chart"
    r"|complete|congrat|w[io]n\b|los[te]|failed|dead"
    r"|killed|slain"
)


def is_plain(text: str) -> bool:
    """A quick way to pass over most sentences of a book."""
    return not DIGIT.search(text) and not CUE.search(text.lower())


# Links

STAGE = r"s(?!eat)[tage]{3,5}s?"
STAGE_WORD = rf"(?:{STAGE}|phase|step|round|scene|part|table|room|chapter|area|event|level)"
SECTION_WORD = r"""(?:sections?|sect?\.|paragraphs?|para\.?|entry|passage|page|pg?\.|number|no\.
    |ref\.?|reference)"""
NOUN = rf"(?:(?:{STAGE_WORD}|{SECTION_WORD})\s*(?:\#|no\.\s*|number\s+)?|[§\#]\s*)"
# 12, 12a, 2-A, 2 - A, 2.1
KEY = rf"""[0-9]{{1,6}}
    (?:{DASH}?[a-z](?![\w'’])|\s(?:{DASH}\s)?(?-i:[A-H])(?=\s*(?:[).,;:\]]|or\b|$))|\.[0-9]{{1,2}}\b)?
    (?!\w)"""
# "Go to 30 feet" is no link.
NO_MEASURE = r"""(?!\s*(?:%|o'clock|[,:][0-9]{2}|(?:feet|foot|ft|yards?|met(?:re|er)s?|miles?|paces
    |steps|inches|degrees|points?|gold|coins?|years?|days?|hours?|minutes?|seconds?|times|hp
    |stamina|health|percent|different|other|more|of|[ap]\.?m)\b
    |(?-i:[A-Z][a-z]+\s(?:Street|Road|Lane))))"""
MOVE = r"""(?:go(?:es|ing)?|turn(?:s|ing)?|tunr|trun|return(?:s|ing)?|proceed(?:s|ing)?|flip|skip
    |continu(?:es?|ing)|head|jump|move[s]?|advances?|carry\s+on|read\s+on)"""
HOW = r"""(?:(?:back|on|now|straight|directly|ahead|forward|over|instead|immediately
    |at\s+once)\s+)*"""
ARROW = r"(?:-{1,2}>|=>|→|⇒|➔|➜)"
FOREIGN = r"""(?:(?:(?:lies\s+)?weiter|lies|gehe?)\s+(?:bei|mit|zu)(?:\s+abschnitt)?
    |(?:rendez-vous|allez|retournez)\s+au(?:\s+paragraphe)?|(?:pasa|ve|vai|torna)\s+al
    (?:\s+(?:párrafo|paragrafo))?)"""
LINK = _pattern(
    rf"""{NOT_MID_WORD}(?=[^0-9]{{0,50}}[0-9])(?:
        \b(?:go(?:es|ing)?|turn(?:s|ing)?|tunr|trun|return(?:s|ing)?|proceed(?:s|ing)?|flip|skip
            |continu(?:es?|ing)|jump|head|move\s+on)\s*{HOW}(?:to|too|ot)
            \s*:?\s*(?:either\s+)?\[?{NOUN}?
      | \b(?:continue[sd]?|read\s+on|carry\s+on|resume)\s+(?:reading\s+)?(?:at|with|from)\s+{NOUN}?
      | \b{MOVE}\s*{HOW}(?:(?:to|too|ot|onto|the|t|on|in)\s+){{0,2}}\[?{NOUN}
      | \b(?:cho+ses?|picks?)\s+(?:between\s+|either\s+)?(?={STAGE}|section){NOUN}
      | \b(?:back|on|then)\s+to\s+\[?{NOUN}
      | \b(?:see|read|repeat|restart|redo)\s+\[?(?:(?:stage|section|paragraph|entry)\s*|§\s*)
      | (?<=\()\s*(?:see\s+{NOUN}?|(?:to\s+)?(?:stage|section)\s*|§\s*)(?={KEY}\s*\))
      | {ARROW}\s*\[?{NOUN}?
      | \b{FOREIGN}\s+
      | (?<!\.)\.{{5,}}(?!\.)\s*
    )
    \[?(?P<keys>{KEY}{NO_MEASURE}
        (?:(?:\]?\s*,\s*\[?{NOUN}?{KEY}){{0,20}}\]?\s*(?:,?\s*or|/)\s*(?:to\s+)?
            \[?{NOUN}?{KEY}{NO_MEASURE}(?!\s*{DASH}\s*[0-9]|\s*[:=]))*)
    (?:(?<=\w)\](?![(\[]))?"""
)
# Links that lean on their place: "..., or to 6 if you hide", a row that is only "Stage 3".
SECOND_LINK = _pattern(rf"\b(or|and|otherwise),?\s+(?=to\s+{NOUN}?{KEY})")
ONLY_A_NAME = _pattern(rf"\[?{NOUN}{KEY}\]?[\s.,;/|]*")
SPELT_KEY = _pattern(rf"\b({STAGE}|section|paragraph|page)\s+({SPELT})\b")
MENTION = _pattern(rf"\b(?:{STAGE}|section|paragraph)\s*[0-9]")
AGAIN = _pattern(r"\b(?:again|anew|restart|start\s+over|replay)\b")
NEXT = _pattern(rf"\b{MOVE}\s*{HOW}to\s+(?:the\s+)?next\s+(?:stage|section|paragraph)\b")
START = _pattern(
    rf"\b(?:start|begin)s?\s+(?:reading\s+)?(?:at|with|on|from|in)\s+\[?{NOUN}?({KEY})"
)
# Looks like a way on, but names no section.
VAGUE_LINK = _pattern(
    r"""\b(?:turn|go|return)\s+(?:back\s+)?to\s+(?:the|that|this|any)\s+(?:\w+\s+)?
    (?:section|paragraph|stage|page|entry|number|reference)\b"""
)
AWAITS_NUMBER = _pattern(rf"(?:\b(?:to|at|see|or|and|of|from|the|a|you\s+roll)|\b{NOUN}|,)\s*$")
ONE_KEY = _pattern(KEY)


def key_of(written: str) -> str:
    """`02-A` is `2a`."""
    return re.sub(rf"{DASH}|\s|^0+(?=[0-9])", "", written.lower()).replace(".", "_")


def link_keys(link: re.Match[str]) -> list[str]:
    return [key_of(each) for each in ONE_KEY.findall(link["keys"])]


def keys_gone_back_to(text: str) -> list[str]:
    links = (link for link in LINK.finditer(text) if re.search("(?i)back|return", link[0]))
    return [key for link in links for key in link_keys(link)]


# Dice

DICE = rf"""(?:
    (?:(?P<many>{SPELT}|[0-9]{{1,2}})\s+(?:x\s*)?)?
        (?P<count>[0-9]{{0,2}})d[\s-]?(?P<sides>[0-9]{{1,3}}|%)(?:'?s)?(?!\w)
  | (?P<number>{SPELT}|[0-9]{{1,2}}|an?|the|your|another|a\s+pair\s+of|a\s+single|both)\s+
        (?:(?P<faces>[0-9]{{1,3}}|{SPELT}|twenty)[\s-]sided\s+)?(?:die|dice)\b
)(?:\s*(?P<sign>[+]|{DASH}|plus|minus|and\s+add|and\s+subtract)\s*(?P<bonus>[0-9]{{1,2}})
    (?![\w):]|\s*{DASH}))?"""
ROLL = _pattern(
    rf"""\b(?:(?:roll?(?:s|ing)?|rolll|role|throws?|toss|cast)\s*:?\s*(?:with\s+)?
        (?:an?\s+|the\s+|another\s+|your\s+)??{DICE}
      | (?P<digit>(?:pick|choose)\s+a\s+(?:random\s+)?number\s+from\s+the\s+random\s+number\s+table)
      | (?P<coin>(?:flip|toss)e?s?\s+a\s+coin))"""
)
BARE_DICE = _pattern(rf"(?<!\w){DICE}")
FREE_CHOICE = r"""(?:freely\s+|just\s+)?(?:cho+se|pick|select|free\s+(?:choice|pick))
    (?:\s+(?:freely|any|an?|one|another|other|row|option|result|your|own|yourself|of|from|the
        |above))*\b"""
REROLL = _pattern(
    rf"""\b(?:re{DASH}?\s?roll|roll\s+again|throw\s+again|roll\s+over)
    (?P<pick>,?\s*(?:or|/)\s*{FREE_CHOICE})?"""
)
FREE_PICK = _pattern(rf"\b{FREE_CHOICE},?\s*(?:or|/)\s*(?:re-?roll|roll\s+again)")
PICK = _pattern(r"\b(?:cho+ses?|picks?|selects?|choice|decides?)\b")
OR_PICK = _pattern(
    rf"""{PICK.pattern}[^.]{{0,60}}\bor\s+roll | \bor\s+(?:just\s+|freely\s+)?{PICK.pattern}"""
)
PLAYERS = _pattern(
    r"\b(?:winner|loser|both|each\s+player|players?\s*[12]|attacker|defender|higher|highest)\b"
)
CHANGED_ROLL = _pattern(r"\b(?:add|adding|plus|subtract|minus|deduct|double|multiply|twice)\b|\+")


def number_of(written: str) -> int:
    word = written.lower()
    if word in NUMBER_WORDS_TO_12:
        return NUMBER_WORDS_TO_12.index(word) + 1
    if word.isdigit():
        return int(word)
    return 20 if word == "twenty" else 2 if word == "both" or "pair" in word else 1


class Dice(NamedTuple):
    many: int
    sides: int
    bonus: int = 0

    def __str__(self) -> str:
        bonus = f" {'+' if self.bonus > 0 else '-'} {abs(self.bonus)}" if self.bonus else ""
        return f"{self.many if self.many > 1 else ''}d{self.sides}{bonus}"

    @property
    def results(self) -> range:
        return range(self.many + self.bonus, self.many * self.sides + self.bonus + 1)


def dice_of(found: re.Match[str]) -> Dice:
    if found.groupdict().get("coin"):
        return Dice(1, 2)
    if found.groupdict().get("digit"):
        return Dice(1, 10, -1)
    many = number_of(found["count"] or found["many"] or found["number"] or "1")
    sides = 100 if found["sides"] == "%" else number_of(found["sides"] or found["faces"] or "6")
    sign = 1 if (found["sign"] or "").lower().endswith(("+", "plus", "add")) else -1
    return Dice(max(many, 1), max(sides, 1), sign * int(found["bonus"] or 0))


# Results

COUNT = rf"(?:[0-9]{{1,3}}|{SPELT})(?!\w)"
RESULT = rf"""(?:
    (?:less|lower)\s+than\s+{COUNT} | (?:more|higher|greater)\s+than\s+{COUNT}
  | (?:under|below|over|above|at\s+least|at\s+most|up\s+to)\s+{COUNT}
  | between\s+{COUNT}\s+and\s+{COUNT}
  | {COUNT}(?:\s*(?:{DASH}|~|\.\.|to\b|through\b)\s*{COUNT}|\+
        |\s+(?:or|and)\s+(?:more|higher|above|over|greater|better|up|less|lower|below|under|fewer)\b)?
  | (?:odd|even)\b(?:\s+number)? | heads\b | tails\b
)"""
RESULTS = rf"(?P<results>{RESULT}(?:\s*(?:,\s*or\b|,|or\b|and\b|&|/)\s*(?:an?\s+)?{RESULT})*)"
# A table's row at the start of a line: `1-2)`, `3.`, `(4)`, `5 - `, `| 6 |`, `1-3 You fall`.
ROW = _pattern(
    rf"""\s*(?:[-*+•|]\s+)?(?:\*\*|[(\[])?(?=[0-9]|odd|even|heads|tails){RESULTS}
    (?P<mark>\s*(?:\.?[)\]]:?|[:=|](?![0-9>])|\.(?![0-9])|{DASH}+(?![0-9>])|(?={ARROW})|\*\*:?)
        (?:\*\*)?|\t|\s)\s*"""
)
# The same in running text.
OUTCOME = _pattern(
    rf"""(?:(?:but|and|or)\s+)?(?:
        (?:if|should|when)\s+(?:you|they|he|she)(?:\s+have|'ve)?\s+
            (?:roll(?:ed|s)?|picked|throw|threw|scored?|gets?|got)\s+(?:a\s+total\s+of\s+)?
      | if\s+(?:it|(?:the|your)\s+(?:(?:die|dice)\s+)?
            (?:result|roll|total|number|score|die|dice|sum|coin)(?:\s+rolled
                |\s+(?:that\s+)?you(?:\s+have)?\s+(?:rolled|picked|chosen|threw))?)
            (?:\s+(?:is|was|shows?|comes?\s+up|lands?(?:\s+on)?)|['’]s)\s+
      | (?:on|with|for)\s+(?:a\s+(?:roll|result|total|score)\s+of\s+)?
      | (?:an?\s+)?(?:roll|result|total)\s+of\s+
      | if\s+
      | (?P<bare>)
    )(?:an?\s+)?{RESULTS}
    (?(bare)\s*(?:[:)=](?![0-9>])|{DASH}\s|(?=,?\s*(?:{ARROW}|{MOVE}\b|re-?roll)))
      |(?:\s*(?:[,:)=]|{DASH}+\s)
        |(?=\s*(?:{ARROW}|\(|(?:{MOVE}|you|your|the|it|then|re-?roll|roll)\b))))
    [\s,]*(?:then\s+)?"""
)
OTHERWISE = _pattern(
    r"""(?:otherwise|else|if\s+not
    |(?:on\s+|for\s+|if\s+you\s+roll\s+)?any(?:thing\s+else|\s+other(?:\s+\w+)?))\b[\s,:]*"""
)


class Results(NamedTuple):
    """From `low` to `high`; None is an open end."""

    low: int | None
    high: int | None

    def __str__(self) -> str:
        if self.low is None:
            return f"{self.high} or less"
        if self.high is None:
            return f"{self.low}+"
        return str(self.low) if self.low == self.high else f"{self.low}-{self.high}"

    def holds(self, result: int) -> bool:
        return (self.low is None or self.low <= result) and (
            self.high is None or result <= self.high
        )


ONE_RESULT = _pattern(RESULT)
ONE_COUNT = _pattern(rf"\b{COUNT}")


def results_of(written: str, dice: Dice) -> list[Results]:
    found: list[Results] = []
    for each in ONE_RESULT.findall(written.lower()):
        numbers = [number_of(number) for number in ONE_COUNT.findall(each)]
        # On percentile dice 00 is the highest, and so is the 0 in "8-0".
        if re.search(rf"\b00$|{DASH}\s*0$", each):
            numbers[-1] = 100 if each.endswith("00") else 10
        if each in ("heads", "tails"):
            found.append(Results(1, 1) if each == "heads" else Results(2, 2))
        elif not numbers:
            odd = each.startswith("odd")
            found += [Results(n, n) for n in dice.results if n % 2 == odd]
        elif len(numbers) == 2:
            found.append(Results(min(numbers), max(numbers)))
        else:
            found.append(_one_sided(each, numbers[0]))
    return found


def _one_sided(written: str, number: int) -> Results:
    if re.match("less|lower|under|below", written):
        return Results(None, number - 1)
    if re.match("more|higher|greater|over|above", written):
        return Results(number + 1, None)
    if re.search("most|up to|less|lower|below|under|fewer", written):
        return Results(None, number)
    if re.search(r"least|\+|\s", written):
        return Results(number, None)
    return Results(number, number)


# Endings

# Says that it is over and nothing else, so the ending stands in its place.
END_MARK = re.compile(
    r"""[(\[]?\s*\b(?:THE\s+END|GAME\s+OVER|END\s+OF\s+(?:THE\s+)?GAME)\b(?!\s+[A-Z]{2})
        [.!]*\s*[)\]]?
    | (?:^|(?<=[,;:(\[\u2013\u2014-]))\s*[(\[]?
        (?:FINE?|ENDE|Ende|Fin|(?i:the\s*end|game\s+over|end|end\s+game))[.!]*\s*[)\]]?[.!]*\s*$
    """,
    re.VERBOSE,
)
STORY = r"(?:adventure|quest|journey|story|life|mission|game|tale|fight|match|duel|voyage)"
END_WORDS = _pattern(
    rf"""\b(?:{STORY}(?:\s+and\s+your\s+\w+)?\s+(?:ends?\b|has\s+ended
            |(?:is|are)\s+(?:now\s+)?(?:over|at\s+an\s+end|complete)|(?:has\s+)?comes?\s+to\s+an\s+end)
      | this\s+is\s+the\s+end | end\s+of\s+(?:your|the)\s+{STORY}
      | you(?:\s+have|'ve|’ve)?\s+(?:won|win|lost|lose|failed)
            (?=\s*(?:[.!]|$)|\s+(?:the|in\s+your|your)\s+{STORY})
      | you(?:\s+are|'re|’re)\s+(?:dead|killed|slain) | you\s+(?:have\s+)?died?(?=\s*(?:[.!]|$))
      | congratulations)"""
)
END_TITLE = _pattern(r"\b(?:end|ending|final|finale|epilogue)\b")
WON = _pattern(
    r"\byou(?:\s+have|'ve|’ve)?\s+(?:won|win)(?!\s+(?:an?|some|[0-9]+)\b)\b|\bcongratulations\b"
)
LOST = _pattern(
    r"\byou(?:\s+have|\s+are|['’][vr]e)?\s+(?:lost|lose|failed|dead|died?)\s*(?:[.!]|$)"
)


def outcome_of(text: str) -> Literal["win", "lose", "end"]:
    won, lost = bool(WON.search(text)), bool(LOST.search(text))
    return "end" if won == lost else "win" if won else "lose"


# Rules that only the reader can follow

CONDITIONAL = _pattern(
    r"""\b(?:(?<!as\s)(?<!even\s)if|unless|should\s+you|otherwise|in\s+case
    |on\s+a\s+(?:tie|draw))\b"""
)
TIE = _pattern(r"\b(?:tied?|ties|draw|equal|same)\b")
PLAYER_COUNT = _pattern(
    rf"(?<!or\s)(?<!to\s)(?<!{DASH})\b([2-8]|{'|'.join(NUMBER_WORDS[1:8])})[\s-]players?\b"
)
EVERYONE = _pattern(r"\b(?:both|each\s+player|everyone)\b")
OPTIONAL = _pattern(r"\b(?:may|can|could|or|wish|want|rather|prefer)\b|^\W*to\s|\?")
TESTED = _pattern(
    r"""\bif\s+(?:(?:you|they)\s+(?:still\s+|already\s+|do\s+not\s+|don't\s+)?
        (?:have(?!\s+had\s+enough)|possess|own|carry|are\s+(?:carrying|wearing|(?:un)?lucky|successful)
            |win|lose|defeat|succeed|fail|survive|roll|know)
      | your\s+\w+\s+(?:score\s+)?is | (?:the\s+)?(?:total|result|number|roll)
      | (?:it's\s+a\s+)?tied?)\b
    | \b(?:winner|highest|higher|on\s+a\s+tie)\b"""
)
CHANGE = _pattern(
    rf"""{NOT_MID_WORD}(?:\b(?:lose|gain|add|deduct|subtract|restore|regain|reduce|increase|heal|take)s?\s+
        (?:your\s+\w+\s+by\s+)?(?:[0-9]+|(?:{SPELT})\s+(?:\w+\s+)?points?)
    | (?<![^\s(])[-+\u2212][0-9d][0-9]*\b | \btest\s+your\s+(?:luck|skill)\b
    | (?-i:\b[A-Z]{{4,}}:?\s+[0-9]+\s+[A-Z]{{4,}}:?\s+[0-9]+) | \bcode\s?word\b
    | \b(?:to|on|from|off|in)\s+your\s+(?:\w+\s+)?(?:items|inventory|equipment|sheet|chart)\b)"""
)
