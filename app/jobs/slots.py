"""How many jobs of each queue this process runs at once, and draining them before a stop.

DBOS keeps one limit for all executors, which is set for the largest. A smaller one holds the
rest of what it is given here.
"""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

_log = logging.getLogger(__name__)


class Interrupted(BaseException):
    """DBOS records an Exception as a workflow's outcome. This leaves it to be recovered."""


class Slots:
    def __init__(self, per_queue: int) -> None:
        self._per_queue = per_queue
        self._taken: Counter[str] = Counter()
        self._changed = threading.Condition()
        self._draining = self._closed = False

    @contextmanager
    def take(self, queue: str) -> Iterator[None]:
        def is_free() -> bool:
            return not self._draining and self._taken[queue] < self._per_queue

        with self._changed:
            self._changed.wait_for(lambda: self._closed or is_free())
            if self._closed:
                raise Interrupted
            self._taken[queue] += 1
        try:
            yield
        finally:
            with self._changed:
                self._taken[queue] -= 1
                self._changed.notify_all()

    def drain(self, seconds: float) -> None:
        """Starts nothing more, and gives what is running this long to finish."""
        with self._changed:
            self._draining = True
            if running := self._taken.total():
                _log.info("Draining %d jobs for up to %g seconds", running, seconds)
            try:
                self._changed.wait_for(lambda: not self._taken.total(), seconds)
            finally:
                self._closed = True
                self._changed.notify_all()
