"""One game at one set of options, with all that is needed to ask about it and tell the answers."""

from collections import Counter
from dataclasses import fields, replace

from gbdsl.analysis.execute.playthrough import Playthrough
from gbdsl.analysis.questions.goals import Question, Verdict
from gbdsl.analysis.questions.inquiry import Inquiry
from gbdsl.analysis.results import Progress
from gbdsl.check.model import Model
from gbdsl.diagnostics import Diagnostic, Span
from gbdsl.lint.reasons import Reasons
from gbdsl.lint.replaying import Played, Replayer
from gbdsl.lint.report import Replay, Witnessed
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
        slices_only: bool = False,
    ) -> None:
        self.model = model
        self.program = program
        self.settings = settings_for(program, dict(opening.options))
        self.start = start_stage(program, opening.start)
        self.inquiry = Inquiry(
            program, self.settings, self.start, max_states, progress, slices_only=slices_only
        )
        self.survey = Survey(program)
        self.reasons = Reasons(model, self.survey, self.inquiry)
        self.replayer = Replayer(program, opening)
        self.tally: Counter[Verdict] = Counter()

    def judge(self, question: Question) -> Verdict:
        """The verdict, counted for the summary."""
        verdict = self.inquiry.verdict(question)
        self.tally[verdict] += 1
        return verdict

    def witnessed(self, fault: Diagnostic, playthrough: Playthrough, played: Played) -> Witnessed:
        command = played.replay.command(self.model.source.file)
        offer = (
            f"To see it: {command}"
            if command
            else ("To see it, save what `--json` prints, and give that to `gbdsl play --replay`.")
        )
        fault = replace(
            fault,
            hint="\n".join(filter(None, [fault.hint, offer])),
            witness=told(self.model, playthrough, played.labels),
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
