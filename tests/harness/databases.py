"""Empty databases for tests. PostgreSQL needs a server, named by ASSAYD_TEST_POSTGRES_URL."""

import os
import uuid
from contextlib import contextmanager

import psycopg
import pytest
import sqlalchemy as sa

NAMES = ("sqlite", "postgresql")


@contextmanager
def fresh(name):
    """The URL for ASSAYD_DATABASE_URL; None for SQLite, which lives in the data directory."""
    if name == "sqlite":
        yield None
        return
    if not (server := os.environ.get("ASSAYD_TEST_POSTGRES_URL")):
        pytest.skip("set ASSAYD_TEST_POSTGRES_URL to test on PostgreSQL too")
    database = f"assayd_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {database}")
        try:
            yield sa.make_url(server).set(database=database).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {database} WITH (FORCE)")
