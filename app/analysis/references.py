"""The known values in a set of samples, as a model's analyte counts them."""

from collections.abc import Sequence
from typing import TypeVar

from app.analysis.model import Analyte
from app.analysis.units import conversion_factor
from app.errors import InvalidInput
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import SpectraHeader

Value = TypeVar("Value")


def plain_name(analyte: str) -> str:
    """Names with the same plain name mean the same analyte."""
    return analyte.strip().casefold()


def names_in(header: SpectraHeader) -> set[str]:
    """The analytes that some sample has a known or added amount of."""
    named: set[str] = set()
    for sample in header.samples:
        named.update(sample.concentrations, sample.spike.added if sample.spike else ())
    return named


def respelt(header: SpectraHeader, analytes: Sequence[Analyte]) -> SpectraHeader:
    """With each analyte's name spelt as the model spells it."""
    own = {plain_name(analyte.name): analyte.name for analyte in analytes}
    if all(own.get(plain_name(name), name) == name for name in {*names_in(header), *header.units}):
        return header

    def renamed(values: dict[str, Value]) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for name, value in values.items():
            if found.setdefault(proper := own.get(plain_name(name), name), value) != value:
                raise InvalidInput(
                    "ambiguous_analyte",
                    f"'{proper}' is given twice, once as '{name}', and the two differ. Keep one.",
                )
        return found

    def of_sample(sample: SampleInfo) -> SampleInfo:
        spike = sample.spike and sample.spike.model_copy(
            update={"added": renamed(sample.spike.added)}
        )
        return sample.model_copy(
            update={"concentrations": renamed(sample.concentrations), "spike": spike}
        )

    samples = [of_sample(sample) for sample in header.samples]
    return header.model_copy(update={"samples": samples, "units": renamed(header.units)})


def unit_factor(header: SpectraHeader, analyte: Analyte) -> float:
    return conversion_factor(analyte.name, header.units.get(analyte.name), analyte.unit)


def known_values(header: SpectraHeader, analyte: Analyte) -> dict[str, float]:
    """By sample id, in the analyte's unit and the undiluted sample. Pass a `respelt` header."""
    factor = unit_factor(header, analyte)
    return {
        sample.id: value * factor
        for sample in header.samples
        if sample.is_quantified and (value := sample.concentrations.get(analyte.name)) is not None
    }
