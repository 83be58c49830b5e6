"""The watcher against a real service, with an instrument's key."""

import json
import os
import shutil
import signal
import sys
import threading
from contextlib import closing
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from app.cli.watch_log import WatchLog
from app.client.connection import Connection
from app.client.watching.folder import Folder
from app.client.watching.watcher import Watcher
from tests.client.lab import from_a_newer_service, key_for, lose_answer, problem, scan, url_of
from tests.harness.calls import fitted, listed, post, unique
from tests.harness.service import COMMAND, Process, Service, eventually


class Bench:
    """An instrument's folder, and a watcher that reaches the service through a relay."""

    def __init__(self, client, relay, calibration, instrument, scratch):
        self.client, self.relay, self.calibration, self.scratch = (
            client,
            relay,
            calibration,
            scratch,
        )
        self.name, self.key = instrument
        self.folder = scratch / "out"
        self.folder.mkdir()

    def write(self, name, number=0):
        (self.folder / name).write_bytes(scan(number)[0])

    def once(self, fields=None, settle=0, once=True, **folder):
        """The exit code of one round in this process, which like a restart remembers nothing."""
        log, watched = WatchLog(self.folder, False), Folder(self.folder, **folder)
        with closing(Connection(self.relay.url, self.key, 0)) as connection:
            Watcher(connection, watched, self.calibration, fields or {}, log, settle).run(once=once)
        return log.exit_code

    def play(self, monkeypatch, events, end):
        """Watches with the default five seconds, on a clock that jumps to each event's second."""
        clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

        def sleep(seconds):
            clock.now += seconds
            events.pop(clock.now, lambda: None)()
            if clock.now >= end:
                raise KeyboardInterrupt

        clock.sleep = sleep
        monkeypatch.setattr("app.client.watching.watcher.time", clock)
        with pytest.raises(KeyboardInterrupt):
            self.once(settle=5, once=False)

    def start(self, *options, logs=None):
        words = "watch", self.folder, "-c", self.calibration, "--settle", 0.1, *options
        return Process(
            [COMMAND, *words], logs or self.scratch, ASSAYD_URL=self.relay.url, ASSAYD_KEY=self.key
        )

    def outcome(self, name, kind="result"):
        try:
            return json.loads((self.folder / f"{name}.assayd-{kind}.json").read_bytes())
        except FileNotFoundError:
            return None

    def found(self, name):
        return (result := self.outcome(name)) and result["results"][0]["estimate"]

    def predictions(self):
        everyones = listed(self.client, "predictions")
        return [each["id"] for each in everyones if each["created_by"] == self.name]


@pytest.fixture
def bench(client, relay, calibration, instrument, tmp_path):
    return Bench(client, relay, calibration, instrument, tmp_path)


def true(number):
    return pytest.approx(scan(number)[1], abs=0.3)


def test_only_measurements_are_posted_and_none_is_touched(bench):
    litter = ".hidden", "~$open.xlsx", "next.csv.part", "x.TMP", "Thumbs.db"
    for name in ("s.csv", "é" * 124 + ".csv", *litter):
        bench.write(name)
    (bench.folder / "empty.csv").touch()
    (bench.folder / "notes.txt").write_text("Lamp changed.")

    def state():
        return {p: (p.read_bytes(), p.stat().st_mtime_ns, p.stat().st_ctime_ns) for p in inputs}

    inputs = list(bench.folder.iterdir())
    before = state()

    assert (bench.once(), bench.once()) == (1, 0)

    assert state() == before
    assert (len(bench.relay.posts("/datasets")), len(bench.predictions())) == (3, 2)
    assert len(set(bench.folder.iterdir()) - {*inputs, bench.folder / ".assayd"}) == 3
    assert bench.found("s.csv") == true(0)
    assert bench.outcome("notes.txt", "error")["code"] == "unknown_format"


def test_patterns_subfolders_and_a_first_date_choose_the_files(bench):
    (bench.folder / "monday").mkdir()
    for name in ("a.CSV", "b.dat", "old.csv", "monday/a.CSV"):
        bench.write(name)
    os.utime(bench.folder / "old.csv", (1e9, 1e9))

    bench.once(patterns=["*.csv"], recursive=True, since=datetime(2020, 1, 1))

    assert set(bench.predictions()) == {bench.outcome(n)["id"] for n in ("a.CSV", "monday/a.CSV")}


