"""What every schema is built from."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints


class Schema(BaseModel):
    """Refuses unknown fields, so that a typing error cannot select a default."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, frozen=True
    )

    def as_json(self) -> str:
        """As the body of an answer."""
        return self.model_dump_json()


# Control characters are out: PostgreSQL cannot store NUL, and a line break forges a log line.
Label = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]

LARGEST_NUMBER = 1e50  # squares and products of inputs must stay finite
Number = Annotated[float, Field(strict=True, ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
PositiveNumber = Annotated[float, Field(strict=True, ge=1 / LARGEST_NUMBER, le=LARGEST_NUMBER)]
Seed = Annotated[int, Field(strict=True, ge=0, lt=2**32)]
Bounds = Annotated[tuple[Number, Number], AfterValidator(lambda pair: (min(pair), max(pair)))]


class Reason(Schema):
    """Why something is doubtful or was refused."""

    code: str
    """Stable, for programs."""
    message: str
    """In plain words, for people."""


def in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("Give a time between the years 1 and 9999") from None
