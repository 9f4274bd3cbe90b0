"""Takes out of a comment the private values that its conversation has lost."""

from monitor.store import Connection, rewriting, session_turns, sessions
from monitor.store.sql import as_json
from scorers import Interaction
from scorers.redaction import Redaction, Redactor

_SessionState = tuple[float | None, tuple[int, ...]]
"""When it last changed, and the `seq` of its last turns."""


class CommentRedactor:
    """For one batch of comments. It reads a session again only if that has changed."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._of_sessions: dict[_SessionState, Redaction] = {}

    def read_session(self, conn: Connection, about: Interaction) -> Redaction:
        """A large one takes seconds, so call it before the write lock is taken where possible."""
        key = about.agent, about.session_id or ""
        session, seqs = sessions.get(conn, *key), session_turns.latest_seqs(conn, *key)
        state = session.changed_at if session else None, tuple(seqs)
        if not seqs or state not in self._of_sessions:
            redaction = self._of_sessions[state] = self._redactor.start_about(about)
            for _, parts in rewriting.texts_of(conn, dict.fromkeys(seqs, key)):
                for part in parts:
                    redaction.learn_placeholders(part.json)
        return self._of_sessions[state]

    def redact(self, conn: Connection, comment: str, about: Interaction) -> str:
        """`about` is a stored turn, or stands for a session. Any turn may have shown a value."""
        if not comment:
            return ""
        if not about.session_id:
            return self._redactor.start_about(about).text(comment)
        redaction = self.read_session(conn, about)
        redaction.learn_placeholders(as_json(about))
        return redaction.text(comment)
