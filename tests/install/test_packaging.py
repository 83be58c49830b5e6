"""The package, installed outside the checkout. Only its dependencies are borrowed from here."""

import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from tests.harness.calls import standards, unknowns
from tests.harness.service import Service
from tests.support.payloads import calibrate, predict

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(kind, source, folder):
    run(sys.executable, "-m", "build", "--no-isolation", kind, "--outdir", folder, folder=source)
    return next(folder.iterdir())


def wheel(source):
    return build("--wheel", source, source.parent / "wheel")


def git_url(source):
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Source"]):
        run("git", *command, folder=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_runs_the_main_job(tmp_path, package):
    with tarfile.open(build("--sdist", CHECKOUT, tmp_path / "sdist")) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    target = package(next((tmp_path / "source").iterdir()))
    venv.create(home := tmp_path / "environment")
    (site,) = home.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python, options = home / "bin" / "python", ("--no-deps", "--no-build-isolation", "--no-index")
    run(python, "-m", "pip", "install", "--ignore-installed", *options, target, folder=tmp_path)
    imported = run(python, "-c", "import app; print(app.__file__)", folder=tmp_path)
    assert Path(imported).is_relative_to(site)
    # A user's own package of the same name must not be taken for ours.
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "__init__.py").write_text("raise SystemExit('the wrong app')")

    with Service(tmp_path, command=home / "bin" / "assayd") as service:
        client = service.serve().client
        prediction = predict(client, calibrate(client, standards()), unknowns(10))

    recoveries = [summary["mean_recovery_percent"] for summary in prediction["summary"]]
    assert recoveries == pytest.approx([100, 100], abs=10)
