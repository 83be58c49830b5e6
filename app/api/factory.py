"""Putting the HTTP application together."""

from fastapi import Depends, FastAPI

from app.api.dependencies import authenticate
from app.api.openapi import Documented, problems
from app.api.problems import answer_errors_as_problems
from app.api.routes import (
    about,
    calibrations,
    datasets,
    decompositions,
    jobs,
    predictions,
    results,
    validations,
)
from app.services.about import VERSION
from app.services.backend import Backend


def create_app(backend: Backend) -> FastAPI:
    app = Documented(
        title="assayd",
        version=VERSION,
        summary="Concentrations and recoveries from EEM fluorescence and NIR spectra.",
        license_info={"name": "MIT", "identifier": "MIT"},
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        redoc_url=None,
    )
    app.state.backend = backend
    answer_errors_as_problems(app)
    app.include_router(about.public)
    resources = predictions, results, calibrations, validations, datasets, decompositions, jobs
    for module in (*resources, about):
        app.include_router(
            module.router,
            prefix="/v1",
            dependencies=[Depends(authenticate)],
            responses=problems(401, 422, 503),
        )
    return app
