"""A set of spectra as CSV."""

from collections.abc import Iterator

from app.schemas.spectra_set import SpectraSet
from app.schemas.spreadsheet import as_text_cell


def spectra_as_csv(spectra: SpectraSet) -> Iterator[str]:
    points = spectra.header.grid.axes[-1].points
    yield ",".join(["id", *map(repr, points)]) + "\r\n"
    for sample, values in zip(spectra.header.samples, spectra.values, strict=True):
        for row in values.reshape(-1, len(points)).tolist():
            yield ",".join([as_text_cell(sample.id), *map(repr, row)]) + "\r\n"
