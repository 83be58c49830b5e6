"""The bodies of the requests that start a computation."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, StrictBool, model_validator

from app.schemas.audit import Decision
from app.schemas.base import Label, Schema
from app.schemas.identifiers import is_id
from app.schemas.methods import DecompositionMethod
from app.schemas.quality import QcRules
from app.schemas.runs import RunOptions
from app.schemas.specifications import (
    CalibrationSpecification,
    Treatment,
)
from app.schemas.spectra import Spectra
from app.schemas.transfers import AutoTransfer, TransferMethod


def _usable_in_a_url(name: str) -> str:
    if re.search(r"/|^\s|\s$|^\.\.?$", name):
        raise ValueError(
            "A name is part of a URL: leave out slashes and spaces at its ends, and do not name "
            "it '.' or '..'"
        )
    if is_id(name):
        raise ValueError("This has the form of an id, and a name is wanted")
    return name


Name = Annotated[Label, AfterValidator(_usable_in_a_url)]


class DataSource(Schema):
    spectra: Spectra | None = None
    """Stored as a dataset, so that the result can be recomputed."""
    dataset_id: Label | None = None
    """Spectra that were stored before, in place of `spectra`."""

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if (self.spectra is None) == (self.dataset_id is None):
            raise ValueError("Give exactly one of `spectra` and `dataset_id`")
        return self


class VersionOptions(Decision):
    approve: StrictBool = False
    """Approves the version once it is fitted, unless a later approval has overtaken it. That
    retires the version of its name that was approved before."""
    qc: QcRules | None = None
    """When absent, the rules of the name's approved or latest version, or else the defaults."""


class CalibrationOptions(CalibrationSpecification, VersionOptions):
    name: Name
    """Posting a name again makes its next version."""


class TransferOptions(VersionOptions):
    original: DataSource | None = None
    """The same samples on the original instrument, paired by id. When absent, they are looked for
    among the calibration's standards."""
    method: TransferMethod = AutoTransfer()
    name: Name | None = None
    """When absent, the next version of the source's name. Give one to use both instruments."""


class DecompositionOptions(Treatment):
    method: DecompositionMethod | None = None
    """When absent, `mcr_als` for one-way spectra, and otherwise `parafac`."""


class CalibrationRequest(CalibrationOptions, DataSource):
    pass


class TransferRequest(TransferOptions, DataSource):
    """`spectra` or `dataset_id` holds the transfer samples, measured on the new instrument."""


class PredictionRequest(RunOptions, DataSource):
    pass


class ValidationRequest(DataSource):
    pass


class DecompositionRequest(DecompositionOptions, DataSource):
    pass
