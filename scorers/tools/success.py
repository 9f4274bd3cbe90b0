"""The `tool_success` scorer."""

from dataclasses import dataclass

from msgspec.structs import replace

from scorers.actions import ending_of
from scorers.faults import UNDONE, Fault, Stage, failing_score
from scorers.interaction import Interaction
from scorers.score import NO_TOOLS, Score
from scorers.text import error_opening
from scorers.tools.claim_wording import admits_trouble, sounds_successful
from scorers.tools.outcomes import Failure, Meaning
from scorers.tools.run import ActionCheck, Run

_SOUND = Score(1.0, "no call failed, or the agent got past each failure or told of it")
_WHAT_HAPPENED = {
    "outage": "met an outage, and no later call got past it",
    "crash": "broke, and no later call got past it",
    "malformed": "was called wrongly, and no later call got past it",
    "refused": "was turned down, and the answer does not say so",
    "not found": "found nothing, and the answer does not say so",
    "red": "reported a failure, and the answer does not say so",
}


@dataclass(frozen=True)
class ToolSuccess(ActionCheck):
    description = "No outage or bug stopped a tool, and the agent hid no other tool error."
    needs = ("tool_calls",)
    default_threshold = 1.0
    revision = 2

    def score(self, run: Run, faults: list[Fault]) -> Score:
        if not faults:
            return _SOUND if run.steps else NO_TOOLS
        share = 1 - len(faults) / len(run.steps)
        return replace(failing_score(faults), score=0 if any(f.ends_run for f in faults) else share)

    def find(self, run: Run) -> list[Fault]:
        if not run.unrecovered:
            return []
        meanings = {f.meaning for f in run.unrecovered.values() if not f.is_malfunction}
        told = {meaning for meaning in meanings if _tells_the_user(run.interaction, meaning)}
        found = []
        for at, failure in run.unrecovered.items():
            name = run.steps[at].name
            evidence = f"{name}: {error_opening(failure.text)}"
            reason = f"{name} {_WHAT_HAPPENED[failure.meaning]}"
            if _ended_the_run(run, at, failure):
                reason = f"{name} had an error that ended the run"
                found.append(Fault(Stage.TOOL, reason, evidence, [at], ends_run=True))
            elif failure.is_malfunction:
                found.append(Fault(Stage.TOOL, reason, evidence, [at], score=UNDONE))
            elif failure.meaning not in told:
                # What an answer says in place of the bad news is the same fault.
                answer = run.interaction.output or ""
                found.append(Fault(Stage.SILENCE, reason, evidence, [at], answer, UNDONE))
        return found


def _ended_the_run(run: Run, at: int, failure: Failure) -> bool:
    error = run.steps[at].error
    if error and error in (run.interaction.error or ""):
        return True
    is_last = at == len(run.steps) - 1
    return is_last and failure.is_malfunction and ending_of(run.interaction) == "failed"


def _tells_the_user(interaction: Interaction, meaning: Meaning) -> bool:
    if not interaction.output or ending_of(interaction) != "answered":
        return True
    if admits_trouble(interaction.output):
        return True
    # A "no" can be passed on in any trade's words, so only good news is taken as hiding it.
    return meaning == "refused" and not sounds_successful(interaction.output)
