"""A real service on loopback for the benchmarks that go through HTTP."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from http.client import HTTPConnection
from pathlib import Path

from tests.harness.postgres import Server, own_server
from tests.harness.service import KEY, Process, Service

DATABASES = "SQLite", "PostgreSQL"


@contextmanager
def serving(workers: int = 1, **variables: object) -> Iterator[Process]:
    with installation("SQLite") as (service, _):
        yield service.serve(workers, **variables)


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


class Wire:
    """A kept-alive connection that costs little itself, as httpx takes a millisecond a call."""

    def __init__(self, server: Process) -> None:
        url = server.client.base_url
        self._connection = HTTPConnection(url.host, url.port)
        self._headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}

    def seconds(self, path: str, content: bytes | None = None, **headers: str) -> float:
        """Of a POST, or of a GET where there is no content."""
        start = time.perf_counter()
        self._connection.request(
            "POST" if content else "GET", path, content, self._headers | headers
        )
        answer = (response := self._connection.getresponse()).read()
        assert response.status in (200, 201), answer[:500]
        return time.perf_counter() - start

    def median(self, path: str, content: bytes | None = None, *, repeats: int) -> float:
        return statistics.median(self.seconds(path, content) for _ in range(repeats))


@contextmanager
def installation(database: str) -> Iterator[tuple[Service, Server | None]]:
    with (
        own_server() if database == "PostgreSQL" else nullcontext() as server,
        tempfile.TemporaryDirectory() as folder,
        Service(Path(folder), server and server.url) as service,
    ):
        yield service, server
