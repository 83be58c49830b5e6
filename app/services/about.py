"""What the service says about itself."""

import sqlalchemy as sa

from app.analysis.methods import catalogue
from app.errors import Unavailable
from app.jobs.liveness import count_workers
from app.schemas.catalogue import CatalogueEntry
from app.schemas.records import Page
from app.schemas.resources import Health, Readiness
from app.settings import Settings
from app.version import VERSION


def health(connection: sa.Connection) -> Health:
    connection.execute(sa.select(1))
    return Health(status="ok", version=VERSION)


def readiness(connection: sa.Connection, settings: Settings) -> Readiness:
    if not (workers := count_workers(connection, settings)):
        raise Unavailable("no_workers", "No worker is alive, so jobs wait. Start `assayd worker`.")
    return Readiness(status="ok", version=VERSION, workers=workers)


def methods() -> Page[CatalogueEntry]:
    return Page(items=catalogue(), next_cursor=None)
