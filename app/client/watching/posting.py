"""Taking one complete file to its result, once, from wherever an earlier try ended.

The file is stored as a dataset first, and predicted from that. After a crash the dataset's id
finds the prediction, even where the idempotency key no longer would: under a new key for the
instrument, or another calibration. Answers stay plain documents, so a newer service breaks nothing.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from app.client.connection import Connection, Document, Progress, segment
from app.client.encoding import as_json
from app.client.errors import JobFailed, ServiceError
from app.client.files import as_unicode, upload
from app.client.watching.folder import Stamp, stamp_of
from app.client.watching.ledger import Entry, Ledger, beside, has_result, put_beside
from app.client.watching.troubles import Trouble, trouble_of


class Changed(Exception):
    """The file was written to while it was being sent."""


class Poster:
    def __init__(
        self, connection: Connection, ledger: Ledger, calibration: str, fields: Mapping[str, str]
    ) -> None:
        self._connection, self._ledger, self._fields = connection, ledger, dict(fields)
        self._path = f"calibrations/{segment(calibration)}/predictions"
        self._settings = json.dumps([calibration, self._fields], sort_keys=True)

    def is_final(self, file: Path, entry: Entry) -> bool:
        """An error stands until it is deleted, or the watcher is given other settings."""
        if entry.outcome == "error":
            return entry.settings == self._settings and beside(file, "error").exists()
        return entry.outcome == "result"

    def post(self, file: Path, stamp: Stamp, progress: Progress) -> Document | None:
        """The prediction, or None where these bytes have had their outcome already."""
        content = file.read_bytes()
        _check_unchanged(file, stamp)
        entry = self._entry(file, stamp, hashlib.sha256(content).hexdigest())
        self._ledger.save(file, entry)
        if entry.outcome:
            return None
        about = {
            "file": {"name": as_unicode(file.name), "size": stamp.size, "sha256": entry.sha256}
        }
        try:
            job = self._earlier_job(entry) or self._start(file, content, entry)
            prediction = self._connection.finish("predictions", job, progress)
        except ServiceError as error:
            self._record_failure(file, entry, error, about)
            raise
        put_beside(file, "result", about | prediction)
        self._ledger.save(file, entry.model_copy(update={"outcome": "result"}))
        return prediction

    def _entry(self, file: Path, stamp: Stamp, sha256: str) -> Entry:
        entry = self._ledger.read(file)
        if entry and entry.sha256 == sha256:
            entry.stamp = stamp
            self._ledger.put_back(file)
        else:
            entry = Entry(sha256=sha256, stamp=stamp, settings=self._settings)
            if not has_result(file, sha256):
                self._ledger.drop_outcome(file)
        if has_result(file, sha256):
            entry.outcome = "result"
        elif entry.outcome and not self.is_final(file, entry):
            entry.begin_again(self._settings)
        return entry

    def _earlier_job(self, entry: Entry) -> Document | None:
        if entry.dataset_id is None:
            return None
        for item in self._connection.items("predictions", created_after=entry.uploaded_at):
            if item["dataset_id"] == entry.dataset_id:
                return self._connection.get(f"predictions/{item['id']}")
        return None

    def _start(self, file: Path, content: bytes, entry: Entry) -> Document:
        if entry.settings != self._settings:  # the other fields may read the file differently
            entry.begin_again(self._settings)
            self._ledger.save(file, entry)
        if entry.dataset_id is None:
            form = {"files": [("files", upload(file.name, content))], "data": self._fields}
            dataset = self._connection.post("datasets", form, entry.token)
            entry.dataset_id, entry.uploaded_at = dataset["id"], dataset["created_at"]
            self._ledger.save(file, entry)
        _check_unchanged(file, entry.stamp)
        body = {"content": as_json({"dataset_id": entry.dataset_id})}
        return self._connection.post(self._path, body, entry.token)

    def _record_failure(
        self, file: Path, entry: Entry, error: ServiceError, about: Document
    ) -> None:
        trouble = trouble_of(error)
        if trouble in (Trouble.FINAL, Trouble.LIMIT):
            problem = {"code": error.code, "detail": error.detail}
            put_beside(file, "error", about | problem | {"will_retry": trouble is Trouble.LIMIT})
        if trouble is Trouble.FINAL:
            entry.outcome, entry.settings = "error", self._settings
        elif isinstance(error, JobFailed) or trouble is Trouble.LOST:
            entry.begin_again(self._settings)
        else:
            return
        self._ledger.save(file, entry)


def _check_unchanged(file: Path, stamp: Stamp) -> None:
    if stamp_of(file) != stamp:
        raise Changed
