"""Signing and posting a message, as the Standard Webhooks specification lays out."""

import base64
import hmac
import secrets
import ssl
import time
from contextlib import suppress
from functools import cache

import httpx

from app.errors import InvalidInput
from app.lims.addresses import allowed_addresses
from app.lims.sending import Sent

_PREFIX = "whsec_"
_TIMEOUT_SECONDS = 15
_LONGEST_RETRY_AFTER = 86_400


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def post(url: str, secret: str, message_id: str, body: bytes) -> Sent:
    target = httpx.URL(url)
    try:
        response = _send(target, _signed(secret, message_id, body), body)
    except InvalidInput as refusal:
        return Sent(False, refusal.detail)
    except (OSError, httpx.HTTPError) as error:
        return Sent(False, f"{type(error).__name__}: {error}")
    asked = response.headers.get("retry-after", "")
    return Sent(
        response.is_success,
        f"HTTP {response.status_code}",
        retry_after=min(float(asked), _LONGEST_RETRY_AFTER) if asked.isdecimal() else 0,
        gone=response.status_code == httpx.codes.GONE,
    )


def _signed(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


def _send(target: httpx.URL, headers: dict[str, str], body: bytes) -> httpx.Response:
    """Connects to the very addresses that were checked, and never reads the answer's body."""
    host = target.raw_host.decode()
    *others, last = allowed_addresses(host)
    with httpx.Client(verify=_trust(), trust_env=False, timeout=_TIMEOUT_SECONDS) as client:

        def send_to(address: str) -> httpx.Response:
            with client.stream(
                "POST",
                target.copy_with(host=address),
                headers=headers | {"host": target.netloc.decode()},
                content=body,
                extensions={"sni_hostname": host},
            ) as response:
                return response

        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return send_to(address)
        return send_to(last)


@cache
def _trust() -> ssl.SSLContext:
    """The machine's own authorities, among which a lab keeps its private one."""
    return ssl.create_default_context()
