"""Redacts a session's stored turns again when a later turn reveals a value that they hold."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from monitor.cases.harvest import gist_of, move_to_new_causes
from monitor.results.privacy import Redacted
from monitor.store import Connection, Store, rewriting, session_turns, sessions, text_sizes
from monitor.store.rewriting import Part, Rewriter
from monitor.store.sessions import Key
from monitor.store.sql import as_json, lock
from scorers import Interaction, Score
from scorers.redaction import Redaction, Redactor
from scorers.redaction.known_values import Value
from scorers.redaction.session_values import Session


class _Piece(NamedTuple):
    """As many of a session's turns as are rewritten at a time."""

    key: Key
    seqs: Sequence[int]
    """Empty if only the session's own scores hold a value."""
    holding: Sequence[int]
    """Every turn of the session that holds one, in this piece or another."""


class RevealedValues:
    """The private values that one batch of turns was the first to show in each session."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._values: dict[Key, list[Value]] = {}
        self._conversations: dict[Key, Session] = {}
        self._up_to_date: dict[Key, set[str]] = {}
        """The ids of the turns that were redacted with all of their session's values."""
        self._cleared: dict[Key, frozenset[int]] = {}
        """The stored turns whose text is known to hold none of the values."""
        self._learned: list[tuple[Session, list[Value]]] = []

    def note(self, turn: Redacted, *, is_fresh: bool) -> None:
        """In the order of redacting. Others may have overtaken a turn unless it `is_fresh`."""
        run, redaction, cleared, _ = turn
        if redaction.session is None or not run.session_id:
            return
        key, revealed = (run.agent, run.session_id), redaction.revealed
        if is_fresh and revealed:
            self._learned.append((redaction.session, revealed))
        if values := revealed if is_fresh else revealed + redaction.revealed_since():
            self._values.setdefault(key, []).extend(values)
            self._conversations[key], self._up_to_date[key] = redaction.session, set()
            self._cleared[key] = self._cleared.get(key, cleared) & cleared
        revealed_them_all = self._values.get(key) == revealed
        if key in self._up_to_date and (is_fresh or revealed_them_all):
            self._up_to_date[key].add(run.id)

    def take_back(self) -> None:
        """The batch was not stored, so its next try must find these values new again."""
        for session, values in self._learned:
            self._redactor.sessions.remove(session, values)

    def redact_stored_turns(self, conn: Connection) -> None:
        """A session's text is only looked through, unless it holds one of the values."""
        changed = []
        for piece in self._holding(conn, rewriting.turns_of(conn, self._up_to_date)):
            changed += _rewrite(conn, piece, self._redaction(piece.key))
        rewriting.reindex(conn, changed)

    def redact_stored_turns_ahead(self, store: Store) -> frozenset[int]:
        """As `redact_stored_turns`, before the batch is stored, with the write lock held only to
        save a few turns at a time. Returns the turns that are now clear of the values."""
        if not self._values:
            return frozenset()
        session_ids = [session_id for _, session_id in self._values]
        with store.read() as conn:
            before = sessions.with_ids(conn, session_ids)
            turns = rewriting.turns_of(conn, dict.fromkeys(self._values, ()))
            pieces = self._holding(conn, turns)
            after = sessions.with_ids(conn, session_ids)
        for piece in pieces:
            rewriter = _PreparedRewriter(self._redaction(piece.key), self._redacted(store, piece))
            with store.write() as conn:
                rewriting.reindex(conn, _rewrite(conn, piece, rewriter))
            del rewriter  # before the next piece is read
        # A passage that another writer replaced during the search no longer leads to its turns.
        if any(before.get(piece.key) != after.get(piece.key) for piece in pieces):
            with store.write() as conn:
                sessions.lock_sessions(conn)
                self.redact_stored_turns(conn)
        return frozenset(turns)

    def _redacted(self, store: Store, piece: _Piece) -> dict[str, Interaction]:
        with store.read() as conn:
            turns = session_turns.with_held_texts(conn, piece.seqs)
        redaction, runs = self._redaction(piece.key), (turn.result.interaction for turn in turns)
        return {as_json(run): redaction.stored(run, {})[0] for run in runs}

    def _redaction(self, key: Key) -> Redaction:
        """It keeps every text that it redacts, so one serves only a few turns."""
        return self._redactor.resume(self._conversations[key], self._values[key])

    def _holding(self, conn: Connection, turns: Mapping[int, Key]) -> list[_Piece]:
        """What holds one of its session's values, among these turns and the sessions' rows."""
        redactions = {key: self._redaction(key) for key in self._values}
        unread = {seq: key for seq, key in turns.items() if seq not in self._cleared[key]}
        holding: dict[Key, list[Part]] = {}
        for key, parts in chain(
            rewriting.texts_of(conn, unread), rewriting.scores_of(conn, redactions, turns)
        ):
            knows_a_value_in = redactions[key].knows_a_value_in
            if knows_a_value_in("\n".join(part.json for part in parts)):
                found = [part._replace(json="") for part in parts if knows_a_value_in(part.json)]
                holding.setdefault(key, []).extend(found)
        pieces = []
        for key, parts in holding.items():
            seqs = rewriting.turns_with(conn, key, parts)
            for some in text_sizes.in_pieces(conn, seqs, text_sizes.WORKING_COPIES):
                pieces.append(_Piece(key, some, seqs))
        return pieces


def _rewrite(conn: Connection, piece: _Piece, rewriter: Rewriter) -> list[int]:
    """With the session's copies, but for those of its other pieces. Returns what to index again."""
    sessions.lock_sessions(conn)
    lock(conn, "harvest")
    changed = []
    for old, new in rewriting.rewrite_turns(conn, piece.key, piece.seqs, rewriter):
        move_to_new_causes(conn, old, new)
        changed += [new.seq] if new.text_kept else []
    others = list({*piece.holding} - {*piece.seqs})
    rewriting.rewrite_copies(conn, piece.key, rewriter, gist_of, others)
    return changed


class _PreparedRewriter:
    """Is given some turns' text redacted already, so that rewriting them is quick."""

    def __init__(self, redaction: Redaction, redacted: Mapping[str, Interaction]) -> None:
        """`redacted` maps a stored text, as JSON, to that text without the values."""
        self._redaction, self._redacted = redaction, redacted

    def value(self, value: Any) -> Any:
        return self._redaction.value(value)

    def stored(
        self, interaction: Interaction, scores: dict[str, Score]
    ) -> tuple[Interaction, dict[str, Score]]:
        json = as_json(interaction)
        if json not in self._redacted and self._redaction.knows_a_value_in(json):
            return self._redaction.stored(interaction, scores)
        answer = Interaction(input=None, output=interaction.output)
        return self._redacted.get(json, interaction), self._redaction.stored(answer, scores)[1]
