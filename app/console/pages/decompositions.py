from typing import Annotated

from fastapi import Response

from app.api.dependencies import Id
from app.console.method_forms import request_from
from app.console.routing import page_router
from app.console.views import gallery, unfinished
from app.console.visits import Visit, checked, needs, show
from app.console.wording import label
from app.schemas.queries import StatusQuery
from app.schemas.requests import DecompositionOptions
from app.services import datasets, decompositions

router = page_router()


@router.get("/decompositions")
def decompositions_page(visit: Annotated[Visit, needs("list_decompositions")]) -> Response:
    found = visit.read(decompositions.search, visit.query(StatusQuery))
    return visit.page("decompositions.html", found=found)


@router.post("/datasets/{id}/decompositions")
def decompose(visit: Annotated[Visit, needs("create_decomposition")], id: Id) -> Response:
    asked = request_from(visit.form.fields, "decomposition", visit.read(datasets.read, id).kind)
    specification = checked(DecompositionOptions, asked)
    return show(decompositions.create(visit.call, id, specification).id)


@router.get("/decompositions/{id}")
def decomposition_page(visit: Annotated[Visit, needs("read_decomposition")], id: Id) -> Response:
    found = visit.read(decompositions.read, id)
    title = f"Decomposition by {label(found.method.name)}"
    if found.status != "succeeded":
        return unfinished(visit, found, title)
    plots = gallery(visit, "decomposition", id, found.dataset_id)
    return visit.page("decomposition.html", decomposition=found, title=title, gallery=plots)
