"""A real service on loopback for the benchmarks that go through HTTP."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.harness.service import Process, Service


@contextmanager
def serving(workers: int = 1) -> Iterator[Process]:
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service:
        yield service.serve(workers=workers)


def timed_post(server: Process, path: str, body: dict) -> tuple[float, dict]:
    """Seconds on the clock from sending to the whole answer, and the answer."""
    content = json.dumps(body).encode()
    start = time.perf_counter()
    response = server.client.post(path, content=content, params={"wait": 600}, timeout=700)
    seconds = time.perf_counter() - start
    assert response.status_code == 201, response.text[:500]
    return seconds, response.json()


def worker_peak(server: Process) -> int:
    """The most bytes that any worker has ever had resident. Linux only."""
    lines = (
        line
        for child in server.children()
        for line in Path(f"/proc/{child.pid}/status").read_text().splitlines()
    )
    return max(1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM"))
