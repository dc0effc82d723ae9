"""The cards on choices: which option is best, useless or the same as another; and secret mixes."""

from gbdsl.analysis.results import Place
from gbdsl.balance.numbers import amount, percent, points
from gbdsl.balance.report.card import Bar, Card, Table, mixed_method
from gbdsl.balance.report.findings import Findings
from gbdsl.balance.report.names import place_name, quoted
from gbdsl.balance.report.options import MenuWorth, OptionWorth, menu_worths
from gbdsl.diagnostics.phrases import counted, listed

MOST_MENUS = 8
MOST_ROWS = 12
# In letters: a longer list of labels stays out of the answer.
LONGEST_NAMED = 80
LEAST_STAKE = 0.0005
VERDICTS = {
    "best": "best",
    "close": "about as good as {rival}",
    "worse": "worse than {rival}",
    "useless": "never better",
    "same": "",
    "alone": "too seldom beside another to tell",
}

Worths = dict[str, list[MenuWorth]]


def choice_cards(findings: Findings) -> list[Card]:
    card = Card("choices", "Choices that matter", "")
    if findings.strong is None:
        card.answer = "Players meet no choice: the dice decide everything."
        return [card]

    names = findings.subject.names
    worths = {play.policy: menu_worths(play.situations, names) for play in findings.plays}
    methods = ["exact" if play.situations.exact else "sampled" for play in findings.plays]
    card.method = mixed_method(methods)
    card.data = {policy: [menu.as_json() for menu in menus] for policy, menus in worths.items()}
    strong = findings.strong.policy
    card.answer = " ".join([_what_matters_most(worths, strong), *_oddities(worths, strong)])
    _add_tables(card, worths, strong)
    card.notes.append(
        "Two options are compared only where both are offered, and play then goes on as usual. "
        "The figure is an option’s lead, in points of the chance to win, over its strongest rival."
    )

    secret = [menu for menu in worths[strong] if menu.mix]
    return [card, _mixes_card(secret, strong, methods[-1])] if secret else [card]


def _what_matters_most(worths: Worths, strong: str) -> str:
    for policy in (strong, "random"):
        weighty = [menu for menu in worths[policy] if menu.stake >= LEAST_STAKE]
        if weighty:
            worst = min(weighty[0].options, key=lambda each: each.lead + each.margin)
            return (
                f"The choice in {quoted(weighty[0].title)} matters most: with {policy} play, "
                f"{quoted(worst.rival or '')} beats {quoted(worst.name.label)} "
                f"by {points(-worst.lead)[1:]} points."
            )
    return "No choice makes a clear difference to who wins."


def _oddities(worths: Worths, strong: str) -> list[str]:
    """Random play goes everywhere, so it is the judge of what is the same."""
    twins = dict.fromkeys(
        listed(
            [quoted(each.name.label) for each in menu.options if each.name.label in alike], most=4
        )
        for menu in sorted(worths["random"], key=lambda menu: (-menu.met, menu.site.line))
        for option in menu.options
        if len(alike := {option.name.label, *option.same_as}) > 1
    )
    named = [each for each in twins if len(each) <= LONGEST_NAMED][:2]
    sentences = [f"{each} are the same." for each in named]
    if len(twins) > len(named):
        more = counted(len(twins) - len(named), "more set" if named else "set")
        sentences.append(f"The numbers show {more} of options that are the same.")

    useless = dict.fromkeys(
        quoted(option.name.label)
        for menu in worths[strong]
        for option in menu.options
        if option.verdict == "useless"
    )
    if useless:
        labels = listed(list(useless), most=3)
        subject = labels if len(labels) <= LONGEST_NAMED else counted(len(useless), "option")
        verb = "is" if len(useless) == 1 else "are"
        sentences.append(f"{subject} {verb} never better than another option.")
    return sentences


def _add_tables(card: Card, worths: Worths, strong: str) -> None:
    by_policy = {
        policy: {(menu.site, each.name): each for menu in menus for each in menu.options}
        for policy, menus in reversed(worths.items())
    }
    # Each menu once, as the strong play sees it if that comes there.
    menus: dict[object, MenuWorth] = {}
    for menu in (*worths[strong], *worths["random"]):
        menus.setdefault(menu.site, menu)

    heads = ["option", "verdict", *(f"{policy} play" for policy in by_policy), "picked"]
    card.rows = [["menu", "times a game", *heads]]
    for number, menu in enumerate(menus.values()):
        rows = []
        for option in menu.options:
            key = menu.site, option.name
            leads = [_lead(options.get(key)) for options in by_policy.values()]
            picked = percent(option.picked, 0) if key in by_policy[strong] else ""
            rows.append(
                [option.name.label, _verdict(option, by_policy["random"].get(key)), *leads, picked]
            )

        heading = f"{menu.title} · {place_name(Place.of(menu.site))}"
        card.rows += [[heading, amount(menu.met), *row] for row in rows]
        if len(rows) > MOST_ROWS:
            rows[MOST_ROWS // 2 : -MOST_ROWS // 2] = [[f"({len(rows) - MOST_ROWS} more)"]]
        if number < MOST_MENUS:
            card.tables.append(Table(heading, [heads, *rows]))
    if len(menus) > MOST_MENUS:
        card.notes.append(f"These are the weightiest {MOST_MENUS} of {len(menus):,} menus.")
    card.notes.append(f"“Picked” is how often {strong} play takes the option when it is offered.")


def _verdict(option: OptionWorth, at_random: OptionWorth | None) -> str:
    """Strong play can make up for a difference, so that two options are only as good."""
    parts = [VERDICTS[option.verdict].format(rival=quoted(option.rival or ""))]
    same = [each for each in option.same_as if at_random and each in at_random.same_as]
    equal = [each for each in option.same_as if each not in same]
    for words, labels in (("the same as", same), ("as good as", equal)):
        parts += [f"{words} {listed([quoted(each) for each in labels], most=2)}"] if labels else []
    return "; ".join(filter(None, parts))


def _lead(option: OptionWorth | None) -> str:
    if option is None or option.verdict == "alone":
        return ""
    return points(option.lead) + (f" ±{option.margin * 100:.1f}" if option.margin else "")


def _mixes_card(menus: list[MenuWorth], policy: str, method: str) -> Card:
    card = Card("mixes", "Secret choices", method)
    card.data = {
        policy: [{"menu": menu.title, "line": menu.site.line, "mix": menu.mix} for menu in menus]
    }
    card.bars = {
        f"{menu.title}: {seat}": [
            Bar(label, share, percent(share, 0))
            for label, share in sorted(mix.items(), key=lambda each: -each[1])[:MOST_ROWS]
        ]
        for menu in menus[:MOST_MENUS]
        for seat, mix in menu.mix.items()
    }
    seat, bars = next(iter(menus[0].mix)), next(iter(card.bars.values()))
    shares = [f"{quoted(bar.name)} {bar.text}" for bar in bars if bar.value > 0]
    card.answer = f"With {policy} play, {seat} picks {listed(shares, most=5)} of the time."
    card.notes.append("These are shares over whole games. The mix changes as the game goes on.")
    return card
