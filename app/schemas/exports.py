"""What an exported calibration says about itself."""

from typing import Literal

from app.schemas.audit import AuditEntry
from app.schemas.base import Schema
from app.schemas.quality import QcRules
from app.schemas.requests import Name
from app.schemas.spectra_set import SpectraHeader
from app.schemas.transfers import VersionReport


class Manifest(Schema):
    format: Literal["assayd-calibration-1"]
    software_version: str
    id: str
    name: Name
    version: int
    qc: QcRules
    history: list[AuditEntry]
    report: VersionReport
    standards: SpectraHeader
