"""Reports as one HTML file each, for the API and for the console."""

import base64
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from app.api.answers import read_with
from app.api.dependencies import NO_QUERY, Id, Ref, backend_of
from app.api.openapi import or_file, problems
from app.api.routes.plots import SELF_CONTAINED, studio_of
from app.console.rendering import render
from app.schemas.plots import PlotEntry, PlotQuery, Plotted
from app.schemas.queries import UseQuery
from app.schemas.resources import Computed
from app.services import audit, calibrations, datasets, plots, predictions, validations
from app.services.access import Caller
from app.services.plot_subjects import find_subject

router = APIRouter(
    tags=["plots and reports"],
    default_response_class=Response,
    dependencies=NO_QUERY,
    responses=or_file("text/html") | problems(404, 409, 429),
)

_EVERY_VALIDATION = 1000

Facts = dict[str, Any]
Subject = tuple[Plotted, str]
Shown = list[Subject]
"""Other resources, whose plots a report holds too."""


@router.get("/calibrations/{ref}/report")
async def read_calibration_report(request: Request, ref: Ref) -> Response:
    """The validation report: method, data, figures of merit, plots, approval and provenance."""
    return await _report(request, "calibration", ref, _of_calibration)


@router.get("/predictions/{id}/report")
async def read_prediction_report(request: Request, id: Id) -> Response:
    """The report of a run: results, QC checks, plots, the calibration used and provenance."""
    return await _report(request, "prediction", id, _of_run)


def _of_calibration(_caller: Caller, connection: sa.Connection, own_id: str) -> tuple[Facts, Shown]:
    calibration = calibrations.read(connection, own_id)
    own = UseQuery(calibration=own_id, status="succeeded", limit=_EVERY_VALIDATION)
    tests = validations.search(connection, own).items
    facts = {"calibration": calibration, "validations": tests, **_data(connection, calibration)}
    return facts, [("validation", latest.id) for latest in tests[:1]]


def _of_run(caller: Caller, connection: sa.Connection, own_id: str) -> tuple[Facts, Shown]:
    run = predictions.read(caller, connection, own_id)
    return {
        "run": run,
        "calibration": calibrations.read(connection, run.calibration.id),
        "history": audit.history(connection, run.id),
        **_data(connection, run),
    }, []


def _data(connection: sa.Connection, resource: Computed) -> Facts:
    return {
        "dataset": datasets.read(connection, resource.dataset_id),
        "header": datasets.read_header(connection, resource.dataset_id),
    }


async def _report(
    request: Request,
    kind: Plotted,
    ref: str,
    gather: Callable[[Caller, sa.Connection, str], tuple[Facts, Shown]],
) -> Response:
    caller = request.state.caller

    def read(connection: sa.Connection, ref: str) -> tuple[Facts, dict[Subject, list[PlotEntry]]]:
        own_id = find_subject(connection, kind, ref).id
        facts, others = gather(caller, connection, own_id)
        shown = [(kind, own_id), *others]
        return facts, {each: plots.listed(each[0], connection, each[1]).items for each in shown}

    facts, entries = await run_in_threadpool(lambda: read_with(backend_of(request), read, ref))
    figures = {
        subject[1]: [(entry, await _embedded(request, *subject, entry)) for entry in listed]
        for subject, listed in entries.items()
    }
    made = {"figures": figures, "printed_at": datetime.now(UTC), "printed_by": caller.name}
    html = await run_in_threadpool(render, f"reports/{kind}.html", **facts, **made)
    return HTMLResponse(html, headers=SELF_CONTAINED)


async def _embedded(request: Request, kind: Plotted, own_id: str, entry: PlotEntry) -> str:
    svg = await studio_of(request).draw(kind, own_id, entry.name, PlotQuery(analyte=entry.analyte))
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
