"""The figures of one analyte over a run."""

import math

import numpy as np

from app.analysis.model import Analyte
from app.analysis.recoveries import Comparison
from app.schemas.prediction_reports import AnalyteSummary, JointTest
from app.solvers.statistics.correlation import correlation
from app.solvers.statistics.joint_region import joint_region


def summarise(analyte: Analyte, comparisons: list[Comparison], *, rejected: int) -> AnalyteSummary:
    percents = [recovery.percent for each in comparisons if (recovery := each.recovery)]
    rmsep = rep = r = ellipse = None
    if comparisons:
        known, found, dilution = np.transpose(
            [(each.expected, each.found.value, each.dilution) for each in comparisons]
        )
        rmsep = math.hypot(*(found - known)) / math.sqrt(len(known))
        if analyte.mean > 0:
            rep = (
                100
                * math.hypot(*((found - known) / dilution))
                / math.sqrt(len(known))
                / analyte.mean
            )
        r = correlation(known, found)
        if region := joint_region(known, found):
            ellipse = JointTest(**vars(region), contains_ideal=bool(region.f <= region.f_critical))
    return AnalyteSummary(
        analyte=analyte.name,
        n=len(percents),
        rejected=rejected,
        mean_recovery_percent=float(np.mean(percents)) if percents else None,
        sd_recovery_percent=float(np.std(percents, ddof=1)) if len(percents) > 1 else None,
        rmsep=rmsep,
        rep_percent=rep,
        r_prediction=r,
        ellipse=ellipse,
    )
