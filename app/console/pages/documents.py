"""Plots, reports and files for a browser, which has a cookie in place of a key; and /docs."""

from typing import Annotated, get_args

from fastapi import Path, Request, Response

from app.api.dependencies import Id, Ref
from app.api.routes import calibrations, datasets, decompositions
from app.api.routes.plots import answer_with_plot
from app.console import reports
from app.console.rendering import page
from app.console.routing import page_router
from app.console.visits import Visit, needs
from app.schemas.plots import PlotName, PlotQuery, Plotted

router = page_router()


@router.get("/docs")
def reference_page(request: Request) -> Response:
    return page(request, "reference.html")


@router.get("/favicon.ico")
async def no_icon() -> Response:
    """A browser asks for it beside a plot that is opened by itself."""
    return Response(status_code=204)


@router.get("/calibrations/{ref}/report")
async def calibration_report(
    visit: Annotated[Visit, needs("read_calibration_report")], ref: Ref
) -> Response:
    return await reports.read_calibration_report(visit.request, ref)


@router.get("/predictions/{id}/report")
async def run_report(visit: Annotated[Visit, needs("read_prediction_report")], id: Id) -> Response:
    return await reports.read_prediction_report(visit.request, id)


@router.get("/calibrations/{ref}/export")
def export(visit: Annotated[Visit, needs("export_calibration")], ref: Ref) -> Response:
    return calibrations.export_calibration(visit.backend, ref)


@router.get("/decompositions/{id}/profiles")
def profiles(visit: Annotated[Visit, needs("read_profiles")], id: Id) -> Response:
    return decompositions.read_profiles(visit.backend, id)


@router.get("/datasets/{id}/files/{number}")
def original_file(
    visit: Annotated[Visit, needs("read_file")], id: Id, number: Annotated[int, Path(ge=1)]
) -> Response:
    return datasets.read_file(visit.backend, id, number)


def _add_plots(kind: Plotted) -> None:
    @router.get(f"/{kind}s/{{id}}/plots/{{plot}}", name=f"{kind}_plot")
    async def page_plot(
        visit: Annotated[Visit, needs(f"read_{kind}_plot")], id: Id, plot: PlotName
    ) -> Response:
        return await answer_with_plot(visit.request, kind, id, plot, visit.query(PlotQuery))


for _kind in get_args(Plotted):
    _add_plots(_kind)
