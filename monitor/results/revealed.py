"""Redacts a session's stored turns again when a later turn reveals a value that they hold."""

from monitor.cases.harvest import gist_of, move_to_new_causes
from monitor.results.privacy import Redacted
from monitor.store import Connection, rewriting, sessions
from monitor.store.rewriting import Part
from monitor.store.sessions import Key
from monitor.store.sql import lock
from scorers.redaction import Redactor
from scorers.redaction.known_values import Value
from scorers.redaction.session_values import Session


class RevealedValues:
    """The private values that one batch of turns was the first to show in each session."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._values: dict[Key, list[Value]] = {}
        self._conversations: dict[Key, Session] = {}
        self._up_to_date: dict[Key, set[str]] = {}
        """The ids of the turns that were redacted with all of their session's values."""
        self._learned: list[tuple[Session, list[Value]]] = []

    def note(self, turn: Redacted, *, is_fresh: bool) -> None:
        """In the order of redacting. Others may have overtaken a turn unless it `is_fresh`."""
        run, redaction = turn
        if redaction.session is None or not run.session_id:
            return
        key, values = (run.agent, run.session_id), redaction.revealed
        if not is_fresh:
            values = values + self._redactor.sessions.of(redaction.session)
        elif values:
            self._learned.append((redaction.session, values))
        if values:
            self._values.setdefault(key, []).extend(values)
            self._conversations[key], self._up_to_date[key] = redaction.session, set()
        if is_fresh and key in self._up_to_date:
            self._up_to_date[key].add(run.id)

    def take_back(self) -> None:
        """The batch was not stored, so its next try must find these values new again."""
        for session, values in self._learned:
            self._redactor.sessions.remove(session, values)

    def redact_stored_turns(self, conn: Connection) -> None:
        """A session's text is only looked through, unless it holds one of the values."""
        redactions = {
            key: self._redactor.resume(session, self._values[key])
            for key, session in self._conversations.items()
        }
        holding: dict[Key, list[Part]] = {}
        for key, parts in rewriting.parts_of(conn, self._up_to_date):
            knows_a_value_in = redactions[key].knows_a_value_in
            if knows_a_value_in("\n".join(part.json for part in parts)):
                found = [part._replace(json="") for part in parts if knows_a_value_in(part.json)]
                holding.setdefault(key, []).extend(found)
        changed = []
        for key, parts in holding.items():
            sessions.lock_sessions(conn)
            lock(conn, "harvest")
            for old, new in rewriting.rewrite_turns(conn, key, parts, redactions[key]):
                move_to_new_causes(conn, old, new)
                changed += [new.seq] if new.text_kept else []
            rewriting.rewrite_copies(conn, key, redactions[key], gist_of)
        rewriting.reindex(conn, changed)
