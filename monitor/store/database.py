"""Opens the database, brings it up to this release's schema, and hands out transactions."""

import importlib
import pkgutil
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Column,
    Connection,
    Engine,
    MetaData,
    String,
    Table,
    Text,
    create_engine,
    event,
    exc,
    inspect,
    make_url,
    select,
)

from monitor.config import Config
from monitor.errors import InputError, UnavailableError
from monitor.store.sql import lock, metadata, upsert

FILE_NAME = "store.db"
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

_STATEMENT_FAULTS = ("21", "22", "23", "54")
"""The SQLSTATE classes that the same values would cause again: cardinality, data, a constraint,
and a limit such as the size of an index entry."""
_READ_ONLY = "25006"

_BUSY_SECONDS = 30
_PRAGMAS = (
    "synchronous = FULL",  # the inbox drops a request once its results are committed
    "secure_delete = ON",  # what is forgotten or expired leaves the file
    "journal_size_limit = 33554432",
    "wal_autocheckpoint = 4000",
)


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        # SQLite's own lock is polled, with sleeps; this one wakes the next writer at once.
        self._one_writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    @classmethod
    def open(cls, config: Config, data: Path, *, create: bool = False) -> "Store":
        """Connect and migrate. Without `create`, a missing SQLite store is an InputError."""
        if config.store.url is not None:
            store = cls(_postgres(config.store.url.get_secret_value()))
        elif create or (data / FILE_NAME).exists():
            store = cls(_sqlite(data))
        else:
            raise InputError(f"there is no store in {data}: give --data the folder of `serve`")
        try:
            migrate(store)
        except exc.DatabaseError as error:
            raise InputError(f"cannot open the store: {error.orig}".partition("\n")[0]) from None
        return store

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Raises UnavailableError for any fault of the database that is not the statement's."""
        with self._outages_named(), self.engine.connect() as conn:
            yield conn

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, durable when the block ends. Do not nest them."""
        with self._one_writer, self._outages_named(), self.engine.begin() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            yield conn

    @cached_property
    def secret(self) -> bytes:
        """Random, made once per store and shared by its replicas."""
        with self.write() as conn:
            return bytes.fromhex(_get_or_set(conn, "secret", secrets.token_hex(32)))

    def empty_log(self) -> None:
        """Drop SQLite's write-ahead log, which still holds deleted text, unless it is in use."""
        if not self.is_sqlite:
            return
        with self._one_writer, self.read() as conn:
            conn.exec_driver_sql("PRAGMA busy_timeout = 0")  # waiting would hold up every writer
            try:
                conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
            finally:
                conn.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}").close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _outages_named(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if _is_statement_fault(error):
                raise
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlstate", None) == _READ_ONLY:
                self.engine.dispose()  # after a failover, only a new connection finds the primary
            line = str(cause).partition("\n")[0]
            raise UnavailableError(f"the store is unavailable: {line}") from None


def _is_statement_fault(error: exc.SQLAlchemyError) -> bool:
    if state := getattr(getattr(error, "orig", None), "sqlstate", None):
        return bool(state.startswith(_STATEMENT_FAULTS))
    return isinstance(error, exc.DataError | exc.IntegrityError | exc.ProgrammingError)


def _sqlite(data: Path) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise InputError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and the store needs 3.35 or later: "
            "use a newer Python build or the container image, or set store.url to PostgreSQL"
        )
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (data / FILE_NAME).exists():
            (data / FILE_NAME).touch(mode=0o600)
    except OSError as error:
        raise InputError(f"cannot use {data} as the data folder: {error.strerror}") from None
    engine = create_engine(
        URL.create("sqlite", database=str(data / FILE_NAME)),
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        hide_parameters=True,
        pool_use_lifo=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("store.url must look like postgresql://user:password@host/database")
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={
                "connect_timeout": 5,
                "tcp_user_timeout": 30_000,
                "prepare_threshold": None,  # a pooler gives each transaction another session
            },
            hide_parameters=True,
            pool_pre_ping=True,
        )
    except ImportError:
        raise InputError("PostgreSQL needs the `postgres` extra of agent-monitor") from None


HEAD = "0002"
"""The newest migration. Knowing it spares every ordinary start the import of Alembic."""

ALEMBIC_VERSIONS = "alembic_version"
"""Holds the format in SQLite, and in a PostgreSQL store of format 0001."""
OWN_VERSIONS = "agent_monitor_version"
"""Holds it in PostgreSQL, where Alembic's usual table may be another application's."""


def version_table(conn: Connection) -> str:
    return ALEMBIC_VERSIONS if conn.dialect.name == "sqlite" else OWN_VERSIONS


def migrate(store: Store) -> None:
    with store.read() as conn:
        found = _revision(conn)
        if store.is_sqlite:
            conn.exec_driver_sql("PRAGMA journal_mode = WAL")
        if found == (version_table(conn), HEAD):
            return
    with store.write() as conn:
        lock(conn, "migrate")
        found = _revision(conn)  # another replica may have been first
        if found is None:
            _create_tables(conn)
            _stamp(conn, HEAD)
            return
        table, revision = found
        if table != version_table(conn):
            _versions(table).drop(conn)
            _stamp(conn, revision)
        if revision != HEAD:
            upgrade(conn)


def upgrade(conn: Connection, revision: str = HEAD) -> None:
    """Run the migrations that the database lacks, in the caller's transaction."""
    from alembic import command, config

    alembic = config.Config(attributes={"connection": conn, "version_table": version_table(conn)})
    alembic.set_main_option("script_location", "monitor.store:migrations")
    command.upgrade(alembic, revision)


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"monitor.store.{module.name}")
    return metadata


def _create_tables(conn: Connection) -> None:
    tables = all_tables()
    if taken := sorted(tables.tables.keys() & inspect(conn).get_table_names()):
        raise InputError(
            f"the database already has another application's tables named {', '.join(taken)}: "
            "give the store a database or a schema of its own"
        )
    tables.create_all(conn, checkfirst=False)


def _versions(name: str) -> Table:
    return Table(name, MetaData(), Column("version_num", String(32), primary_key=True))


def _stamp(conn: Connection, revision: str) -> None:
    versions = _versions(version_table(conn))
    versions.create(conn)
    conn.execute(versions.insert().values(version_num=revision))


def _revision(conn: Connection) -> tuple[str, str] | None:
    """The table that holds the store's format, and that format. None if there is no store yet."""
    names = set(inspect(conn).get_table_names())
    if version_table(conn) in names:
        table = version_table(conn)
    elif {ALEMBIC_VERSIONS, "hourly_rollups", "result_blocks"} <= names:
        table = ALEMBIC_VERSIONS
    else:
        return None
    revision = str(conn.scalar(select(_versions(table).c.version_num)))
    if not revision.isdigit() or revision > HEAD:
        raise InputError(
            f"the store (format {revision}) is from a newer release than this one (format {HEAD}) "
            "and was left untouched: upgrade agent-monitor"
        )
    return table, revision


settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)


def _get_or_set(conn: Connection, name: str, value: str) -> str:
    conn.execute(upsert(conn, settings).values(name=name, value=value).on_conflict_do_nothing())
    return str(conn.scalar(select(settings.c.value).where(settings.c.name == name)))


def back_up(store: Store, folder: Path) -> None:
    if not store.is_sqlite:
        raise InputError("the store is in PostgreSQL: back it up with pg_dump")
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} already holds a store: give --out a new folder")
    draft = folder / f"{FILE_NAME}.draft"  # so that half a backup never looks like a whole one
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with store.read() as conn:
            conn.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        draft.rename(folder / FILE_NAME)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
