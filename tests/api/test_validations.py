import numpy as np
import pytest

from app.solvers.simulation import PAPER_STANDARDS, swanrf_paper
from tests.harness.calls import get, listed, refused, unique
from tests.support.instruments import STANDARDS, TEST, Lab
from tests.support.payloads import (
    calibrate,
    codes,
    column,
    created,
    eems,
    post_validation,
    predict,
    validate,
)

LAB = Lab()
ROWS = TEST[:40]
TRUTH = LAB.references[ROWS]


def draft_on(client):
    return calibrate(client, LAB.measure(STANDARDS), method={"name": "pls"}, approve=False)


@pytest.fixture(scope="module")
def draft(client):
    return draft_on(client)


def test_a_validation_is_stored_listed_and_made_once_without_results(api):
    draft = draft_on(api)
    dataset = created(api.post("/v1/datasets", json=LAB.measure(ROWS)))
    url, key = f"/v1/calibrations/{draft['id']}/validations", {"Idempotency-Key": unique()}

    first, again = (
        created(api.post(url, json={"dataset_id": dataset["id"]}, headers=key)) for _ in range(2)
    )

    assert first == again == get(api, f"/v1/validations/{first['id']}")
    assert (first["calibration"]["id"], first["calibration_state"]) == (draft["id"], "draft")
    assert len(first.pop("samples")) == 80
    assert listed(api, "validations", calibration=draft["name"]) == [first]
    assert get(api, f"/v1/jobs/{first['job_id']}")["kind"] == "validation"
    assert listed(api, "results", calibration=draft["id"]) == []


def test_the_figures_are_those_of_a_prediction(client, draft):
    found = validate(client, draft, LAB.measure(ROWS))
    prediction = predict(client, draft, LAB.measure(ROWS))

    truth, predicted = TRUTH[:, 0], column(prediction, "estimate", "a")
    errors, (low, high) = predicted - truth, column(prediction, "interval", "a").T
    slope, intercept = np.polyfit(predicted, truth, 1)
    rmsep = np.sqrt(np.mean(errors**2))
    expected = {
        "n": 40,
        "bias": errors.mean(),
        "sep": errors.std(ddof=1),
        "rmsep": rmsep,
        "r_prediction": np.corrcoef(predicted, truth)[0, 1],
        "r_squared": 1 - np.sum(errors**2) / np.sum((truth - truth.mean()) ** 2),
        "slope": slope,
        "intercept": intercept,
        "rpd": truth.std(ddof=1) / errors.std(ddof=1),
        "rpiq": (np.percentile(truth, 75) - np.percentile(truth, 25)) / rmsep,
        "coverage_percent": 100 * np.mean((low <= truth) & (truth <= high)),
    }
    assert {name: found["analytes"][0][name] for name in expected} == pytest.approx(expected)
    assert (found["passed"], found["reasons"]) == (True, [])


@pytest.mark.parametrize(
    ("spoil", "reasons"),
    [
        (lambda y: y - 0.5, {"significant_bias", "low_coverage"}),
        (lambda y: y + 0.15 * (y - y.mean()), {"significant_slope"}),
        (lambda y: y + 0.4 * (-1) ** np.arange(len(y)), {"high_sep", "low_coverage"}),
    ],
)
def test_a_fault_fails_its_analyte_by_name(client, draft, spoil, reasons):
    known = np.column_stack([spoil(TRUTH[:, 0]), TRUTH[:, 1]])
    found = validate(client, draft, LAB.measure(ROWS, known=known))
    assert [each["passed"] for each in (found, *found["analytes"])] == [False, False, True]
    assert codes(found["reasons"]) >= reasons


def test_a_bias_that_is_significant_but_small_only_warns(client, draft):
    estimates = column(predict(client, draft, LAB.measure(ROWS)), "estimate").reshape(-1, 2)
    known = estimates - 0.02 + 0.01 * (-1) ** np.arange(40)[:, None]
    found = validate(client, draft, LAB.measure(ROWS, known=known))
    assert (found["passed"], codes(found["warnings"])) == (True, {"significant_bias"})


