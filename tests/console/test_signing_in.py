"""Sessions, forms and roles, on every route of the console."""

import re

import pytest

from app.console.mounting import PAGES
from tests.console.browsing import Page, as_file, as_role, signed_in, stranger, submit, token_of
from tests.harness.calls import fitted, listed, post, unique, unknowns
from tests.harness.routes import document_of
from tests.harness.service import KEY
from tests.support.payloads import predict

OPEN = {"/sign-in", "/docs", "/favicon.ico"}
FOR_EVERY_ROLE = {"/", "/sign-out"}
ROUTES = [
    (method, route.path)
    for module in PAGES
    for route in module.router.routes
    for method in route.methods
    if route.path not in OPEN
]
# Every other page stands for the API route of its own method and path.
MIRRORS = {
    "GET /datasets/new": "POST /calibrations",
    "POST /datasets": "POST /calibrations",
    "POST /datasets/{}/calibrations": "POST /calibrations",
    "POST /datasets/{}/decompositions": "POST /decompositions",
    "POST /datasets/{}/predictions": "POST /calibrations/{}/predictions",
    "GET /predictions/new": "POST /calibrations/{}/predictions",
    "POST /predictions": "POST /calibrations/{}/predictions",
    "POST /results/{}/reference": "POST /calibrations/{}/references",
}


def shape(method, path):
    return method.upper() + " " + re.sub(r"\{\w+\}", "{}", path.removeprefix("/v1"))


def url(path):
    return re.sub(r"\{\w+\}", "x", path.format(number=1, plot="spectra", id="x", ref="x"))


def test_a_stranger_is_sent_to_sign_in_and_can_do_nothing(client):
    with stranger(client.base_url) as browser:
        token = token_of(browser)
        for method, path in ROUTES:
            if method == "GET":
                assert Page(browser.get(url(path))).path == "/sign-in"
            else:
                assert "Sign in again" in Page(submit(browser, url(path), token=token), 401).text


@pytest.mark.parametrize("role", ["instrument", "lims_reader", "analyst"])
def test_each_page_admits_the_roles_of_its_api_route(client, role):
    roles = {
        shape(method, path): operation.get("x-roles")
        for path, methods in document_of(client)["paths"].items()
        for method, operation in methods.items()
    }
    with as_role(client, role) as browser:
        token = token_of(browser)
        for method, path in (route for route in ROUTES if route[1] not in FOR_EVERY_ROLE):
            own, target = shape(method, path), url(path)
            answer = (
                browser.get(target) if method == "GET" else submit(browser, target, token=token)
            )
            assert answer.status_code in (200, 403, 404, 422), own
            assert (answer.status_code != 403) == (role in roles[MIRRORS.get(own, own)]), own


def test_no_form_works_without_the_token_of_its_session(client, console):
    with stranger(client.base_url) as other:
        foreign = token_of(other)
    for path in ["/sign-in", *(url(path) for method, path in ROUTES if method == "POST")]:
        assert "nothing was done" in Page(submit(console, path, token=foreign, key=KEY), 403).text
        Page(console.post(path, json={}), 403)
    from_another_port = {"Sec-Fetch-Site": "same-site"}
    form = {"token": (None, token_of(console))}
    Page(console.post("/sign-out", files=form, headers=from_another_port), 403)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_new_at_sign_in_and_out_of_a_scripts_reach(client, scheme):
    with stranger(client.base_url) as browser:
        token, before = token_of(browser), browser.cookies["assayd_session"]
        browser.headers["Origin"], browser.follow_redirects = f"{scheme}://lab.invalid", False
        cookie = submit(browser, "/sign-in", token=token, key=KEY).headers["set-cookie"]

    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
    assert ("Secure" in cookie.split("; ")) == (scheme == "https")
    assert KEY not in cookie
    assert before not in cookie


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/jobs?status=failed",) * 2, ("//lab.invalid", "/"), ("/\\lab.invalid", "/"), ("x:y", "/")],
)
def test_signing_in_leads_only_to_our_own_pages(client, wanted, reached):
    with stranger(client.base_url) as browser:
        browser.follow_redirects = False
        assert submit(browser, "/sign-in", key=KEY, next=wanted).headers["location"] == reached


def test_a_session_ends_with_signing_out_and_with_its_key(client):
    key = post(client, "/v1/keys", {"name": unique(), "role": "analyst"}, 201)
    with signed_in(client.base_url, key["key"]) as one, signed_in(one.base_url, key["key"]) as two:
        submit(one, "/sign-out")
        assert (Page(one.get("/")).path, Page(two.get("/")).path) == ("/sign-in", "/")
        assert two.get("/v1/results").status_code == 401  # a cookie is no key

        post(client, f"/v1/keys/{key['id']}/revoke")

        assert Page(two.get("/")).path == "/sign-in"
        assert "revoked" in Page(submit(two, "/sign-in", key=key["key"]), 401).text


@pytest.mark.parametrize("role", ["instrument", "lims_reader"])
def test_a_narrow_role_is_offered_only_what_it_may_open(client, role):
    calibration = fitted(client)
    run = predict(client, calibration, unknowns(prefix=unique()))
    own = [f"/calibrations/{calibration['id']}", f"/results/{run['results'][0]['id']}"]
    with as_role(client, role) as browser:
        if role == "instrument":
            Page(browser.get(f"/predictions/{run['id']}"), 404)
            assert "no results yet" in Page(browser.get("/results")).text
            sent = submit(
                browser, "/predictions", as_file(unknowns()), calibration=calibration["name"]
            )
            own = [Page(sent).path, f"/results/{listed(client, 'results', limit=1)[0]['id']}"]
        pages = [Page(browser.get(path)) for path in ["/", *own]]
        offered = {link for page in pages for link in page.values("a", "href") if link[0] == "/"}

        assert {browser.get(link).status_code for link in offered} == {200}
        assert {action for page in pages for action in page.values("form", "action")} == {
            "/sign-out"
        }


def test_pages_stay_out_of_the_api_document_and_forbid_other_hosts(client, console):
    assert {path.split("/")[1] for path in document_of(client)["paths"]} == {
        "v1",
        "health",
        "ready",
        "metrics",
    }
    for path in ("/", "/docs", "/calibrations/none"):
        policy = console.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert not re.search("unsafe|http|\\*", policy)
