"""Statements for the pipeline's batches, built once: building one takes longer than running it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    ColumnElement,
    Connection,
    Dialect,
    Executable,
    Row,
    Select,
    TableValuedAlias,
    Text,
    bindparam,
    select,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Elements(FunctionElement[Any]):
    """The elements of a list, as rows with the column `value`."""

    inherit_cache = True


@compiles(_Elements)
def _compile_elements(elements: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    listed = compiler.process(elements.clauses, **options)
    if compiler.dialect.name == "sqlite":
        return f"json_each({listed})"
    return f"(SELECT unnest({listed}) AS value)"


class _IsAmong(FunctionElement[Any]):
    inherit_cache = True


@compiles(_IsAmong)
def _compile_is_among(test: _IsAmong, compiler: SQLCompiler, **options: Any) -> str:
    column, query = (compiler.process(part, **options) for part in test.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN {query}"
    return f"{column} = ANY(ARRAY{query})"


def is_among(column: ColumnElement[Any], query: Select[Any]) -> ColumnElement[bool]:
    """`column IN (query)`, by the column's index. PostgreSQL might join with all of its table."""
    return _IsAmong(column, query.scalar_subquery())


def _keys_of_type(kind: Any) -> TableValuedAlias:
    # As one parameter, so that the statement is the same for any number and is parsed only once.
    keys = bindparam("keys", type_=JSON().with_variant(ARRAY(kind), "postgresql"))
    return _Elements(keys).table_valued("value")


KEYS = select(_keys_of_type(Text))
"""Stands for the texts that `rows_with` is given, in `is_among`."""
NUMBERS = select(_keys_of_type(BigInteger))
"""The same, for whole numbers."""


def rows_with(
    conn: Connection, query: Executable, keys: Collection[str] | Collection[int], **others: Any
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Run a statement that has `KEYS` or `NUMBERS` in it, and perhaps other parameters."""
    return conn.execute(query, {"keys": list(keys), **others}).all() if keys else []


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
