"""Reads and rewrites every copy of a session's text: turns, cases, rating items and its own row."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Connection,
    cast,
    exists,
    func,
    null,
    select,
    union_all,
    update,
)

from monitor.store import (
    case_members,
    cases,
    passages,
    ratings,
    results,
    search,
    search_index,
    session_turns,
    sessions,
    text_sizes,
)
from monitor.store.bulk import KEYS, NUMBERS, is_among, rows_with
from monitor.store.passages import uses
from monitor.store.results import Stored, held_texts, texts
from monitor.store.sessions import Key
from monitor.store.sql import as_json
from scorers import Interaction, Score

_turn, _case, _item = results.results.c, cases.cases.c, ratings.items.c
_passage, _session = passages.passages.c, sessions.sessions.c

_turns_of_sessions = select(_turn.seq, _turn.id, _turn.agent, _turn.session_id).where(
    is_among(_turn.session_id, KEYS)
)
_scores_of_turns = select(_turn.seq, _turn.scores).where(is_among(_turn.seq, NUMBERS))
_lock_turns = select(_turn.seq).where(is_among(_turn.seq, NUMBERS)).with_for_update()
_scores_of_sessions = select(_session.agent, _session.session_id, _session.scores).where(
    is_among(_session.session_id, KEYS), _session.scores != "{}"
)


class Rewriter(Protocol):
    def value(self, value: Any) -> Any: ...

    def stored(
        self, interaction: Interaction, scores: dict[str, Score]
    ) -> tuple[Interaction, dict[str, Score]]: ...


class Part(NamedTuple):
    """A turn's scores, its text, its case's text, or a passage that later turns may repeat.

    Or, with no `seq`, the session's own scores, which hold the comments on it.
    """

    seq: int | None
    json: str
    passage: int | None


def turns_of(conn: Connection, except_ids: Mapping[Key, Collection[str]]) -> dict[int, Key]:
    """The turns of these sessions by `seq`, but for those with these ids."""
    session_ids = {session_id for _, session_id in except_ids}
    return {
        seq: key
        for seq, result_id, agent, session_id in rows_with(conn, _turns_of_sessions, session_ids)
        if (key := (agent, session_id)) in except_ids and result_id not in except_ids[key]
    }


def texts_of(conn: Connection, of_turn: Mapping[int, Key]) -> Iterator[tuple[Key, list[Part]]]:
    """What is stored of these turns' text, a piece at a time."""
    seen = set()
    for seqs in text_sizes.in_pieces(conn, list(of_turn), text_sizes.WORKING_COPIES):
        found = defaultdict(list)
        for seq, json, passage in rows_with(conn, _texts_of_turns(), seqs):
            key = of_turn[seq]
            if passage is None or (key, passage) not in seen:
                seen.add((key, passage))
                found[key].append(Part(seq, json, passage))
        yield from found.items()


def scores_of(
    conn: Connection, keys: Collection[Key], of_turn: Mapping[int, Key]
) -> Iterator[tuple[Key, list[Part]]]:
    """Those of these sessions and of these turns, to which a comment may be added at any time."""
    found = defaultdict(list)
    for seq, scores in rows_with(conn, _scores_of_turns, of_turn):
        found[of_turn[seq]].append(Part(seq, scores, None))
    session_ids = {session_id for _, session_id in keys}
    for agent, session_id, scores in rows_with(conn, _scores_of_sessions, session_ids):
        if (agent, session_id) in keys:
            found[agent, session_id].append(Part(None, scores, None))
    yield from found.items()


@cache
def _texts_of_turns() -> Any:
    chosen, none = is_among(_turn.seq, NUMBERS), cast(null(), BigInteger)
    used = select(func.min(uses.c.seq).label("seq"), uses.c.digest).where(chosen)
    used = used.join_from(results.results, uses, uses.c.seq == _turn.seq)
    once = used.group_by(_turn.session_id, uses.c.digest).subquery()
    is_its_case = (_case.result_id == _turn.id) & (_case.agent == _turn.agent)
    return union_all(
        select(texts.c.seq, texts.c.interaction, none).where(is_among(texts.c.seq, NUMBERS)),
        select(held_texts.c.seq, held_texts.c.interaction, none).where(
            is_among(held_texts.c.seq, NUMBERS)
        ),
        select(_turn.seq, _case.interaction, none).where(chosen, is_its_case),
        select(once.c.seq, _passage.body, once.c.digest).where(_passage.digest == once.c.digest),
    )


