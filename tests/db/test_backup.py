import pytest
import sqlalchemy as sa

from app.db.backup import back_up, restore
from app.db.migrate import open_database
from app.errors import Conflict, InvalidInput
from app.settings import Settings
from tests.harness import databases
from tests.harness.calls import fitted, get, read_feed, submit, unknowns
from tests.harness.service import Service, eventually
from tests.support.fault_trials import assert_stored_once, everything
from tests.support.payloads import predict


def test_a_running_service_moves_to_the_other_database(service, database, tmp_path):
    """Its waiting job is in no queue there, until the upkeep notices."""
    file, first = tmp_path / "lab.backup", service.serve()
    calibration = fitted(first.client)
    before = predict(first.client, calibration, unknowns())
    _, cursor = read_feed(first.client)
    first.children()[0].suspend()
    waiting = submit(first.client)
    backup = service.start("backup", file)
    while backup.popen.poll() is None:
        predict(first.client, calibration, unknowns())
    assert backup.popen.returncode == 0, backup.output
    assert file.stat().st_mode & 0o077 == 0

    (other,) = set(databases.NAMES) - {database}
    (folder := tmp_path / "elsewhere").mkdir()
    with databases.fresh(other) as url, Service(folder, url) as moved:
        assert moved.start("restore", file).popen.wait() == 0
        client = moved.serve(ASSAYD_TAKEOVER_SECONDS=1).client

        assert get(client, f"/v1/predictions/{before['id']}") == before
        assert get(client, f"/v1/calibrations/{waiting['id']}", wait=60)["state"] == "approved"
        after = predict(client, calibration, unknowns())
        assert read_feed(client, cursor)[0][-4:] == after["results"]
        assert_stored_once(client, everything(client, "predictions"))
        with open_database(Settings(data_dir=folder / "assayd-data", database_url=url)) as engine:
            with pytest.raises(Conflict, match="in use"):
                restore(engine, file)
            eventually(lambda: queue_history(engine) == 0)


def queue_history(engine):
    table = "workflow_status" if engine.dialect.name == "sqlite" else "dbos.workflow_status"
    with engine.connect() as connection:
        return connection.scalar(sa.text(f"SELECT count(*) FROM {table}"))


def test_a_backup_replaces_no_file_and_a_damaged_one_is_refused(tmp_path):
    with open_database(Settings(data_dir=tmp_path, database_url=None)) as engine:
        back_up(engine, file := tmp_path / "backup")
        with pytest.raises(Conflict):
            back_up(engine, file)
        for damaged in (b"", b"not a database", file.read_bytes()[:50_000]):
            file.write_bytes(damaged)
            with pytest.raises(InvalidInput, match="not a whole backup"):
                restore(engine, file)
