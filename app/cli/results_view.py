"""Showing a prediction, so that what may not be reported cannot be taken for what may.

It stays a plain document: loading the schemas would take longer than all the rest of a command.
"""

from app.cli.terminal import Row, figure, say, table
from app.client.connection import Document

_HEADINGS = "Sample", "Analyte", "Result", "Unit", "95 % interval", "Recovery", "Verdict"
_SUMMARY = {
    "Analyte": "analyte",
    "Recoveries": "n",
    "Mean %": "mean_recovery_percent",
    "SD %": "sd_recovery_percent",
    "RMSEP": "rmsep",
    "Rejected": "rejected",
}
_WITH_A_VALUE = "ok", "warning"  # and not any verdict that a newer service may add
_MOST_NAMED = 5


def is_reportable(prediction: Document) -> bool:
    return not any(map(_is_barred, prediction["results"]))


def show_prediction(prediction: Document) -> None:
    used, results = prediction["calibration"], prediction["results"]
    is_draft = prediction["delivery"] == "draft"
    say(f"{used['name']}, version {used['version']}: {prediction['id']}")
    table(_HEADINGS, [_row(result, is_draft) for result in results], ("Result", "Recovery"))
    if summaries := [each for each in prediction["summary"] if each["n"]]:
        rows = [([each[field] for field in _SUMMARY.values()], None) for each in summaries]
        table(list(_SUMMARY), rows, list(_SUMMARY)[1:])
    say()
    _explain(results)
    for note in prediction["notes"]:
        say(f"Note: {note}")
    for check in prediction["qc"]["checks"] if prediction["qc"] else []:
        if not check["passed"]:
            say(f"QC failed for {check['sample_id']}: {check['message']}", "red")
    if rejected := sum(result["verdict"] == "rejected" for result in results):
        say(f"REJECTED: {rejected} of {len(results)} results have no value.", "red")
    if prediction["delivery"] == "held":
        say("HELD: the run failed a QC check. Report none of it until it is released.", "red")
    if is_draft:
        say("DRAFT: this version is not approved, so its results are for trials only.", "yellow")


def _is_barred(result: Document) -> bool:
    return bool(result["verdict"] not in _WITH_A_VALUE or result["held"] or result["superseded_by"])


def _row(result: Document, is_draft: bool) -> Row:
    has_value = result["verdict"] in _WITH_A_VALUE
    flags = {
        result["verdict"].upper(): not has_value,
        "HELD": result["held"],
        "SUPERSEDED": result["superseded_by"],
        "DRAFT": is_draft,
        "warning": result["verdict"] == "warning",
    }
    verdict = ", ".join(word for word, applies in flags.items() if applies) or "ok"
    codes = " ".join(reason["code"] for reason in result["reasons"])
    reported, recovery = result["reported"] if has_value else None, result["recovery"]
    interval = result["interval"] if reported and result["concentration"] is not None else None
    cells = (
        result["sample_id"],
        result["analyte"],
        reported,
        result["unit"] or "",
        interval and " to ".join(_rounded_like(end, reported or "") for end in interval),
        f"{recovery['percent']:.1f} %" if recovery else None,
        f"{verdict}: {codes}" if codes else verdict,
    )
    return cells, "red" if _is_barred(result) else None if verdict == "ok" else "yellow"


def _rounded_like(value: float, reported: str) -> str:
    """Four digits would not show the width of 1000.01 to 1000.05."""
    decimals = reported.partition(".")[2]
    return f"{value:.{len(decimals)}f}" if decimals.isdecimal() else figure(value)


def _explain(results: list[Document]) -> None:
    """Each message once, after the samples that it is true of."""
    samples: dict[tuple[str, str], dict[str, None]] = {}
    for result in results:
        for reason in result["reasons"]:
            samples.setdefault((reason["code"], reason["message"]), {})[result["sample_id"]] = None
    for (code, message), ids in samples.items():
        more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
        say(f"{code} ({', '.join(list(ids)[:_MOST_NAMED])}{more}): {message}")
