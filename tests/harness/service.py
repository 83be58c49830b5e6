"""Starting and stopping real assayd processes."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil

KEY = "key-for-tests"
COMMAND = Path(sys.executable).with_name("assayd")
PATIENCE = 120  # seconds; only a test that is about to fail waits this long


def eventually(condition):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def environment(**variables):
    """Ours without any assayd settings, and `variables` that are not None."""
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("ASSAYD_")}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of many processes compiles everything
    return inherited | {name: str(v) for name, v in variables.items() if v is not None}


class Process:
    def __init__(self, command, folder, **variables):
        self._log = folder / f"{uuid.uuid4().hex}.log"
        with self._log.open("wb") as log:
            self.popen = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env=environment(**variables),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.client = None

    @property
    def output(self):
        return self._log.read_text()

    def expect(self, pattern):
        """Waits for the output to match."""

        def found():
            ended = self.popen.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, self.output
            return match

        return eventually(found)

    def connect(self, key=KEY):
        url = self.expect(r"Serving on (http://[^\s;]+)")[1]
        headers = {"Authorization": f"Bearer {key}"}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False)
        assert self.client.get("/health").status_code == 200
        return self

    def children(self):
        return psutil.Process(self.popen.pid).children()

    def stop(self, number=signal.SIGTERM):
        """The exit status."""
        self.popen.send_signal(number)
        try:
            return self.popen.wait(PATIENCE)
        finally:
            self.popen.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.stop()
        if self.client:
            self.client.close()


class Service(ExitStack):
    """One installation: a data directory and a database, with any number of processes."""

    def __init__(self, folder, database_url=None, command=COMMAND):
        super().__init__()
        self.folder, self.database_url, self._command = folder, database_url, command

    def start(self, *arguments, **variables):
        defaults = {
            "ASSAYD_DATABASE_URL": self.database_url,
            "ASSAYD_ADMIN_KEY": KEY,
            "ASSAYD_DRAIN_SECONDS": 0,
        }
        process = Process([self._command, *arguments], self.folder, **defaults | variables)
        return self.enter_context(process)

    def serve(self, workers=1, **variables):
        return self.start("serve", "--port", 0, "--workers", workers, **variables).connect()

    def work(self, workers=1, **variables):
        process = self.start("worker", "--workers", workers, **variables)
        process.expect("Running")
        return process
