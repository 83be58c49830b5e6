"""What the pages of all computed resources share: paging, plots, and waiting for the job."""

from functools import partial
from typing import Any

from fastapi import Response
from pydantic import Field

from app.console.visits import Visit
from app.errors import Unavailable
from app.schemas.plots import PlotQuery, Plotted
from app.schemas.prediction_reports import Verdict
from app.schemas.resources import Computed
from app.schemas.tasks import UNFINISHED
from app.services import about, datasets, plots

_ROWS = 50


class View(PlotQuery):
    """Which part of a resource its page shows."""

    page: int = Field(1, ge=1, le=10**9)
    verdict: Verdict | None = None

    @property
    def rows(self) -> slice:
        return slice((self.page - 1) * _ROWS, self.page * _ROWS)


def gallery(
    visit: Visit, kind: Plotted, resource_id: str, dataset_id: str
) -> dict[str, Any] | None:
    """The plots of one analyte and those of none, if the caller may see any."""
    if not visit.caller.may(f"read_{kind}_plot"):
        return None
    view, entries = visit.query(View), visit.read(partial(plots.listed, kind), resource_id).items
    analytes = list(dict.fromkeys(entry.analyte for entry in entries if entry.analyte))
    analyte = view.analyte if view.analyte in analytes else next(iter(analytes), None)
    has_samples = any(entry.takes_sample for entry in entries)
    samples = visit.read(datasets.read_header, dataset_id).samples if has_samples else []
    return {
        "analytes": analytes,
        "analyte": analyte,
        "entries": [entry for entry in entries if entry.analyte in (None, analyte)],
        "sample_ids": [sample.id for sample in samples],
        "sample": view.sample,
    }


def unfinished(visit: Visit, resource: Computed, title: str) -> Response:
    """The page of a job that has yet to succeed, or never will."""
    is_pending, stalled = resource.status in UNFINISHED, None
    if resource.status == "queued":
        try:
            visit.read(about.readiness, visit.backend.settings)
        except Unavailable as error:
            stalled = error.detail
    response = visit.page(
        "unfinished.html", job=resource, title=title, is_pending=is_pending, stalled=stalled
    )
    return refreshing(response, 1) if is_pending else response


def refreshing(response: Response, seconds: int) -> Response:
    response.headers["Refresh"] = str(seconds)
    return response
