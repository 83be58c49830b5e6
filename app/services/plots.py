"""Listing a resource's plots, and having them drawn."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import lru_cache
from urllib.parse import urlencode

import sqlalchemy as sa

from app.errors import Busy, NotFound
from app.plots.offers import Offer
from app.plots.orders import Order
from app.plots.painter import Painter
from app.schemas.plots import PlotEntry, PlotList, PlotName, PlotQuery, Plotted
from app.services.backend import Backend
from app.services.plot_subjects import Stored, Subject, find_subject

_MOST_WAITING = 100
_CACHED_PLOTS = 64


def listed(kind: Plotted, connection: sa.Connection, ref: str) -> PlotList:
    subject = find_subject(connection, kind, ref)
    return PlotList(items=[_entry(subject, each) for each in Stored(connection, subject).offers()])


class Studio:
    """Draws one plot at a time. Those that wait hold no thread that a prediction could use."""

    def __init__(self, engine: sa.Engine, painter: Painter, thread: ThreadPoolExecutor) -> None:
        self._engine, self._painter, self._thread = engine, painter, thread
        self._waiting = 0
        self._remembered = lru_cache(_CACHED_PLOTS)(self._drawn)

    async def draw(self, kind: Plotted, ref: str, name: PlotName, query: PlotQuery) -> bytes:
        if self._waiting >= _MOST_WAITING:
            raise Busy("too_many_plots", f"{_MOST_WAITING} plots are waiting. Ask again later.")
        self._waiting += 1
        try:
            work = self._thread.submit(self._draw, kind, ref, name, query)
            return await asyncio.wrap_future(work)
        finally:
            self._waiting -= 1

    def _draw(self, kind: Plotted, ref: str, name: PlotName, query: PlotQuery) -> bytes:
        with self._engine.connect() as connection:
            subject = find_subject(connection, kind, ref)
        # Only a control chart is made from anything that changes.
        return (self._drawn if name == "control_chart" else self._remembered)(subject, name, query)

    def _drawn(self, subject: Subject, name: PlotName, query: PlotQuery) -> bytes:
        with self._engine.connect() as connection:
            offer = _chosen(stored := Stored(connection, subject), name, query)
            plot, analyte = offer.plot, offer.analyte
            contents = [stored.load(part, analyte) for part in plot.needs]
        order = Order(
            subject=subject.kind,
            drawing=plot.drawing,
            wide=plot.wide,
            parts=plot.needs,
            analyte=analyte,
            sample=query.sample,
        )
        return self._painter.draw(order, contents)


@contextmanager
def open_studio(backend: Backend) -> Iterator[Studio]:
    thread = ThreadPoolExecutor(1, "plots")
    with closing(Painter(backend.settings.max_job_megabytes)) as painter:
        try:
            yield Studio(backend.engine, painter, thread)
        finally:
            thread.shutdown(wait=False, cancel_futures=True)


def _chosen(stored: Stored, name: PlotName, query: PlotQuery) -> Offer:
    subject, offers = stored.subject, stored.offers(with_charts=name == "control_chart")
    named = [offer for offer in offers if offer.plot.name == name]
    for offer in named:
        if query.analyte in (None, offer.analyte) and (offer.plot.takes_sample or not query.sample):
            return offer
    names = ", ".join(dict.fromkeys(offer.plot.name for offer in stored.offers())) or "none"
    remedy = f" for that analyte or sample. GET {_list_url(subject)} lists those that it has."
    raise NotFound(
        "plot_not_found",
        f"This {subject.kind} has no plot '{name}'" + (remedy if named else f". It has: {names}."),
    )


def _entry(subject: Subject, offer: Offer) -> PlotEntry:
    plot, query = offer.plot, f"?{urlencode({'analyte': offer.analyte})}" if offer.analyte else ""
    return PlotEntry(
        name=plot.name,
        title=plot.title,
        caption=plot.caption,
        analyte=offer.analyte,
        takes_sample=plot.takes_sample,
        wide=plot.wide,
        url=f"{_list_url(subject)}/{plot.name}{query}",
    )


def _list_url(subject: Subject) -> str:
    return f"/v1/{subject.kind}s/{subject.id}/plots"
