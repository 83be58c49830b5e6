"""Writes this release's fixture: `python -m tests.stored.make`.

Run it for each release. The fixtures of earlier releases stay, and are never written again.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from app.version import VERSION
from tests.harness.calls import get, listed
from tests.harness.service import Service
from tests.stored import history
from tests.stored.layout import ANSWERS, COLLECTIONS, DATABASE, EXPORT, RELEASES


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        with Service(folder) as service:
            with service.serve() as server:
                export = history.work(server.client)
                answers = _answers(server.client)
            with service.serve(workers=0) as server:
                history.leave_a_job_waiting(server.client)
        (folder / EXPORT).write_bytes(export)
        (folder / ANSWERS).write_text(json.dumps(answers, separators=(",", ":")))
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            database.execute("VACUUM")
        target = RELEASES / f"{VERSION}.tar.xz"
        with tarfile.open(target, "w:xz", preset=9) as archive:
            for member in (DATABASE, EXPORT, ANSWERS):
                archive.add(folder / member, member, filter=_without_owner)
    print(f"{target}: {target.stat().st_size // 1000} kB")


def _answers(client):
    """By collection: each resource as this release shows it."""
    answers = {"audit": listed(client, "audit", limit=1000)}
    for name in COLLECTIONS:
        items = listed(client, name, limit=1000)
        answers[name] = [get(client, f"/v1/{name}/{item['id']}") for item in items]
    return answers


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    main()
