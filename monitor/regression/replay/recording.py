"""One turn's tools: answers each call from the recording, and keeps the calls that were made."""

import copy
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any

from monitor.regression.plain_json import as_plain_json
from monitor.regression.replay.matching import is_equivalent_call, is_same_call, key_of
from scorers import ToolCall
from scorers.jsontext import as_text, decoded
from scorers.tools import error_of

SUCCESS = {"status": "ok"}
NOT_RECORDED = {"not_recorded": True, "message": "This call was not recorded, so it has no result."}
MAX_CALLS = 2000


class ReplayError(RuntimeError):
    """A call that replay could not answer. The real tool did not run."""


class Replay:
    def __init__(
        self,
        recorded: Sequence[ToolCall],
        earlier: Sequence[ToolCall],
        expected: Sequence[ToolCall],
        is_write: Callable[[str], bool],
        live: Collection[str] = (),
    ) -> None:
        self.calls: list[ToolCall] = []
        self.live = set(live)
        """Tools that really run: those that the config names, and agents called as tools."""
        self.faults: list[str] = []
        self.sees_calls = True
        """False if the agent was never in touch, so that no calls does not mean none."""
        self._recorded, self._earlier, self._expected = recorded, earlier, expected
        self._places: dict[tuple[str, str], list[int]] = {}
        for place, call in enumerate(recorded):
            self._places.setdefault(key_of(call), []).append(place)
        self._is_write = is_write
        self._used: set[int] = set()
        self._lock = threading.Lock()

    def __call__(self, name: str, args: Any = None, /, **named: Any) -> Any:
        """What a target gets as its `tools`. A recorded error is returned, as a model sees it."""
        return outcome_of(self.answer(name, named if args is None else args))

    def answer(self, name: str, args: Any) -> ToolCall:
        """The call with its outcome, which is the caller's to change."""
        made = ToolCall(str(name), as_plain_json(decoded(args) or {}))
        with self._lock:
            if len(self.calls) >= MAX_CALLS:
                raise ReplayError(f"the agent made over {MAX_CALLS:,} tool calls in one turn")
            known = self._find(made)
            if known is not None and (known.result is not None or known.error is not None):
                made.result, made.error = known.result, known.error
            elif self._is_write(made.name) or self._is_expected(made):
                # An unexpected write succeeds too, so that the report shows all that would follow.
                made.result = SUCCESS
            else:
                made.result = NOT_RECORDED
            self.calls.append(made)
        return copy.deepcopy(made)

    def slipped(self, reported: Sequence[ToolCall]) -> list[ToolCall]:
        """Those of the calls that the agent or its spans report which did not come through here."""
        made_keys, reported_keys = set(map(key_of, self.calls)), set(map(key_of, reported))
        unclaimed = [made for made in self.calls if key_of(made) not in reported_keys]
        unknown = []
        for call in (call for call in reported if key_of(call) not in made_keys):
            same = [made for made in self.calls if is_equivalent_call(made, call)]
            if same:
                unclaimed = [made for made in unclaimed if made not in same]
            elif call.name not in self.live:
                unknown.append(call)
        slipped = []
        for call in unknown:  # a span may hold other arguments than the tool got, or none
            if twin := next((made for made in unclaimed if made.name == call.name), None):
                unclaimed.remove(twin)
            elif call.args or all(made.name != call.name for made in self.calls):
                slipped.append(call)
        return slipped

    def _find(self, made: ToolCall) -> ToolCall | None:
        """Repeats of a call get its recorded outcomes in order, and then the last one again."""
        for matches in (is_same_call, _has_same_outcome):
            places = self._places.get(key_of(made)) or [
                at for at, known in enumerate(self._recorded) if matches(known, made)
            ]
            if places:
                place = next((at for at in places if at not in self._used), places[-1])
                self._used.add(place)
                return self._recorded[place]
            for known in reversed(self._earlier):
                if matches(known, made):
                    return known
        return None

    def _is_expected(self, made: ToolCall) -> bool:
        return any(is_equivalent_call(expected, made) for expected in self._expected)


def outcome_of(call: ToolCall) -> Any:
    return {"error": call.error} if call.result is None else call.result


def outcome_text(call: ToolCall) -> str:
    return as_text(call.error if call.result is None else call.result)


def _has_same_outcome(known: ToolCall, made: ToolCall) -> bool:
    """The difference between `"7"` and `7` may be the very cause of an error."""
    return is_equivalent_call(known, made) and not error_of(known)
