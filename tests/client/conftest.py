import pytest

from app.client import Client
from tests.client.lab import Relay, key_for, url_of
from tests.harness.calls import fitted, unique
from tests.harness.service import KEY


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    monkeypatch.delenv("ASSAYD_URL", raising=False)
    monkeypatch.delenv("ASSAYD_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="session")
def calibration(client):
    """The name of an approved PLS calibration for `a` and `b`."""
    return fitted(client, {"a": "%", "b": "%"})["name"]


@pytest.fixture
def assayd(client):
    with Client(url_of(client), KEY) as typed:
        yield typed


@pytest.fixture
def relay(client):
    with Relay(url_of(client)) as running:
        yield running


@pytest.fixture
def instrument(client):
    """The name and the key of a new instrument."""
    name = unique("instrument")
    return name, key_for(client, "instrument", name)
