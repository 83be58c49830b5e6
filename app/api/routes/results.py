from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import answer
from app.api.dependencies import NO_QUERY, Id, Services
from app.api.openapi import problems
from app.schemas.queries import ResultQuery
from app.schemas.resources import Page, Result
from app.services import results

router = APIRouter(prefix="/results", tags=["results"])


@router.get("", response_model=Page[Result])
def list_results(backend: Services, query: Annotated[ResultQuery, Query()]) -> Response:
    """Searches every result, including rejected ones and those from drafts."""
    return answer(backend, results.search, query)


@router.get("/{id}", response_model=Result, responses=problems(404), dependencies=NO_QUERY)
def read_result(backend: Services, id: Id) -> Response:
    """One analyte in one sample."""
    return answer(backend, results.read, id)
