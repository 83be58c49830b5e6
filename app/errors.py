"""Domain errors. Each has a stable code, and a detail that names the cause and the remedy."""


class AssaydError(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class InvalidInput(AssaydError):
    """The data or the options cannot give an answer; repeating the request will not help."""
