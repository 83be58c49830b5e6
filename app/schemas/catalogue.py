"""How methods and preprocessing steps describe themselves."""

from typing import Literal

from pydantic import JsonValue

from app.schemas.base import Schema
from app.schemas.spectra_set import Kind


class CatalogueEntry(Schema):
    name: str
    use: Literal["calibration", "decomposition", "preprocessing"]
    description: str
    kinds: list[Kind]
    options: dict[str, JsonValue]
    """The JSON Schema of each option, with its default."""
