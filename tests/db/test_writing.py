from pathlib import Path

import pytest
import sqlalchemy as sa

from app.db import audit as trail
from app.db.engine import UNAVAILABLE, expect_bytes, letting_others_write, transaction, writing
from app.db.tables import audit, now
from tests.harness.service import eventually


def entries(engine, *conditions):
    with engine.connect() as connection:
        return connection.scalars(sa.select(audit.c.subject).where(*conditions)).all()


def test_a_prepared_insert_belongs_to_the_transaction_and_is_found_by_its_time(engine):
    before = now()
    for subject in ("kept", "dropped"):
        with writing(engine) as connection:
            trail.record(connection, "me", "tried", subject)
            if subject == "kept":
                connection.commit()

    assert entries(engine, audit.c.created_at.between(before, now())) == ["kept"]


def test_others_write_while_one_computes(engine):
    with writing(engine) as connection:
        with letting_others_write(connection), transaction(engine) as other:
            trail.record(other, "me", "tried", "other")
        trail.record(connection, "me", "tried", "own")
        connection.commit()

    assert sorted(entries(engine)) == ["other", "own"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_bulky_write_reaches_the_database_file_afterwards(engine):
    with transaction(engine) as connection:
        expect_bytes(connection, size := 2**24)
        trail.record(connection, "me", "tried", "bulky", "x" * size)
        driver = connection.connection.driver_connection

    eventually(lambda: Path(engine.url.database).stat().st_size > size)
    assert driver.execute("PRAGMA wal_autocheckpoint").fetchone() > (0,)


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_transaction_that_the_server_gave_up_on_counts_as_an_outage(engine):
    with writing(engine) as connection:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '100ms'")
        own = connection.scalar(sa.select(sa.func.pg_backend_pid()))
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as other:
            alive = sa.text("SELECT pid FROM pg_stat_activity")
            eventually(lambda: own not in other.scalars(alive).all())

        with pytest.raises(UNAVAILABLE):
            trail.record(connection, "me", "tried", "late")
