"""The known values in a set of samples, as a model's analyte counts them."""

from app.analysis.model import Analyte
from app.analysis.units import conversion_factor
from app.schemas.spectra_set import SpectraHeader


def unit_factor(header: SpectraHeader, analyte: Analyte) -> float:
    return conversion_factor(analyte.name, header.units.get(analyte.name), analyte.unit)


def known_values(header: SpectraHeader, analyte: Analyte) -> dict[str, float]:
    """By sample id, in the analyte's unit and the undiluted sample."""
    factor = unit_factor(header, analyte)
    return {
        sample.id: value * factor
        for sample in header.samples
        if sample.is_quantified and (value := sample.concentrations.get(analyte.name)) is not None
    }
