"""What is stored with a job, and said between an executor and its child processes."""

from typing import Literal

from app.schemas.base import Schema

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")
JobKind = Literal[
    "calibration", "prediction", "decomposition", "validation", "transfer", "import", "replay"
]


class Failure(Schema):
    code: str
    detail: str
    cause: Literal["data", "service"]
    """With `data`, sending the same request again will not help."""

    @classmethod
    def unexpected(cls, error: Exception) -> "Failure":
        return cls(
            code="internal_error",
            detail=f"The job met an unexpected {type(error).__name__}. The service's log has more.",
            cause="service",
        )
