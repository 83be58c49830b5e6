"""The program of the drawing process: each order on stdin is answered with an SVG."""

import os
import sys
import traceback
from contextlib import suppress
from pkgutil import resolve_name

from app.errors import InvalidInput
from app.jobs.messages import receive, send
from app.plots.canvas import as_svg, new_figure
from app.plots.material import Material
from app.plots.orders import Order
from app.schemas.tasks import Failure


def main() -> None:
    # Whatever a library prints goes to the log, and cannot garble a message.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):  # the service has ended
        while True:
            send(replies, *_answer(*receive(sys.stdin.buffer)))


def _answer(asked: str, contents: list[bytes]) -> tuple[str, list[bytes]]:
    try:
        order = Order.model_validate_json(asked)
        figure = new_figure(wide=order.wide)
        resolve_name(f"app.plots.drawings.{order.drawing}")(figure, Material(order, contents))
        return "done", [as_svg(figure)]
    except InvalidInput as error:
        failure = Failure(code=error.code, detail=error.detail, cause="data")
    except Exception as error:
        traceback.print_exc()
        failure = Failure.unexpected(error)
    return "failed", [failure.model_dump_json().encode()]


if __name__ == "__main__":
    main()
