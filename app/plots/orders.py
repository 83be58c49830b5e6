"""What the drawing process is asked for."""

from app.plots.catalogue import Part
from app.schemas.plots import PlotQuery, Plotted


class Order(PlotQuery):
    subject: Plotted
    drawing: str
    wide: bool
    parts: tuple[Part, ...]
    """What each of the byte strings that follow holds."""
