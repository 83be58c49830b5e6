import pytest

from tests.console.browsing import signed_in


@pytest.fixture(scope="session")
def console(client):
    """The administrator's browser, on the service of `client`."""
    with signed_in(client.base_url) as browser:
        yield browser
