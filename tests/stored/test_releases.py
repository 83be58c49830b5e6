"""What any release has stored, this one reads, and predicts the same numbers from."""

import json
import tarfile
from dataclasses import dataclass

import httpx
import numpy as np
import pytest

from app.analysis.methods import catalogue
from tests.harness.calls import get, listed, post
from tests.harness.service import Service
from tests.stored.layout import ANSWERS, COLLECTIONS, EXPORT, EXPORTED, RELEASES, UPLOAD, WAITING
from tests.support.payloads import created

FIXTURES = sorted(RELEASES.glob("*.tar.xz"))
ROUNDING = 0.02  # of the standard error; processors round differently, and fits stop elsewhere

pytestmark = pytest.mark.xdist_group("stored")


@dataclass
class Release:
    client: httpx.Client
    answers: dict
    export: bytes


def member(fixture, name):
    with tarfile.open(fixture) as archive:
        return archive.extractfile(name).read()


@pytest.fixture(scope="module", params=FIXTURES, ids=lambda path: path.name)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    answers, export = json.loads((folder / ANSWERS).read_bytes()), (folder / EXPORT).read_bytes()
    with Service(folder).serve() as process:
        yield Release(process.client, answers, export)


def as_far_as(now, then):
    """`now` without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_far_as(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return now


def assert_predicts_again(client, calibration_id, then):
    url, body = f"/v1/calibrations/{calibration_id}/predictions", {"dataset_id": then["dataset_id"]}
    results = post(client, url, body, 201)["results"]
    for new, old in zip(results, then["results"], strict=True):
        for field in ("sample_id", "analyte", "unit", "verdict", "qualifier"):
            assert new[field] == old[field], (field, old)
        slack = ROUNDING * (old["standard_error"] or 0)
        for field in ("estimate", "standard_error"):
            assert new[field] == pytest.approx(old[field], abs=slack), (field, old)
        for field in ("lod", "loq"):
            assert new[field] == pytest.approx(old[field], rel=ROUNDING), (field, old)


@pytest.mark.parametrize("collection", COLLECTIONS)
def test_every_resource_reads_as_it_did(release, collection):
    assert release.answers[collection]
    for then in release.answers[collection]:
        assert as_far_as(get(release.client, f"/v1/{collection}/{then['id']}"), then) == then
    ids = {item["id"] for item in listed(release.client, collection, limit=1000)}
    assert ids >= {each["id"] for each in release.answers[collection]}


def test_the_audit_trail_is_as_it_was(release):
    then = release.answers["audit"]
    assert as_far_as(listed(release.client, "audit", limit=1000)[-len(then) :], then) == then


def test_spectra_and_uploaded_files_come_back(release):
    files = []
    for dataset in release.answers["datasets"]:
        url = f"/v1/datasets/{dataset['id']}"
        values = [each["values"] for each in get(release.client, f"{url}/spectra")["samples"]]
        assert np.shape(values) == (dataset["sample_count"], *dataset["shape"])
        if dataset["files"]:
            files.append(release.client.get(f"{url}/files/1").content)
    assert files == [UPLOAD]


def test_every_calibration_predicts_the_same_numbers(release):
    runs = release.answers["predictions"]
    for run in runs:
        assert_predicts_again(release.client, run["calibration"]["id"], run)
    trusted = {
        run["calibration"]["id"]
        for run in runs
        if any(result["concentration"] for result in run["results"])
    }
    assert trusted == {each["id"] for each in release.answers["calibrations"]}


def test_the_exported_file_imports_and_predicts_the_same_numbers(release):
    response = release.client.post(
        "/v1/calibrations/import", params={"name": "imported"}, content=release.export
    )
    (run,) = (r for r in release.answers["predictions"] if r["calibration"]["name"] == EXPORTED)
    assert_predicts_again(release.client, created(response)["id"], run)


def test_a_job_that_was_left_waiting_is_done(release):
    (waiting,) = listed(release.client, "calibrations", name=WAITING)
    done = get(release.client, f"/v1/calibrations/{waiting['id']}", wait=100)
    assert done["status"] == "succeeded"


def test_everything_in_the_table_of_methods_is_in_some_fixture():
    stored = set()
    for answers in (json.loads(member(fixture, ANSWERS)) for fixture in FIXTURES):
        for use in ("calibration", "decomposition"):
            for each in answers[f"{use}s"]:
                stored.add((use, each["method"]["name"]))
                stored.update(("preprocessing", s["name"]) for s in each["preprocessing"] or [])
    # `auto` is stored as the method that it chose.
    wanted = {(entry.use, entry.name) for entry in catalogue() if entry.name != "auto"}
    assert not wanted - stored, "run `python -m tests.stored.make`"
