"""Transferring a calibration: from transfer samples to a report and a model."""

import numpy as np

from app.analysis.marks import marks_of
from app.analysis.model import Model
from app.analysis.stored_model import StoredModel
from app.analysis.transfer.reporting import Outcome, report_on
from app.analysis.transfer.revalidation import revalidated, transferred_error
from app.analysis.transfer.samples import (
    TransferSamples,
    as_calibrated,
    gather,
    references_in,
    regressions_of,
)
from app.analysis.transfer.search import Search, Trial
from app.analysis.transfer.state import Transfer
from app.analysis.transfer.targets import Target, target_of
from app.errors import InvalidInput
from app.schemas.calibration_reports import CalibrationOverview
from app.schemas.spectra_set import SpectraSet
from app.schemas.transfers import Pds, TransferSpecification, VersionReport
from app.solvers.regression.folds import count_of, deal_folds
from app.solvers.transfer.reach import fit_reach
from app.solvers.transfer.signature import fit_signature
from app.solvers.types import Array, Mask, Progress

_MOST_FOLDS = 20
_MOST_NAMED = 5


def transfer(
    model: Model,
    source: CalibrationOverview,
    spectra: SpectraSet,
    specification: TransferSpecification,
    progress: Progress,
    *,
    standards: SpectraSet,
    original: SpectraSet | None,
) -> tuple[VersionReport, StoredModel]:
    """The sets must have passed `check_headers`."""
    regressions = regressions_of(model, source.method.name)
    standards = as_calibrated(model, standards)
    samples = gather(model, spectra, as_calibrated(model, original) if original else standards)
    if samples.unpaired and (original or isinstance(specification.method, Pds)):
        raise _unpaired(samples, original or standards, is_given=original is not None)
    targets = [
        target_of(analyte.name, regression, references, samples)
        for analyte, regression, references in zip(
            model.analytes, regressions, samples.references.T, strict=True
        )
    ]
    values = np.transpose([target.values for target in targets])
    # In order of how much is known, so that no fold takes all of an analyte's references.
    folds = deal_folds(samples.units, _MOST_FOLDS, order_by=np.isnan(values).sum(axis=1))
    search = Search(regressions, samples, values, folds)
    trials = search.trials(specification.method, progress)
    chosen, held_out = search.choose(trials)

    standard_ids = [sample.id for sample in standards.header.samples]
    spreads = np.nanstd(references_in(model, standards.header), axis=0, ddof=1)
    is_standard = np.isin(samples.ids, standard_ids)
    outcomes = _outcomes(search, chosen, held_out, targets, source, spreads, is_standard)
    others = standards.values[~np.isin(standard_ids, samples.ids)]
    transferred = Model(
        analytes=model.analytes,
        corrections=samples.corrections,
        predictor=model.predictor.model_copy(update={"models": [each.model for each in outcomes]}),
        marks=np.concatenate([model.marks, marks_of(spectra)]),
        transfer=Transfer(
            source_id=specification.source.id,
            grid=model.corrections.grid,
            signature=fit_signature(samples.new, folds, others),
            standardisation=chosen.standardisation,
            adjustments=chosen.adjustments,
            reaches=[fit_reach(each.held_out, each.target.values) for each in outcomes],
            independent_samples=count_of(samples.units),
        ),
    )
    return report_on(specification, source, samples, outcomes, trials, chosen), transferred.pack()


def _outcomes(
    search: Search,
    chosen: Trial,
    held_out: Array,
    targets: list[Target],
    source: CalibrationOverview,
    spreads: Array,
    is_standard: Mask,
) -> list[Outcome]:
    new, units = search.samples.new, search.samples.units
    before = search.estimates(new)
    after = (
        search.estimates(chosen.standardisation.apply(new)) if chosen.standardisation else before
    )
    outcomes = []
    for at, (figures, target) in enumerate(zip(source.analytes, targets, strict=True)):
        adjustment = chosen.adjustments[at]
        error = transferred_error(figures, target, held_out[:, at], is_standard)
        model = revalidated(
            search.models[at],
            chosen.spectra,
            error=error,
            slope=adjustment.slope,
            samples=len(np.unique(units[~np.isnan(target.values)])),
            spread=spreads[at],
        )
        estimates = before[:, at], adjustment.apply(after[:, at]), held_out[:, at]
        outcomes.append(Outcome(figures, target, model, adjustment, error, *estimates))
    return outcomes


def _unpaired(samples: TransferSamples, searched: SpectraSet, *, is_given: bool) -> InvalidInput:
    where = "`original`" if is_given else "the calibration's standards"
    missing = ", ".join(samples.unpaired[:_MOST_NAMED])
    present = ", ".join(sample.id for sample in searched.header.samples[:_MOST_NAMED])
    return InvalidInput(
        "unpaired_samples",
        f"{len(samples.unpaired)} transfer samples, such as {missing}, have no sample with the "
        f"same id and dilution and like references in {where}, whose ids begin {present}. Give "
        "each one's spectrum from the original instrument under `original`, with the same id.",
    )
