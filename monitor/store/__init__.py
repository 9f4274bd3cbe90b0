"""Tables, migrations and queries: the only place with SQL.

Each module holds its tables and the functions on them, which take a connection from
`Store.read()` or `Store.write()`.
"""

from sqlalchemy import Connection

from monitor.store.database import Store

__all__ = ["Connection", "Store"]
