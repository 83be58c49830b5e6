"""An executor's id: unique among those running, and the same after a restart.

DBOS gives an executor back the jobs that its id left unfinished, and runs a job twice if two
live executors share an id. So ids are kept in numbered files, and each is used under a lock.
"""

import itertools
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def executor_id(folder: Path) -> Iterator[str]:
    folder.mkdir(exist_ok=True)
    for number in itertools.count():
        try:
            held = FileLock(folder / f"{number}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            path = folder / f"{number}.id"
            if not path.exists() or not path.read_text():
                path.write_text(uuid.uuid4().hex)
            yield path.read_text()
        return
