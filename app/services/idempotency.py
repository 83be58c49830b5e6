"""Carrying out a request once, however often it is sent under one Idempotency-Key."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import sqlalchemy as sa

from app.db.engine import writing
from app.db.prepared import PreparedInsert, PreparedQuery
from app.db.tables import idempotency_keys, now
from app.errors import InvalidInput
from app.schemas.base import Schema
from app.schemas.spectra_set import SpectraSet
from app.services.access import Caller
from app.services.backend import Backend

_CLAIM = PreparedInsert(idempotency_keys)
_FIRST = PreparedQuery(
    sa.select(*idempotency_keys.c["fingerprint", "resource_id"]).where(
        *(column == sa.bindparam(column.name) for column in idempotency_keys.primary_key)
    )
)

Content = Sequence[Schema | SpectraSet | bytes | str | bool | None]


class Identified(Protocol):
    @property
    def id(self) -> str: ...


Resource = TypeVar("Resource", bound=Identified)


@dataclass(frozen=True)
class IdempotencyKey:
    caller_id: str
    route: str
    key: str


@dataclass(frozen=True)
class Call:
    """A request to change something."""

    backend: Backend
    caller: Caller
    key: IdempotencyKey | None = None

    def once(
        self,
        content: Content,
        *,
        act: Callable[[sa.Connection], Resource],
        read: Callable[[sa.Connection, str], Resource],
    ) -> Resource:
        """Commits `act` together with the key, or reads what the first request made."""
        claim = self.key and (self.key, _fingerprint(content))
        with writing(self.backend.engine) as connection:
            if first := claim and _first_resource(connection, *claim):
                return read(connection, first)
            resource = act(connection)
            if twin := claim and _claim(connection, *claim, resource.id):
                return read(connection, twin)
            connection.commit()
        self.backend.queue.wake()
        return resource


def _first_resource(connection: sa.Connection, key: IdempotencyKey, fingerprint: str) -> str | None:
    if not (found := _FIRST.run(connection, **vars(key))):
        return None
    if (first := found[0])["fingerprint"] != fingerprint:
        raise InvalidInput(
            "idempotency_key_reused",
            "This Idempotency-Key was first sent with other content, and made "
            f"{first['resource_id']}. Use a new key for a new request.",
        )
    return first["resource_id"]


def _claim(
    connection: sa.Connection, key: IdempotencyKey, fingerprint: str, resource_id: str
) -> str | None:
    """If a twin of this request has committed meanwhile, rolls back and returns its resource."""
    claim = {"fingerprint": fingerprint, "resource_id": resource_id, "created_at": now()}
    try:
        _CLAIM.run(connection, [vars(key) | claim])
    except sa.exc.IntegrityError:
        connection.rollback()
        if twin := _first_resource(connection, key, fingerprint):
            return twin
        raise
    return None


def _fingerprint(content: Content) -> str:
    """Of the parsed content, so spacing, key order and the spelling of numbers do not count."""
    digest = hashlib.sha256()
    for item in content:
        if isinstance(item, SpectraSet):
            digest.update(np.ascontiguousarray(item.values).data)
            digest.update(item.header.grid.model_dump_json().encode())
            rest = item.header.model_dump(mode="json", exclude={"grid"}, exclude_defaults=True)
            digest.update(_sorted(rest))
        elif isinstance(item, Schema):
            digest.update(_sorted(item.model_dump(mode="json")))
        else:
            digest.update(item if isinstance(item, bytes) else _sorted(item))
    return digest.hexdigest()


def _sorted(plain: object) -> bytes:
    return json.dumps(plain, sort_keys=True).encode()
