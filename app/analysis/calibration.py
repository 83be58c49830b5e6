"""Fitting a calibration: from standards to a report and a model."""

import numpy as np

from app.analysis.contract import Standards
from app.analysis.corrections.pipeline import fit_corrections
from app.analysis.corrections.reporting import with_corrections, without_corrections
from app.analysis.magnitudes import check_magnitude
from app.analysis.marks import marks_of
from app.analysis.methods import fit_method
from app.analysis.model import Analyte, Model
from app.analysis.references import plain_name
from app.analysis.stored_model import StoredModel
from app.errors import InvalidInput
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.methods import Auto
from app.schemas.series_methods import McrAls
from app.schemas.specifications import CalibrationSpecification
from app.schemas.spectra_set import SpectraSet, magnitude
from app.solvers.types import Progress


def calibrate(
    spectra: SpectraSet, specification: CalibrationSpecification, progress: Progress
) -> tuple[CalibrationReport, StoredModel]:
    chooses = isinstance(specification.method, Auto)
    corrected = fit_corrections(spectra, specification, chooses=chooses)
    standards = _standards(corrected.spectra)
    if not standards.analytes and not isinstance(specification.method, McrAls):
        raise InvalidInput(
            "no_references",
            "No standard has a known value. Give `concentrations` for the samples to calibrate on.",
        )
    fitted = fit_method(standards, without_corrections(specification), progress)
    means = fitted.means or np.nanmean(standards.references, axis=0).tolist()
    analytes = [
        Analyte(name=each.name, unit=each.unit, range=each.range, mean=mean)
        for each, mean in zip(fitted.report.analytes, means, strict=True)
    ]
    model = Model(
        analytes=analytes,
        corrections=corrected.used,
        predictor=fitted.predictor,
        marks=marks_of(spectra),
    )
    return with_corrections(fitted.report, corrected), model.pack()


def _standards(spectra: SpectraSet) -> Standards:
    samples, units = spectra.header.samples, spectra.header.units
    known = [
        {name: value for name, value in sample.concentrations.items() if value is not None}
        if sample.is_quantified
        else {}
        for sample in samples
    ]
    analytes = list(dict.fromkeys(name for each in known for name in each))
    _refuse_misspelt(analytes)
    references = np.array([[each.get(name, np.nan) for name in analytes] for each in known])
    references = references / np.array([[sample.dilution] for sample in samples])
    for name, column in zip(analytes, references.T, strict=True):
        check_magnitude(f"The references of '{name}'", magnitude(column))
    return Standards(
        grid=spectra.header.grid,
        samples=samples,
        values=spectra.values,
        analytes=analytes,
        units=[units.get(name) for name in analytes],
        references=references,
        header=spectra.header,
    )


def _refuse_misspelt(analytes: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in analytes:
        if (first := seen.setdefault(plain_name(name), name)) != name:
            raise InvalidInput(
                "ambiguous_analyte",
                f"The analytes '{first}' and '{name}' differ only in case or spacing. Spell them "
                "alike if they are one, or name them apart.",
            )
