"""What a chemist does and reads, without scripts."""

from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.solvers.reaction_simulation import reaction
from tests.console.browsing import ODD_NAME, Page, as_file, finished, signed_in, submit
from tests.harness.calls import (
    fitted,
    get,
    listed,
    post,
    standards,
    unique,
    unknowns,
    with_samples,
)
from tests.harness.calls import submit as queue_calibration
from tests.harness.service import eventually
from tests.support.payloads import created, predict
from tests.support.reactions import timed_spectra

LISTS = [
    "calibrations",
    "predictions",
    "results",
    "decompositions",
    "datasets",
    "jobs",
    "deliveries",
    "audit",
]


@pytest.fixture(scope="module")
def dataset(console):
    return Page(submit(console, "/datasets", as_file(standards()))).path


def test_a_form_makes_the_request_that_it_reads_as(client, console, dataset):
    form = {"method": "pls+sipls", "components": 3, "preprocessing": "snv_first", "folds": 4}
    more = '{"method": {"selection": {"name": "sipls", "intervals": 3, "combinations": [2]}}}'

    page = finished(
        console, submit(console, f"{dataset}/calibrations", name=unique(), more=more, **form)
    )

    made = get(client, f"/v1{page.path}")
    assert (made["state"], made["validation"]["folds"]) == ("draft", 4)
    assert (made["method"]["components"], made["method"]["selection"]["intervals"]) == (3, 3)
    assert [step["name"] for step in made["preprocessing"]] == ["snv", "savitzky_golay"]
    assert "siPLS (intervals: 3" in page.text


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"name": "a/b"}, "leave out slashes"),
        ({"components": 2}, "Choose a method"),
        ({"method": "parafac"}, "must be one of"),
        ({"method": "pls", "components": "nan"}, "method.components"),
        ({"more": "{"}, "not valid JSON"),
        ({"more": "[]"}, "one JSON object"),
        ({"more": '{"method": 3}'}, "method"),
    ],
)
def test_a_refused_form_says_why(console, dataset, fields, words):
    refusal = submit(console, f"{dataset}/calibrations", **{"name": "x"} | fields)
    assert words in Page(refusal, 422).text


def test_a_failed_job_says_why_and_leads_back_to_the_spectra(console, dataset):
    asked = submit(console, f"{dataset}/calibrations", name=unique(), method="pls", components=90)
    page = finished(console, asked)

    assert "Failed" in page.text
    assert "90" in page.text
    assert dataset in page.values("a", "href")


def test_a_reaction_is_resolved_from_its_scheme(client, console):
    stored = created(client.post("/v1/datasets", json=timed_spectra(reaction(0, channels=40))))
    form = {"method": "mcr_als", "scheme": "A->B->C", "closure": 1}

    page = finished(console, submit(console, f"/datasets/{stored['id']}/decompositions", **form))

    first = get(client, f"/v1{page.path}")["rate_constants"][0]["value"]
    assert first == pytest.approx(0.8, rel=0.02)
    assert f"A->B {first:.4f}" in page.text
    download = f"{page.path}/profiles"
    assert download in page.values("a", "href")
    assert console.get(download).text == client.get(f"/v1{download}").text
    assert page.path in Page(console.get("/decompositions")).values("a", "href")


def test_a_version_is_validated_compared_moved_and_retired(client, console):
    old = fitted(client, method={"name": "pls", "components": 9})
    path = f"/calibrations/{fitted(client, name=old['name'])['id']}"

    validation = finished(console, submit(console, f"{path}/validations", as_file(unknowns(30))))
    assert f"{get(client, f'/v1{validation.path}')['analytes'][0]['rpd']:.1f}" in validation.text
    assert "method.components109" in Page(console.get(f"{path}/comparison?other={old['id']}")).text
    moved = submit(console, f"{path}/transfers", as_file(standards(20)), name=unique())
    assert f"Transferred from {old['name']}, version 2" in finished(console, moved).text
    exported = {"file": ("x.assayd", console.get(f"{path}/export").content)}
    assert "version 3 Draft" in Page(submit(console, "/calibrations/import", exported)).text
    retired = Page(submit(console, f"{path}/retire", reason=ODD_NAME))
    assert f"Calibration retired{ODD_NAME}" in retired.text


