"""Plots as API resources, and the process that draws them."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

from app.console.wording import address
from app.plots import catalogue
from app.solvers.reaction_simulation import elution, reaction
from app.solvers.simulation import swanrf_paper
from tests.console.browsing import ODD_NAME, texts_in
from tests.harness.calls import (
    fitted,
    get,
    post,
    refused,
    standards,
    unknowns,
    with_samples,
)
from tests.support.arrays import LAYOUTS, array_assay
from tests.support.payloads import calibrate, created, decompose, eems, predict, validate
from tests.support.reactions import kinetic, runs, timed_spectra

PAPER = swanrf_paper(0)


def paper(rows):
    values, known = PAPER.values[rows, ::3, ::2], PAPER.concentrations[rows, :3]
    return eems(PAPER.excitation_nm[::3], PAPER.emission_nm[::2], values, known, "ABC")


def plots_url(resource):
    return f"/v1{address(resource['id'])}/plots"


def drawn(client, resource, *names):
    """What each plot says, by name. The names must be all that it has; `-name` is not drawn."""
    entries = get(client, plots_url(resource))["items"]
    first = {entry["name"]: entry for entry in reversed(entries)}
    assert set(first) == {name.lstrip("-") for name in names}
    return {name: words(client, first[name]["url"]) for name in names if name[0] != "-"}


def words(client, url, **params):
    response = client.get(url, params=params or None)
    assert response.headers["content-type"] == "image/svg+xml", response.text
    return texts_in(response.content)


def test_an_nir_calibration_its_run_and_its_validation(client):
    calibration = fitted(client, units={"a": "g/L"})
    spike = {"spike": {"of": ODD_NAME, "added": {"a": 1}}}
    run = predict(client, calibration, with_samples(unknowns(6), {"id": ODD_NAME}, spike))
    late = {"samples": [{"id": ODD_NAME, "concentrations": {"a": 99}}]}
    post(client, f"/v1/calibrations/{calibration['id']}/references", late)
    of_both = "spectra", "predicted", "distances"

    model = drawn(
        client, calibration, *of_both, "error", "coefficients", "preprocessed", "control_chart"
    )
    found = drawn(client, run, "-spectra", *of_both[1:], "concentrations", "recoveries", "ellipse")
    tested = drawn(client, validate(client, calibration, unknowns(8)), "predicted")

    assert {"Wavelength (nm)", "a (g/L)"} <= set(model["preprocessed"])
    assert {"RMSECV (g/L)", "Chosen: 10"} <= set(model["error"])
    assert {ODD_NAME, "Signal", "Action limit"} <= set(model["control_chart"])
    assert {ODD_NAME, "QC window, 80 to 120 %", "Spike window, 70 to 130 %"} <= set(
        found["recoveries"]
    )
    assert "Reference a (g/L)" in tested["predicted"]


def test_a_selection_is_shaded_and_gets_an_error_curve(client):
    method = {"name": "bagging_pls", "members": 5, "selection": {"name": "cars", "runs": 5}}
    calibration = calibrate(client, standards(analytes="a"), method=method)
    names = "error", "coefficients", "-preprocessed", "-spectra", "-predicted", "-distances"

    said = drawn(client, calibration, *names)

    assert "Selected wavelengths" in said["coefficients"]
    assert "Reported RMSECV" in said["error"]


def test_eems_go_from_raw_to_residual(client):
    calibration = calibrate(client, paper(slice(7)))
    run = predict(client, calibration, with_samples(paper(slice(7, 9)), {"id": ODD_NAME}))
    names = "profiles", "scores", "residuals", "landscapes", "-predicted"

    said = drawn(client, calibration, *names)

    assert {"A", "B", "C", "Excitation (nm)", "Emission (nm)"} <= set(said["profiles"])
    assert {"Raw", "Corrected", "Fitted", "Residual"} <= set(said["landscapes"])
    assert "Chosen" in words(client, f"{plots_url(decompose(client, paper(slice(7))))}/scan")
    url = f"{plots_url(run)}/landscapes"
    assert {ODD_NAME, "Remainder"} <= set(words(client, url, sample=ODD_NAME))
    assert "'nobody'" in refused(
        client.get(url, params={"sample": "nobody"}), 422, "unknown_sample"
    )


def test_an_eem_regression_has_a_map_of_coefficients(client):
    calibration = calibrate(client, paper(slice(7)), method={"name": "blls"})
    said = drawn(
        client, calibration, "coefficients", "-landscapes", "-predicted", "-profiles", "-scores"
    )
    assert {"Coefficient", "Emission (nm)"} <= set(said["coefficients"])


def test_an_array_shows_every_axis_and_one_plane(client):
    spectra = array_assay(0, LAYOUTS["EEMs over pH"]).standards()
    found = decompose(client, spectra, method={"name": "tucker", "components": 1}, scatter="none")

    said = drawn(client, found, "profiles", "landscapes", "-scores", "-residuals")

    assert "pH" in said["profiles"]
    assert any(", pH " in text for text in said["landscapes"])


def test_a_reaction_and_evolving_factors(client):
    method = kinetic(initial={"A": 1})
    resolved = decompose(client, timed_spectra(reaction(0, channels=40)), method=method)
    two_runs = runs(*[elution(0, count=30, channels=30)] * 2)
    explored = decompose(client, two_runs, method={"name": "efa"})
    shared = "scores", "profiles", "singular_values", "residuals", "spectra"

    said = drawn(client, resolved, *shared)
    evolving = drawn(client, explored, "efa", "scores", *(f"-{name}" for name in shared[1:]))

    assert {"A", "B", "C", "Time (min)", "Concentration"} <= set(said["scores"])
    assert "3 species" in said["singular_values"]
    assert {"Forward", "Backward", "run0", "run1"} <= set(evolving["efa"])
    assert "Concentration" not in evolving["scores"]


def test_every_drawing_is_found_under_its_name():
    for plot in (each for each in vars(catalogue).values() if isinstance(each, catalogue.Plot)):
        assert callable(resolve_name(f"app.plots.drawings.{plot.drawing}"))


@pytest.mark.parametrize("values", [0.0, 1e50, np.nan])
def test_a_blank_huge_or_missing_sample_is_still_drawn(client, values):
    cube = np.stack([np.full((2, 3), values), np.ones((2, 3))])
    spectra = with_samples(eems([250, 260], [300, 310, 320], cube), {"id": "_\uffff"})
    dataset = created(client.post("/v1/datasets", json=spectra))
    assert "_\ufffd" in words(client, f"{plots_url(dataset)}/landscapes", sample="_\uffff")


def test_a_run_of_rejected_samples_is_drawn_as_such(client):
    run = predict(client, fitted(client), with_samples(unknowns(1), {"values": [None] * 29 + [1]}))
    said = drawn(client, run, "concentrations", "distances", "spectra")
    assert "Every result was rejected." in said["concentrations"]


def test_a_plot_that_does_not_apply_is_refused_with_those_that_do(api):
    url = plots_url(fitted(api))
    assert "coefficients" in refused(api.get(f"{url}/efa"), 404, "plot_not_found")
    assert url in refused(api.get(f"{url}/error?analyte=z"), 404, "plot_not_found")
    refused(api.get(f"{url}/error?sample=s0"), 404, "plot_not_found")


@pytest.mark.parametrize("database", ["sqlite"])
def test_drawing_has_a_process_that_nothing_else_waits_for(service):
    server = service.serve()
    client, before = server.client, set(server.children())
    calibration = fitted(client)
    url = f"{plots_url(calibration)}/spectra"
    first = client.get(url).content
    (painter,) = set(server.children()) - before
    assert "matplotlib" in Path(f"/proc/{painter.pid}/maps").read_text()
    assert "matplotlib" not in Path(f"/proc/{server.popen.pid}/maps").read_text()

    painter.suspend()
    with ThreadPoolExecutor(60) as threads:  # more than the service has
        stuck = [threads.submit(client.get, f"{plots_url(calibration)}/error") for _ in range(60)]
        try:
            for _ in range(10):
                assert predict(client, calibration, unknowns())["results"]
            assert not any(each.done() for each in stuck)
        finally:
            painter.kill()

    *others, interrupted = sorted(each.result().status_code for each in stuck)
    assert set(others) == {200}
    assert interrupted in (200, 503)
    assert client.get(url).content == first
    (successor,) = set(server.children()) - before
    assert server.stop() == 0
    assert not successor.is_running()
