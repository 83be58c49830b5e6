"""Using the console over plain HTTP, as a browser without scripts does."""

import re
from contextlib import contextmanager
from html.parser import HTMLParser
from xml.etree import ElementTree

import httpx

from tests.harness.calls import post, unique
from tests.harness.service import KEY, PATIENCE, eventually

ODD_NAME = "<b>試料</b> \"é'&  $x^2$"
"""Markup, quotes, another script, two spaces, and what matplotlib would take for a formula."""


class Page(HTMLParser):
    def __init__(self, response, status=200):
        super().__init__()
        assert response.status_code == status, response.text[-2000:]
        assert response.headers["content-type"].startswith("text/html")
        self.path, self.tags, self._words = response.url.path, [], []
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._words.append(data)

    @property
    def text(self):
        return re.sub(r" *\n\s*", " ", "".join(self._words)).replace("\xa0", " ")

    def values(self, tag, attribute):
        return [found[attribute] for name, found in self.tags if name == tag and attribute in found]


def stranger(url):
    return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, follow_redirects=True)


@contextmanager
def signed_in(url, key=KEY):
    with stranger(url) as browser:
        assert Page(submit(browser, "/sign-in", key=key)).path == "/"
        yield browser


def as_role(client, role):
    key = post(client, "/v1/keys", {"name": unique(role), "role": role}, 201)["key"]
    return signed_in(client.base_url, key)


def token_of(browser):
    return re.search(r'name="token" value="(\w+)"', browser.get("/sign-in").text)[1]


def submit(browser, path, /, uploads=None, **fields):
    fields = {"token": fields.pop("token", None) or token_of(browser)} | fields
    parts = {name: (None, str(value)) for name, value in fields.items()}
    return browser.post(path, files=parts | (uploads or {}))


def finished(browser, response):
    """The page that a form has led to, once it has stopped following its job."""
    path = Page(response).path
    return Page(eventually(lambda: "refresh" not in (now := browser.get(path)).headers and now))


def texts_in(svg):
    """What a plot says. Parsing also shows that it is well-formed."""
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def as_file(spectra, name="spectra.csv"):
    """One-way spectra as a table that holds their known values too."""
    analytes = list(spectra["samples"][0].get("concentrations", []))
    rows = [["id", *analytes, *(f"{point} nm" for point in spectra["axis"])]] + [
        [each["id"], *(each["concentrations"][a] for a in analytes), *each["values"]]
        for each in spectra["samples"]
    ]
    return {"files": (name, "".join(",".join(map(str, row)) + "\n" for row in rows).encode())}
