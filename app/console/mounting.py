"""Adding the console, the reports and the API reference to the application."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from app.api.factory import include_guarded
from app.console import reports
from app.console.pages import (
    calibrations,
    control,
    datasets,
    decompositions,
    documents,
    overview,
    predictions,
    results,
    signing_in,
    work,
)

PAGES = (
    signing_in,
    overview,
    datasets,
    calibrations,
    control,
    predictions,
    results,
    decompositions,
    work,
    documents,
)


def with_console(app: FastAPI) -> FastAPI:
    include_guarded(app, reports.router)
    for module in PAGES:
        app.include_router(module.router)
    files = StaticFiles(packages=[("app.console", "static"), ("fastapi_swagger", "resources")])
    app.mount("/static", files)
    return app
