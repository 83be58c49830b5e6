"""Files as an instrument writes them, and a network that fails on cue."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.harness.calls import post, unknowns


def url_of(client):
    return str(client.base_url)


def key_for(client, role, name):
    return post(client, "/v1/keys", {"name": name, "role": role}, 201)["key"]


def scan(number=0, gain=1):
    """One unknown in two columns, and how much `a` it holds."""
    spectra = unknowns(number + 1)
    sample = spectra["samples"][number]
    lines = (f"{x},{gain * y}\n" for x, y in zip(spectra["axis"], sample["values"], strict=True))
    return ("Wavelength (nm),Value\n" + "".join(lines)).encode(), sample["concentrations"]["a"]


def problem(status, code, **more):
    body = {"code": code, "detail": f"Because of {code}."} | more
    return httpx.Response(status, json=body)


class Relay(ThreadingHTTPServer):
    """Stands before a service. `rule(call, forward)` gives the answer, or None to hang up."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.onward = httpx.Client(base_url=target, trust_env=False, timeout=120)
        self.rule = lambda _call, forward: forward()
        self.calls = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def first(self, ending, *answers):
        """The next POSTs to a path with that ending get these. Each takes `forward`."""
        waiting = list(answers)

        def rule(call, forward):
            is_meant = waiting and call.method == "POST" and call.url.path.endswith(ending)
            return waiting.pop(0)(forward) if is_meant else forward()

        self.rule = rule

    def posts(self, ending):
        return [c for c in self.calls if c.method == "POST" and c.url.path.endswith(ending)]

    def handle_error(self, _request, _address):
        """A client may be killed at any moment."""

    def server_close(self):
        self.shutdown()
        self.onward.close()
        super().server_close()


def lose_answer(forward):
    assert forward().is_success


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        relay, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        call = relay.onward.build_request(
            self.command, self.path, content=body, headers=dict(self.headers)
        )
        relay.calls.append(call)
        if (answer := relay.rule(call, lambda: relay.onward.send(call))) is None:
            return
        self.send_response(answer.status_code)
        for name in ("retry-after", "location"):
            if name in answer.headers:
                self.send_header(name, answer.headers[name])
        self.send_header("content-length", len(answer.content))
        self.end_headers()
        self.wfile.write(answer.content)

    do_GET = do_POST

    def log_message(self, *_arguments):
        pass


def from_a_newer_service(**changes):
    """A rule that adds a field to every record, and makes `changes` to each result."""

    def grown(node):
        if isinstance(node, list):
            return [grown(each) for each in node]
        if not isinstance(node, dict):
            return node
        added = {"novelty": [1]} if node.keys() & {"id", "name", "code", "analyte"} else {}
        return {k: grown(v) for k, v in node.items()} | added | (changes if "lod" in node else {})

    def rule(_call, forward):
        answer = forward()
        return httpx.Response(answer.status_code, json=grown(answer.json()))

    return rule
