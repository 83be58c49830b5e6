"""The program of the drawing process: each order is answered with an SVG."""

from pkgutil import resolve_name

from app.jobs.answering import answer_tasks
from app.plots.canvas import as_svg, new_figure
from app.plots.material import Material
from app.plots.orders import Order


def _draw(asked: str, contents: list[bytes], _progress: object) -> list[bytes]:
    order = Order.model_validate_json(asked)
    figure = new_figure(wide=order.wide)
    resolve_name(f"app.plots.drawings.{order.drawing}")(figure, Material(order, contents))
    return [as_svg(figure)]


if __name__ == "__main__":
    answer_tasks(_draw)
