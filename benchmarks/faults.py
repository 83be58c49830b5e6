"""The fault trials at full size. PostgreSQL's server programs must be installed."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Row, at_most
from benchmarks.service import DATABASES, installation
from tests.support import fault_trials as trials
from tests.support.fuzzing import fuzz


def run() -> Iterator[Row]:
    for database in DATABASES:
        with installation(database) as (service, _):
            again = trials.kill_storm(service, jobs=500, kills=50, worker_processes=2)
        yield _held(f"500 jobs and 50 kills, {database}", f"{again} jobs started again")
        with installation(database) as (service, _):
            calls, messages = trials.failing_receiver(service, results=1000, kills=3)
        yield _held(
            f"1000 results, a failing receiver and 3 kills, {database}",
            f"{messages} messages in {calls} calls",
        )
        with installation(database) as (service, _):
            requests = fuzz(service.serve().client, service.folder, examples=50)
        yield _held(f"Schemathesis, {database}", f"{requests} requests")
    for comes_back, host in ((False, "never returns"), (True, "is cut off and comes back")):
        with installation("PostgreSQL") as (service, _):
            seconds = trials.lost_host(service, comes_back=comes_back)
        yield at_most(f"The job of a worker that {host}", seconds, 30, "s")
    with installation("PostgreSQL") as (service, server):
        runs = trials.outage_under_load(service, partial(trials.restart_of, server))
    yield _held("PostgreSQL crashes under load", f"{runs} runs")
    with installation("SQLite") as (service, _):
        runs = trials.outage_under_load(service, trials.full_disk)
    yield _held("SQLite cannot write, under load", f"{runs} runs")


def _held(trial: str, details: str) -> Row:
    """A trial that finds a fault raises, and so gives no row."""
    return Row(trial, "no fault", "no fault", True, details)
