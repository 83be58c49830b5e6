"""Warm child processes, which do the numerics and can be killed at any moment."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from app.jobs.messages import receive, send

# Jobs run side by side, and their matrices are too small to gain from threads.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class ChildDied(Exception):
    """The process ended before it answered."""


class PoolClosed(Exception):
    """The service is stopping."""


class Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps a folder named `app` in the working directory from shadowing ours.
            [sys.executable, "-P", "-m", "app.jobs.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_BLAS_THREAD,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its children
        )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(
        self, kind: str, inputs: list[bytes], on_progress: Callable[[float], None]
    ) -> tuple[str, list[bytes]]:
        """The child's last message about the task. Empties `inputs` once they are sent."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        try:
            send(requests, kind, inputs)
            inputs.clear()
            while (message := receive(replies))[0] == "progress":
                on_progress(float(message[1][0]))
        except (EOFError, OSError):
            raise ChildDied(f"exit status {self._process.wait()}") from None
        return message

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def discard(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


class ChildPool:
    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self.closed = False
        self._children = {Child() for _ in range(size)}
        self._idle: SimpleQueue[Child] = SimpleQueue()
        for child in self._children:
            self._idle.put(child)

    @contextmanager
    def borrow(self) -> Iterator[Child]:
        child = self._idle.get()
        try:
            child = self._revive(child)
            yield child
        except BaseException:
            child.kill()  # it may be in the middle of a task, and would answer the next borrower
            raise
        finally:
            try:
                child = self._revive(child)
            finally:
                self._idle.put(child)

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for child in self._children:
                child.kill()

    def _revive(self, child: Child) -> Child:
        """The child, or a new one if it is dead."""
        with self._lock:
            if child.is_alive():
                return child
            if self.closed:
                raise PoolClosed
            self._children.add(replacement := Child())
            self._children.remove(child)
            child.discard()
            return replacement
