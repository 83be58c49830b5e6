"""From findings to each sample's verdict and reasons."""

from collections.abc import Sequence

import numpy as np

from app.analysis.contract import Finding
from app.schemas.base import Reason
from app.schemas.prediction_reports import Verdict

Doubt = tuple[Verdict, Reason]

_NO_ESTIMATE = Reason(
    code="no_estimate",
    message="The model gave no number with a finite uncertainty for this sample.",
)


def by_sample(findings: Sequence[Finding], samples: int) -> list[list[Doubt]]:
    doubts: list[list[Doubt]] = [[] for _ in range(samples)]
    for finding in findings:
        if np.count_nonzero(finding.where):
            doubt = finding.verdict, Reason(code=finding.code, message=finding.message)
            for row in np.flatnonzero(finding.where):
                doubts[row].append(doubt)
    return doubts


def judge(doubts: Sequence[Doubt], *, has_number: bool) -> tuple[Verdict, list[Reason]]:
    """Reasons to reject come first."""
    if has_number and not doubts:
        return "ok", []
    grave = [reason for verdict, reason in doubts if verdict == "rejected"]
    if not (grave or has_number):
        grave = [_NO_ESTIMATE]
    reasons = dict.fromkeys([*grave, *(reason for _, reason in doubts)])
    return "rejected" if grave else "warning", list(reasons)
