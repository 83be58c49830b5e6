"""What DBOS leaves to us: taking over from executors that have gone, mending the queue where it
disagrees with our rows, and pruning its history."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, WorkflowStatus

from app.db.engine import transaction
from app.db.tables import deliveries, jobs, now
from app.jobs.liveness import Presence, is_silent, live_workers
from app.jobs.queue import DELIVERIES, JOBS, PREDICTIONS, JobQueue, delivery_workflow_id
from app.lims.outbox import TURN, Turn
from app.schemas.tasks import UNFINISHED

_BEATS_PER_TAKEOVER = 6
_OVER = ["SUCCESS", "ERROR", "CANCELLED"]
_PRUNED_AT_ONCE = 500

_log = logging.getLogger(__name__)


class Upkeep:
    def __init__(
        self,
        presence: Presence,
        queue: JobQueue,
        takeover_seconds: float,
        set_concurrency: Callable[[int], None],
    ) -> None:
        self._presence, self._engine, self._queue = presence, presence.engine, queue
        self._takeover_seconds = takeover_seconds
        self._set_concurrency = set_concurrency
        self._stopped = threading.Event()
        self._live: dict[str, int] = {}
        self._beaten_at = time.monotonic()
        self._patient_until = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        """In two threads, so that a long chore cannot delay a heartbeat."""
        for chore, seconds in (
            (self._watch, self._takeover_seconds / _BEATS_PER_TAKEOVER),
            (self._tidy, 2 * self._takeover_seconds),
        ):
            threading.Thread(target=self._repeat, args=(chore, seconds), daemon=True).start()
        try:
            yield
        finally:
            self._stopped.set()

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stopped.is_set():
            try:
                chore()
            except Exception as error:
                if not self._stopped.is_set():
                    _log.warning("Upkeep of the queue must wait: %s", error)
            self._stopped.wait(seconds)

    def _watch(self) -> None:
        self._presence.beat()
        self._presence.forget_dead_neighbours()
        previous, self._beaten_at = self._beaten_at, time.monotonic()
        if self._beaten_at - previous > self._takeover_seconds / 2:
            # If we could not be heard, perhaps nobody could. The others get time to speak.
            self._patient_until = self._beaten_at + self._takeover_seconds / 2
        if self._beaten_at >= self._patient_until:
            self._take_over()

    def _take_over(self) -> None:
        # In this order, as an executor is heard from before it takes work.
        owners = {each.executor_id for each in self._workflows(status="PENDING")}
        with self._engine.connect() as connection:
            live = live_workers(connection, self._takeover_seconds)
            silent = is_silent(connection, self._takeover_seconds)
        if gone := [owner for owner in owners if owner and owner not in live]:
            taken = DBOS.recover_workflows(gone)
            _log.info("Took over %d jobs and deliveries from %s", len(taken), ", ".join(gone))
            self._wake()
        if live != self._live:
            self._presence.forget(silent)
            self._set_concurrency(max(live.values(), default=1))
            self._live = live

    def _tidy(self) -> None:
        while not self._stopped.is_set() and (
            over := self._workflows(status=_OVER, limit=_PRUNED_AT_ONCE)
        ):
            self._queue.client.delete_workflows([each.workflow_id for each in over])
        self._reconcile()

    def _reconcile(self) -> None:
        """Work that ends meanwhile is enqueued for nothing, and then skipped."""
        unfinished = sa.select(*jobs.c["id", "kind"]).where(jobs.c.status.in_(UNFINISHED))
        pending = sa.select(deliveries.c.next_attempt_at, *TURN)
        with self._engine.connect() as connection:
            waiting_jobs = connection.execute(unfinished.order_by(jobs.c.position)).all()
            waiting_deliveries = connection.execute(pending.filter_by(status="pending")).all()
        if not waiting_jobs and not waiting_deliveries:
            return
        # One that is over counts as known until the next round has pruned it.
        known = {each.workflow_id for each in self._workflows()}
        with transaction(self._engine) as connection:
            for job_id, kind in waiting_jobs:
                if job_id not in known:
                    self._queue.enqueue(connection, job_id, kind)
            for due, *columns in waiting_deliveries:
                if delivery_workflow_id(turn := Turn(*columns)) not in known:
                    self._queue.schedule_delivery(connection, turn, (due - now()).total_seconds())
        self._queue.wake()

    def _workflows(self, **filters: Any) -> list[WorkflowStatus]:
        return self._queue.client.list_workflows(load_input=False, load_output=False, **filters)

    def _wake(self) -> None:
        for name in (PREDICTIONS, JOBS, DELIVERIES):
            self._queue.wake_queue(name)
