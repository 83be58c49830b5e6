"""The `assayd` command as an operator meets it."""

import json
import re
import signal
import socket
import subprocess

import pytest

from tests.console.browsing import signed_in
from tests.harness.calls import get, refused, unknowns
from tests.harness.service import Service, environment
from tests.support.payloads import created


@pytest.fixture
def installation(tmp_path):
    with Service(tmp_path) as service:
        yield service


def test_the_first_key_is_shown_once_stored_hashed_and_replaceable(installation):
    def start(**variables):
        return installation.start("serve", ASSAYD_PORT=0, ASSAYD_WORKERS=0, **variables)

    first = start(ASSAYD_ADMIN_KEY=None)
    key = first.expect(r"once: (\S+)\n")[1]
    dataset = created(first.connect(key).client.post("/v1/datasets", json=unknowns()))
    assert first.stop(signal.SIGINT) == 0
    files = list((installation.folder / "assayd-data").glob("assayd.db*"))
    assert files
    assert not any(key.encode() in path.read_bytes() for path in files)

    second = start(ASSAYD_ADMIN_KEY=None).connect(key)
    assert get(second.client, f"/v1/datasets/{dataset['id']}") == dataset
    assert "key" not in second.output

    third = start(ASSAYD_ADMIN_KEY="another", ASSAYD_MAX_BODY_BYTES=100).connect("another")
    old = third.client.get("/v1/datasets", headers={"Authorization": f"Bearer {key}"})
    refused(old, 401, "invalid_key")
    too_large = third.client.post("/v1/datasets", json=unknowns())
    assert "100 bytes" in refused(too_large, 413, "body_too_large")


def test_processes_that_start_together_share_an_empty_database(service):
    starting = [service.start("serve", "--port", 0, "--workers", 0) for _ in range(2)]
    one, other = (process.connect().client for process in starting)

    dataset = created(one.post("/v1/datasets", json=unknowns()))

    assert get(other, f"/v1/datasets/{dataset['id']}") == dataset


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"ASSAYD_WORKERS": "-1"}, "workers"),
        ({"ASSAYD_ADMIN_KEY": "hunter2\n"}, "line breaks"),
        ({"ASSAYD_DATABASE_URL": "mysql://me:hunter2@/lab"}, "postgresql://"),
        ({"ASSAYD_DATABASE_URL": "postgresql://me:hunter2@/lab?host={folder}"}, "Cannot use"),
    ],
)
def test_a_bad_setting_is_explained_without_the_password(installation, variables, words):
    filled = {name: value.format(folder=installation.folder) for name, value in variables.items()}
    process = installation.start("serve", "--port", 0, **filled)

    assert process.popen.wait() == 1
    assert words in process.output
    assert "hunter2" not in process.output
    assert "Traceback" not in process.output


def test_a_busy_port_is_explained(installation):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        process = installation.start("demo", ASSAYD_PORT=busy.getsockname()[1])
        assert process.popen.wait() == 1

    assert "--port" in process.output
    assert "Traceback" not in process.output


def test_the_demo_shows_recoveries_and_commands_that_work(installation):
    process = installation.start("demo", "--port", 0, ASSAYD_DATABASE_URL="not for the demo")
    key, url = process.expect(r"the key (\S+)\nThe console is at (\S+)\n\Z").groups()

    assert process.output.count("Simulated") == 3
    means = [float(mean) for mean in re.findall(r"mean recovery ([\d.]+) %", process.output)]
    assert means == pytest.approx([100] * 9, abs=10)
    with signed_in(url, key) as browser:
        names = re.findall(r">(demo-\w+)<", browser.get("/calibrations").text)
    assert names == ["demo-reaction", "demo-nir", "demo-eem"]
    prediction, search = (
        json.loads(subprocess.check_output(line, shell=True, env=environment(no_proxy="*")))
        for line in re.findall(r"^ +(curl .*)$", process.output, re.MULTILINE)
    )
    assert len(prediction["results"]) == 15
    assert len(search["items"]) == 9
    assert process.stop(signal.SIGINT) == 0
    assert not (installation.folder / "assayd-data").exists()
