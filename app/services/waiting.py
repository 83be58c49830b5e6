"""Requests that wait for a job, holding neither a thread nor a connection."""

import asyncio
from contextlib import suppress

from app.jobs.watcher import JobWatcher


class Waiters:
    def __init__(self, watcher: JobWatcher) -> None:
        self._watcher = watcher
        self._waiting: set[asyncio.Event] = set()
        self._released = False

    async def wait(self, job_id: str, seconds: float) -> None:
        """Until the job finishes, the time is up or the service stops."""
        if self._released:
            return
        loop, over = asyncio.get_running_loop(), asyncio.Event()
        self._waiting.add(over)
        try:
            with (
                self._watcher.watching(job_id, lambda: loop.call_soon_threadsafe(over.set)),
                suppress(TimeoutError),
            ):
                await asyncio.wait_for(over.wait(), seconds)
        finally:
            self._waiting.remove(over)

    def release(self) -> None:
        """Ends every wait, so that the service can stop. Call it on the event loop."""
        self._released = True
        for over in self._waiting:
            over.set()
