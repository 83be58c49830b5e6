"""Telling whoever waits on a job that it has finished: at once if it finished in this process,
and otherwise by one poll for all."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from app.db.tables import jobs
from app.schemas.tasks import UNFINISHED

_POLL_SECONDS = 0.05

_log = logging.getLogger(__name__)


class JobWatcher:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._callbacks: dict[str, list[Callable[[], object]]] = {}
        self._look_now = threading.Event()
        self._closed = False
        threading.Thread(target=self._poll, name="job-watcher", daemon=True).start()

    @contextmanager
    def watching(self, job_id: str, callback: Callable[[], object]) -> Iterator[None]:
        """Calls back, from any thread and perhaps repeatedly, but never after the block."""
        with self._lock:
            self._callbacks.setdefault(job_id, []).append(callback)
        self._look_now.set()  # the job may have finished a moment ago
        try:
            yield
        finally:
            with self._lock:
                self._callbacks[job_id].remove(callback)
                if not self._callbacks[job_id]:
                    del self._callbacks[job_id]

    def announce(self, job_id: str) -> None:
        """Call it after the commit that finished the job."""
        with self._lock:
            for callback in self._callbacks.get(job_id, ()):
                callback()

    def close(self) -> None:
        self._closed = True
        self._look_now.set()

    def _watched(self) -> list[str]:
        with self._lock:
            return list(self._callbacks)

    def _poll(self) -> None:
        while not self._closed:
            self._look_now.clear()
            if watched := self._watched():
                self._announce_finished(watched)
            self._look_now.wait(_POLL_SECONDS if watched else None)

    def _announce_finished(self, watched: list[str]) -> None:
        query = sa.select(jobs.c.id).where(jobs.c.id.in_(watched), jobs.c.status.not_in(UNFINISHED))
        try:
            with self._engine.connect() as connection:
                finished = connection.scalars(query).all()
        except sa.exc.SQLAlchemyError as error:
            _log.warning("Cannot look for finished jobs: %s", error)
            return
        for job_id in finished:
            self.announce(job_id)
