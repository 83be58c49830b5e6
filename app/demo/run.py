"""A throwaway service with a tour of it."""

import signal
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from app.demo.tour import tour
from app.errors import CannotStart
from app.server import serve
from app.services.keys import new_key
from app.settings import Settings


def run_demo(port: int) -> None:
    """Has its own store and key, whatever the environment names, so it cannot touch real data."""
    key, failures = new_key(), []

    def stop_if_failed(finished: Future[None]) -> None:
        if error := finished.exception():
            failures.append(error)
            signal.raise_signal(signal.SIGTERM)

    with TemporaryDirectory(prefix="assayd-demo-") as folder, ThreadPoolExecutor(1) as thread:
        settings = Settings(
            host="127.0.0.1",
            port=port,
            data_dir=Path(folder),
            workers=1,
            drain_seconds=0,
            log_level="warning",
            database_url=None,
            admin_key=SecretStr(key),
        )

        def start_tour(url: str) -> None:
            thread.submit(tour, url, key, Path(folder)).add_done_callback(stop_if_failed)

        try:
            serve(settings, start_tour)
        finally:
            if failures:
                raise CannotStart("demo_failed", f"The demo did not finish: {failures[0]}")
