"""The form that chooses a method, and the request that its fields stand for."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic_core import from_json

from app.console.wording import label
from app.errors import InvalidInput
from app.schemas.spectra_set import Kind
from app.services import about


@dataclass(frozen=True)
class Choice:
    title: str
    stands_for: Any


def _derivative(order: int) -> dict[str, Any]:
    return {"name": "savitzky_golay", "derivative": order}


_SNV = {"name": "snv"}
PREPROCESSING: dict[Kind, dict[str, Choice]] = {
    "spectrum": {
        "none": Choice("None", []),
        "snv": Choice("SNV", [_SNV]),
        "msc": Choice("MSC", [{"name": "msc"}]),
        "snv_detrend": Choice("SNV and detrending", [_SNV, {"name": "detrend"}]),
        "first": Choice("First derivative", [_derivative(1)]),
        "second": Choice("Second derivative", [_derivative(2)]),
        "snv_first": Choice("SNV and first derivative", [_SNV, _derivative(1)]),
        "absorbance": Choice("Conversion to absorbance", [{"name": "to_absorbance"}]),
    },
    "eem": {
        "none": Choice("None", []),
        "inner_filter": Choice("Inner-filter correction", [{"name": "inner_filter"}]),
        "raman_units": Choice("Raman units", [{"name": "raman_units"}]),
        "interpolate": Choice("Interpolating the scatter", [{"name": "interpolate_scatter"}]),
    },
    "array": {},
}
_RBL = {"rbl": Choice("with RBL, for interferents", {"rbl": True})}
_VARIANTS = {
    "upls": _RBL,
    "npls": _RBL,
    "pls": {
        name: Choice(f"on wavelengths from {label(name)}", {"selection": {"name": name}})
        for name in ("sipls", "cars")
    },
}


@cache
def methods_for(use: Literal["calibration", "decomposition"], kind: Kind) -> dict[str, Choice]:
    found = {}
    for entry in about.methods().items:
        if entry.use == use and kind in entry.kinds:
            title, method = label(entry.name), {"name": entry.name}
            found[entry.name] = Choice(title, method)
            for suffix, variant in _VARIANTS.get(entry.name, {}).items():
                varied = Choice(f"{title} {variant.title}", method | variant.stands_for)
                found[f"{entry.name}+{suffix}"] = varied
    return found


def titles(choices: dict[str, Choice]) -> list[tuple[str, str]]:
    return [(value, choice.title) for value, choice in choices.items()]


def request_from(
    fields: dict[str, str], use: Literal["calibration", "decomposition"], kind: Kind
) -> dict[str, Any]:
    """Fields that mean nothing here pass through, for the request's schema to take or refuse."""
    asked: dict[str, Any] = dict(fields)
    methods = methods_for(use, kind)
    method = dict(_chosen(methods, "method", asked.pop("method", next(iter(methods)))))
    own: dict[str, Any] = {
        name: number_in(asked.pop(name)) for name in ("components", "closure") if name in asked
    }
    if "scheme" in asked:
        own["kinetics"] = {"scheme": asked.pop("scheme")}
    if own and method["name"] == "auto":
        raise InvalidInput(
            "invalid_request",
            "The automatic choice takes no count of components, scheme or total. Choose a method, "
            "or leave those empty.",
        )
    if "preprocessing" in asked:
        asked["preprocessing"] = _chosen(
            PREPROCESSING[kind], "preprocessing", asked["preprocessing"]
        )
    if "folds" in asked:
        asked["validation"] = {"folds": number_in(asked.pop("folds"))}
    more = _json_object(asked.pop("more", "{}"))
    further = more.pop("method", {})
    return (
        asked | more | {"method": method | own | further if isinstance(further, dict) else further}
    )


def number_in(text: str) -> Any:
    """Anything else stays text, for the schema to refuse by name."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _chosen(choices: dict[str, Choice], field: str, value: str) -> Any:
    if value not in choices:
        detail = f"`{field}` must be one of {', '.join(choices)} for these spectra."
        raise InvalidInput("invalid_request", detail)
    return choices[value].stands_for


def _json_object(text: str) -> dict[str, Any]:
    try:
        document = from_json(text)
    except ValueError as error:
        detail = f"The further options are not valid JSON: {error}."
        raise InvalidInput("invalid_request", detail) from None
    if not isinstance(document, dict):
        raise InvalidInput("invalid_request", "The further options must be one JSON object.")
    return document
