"""Figures for Prometheus: this process's requests, and the state of the whole installation."""

from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import REGISTRY, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from app.db.tables import deliveries, jobs, now, predictions
from app.jobs.liveness import count_workers
from app.schemas.tasks import UNFINISHED
from app.settings import Settings

REQUEST_SECONDS = Histogram(
    "assayd_request_seconds",
    "The time to answer a request, with any wait for its job.",
    ["operation", "status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10, 30),
)


def exposition(connection: sa.Connection, settings: Settings) -> bytes:
    return generate_latest(REGISTRY) + generate_latest(_Installation(connection, settings))


class _Installation(Collector):
    def __init__(self, connection: sa.Connection, settings: Settings) -> None:
        self._connection, self._settings = connection, settings

    def collect(self) -> Iterator[GaugeMetricFamily]:
        scalar = self._connection.scalar
        yield self._by_status(jobs, (*UNFINISHED, "failed"))
        yield self._by_status(deliveries, ("pending", "failed"))
        oldest = scalar(sa.select(sa.func.min(jobs.c.created_at)).filter_by(status="queued"))
        waited = (now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily(
            "assayd_queue_wait_seconds", "The age of the oldest queued job.", waited
        )
        held = scalar(
            sa.select(sa.func.count()).where(predictions.c.delivery == sa.literal_column("'held'"))
        )
        yield GaugeMetricFamily("assayd_held_runs", "Runs that wait for a release.", held)
        workers = count_workers(self._connection, self._settings)
        yield GaugeMetricFamily("assayd_workers", "Workers in the live processes.", workers)

    def _by_status(self, table: sa.Table, statuses: tuple[str, ...]) -> GaugeMetricFamily:
        gauge = GaugeMetricFamily(
            f"assayd_{table.name}", f"The {table.name} by status.", labels=["status"]
        )
        for status in statuses:
            count = sa.select(sa.func.count()).where(table.c.status == status)
            gauge.add_metric([status], self._connection.execute(count).scalar_one())
        return gauge
