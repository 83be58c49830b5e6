"""The client against a real service."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.client import AssaydError, Client, Files, JobFailed, eems, multiway, one_way
from app.client.sources import dataset_body
from app.schemas.methods import Pls
from app.solvers.simulation import PAPER_STANDARDS, nir_mixtures, swanrf_paper
from tests.client.lab import scan, url_of
from tests.harness.calls import PLS, get, post, read_feed, standards, unique, unknowns
from tests.harness.service import KEY
from tests.support.payloads import table

NIR = nir_mixtures(seed=1, samples=45, channels=30)
AXIS = NIR.wavelength_nm


def nir(rows, **facts):
    known = {"a": NIR.concentrations[rows, 0]}
    return one_way(NIR.values[rows], AXIS, "nm", concentrations=known, **facts)


def test_from_arrays_to_an_approved_calibration_and_its_results(assayd, client):
    name, seen = unique("blé 100% #1?"), []
    draft = assayd.calibrate(
        name,
        nir(slice(40), units={"a": "%"}),
        method=Pls(components=10),
        progress=lambda *state: seen.append(state),
    )
    with pytest.raises(AssaydError, match=r"No version .* is approved.*\[no_approved_version\]"):
        assayd.predict(name, nir(40))
    assayd.approve(draft, "Reviewed.")
    run = assayd.predict(name, nir(slice(40, 45), ids=np.arange(5) + 7))

    assert (draft.state, seen[-1]) == ("draft", ("succeeded", 1.0))
    assert [(c.id, c.state) for c in assayd.calibrations(name=name)] == [(draft.id, "approved")]
    assert assayd.calibration(name, 1).history[-1].reason == "Reviewed."
    assert [r.sample_id for r in run.results] == ["7", "8", "9", "10", "11"]
    assert [r.estimate for r in run.results] == pytest.approx(NIR.concentrations[40:, 0], abs=0.3)
    assert run.model_dump(mode="json") == get(client, f"/v1/predictions/{run.id}")


def test_eems_resolve_alike_from_arrays_and_from_a_stored_dataset(assayd, client):
    data = swanrf_paper(seed=0)
    spectra = eems(data.values[:PAPER_STANDARDS], data.excitation_nm, data.emission_nm)
    options = {"method": {"name": "dtld", "components": np.int64(3)}, "scatter": "none"}

    found = assayd.decompose(spectra, **options)
    again = assayd.decompose(found, **options)

    truth = data.concentrations[:PAPER_STANDARDS, :3].T
    assert np.corrcoef(truth, found.profiles.scores)[:3, 3:].max(axis=1).min() > 0.99
    assert (again.dataset_id, again.profiles) == (found.dataset_id, found.profiles)
    assert found.model_dump(mode="json") == get(client, f"/v1/decompositions/{found.id}")


def test_what_is_known_of_each_sample_arrives(assayd, client):
    moment = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    values = np.ma.masked_equal(np.arange(12, dtype=">i2").reshape(2, 2, 3), 4)
    spectra = multiway(
        values,
        {"time": [1, 2], "pH": np.array([7, 8, 9], np.float32)},
        {"time": "s"},
        ids=["x", "x+"],
        concentrations={"a": [np.nan, 2]},
        dilution=np.array([1, 10]),
        group=7,
        spike=[None, {"of": "x", "added": {"a": np.float64(2)}}],
        measured_at=moment,
        metadata={"lot": "L1"},
    )

    back = get(client, f"/v1/datasets/{assayd.store(spectra).id}/spectra")

    first, second = back["samples"]
    assert [(axis["name"], axis["unit"]) for axis in back["axes"]] == [("time", "s"), ("pH", None)]
    assert (first["values"], first["concentrations"]) == ([[0, 1, 2], [3, None, 5]], {})
    assert (second["dilution"], second["group"], second["spike"]["of"]) == (10, "7", "x")
    assert (second["measured_at"], second["metadata"]) == ("2026-03-01T09:30:00Z", {"lot": "L1"})


LABELS = st.sampled_from(
    ["NA", "007", "1e3", "time", "id", "a b", "-x", "role", "x.csv", "added y"]
)


@settings(max_examples=15)
@given(
    labels=st.lists(LABELS, min_size=3, max_size=3, unique=True),
    unit=st.sampled_from(["%", "µg/mL", "mg per kg"]),
    signal=st.sampled_from([None, "reflectance", "absorbance", "counts"]),
    is_eem=st.booleans(),
    known=st.floats(-1e9, 1e9),
)
def test_packed_arrays_are_stored_exactly_as_json_is(client, labels, unit, signal, is_eem, known):
    """The shapes are square and the axes descend, which leaves the most room for a wrong turn."""
    values = np.random.default_rng(0).uniform(5, 90, (3, 3, 3) if is_eem else (3, 3)).T
    values[0, 0] = np.nan
    facts = {
        "ids": labels,
        "group": [labels[1], None, labels[1]],
        "concentrations": {labels[0]: [known, np.nan, 1.234], labels[2]: 0},
        "units": {labels[0]: unit},
        "signal": signal,
    }
    axis = [402.5, 401, 400]
    spectra = (
        eems(values, axis, axis, **facts) if is_eem else one_way(values, axis, "cm-1", **facts)
    )

    with pytest.MonkeyPatch.context() as patch, Client(url_of(client), KEY) as assayd:
        plain = assayd.store(spectra)
        patch.setattr("app.client.sources._PACKED_FROM", 0)
        packed = assayd.store(spectra)

    assert (len(plain.files), len(packed.files)) == (0, 1)
    first, second = (get(client, f"/v1/datasets/{each.id}/spectra") for each in (plain, packed))
    assert first == second


@pytest.mark.parametrize(
    ("facts", "field"),
    [
        ({}, "files"),
        ({"dilution": 2}, "content"),
        ({"blank_subtracted": True}, "content"),
        ({"ids": [" padded", "x"]}, "content"),
        ({"concentrations": {"a [total]": 1}}, "content"),
    ],
)
def test_a_large_set_is_packed_only_where_nothing_would_be_lost(facts, field):
    assert field in dataset_body(one_way(np.ones((2, 60_000)), range(60_000), "index", **facts))


@pytest.mark.parametrize(
    ("values", "facts", "words"),
    [
        (NIR.values.T, {}, r"\(30, 45\), and needs samples × 30"),
        (NIR.values[:2] * np.inf, {}, "infinity"),
        (NIR.values[:2] * 1j, {}, "complex"),
        (NIR.values[:2], {"ids": ["x"]}, "each of 2 samples"),
        (NIR.values[:2], {"ids": ["x", "x"]}, "more than once"),
        (NIR.values[:2], {"concentrations": {"a": [1, 2, 3]}}, "each of 2 samples"),
        (NIR.values[:2], {"concentrations": np.ones((2, 2))}, "by analyte"),
        (NIR.values[:2], {"dilution": [2, np.nan]}, "dilution"),
        (NIR.values[:2], {"dilutoin": 2}, "dilutoin"),
        (NIR.values[:2], {"metadata": {"when": object()}}, "JSON"),
    ],
)
def test_arrays_that_do_not_fit_are_refused_by_name(assayd, values, facts, words):
    with pytest.raises(AssaydError, match=words):
        assayd.preview(one_way(values, AXIS, "nm", **facts))


def test_a_folder_goes_without_its_references_litter_and_earlier_results(assayd, tmp_path):
    for name in ("s10.csv", "s2.csv", ".hidden", "s3.csv.part", "s2.csv.assayd-result.json"):
        (tmp_path / name).write_bytes(scan()[0])
    (tmp_path / "known.csv").write_text('id,"fat, total",b\ns2,1.5,9\ns10,2.5,9\n')
    files = Files(
        [tmp_path, tmp_path / "s2.csv"],
        tmp_path / "known.csv",
        reference_columns=["fat, total"],
        axis=np.array(unknowns()["axis"]),
        blank_subtracted=True,
    )

    seen = assayd.preview(files)

    assert [(s.id, s.concentrations) for s in seen.samples] == [
        ("s2", {"fat, total": 1.5}),
        ("s10", {"fat, total": 2.5}),
    ]
    assert seen.blank_subtracted


def test_namesakes_in_different_folders_are_not_taken_for_replicates(assayd, tmp_path):
    for folder in ("monday", "tuesday"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "s.csv").write_bytes(scan()[0])

    samples = assayd.preview(sorted(tmp_path.glob("*/s.csv"))).samples

    assert [(s.id, s.group) for s in samples] == [("monday/s.csv", None), ("tuesday/s.csv", None)]


def test_options_go_with_files_and_a_failed_job_says_why(assayd, tmp_path):
    (path := tmp_path / "standards.csv").write_bytes(table(standards(), known=True))
    name = str(int(unique("0")[2:], 16))

    fitted = assayd.calibrate(name, str(path), method=PLS, validation={"folds": 4}, reason="true")
    with pytest.raises(JobFailed) as failure:
        assayd.calibrate(name, path, method={"name": "pls", "components": 90})

    assert (fitted.name, fitted.validation.folds, fitted.history[0].reason) == (name, 4, "true")
    assert failure.value.code == "too_many_components"


def test_the_feed_is_followed_from_a_cursor(assayd, client, calibration):
    _, cursor = read_feed(client)
    url, pages = f"/v1/calibrations/{calibration}/predictions", assayd.feed(cursor, poll=0.01)
    assert list(assayd.feed(cursor)) == []

    for _ in range(2):
        run = post(client, url, {"spectra": unknowns()}, 201)
        page = next(pages)
        assert [result.id for result in page.items] == [each["id"] for each in run["results"]]

    assert list(assayd.feed(page.next_cursor)) == []


def test_the_manuals_example_works_as_written(client, monkeypatch):
    page = Path(__file__).resolve().parents[2] / "docs" / "client.md"
    (example,) = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.setenv("ASSAYD_URL", url_of(client))
    monkeypatch.setenv("ASSAYD_KEY", KEY)
    names = {"spectra": NIR.values, "wavelengths": AXIS, "protein": NIR.concentrations[:, 0]}

    exec(example, names)

    found = [result.estimate for result in names["run"].results]
    assert found == pytest.approx(NIR.concentrations[-3:, 0], abs=0.3)