def test_a_failed_check_holds_a_run_until_it_is_released(client, console):
    calibration = fitted(client, qc={"analytes": {"b": {"blank_limit": 1}}})
    window = {"recovery_percent_low": 50, "recovery_percent_high": 60.5}
    Page(submit(console, f"/calibrations/{calibration['id']}/qc", **window))
    rules = get(client, f"/v1/calibrations/{calibration['id']}")["qc"]
    assert (rules["recovery_percent"], rules["spike_recovery_percent"]) == ([50, 60.5], None)
    assert rules["analytes"]["b"]["blank_limit"] == 1
    run = predict(client, calibration, with_samples(unknowns(), {"role": "qc"}))
    path = f"/predictions/{run['id']}"

    assert "held by a failed QC check" in Page(console.get("/")).text
    assert path in Page(console.get("/predictions?delivery=held")).values("a", "href")
    assert "is outside 50 to 60.5 %" in Page(console.get(path)).text
    assert "reason" in Page(submit(console, f"{path}/release"), 422).text
    assert "by admin" in Page(submit(console, f"{path}/release", reason="Old vial")).text
    assert get(client, f"/v1{path}")["release"]["reason"] == "Old vial"


def test_a_large_run_is_paged_and_a_rejected_result_shows_no_number(api):
    spectra = with_samples(unknowns(60), {"id": ODD_NAME, "values": [5.0, -5.0] * 15})
    run = predict(api, fitted(api), spectra)
    path, refused = f"/predictions/{run['id']}", run["results"][0]
    with signed_in(api.base_url) as browser:
        pages = [Page(browser.get(path, params={"page": number})) for number in (1, 2, 3)]
        rejected = Page(browser.get(path, params={"verdict": "rejected"}))
        found = Page(browser.get("/results", params={"sample_id": ODD_NAME, "analyte": ""}))

    links = [link for page in pages for link in page.values("a", "href") if "/results/" in link]
    assert links == [f"/results/{result['id']}" for result in run["results"]]
    assert run["results"][-1]["reported"] in pages[-1].text
    for page in (rejected, found):
        assert ODD_NAME in page.text
        assert refused["reasons"][0]["message"].replace("`", "") in page.text
        assert f"{int(refused['estimate'])}." not in page.text
        assert ("b", {}) not in page.tags


def test_a_later_reference_joins_the_control_chart(client, console):
    calibration = fitted(client)
    result = predict(client, calibration, unknowns())["results"][0]
    chart = f"/calibrations/{calibration['id']}/plots/control_chart?analyte=a"
    own_page = f"/calibrations/{calibration['id']}"
    assert chart not in Page(console.get(own_page)).values("img", "src")

    page = Page(submit(console, f"/results/{result['id']}/reference", value=2 * result["estimate"]))

    assert "a recovery of 50.0 %" in page.text
    assert chart in Page(console.get(own_page)).values("img", "src")


def test_a_failed_delivery_is_shown_and_sent_again(client, console, tmp_path):
    calibration = fitted(client)
    target = {"kind": "folder", "path": str(tmp_path)}
    settings = {"name": "lims", "target": target, "calibrations": [calibration["name"]]}
    destination = post(client, "/v1/destinations", settings | {"paused": True}, 201)["id"]
    predict(client, calibration, unknowns())
    own = {"destination_id": destination}
    (failed,) = eventually(lambda: listed(client, "deliveries", status="failed", **own))

    assert "failed" in Page(console.get("/")).text
    assert "The destination is paused." in Page(console.get("/deliveries", params=own)).text
    Page(submit(console, f"/deliveries/{failed['id']}/resend"))
    assert get(client, f"/v1/deliveries/{failed['id']}")["resends"] == 1
    client.delete(f"/v1/destinations/{destination}")


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_empty_service_says_so_and_a_waiting_job_can_be_cancelled(service):
    client = service.serve(workers=0).client
    with signed_in(client.base_url) as browser:
        for name in set(LISTS) - {"audit"}:
            assert " yet." in Page(browser.get(f"/{name}")).text
        assert "Nothing matches" in Page(browser.get("/calibrations?name=x")).text
        queued = queue_calibration(client)
        path, cancel = f"/calibrations/{queued['id']}", f"/jobs/{queued['job_id']}/cancel"
        waiting, jobs = browser.get(path), browser.get("/jobs")

        assert "No worker is alive" in Page(waiting).text
        for response in (waiting, jobs):
            assert response.headers["refresh"]
            assert Page(response).values("progress", "value") == ["0.0"]
            assert cancel in Page(response).values("form", "action")
        assert client.get(f"/v1{path}/report").status_code == 409
        assert "It was cancelled" in Page(submit(browser, cancel)).text


@given(
    st.sampled_from(LISTS),
    st.sampled_from(["name", "cursor", "created_after", "status", "limit", "calibration", "x"]),
    st.sampled_from(["\0", "9" * 30, "9999-12-31", ODD_NAME]) | st.text(),
)
def test_no_search_is_a_server_error(console, collection, name, value):
    response = console.get(f"/{collection}?{urlencode({name: value})}")
    assert response.status_code in (200, 422)
    assert ("b", {}) not in Page(response, response.status_code).tags
