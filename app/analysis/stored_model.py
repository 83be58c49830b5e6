"""A fitted model as it is stored: versioned JSON that refers to named arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from app.errors import InvalidInput
from app.solvers.types import Array

FORMAT = 1
_ARRAY_KEY = "$array"


@dataclass(frozen=True)
class StoredModel:
    document: dict[str, Any]
    arrays: dict[str, Array]


class State(BaseModel):
    """Fitted state. Fields may be arrays, and dataclasses or lists that hold arrays."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", frozen=True)

    def pack(self) -> StoredModel:
        arrays: dict[str, Array] = {}
        return StoredModel({"format": FORMAT, "model": _stash(self.model_dump(), arrays)}, arrays)

    @classmethod
    def unpack(cls, stored: StoredModel) -> Self:
        if (found := stored.document["format"]) != FORMAT:
            raise InvalidInput(
                "unknown_model_format",
                f"This calibration is stored in format {found}, and this release reads format "
                f"{FORMAT}. Upgrade assayd.",
            )
        return cls.model_validate(_fetch(stored.document["model"], stored.arrays))


def _stash(node: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(node, np.ndarray):
        arrays[name := f"array_{len(arrays)}"] = node
        return {_ARRAY_KEY: name}
    if isinstance(node, dict):
        return {key: _stash(value, arrays) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_stash(value, arrays) for value in node]
    return node.item() if isinstance(node, np.generic) else node


def _fetch(node: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(node, dict):
        if _ARRAY_KEY in node:
            return arrays[node[_ARRAY_KEY]]
        return {key: _fetch(value, arrays) for key, value in node.items()}
    if isinstance(node, list):
        return [_fetch(value, arrays) for value in node]
    return node
