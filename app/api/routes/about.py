from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.api.answers import (
    answer,
    json_response,
    read_with,
)
from app.api.dependencies import (
    NO_QUERY,
    Services,
)
from app.api.openapi import or_file, problems
from app.schemas.catalogue import CatalogueEntry
from app.schemas.records import Page
from app.schemas.resources import (
    Health,
    Readiness,
)
from app.services import (
    about,
    metrics,
)

public = APIRouter(tags=["service"])
monitoring = APIRouter(tags=["service"])
router = APIRouter(tags=["service"])


@public.get("/health", response_model=Health, responses=problems(503))
def read_health(backend: Services) -> Response:
    """Answers 200 once requests can be served. It needs no key."""
    with backend.engine.connect() as connection:
        return json_response(about.health(connection))


@public.get("/ready", response_model=Readiness, responses=problems(503))
def read_readiness(backend: Services) -> Response:
    """Answers 200 when a worker is alive as well, so that jobs will run. It needs no key."""
    return answer(backend, about.readiness, backend.settings)


@monitoring.get(
    "/metrics", response_class=Response, responses=or_file("text/plain"), dependencies=NO_QUERY
)
def read_metrics(backend: Services) -> Response:
    """Figures for Prometheus."""
    exposition = read_with(backend, metrics.exposition, backend.settings)
    return Response(exposition, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/methods", response_model=Page[CatalogueEntry], dependencies=NO_QUERY)
def list_methods() -> Response:
    """Each method and preprocessing step, with its options and their defaults."""
    return json_response(about.methods())
