"""The table of methods. A new method is one row here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar, get_args

from pydantic import Field

from app.analysis.contract import Fitted, Standards
from app.analysis.eem_regression import auto as eem_auto
from app.analysis.eem_regression import blls, pls_family
from app.analysis.eem_regression.predictor import RblPredictor
from app.analysis.eem_regression.screened import ScreenedPredictor
from app.analysis.first_order import pls
from app.analysis.resolution import calibration as monitoring
from app.analysis.resolution import exploration, mcr
from app.analysis.resolution.judgement import NORMALISING
from app.analysis.resolution.predictor import McrPredictor
from app.analysis.trilinear import calibration as second_order
from app.analysis.trilinear import decomposition as trilinear
from app.analysis.trilinear import tucker
from app.analysis.trilinear.predictor import TrilinearPredictor
from app.errors import InvalidInput
from app.schemas import methods as options
from app.schemas import multiway_methods as multiway
from app.schemas import series_methods as series
from app.schemas.base import Schema
from app.schemas.catalogue import CatalogueEntry
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.preprocessing import AnyCorrection, ConstructedEem, InnerFilter
from app.schemas.specifications import CalibrationSpecification, DecompositionSpecification
from app.schemas.spectra_set import Kind, SpectraSet
from app.schemas.spectrum_steps import AddNoise, Autoscale, Centre, SpectrumStep
from app.solvers.types import Progress

AnyPredictor = Annotated[
    pls.PlsPredictor | TrilinearPredictor | RblPredictor | ScreenedPredictor | McrPredictor,
    Field(discriminator="family"),
]

Calibrator = Callable[[Standards, CalibrationSpecification, Progress], Fitted]
Decomposer = Callable[[SpectraSet, DecompositionSpecification, Progress], DecompositionReport]
Run = TypeVar("Run")


@dataclass(frozen=True)
class Method(Generic[Run]):
    kinds: tuple[Kind, ...]
    run: Run
    steps: tuple[type[Schema], ...] = ()
    """The preprocessing that it applies itself. Corrections are done before any method."""


def _auto(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    fit = pls.fit if standards.grid.kind == "spectrum" else eem_auto.fit
    return fit(standards, specification, progress)


_SPECTRUM_STEPS = get_args(SpectrumStep)
_PCA_STEPS = tuple(step for step in _SPECTRUM_STEPS if step is not AddNoise)
# Centred spectra are no longer sums of pure ones, and normalised ones have lost their scale.
_MIXTURE_STEPS = tuple(step for step in _PCA_STEPS if step not in (Centre, Autoscale))
_MONITORING_STEPS = tuple(step for step in _MIXTURE_STEPS if step not in NORMALISING)
_CORRECTIONS: dict[type[Schema], tuple[Kind, ...]] = {
    step: ("eem",) if step is InnerFilter else multiway.KINDS for step in get_args(AnyCorrection)
}
_STEPS: dict[type[Schema], tuple[Kind, ...]] = {
    ConstructedEem: ("eem",),
    **dict.fromkeys(_SPECTRUM_STEPS, ("spectrum",)),
}
_CALIBRATIONS: dict[type[Schema], Method[Calibrator]] = {
    options.Auto: Method(get_args(Kind), _auto, tuple(_STEPS)),
    multiway.ParafacCalibration: Method(multiway.KINDS, second_order.fit),
    multiway.SwanrfCalibration: Method(multiway.KINDS, second_order.fit),
    multiway.AtldCalibration: Method(multiway.KINDS, second_order.fit),
    multiway.DtldCalibration: Method(multiway.KINDS, second_order.fit),
    options.Blls: Method(multiway.KINDS, blls.fit),
    options.Upls: Method(multiway.KINDS, pls_family.fit, (ConstructedEem,)),
    options.Npls: Method(multiway.KINDS, pls_family.fit, (ConstructedEem,)),
    options.Pls: Method(("spectrum",), pls.fit, _SPECTRUM_STEPS),
    options.BaggingPls: Method(("spectrum",), pls.fit, _SPECTRUM_STEPS),
    options.BoostingPls: Method(("spectrum",), pls.fit, _SPECTRUM_STEPS),
    options.LocalPls: Method(("spectrum",), pls.fit, _SPECTRUM_STEPS),
    series.McrAls: Method(("spectrum",), monitoring.fit, _MONITORING_STEPS),
}
_DECOMPOSITIONS: dict[type[Schema], Method[Decomposer]] = {
    multiway.Parafac: Method(multiway.KINDS, trilinear.decompose),
    multiway.Swanrf: Method(multiway.KINDS, trilinear.decompose),
    multiway.Atld: Method(multiway.KINDS, trilinear.decompose),
    multiway.Dtld: Method(multiway.KINDS, trilinear.decompose),
    multiway.Tucker: Method(multiway.KINDS, tucker.decompose),
    series.Pca: Method(("spectrum",), exploration.decompose, _PCA_STEPS),
    series.Efa: Method(("spectrum",), exploration.decompose, _MIXTURE_STEPS),
    series.McrAls: Method(("spectrum",), mcr.decompose, _MIXTURE_STEPS),
    series.FastIca: Method(("spectrum",), exploration.decompose, _MIXTURE_STEPS),
    series.Jade: Method(("spectrum",), exploration.decompose, _MIXTURE_STEPS),
}


def fit_method(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    run = _look_up(_CALIBRATIONS, specification, standards.grid.kind)
    return run(standards, specification, progress)


def decompose_with_method(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    run = _look_up(_DECOMPOSITIONS, specification, spectra.header.grid.kind)
    return run(spectra, specification, progress)


def catalogue() -> list[CatalogueEntry]:
    return [
        *(_entry(schema, "calibration", row.kinds) for schema, row in _CALIBRATIONS.items()),
        *(_entry(schema, "decomposition", row.kinds) for schema, row in _DECOMPOSITIONS.items()),
        *(_entry(step, "preprocessing", kinds) for step, kinds in (_CORRECTIONS | _STEPS).items()),
    ]


def _name(schema: type[Schema]) -> str:
    return schema.model_fields["name"].default


def _look_up(
    table: dict[type[Schema], Method[Run]],
    specification: CalibrationSpecification | DecompositionSpecification,
    kind: Kind,
) -> Run:
    chosen = specification.method
    method = table[type(chosen)]
    if kind not in method.kinds:
        suitable = ", ".join(_name(schema) for schema, row in table.items() if kind in row.kinds)
        raise InvalidInput(
            "method_kind_mismatch",
            f"The method '{_name(type(chosen))}' does not take spectra of kind '{kind}'. "
            f"Methods that do: {suitable or 'none'}.",
        )
    for step in specification.preprocessing or []:
        if type(step) not in method.steps or kind not in _STEPS[type(step)]:
            raise InvalidInput(
                "step_method_mismatch",
                f"The step '{step.name}' does not go with the method '{chosen.name}' on spectra of "
                f"kind '{kind}'. Leave it out, or choose another method.",
            )
    return method.run


def _entry(
    schema: type[Schema],
    use: Literal["calibration", "decomposition", "preprocessing"],
    kinds: tuple[Kind, ...],
) -> CatalogueEntry:
    described = schema.model_json_schema()
    return CatalogueEntry(
        name=_name(schema),
        use=use,
        description=described["description"],
        kinds=list(kinds),
        options={name: o for name, o in described["properties"].items() if name != "name"},
    )
