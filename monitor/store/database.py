"""Opens the database and hands out transactions."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from monitor.config import Config
from monitor.errors import InputError, UnavailableError
from monitor.store import settings
from monitor.store.migrate import migrate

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
            return bytes.fromhex(settings.get_or_set(conn, "secret", secrets.token_hex(32)))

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
