"""Statements for the pipeline's batches, built once: building one takes longer than running it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import BindParameter, Connection, Dialect, Executable, Row, bindparam

from monitor.store.sql import chunks

KEYS: BindParameter[Any] = bindparam("keys", expanding=True)
"""Stands for the list in the `IN` of a query for `rows_with`."""


def rows_with(conn: Connection, query: Executable, keys: Sequence[Any]) -> Iterator[Row[Any]]:
    """Run a query that has `KEYS` in it, for any number of them."""
    for some in chunks(keys):
        yield from conn.execute(query, {"keys": some}).all()


class BulkWrite:
    """A write that is compiled once, and whose rows go straight to the database's driver.

    So every row must give every parameter, as the driver takes it: no default is filled in, and
    no type is converted. The rows all name the same columns.
    """

    def __init__(self, build: Callable[[Dialect], Any]) -> None:
        self._build = build
        self._compiled: dict[tuple[str, ...], tuple[str, Sequence[str] | None]] = {}

    def __call__(self, conn: Connection, rows: Sequence[Mapping[str, Any]]) -> int:
        """Returns the number of rows that were written."""
        if not rows:
            return 0
        if (key := (conn.dialect.name, *rows[0])) not in self._compiled:
            compiled = self._build(conn.dialect).compile(conn, column_keys=list(rows[0]))
            self._compiled[key] = compiled.string, compiled.positiontup
        sql, positions = self._compiled[key]
        parameters = list(map(itemgetter(*positions), rows)) if positions else rows
        return conn.exec_driver_sql(sql, parameters).rowcount
