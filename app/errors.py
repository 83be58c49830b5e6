"""Domain errors. Each has a stable code, and a detail that names the cause and the remedy."""


class AssaydError(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class InvalidInput(AssaydError):
    """The data or the options cannot give an answer; repeating the request will not help."""


class MalformedInput(AssaydError):
    """The input cannot be read at all."""


class TooLarge(AssaydError):
    """The input is beyond a limit."""


class Unauthenticated(AssaydError):
    """The caller gave no valid key."""


class Forbidden(AssaydError):
    """The caller's role does not allow it."""


class Busy(AssaydError):
    """Too much work is waiting; the same request will do later."""


class Unavailable(AssaydError):
    """A part of the service is missing for now."""


class NotFound(AssaydError):
    """Nothing has that id or name."""


class Conflict(AssaydError):
    """The present state of a resource does not allow the request."""


class CannotStart(AssaydError):
    """The settings or the machine keep the service from starting."""