def turns_with(conn: Connection, key: Key, parts: Sequence[Part]) -> Sequence[int]:
    """The `seq` of each turn of the session that has one of these parts, or shares it."""
    agent, session_id = key
    its_passages = (
        uses.c.seq == _turn.seq,
        uses.c.digest.in_({part.passage for part in parts} - {None}),
    )
    has_part = _turn.seq.in_({part.seq for part in parts} - {None}) | exists().where(*its_passages)
    query = select(_turn.seq).where(
        _turn.session_id == session_id, *results.of_agent(agent), has_part
    )
    return conn.scalars(query.order_by(_turn.seq)).all()


def rewrite_turns(
    conn: Connection, key: Key, seqs: Sequence[int], rewriter: Rewriter
) -> Iterator[tuple[Stored, Stored]]:
    """And their session's own scores. Yields each changed turn, before and after."""
    rows_with(conn, _lock_turns, seqs)
    for old in session_turns.each_with_text(conn, seqs):
        run, scores = rewriter.stored(old.result.interaction, old.result.scores)
        result = replace(old.result, interaction=run, scores=scores)
        if result != old.result:
            _save_turn(conn, new := old._replace(result=result))
            yield old, new
    if session := sessions.get(conn, *key):
        no_text = Interaction(input=None, output=None)
        _, session.scores = rewriter.stored(no_text, session.scores)
        _, session.turn_scores = rewriter.stored(no_text, session.turn_scores)
        session.changed_at = time.time()  # tells whoever had read its turns that they are stale
        sessions.save(conn, [session])


def _save_turn(conn: Connection, turn: Stored) -> None:
    run, scores = turn.result.interaction, results.scores_json(turn.result.scores)
    conn.execute(update(results.results).where(_turn.seq == turn.seq).values(scores=scores))
    held = update(held_texts).where(held_texts.c.seq == turn.seq)
    conn.execute(held.values(interaction=as_json(run)))
    if turn.text_kept:
        split = passages.split(run)
        conn.execute(update(texts).where(texts.c.seq == turn.seq).values(interaction=split.own))
        passages.release(conn, [turn.seq])
        passages.add(conn, {turn.seq: split})


def reindex(conn: Connection, changed: Sequence[int]) -> None:
    """Once for many turns that have their text, since a removal rewrites a block of the index."""
    search_index.remove(conn, changed, only_words=True)
    search_index.add(conn, list(search.index_entries(conn, changed)))


def rewrite_copies(
    conn: Connection,
    key: Key,
    rewriter: Rewriter,
    gist_of: Callable[[Interaction], str],
    except_seqs: Sequence[int] = (),
) -> None:
    """Those that cases and rating batches made of its turns, except those of these turns."""
    agent, session_id = key
    turn_ids = select(_turn.id).where(_turn.session_id == session_id, *results.of_agent(agent))
    ids, other_ids = (
        turn_ids.where(_turn.seq.not_in(except_seqs)),
        turn_ids.where(_turn.seq.in_(except_seqs)),
    )
    result_ids = conn.scalars(ids).all()
    members = case_members.find(conn, [(agent, result_id) for result_id in result_ids]).values()
    for member in members:
        member.question, *member.comments = rewriter.value([member.question, *member.comments])
    case_members.save(conn, members)

    own = select(_case.id).where(_case.result_id.in_(ids), _case.agent == agent)
    readable = own.where(_case.interaction != cases.NO_CONVERSATION).with_for_update(of=cases.cases)
    for case in cases.with_ids(conn, conn.scalars(readable).all()):
        run, failures = rewriter.stored(case.interaction, case.failures)
        expected = rewriter.value([case.expected_output, case.expected_tool_calls])
        case.expected_output, case.expected_tool_calls = expected
        values = {
            "interaction": as_json(run),
            "failures": as_json(failures),
            "correction": cases.review_of(case),
            "gist": gist_of(run),
            "updated_at": _case.updated_at,
        }
        conn.execute(update(cases.cases).where(_case.id == case.id).values(values))

    of_session = (_item.session_id == session_id, _item.agent == agent)
    items = select(_item.id).where(_item.result_id.not_in(other_ids), *of_session)
    for item_id in conn.scalars(items.with_for_update()).all():
        item = conn.execute(select(ratings.items).where(_item.id == item_id)).one()
        before = ratings.read_interaction(item.interaction), ratings.read_scores(item.scores)
        run, scores = rewriter.stored(*before)
        copy = {"interaction": as_json(run), "scores": as_json(scores)}
        conn.execute(update(ratings.items).where(_item.id == item.id).values(copy))
