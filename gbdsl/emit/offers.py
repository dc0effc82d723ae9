"""The options of a choice as code: what is offered, and why a move is not."""

from collections.abc import Sequence
from functools import partial

from gbdsl.diagnostics import Span
from gbdsl.emit.flow import Flow
from gbdsl.emit.progressions import progressions
from gbdsl.program import core
from gbdsl.runtime.values import fold


def move_of(offer: core.Offer) -> str:
    """What is typed after the `!`, less any number or thing."""
    return fold(offer.command or "")


class OfferWriter:
    """Writes offers into a function. `anytime` is the title of such a block that has none."""

    def __init__(self, flow: Flow, anytime: str) -> None:
        self.flow = flow
        self.expr = flow.expr
        self.dialect = flow.dialect
        self.quote = flow.quote
        self.anytime = anytime

    def write(self, offers: Sequence[core.Offer], offset: str = "") -> None:
        """`offset` is code that is put before each index, such as `first + `."""
        if self.dialect.takes_typed_moves:
            for title in sorted({offer.menu for offer in offers if offer.command} - {""}):
                self.flow.do(f"g.open_menu({self.quote(title)})")

        # Where each option's run of numbers begins.
        runs: dict[Span | None, str] = {}
        for start, length, offer in progressions(offers):
            index = f"{offset}{start}"
            run = runs.setdefault(offer.site, index)
            if length == 1:
                self._once(offer, index, run)
            else:
                self._in_a_loop(offer, length, f"{index} + step", run)

    def _once(self, offer: core.Offer, index: str, run: str) -> None:
        flow = self.flow
        offered, withheld = self._offered(offer, index, run), self._withheld(offer)
        otherwise = partial(flow.do, withheld) if withheld else None
        flow.when(offer.condition, partial(flow.do, offered), otherwise)

    def _in_a_loop(self, offer: core.Offer, length: int, index: str, run: str) -> None:
        """Each pass is a call, so that a reason which is read later still has its own `step`."""
        offered = self._offered(offer, index, run)
        one = self.expr.either(offer.condition, offered, self._withheld(offer) or self.dialect.null)
        self.flow.do(f"g.each_step({length}, {self.dialect.of_step.format(one)})")

    def _offered(self, offer: core.Offer, index: str, run: str) -> str:
        label, target = self.expr.text(offer.label), self.expr.seat(offer.target)
        if offer.target is not None and f'g.show("player", {target})' not in label:
            label = f"g.aimed({label}, {target})"

        arguments = [label, self._typed(offer), target, self._attributes(offer, run)]
        for usual in ("{}", "0", self.dialect.null):
            if arguments[-1] != usual:
                break
            arguments.pop()
        return f"g.offer({index}, {', '.join(arguments)})"

    def _withheld(self, offer: core.Offer) -> str | None:
        if not (offer.command and offer.refusal and self.dialect.takes_typed_moves):
            return None
        target, reason = self.expr.seat(offer.target), self.expr.text(offer.refusal)
        return f"g.withhold({self._typed(offer)}, {target}, lambda: {reason})"

    def _typed(self, offer: core.Offer) -> str:
        if not offer.command:
            return self.dialect.null
        move = move_of(offer)
        if offer.number is not None:
            return self.expr.text((f"{move} ", core.Show(offer.number, "number")))
        return self.quote(f"{move} {offer.thing}" if offer.thing else move)

    def _attributes(self, offer: core.Offer, run: str) -> str:
        attributes = {}
        if offer.anytime:
            attributes["anytime"] = self.quote(offer.menu or self.anytime)
        if offer.number is not None:
            attributes |= {"number": self.expr.value(offer.number), "run": run}
        if offer.answers:
            attributes["answers"] = f"[{', '.join(map(self.quote, offer.answers))}]"
        return "{" + ", ".join(f'"{name}": {code}' for name, code in attributes.items()) + "}"
