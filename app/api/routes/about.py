from fastapi import APIRouter, Response

from app.api.answers import json_response
from app.api.dependencies import NO_QUERY, Services
from app.api.openapi import problems
from app.schemas.catalogue import CatalogueEntry
from app.schemas.resources import Health, Page
from app.services import about

public = APIRouter(tags=["service"])
router = APIRouter(tags=["service"])


@public.get("/health", response_model=Health, responses=problems(503))
def read_health(backend: Services) -> Response:
    """Answers 200 once requests can be served. It needs no key."""
    with backend.engine.connect() as connection:
        return json_response(about.health(connection))


@router.get("/methods", response_model=Page[CatalogueEntry], dependencies=NO_QUERY)
def list_methods() -> Response:
    """Each method and preprocessing step, with its options and their defaults."""
    return json_response(about.methods())
