"""HTTP with the service: keys, retries, problems, and waiting for jobs."""

import math
import os
import random
import re
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

import httpx
import orjson

from app.client.errors import LATER, JobFailed, ServiceError, TryLater
from app.errors import InvalidInput

Document = dict[str, Any]
"""An answer as the service sent it, with any fields that this release does not know."""
Body = Mapping[str, Any]
"""Arguments for httpx. They hold bytes and no open files, so a retry sends the same."""
Progress = Callable[[str, float], None]
"""Takes a job's status, and how far it is from 0 to 1."""

DEFAULT_URL = "http://127.0.0.1:8000"

_FIRST_WAIT = 0.5  # seconds; a quick job then takes one request
_LONG_WAIT = 25  # seconds; proxies often cut a silent request at 30
_SHORT_WAIT = 0.5
_LONGEST_PAUSE = 5.0
_TIMEOUT = httpx.Timeout(300, connect=10)  # the largest uploads take minutes to read


class Connection:
    def __init__(self, url: str | None, key: str | None, patience: float) -> None:
        self._patience = patience
        self._http = httpx.Client(
            base_url=_address(url or os.environ.get("ASSAYD_URL") or DEFAULT_URL),
            headers={"Authorization": f"Bearer {_key(key or os.environ.get('ASSAYD_KEY'))}"},
            timeout=_TIMEOUT,
        )
        self.url = str(self._http.base_url).rstrip("/")

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Document:
        given = {name: value for name, value in query.items() if value is not None}
        return self._send("GET", path, params=given)

    def items(self, path: str, **query: Any) -> Iterator[Document]:
        """Of every page of a list."""
        while True:
            page = self.get(path, limit=200, **query)
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]

    def post(self, path: str, body: Body, key: str | None = None, wait: float = 0) -> Document:
        if key is not None and not re.fullmatch(r"[!-~]{1,200}", key):
            raise InvalidInput(
                "invalid_idempotency_key",
                "An idempotency key is 1 to 200 ASCII characters, without spaces.",
            )
        headers = {"Idempotency-Key": key or uuid.uuid4().hex}
        if "content" in body:
            headers["Content-Type"] = "application/json"
        return self._send("POST", path, params={"wait": wait}, headers=headers, **body)

    def compute(
        self,
        path: str,
        body: Body,
        key: str | None,
        progress: Progress | None,
        timeout: float | None,
    ) -> Document:
        """Posts a job, and waits for it."""
        timeout = math.inf if timeout is None else timeout
        job = self.post(path, body, key, wait=min(_FIRST_WAIT, timeout))
        return self.finish(path.rpartition("/")[2], job, progress, timeout)

    def finish(
        self, collection: str, job: Document, progress: Progress | None, timeout: float = math.inf
    ) -> Document:
        """The resource, once its job has succeeded."""
        deadline = time.monotonic() + timeout
        while job.get("status") in ("queued", "running"):  # importing `UNFINISHED` loads pydantic
            if progress:
                progress(job["status"], job["progress"])
            path = f"{collection}/{job['id']}"
            if (left := deadline - time.monotonic()) <= 0:
                raise TryLater(
                    "not_finished",
                    f"The job is still {job['status']}, and goes on. GET /v1/{path} will have it.",
                )
            job = self.get(path, wait=min(left, _SHORT_WAIT if progress else _LONG_WAIT))
        if error := job.get("error"):
            raise JobFailed(error["code"], error["detail"])
        if job.get("status") == "cancelled":
            raise JobFailed("job_cancelled", f"The job {job['job_id']} was cancelled.")
        if job.get("status") != "succeeded":
            raise unexpected(f"{self.url} gave a job the status {job.get('status')!r:.50}")
        if progress:
            progress("succeeded", 1.0)
        return job

    def _send(self, method: str, path: str, **request: Any) -> Document:
        pause, deadline = 0.2, None
        while True:
            asked = 0.0
            try:
                response = self._http.request(method, f"/v1/{path}", **request)
            except httpx.RequestError as error:
                never_sent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                fault: ServiceError = TryLater(
                    "unreachable" if never_sent else "connection_lost",
                    f"No answer from {self.url}: {str(error).rstrip('.') or 'timed out'}. Check "
                    "the address, and that the service is running.",
                )
            else:
                if response.is_success and (document := _document(response)):
                    return document
                fault, after = self._problem(response), response.headers.get("Retry-After", "")
                asked = float(after) if after.isdecimal() else 0.0
            deadline = deadline or time.monotonic() + self._patience
            # The jitter keeps clients that lost the service together from returning together.
            delay = max(asked, pause * random.uniform(0.5, 1))
            if not isinstance(fault, TryLater) or time.monotonic() + delay > deadline:
                raise fault
            time.sleep(delay)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _problem(self, response: httpx.Response) -> ServiceError:
        problem, status = _document(response), response.status_code
        kind = TryLater if status in LATER else JobFailed if "job_id" in problem else ServiceError
        if "code" in problem and "detail" in problem:
            return kind(str(problem["code"]), str(problem["detail"]), status)
        onward = f" to {response.headers['location']}" if response.has_redirect_location else ""
        said = f"{self.url} answered {status} {response.reason_phrase}{onward}, not as assayd does"
        return kind("unexpected_answer", f"{said}. Check the address, and any proxy.", status)


def segment(name: str) -> str:
    """A name or an id as one step of a path."""
    if name in ("", ".", "..") or "/" in name:
        raise InvalidInput("invalid_name", f"{name!r} cannot be a name or an id.")
    return quote(name, safe="", errors="replace")


def _document(response: httpx.Response) -> Document:
    try:
        found = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        return {}
    return found if isinstance(found, dict) else {}


def unexpected(cause: str) -> ServiceError:
    return ServiceError("unexpected_answer", f"{cause}. Install the service's release of assayd.")


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
        is_usable = address.scheme in ("http", "https") and (address.port or 0) < 2**16
        # httpx would send a user and a password in place of the key.
        if is_usable and address.raw_host.decode().encode("idna") and not address.userinfo:
            return address.copy_with(path=address.path.rstrip("/").removesuffix("/v1"), query=None)
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InvalidInput(
        "invalid_url", f"Give the service's address like {DEFAULT_URL}, without a password."
    )


def _key(key: str | None) -> str:
    if not re.fullmatch(r"[!-~]+", key := (key or "").strip()):
        raise ServiceError(
            "missing_key",
            "Give a key, in ASCII without spaces, with --key or ASSAYD_KEY. `assayd keys create` "
            "makes one.",
            401,
        )
    return key