def test_swapped_references_are_named(client, draft):
    known, swapped = TRUTH.copy(), sorted([TRUTH[:, 0].argmin(), TRUTH[:, 0].argmax()])
    known[swapped, 0] = known[swapped[::-1], 0]
    found = validate(client, draft, LAB.measure(ROWS, known=known))
    suspects = [analyte["suspect_references"] for analyte in found["analytes"]]
    assert suspects == [[f"s{ROWS[row]}" for row in swapped], []]


@pytest.mark.parametrize("disguise", [{"id": [f"x{row}" for row in STANDARDS]}, {"gain": 1.0001}])
def test_the_standards_cannot_pass_when_renamed_or_measured_again(client, draft, disguise):
    found = validate(client, draft, LAB.measure(STANDARDS, **disguise))
    assert "not_independent" in codes(found["warnings"])
    assert codes(found["reasons"]) == {"too_many_standards"}


def test_other_samples_under_the_standards_ids_are_independent(client, draft):
    found = validate(client, draft, LAB.measure(ROWS, id=[f"s{row}" for row in range(40)]))
    assert all(sample["independent"] for sample in found["samples"])


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_handful_of_samples_cannot_pass(client, draft, count):
    found = validate(client, draft, LAB.measure(ROWS[:count]))
    assert "too_few_samples" in codes(found["reasons"])
    assert "few_samples" in codes(found["warnings"])
    assert (found["analytes"][0]["slope"] is None) == (count < 3)


@pytest.mark.parametrize(
    ("rows", "group", "enough"),
    [(np.repeat(ROWS[:3], 10), None, False), (ROWS[:30], "batch", True)],
)
def test_replicates_count_once_and_a_batch_in_full(client, draft, rows, group, enough):
    spectra = LAB.measure(rows, id=[f"r{at}" for at in range(30)], group=[group] * 30)
    found = validate(client, draft, spectra)
    assert ("too_few_samples" not in codes(found["reasons"])) == enough


def test_rejected_samples_fail_it_and_give_no_figures(client, draft):
    found = validate(client, draft, LAB.measure(ROWS, ripple=0.05))
    first = found["analytes"][0]
    assert (first["n"], first["rejected"], first["rmsep"]) == (0, 40, None)
    assert "too_many_rejected" in codes(found["reasons"])


def test_figures_and_the_claim_refer_to_the_undiluted_sample(client, draft):
    plain = validate(client, draft, LAB.measure(ROWS))["analytes"][0]
    diluted = validate(client, draft, LAB.measure(ROWS, known=10 * TRUTH, dilution=[10] * 40))
    assert diluted["analytes"][0]["sep"] == pytest.approx(10 * plain["sep"])
    assert diluted["analytes"][0]["sep_test"] == pytest.approx(plain["sep_test"])


def test_an_analyte_without_references_is_not_validated(client, draft):
    found = validate(client, draft, LAB.measure(ROWS, known=TRUTH * [1, np.nan]))
    assert [analyte["analyte"] for analyte in found["analytes"]] == ["a"]
    assert "not_validated" in codes(found["warnings"])
    response = post_validation(client, draft, LAB.measure(ROWS, known=None))
    assert "'a', 'b'" in refused(response, 422, "no_references")


def test_a_second_order_calibration_is_validated_beside_an_interferent(client):
    data = swanrf_paper(seed=0)

    def part(rows, prefix):
        known, axes = data.concentrations[rows, :3], (data.excitation_nm, data.emission_nm)
        return eems(*axes, data.values[rows], known, "xyz", prefix=prefix)

    method = {"name": "parafac", "components": 3}
    calibration = calibrate(client, part(slice(PAPER_STANDARDS), "s"), method=method)
    found = validate(client, calibration, part(slice(PAPER_STANDARDS, None), "u"))
    assert all(each["n"] == 5 and each["rmsep"] < 0.01 for each in found["analytes"])
    assert not codes(found["reasons"]) & {"high_sep", "low_coverage", "too_many_standards"}
