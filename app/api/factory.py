"""Putting the HTTP application together."""

from fastapi import APIRouter, Depends, FastAPI

from app.api.dependencies import authorise
from app.api.observing import Observed
from app.api.openapi import Documented, problems
from app.api.problems import answer_errors_as_problems
from app.api.routes import (
    about,
    audit,
    calibrations,
    control,
    datasets,
    decompositions,
    deliveries,
    jobs,
    keys,
    plots,
    predictions,
    results,
    validations,
)
from app.services.backend import Backend
from app.services.plots import Studio
from app.version import VERSION

_RESOURCES = (
    predictions,
    results,
    calibrations,
    control,
    validations,
    datasets,
    decompositions,
    plots,
    jobs,
    deliveries,
    keys,
    audit,
    about,
)


def create_app(backend: Backend, studio: Studio) -> FastAPI:
    app = Documented(
        title="assayd",
        version=VERSION,
        summary="Concentrations and recoveries from EEM fluorescence and NIR spectra.",
        license_info={"name": "MIT", "identifier": "MIT"},
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        docs_url=None,  # the console serves it, with nothing from another host
        redoc_url=None,
    )
    app.state.backend, app.state.studio = backend, studio
    app.add_middleware(Observed)
    answer_errors_as_problems(app)
    app.include_router(about.public)
    for module in _RESOURCES:
        include_guarded(app, module.router)
    include_guarded(app, about.monitoring, prefix="")
    return app


def include_guarded(app: FastAPI, router: APIRouter, prefix: str = "/v1") -> None:
    """Each route then needs a key with a role that `services.access` allows its name."""
    app.include_router(
        router,
        prefix=prefix,
        dependencies=[Depends(authorise)],
        responses=problems(401, 403, 422, 503),
    )
