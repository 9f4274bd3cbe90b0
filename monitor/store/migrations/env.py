"""Alembic's entry point. `monitor.store.database` hands it the connection and the transaction."""

from alembic import context

given = context.config.attributes
context.configure(
    connection=given["connection"], version_table=given["version_table"], render_as_batch=True
)
context.run_migrations()
