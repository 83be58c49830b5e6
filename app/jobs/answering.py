"""The loop of a child process: it answers each task on stdin, and has no database."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from app.errors import InvalidInput
from app.jobs.messages import receive, send
from app.schemas.tasks import Failure

_SECONDS_BETWEEN_PROGRESS = 0.2

Inbox = SimpleQueue[tuple[str, list[bytes]]]
Compute = Callable[[str, list[bytes], Callable[[float], None]], list[bytes]]


def answer_tasks(compute: Compute) -> None:
    _confine(*map(int, sys.argv[1:]))
    # Whatever a library prints goes to the log, and cannot garble a message.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    inbox: Inbox = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    while True:
        send(replies, *_answer(compute, *inbox.get(), replies))


def _confine(megabytes: int, niceness: int) -> None:
    if sys.platform != "win32":
        import resource

        os.nice(niceness)
        with suppress(ValueError):  # the machine's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)


def _listen(inbox: Inbox) -> None:
    """The pipe closes when the parent ends, however it ends, and the child goes with it."""
    try:
        while True:
            inbox.put(receive(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(
    compute: Compute, kind: str, inputs: list[bytes], replies: IO[bytes]
) -> tuple[str, list[bytes]]:
    reported_at = time.monotonic()

    def progress(fraction: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _SECONDS_BETWEEN_PROGRESS:
            reported_at = time.monotonic()
            send(replies, "progress", [str(float(fraction)).encode()])

    try:
        return "done", compute(kind, inputs, progress)
    except InvalidInput as error:
        failure = Failure(code=error.code, detail=error.detail, cause="data")
    except MemoryError:
        failure = Failure(
            code="job_too_large",
            detail="The job needs more memory than a worker may take. Send fewer or smaller "
            "spectra, or raise ASSAYD_MAX_JOB_MEGABYTES.",
            cause="data",
        )
    except Exception as error:
        traceback.print_exc()
        failure = Failure.unexpected(error)
    return "failed", [failure.model_dump_json().encode()]
