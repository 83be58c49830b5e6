"""The log: a JSON object on each line of stderr."""

import logging
from contextvars import ContextVar

from pythonjsonlogger.orjson import OrjsonFormatter

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def start_logging(level: str) -> None:
    """Libraries get no lower than warnings, as their chatter holds URLs and parameters."""
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        OrjsonFormatter([*names, "message"], rename_fields=names, timestamp="time")
    )
    handler.addFilter(_with_request_id)
    logging.getLogger().addHandler(handler)
    logging.getLogger("app").setLevel(level.upper())
    # DBOS adds a handler with its own format unless it has one.
    logging.getLogger("dbos").addHandler(handler)
    logging.getLogger("dbos").propagate = False
    logging.captureWarnings(True)


def _with_request_id(record: logging.LogRecord) -> bool:
    if current := request_id.get():
        record.request_id = current
    return True
