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


@contextmanager
def outage(url):
    """Cuts every connection to one PostgreSQL database, and refuses new ones."""
    database = sa.make_url(url).database
    with psycopg.connect(os.environ["ASSAYD_TEST_POSTGRES_URL"], autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
        connection.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s",
            [database],
        )
        yield
        connection.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true")
