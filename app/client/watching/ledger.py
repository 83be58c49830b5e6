"""What the watcher writes: its notes on each file, and the outcome beside it."""

import hashlib
import json
import os
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from app.client.connection import Document
from app.client.watching.folder import Stamp
from app.errors import Conflict

Outcome = Literal["result", "error"]

_LONGEST_NAME = 230  # bytes, which leaves room for the ending within the usual 255


def _new_token() -> str:
    return uuid.uuid4().hex


class Entry(BaseModel):
    """How far one content of a file has come. It is saved before each step that it describes."""

    sha256: str
    stamp: Stamp
    settings: str
    """The calibration and the form fields that it was last tried with."""
    token: str = Field(default_factory=_new_token)
    """The idempotency key of its upload and of its prediction."""
    dataset_id: str | None = None
    uploaded_at: str | None = None
    """By the service's clock."""
    outcome: Outcome | None = None
    """Once it is final."""

    def begin_again(self, settings: str) -> None:
        """Only where no result has come of it, nor will."""
        self.token, self.settings = _new_token(), settings
        self.dataset_id = self.uploaded_at = self.outcome = None


class Ledger:
    """Small files, since a database is not safe on a network share."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._notes = folder, folder / ".assayd"
        self._lock = FileLock(self._notes / "lock", timeout=0)
        self._locked: tuple[int, int] | None = None

    def claim(self) -> None:
        """Keeps other watchers out. A share that went away, or was swapped, has lost the lock."""
        if self._locked and self._locked == self._lock_identity():
            return
        self.release()
        self._notes.mkdir(exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise Conflict(
                "folder_in_use", f"Another `assayd watch` has {self._folder}. Stop that one first."
            ) from None
        self._locked = self._lock_identity()

    def release(self) -> None:
        self._locked = None
        with suppress(OSError):
            self._lock.release()

    def read(self, file: Path) -> Entry | None:
        try:
            return Entry.model_validate_json(self._note(file).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save(self, file: Path, entry: Entry) -> None:
        _replace(self._note(file), entry.model_dump_json())

    def set_aside(self, file: Path) -> None:
        """While a file is rewritten, its old outcome would pass for the new measurement's."""
        beside(file, "error").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            beside(file, "result").replace(self._note(file).with_suffix(".aside"))

    def put_back(self, file: Path) -> None:
        with suppress(FileNotFoundError):
            self._note(file).with_suffix(".aside").replace(beside(file, "result"))

    def drop_outcome(self, file: Path) -> None:
        aside = self._note(file).with_suffix(".aside")
        for path in (beside(file, "result"), beside(file, "error"), aside):
            path.unlink(missing_ok=True)

    def _note(self, file: Path) -> Path:
        return self._notes / f"{_digest(file.relative_to(self._folder).as_posix())}.json"

    def _lock_identity(self) -> tuple[int, int] | None:
        with suppress(OSError):
            found = os.stat(self._lock.lock_file)
            return found.st_dev, found.st_ino
        return None


def beside(file: Path, outcome: Outcome) -> Path:
    name = file.name
    if len(os.fsencode(name)) > _LONGEST_NAME:
        name = f"{name[:50]}-{_digest(name)[:16]}"
    return file.with_name(f"{name}.assayd-{outcome}.json")


def put_beside(file: Path, outcome: Outcome, document: Document) -> None:
    beside(file, "error" if outcome == "result" else "result").unlink(missing_ok=True)
    _replace(beside(file, outcome), json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def has_result(file: Path, sha256: str) -> bool:
    """Whether the result beside it is of these bytes, as after both were moved here together."""
    try:
        return bool(json.loads(beside(file, "result").read_bytes())["file"]["sha256"] == sha256)
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return False


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:32]


def _replace(path: Path, text: str) -> None:
    """Whole or not at all. With one name for the partial file, crashes leave no pile of them."""
    partial = path.with_name(".assayd-partial")
    partial.unlink(missing_ok=True)
    with partial.open("xb") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)
