import base64
import hashlib

from tests.console.browsing import ODD_NAME, Page, as_file, texts_in
from tests.harness.calls import PLS, post, standards, unique, unknowns, with_samples
from tests.support.payloads import calibrate, created, predict, validate


def embedded(report):
    """What its plots say. It must refer to nothing outside itself."""
    addresses = [a[name] for _, a in report.tags for name in ("src", "href") if name in a]
    assert all(address.startswith("data:") for address in addresses)
    assert not {"script", "b"} & {tag for tag, _ in report.tags}
    images = (base64.b64decode(each.partition(",")[2]) for each in report.values("img", "src"))
    return {text for svg in images for text in texts_in(svg)}


def test_a_validation_report_stands_alone_and_tells_the_whole_record(client, console):
    file, name = as_file(standards(analytes="a")), unique()
    form = {"name": name, "method": "pls"}
    calibration = created(client.post("/v1/calibrations", data=form, files=file))
    url = f"/v1/calibrations/{calibration['id']}"
    assert "has not been approved" in Page(client.get(f"{url}/report")).text
    wrong = with_samples(unknowns(10), *[{"concentrations": {"a": 20 + n}} for n in range(10)])
    validation = validate(client, calibration, wrong)
    post(client, f"{url}/approve", {"reason": ODD_NAME})

    report = Page(client.get(f"/v1/calibrations/{name}/report"))

    assert {"Independent", "Cross-validated", "Q residual"} <= embedded(report)
    for fact in (
        "Approved by admin",
        ODD_NAME,
        "Its latest validation failed",
        validation["reasons"][0]["message"],
        f"{calibration['analytes'][0]['r_squared']:.4f}",
        "1100 to 2498 nm, 30 points",
        calibration["dataset_id"],
        hashlib.sha256(file["files"][1]).hexdigest(),
    ):
        assert fact in report.text
    assert Page(console.get(f"/calibrations/{name}/report")).tags == report.tags


def test_a_run_report_has_every_result_and_says_that_it_is_held(client):
    calibration = calibrate(client, standards(analytes="a"), method=PLS)
    control = {"id": ODD_NAME, "role": "qc", "concentrations": {"a": 99}}
    run = predict(client, calibration, with_samples(unknowns(2), control))

    report = Page(client.get(f"/v1/predictions/{run['id']}/report"))

    assert ODD_NAME in embedded(report)
    assert all(f"a {result['reported']}" in report.text for result in run["results"])
    for fact in (
        "Held.",
        run["qc"]["checks"][0]["message"],
        calibration["id"],
        "Calibration approved",
    ):
        assert fact in report.text
