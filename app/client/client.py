"""The calls that a script makes."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from app.client.connection import Connection, Document, Progress, segment, unexpected
from app.client.encoding import as_json
from app.client.sources import NewSource, Source, body_of, dataset_body
from app.errors import NotFound
from app.schemas.base import Schema
from app.schemas.resources import (
    Calibration,
    CalibrationItem,
    CalibrationRecord,
    Dataset,
    DatasetPreview,
    Decomposition,
    FeedPage,
    Prediction,
)

Method = str | Mapping[str, Any] | Schema
"""A name, or a name with its options: `{"name": "pls", "components": 8}`."""
Reference = str | CalibrationRecord
"""A version or its id, or a name, which means its approved version."""
Model = TypeVar("Model", bound=Schema)


class Client:
    """`url` and `key` default to ASSAYD_URL and ASSAYD_KEY.

    A request is repeated for `patience` seconds while the service is away or busy, and is carried
    out once. A job is waited for up to `timeout` seconds. Threads may share a client.

    Further `options` of a call are the fields of its request, such as `preprocessing`.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        patience: float = 60,
        timeout: float | None = None,
    ) -> None:
        self._connection = Connection(url, key, patience)
        self._timeout = timeout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def preview(self, spectra: NewSource) -> DatasetPreview:
        """What the service understands of them. Nothing is stored."""
        found = self._connection.post("datasets/preview", dataset_body(spectra))
        return _read(found, DatasetPreview)

    def store(self, spectra: NewSource, *, idempotency_key: str | None = None) -> Dataset:
        """Uploads once what several calls will use."""
        stored = self._connection.post("datasets", dataset_body(spectra), idempotency_key)
        return _read(stored, Dataset)

    def calibrate(
        self,
        name: str,
        standards: Source,
        *,
        method: Method | None = None,
        approve: bool = False,
        progress: Progress | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Calibration:
        """Fits the next version of `name`, which is a draft unless `approve` is true."""
        options |= {"name": name, "method": method, "approve": approve or None}
        done = self._compute("calibrations", standards, options, progress, idempotency_key)
        return _read(done, Calibration)

    def predict(
        self,
        calibration: Reference,
        samples: Source,
        *,
        progress: Progress | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Prediction:
        """A rejected result or a held run raises nothing: look at `verdict` and `held`."""
        path = f"{_path(calibration)}/predictions"
        return _read(self._compute(path, samples, options, progress, idempotency_key), Prediction)

    def decompose(
        self,
        spectra: Source,
        *,
        method: Method | None = None,
        progress: Progress | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Decomposition:
        options["method"] = method
        done = self._compute("decompositions", spectra, options, progress, idempotency_key)
        return _read(done, Decomposition)

    def calibrations(self, **filters: Any) -> Iterator[CalibrationItem]:
        """Newest first. The filters are those of `GET /v1/calibrations`, such as `analyte`."""
        for item in self._connection.items("calibrations", **filters):
            yield _read(item, CalibrationItem)

    def calibration(self, reference: Reference, version: int | None = None) -> Calibration:
        """With a `version`, `reference` is a name."""
        if version is not None:
            versions = self._connection.items("calibrations", name=reference)
            if not (found := next((v["id"] for v in versions if v["version"] == version), None)):
                raise NotFound("calibration_not_found", f"'{reference}' has no version {version}.")
            reference = found
        return _read(self._connection.get(_path(reference)), Calibration)

    def approve(self, version: Reference, reason: str | None = None) -> Calibration:
        """Takes a version or its id, never a name. Retires the version approved before."""
        body = {"content": as_json({"reason": reason})}
        return _read(self._connection.post(f"{_path(version)}/approve", body), Calibration)

    def feed(self, cursor: str = "0", *, poll: float | None = None) -> Iterator[FeedPage]:
        """The deliverable results after `cursor`, oldest first, in pages that are never empty.

        Keep a page's `next_cursor` once its results are safe. With `poll`, it never ends, and asks
        for more every so many seconds.
        """
        while True:
            page = _read(self._connection.get("results/feed", cursor=cursor, limit=1000), FeedPage)
            cursor = page.next_cursor
            if page.items:
                yield page
            if not page.has_more:
                if poll is None:
                    return
                time.sleep(poll)

    def _compute(
        self,
        path: str,
        source: Source,
        options: dict[str, Any],
        progress: Progress | None,
        key: str | None,
    ) -> Document:
        if isinstance(method := options.get("method"), str):
            options["method"] = {"name": method}
        body = body_of(source, {name: v for name, v in options.items() if v is not None})
        return self._connection.compute(path, body, key, progress, self._timeout)


def _path(reference: Reference) -> str:
    return f"calibrations/{segment(reference if isinstance(reference, str) else reference.id)}"


def _read(document: Document, schema: type[Model]) -> Model:
    """Leaves out what a newer service has added."""
    try:
        return schema.model_validate(document, extra="ignore")
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise unexpected(f"`{place}` in the answer is not understood: {fault['msg']}") from None
