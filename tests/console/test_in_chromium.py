"""The whole path from files to recoveries, in a real browser."""

import csv
import io
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from app.solvers.simulation import PAPER_STANDARDS, swanrf_paper
from tests.console.browsing import ODD_NAME
from tests.harness.calls import listed, unique
from tests.harness.service import KEY, PATIENCE

PAPER = swanrf_paper(0)
STANDARDS, UNKNOWNS = range(PAPER_STANDARDS), range(PAPER_STANDARDS, 12)
ANALYTES = ["色氨酸", "<i>B</i>", "C"]


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium, client):
    """Its `complaints` are errors and warnings, and requests to any other host."""
    with chromium.new_context(base_url=str(client.base_url)) as context:
        page, ours = context.new_page(), (f"{client.base_url}/", "data:")
        page.set_default_timeout(1000 * PATIENCE)
        page.complaints = complaints = []
        page.on("console", lambda m: m.type in ("error", "warning") and complaints.append(m.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda r: r.url.startswith(ours) or complaints.append(r.url))
        yield page


def table(name, rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return {"name": name, "mimeType": "text/csv", "buffer": text.getvalue().encode()}


def eem_file(row):
    lines = np.column_stack([PAPER.emission_nm, PAPER.values[row].T]).tolist()
    return table(f"{row}.csv", [["Em/Ex", *PAPER.excitation_nm.tolist()], *lines])


def references(rows, names):
    known = (
        [f"{row}.csv", names.get(row, f"s{row}"), *PAPER.concentrations[row, :3]] for row in rows
    )
    return table("known.csv", [["file", "sample", *(f"{a} (µg/mL)" for a in ANALYTES)], *known])


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def count_plots(page):
    page.wait_for_load_state()
    widths = page.locator("figure img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert all(widths)
    return len(widths)


def sign_in(page, path):
    page.goto(path)
    page.get_by_label("Your key").fill(KEY)
    press(page, "Sign in")


def test_from_files_to_recoveries(page, client):
    name, heading = unique("plasma"), page.get_by_role("heading", level=1)
    sign_in(page, "/calibrations")
    page.get_by_role("link", name="New calibration").click()
    page.locator("[name=files]").set_input_files([eem_file(row) for row in STANDARDS])
    page.locator("[name=references]").set_input_files(references(STANDARDS, {}))
    press(page, "Read the files")
    expect(heading).to_have_text("7 EEMs")
    expect(page.locator("dl")).to_contain_text("250 to 348 nm, 50 points")
    assert count_plots(page) == 1

    page.get_by_label("Name;").fill(name)
    press(page, "Calibrate")
    expect(heading).to_have_text(f"{name}, version 1 Draft")
    assert count_plots(page) == 5
    page.locator("#approval").get_by_label("Reason").fill("The profiles match")
    press(page, "Approve")
    expect(heading).to_contain_text("Approved")

    form = page.locator("form[action='/predictions']")
    form.locator("[name=files]").set_input_files([eem_file(row) for row in UNKNOWNS])
    form.locator("[name=references]").set_input_files(references(UNKNOWNS, {8: ODD_NAME}))
    form.get_by_role("button", name="Quantify").dblclick()
    expect(heading).to_contain_text("Deliverable")
    page.wait_for_selector("#results")
    assert count_plots(page) == 5

    rows = [
        row.split("\t") for row in page.locator("#results tbody tr:not(.why)").all_inner_texts()
    ]
    assert len(listed(client, "predictions", calibration=name)) == 1
    assert {row[1] for row in rows} == set(ANALYTES)
    assert [float(row[6].strip("%\xa0")) for row in rows] == pytest.approx([100] * 15, abs=6)
    assert listed(client, "results", calibration=name)[-4]["sample_id"] in {
        row[0].strip() for row in rows
    }
    page.get_by_label("Sample", exact=True).select_option(index=2)
    page.wait_for_url("**sample=*")
    page.locator("#sample a").click()
    expect(page.locator("svg text", has_text="試料")).to_have_text(ODD_NAME)
    assert page.complaints == []


def test_a_refused_upload_keeps_its_files_for_a_second_try(page):
    sign_in(page, "/datasets/new")
    page.locator("[name=files]").set_input_files(
        table("bare.csv", PAPER.values[0, :6, :5].tolist())
    )
    press(page, "Read the files")
    expect(page.get_by_role("alert")).to_contain_text("bare.csv")

    page.get_by_text("If the files leave something open").click()
    page.get_by_label("Excitation (nm)").fill("250:300:10")
    page.get_by_label("Emission (nm)").fill("400:440:10")
    press(page, "Read the files")

    expect(page.get_by_role("heading", level=1)).to_have_text("1 EEM")


def test_the_api_reference_needs_no_other_host(page):
    page.goto("/docs")

    page.wait_for_selector("[data-path='/v1/methods']")
    assert page.complaints == []
