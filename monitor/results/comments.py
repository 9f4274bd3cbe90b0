"""Takes out of a comment the private values that its conversation has lost."""

from collections.abc import Iterable, Sequence

from monitor.store import Connection, rewriting, session_turns, sessions
from monitor.store.sessions import Key
from monitor.store.sql import as_json
from scorers import Interaction
from scorers.redaction import Redaction, Redactor


class CommentRedactor:
    """For one batch of comments. It reads a session again only if that has changed."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._read: dict[tuple[Key, float | None], tuple[Redaction, Sequence[int]]] = {}
        """By a session and when it last changed, what was learned, and from which turns."""

    def copy(self) -> "CommentRedactor":
        """For one try at a transaction: after a rollback, other turns may get its turns' `seq`."""
        copied = CommentRedactor(self._redactor)
        copied._read = self._read.copy()
        return copied

    def read_ahead(self, conn: Connection, about: Iterable[Interaction]) -> None:
        """Call it before the write lock is taken, since a large session takes seconds to read.

        A session that gets a turn or a score in between is read again under the lock.
        """
        for one in about:
            if one.session_id:
                self._of_session(conn, one)

    def redact(self, conn: Connection, comment: str, about: Interaction) -> str:
        """`about` is a stored turn, or stands for a session. Any turn may have shown a value."""
        if not comment:
            return ""
        if not about.session_id:
            return self._redactor.start_about(about).text(comment)
        redaction = self._of_session(conn, about)
        redaction.learn_placeholders(as_json(about))
        return redaction.text(comment)

    def _of_session(self, conn: Connection, about: Interaction) -> Redaction:
        key = about.agent, about.session_id or ""
        session, seqs = sessions.get(conn, *key), session_turns.latest_seqs(conn, *key)
        state = key, session.changed_at if session else None
        redaction, read = self._read.get(state) or (self._redactor.start_about(about), ())
        # A transaction adds its own turns before it changes their session's row.
        unread = dict.fromkeys({*seqs} - {*read}, key)
        for _, parts in rewriting.texts_of(conn, unread):
            for part in parts:
                redaction.learn_placeholders(part.json)
        self._read[state] = redaction, seqs
        return redaction