def test_new_bytes_under_an_old_name_are_a_new_measurement(bench):
    path = bench.folder / "s.csv"
    path.write_bytes(scan(0)[0].ljust(2000, b"\n"))
    bench.once()
    first, was = bench.outcome("s.csv"), path.stat()

    path.write_bytes(b"")
    bench.once()
    assert bench.outcome("s.csv") is None
    path.write_bytes(scan(0)[0].ljust(2000, b"\n"))
    bench.once()
    assert bench.outcome("s.csv") == first

    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    bench.once()
    path.write_bytes(scan(1)[0].ljust(2000, b"\n"))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    bench.once()
    assert (bench.found("s.csv"), len(bench.predictions())) == (true(1), 2)


def test_neither_a_collected_result_nor_lost_notes_cause_a_second_post(bench):
    bench.write("s.csv")
    bench.once()

    shutil.rmtree(bench.folder / ".assayd")
    bench.once()
    (bench.folder / "s.csv.assayd-result.json").unlink()
    (bench.folder / "s.csv").touch()
    bench.once()

    assert (len(bench.predictions()), bench.outcome("s.csv")) == (1, None)


@pytest.mark.parametrize("ending", ["/datasets", "/predictions"])
def test_a_lost_answer_makes_one_prediction_under_a_new_key_too(bench, client, ending):
    bench.write("s.csv")
    bench.relay.first(ending, lose_answer)
    assert bench.once() == 4

    bench.key = key_for(client, "instrument", bench.name)
    assert bench.once() == 0

    assert bench.predictions() == [bench.outcome("s.csv")["id"]]


def test_files_wait_in_order_for_what_an_administrator_can_mend(bench, client):
    for number in range(2):
        bench.write(f"s{number}.csv", number)
    right, bench.key, bench.calibration = bench.key, "wrong", unique()

    assert bench.once() == 5
    bench.key = key_for(client, "lims_reader", unique())
    assert bench.once() == 5
    bench.key = key_for(client, "instrument", unique())
    assert bench.once({"axis_unti": "nm"}) == bench.once() == 4
    draft = fitted(client, name=bench.calibration, approve=False)
    assert bench.once() == 4
    assert not list(bench.folder.glob("*.json"))

    post(client, f"/v1/calibrations/{draft['id']}/approve")
    bench.key = right
    assert (bench.once(), bench.once()) == (4, 0)  # the first upload was another instrument's
    assert (bench.found("s0.csv"), bench.found("s1.csv")) == (true(0), true(1))
    assert len(bench.predictions()) == 2


@pytest.mark.parametrize(
    ("ending", "answer", "is_noted"),
    [
        ("/datasets", problem(413, "body_too_large"), True),
        ("/datasets", httpx.Response(413, text="<h1>Too large</h1>"), True),
        ("/datasets", problem(500, "internal_error"), False),
        ("/datasets", httpx.Response(200, json={"signed_in": False}), False),
        ("/predictions", problem(422, "job_too_long", job_id="job_1"), True),
    ],
)
def test_one_files_trouble_is_not_final_and_holds_up_no_other(bench, ending, answer, is_noted):
    for name in ("a.csv", "b.csv"):
        bench.write(name)
    bench.relay.first(ending, lambda _forward: answer)

    assert bench.once() == 4
    assert (bench.found("a.csv"), bench.found("b.csv")) == (None, true(0))
    assert (bench.outcome("a.csv", "error") or {}).get("will_retry", False) == is_noted

    assert bench.once() == 0
    assert (bench.found("a.csv"), bench.outcome("a.csv", "error")) == (true(0), None)


def test_a_refused_file_is_tried_again_with_other_fields_or_once_its_error_is_deleted(bench):
    bench.write("s.csv")
    wrong = {"axis_unit": "cm-1"}
    assert (bench.once(wrong), bench.once(wrong)) == (1, 0)

    (bench.folder / "s.csv.assayd-error.json").unlink()
    assert bench.once(wrong) == 1

    assert bench.once() == 0
    assert (bench.found("s.csv"), bench.outcome("s.csv", "error")) == (true(0), None)


def test_a_file_that_changes_during_its_upload_is_predicted_as_it_ends_up(bench):
    bench.write("s.csv", 0)
    bench.relay.first("/datasets", lambda forward: bench.write("s.csv", 1) or forward())

    bench.once()

    assert (bench.found("s.csv"), len(bench.predictions())) == (true(1), 1)


def test_a_writer_that_closes_the_file_between_growing_pauses_is_waited_for(bench, monkeypatch):
    content, path = scan()[0], bench.folder / "s.csv"
    ends = {1: 100, 5: 200, 12: -12, 25: None}
    events = {at: lambda end=end: path.write_bytes(content[:end]) for at, end in ends.items()}

    bench.play(monkeypatch, events, end=60)

    assert (bench.found("s.csv"), len(bench.relay.posts("/datasets"))) == (true(0), 1)


