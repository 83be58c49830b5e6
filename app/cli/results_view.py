"""Showing a prediction, so that what may not be reported cannot be taken for what may."""

from app.cli.terminal import Row, figure, say, table
from app.schemas.resources import Prediction, Result

_HEADINGS = "Sample", "Analyte", "Result", "Unit", "95 % interval", "Recovery", "Verdict"
_MOST_NAMED = 5


def is_reportable(prediction: Prediction) -> bool:
    return not any(r.verdict == "rejected" or r.held or r.superseded_by for r in prediction.results)


def show_prediction(prediction: Prediction) -> None:
    used, results = prediction.calibration, prediction.results
    is_draft = prediction.delivery == "draft"
    say(f"{used.name}, version {used.version}: {prediction.id}")
    table(_HEADINGS, [_row(result, is_draft) for result in results], ("Result", "Recovery"))
    if summaries := [each for each in prediction.summary if each.n]:
        headings = "Analyte", "Recoveries", "Mean %", "SD %", "RMSEP", "Rejected"
        figures = (
            (s.analyte, s.n, s.mean_recovery_percent, s.sd_recovery_percent, s.rmsep, s.rejected)
            for s in summaries
        )
        table(headings, [(cells, None) for cells in figures], headings[1:])
    say()
    _explain(results)
    for note in prediction.notes:
        say(f"Note: {note}")
    for check in prediction.qc.checks if prediction.qc else []:
        if not check.passed:
            say(f"QC failed for {check.sample_id}: {check.message}", "red")
    if rejected := sum(result.verdict == "rejected" for result in results):
        say(f"REJECTED: {rejected} of {len(results)} results have no value.", "red")
    if prediction.delivery == "held":
        say("HELD: the run failed a QC check. Report none of it until it is released.", "red")
    if is_draft:
        say("DRAFT: this version is not approved, so its results are for trials only.", "yellow")


def _row(result: Result, is_draft: bool) -> Row:
    is_rejected = result.verdict == "rejected"
    flags = {
        "REJECTED": is_rejected,
        "HELD": result.held,
        "SUPERSEDED": bool(result.superseded_by),
        "DRAFT": is_draft,
        "warning": result.verdict == "warning",
    }
    verdict = ", ".join(word for word, applies in flags.items() if applies) or "ok"
    codes = " ".join(reason.code for reason in result.reasons)
    interval = result.interval if result.concentration is not None else None
    cells = (
        result.sample_id,
        result.analyte,
        None if is_rejected else result.reported,
        result.unit or "",
        interval and " to ".join(_rounded_like(end, result.reported or "") for end in interval),
        f"{result.recovery.percent:.1f} %" if result.recovery else None,
        f"{verdict}: {codes}" if codes else verdict,
    )
    is_barred = is_rejected or result.held or result.superseded_by
    return cells, "red" if is_barred else None if verdict == "ok" else "yellow"


def _rounded_like(value: float, reported: str) -> str:
    """Four digits would not show the width of 1000.01 to 1000.05."""
    decimals = reported.partition(".")[2]
    return f"{value:.{len(decimals)}f}" if decimals.isdecimal() else figure(value)


def _explain(results: list[Result]) -> None:
    """Each message once, after the samples that it is true of."""
    samples: dict[tuple[str, str], dict[str, None]] = {}
    for result in results:
        for reason in result.reasons:
            samples.setdefault((reason.code, reason.message), {})[result.sample_id] = None
    for (code, message), ids in samples.items():
        more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
        say(f"{code} ({', '.join(list(ids)[:_MOST_NAMED])}{more}): {message}")
