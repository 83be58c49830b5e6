"""Validating a calibration on samples of known concentration."""

from app.analysis import prediction
from app.analysis.marks import is_marked
from app.analysis.model import Model
from app.analysis.references import known_values, respelt
from app.analysis.validation.decision import decide
from app.analysis.validation.statistics import statistics_of
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.calibration_reports import CalibrationOverview
from app.schemas.prediction_reports import Quantity
from app.schemas.specifications import PredictionSpecification
from app.schemas.spectra_set import SpectraSet
from app.schemas.validation_reports import ValidatedSample, ValidationReport
from app.solvers.regression.folds import independent_units
from app.solvers.types import Progress


def check(model: Model, spectra: SpectraSet) -> None:
    """Refuses a set that cannot validate the model, before any work is queued."""
    prediction.check(model, spectra)
    header = respelt(spectra.header, model.analytes)
    if not any(known_values(header, analyte) for analyte in model.analytes):
        names = quoted(analyte.name for analyte in model.analytes)
        raise InvalidInput(
            "no_references",
            f"No sample has a known value for an analyte of this calibration ({names}). Give "
            "`concentrations` for the samples to validate on.",
        )


def validate(
    model: Model, claims: CalibrationOverview, spectra: SpectraSet, progress: Progress
) -> ValidationReport:
    spectra = SpectraSet(respelt(spectra.header, model.analytes), spectra.values)
    check(model, spectra)
    predicted = prediction.predict(model, _unspiked(spectra), PredictionSpecification(), progress)
    samples = _beside_references(model, spectra, predicted.results)
    dilutions = {sample.id: sample.dilution for sample in spectra.header.samples}
    units = independent_units(spectra.values, [sample.group for sample in spectra.header.samples])
    unit_of = dict(zip(dilutions, units.tolist(), strict=True))
    analytes, left_out = [], []
    for claimed in claims.analytes:
        if own := [sample for sample in samples if sample.analyte == claimed.name]:
            found = statistics_of(model, claimed, own, dilutions)
            analytes.append(decide(found, own, _count_distinct(own, unit_of)))
        else:
            message = f"'{claimed.name}': no sample has a reference, so it was not validated."
            left_out.append(Reason(code="not_validated", message=message))
    return ValidationReport(
        passed=all(analyte.passed for analyte in analytes),
        reasons=[reason for analyte in analytes for reason in analyte.reasons],
        warnings=[warning for analyte in analytes for warning in analyte.warnings] + left_out,
        analytes=analytes,
        notes=predicted.notes,
        samples=samples,
    )


def _count_distinct(samples: list[ValidatedSample], unit_of: dict[str, int]) -> int:
    """A group is a sample's replicates or a batch of samples; the references tell which."""
    kept = [sample for sample in samples if sample.verdict != "rejected"]
    return len({(unit_of[sample.sample_id], sample.reference) for sample in kept})


def _unspiked(spectra: SpectraSet) -> SpectraSet:
    """Only `concentrations` are references, so a spike needs no parent here."""
    samples = [sample.model_copy(update={"spike": None}) for sample in spectra.header.samples]
    return SpectraSet(spectra.header.model_copy(update={"samples": samples}), spectra.values)


def _beside_references(
    model: Model, spectra: SpectraSet, results: list[Quantity]
) -> list[ValidatedSample]:
    known = {analyte.name: known_values(spectra.header, analyte) for analyte in model.analytes}
    marked = zip(spectra.header.samples, is_marked(spectra, model.marks), strict=True)
    standards = {sample.id for sample, is_standard in marked if is_standard}
    copied = ValidatedSample.model_fields.keys() & Quantity.model_fields.keys()
    return [
        ValidatedSample(
            reference=known[result.analyte][result.sample_id],
            independent=result.sample_id not in standards,
            **{name: getattr(result, name) for name in copied},
        )
        for result in results
        if result.sample_id in known[result.analyte]
    ]
