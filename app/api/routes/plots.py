from functools import partial
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Request, Response

from app.api.answers import answer
from app.api.dependencies import NO_QUERY, Id, Services
from app.api.openapi import or_file, problems
from app.schemas.plots import PlotList, PlotName, PlotQuery, Plotted
from app.services import plots

router = APIRouter(tags=["plots and reports"], responses=problems(404, 409))

_SVG = "image/svg+xml"
SELF_CONTAINED = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
"""The headers of a document that runs no script and loads nothing."""


def studio_of(request: Request) -> plots.Studio:
    return request.app.state.studio


async def answer_with_plot(
    request: Request, kind: Plotted, ref: str, plot: PlotName, query: PlotQuery
) -> Response:
    svg = await studio_of(request).draw(kind, ref, plot, query)
    return Response(svg, headers=SELF_CONTAINED, media_type=_SVG)


def _add_routes(kind: Plotted) -> None:
    @router.get(
        f"/{kind}s/{{id}}/plots",
        name=f"list_{kind}_plots",
        response_model=PlotList,
        dependencies=NO_QUERY,
    )
    def list_plots(backend: Services, id: Id) -> Response:
        """The plots that it has, each with its address and how to read it."""
        return answer(backend, partial(plots.listed, kind), id)

    @router.get(
        f"/{kind}s/{{id}}/plots/{{plot}}",
        name=f"read_{kind}_plot",
        response_class=Response,
        responses=or_file(_SVG) | problems(429),
    )
    async def read_plot(
        request: Request, id: Id, plot: PlotName, query: Annotated[PlotQuery, Query()]
    ) -> Response:
        """One plot as SVG, with its text left as text."""
        return await answer_with_plot(request, kind, id, plot, query)


for _kind in get_args(Plotted):
    _add_routes(_kind)
