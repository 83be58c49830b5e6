"""Signed-in browsers. A session stands for a key, so that the key itself is in no cookie."""

import secrets
from datetime import timedelta

import sqlalchemy as sa

from app.db.engine import transaction
from app.db.tables import api_keys, now, sessions
from app.services.access import Caller
from app.services.backend import Backend
from app.services.keys import caller_of, digest_of

LIFETIME = timedelta(hours=12)


def sign_in(backend: Backend, key: str) -> str:
    """The session's token."""
    caller, token = backend.doorkeeper.confirm(key), secrets.token_urlsafe(32)
    row = {"digest": digest_of(token), "key_id": caller.key_id, "expires_at": now() + LIFETIME}
    with transaction(backend.engine) as connection:
        connection.execute(sessions.delete().where(sessions.c.expires_at < now()))
        connection.execute(sessions.insert(), row)
    return token


def signed_in(backend: Backend, token: str) -> Caller:
    """Raises Unauthenticated once the session has ended or its key is revoked."""
    current = sessions.c.digest == digest_of(token), sessions.c.expires_at > now()
    return caller_of(
        backend.engine, api_keys.c.id.in_(sa.select(sessions.c.key_id).where(*current))
    )


def sign_out(backend: Backend, token: str) -> None:
    with transaction(backend.engine) as connection:
        connection.execute(sessions.delete().filter_by(digest=digest_of(token)))
