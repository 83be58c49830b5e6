"""Bearer keys. Only their digests are stored."""

import hashlib
import secrets
import time

import sqlalchemy as sa

from app.db.engine import upsert
from app.db.tables import api_keys, now
from app.errors import Unauthenticated
from app.schemas.identifiers import new_id

# A key that another process has replaced goes on working here for this long.
_SECONDS_REMEMBERED = 5


def new_key() -> str:
    return f"assayd_{secrets.token_urlsafe(32)}"


class Keys:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._confirmed: dict[str, tuple[str, float]] = {}

    def set_up_administrator(self, configured: str | None) -> str | None:
        """Returns the key if one had to be made. A configured key replaces the stored one."""
        key = configured or new_key()
        row = {"id": new_id("key"), "created_at": now(), "name": "admin", "digest": _digest(key)}
        with self._engine.begin() as connection:
            insert = upsert(connection, api_keys).values(row)
            if configured:
                replace = insert.on_conflict_do_update(
                    index_elements=["name"], set_={"digest": row["digest"]}
                )
                connection.execute(replace)
                return None
            made = connection.scalar(insert.on_conflict_do_nothing().returning(api_keys.c.id))
        return key if made else None

    def remembered(self, key: str) -> str | None:
        """The caller's id if the key was confirmed a moment ago. It never blocks."""
        caller_id, until = self._confirmed.get(_digest(key), (None, 0.0))
        return caller_id if time.monotonic() < until else None

    def confirm(self, key: str) -> str:
        """The caller's id."""
        digest = _digest(key)
        with self._engine.connect() as connection:
            found = connection.scalar(sa.select(api_keys.c.id).where(api_keys.c.digest == digest))
        if found is None:
            raise Unauthenticated(
                "invalid_key",
                "This key is not known. If the administrator's key is lost, restart the service "
                "with a new one in ASSAYD_ADMIN_KEY.",
            )
        self._confirmed[digest] = found, time.monotonic() + _SECONDS_REMEMBERED
        return found


def _digest(key: str) -> str:
    # Keys are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
