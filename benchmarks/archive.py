"""Reading from a million stored results, against a thousand."""

from collections.abc import Iterator

import sqlalchemy as sa

from app.db.engine import allow_long_pauses
from app.db.migrate import open_database
from app.settings import Settings
from benchmarks.harness import Row, within
from benchmarks.service import DATABASES, Wire, installation
from tests.harness.calls import fitted, unknowns
from tests.support.payloads import predict

_COLUMNS = "prediction_id, calibration_id, analyte, verdict, created_by, document"


def run() -> Iterator[Row]:
    for database in DATABASES:
        with installation(database) as (service, _):
            server = service.serve()
            calibration = fitted(server.client)
            predict(server.client, calibration, unknowns(1))
            settings = Settings(
                data_dir=service.folder / "assayd-data", database_url=service.database_url
            )
            with open_database(settings) as engine:
                few, many = (
                    _times(engine, server, count, calibration["name"])
                    for count in (1000, 1_000_000)
                )
        for name in few:
            yield within(
                f"{name}, a million against a thousand, {database}",
                ours=many[name],
                floor=few[name],
                target=2,
            )


def _times(engine: sa.Engine, server: object, count: int, name: str) -> dict[str, float]:
    _grow(engine, count)
    wire, middle = Wire(server), count // 2
    paths = {
        "A feed page": f"/v1/results/feed?cursor={middle}-{middle:08d}",
        "A search by sample id": f"/v1/results?sample_id=lot-{middle // 2}",
        "A page of results": f"/v1/results?cursor={middle}",
        "A search by calibration": f"/v1/results?calibration={name}",
        "A search for dates with no result": "/v1/results?created_after=2999-01-01",
        "A search for dates that hold all": "/v1/results?created_after=2000-01-01",
        "A later page of those": f"/v1/results?created_after=2000-01-01&cursor={middle}",
        "Those of one calibration": f"/v1/results?calibration={name}&created_after=2000-01-01",
        "The same with no result": f"/v1/results?calibration={name}&created_after=2999-01-01",
        "A search for rejections": "/v1/results?verdict=rejected",
    }
    return {name: wire.median(path, repeats=20) for name, path in paths.items()}


def _grow(engine: sa.Engine, count: int) -> None:
    """Copies of the first result, a second apart and two to a sample id."""
    number = "printf('%08d', n)" if engine.dialect.name == "sqlite" else "lpad(n::text, 8, '0')"
    time = (
        "datetime('2020-01-01', n || ' seconds') || '.000000'"
        if engine.dialect.name == "sqlite"
        else "timestamptz '2020-01-01' + n * interval '1 second'"
    )
    with engine.begin() as connection:
        allow_long_pauses(connection)
        have = connection.scalar(sa.text("SELECT count(*) FROM results"))
        copies = f"""
            INSERT INTO results (id, sample_id, created_at, {_COLUMNS})
            WITH RECURSIVE numbers(n) AS
                (SELECT {have + 1} UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
            SELECT 'res_' || {number}, 'lot-' || (n / 2), {time}, {_COLUMNS}
            FROM numbers, results WHERE position = 1"""
        connection.execute(sa.text(copies))
        fed = f"SELECT id FROM results WHERE position > {have} ORDER BY position"
        connection.execute(sa.text(f"INSERT INTO feed (result_id) {fed}"))
        if engine.dialect.name != "sqlite":
            connection.execute(sa.text("ANALYZE"))  # as its autovacuum would within a minute
