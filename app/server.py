"""The two kinds of process: the API with its workers, and workers alone."""

import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from functools import partial

import uvicorn
from threadpoolctl import threadpool_limits

from app.api.factory import create_app
from app.console.mounting import with_console
from app.errors import CannotStart
from app.logs import start_logging
from app.services.backend import Backend, open_backend
from app.services.keys import set_up_administrator
from app.services.plots import Studio, open_studio
from app.settings import Settings

_SECONDS_TO_FINISH_REQUESTS = 10
_SECONDS_TO_CLOSE = 8


def serve(settings: Settings, on_ready: Callable[[str], None]) -> None:
    """Serves until it is told to stop. `on_ready` gets the address."""
    _prepare_process(settings)
    with (
        _listen(settings) as listener,
        open_backend(settings) as backend,
        open_studio(backend) as studio,
    ):
        configured = settings.admin_key.get_secret_value() if settings.admin_key else None
        if key := set_up_administrator(backend.engine, configured):
            print(f"The administrator's key, shown only this once: {key}", flush=True)
        server = _Server(backend, studio)
        on_ready(_address(listener))
        server.run([listener])


def work(settings: Settings, on_ready: Callable[[], None]) -> None:
    """Runs jobs until it is told to stop."""
    if settings.workers == 0:
        raise CannotStart("no_workers", "A worker process needs --workers of 1 or more.")
    _prepare_process(settings)
    with open_backend(settings):
        on_ready()
        threading.Event().wait()


class _Server(uvicorn.Server):
    def __init__(self, backend: Backend, studio: Studio) -> None:
        self._backend = backend
        super().__init__(
            uvicorn.Config(
                with_console(create_app(backend, studio)),
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_graceful_shutdown=_SECONDS_TO_FINISH_REQUESTS,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._backend.waiters.release()  # or uvicorn would sit out every `?wait=`
        await super().shutdown(sockets)


def _prepare_process(settings: Settings) -> None:
    start_logging(settings.log_level)
    threadpool_limits(1)  # requests run side by side, and their matrices are small
    gc.freeze()  # what was imported is never garbage
    for number in (signal.SIGINT, signal.SIGTERM):
        # uvicorn takes it first, and passes it on when it is done.
        signal.signal(number, partial(_stop, settings.drain_seconds))


def _stop(drain_seconds: float, _number: int, _frame: object) -> None:
    # DBOS's threads wait for ever on a database that is down. Leaving them loses nothing.
    deadline = threading.Timer(drain_seconds + _SECONDS_TO_CLOSE, os._exit, [1])
    deadline.daemon = True
    deadline.start()
    sys.exit(0)  # an exception, so that the backend is closed on the way out


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise CannotStart(
            "cannot_listen",
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. Choose "
            "another port with --port or ASSAYD_PORT; 0 takes any that is free.",
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
