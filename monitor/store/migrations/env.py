"""Alembic's entry point. `monitor.store.migrate` hands it the connection and the transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
