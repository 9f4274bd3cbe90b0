"""Opens the database, brings it up to this release's schema, and hands out transactions."""

import importlib
import pkgutil
import secrets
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
        """Raises UnavailableError while the database cannot be reached."""
        with _outages_named(), self.engine.connect() as conn:
            yield conn

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, durable when the block ends. Do not nest them."""
        with self._one_writer, _outages_named(), self.engine.begin() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            yield conn

    @cached_property
    def secret(self) -> bytes:
        """Random, made once per store and shared by its replicas."""
        with self.write() as conn:
            return bytes.fromhex(_get_or_set(conn, "secret", secrets.token_hex(32)))

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _outages_named() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise UnavailableError(f"the store is unavailable: {cause}") from None


def _sqlite(data: Path) -> Engine:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (data / FILE_NAME).exists():
            (data / FILE_NAME).touch(mode=0o600)
    except OSError as error:
        raise InputError(f"cannot use {data} as the data folder: {error.strerror}") from None
    engine = create_engine(
        URL.create("sqlite", database=str(data / FILE_NAME)),
        connect_args={"timeout": 30, "isolation_level": None},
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
            connect_args={"connect_timeout": 5, "tcp_user_timeout": 30_000},
            hide_parameters=True,
            pool_pre_ping=True,
        )
    except ImportError:
        raise InputError("PostgreSQL needs the `postgres` extra of agent-monitor") from None


HEAD = "0002"
"""The newest migration. Knowing it spares every ordinary start the import of Alembic."""

_versions = Table(
    "alembic_version", MetaData(), Column("version_num", String(32), primary_key=True)
)


def migrate(store: Store) -> None:
    with store.read() as conn:
        revision = _revision(conn)
        if store.is_sqlite:
            conn.exec_driver_sql("PRAGMA journal_mode = WAL")
    if revision == HEAD:
        return
    with store.write() as conn:
        lock(conn, "migrate")
        revision = _revision(conn)  # another replica may have been first
        if revision is None:
            all_tables().create_all(conn, checkfirst=False)
            _versions.create(conn)
            conn.execute(_versions.insert().values(version_num=HEAD))
        elif revision != HEAD:
            upgrade(conn)


def upgrade(conn: Connection, revision: str = HEAD) -> None:
    """Run the migrations that the database lacks, in the caller's transaction."""
    from alembic import command, config

    alembic = config.Config(attributes={"connection": conn})
    alembic.set_main_option("script_location", "monitor.store:migrations")
    command.upgrade(alembic, revision)


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"monitor.store.{module.name}")
    return metadata


def _revision(conn: Connection) -> str | None:
    if not inspect(conn).has_table(_versions.name):
        return None
    revision = str(conn.scalar(select(_versions.c.version_num)))
    if not revision.isdigit() or revision > HEAD:
        raise InputError(
            f"the store (format {revision}) is from a newer release than this one (format {HEAD}) "
            "and was left untouched: upgrade agent-monitor"
        )
    return revision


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
