"""The child process that draws plots."""

import os
import subprocess
import sys

from app.jobs.pool import ONE_BLAS_THREAD, Child

_NICENESS = 5  # where cores are short, predictions go first


class DrawingChild(Child):
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.plots.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_BLAS_THREAD,
            process_group=0,  # away from Ctrl-C; Linux weighs niceness only within a session
        )
        if sys.platform != "win32":
            own = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, self._process.pid, own + _NICENESS)
