"""Drawing in a process of its own, which starts with the first plot and shares no GIL with us."""

from app.errors import InvalidInput, Unavailable
from app.jobs.pool import Child, ChildDied, OutOfTime
from app.plots.orders import Order
from app.schemas.tasks import Failure

_MOST_SECONDS = 120
_NICENESS = 5  # where cores are short, predictions go first


class Painter:
    """For one thread at a time, though any may close it."""

    def __init__(self, megabytes: int) -> None:
        self._megabytes = megabytes
        self._child: Child | None = None

    def draw(self, order: Order, contents: list[bytes]) -> bytes:
        try:
            outcome, (answer,) = self._living().run(
                order.model_dump_json(), contents, lambda _fraction: None, _MOST_SECONDS
            )
        except (ChildDied, OutOfTime):
            detail = "The drawing process stopped before it had finished. Ask for the plot again."
            raise Unavailable("plot_failed", detail) from None
        if outcome == "done":
            return answer
        failure = Failure.model_validate_json(answer)
        if failure.cause == "data":
            raise InvalidInput(failure.code, failure.detail)
        raise Unavailable("plot_failed", "The plot could not be drawn. The service's log has more.")

    def close(self) -> None:
        if self._child:
            self._child.kill()

    def _living(self) -> Child:
        if self._child and self._child.is_alive():
            return self._child
        if self._child:
            self._child.discard()
        self._child = Child(self._megabytes, "app.plots.child", _NICENESS)
        return self._child
