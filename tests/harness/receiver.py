"""A LIMS on loopback, which verifies each webhook with the `standardwebhooks` library."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from tests.harness.calls import post, unique


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://localhost:{self.server_port}/hook"
        self.destination = None
        self.answer = lambda: (204, {})
        self.calls = []
        """The path and the webhook-id of each."""
        self.messages = {}
        """Those that were accepted, by webhook-id."""

    def handle_error(self, _request, _address):
        """A sender may be killed at any moment. A bad signature shows as a missing message."""

    def results(self):
        return [
            each for message in list(self.messages.values()) for each in message["data"]["results"]
        ]

    def register(self, client, events=None, **settings):
        target = {"kind": "webhook", "url": self.url} | ({"events": events} if events else {})
        self.settings = {"name": unique(), "target": target} | settings
        self.destination = post(client, "/v1/destinations", self.settings, 201)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        lims, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        message = Webhook(lims.destination["secret"]).verify(body, dict(self.headers))
        status, headers = lims.answer()
        lims.calls.append((self.path, self.headers["webhook-id"]))
        if status < 300:
            lims.messages[self.headers["webhook-id"]] = message
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_arguments):
        pass


@contextmanager
def listening():
    with Receiver() as lims:
        threading.Thread(target=lims.serve_forever, args=[0.02], daemon=True).start()
        yield lims
        lims.shutdown()


@contextmanager
def receiver(client, **settings):
    """Listening, and a destination for as long as the block lasts."""
    with listening() as lims:
        lims.register(client, **settings)
        try:
            yield lims
        finally:
            client.delete(f"/v1/destinations/{lims.destination['id']}")
