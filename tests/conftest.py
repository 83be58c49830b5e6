"""Fixtures that every test may use. The service is always a real process."""

import pytest
from hypothesis import HealthCheck, settings

from tests.harness import databases
from tests.harness.service import Service

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    """An httpx client with a key, on a service with SQLite that the whole session shares."""
    with Service(tmp_path_factory.mktemp("service")).serve(workers=2) as process:
        yield process.client


@pytest.fixture(scope="session", params=databases.NAMES)
def database(request):
    return request.param


@pytest.fixture(scope="session")
def api(request, database, tmp_path_factory):
    """As `client`, once for each database."""
    if database == "sqlite":
        yield request.getfixturevalue("client")
        return
    with (
        databases.fresh(database) as url,
        Service(tmp_path_factory.mktemp("service"), url).serve(workers=2) as process,
    ):
        yield process.client


@pytest.fixture
def service(database, tmp_path):
    """An empty installation on each database, for tests that start and stop processes."""
    with databases.fresh(database) as url, Service(tmp_path, url) as installation:
        yield installation
