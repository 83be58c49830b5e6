"""Carrying out a request once, however often it is sent under one Idempotency-Key."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import sqlalchemy as sa

from app.db.engine import upsert, writing
from app.db.tables import idempotency_keys, now
from app.errors import InvalidInput
from app.schemas.base import Schema
from app.schemas.spectra_set import SpectraSet
from app.services.access import Caller
from app.services.backend import Backend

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
            while not (first := claim and _first_resource(connection, *claim)):
                resource = act(connection)
                if not claim or _claim(connection, *claim, resource.id):
                    connection.commit()
                    self.backend.queue.wake()
                    return resource
                connection.rollback()  # a twin of this request committed first
            return read(connection, first)


def _first_resource(connection: sa.Connection, key: IdempotencyKey, fingerprint: str) -> str | None:
    row = connection.execute(idempotency_keys.select().filter_by(**vars(key))).first()
    if row is not None and row.fingerprint != fingerprint:
        raise InvalidInput(
            "idempotency_key_reused",
            f"This Idempotency-Key was first sent with other content, and made {row.resource_id}. "
            "Use a new key for a new request.",
        )
    return row.resource_id if row else None


def _claim(
    connection: sa.Connection, key: IdempotencyKey, fingerprint: str, resource_id: str
) -> bool:
    insert = upsert(connection, idempotency_keys).values(
        fingerprint=fingerprint, resource_id=resource_id, created_at=now(), **vars(key)
    )
    claimed = insert.on_conflict_do_nothing().returning(idempotency_keys.c.key)
    return connection.scalar(claimed) is not None


def _fingerprint(content: Content) -> str:
    """Of the parsed content, so spacing, key order and the spelling of numbers do not count."""
    digest = hashlib.sha256()
    for item in content:
        if isinstance(item, bytes):
            digest.update(item)
            continue
        if isinstance(item, SpectraSet):
            digest.update(np.ascontiguousarray(item.values).data)
            item = item.header
        plain = item.model_dump(mode="json") if isinstance(item, Schema) else item
        digest.update(json.dumps(plain, sort_keys=True).encode())
    return digest.hexdigest()
