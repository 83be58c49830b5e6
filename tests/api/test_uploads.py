"""Files through HTTP. What each format holds is tested with the readers."""

import csv

import pytest

from tests.harness.calls import fitted, get, listed, refused, standards, unique, unknowns
from tests.support.payloads import column, created, decompose, predict, table

HINTS = {"axis_unit": "nm"}


def references(spectra):
    rows = (f"{s['id']};{s['concentrations']['a']}\n".replace(".", ",") for s in spectra["samples"])
    return ("Sample;a (%)\n" + "".join(rows)).encode()


def test_files_give_the_same_results_as_json(api):
    form = {"name": "12", "approve": "true", "method": '{"name": "pls", "components": 10}'} | HINTS
    files = {
        "files": ("standards.csv", table(standards())),
        "references": ("r.csv", references(standards())),
    }
    calibration = created(api.post("/v1/calibrations", data=form, files=files))
    run = created(
        api.post(
            "/v1/calibrations/12/predictions",
            data=HINTS,
            files={"files": ("x.csv", table(unknowns()))},
        )
    )

    assert [(each["name"], each["unit"]) for each in calibration["analytes"]] == [("a", "%")]
    expected = column(predict(api, fitted(api), unknowns()), "estimate", "a")
    assert column(run, "estimate") == pytest.approx(expected)


def test_the_original_bytes_are_kept_and_their_name_stays_text(api):
    name, content = "<b>試料 'é'.csv", b"\xef\xbb\xbf" + table(unknowns(), known=True)
    dataset = created(api.post("/v1/datasets", data=HINTS, files={"files": (name, content)}))
    (file,) = dataset["files"]

    back = api.get(f"/v1/datasets/{dataset['id']}/files/{file['number']}")

    assert (file["name"], back.content) == (name, content)
    assert back.headers["content-type"] == "application/octet-stream"
    assert back.headers["content-disposition"].isascii()


def test_a_dataset_exports_as_csv_that_reads_back(client):
    dataset = created(client.post("/v1/datasets", json=unknowns(3, prefix="=cmd")))
    text = client.get(f"/v1/datasets/{dataset['id']}/spectra?format=csv").text
    again = created(client.post("/v1/datasets", files={"files": ("again.csv", text)}))

    assert "\n=" not in text
    first, second = (get(client, f"/v1/datasets/{each['id']}/spectra") for each in (dataset, again))
    assert first == second


def test_a_preview_stores_nothing(client):
    latest = listed(client, "datasets", limit=1)
    files = {"files": ("x.csv", table(unknowns(), known=True))}
    seen = client.post("/v1/datasets/preview", data=HINTS, files=files).json()

    assert (
        [sample["id"] for sample in seen["samples"]]
        == seen["readings"][0]["sample_ids"]
        == ["s0", "s1"]
    )
    assert seen["analytes"] == ["a", "b"]
    assert listed(client, "datasets", limit=1) == latest


def test_a_retried_upload_is_the_same_request(client):
    def send(spectra):
        files = {"files": ("x.csv", table(spectra))}
        return client.post(
            "/v1/datasets", data=HINTS, files=files, headers={"Idempotency-Key": key}
        )

    key = unique()
    assert created(send(unknowns())) == created(send(unknowns()))
    refused(send(unknowns(3)), 422, "idempotency_key_reused")


@pytest.mark.parametrize(
    ("fields", "field", "named"),
    [
        ({"name": "x", "aprove": "true"}, "files", "`aprove`"),
        ({"name": "x", "method": "{'name': 'pls'}"}, "files", "not valid JSON"),
        ({"name": "x", "method": "plss"}, "files", "'plss'"),
        ({"name": "x", "axis_unit": "mm"}, "files", "`axis_unit`"),
        ({"name": ["x", "y"]}, "files", "twice"),
        ({}, "files", "`name`"),
        ({"name": "x"}, "file", "files=@"),
    ],
)
def test_a_faulty_form_is_refused_by_name(client, fields, field, named):
    files = {field: ("x.csv", table(standards(), known=True))}
    assert named in refused(
        client.post("/v1/calibrations", data=fields, files=files), 422, "invalid_request"
    )


def test_a_form_that_is_cut_off_is_refused(client):
    files = [("files", (f"{p}.csv", table(unknowns(prefix=p)))) for p in "xy"]
    whole = client.build_request("POST", "/v1/datasets", data=HINTS, files=files)
    headers = {"Content-Type": whole.headers["content-type"]}
    refused(
        client.post("/v1/datasets", content=whole.read()[:-200], headers=headers),
        400,
        "malformed_form",
    )


def test_profiles_export_as_csv(client):
    found = decompose(
        client, unknowns(6, prefix="=", time=range(6)), method={"name": "pca", "components": 2}
    )

    head, *rows = csv.reader(
        client.get(f"/v1/decompositions/{found['id']}/profiles").text.splitlines()
    )

    profiles = found["profiles"]
    assert (len(head), rows[1][:4]) == (6, ["sample", "'=1", "", "1.0"])
    assert [float(row[5]) for row in rows] == profiles["scores"][1] + profiles["spectra"][1]
