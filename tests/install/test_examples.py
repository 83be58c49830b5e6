"""The worked examples, each run as it is written."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.harness.calls import listed
from tests.harness.service import COMMAND, KEY, environment, eventually

CHECKOUT = Path(__file__).resolve().parents[2]
PAGE, README = (
    (CHECKOUT / name).read_text(encoding="utf-8") for name in ("docs/examples.md", "README.md")
)
SET_UP, FLOUR, PLASMA, REACTION = PAGE.split("\n## ")


def blocks(section, language):
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def follow(section, client, folder):
    return run("".join(blocks(SET_UP + section, "sh")), client, folder)


def run(script, client, folder):
    """The folder that the commands worked in, and what they printed."""
    path = f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"
    variables = environment(ASSAYD_URL=client.base_url, ASSAYD_KEY=KEY, PATH=path, no_proxy="*")
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "examples", done.stdout


def test_at_line_nir(client, tmp_path):
    folder, _ = follow(FLOUR, client, tmp_path)

    assert json.loads((folder / "validation.json").read_text())["passed"]
    (file,) = eventually(lambda: list(folder.glob("inbox/*.csv")))
    (heading, row), (shown_heading, shown) = (
        text.split() for text in (file.read_text(), *blocks(FLOUR, "text"))
    )
    assert heading == shown_heading
    found, expected = ([float(cell) for cell in line.split(",")[1:3]] for line in (row, shown))
    assert found == pytest.approx(expected, abs=0.05)


def test_plasma_assay(client, tmp_path):
    folder, _ = follow(PLASMA, client, tmp_path)

    assert (folder / "plasma" / "run.csv").read_text() == blocks(PLASMA, "text")[0]
    drug = {
        r["sample_id"]: r for r in listed(client, "results", calibration="plasma", analyte="drug")
    }
    assert drug["blank-plasma"]["qualifier"] == "<LOD"
    assert drug["P-102"]["concentration"] == pytest.approx(820, rel=0.01)
    for control in ("qc-low", "qc-high", "P-101-spiked"):
        assert drug[control]["recovery"]["percent"] == pytest.approx(100, abs=3)
    assert listed(client, "predictions", calibration="plasma")[0]["qc"]["passed"]


def test_reaction(client, tmp_path):
    folder, printed = follow(REACTION, client, tmp_path)

    early, _, late = (
        json.loads(f.read_text())["results"] for f in sorted(folder.glob("reaction/live/*.json"))
    )
    assert early[0]["concentration"] == pytest.approx(0.2466, abs=0.005)  # exp(-0.7 * 2)
    assert {(r["verdict"], r["reasons"][0]["code"]) for r in late} == {("rejected", "new_species")}
    assert "Something was rejected" in printed


def test_the_readme_s_request_gives_its_answer(client, tmp_path):
    _, printed = run(blocks(README, "sh")[-1], client, tmp_path)

    (shown,) = json.loads(*blocks(README, "json"))["results"]
    found = json.loads(printed.splitlines()[-1])["results"][0]
    for field, value in shown.items():
        assert found[field] == pytest.approx(value, abs=0.005), field


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")):
        for file, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
