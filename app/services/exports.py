"""A calibration as one file: a zip of JSON and NumPy arrays, which holds its standards too."""

import hashlib
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

import numpy as np
import sqlalchemy as sa

from app.analysis.model import Model
from app.analysis.prediction import predict
from app.db.arrays import decode_array
from app.errors import AssaydError, InvalidInput, TooLarge
from app.jobs.inputs import load_dataset, load_model_bytes
from app.jobs.model_bytes import decode_model
from app.jobs.outcomes import save_model
from app.readers.upload import UploadedFile
from app.schemas.exports import Manifest
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.requests import VersionOptions
from app.schemas.resources import Calibration
from app.schemas.specifications import CalibrationSpecification, PredictionSpecification
from app.schemas.spectra_set import SpectraHeader, SpectraSet
from app.schemas.transfers import VersionReport
from app.services import calibrations, datasets, jobs
from app.services.idempotency import Call
from app.version import VERSION

_MEMBERS = "manifest.json", "standards.npy", "model.json", "model.npz"
_SUMS = "SHA256SUMS"
_MOST_BYTES = 2**30
_TRIED_STANDARDS = 3


def export(connection: sa.Connection, ref: str) -> UploadedFile:
    version = calibrations.read(connection, calibrations.choose(connection, ref).use.calibration.id)
    header, array = load_dataset(connection, version.dataset_id)
    manifest = Manifest(
        format="assayd-calibration-1",
        software_version=VERSION,
        report=part(version, VersionReport),
        standards=SpectraHeader.model_validate_json(header),
        **{name: getattr(version, name) for name in ("id", "name", "version", "qc", "history")},
    )
    members = (
        manifest.model_dump_json().encode(),
        array,
        *load_model_bytes(connection, version.id),
    )
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in zip(_MEMBERS, members, strict=True):
            archive.writestr(zipfile.ZipInfo(name), content)
        archive.writestr(zipfile.ZipInfo(_SUMS), _sums(members[2:]))
    return UploadedFile(f"{version.name}-v{version.version}.assayd", buffer.getvalue())


def import_file(call: Call, content: bytes, name: str | None) -> Calibration:
    """It arrives as a draft, since an approval elsewhere is not one here."""
    manifest, standards, model = _unpack(content)
    reason = (
        f"Version {manifest.version} of '{manifest.name}' ({manifest.id}), from a file with the "
        f"SHA-256 {hashlib.sha256(content).hexdigest()}."
    )

    def act(connection: sa.Connection) -> Calibration:
        asked = part(manifest.report, CalibrationSpecification)
        dataset_id = datasets.store(connection, call.caller, datasets.NewDataset(standards))
        job = jobs.as_done(jobs.new_job(call, "import", new_id("cal"), dataset_id, asked))
        options = VersionOptions(qc=manifest.qc, reason=reason)
        calibrations.add_version(
            call, connection, job, standards.header, asked, name or manifest.name, options
        )
        save_model(connection, job["resource_id"], manifest.report, *model)
        return calibrations.read(connection, job["resource_id"])

    return call.once([content, name], act=act, read=calibrations.read)


def _unpack(content: bytes) -> tuple[Manifest, SpectraSet, list[bytes]]:
    try:
        with _opened(content) as archive:
            described, array, *model = map(archive.read, _MEMBERS)
            if _SUMS in archive.namelist() and archive.read(_SUMS) != _sums(model):
                raise ValueError("its model has changed since it was exported")
        manifest, values = Manifest.model_validate_json(described), decode_array(array)
        header = manifest.standards
        if values.dtype != float or values.shape != (len(header.samples), *header.grid.shape):
            raise ValueError("the standards do not fit their description")
        if np.isinf(values).any():
            raise ValueError("the standards hold infinity")
        _opened(model[1]).close()
        _try_out(decode_model(*model), manifest, standards := SpectraSet(header, values))
    except AssaydError:
        raise
    except Exception as error:  # arrays that do not fit each other may fail in any way
        raise InvalidInput(
            "not_an_export",
            "This is not a whole calibration file of a format that this release reads "
            f"({str(error)[:200]}). Export it again, or upgrade assayd.",
        ) from None
    return manifest, standards, model


def _sums(model: Sequence[bytes]) -> bytes:
    """As `sha256sum` writes them."""
    sums = (hashlib.sha256(content).hexdigest() for content in model)
    return "".join(map("{}  {}\n".format, sums, _MEMBERS[2:])).encode()


def _try_out(model: Model, manifest: Manifest, standards: SpectraSet) -> None:
    """A model that cannot quantify its own standards would fail on every sample."""
    if [a.name for a in model.analytes] != [a.name for a in manifest.report.analytes]:
        raise ValueError("its model is for other analytes than its report")
    samples = standards.header.samples
    rows = [row for row, sample in enumerate(samples) if sample.is_quantified and not sample.spike]
    with suppress(InvalidInput), np.errstate(all="ignore"):
        few = standards.select(rows[:_TRIED_STANDARDS])
        predict(model, few, PredictionSpecification(), lambda _fraction: None)


def _opened(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
        raise TooLarge("archive_too_large", f"The file unpacks to over {_MOST_BYTES} bytes.")
    return archive
