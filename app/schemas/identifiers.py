"""Ids: a prefix that says what is meant, the time, and 80 random bits."""

import re
import secrets
import time
from typing import Literal

Prefix = Literal["cal", "dat", "dec", "dst", "job", "key", "msg", "pre", "ref", "rep", "res", "val"]


def new_id(prefix: Prefix) -> str:
    # The time comes first so that new rows land together in an index.
    return f"{prefix}_{time.time_ns() // 1_000_000:012x}{secrets.token_hex(10)}"


def is_id(text: str) -> bool:
    return re.fullmatch(r"[a-z]{3}_[0-9a-f]{32}", text) is not None
