"""Merges the rows of `unindexed` into the search index's postings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, delete, func, select

from monitor.store.bulk import NUMBERS, is_among, rows_with
from monitor.store.search_index import (
    BUCKETS,
    Entry,
    Extents,
    blocks,
    bucket_of,
    buckets_of,
    is_within,
    key_of,
    packed_bucket,
    packed_place,
    read_bucket,
    save_buckets,
    unindexed,
)
from monitor.store.sql import lock

MERGE_CHARS, MERGE_TERMS = 12 * 2**20, 250_000
"""A merge stops at the row that brings its terms to this length, or to so many distinct ones."""
OLDER_ROW_CHARS = MERGE_CHARS // 256
"""What a result of an earlier release counts for, since its length is not known."""

_Places = defaultdict[str, bytearray]
"""As a Bucket, for all the terms of a merge."""

_Row = Row[int, float, Any, Any]
"""Of `unindexed`."""

_with_seqs = select(unindexed).where(is_among(unindexed.c.seq, NUMBERS))
_delete_seqs = (
    delete(unindexed).where(is_among(unindexed.c.seq, NUMBERS)).returning(unindexed.c.seq)
)


OlderReader = Callable[[Sequence[int]], Iterable[Entry]]
"""Reads the results of an earlier release, each given by its `seq`."""


class Merge(NamedTuple):
    """The first rows of `unindexed`, and the buckets of their block with their terms added."""

    extent: range
    rows: dict[int, _Row]
    """By `seq`, as they were read."""
    times: list[float]
    stored: dict[int, bytes]
    """The block's buckets, as they were read."""
    changed: dict[int, bytes]
    following: _Row | None
    """The block's next row, if the merge stopped before it."""


def plan_merge(conn: Connection) -> Merge | None:
    """Do the work of a merge, for `apply_merge`. It needs no lock, and changes nothing."""
    return _plan(conn, select(unindexed).where(unindexed.c.attributes.is_not(None)), lambda _: ())


def apply_merge(conn: Connection, plan: Merge) -> bool:
    """Give it a transaction of its own. Returns False, and does nothing, if the plan is outdated.

    A row that has gained terms since stays in `unindexed`, and so does one that a writer holds,
    since waiting for it could deadlock.
    """
    lock(conn, "index")
    free = rows_with(conn, _with_seqs.with_for_update(skip_locked=True), plan.rows)
    unchanged = {row[0] for row in free if row == plan.rows[row[0]]}
    others = rows_with(conn, _with_seqs, plan.rows.keys() - unchanged)
    grown = [row for row in others if _has_all_terms(row, plan.rows[row.seq])]
    has_lost_terms = len(unchanged) + len(grown) < len(plan.rows)
    block = plan.extent.start
    is_as_read = (
        Extents.read(conn).around(block) == plan.extent and buckets_of(conn, block) == plan.stored
    )
    if has_lost_terms or not unchanged or not is_as_read:
        return False
    rows_with(conn, _delete_seqs, unchanged)
    save_buckets(conn, plan.changed)
    _list_block(conn, block, plan.times)
    # An earlier release's results stop a merge by their number alone, however few their terms.
    has_older = any(row.attributes is None for row in plan.rows.values())
    if plan.following and not plan.stored and not has_older:
        _list_block(conn, plan.following.seq, [plan.following.time])
    return True


def merge(conn: Connection, read_older: OlderReader) -> None:
    """Plan and apply a merge in one transaction, which the results of an earlier release need:
    their rows do not show that they have changed."""
    lock(conn, "index")
    if plan := _plan(conn, select(unindexed).with_for_update(skip_locked=True), read_older):
        apply_merge(conn, plan)


def _plan(
    conn: Connection, among: Select[int, float, Any, Any], read_older: OlderReader
) -> Merge | None:
    c = unindexed.c
    extent = Extents.read(conn).around(conn.scalar(select(func.min(c.seq))) or 0)
    block, among = extent.start, among.where(is_within(extent))
    places, rows, room, following = _Places(bytearray), dict[int, _Row](), MERGE_CHARS, None
    with conn.execute(among.order_by(c.seq).execution_options(yield_per=64)) as found:
        for row in found:
            if room <= 0 or len(places) >= MERGE_TERMS:
                following = row
                break
            entry = Entry._make(row)
            rows[entry.seq] = row
            if entry.attributes is None:
                room -= OLDER_ROW_CHARS
            else:
                room -= len(entry.attributes) + len(entry.words)
                _add_places(places, entry, block)
    if not rows:
        return None
    times = [time for _, time, attributes, _ in rows.values() if attributes is not None]
    for entry in read_older([seq for seq, _, attributes, _ in rows.values() if attributes is None]):
        _add_places(places, entry, block)
        times.append(entry.time)
    stored = buckets_of(conn, block)
    return Merge(extent, rows, times, stored, _with_places(stored, places, block), following)


def _add_places(places: _Places, entry: Entry, block: int) -> None:
    place = packed_place(entry.seq - block)
    for term in f"{entry.attributes} {entry.words}".split():
        places[term].extend(place)


def _with_places(stored: Mapping[int, bytes], places: _Places, block: int) -> dict[int, bytes]:
    """Those of a block's buckets that gain any of these."""
    added = defaultdict(list)
    for term in places:
        added[block * BUCKETS + bucket_of(key_of(term))].append(term)
    changed = {}
    for number, terms in added.items():
        bucket = read_bucket(stored[number]) if number in stored else {}
        for term in terms:
            key = key_of(term)
            bucket[key] = bucket.get(key, b"") + places[term]
        changed[number] = packed_bucket(bucket)
    return changed


def _list_block(conn: Connection, block: int, times: Sequence[float]) -> None:
    of_block = delete(blocks).where(blocks.c.first_seq == block)
    before = conn.execute(of_block.returning(blocks.c.earliest, blocks.c.latest)).first()
    if times := [*(before or ()), *times]:
        row = {"first_seq": block, "earliest": min(times), "latest": max(times)}
        conn.execute(blocks.insert(), row)


def _has_all_terms(row: _Row, earlier: _Row) -> bool:
    """Terms are only ever added at the end."""
    return bool(
        row.attributes.startswith(earlier.attributes) and row.words.startswith(earlier.words)
    )
