"""Whose fault an error is, which decides when the file is tried again."""

from enum import Enum, auto

from app.client.errors import LATER, JobFailed, ServiceError


class Trouble(Enum):
    FINAL = auto()
    """The file itself was refused, or its job was cancelled."""
    LIMIT = auto()
    """The file is too much for the service as it is set up now."""
    LOST = auto()
    """The service no longer knows the upload as this key's, so it is made again."""
    PASSING = auto()
    """It may be the file's doing, so other files go ahead."""
    GENERAL = auto()
    """No file would get through, so all wait in their order."""


_LIMITS = {"body_too_large", "job_too_large", "job_too_long", "worker_died", "internal_error"}


def trouble_of(error: ServiceError) -> Trouble:
    if isinstance(error, JobFailed):
        return Trouble.LIMIT if error.code in _LIMITS else Trouble.FINAL
    if error.code in ("dataset_not_found", "idempotency_key_reused"):
        return Trouble.LOST
    if error.status == 413 and error.code in (*_LIMITS, "unexpected_answer"):
        return Trouble.LIMIT
    # What is invalid in the request is a form field that the watcher was started with.
    if error.code in ("unreachable", "invalid_request") or error.status in (
        401,
        403,
        404,
        409,
        *LATER,
    ):
        return Trouble.GENERAL
    if error.status in (413, 422) and error.code != "unexpected_answer":
        return Trouble.FINAL
    return Trouble.PASSING
