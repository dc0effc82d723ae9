"""Put the report's cards on one HTML page."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from gbdsl.balance.report.answers import Report
from gbdsl.balance.report.card import Card
from gbdsl.balance.report.charts import drawn

# These need the whole width of the page.
WIDE = ("choices", "walkthrough")


def page(report: Report) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = files(__package__).joinpath("page.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        report=report, wide=WIDE, drawn=drawn, longest=_longest_bar
    )


def _longest_bar(card: Card) -> float:
    return max((bar.value for bars in card.bars.values() for bar in bars), default=0) or 1
