"""Results as JSON text, for there may be many, and most are only passed on."""

from functools import cached_property

from pydantic import Field

from app.schemas.resources import PredictionItem, Result


def merged(*objects: str) -> str:
    """One JSON object from several, none of them empty, with no field in common."""
    return f"{{{','.join([each[1:-1] for each in objects])}}}"


class StoredPrediction(PredictionItem):
    """It is sent as a `Prediction`."""

    documents: list[str] = Field(exclude=True)
    """Each is a `Result`."""

    @cached_property
    def results(self) -> list[Result]:
        return [Result.model_validate_json(document) for document in self.documents]

    def as_json(self) -> str:
        return f'{self.model_dump_json()[:-1]},"results":[{",".join(self.documents)}]}}'
