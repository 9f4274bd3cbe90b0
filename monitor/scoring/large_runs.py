"""Finds the runs whose redaction would hold up other agents."""

from collections.abc import Callable, Sequence

from monitor.formats.outcome import Run
from monitor.results.privacy import Privacy
from monitor.store import Store, sessions, text_sizes
from monitor.store.sessions import Key
from scorers import Interaction

LARGE_RUN_BYTES = 2**18
"""A text that is dense with private values takes about two seconds a megabyte to redact."""
LARGE_SESSION_BYTES = 2**20


def are_slow_to_redact(
    store: Store,
    privacy: Privacy,
    runs: Sequence[Run],
    has_queued_turn: Callable[[Interaction], bool],
) -> list[bool]:
    """Even a short turn may reveal a value for which all of its session is redacted again."""
    keys = [_session_key(run.interaction, privacy) for run in runs]
    with store.read() as conn:
        sizes = sessions.text_sizes_of(conn, set(filter(None, keys)))
    last_place = {key: place for place, key in enumerate(keys)}
    slow, of_slow_turns = [], set()
    for place, (run, key) in enumerate(zip(runs, keys, strict=True)):
        size = sizes.get(key, 0) if key else 0
        follows = key in of_slow_turns or has_queued_turn(run.interaction)
        slow.append(run.size > LARGE_RUN_BYTES or size > LARGE_SESSION_BYTES or follows)
        if key and slow[-1]:
            of_slow_turns.add(key)
        elif key and place < last_place[key]:
            sizes[key] = size + text_sizes.share_of_session(run.interaction)
    return slow


def _session_key(turn: Interaction, privacy: Privacy) -> Key | None:
    return (privacy.key(turn.agent), privacy.key(turn.session_id)) if turn.session_id else None
