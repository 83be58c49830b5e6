"""Looking at the instrument's files, which are only ever opened to be read."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import psutil

from app.client.files import is_measurement


class Stamp(NamedTuple):
    """While it stays the same, so do the bytes. A copy can keep the size and `modified`."""

    size: int
    modified: int
    changed: int
    inode: int


def stamp_of(file: Path | int) -> Stamp:
    found = os.stat(file)
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


@dataclass(frozen=True)
class Folder:
    path: Path
    patterns: Sequence[str] = ()
    recursive: bool = False
    since: datetime | None = None

    def scan(self) -> dict[Path, Stamp]:
        """Oldest first. Raises OSError while the folder is away."""
        found, earliest = {}, self.since.timestamp() * 1e9 if self.since else float("-inf")
        logs = _own_logs()
        for path in self._files(self.path):
            # On Windows the listing's own sizes lag behind a writer, so each file is asked.
            with suppress(OSError):
                stamp = stamp_of(path)
                if stamp.modified >= earliest and stamp not in logs:
                    found[path] = stamp
        return dict(sorted(found.items(), key=lambda item: (item[1].modified, item[0].name)))

    def _files(self, folder: Path) -> Iterator[Path]:
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if is_measurement(entry.name)]
        for entry in entries:
            with suppress(OSError):
                if self.recursive and entry.is_dir(follow_symlinks=False):
                    yield from self._files(Path(entry))
                elif entry.is_file() and self._is_wanted(entry.name.casefold()):
                    yield Path(entry)

    def _is_wanted(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern.casefold()) for pattern in self.patterns or ["*"])


def _own_logs() -> list[Stamp]:
    """The watcher's output may have been sent to a file in the folder."""
    stamps = []
    for descriptor in (1, 2):
        with suppress(OSError):
            stamps.append(stamp_of(descriptor))
    return stamps


def being_written(paths: Sequence[Path]) -> set[Path]:
    """Those that some program has open for writing, as far as the system will say."""
    if sys.platform == "win32":
        return {path for path in paths if not _opens_without_writers(path)}
    open_paths = set()
    for process in psutil.process_iter() if paths else ():
        with suppress(psutil.Error, OSError):
            open_paths |= {f.path for f in process.open_files() if getattr(f, "mode", "r") != "r"}
    return {path for path in paths if os.path.realpath(path) in open_paths}


if sys.platform == "win32":
    import _winapi

    _FILE_SHARE_READ = 1
    _SHARING_VIOLATION = 32

    def _opens_without_writers(path: Path) -> bool:
        access, existing = _winapi.GENERIC_READ, _winapi.OPEN_EXISTING
        try:
            handle = _winapi.CreateFile(str(path), access, _FILE_SHARE_READ, 0, existing, 0, 0)
        except OSError as error:
            return error.winerror != _SHARING_VIOLATION
        _winapi.CloseHandle(handle)
        return True
