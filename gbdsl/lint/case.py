"""One game at one set of options, with all that is needed to ask about it and tell the answers."""

from collections import Counter
from dataclasses import fields, replace

from gbdsl.analysis.execute.playthrough import Playthrough
from gbdsl.analysis.prove.inquiry import Inquiry
from gbdsl.analysis.results import Progress
from gbdsl.analysis.search.goals import Question, Verdict
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, Span
from gbdsl.lint.reasons import Reasons
from gbdsl.lint.replaying import Played, Replayer
from gbdsl.lint.report import Replay, Witnessed
from gbdsl.lint.sequels import START, Series
from gbdsl.lint.survey import Survey
from gbdsl.lint.telling import told
from gbdsl.program import core, settings_for, start_stage
from gbdsl.runtime.values import write_value


class Case:
    """`opening` has the settings and the start. Raises SettingError if they do not fit."""

    def __init__(
        self,
        model: Model,
        program: core.Program,
        opening: Replay,
        max_states: int,
        progress: Progress | None,
        lists: bool = True,
    ) -> None:
        self.model = model
        self.program = program
        self.settings = settings_for(program, dict(opening.options))
        self.start = start_stage(program, opening.start)

        # Given a start or anything that is handed on, a sequel is judged from just that.
        handed_on = {*program.prequel.carried, program.prequel.flag} if program.prequel else set()
        is_given = opening.start or any(name in handed_on for name, _ in self.settings.presets)
        self.series = Series(model, program) if handed_on and not is_given else None
        whole, start = (self.series.program, START) if self.series else (program, self.start)

        self.inquiry = Inquiry(whole, self.settings, start, max_states, progress, lists=lists)
        self.survey = Survey(program)
        self.reasons = Reasons(model, self.survey, self.inquiry)
        self.replayer = Replayer(program, opening, self._own_part)
        self.tally: Counter[Verdict] = Counter()

    def judge(self, question: Question) -> Verdict:
        """The verdict, counted for the summary."""
        verdict = self.inquiry.verdict(question)
        self.tally[verdict] += 1
        return verdict

    def _own_part(self, whole: Playthrough) -> tuple[Playthrough, dict[str, str]]:
        return self.series.own_part(self.inquiry.plan, whole) if self.series else (whole, {})

    def witnessed(self, fault: Diagnostic, played: Played) -> Witnessed:
        command = played.replay.command(self.model.source.file)
        offer = (
            f"To see it: {command}"
            if command
            else ("To see it, save what `--json` prints, and give that to `gbdsl play --replay`.")
        )
        fault = replace(
            fault,
            hint="\n".join(filter(None, [fault.hint, offer])),
            witness=told(self.model, self.program, played),
            stage=fault.stage or self.survey.written_stage((played.stages or [""])[-1]),
        )
        parts = {each.name: getattr(fault, each.name) for each in fields(Diagnostic)}
        return Witnessed(**parts, replay=played.replay)


def options_of(model: Model) -> Replay:
    """The options that were set when the model was loaded, as `--set` would give them."""
    changed = [
        (name, write_value(setting.kind, list(model.values), model.options[name]))
        for name, setting in model.settings.items()
        if model.options[name] != setting.default
    ]
    return Replay(options=tuple(changed))


def undecided(span: Span, question: str, hint: str | None = None) -> Diagnostic:
    hint = hint or "This need not be a fault. A higher `--max-states` may settle it."
    return Diagnostic("undecided", "note", span, f"I could not tell whether {question}.", hint)
