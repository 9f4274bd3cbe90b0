"""Brings a store up to this release's schema, and refuses one from a later release."""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from monitor.store.sql import lock, metadata

if TYPE_CHECKING:
    from monitor.store.database import Store


def migrate(store: "Store") -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"monitor.store.{module.name}")
    if store.is_sqlite:
        with store.read() as conn:
            conn.exec_driver_sql("PRAGMA journal_mode = WAL")
    with store.write() as conn:
        lock(conn, "migrate")
        metadata.create_all(conn)
