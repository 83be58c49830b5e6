"""The guard is tested on its own, with a mock resolver and transport, so nothing is contacted."""

import socket

import httpx
import pytest

from app.lims import webhooks
from app.lims.addresses import is_refused


@pytest.mark.parametrize(
    "address", ["169.254.7.7", "fe80::7", "::ffff:169.254.7.7", "0.0.0.0", "224.0.0.7"]
)
def test_link_local_and_special_addresses_are_refused(address):
    assert is_refused(address)


@pytest.mark.parametrize("address", ["127.0.0.1", "10.1.2.3", "192.0.2.7", "fd12::7"])
def test_a_lab_s_own_network_is_allowed(address):
    assert not is_refused(address)


@pytest.mark.parametrize(
    ("resolved", "contacted"), [(["192.0.2.7"], ["192.0.2.7"]), (["192.0.2.7", "169.254.7.7"], [])]
)
def test_a_message_goes_only_to_an_address_that_was_checked(monkeypatch, resolved, contacted):
    requests = []

    def answer(_transport, request):
        requests.append(request)
        return httpx.Response(204)

    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (a, 0)) for a in resolved]
    )
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)

    sent = webhooks.post("https://lims.invalid:8443/hook", webhooks.new_secret(), "msg_1", b"{}")

    assert (sent.succeeded, [request.url.host for request in requests]) == (
        bool(contacted),
        contacted,
    )
    for request in requests:
        assert (request.headers["host"], request.extensions["sni_hostname"]) == (
            "lims.invalid:8443",
            "lims.invalid",
        )
