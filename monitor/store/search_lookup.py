"""Looks terms up in the search index."""

from array import array
from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, select

from monitor.store.search_index import (
    BLOCK_ROWS,
    BUCKETS,
    Extents,
    blocks,
    bucket_of,
    key_of,
    postings,
    read_bucket,
    unindexed,
)
from monitor.store.terms import ATTRIBUTE


class Lookup:
    """Finds the results that have all of some terms."""

    def __init__(self, conn: Connection, terms: Collection[str]) -> None:
        self._conn = conn
        self._terms = dict.fromkeys(sorted(terms, key=len, reverse=True), 1.0)
        """The share of candidates that each last let through. Long words tend to be rare."""
        self._unmerged: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
        """By block and term, the places of the rows of `unindexed` that have it."""
        # Before the postings: a row that is merged meanwhile is then seen twice, and never missed.
        unmerged = self._read_unindexed()
        listed = conn.execute(select(blocks)).all()
        self.extents = Extents([block for block, _, _ in listed])
        self.spans = {block: (earliest, latest) for block, earliest, latest in listed}
        """The earliest and the latest time in each block."""
        extent = range(0)
        for seq, time, found in unmerged:
            extent = extent if seq in extent else self.extents.around(seq)
            earliest, latest = self.spans.get(extent.start, (time, time))
            self.spans[extent.start] = min(earliest, time), max(latest, time)
            for term in found:
                self._unmerged[extent.start, term].append(seq - extent.start)

    def matches(self, some_blocks: Collection[int]) -> dict[int, list[int]]:
        """The `seq` of each match, for those of these blocks that have any."""
        left: dict[int, set[int] | None] = dict.fromkeys(some_blocks)
        candidates = len(left) * BLOCK_ROWS
        for term in sorted(self._terms, key=self._terms.__getitem__):
            if not left:
                break
            key = key_of(term)
            numbers = [block * BUCKETS + bucket_of(key) for block in left]
            rows = self._conn.execute(select(postings).where(postings.c.bucket.in_(numbers)))
            merged = {number // BUCKETS: read_bucket(terms).get(key) for number, terms in rows}
            for block, so_far in list(left.items()):
                places = array("H", merged.get(block) or b"")
                places.extend(self._unmerged.get((block, term), ()))
                left[block] = set(places) if so_far is None else so_far.intersection(places)
                if not left[block]:
                    del left[block]
            remaining = sum(len(places or ()) for places in left.values())
            self._terms[term], candidates = remaining / candidates, remaining
        return {block: [block + place for place in places or ()] for block, places in left.items()}

    def _read_unindexed(self) -> list[tuple[int, float, list[str]]]:
        """Each row's `seq` and time, and which of the terms it has."""
        c, spaced = unindexed.c, [(term, f" {term} ") for term in self._terms]
        has_words = any(not term.startswith(ATTRIBUTE) for term in self._terms)
        query = select(c.seq, c.time, c.attributes + c.words if has_words else c.attributes)
        return [
            (seq, time, [term for term, whole in spaced if whole in held])
            for seq, time, held in self._conn.execute(query.execution_options(yield_per=256))
        ]
