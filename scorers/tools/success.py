"""The `tool_success` scorer."""

from dataclasses import dataclass

from msgspec.structs import replace

from scorers.actions import ending_of
from scorers.faults import Fault, FaultScorer, Stage, failing_score
from scorers.interaction import Interaction
from scorers.score import NO_TOOLS, Score
from scorers.text import opening
from scorers.tools.claim_wording import admits_trouble, sounds_successful
from scorers.tools.outcomes import Meaning
from scorers.tools.recovery import unrecovered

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
class ToolSuccess(FaultScorer):
    description = "No outage or bug stopped a tool, and the agent hid no other tool error."
    needs = ("tool_calls",)
    default_threshold = 1.0
    revision = 2

    def __call__(self, interaction: Interaction) -> Score:
        calls = interaction.tool_calls
        if not calls:
            return NO_TOOLS
        faults = self.faults(interaction)
        if not faults:
            return _SOUND
        return replace(failing_score(faults), score=1 - len(faults) / len(calls))

    def faults(self, interaction: Interaction) -> list[Fault]:
        left = unrecovered(interaction)
        told = {m for m in {f.meaning for f in left.values()} if _tells_the_user(interaction, m)}
        found = []
        for at, failure in left.items():
            name, error = interaction.tool_calls[at].name, interaction.tool_calls[at].error
            if error and error in (interaction.error or "") and not failure.is_malfunction:
                reason = f"{name} raised an error that ended the run"
                found.append(Fault(Stage.TOOL, reason, f"{name}: {opening(failure.text)}", [at]))
            elif failure.is_malfunction or failure.meaning not in told:
                stage = Stage.TOOL if failure.is_malfunction else Stage.SILENCE
                reason = f"{name} {_WHAT_HAPPENED[failure.meaning]}"
                # What an answer says in place of the bad news is the same fault.
                text = "" if failure.is_malfunction else interaction.output or ""
                found.append(Fault(stage, reason, f"{name}: {opening(failure.text)}", [at], text))
        return found


def _tells_the_user(interaction: Interaction, meaning: Meaning) -> bool:
    if not interaction.output or ending_of(interaction) != "answered":
        return True
    if admits_trouble(interaction.output):
        return True
    # A "no" can be passed on in any trade's words, so only good news is taken as hiding it.
    return meaning == "refused" and not sounds_successful(interaction.output)
