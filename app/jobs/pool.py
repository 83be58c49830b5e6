"""Warm child processes, which do the numerics and can be killed at any moment."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from app.jobs.messages import receive, send

# Jobs run side by side, and their matrices are too small to gain from threads.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class ChildDied(Exception):
    """The process ended before it answered."""


class OutOfTime(Exception):
    """The process was killed at the time limit."""


class PoolClosed(Exception):
    """The service is stopping."""


class Child:
    def __init__(self, megabytes: int, module: str = "app.jobs.child", niceness: int = 0) -> None:
        self._process = subprocess.Popen(
            # -P keeps a folder named `app` in the working directory from shadowing ours.
            [sys.executable, "-P", "-m", module, str(megabytes), str(niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_BLAS_THREAD,
            process_group=0,  # Ctrl-C is for the parent, which then ends its children
        )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(
        self, kind: str, inputs: list[bytes], on_progress: Callable[[float], None], seconds: float
    ) -> tuple[str, list[bytes]]:
        """The child's last message about the task. Empties `inputs` once they are sent."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        deadline = time.monotonic() + seconds
        (alarm := threading.Timer(seconds, self.kill)).start()
        try:
            send(requests, kind, inputs)
            inputs.clear()
            while (message := receive(replies))[0] == "progress":
                on_progress(float(message[1][0]))
        except (EOFError, OSError):
            if time.monotonic() >= deadline:
                raise OutOfTime from None
            raise ChildDied(f"exit status {self._process.wait()}") from None
        finally:
            alarm.cancel()
        return message

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def discard(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


class ChildPool:
    """Starts with `size` children, and gains one whenever all are busy. Borrowers are bounded."""

    def __init__(self, size: int, megabytes: int) -> None:
        self._lock = threading.Lock()
        self._megabytes = megabytes
        self.closed = False
        self._idle = [Child(megabytes) for _ in range(size)]
        self._children = set(self._idle)

    @contextmanager
    def borrow(self) -> Iterator[Child]:
        with self._lock:
            child = self._living(self._idle.pop() if self._idle else None)
        try:
            yield child
        except BaseException:
            child.kill()  # it may be in the middle of a task, and would answer the next borrower
            raise
        finally:
            with self._lock:
                self._idle.append(self._living(child))

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for child in self._children:
                child.kill()

    def _living(self, child: Child | None) -> Child:
        """The child, or a new one in place of none or a dead one."""
        if child and child.is_alive():
            return child
        if self.closed:
            raise PoolClosed
        if child:
            self._children.remove(child)
            child.discard()
        self._children.add(replacement := Child(self._megabytes))
        return replacement
