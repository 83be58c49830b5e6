"""What the client raises when the service does not give what was asked for."""

from app.errors import AssaydError

LATER = (429, 502, 503, 504)
"""The statuses after which the same request may well succeed."""


class ServiceError(AssaydError):
    """The service refused the request. `status` is None where no HTTP status says why."""

    def __init__(self, code: str, detail: str, status: int | None = None) -> None:
        super().__init__(code, detail)
        self.status = status

    def __str__(self) -> str:
        return f"{self.detail} [{self.code}]"

    def __reduce__(self) -> tuple[object, ...]:
        """Lets it cross a process pool."""
        return type(self), (self.code, self.detail, self.status)


class TryLater(ServiceError):
    """The service is away, busy or not done. Under the same idempotency key, a repeat is safe."""


class JobFailed(ServiceError):
    """The request was accepted, and its job failed or was cancelled."""
