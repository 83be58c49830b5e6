"""Every kind of plot: its words, who draws it, and from what. It needs no matplotlib."""

from dataclasses import dataclass, replace
from typing import Literal

from app.schemas.plots import PlotName

Part = Literal[
    "header", "array", "model", "model_arrays", "calibration", "report", "rules", "results", "chart"
]


@dataclass(frozen=True)
class Plot:
    name: PlotName
    drawing: str
    """`module:function` in `app.plots.drawings`."""
    needs: tuple[Part, ...]
    title: str
    caption: str
    wide: bool = False
    takes_sample: bool = False


_SPECTRA: tuple[Part, ...] = ("header", "array")
_MODEL: tuple[Part, ...] = ("model", "model_arrays")

SPECTRA = Plot(
    "spectra",
    "spectra:as_measured",
    _SPECTRA,
    "Spectra as measured",
    "Look for spectra that stand apart, flat tops and steps.",
)
PREPROCESSED = Plot(
    "preprocessed",
    "spectra:preprocessed",
    (*_SPECTRA, *_MODEL, "calibration"),
    "Spectra after preprocessing",
    "What the model sees. Bands whose height follows the colour carry the analyte.",
)
RAW_LANDSCAPE = Plot(
    "landscapes",
    "landscapes:as_measured",
    _SPECTRA,
    "One sample as measured",
    "Scatter runs along diagonals, and missing cells are grey.",
    takes_sample=True,
)
STANDARD_LANDSCAPES = Plot(
    "landscapes",
    "landscapes:of_standard",
    (*_SPECTRA, *_MODEL, "calibration"),
    "One sample, from measurement to residual",
    "Grey cells are masked or missing. The residual should look like noise: a peak in it is "
    "something that the model lacks.",
    wide=True,
    takes_sample=True,
)
RESOLVED_LANDSCAPES = replace(
    STANDARD_LANDSCAPES, drawing="landscapes:of_resolved", needs=(*_SPECTRA, "report")
)
UNKNOWN_LANDSCAPES = replace(
    STANDARD_LANDSCAPES,
    drawing="landscapes:of_unknown",
    needs=(*_SPECTRA, *_MODEL, "calibration", "results"),
    title="One sample of the run",
    caption="Grey cells are masked or missing. Where the calibration resolves its analytes, the "
    "remainder shows the matrix and interferents that were set aside.",
)
PROFILES = Plot(
    "profiles",
    "components:profiles",
    ("report",),
    "Resolved profiles",
    "A real component has smooth profiles and nothing below zero. A fluorophore has one emission "
    "peak.",
    wide=True,
)
TUCKER_PROFILES = replace(
    PROFILES,
    title="Loadings",
    caption="They span each axis's variation, and are not the spectra of pure components.",
)
PURE_SPECTRA = Plot(
    "profiles",
    "series:spectra",
    ("report",),
    "Resolved spectra",
    "Shading, where there is any, covers the other spectra that fit equally well.",
)
SCORES = Plot(
    "scores",
    "components:scores",
    ("report",),
    "Scores",
    "How much of each component each sample holds.",
)
TIME_PROFILES = Plot(
    "scores",
    "series:concentrations",
    ("report",),
    "Concentration profiles",
    "Shading, where there is any, covers the other profiles that fit equally well.",
)
SERIES_SCORES = replace(
    TIME_PROFILES, title="Scores", caption="They follow the changes, but are not concentrations."
)
SERIES_LOADINGS = replace(
    PURE_SPECTRA, title="Loadings", caption="They need not be the spectra of pure species."
)
SCAN = Plot(
    "scan",
    "components:scan",
    ("report",),
    "Scan over component counts",
    "With too many components the residual stops falling and core consistency collapses.",
)
SINGULAR_VALUES = Plot(
    "singular_values",
    "series:singular_values",
    ("report",),
    "Singular values",
    "Each species lifts one value clear of the slowly falling noise.",
)
EFA = Plot(
    "efa",
    "series:evolving_factors",
    ("report",),
    "Evolving factor analysis",
    "A forward curve leaves the noise when a species appears, and a backward curve returns to it "
    "when one goes.",
    wide=True,
)
RESIDUALS = Plot(
    "residuals",
    "components:residuals",
    ("report",),
    "Residuals along each way",
    "They are flat, or follow the noise, where the model holds.",
    wide=True,
)
STANDARDS = Plot(
    "predicted",
    "agreement:of_standards",
    ("calibration",),
    "Predicted against reference",
    "Cross-validated values come from models that did not see the standard. A curve or a funnel "
    "in the errors means that one line does not serve the whole range.",
    wide=True,
)
VALIDATED = replace(
    STANDARDS,
    drawing="agreement:of_validation",
    needs=("report",),
    title="Independent samples against their references",
    caption="Bars are 95 % prediction intervals. Rejected samples are left out.",
)
FOUND = replace(
    STANDARDS,
    drawing="agreement:of_run",
    needs=("results",),
    title="Found against known",
    caption="Every result that has a recovery. For a spike, the gain against the amount added.",
)
ERROR = Plot(
    "error",
    "regression:error",
    ("calibration",),
    "Error against components",
    "The cross-validated error should have stopped falling at the chosen count.",
)
PLAIN_ERROR = replace(
    ERROR,
    drawing="regression:error_of_plain_pls",
    needs=(*_SPECTRA, *_MODEL, "calibration"),
    caption="The curve is plain PLS on the final preprocessing and wavelengths. The reported error "
    "repeats every choice in each fold, and is the one to trust.",
)
COEFFICIENTS = Plot(
    "coefficients",
    "regression:coefficients",
    (*_MODEL, "calibration"),
    "Regression coefficients",
    "They apply to the preprocessed spectrum. Jagged coefficients amplify noise.",
)
STANDARD_DISTANCES = Plot(
    "distances",
    "regression:distances_of_standards",
    (*_SPECTRA, *_MODEL),
    "T² against Q",
    "A high T² is an extreme sample of the usual kind. A high Q is a spectrum that the model does "
    "not describe.",
)
RUN_DISTANCES = replace(
    STANDARD_DISTANCES, drawing="regression:distances_of_run", needs=("results",)
)
CONCENTRATIONS = Plot(
    "concentrations",
    "runs:concentrations",
    ("header", "results"),
    "Estimates",
    "With 95 % prediction intervals. Rejected samples are left out.",
)
RECOVERIES = Plot(
    "recoveries",
    "runs:recoveries",
    ("results", "rules"),
    "Recoveries",
    "Bars are two standard errors. The windows are the run's QC rules, which bind only QC and "
    "spiked samples.",
)
ELLIPSE = Plot(
    "ellipse",
    "runs:ellipse",
    ("report", "results"),
    "Confidence ellipse",
    "Of the line of found on known. If it holds the ideal point, no bias shows. A noisy method has "
    "a large ellipse, so read it beside the RMSEP.",
)
CONTROL_CHART = Plot(
    "control_chart",
    "runs:control_chart",
    ("chart",),
    "Control chart",
    "Results against the reference values that arrived later, in units of each result's own error.",
    wide=True,
)
