"""One reading of an interaction's tool calls, which all the checks share."""

from typing import NamedTuple

from scorers.faults import FaultScorer
from scorers.interaction import Interaction
from scorers.tools.outcomes import Failure
from scorers.tools.recovery import unrecovered
from scorers.tools.steps import Step


class Run(NamedTuple):
    interaction: Interaction
    steps: list[Step]
    unrecovered: dict[int, Failure]
    """The failures that the agent did not get past, by the place of their call."""


class ActionCheck(FaultScorer[Run]):
    """Base of the checks of what the agent did."""

    def read(self, interaction: Interaction) -> Run:
        steps = [Step.of(call, interaction) for call in interaction.tool_calls]
        return Run(interaction, steps, unrecovered(steps, interaction))
