"""A session's turns, and the redacted text that is held only until the session has been scored."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from sqlalchemy import Connection, bindparam, delete, select, update

from monitor.store import results, search, text_sizes
from monitor.store.bulk import NUMBERS, BulkWrite, is_among, rows_with
from monitor.store.results import Stored, held_texts, of_agent, read_scores, texts
from monitor.store.sql import as_json
from scorers import Interaction, Score
from scorers.session import in_order, share_repeated_text

MAX_TURNS = 200
"""Of a longer session, only the last so many are scored together."""
MAX_ORDERED = 500
"""So many turns are put in the order of their histories, if those fit in memory. Any later ones
follow by time."""

_c, _turn = held_texts.c, results.results.c

_read_interaction = msgspec.json.Decoder(Interaction).decode
_hold_texts = BulkWrite(lambda _: held_texts.insert())
_held = select(_c.seq, _c.interaction).where(is_among(_c.seq, NUMBERS))
_release = delete(held_texts).where(is_among(_c.seq, NUMBERS)).returning(_c.seq)
_make_certain = (
    update(texts).where(is_among(texts.c.seq, NUMBERS)).values(chance=1).returning(texts.c.seq)
)
_latest_first = (
    select(_turn.seq)
    .where(_turn.session_id == bindparam("session_id"), *of_agent(bindparam("agent")))
    .order_by(_turn.seq.desc())
    .limit(bindparam("count"))
)


def latest(conn: Connection, agent: str, session_id: str) -> list[Stored]:
    """Its last turns, earliest first. Where their texts do not fit in memory together, the earlier
    ones come as if theirs had not been kept."""
    return _with_texts_that_fit(conn, latest_seqs(conn, agent, session_id))


def each_with_text(conn: Connection, seqs: Sequence[int]) -> Iterator[Stored]:
    """As `with_held_texts`, with only a few in memory at a time."""
    for piece in text_sizes.in_pieces(conn, seqs, text_sizes.WORKING_COPIES):
        yield from with_held_texts(conn, piece)


def _with_texts_that_fit(conn: Connection, seqs: Sequence[int]) -> list[Stored]:
    """A history that the turns repeat counts once."""
    if text_sizes.fit_together(conn, seqs):
        return with_held_texts(conn, seqs)
    read, room, later = list[Stored](), text_sizes.MAX_CHARS, None
    for turn in each_with_text(conn, seqs[::-1]):
        run = turn.result.interaction
        room -= len(as_json(share_repeated_text(run, later) if later else run))
        if read and room < 0:
            break
        read.append(turn)
        later = run if has_text(turn) else later
    unread = seqs[: seqs.index(read[-1].seq)] if read else []
    return search.load(conn, unread, with_texts=False) + read[::-1]


def page(conn: Connection, agent: str, session_id: str, limit: int, offset: int) -> list[Stored]:
    """Some of its turns, in the order of the conversation, and fewer if their texts are very long.

    Held text is not in them.
    """
    ordered: list[int] = []
    if offset < MAX_ORDERED:
        turns = _with_texts_that_fit(
            conn, search.seqs_of_session(conn, agent, session_id, MAX_ORDERED)
        )
        by_id = {turn.result.id: turn.seq for turn in turns}
        runs = in_order([turn.result.interaction for turn in turns])
        ordered = [by_id[run.id] for run in runs[offset : offset + limit]]
    rest = limit - len(ordered)
    ordered += search.seqs_of_session(conn, agent, session_id, rest, max(offset, MAX_ORDERED))
    return search.load(conn, text_sizes.first_piece(conn, ordered))


def with_held_texts(conn: Connection, seqs: Sequence[int]) -> list[Stored]:
    """Those whose text is held have it, without `text_kept`."""
    turns = search.load(conn, seqs)
    add_held_texts(conn, turns)
    return turns


def add_held_texts(conn: Connection, turns: Sequence[Stored]) -> None:
    textless = {turn.seq: turn.result for turn in turns if not turn.text_kept}
    for seq, interaction in rows_with(conn, _held, textless):
        textless[seq].interaction = _read_interaction(interaction)


def latest_scores(conn: Connection, agent: str, session_id: str) -> list[dict[str, Score]]:
    query = select(_turn.scores).where(_turn.seq.in_(latest_seqs(conn, agent, session_id)))
    return list(map(read_scores, conn.scalars(query)))


def opening(conn: Connection, agent: str, session_id: str) -> str | None:
    """What the user said first, if its text is kept."""
    first = search.load(conn, search.seqs_of_session(conn, agent, session_id, 1))
    return first[0].result.interaction.input if first else None


def has_text(turn: Stored) -> bool:
    run = turn.result.interaction
    return turn.text_kept or run.input is not None or run.output is not None or bool(run.tool_calls)


def hold(conn: Connection, by_seq: Mapping[int, Interaction], now: float) -> None:
    rows = [
        {
            "seq": seq,
            "session_id": run.session_id,
            "agent": run.agent,
            "held_at": now,
            "interaction": as_json(run),
        }
        for seq, run in by_seq.items()
    ]
    _hold_texts(conn, rows)


def keep_whole(conn: Connection, agent: str, session_id: str) -> None:
    """Keep the held text like any other. All the session's text is then kept for certain."""
    seqs = latest_seqs(conn, agent, session_id)
    kept = {seq for (seq,) in rows_with(conn, _make_certain, seqs)}
    if others := [seq for seq in seqs if seq not in kept]:
        for piece in text_sizes.in_pieces(conn, others):
            results.keep_texts(conn, list(filter(has_text, with_held_texts(conn, piece))))


def release(conn: Connection, seqs: Sequence[int]) -> None:
    rows_with(conn, _release, seqs)


def expire(conn: Connection, before: float) -> None:
    conn.execute(delete(held_texts).where(_c.held_at < before))


def latest_seqs(conn: Connection, agent: str, session_id: str) -> list[int]:
    whose = {"agent": agent, "session_id": session_id, "count": MAX_TURNS}
    return list(conn.scalars(_latest_first, whose))[::-1]
