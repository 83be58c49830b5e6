"""What the use cases work with, opened once for each process."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache

import sqlalchemy as sa

from app.analysis.model import Model
from app.db.migrate import open_database
from app.jobs.executor import running_jobs
from app.jobs.inputs import load_model_bytes
from app.jobs.model_bytes import decode_model
from app.jobs.queue import JobQueue
from app.jobs.watcher import JobWatcher
from app.services.keys import Doorkeeper
from app.services.waiting import Waiters
from app.settings import Settings

_CACHED_MODELS = 64


@dataclass(frozen=True)
class Backend:
    settings: Settings
    engine: sa.Engine
    queue: JobQueue
    watcher: JobWatcher
    waiters: Waiters
    doorkeeper: Doorkeeper
    model: Callable[[str], Model]
    """By the id of a fitted calibration."""


@contextmanager
def open_backend(settings: Settings) -> Iterator[Backend]:
    """Migrates the database, and runs jobs for as long as the block lasts if there are workers."""
    with ExitStack() as stack:
        engine = stack.enter_context(open_database(settings))
        queue, watcher = JobQueue(engine), JobWatcher(engine)
        stack.callback(watcher.close)
        if settings.workers:
            stack.enter_context(running_jobs(settings, engine, queue, watcher))

        @lru_cache(_CACHED_MODELS)  # a version never changes, so nothing goes stale
        def model(calibration_id: str) -> Model:
            with engine.connect() as connection:
                return decode_model(*load_model_bytes(connection, calibration_id))

        yield Backend(settings, engine, queue, watcher, Waiters(watcher), Doorkeeper(engine), model)
