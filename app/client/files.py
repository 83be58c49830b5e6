"""Instrument files to upload."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from app.client.connection import Body
from app.client.encoding import as_form
from app.errors import InvalidInput

AnyPath = str | os.PathLike[str]

_OWN_OUTPUT = re.compile(r".*\.assayd-\w+\.json", re.IGNORECASE | re.DOTALL)
_LITTER = re.compile(
    r"[.~].*|.*~|thumbs\.db|desktop\.ini"
    r"|.*\.(te?mp|part|partial|filepart|crdownload|swp|bak|lock|lck|lnk)",
    re.IGNORECASE | re.DOTALL,
)


class Files:
    """Files, or folders of them, with a table of `references` and any of the `ReadingHints`."""

    def __init__(
        self, paths: AnyPath | Iterable[AnyPath], references: AnyPath | None = None, **hints: Any
    ) -> None:
        self.paths = [Path(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        self.references = None if references is None else Path(references)
        self.hints = hints

    def body(self, options: Mapping[str, Any]) -> Body:
        try:
            parts = [("files", upload(name, path.read_bytes())) for name, path in self._named()]
            if table := self.references:
                parts.append(("references", upload(table.name, table.read_bytes())))
        except OSError as error:
            cause = f"Cannot read {error.filename}: {error.strerror}."
            raise InvalidInput("unreadable_file", cause) from None
        return {"files": parts, "data": as_form(options, self.hints)}

    def _named(self) -> list[tuple[str, Path]]:
        """A pattern such as *.csv often takes in the references too, so those are left out."""
        found = (file for path in self.paths for file in _inside(path))
        distinct = {file.resolve(): file for file in found if not _OWN_OUTPUT.fullmatch(file.name)}
        if self.references:
            distinct.pop(self.references.resolve(), None)
        if not (files := list(distinct.values())):
            raise InvalidInput("no_files", "There is no file of spectra to send. Check the paths.")
        if len({file.name for file in files}) == len(files):
            return [(file.name, file) for file in files]
        # Under one name, the service would take them for replicates.
        steps = [Path(os.path.abspath(file)).parts for file in files]
        shared = next(i for i, each in enumerate(zip(*steps, strict=False)) if len(set(each)) > 1)
        return [("/".join(s[shared:]), file) for s, file in zip(steps, files, strict=True)]


def is_measurement(name: str) -> bool:
    """Not a hidden or temporary file, nor something that the watcher wrote."""
    return not (_LITTER.fullmatch(name) or _OWN_OUTPUT.fullmatch(name))


def upload(name: str, content: bytes) -> tuple[str, bytes, str]:
    return as_unicode(name), content, "application/octet-stream"


def as_unicode(name: str) -> str:
    """A file's name need not be valid in any encoding."""
    return name.encode(errors="backslashreplace").decode()


def _inside(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.iterdir() if file.is_file() and is_measurement(file.name))
    return sorted(files, key=lambda f: (re.sub(r"\d+", lambda n: n[0].zfill(12), f.stem), f.suffix))
