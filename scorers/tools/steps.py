"""A tool call with what the checks need to know about it, worked out once."""

from collections.abc import Iterator
from itertools import chain

from scorers.actions import kind_of, words_of
from scorers.interaction import Interaction, ToolCall, ToolKind
from scorers.jsontext import decoded
from scorers.tools.commands import command_of, kind_of_command
from scorers.tools.outcomes import Failure, failure_of
from scorers.tools.values import AMBIENT, Value, names_object, values_in


class Step(ToolCall, gc=False):
    kind: ToolKind | None = None
    """That of its tool."""
    failure: Failure | None = None
    values: list[Value] = []

    @classmethod
    def of(cls, call: ToolCall, interaction: Interaction) -> "Step":
        name, args = call.name, decoded(call.args)
        kind = kind_of(name, interaction)
        return cls(name, args, call.result, call.error, kind, failure_of(call), values_in(args))

    @property
    def effect(self) -> ToolKind | None:
        """The kind of its tool, or else that of the command that it runs."""
        return self.kind or kind_of_command(command_of(self))

    def objects(self) -> Iterator[tuple[str, str]]:
        """The keys and values that say what it acts on, in the order of its arguments."""
        for key, role, value in self.values:
            if role == "id" or (role == "other" and names_object(key, value)):
                yield key, str(value)

    def target(self) -> tuple[str, str] | None:
        """The object that it acts on: `order_id` in `cancel_order`, and not `user_id`."""
        objects, tool = list(self.objects()), set(words_of(self.name))
        named = (found for found in objects if not tool.isdisjoint(words_of(found[0])))
        particular = (found for found in objects if AMBIENT.isdisjoint(words_of(found[0])))
        return next(chain(named, particular, objects), None)
