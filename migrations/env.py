"""Alembic's entry point. The caller supplies an open connection and owns its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
