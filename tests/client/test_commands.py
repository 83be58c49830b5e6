"""The commands that call a service. Starting a process for each would take a second."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from app.cli.main import main
from app.version import VERSION
from tests.client.lab import problem, scan, url_of
from tests.harness.calls import fitted, standards, unique, unknowns, with_samples
from tests.harness.service import COMMAND, KEY, environment
from tests.support.payloads import table


@pytest.fixture
def run(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.set_threshold", lambda _count: None)
    (tmp_path / "standards.csv").write_bytes(table(standards(), known=True))
    (tmp_path / "good.csv").write_bytes(scan()[0])
    (tmp_path / "odd.csv").write_bytes(scan(gain=-40)[0])

    def invoke(*words, status=0):
        variables = {"ASSAYD_URL": url_of(client), "ASSAYD_KEY": KEY}
        done = CliRunner().invoke(main, words, env=variables, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return invoke


def rows(output, sample):
    return [line for line in output.splitlines() if line.startswith(f"{sample} ")]


def test_calibrate_review_approve_and_predict(run):
    name = unique()
    fit = run("calibrate", "standards.csv", "-n", name, "-m", "pls", "--components", "10").stdout
    draft = fit.split()[-1]
    trial = run("predict", "good.csv", "-c", draft).stdout
    assert "--version" in run("calibrations", "approve", name, status=2).stderr
    run("calibrations", "approve", name, "--version", "1", "--reason", "Fine.")
    (listed,) = json.loads(run("calibrations", "list", name, "--json").stdout)["items"]
    results = json.loads(run("predict", "good.csv", "-c", name, "--json").stdout)["results"]

    assert f"{name}, version 1, draft" in fit
    assert [row.split()[-1] for row in rows(trial, "good")] == ["DRAFT", "DRAFT"]
    assert (listed["id"], listed["state"]) == (draft, "approved")
    assert "approved" in rows(run("calibrations").stdout, name)[0]
    assert results[0]["concentration"] == pytest.approx(scan()[1], abs=0.3)


def test_a_rejected_result_shows_no_number(run, calibration):
    shown = run("predict", "good.csv", "odd.csv", "-c", calibration, status=3).stdout

    assert [row.split()[-1] for row in rows(shown, "good")] == ["ok", "ok"]
    assert [row.split()[2:7] for row in rows(shown, "odd")] == 2 * [
        ["-", "%", "-", "-", "REJECTED:"]
    ]
    assert "REJECTED: 2 of 4" in shown


def test_every_result_of_a_held_run_says_so(run, calibration, tmp_path):
    (tmp_path / "run.csv").write_bytes(table(unknowns()))
    (tmp_path / "known.csv").write_text("id,role,a (%)\ns0,qc,50\ns1,sample,\n")

    shown = run("predict", "run.csv", "-r", "known.csv", "-c", calibration, status=3).stdout

    assert ["HELD" in row for row in rows(shown, "s1")] == [True, True]
    assert "QC failed for s0" in shown


def test_users_text_is_shown_and_not_acted_on(run, client, tmp_path):
    text = "[red]x[/b]\x9b2J\u202e:smile:" + "y" * 100
    name = fitted(client, name=unique(text.replace("/", "")))["name"]
    (tmp_path / "run.csv").write_bytes(table(with_samples(unknowns(1), {"id": text})))

    shown = run("predict", "run.csv", "-c", name).output
    others = run("calibrations", "list", name), run("preview", "\x1b[2J.csv", status=1)
    as_json = run("predict", "run.csv", "-c", name, "--json").stdout

    assert len(rows(shown, ascii(text)[1:-1])) == 2
    assert "\\x1b[2J.csv" in others[1].stderr
    for output in (shown, as_json, *(each.output for each in others)):
        assert output.replace("\n", "").isprintable()
    assert json.loads(as_json)["results"][0]["sample_id"] == text


def test_preview_and_decompose(run):
    seen = run("preview", "standards.csv", "-F", "reference_columns=b").stdout
    found = run("decompose", "standards.csv", "-m", "pca", "--components", "2").stdout

    assert "Samples: 40." in seen
    assert rows(seen, "Sample")[0].split()[-2:] == ["Dilution", "b"]
    assert "pca, 2 components" in found
    assert len(rows(found, "s0")[0].split()) == 3


def test_exit_codes_tell_the_causes_apart(run, relay, calibration):
    predict = "predict", "good.csv", "-c", calibration
    relay.rule = lambda *_: problem(503, "database_unavailable")

    missing = run("predict", "good.csv", "-c", "nothing", "--json", status=1)
    run(*predict, "-F", "no-value", status=2)
    run("calibrate", "good.csv", "-n", "x", "-m", "{oops", status=2)
    run(*predict, "--url", relay.url, "--patience", "0", status=4)
    run(*predict, "--key", "wrong", status=5)

    assert json.loads(missing.stdout)["code"] == "calibration_not_found"


def test_an_instrument_predicts_on_a_console_without_unicode(
    client, calibration, instrument, tmp_path
):
    (path := tmp_path / "試料.csv").write_bytes(scan()[0])
    variables = {"ASSAYD_KEY": instrument[1], "PYTHONIOENCODING": "cp1252"}

    done = subprocess.run(
        [COMMAND, "predict", path, "-c", calibration, "--url", url_of(client)],
        env=environment(**variables),
        capture_output=True,
    )

    assert (done.returncode, done.stderr) == (0, b"")
    assert len(rows(done.stdout.decode("cp1252"), "\\u8a66\\u6599")) == 2


def test_help_imports_nothing_heavy():
    script = "import sys, app.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "httpx", "rich.console", "psutil"} & set(loaded)


def test_predict_imports_no_schemas():
    script = "import sys, app.cli.main, app.cli.results_view; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "app.client.files" in loaded
    assert not {"numpy", "pydantic"} & loaded


def test_the_release_is_shown(run):
    assert run("--version").stdout == f"assayd {VERSION}\n"
