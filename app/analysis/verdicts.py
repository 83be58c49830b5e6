"""From findings to each sample's verdict and reasons."""

from collections.abc import Sequence

import numpy as np

from app.analysis.contract import Finding
from app.schemas.base import Reason
from app.schemas.prediction_reports import Verdict
from app.solvers.types import Mask

_NO_ESTIMATE = Reason(
    code="no_estimate",
    message="The model gave no number with a finite uncertainty for this sample.",
)


def judge(findings: Sequence[Finding], no_number: Mask) -> tuple[list[Verdict], list[list[Reason]]]:
    """Reasons to reject come first."""
    verdicts: list[Verdict] = ["ok"] * len(no_number)
    reasons: list[list[Reason]] = [[] for _ in no_number]
    present = [finding for finding in findings if np.count_nonzero(finding.where)]
    for finding in sorted(present, key=lambda each: each.verdict != "rejected"):
        reason = Reason(code=finding.code, message=finding.message)
        for row in np.flatnonzero(finding.where):
            if reason not in reasons[row]:
                reasons[row].append(reason)
            if verdicts[row] == "ok":
                verdicts[row] = finding.verdict
    for row in np.flatnonzero(no_number):
        if verdicts[row] != "rejected":
            verdicts[row] = "rejected"
            reasons[row].insert(0, _NO_ESTIMATE)
    return verdicts, reasons
