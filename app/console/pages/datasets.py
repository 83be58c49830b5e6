from collections import Counter
from typing import Annotated

from fastapi import Response

from app.api import bodies
from app.api.dependencies import Id
from app.console.method_forms import PREPROCESSING, methods_for, titles
from app.console.routing import page_router
from app.console.views import View, gallery
from app.console.visits import Visit, needs, show
from app.schemas.queries import CalibrationQuery, PageQuery
from app.services import calibrations, datasets

router = page_router("/datasets")


@router.get("")
def datasets_page(visit: Annotated[Visit, needs("list_datasets")]) -> Response:
    return visit.page("datasets.html", found=visit.read(datasets.search, visit.query(PageQuery)))


@router.get("/new")
def upload_page(visit: Annotated[Visit, needs("create_dataset", "read_dataset")]) -> Response:
    return visit.page("upload.html")


@router.post("")
def upload(
    visit: Annotated[Visit, needs("create_dataset", "read_dataset", files=True)],
) -> Response:
    return show(datasets.create(visit.call, bodies.DATASET.spectra(visit.form)).id)


@router.get("/{id}")
def dataset_page(
    visit: Annotated[Visit, needs("read_dataset", "read_spectra")], id: Id
) -> Response:
    dataset, header = visit.read(datasets.read, id), visit.read(datasets.read_header, id)
    alike = CalibrationQuery(kind=dataset.kind, state="approved", limit=1000)
    may_list = visit.caller.may("list_calibrations")
    return visit.page(
        "dataset.html",
        dataset=dataset,
        header=header,
        references={
            name: [c for s in header.samples if (c := s.concentrations.get(name)) is not None]
            for name in dataset.analytes
        },
        formats=Counter(reading.format for reading in dataset.readings),
        file_of={each: r.name for r in dataset.readings[::-1] for each in r.sample_ids},
        view=visit.query(View),
        gallery=gallery(visit, "dataset", id, id),
        approved=visit.read(calibrations.search, alike).items if may_list else [],
        calibrating=titles(methods_for("calibration", dataset.kind)),
        resolving=titles(methods_for("decomposition", dataset.kind)),
        preprocessing=titles(PREPROCESSING[dataset.kind]),
    )
