"""Deciding when each file in a folder is complete, and when to try it again."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from app.client.connection import Connection, Document
from app.client.errors import ServiceError
from app.client.watching.folder import Folder, Stamp, being_written
from app.client.watching.ledger import Entry, Ledger
from app.client.watching.posting import Changed, Poster
from app.client.watching.troubles import Trouble, trouble_of
from app.errors import AssaydError, Conflict

_LONGEST_PAUSE = 15.0  # seconds between tries that cost little
_COSTLY_PAUSES = 60.0, 6 * 3600.0  # the first and the longest, after a job or a large upload
_SLOW_JOB = 30.0


class Listener(Protocol):
    def predicted(self, file: Path, prediction: Document) -> None: ...

    def refused(self, file: Path, error: ServiceError) -> None: ...

    def missed(self, file: Path) -> None:
        """It was complete, and was overwritten before the service could take it."""

    def waiting(self, subject: Path, why: AssaydError) -> None:
        """Told once for each cause, of a file or of the whole folder."""


@dataclass
class _Delay:
    until: float = 0.0
    pause: float = 0.0
    cause: str = ""


@dataclass
class _Seen:
    stamp: Stamp
    since: float
    quiet: float
    """How long it must stay as it is."""
    entry: Entry | None
    was_tried: bool = False
    delay: _Delay = field(default_factory=_Delay)


class Watcher:
    def __init__(
        self,
        connection: Connection,
        folder: Folder,
        calibration: str,
        fields: Mapping[str, str],
        listener: Listener,
        settle: float,
    ) -> None:
        self._folder, self._listener, self._settle = folder, listener, settle
        self._ledger = Ledger(folder.path)
        self._poster = Poster(connection, self._ledger, calibration, fields)
        self._seen: dict[Path, _Seen] = {}
        self._delay, self._has_claimed = _Delay(), False
        self._poll = min(max(settle / 5, 0.02), 1.0)

    def run(self, *, once: bool = False) -> None:
        """For ever or, with `once`, until every file has had one try or none can get through."""
        try:
            while True:
                start = time.monotonic()
                untried = self._look()
                looking = time.monotonic() - start
                self._post_ready(untried)
                if once and (self._delay.cause or all(self._seen[f].was_tried for f in untried)):
                    return
                time.sleep(max(self._poll, 4 * looking))  # a large folder must not take a core
        finally:
            self._ledger.release()

    def _look(self) -> list[Path]:
        """The files that have no outcome yet."""
        try:
            self._ledger.claim()
            self._has_claimed = True
            stamps = self._folder.scan()
        except (OSError, Conflict) as error:
            if isinstance(error, Conflict) and not self._has_claimed:
                raise
            self._ledger.release()
            self._seen = {}
            self._postpone(self._folder.path, self._delay, _unusable(error), 0, 0)
            return []
        if self._delay.cause in ("unusable_path", "folder_in_use"):
            self._delay = _Delay()
        self._seen = {file: self._noticed(file, stamp) for file, stamp in stamps.items()}
        return [file for file, seen in self._seen.items() if self._is_open(file, seen)]

    def _noticed(self, file: Path, stamp: Stamp) -> _Seen:
        old, now = self._seen.get(file), time.monotonic()
        if old and old.stamp == stamp:
            return old
        if old and self._delay.cause and now > old.since + old.quiet and self._is_open(file, old):
            self._listener.missed(file)
        seen = _Seen(stamp, now, self._settle, None)
        with suppress(OSError):  # it is met again, and reported, when the file is posted
            seen.entry = self._ledger.read(file)
            if seen.entry and seen.entry.stamp.size != stamp.size:
                self._ledger.set_aside(file)
        if old and old.stamp.size and not old.was_tried and not _is_known(old):
            # A writer that has paused before is given twice its longest pause.
            seen.quiet = max(old.quiet, min(2 * (now - old.since), 10 * self._settle))
        return seen

    def _is_open(self, file: Path, seen: _Seen) -> bool:
        if not seen.stamp.size:  # instruments often make the file before they measure
            return False
        try:
            return not (seen.entry and _is_known(seen) and self._poster.is_final(file, seen.entry))
        except OSError:
            return True

    def _post_ready(self, files: list[Path]) -> None:
        now = time.monotonic()
        if now < self._delay.until:
            return
        seen = self._seen
        ready = [f for f in files if now >= max(seen[f].since + seen[f].quiet, seen[f].delay.until)]
        held_open = being_written(ready)
        for file in ready:
            seen[file].was_tried = True
            if file in held_open:
                why = AssaydError("file_in_use", "Another program has it open for writing.")
                self._postpone(file, seen[file].delay, why, self._poll, self._settle)
            elif not self._post(file, seen[file]):
                return

    def _post(self, file: Path, seen: _Seen) -> bool:
        """Whether other files may get through."""
        slow_at = time.monotonic() + _SLOW_JOB

        def progress(status: str, _fraction: float) -> None:
            nonlocal slow_at
            if status != "succeeded" and time.monotonic() > slow_at:
                slow_at = math.inf
                self._listener.waiting(file, AssaydError("not_finished", f"Its job is {status}."))

        try:
            try:
                prediction = self._poster.post(file, seen.stamp, progress)
            except ServiceError as error:
                if not self._failed(file, seen, error):
                    return False
            else:
                self._delay = _Delay()
                if prediction:
                    self._listener.predicted(file, prediction)
            seen.entry = self._ledger.read(file)
        except Changed:
            seen.was_tried = False
        except (OSError, MemoryError) as error:
            self._postpone(file, seen.delay, _unusable(error), self._poll, _LONGEST_PAUSE)
        except (LookupError, TypeError) as error:
            why = AssaydError("unexpected_answer", f"The answer is not understood: {error!r}.")
            self._postpone(file, seen.delay, why, self._poll, _LONGEST_PAUSE)
        return True

    def _failed(self, file: Path, seen: _Seen, error: ServiceError) -> bool:
        trouble = trouble_of(error)
        if trouble is Trouble.GENERAL:
            self._postpone(self._folder.path, self._delay, error, self._poll, _LONGEST_PAUSE)
            return False
        if trouble is Trouble.FINAL:
            self._delay = _Delay()
            self._listener.refused(file, error)
        elif trouble is Trouble.LIMIT:
            self._postpone(file, seen.delay, error, *_COSTLY_PAUSES)
        else:
            self._postpone(file, seen.delay, error, self._poll, _LONGEST_PAUSE)
        return True

    def _postpone(
        self, subject: Path, delay: _Delay, why: AssaydError, first: float, longest: float
    ) -> None:
        if why.code != delay.cause:
            self._listener.waiting(subject, why)
        delay.cause, delay.pause = why.code, min(max(2 * delay.pause, first), longest)
        delay.until = time.monotonic() + delay.pause


def _is_known(seen: _Seen) -> bool:
    return seen.entry is not None and seen.entry.stamp == seen.stamp


def _unusable(error: Exception) -> AssaydError:
    if isinstance(error, AssaydError):
        return error
    if not isinstance(error, OSError):
        return AssaydError("unusable_path", "It does not fit in memory.")
    return AssaydError("unusable_path", f"Cannot use {error.filename or 'it'}: {error.strerror}.")
