"""Brings a store up to this release's schema, and refuses one from a later release."""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from monitor.errors import InputError
from monitor.store.sql import lock, metadata

if TYPE_CHECKING:
    from monitor.store.database import Store

HEAD = "0001"
"""The newest migration. Knowing it spares every ordinary start the import of Alembic."""

_versions = Table(
    "alembic_version", MetaData(), Column("version_num", String(32), primary_key=True)
)


def migrate(store: "Store") -> None:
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


def upgrade(conn: Connection) -> None:
    """Run the migrations that the database lacks, in the caller's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": conn})
    settings.set_main_option("script_location", "monitor.store:migrations")
    command.upgrade(settings, "head")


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
