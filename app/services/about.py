"""What the service says about itself."""

from importlib.metadata import version

import sqlalchemy as sa

from app.analysis.methods import catalogue
from app.schemas.catalogue import CatalogueEntry
from app.schemas.resources import Health, Page

VERSION = version("assayd")


def health(connection: sa.Connection) -> Health:
    connection.execute(sa.select(1))
    return Health(status="ok", version=VERSION)


def methods() -> Page[CatalogueEntry]:
    return Page(items=catalogue(), next_cursor=None)
