"""The look that all plots share, and their way to SVG."""

import re
import warnings
from io import StringIO

import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

WIDTH, HEIGHT = 4.8, 3.4  # inches

# Okabe and Ito's colours, which readers with any common colour deficiency can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, "#CC79A7", "#56B4E9", "#000000")
GREY = "#6b7280"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

mpl.rcdefaults()  # a matplotlibrc of the user's must not change a report
mpl.rcParams.update(
    {
        # Text stays text, so that the browser's fonts draw any script, and `$` is a dollar.
        "svg.fonttype": "none",
        "text.parse_math": False,
        "font.sans-serif": ["DejaVu Sans", "Arial"],
        "font.size": 8.5,
        "svg.hashsalt": "assayd",
        "axes.titlesize": 9,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 6),
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": "black",
        "ytick.labelcolor": "black",
        "legend.frameon": False,
        "legend.columnspacing": 1.2,
        "legend.handletextpad": 0.5,
        "lines.linewidth": 1.4,
        "lines.markersize": 4.5,
    }
)
warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")


def new_figure(*, wide: bool) -> Figure:
    return Figure((WIDTH * (2 if wide else 1), HEIGHT), layout="constrained")


def as_svg(figure: Figure) -> bytes:
    """The same figure gives the same bytes. `dpi` is for the parts that are rasterised."""
    # Left to `savefig`, the layout would cost a second drawing of everything.
    figure.set_dpi(72)
    FigureCanvasSVG(figure)
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(text := StringIO(), format="svg", dpi=170, metadata={"Date": None})
    return _NOT_XML.sub("\ufffd", text.getvalue()).encode()
