"""Computing a stored result again, and saying whether it agrees."""

import math

from app.analysis.model import Model
from app.analysis.quality import predict_run
from app.schemas.prediction_reports import Quantity
from app.schemas.replays import ReplayReport
from app.schemas.runs import RunSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress

# Of the standard error. Another processor rounds differently, and an iterative fit carries it on.
_TOLERANCE = 1e-3


def replay(
    model: Model, spectra: SpectraSet, run: RunSpecification, stored: Quantity, progress: Progress
) -> ReplayReport:
    """The whole run is computed, as a result may depend on the samples that came with it."""
    (recomputed,) = (
        result
        for result in predict_run(model, spectra, run, progress).results
        if (result.sample_id, result.analyte) == (stored.sample_id, stored.analyte)
    )
    tolerance = _TOLERANCE * (stored.standard_error or 0)
    before, after = _essentials(stored), _essentials(recomputed)
    differences = [name for name in before if not _agree(before[name], after[name], tolerance)]
    return ReplayReport(
        agrees=not differences, differences=differences, stored=stored, recomputed=recomputed
    )


def _essentials(result: Quantity) -> dict[str, object]:
    names = "estimate", "standard_error", "lod", "loq", "detected", "qualifier", "verdict"
    low, high = result.interval or (None, None)
    return {name: getattr(result, name) for name in names} | {
        "interval[0]": low,
        "interval[1]": high,
        "reasons": [reason.code for reason in result.reasons],
    }


def _agree(before: object, after: object, tolerance: float) -> bool:
    if isinstance(before, float) and isinstance(after, float):
        return math.isclose(before, after, abs_tol=tolerance)
    return before == after