def test_an_outage_is_told_once_and_so_is_a_file_that_it_cost(bench, monkeypatch, capsys):
    passing, bench.relay.rule = bench.relay.rule, lambda *_: problem(503, "database_unavailable")
    events = {
        1: lambda: bench.write("s.csv", 0),
        100: lambda: bench.write("s.csv", 1),
        200: lambda: setattr(bench.relay, "rule", passing),
    }

    bench.play(monkeypatch, events, end=220)

    said = capsys.readouterr().out
    assert (said.count("database_unavailable]"), said.count("is lost")) == (1, 1)
    assert (bench.found("s.csv"), len(bench.predictions())) == (true(1), 1)
    assert len(bench.relay.calls) < 25


def test_a_locked_file_and_a_result_that_cannot_be_written_only_wait(bench, monkeypatch):
    def read_bytes(path, real=Path.read_bytes):
        if path.name == "locked.csv":
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    for name in ("locked.csv", "s.csv"):
        bench.write(name)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", read_bytes)
        (obstacle := bench.folder / ".assayd-partial").mkdir()
        assert (bench.once(), len(bench.predictions())) == (4, 1)
        obstacle.rmdir()

    assert bench.once() == 0
    assert set(bench.predictions()) == {bench.outcome(n)["id"] for n in ("locked.csv", "s.csv")}


def test_what_a_newer_service_adds_reaches_the_result_file(bench, capsys):
    bench.write("s.csv")
    bench.relay.rule = from_a_newer_service(verdict="doubtful")

    assert bench.once() == 3

    (result, _) = bench.outcome("s.csv")["results"]
    assert (result["verdict"], result["novelty"]) == ("doubtful", [1])
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line[:2] == "s "]
    assert (rows[0][2], rows[0][-1]) == ("-", "DOUBTFUL")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not say how a file is open")
def test_a_running_watcher_outlasts_a_slow_writer_and_a_share_that_goes_away(bench):
    content, away = scan()[0], bench.scratch / "away"
    with bench.start() as watcher:
        with (bench.folder / "slow.csv").open("wb", buffering=0) as writer:
            writer.write(content[:-12])  # it would read as a whole spectrum
            watcher.expect("file_in_use")
            writer.write(content[-12:])
        assert eventually(lambda: bench.found("slow.csv")) == true(0)

        with bench.start() as second:
            second.expect("folder_in_use")
            assert second.popen.wait() == 1

        bench.folder.rename(away)
        watcher.expect("unusable_path")
        (away / "meanwhile.csv").write_bytes(scan(1)[0])
        assert not bench.folder.exists()
        away.rename(bench.folder)
        assert eventually(lambda: bench.found("meanwhile.csv")) == true(1)

        assert watcher.stop() == 0
    assert len(bench.relay.posts("/datasets")) == len(bench.predictions()) == 2


def test_a_watcher_that_is_killed_as_the_service_commits_posts_nothing_twice(bench):
    committed, killed = threading.Event(), threading.Event()

    def hold_back(forward):
        forward()
        committed.set()
        killed.wait()

    bench.relay.first("/predictions", lambda forward: forward(), hold_back)
    for number in range(3):
        bench.write(f"s{number}.csv", number)
    with bench.start() as watcher:
        eventually(committed.is_set)
        watcher.stop(signal.SIGKILL)
        killed.set()

    with bench.start("--once", "--json", logs=bench.folder) as watcher:
        assert watcher.popen.wait() == 0

    assert [json.loads(line)["event"] for line in watcher.output.splitlines()] == 2 * ["result"]
    assert bench.predictions()[::-1] == [bench.outcome(f"s{n}.csv")["id"] for n in range(3)]


def test_a_running_watcher_carries_on_after_the_service_is_killed(tmp_path):
    (folder := tmp_path / "out").mkdir()
    with Service(tmp_path) as service:
        server = service.serve()
        name, url = fitted(server.client)["name"], url_of(server.client)
        key = key_for(server.client, "instrument", "nir")
        watcher = service.start(
            "watch", folder, "-c", name, "--settle", 0.1, "--url", url, "--key", key
        )
        server.stop(signal.SIGKILL)
        (folder / "s.csv").write_bytes(scan()[0])
        watcher.expect("unreachable")

        server = service.start("serve", "--port", httpx.URL(url).port, "--workers", 0).connect()

        watcher.expect("Its result is beside it")
        assert len(listed(server.client, "predictions")) == 1
