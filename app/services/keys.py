"""Bearer keys. Only their digests are stored."""

import hashlib
import secrets
import time
from functools import partial

import sqlalchemy as sa

from app.db import audit
from app.db.engine import transaction, upsert
from app.db.tables import api_keys, now
from app.errors import Conflict, Unauthenticated
from app.schemas.identifiers import new_id
from app.schemas.keys import Key, KeyRequest
from app.schemas.queries import PageQuery
from app.schemas.records import Page
from app.services.access import Caller
from app.services.records import build, find, page

# A key that another process has revoked goes on working here for this long.
_SECONDS_REMEMBERED = 1
_FIRST = {"id": f"key_{0:032}", "name": "admin", "role": "administrator"}
_KEYS = sa.select(*api_keys.c["id", "created_at", "name", "role", "revoked_at"])


def new_key() -> str:
    return f"assayd_{secrets.token_urlsafe(32)}"


def create(connection: sa.Connection, actor: str, request: KeyRequest) -> Key:
    _check_name(connection, request)
    key = Key(id=new_id("key"), created_at=now(), revoked_at=None, key=new_key(), **vars(request))
    row = key.model_dump(exclude={"key"}) | {"digest": digest_of(str(key.key))}
    connection.execute(api_keys.insert(), row)
    audit.record(connection, actor, "key.created", key.id, **vars(request))
    return key


def revoke(connection: sa.Connection, actor: str, key_id: str, reason: str | None) -> Key:
    live = api_keys.update().filter_by(id=key_id, revoked_at=None)
    if connection.execute(live, {"revoked_at": now()}).rowcount:
        audit.record(connection, actor, "key.revoked", key_id, reason)
    return read(connection, key_id)


def read(connection: sa.Connection, key_id: str) -> Key:
    return build(Key, find(connection, _KEYS, "key", key_id))


def search(connection: sa.Connection, query: PageQuery) -> Page[Key]:
    return page(connection, api_keys, _KEYS, query, partial(build, Key))


def set_up_administrator(engine: sa.Engine, configured: str | None) -> str | None:
    """Returns the key if one had to be made. A configured key replaces the stored one."""
    key = configured or new_key()
    digest = digest_of(key)
    with transaction(engine) as connection:
        insert = upsert(connection, api_keys).values(created_at=now(), digest=digest, **_FIRST)
        if configured:
            insert = insert.on_conflict_do_update(
                index_elements=["id"],
                set_={"digest": digest, "revoked_at": None},
                where=api_keys.c.digest != digest,
            )
        else:
            insert = insert.on_conflict_do_nothing()
        if changed := connection.scalar(insert.returning(api_keys.c.id)):
            audit.record(
                connection, audit.SERVICE, "key.created", changed, name="admin", role=_FIRST["role"]
            )
    return key if changed and not configured else None


class Doorkeeper:
    """Says whose key it is, and spares the database most of the asking."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._confirmed: dict[str, tuple[Caller, float]] = {}

    def remembered(self, key: str) -> Caller | None:
        """If the key was confirmed a moment ago. It never blocks."""
        caller, until = self._confirmed.get(digest_of(key), (None, 0.0))
        return caller if time.monotonic() < until else None

    def confirm(self, key: str) -> Caller:
        digest = digest_of(key)
        caller = caller_of(self._engine, api_keys.c.digest == digest)
        self._confirmed[digest] = caller, time.monotonic() + _SECONDS_REMEMBERED
        return caller

    def forget(self) -> None:
        self._confirmed.clear()


def _check_name(connection: sa.Connection, request: KeyRequest) -> None:
    """An instrument reads whatever was sent under its name, so it may share that with no person."""
    roles = {
        *connection.scalars(sa.select(api_keys.c.role).filter_by(name=request.name)),
        request.role,
    }
    if request.name == audit.SERVICE or ("instrument" in roles and len(roles) > 1):
        raise Conflict("name_taken", f"'{request.name}' is another's name. Choose a new one.")


def caller_of(engine: sa.Engine, which: sa.ColumnElement[bool]) -> Caller:
    live = sa.select(*api_keys.c["id", "name", "role"]).filter_by(revoked_at=None)
    with engine.connect() as connection:
        found = connection.execute(live.where(which)).first()
    if found is None:
        raise Unauthenticated(
            "invalid_key",
            "This key is not known, or has been revoked. An administrator can make another, "
            "as can `assayd keys create` on the server.",
        )
    return Caller(*found)


def digest_of(key: str) -> str:
    # Keys are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
