from functools import partial

import numpy as np
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis.extra import numpy as arrays

from app.db.arrays import decode_array, decode_arrays, encode_array, encode_arrays
from app.db.migrate import migrate
from app.db.tables import audit, calibration_names, calibrations, datasets, jobs, metadata, now
from app.errors import CannotStart


def test_the_migrations_build_the_declared_tables(engine):
    migrate(engine)

    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_schema_from_a_newer_release_is_refused(engine):
    with engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(CannotStart, match="Upgrade assayd"):
        migrate(engine)


def insert_any(engine, table, **given):
    filler = {sa.Integer: 0, sa.Double: 0, sa.Boolean: False, sa.LargeBinary: b"", sa.Text: "x"}
    required = (c for c in table.c if not c.nullable and c.name != "position")
    row = {column.name: filler.get(type(column.type), now()) for column in required}
    with engine.begin() as connection:
        connection.execute(table.insert(), row | given)


@pytest.mark.parametrize("change", [audit.delete(), audit.update().values(actor="other")])
def test_the_database_itself_keeps_the_audit_trail_as_written(engine, change):
    insert_any(engine, audit)

    with pytest.raises(sa.exc.IntegrityError, match="append-only"), engine.begin() as connection:
        connection.execute(change)


def test_the_database_itself_allows_one_approved_version(engine):
    insert = partial(insert_any, engine)
    for table in (datasets, jobs, calibration_names):
        insert(table)
    insert(calibrations, id="1", version=1, state="approved")
    insert(calibrations, id="2", version=2, state="draft")

    with pytest.raises(sa.exc.IntegrityError):
        insert(calibrations, id="3", version=3, state="approved")


@given(arrays.arrays(arrays.floating_dtypes() | arrays.boolean_dtypes(), arrays.array_shapes()))
def test_arrays_come_back_bit_for_bit(array):
    for back in (
        decode_array(encode_array(array.T)),
        decode_arrays(encode_arrays({"a": array.T}))["a"],
    ):
        assert (back.dtype, back.shape) == (array.dtype, array.T.shape)
        assert back.tobytes() == array.T.tobytes()


def test_objects_are_never_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        encode_arrays({"a": np.array([object()])})
