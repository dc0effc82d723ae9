"""A way to a stage or an ending, or why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gbdsl.analysis.results import Progress
from gbdsl.analysis.search.goals import Verdict
from gbdsl.check.model import Model
from gbdsl.lint.case import Case, options_of
from gbdsl.lint.report import MAX_STATES, Replay
from gbdsl.lint.telling import told
from gbdsl.program import lower
from gbdsl.runtime.values import SettingError, fold_stage, suggestion


@dataclass(frozen=True)
class Way:
    """`reachable` is None if the budget ran out. Only a way that was found has `steps`."""

    kind: Literal["stage", "ending"]
    name: str
    reachable: bool | None
    steps: tuple[str, ...] = ()
    replay: Replay | None = None
    reason: str | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "name": self.name,
            "reachable": self.reachable,
            "witness": list(self.steps),
            "replay": self.replay and self.replay.as_json(),
            "reason": self.reason,
        }


def find_path(
    model: Model,
    name: str,
    *,
    ending: bool = False,
    settings: Mapping[str, str] | None = None,
    start: str | None = None,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> Way:
    """A name that both have means the stage, unless `ending` is set. Raises SettingError."""
    key = fold_stage(name.strip())
    kind: Literal["stage", "ending"] = "stage" if key in model.stages and not ending else "ending"
    if kind == "ending" and key not in model.endings:
        known = [*([] if ending else model.stages), *model.endings]
        what = "ending" if ending else "stage or ending"
        raise SettingError(f"There is no {what} `{name}`.{suggestion(key, known)}")

    options = {**dict(options_of(model).options), **(settings or {})}
    opening = Replay(options=tuple(options.items()), start=start)
    case = Case(model, lower(model), opening, max_states, progress)
    subject = case.survey.subject(kind, key)
    case.inquiry.ask([subject.question])

    verdict = case.inquiry.verdict(subject.question)
    if verdict is Verdict.PROVED:
        # The reason may rest on an option or a stage that is itself out of reach.
        case.inquiry.ask(case.reasons.questions_about(subject))
        return Way(kind, key, False, reason=case.reasons.for_stage_or_ending(subject))

    if verdict is Verdict.SHOWN:
        playthrough = case.inquiry.witness(subject.question).playthrough()
        replay = case.replayer.to_stage if kind == "stage" else case.replayer.to_ending
        if played := replay(playthrough, key):
            return Way(kind, key, True, told(model, case.program, played, None), played.replay)
    return Way(kind, key, None)
