"""How one attempt at sending ends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sent:
    succeeded: bool
    outcome: str
    retry_after: float = 0
    """The least wait in seconds that the receiver asked for."""
    gone: bool = False
    """The destination takes no more."""
