"""A calibration as one file: a zip of JSON and NumPy arrays, which holds its standards too."""

import hashlib
import zipfile
import zlib
from io import BytesIO

import sqlalchemy as sa

from app.db.arrays import decode_array, encode_array
from app.errors import InvalidInput, TooLarge
from app.jobs.inputs import load_model_bytes
from app.jobs.model_bytes import decode_model
from app.jobs.outcomes import save_model
from app.readers.upload import UploadedFile
from app.schemas.exports import Manifest
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.requests import VersionOptions
from app.schemas.resources import Calibration
from app.schemas.specifications import CalibrationSpecification
from app.schemas.spectra_set import SpectraSet
from app.schemas.transfers import VersionReport
from app.services import calibrations, datasets, jobs
from app.services.idempotency import Call
from app.version import VERSION

_MEMBERS = "manifest.json", "standards.npy", "model.json", "model.npz"
_MOST_BYTES = 2**30


def export(connection: sa.Connection, ref: str) -> UploadedFile:
    version = calibrations.read(connection, calibrations.choose(connection, ref).use.calibration.id)
    standards = datasets.read_spectra(connection, version.dataset_id)
    manifest = Manifest(
        format="assayd-calibration-1",
        software_version=VERSION,
        report=part(version, VersionReport),
        standards=standards.header,
        **{name: getattr(version, name) for name in ("id", "name", "version", "qc", "history")},
    )
    members = (
        manifest.model_dump_json().encode(),
        encode_array(standards.values),
        *load_model_bytes(connection, version.id),
    )
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in zip(_MEMBERS, members, strict=True):
            archive.writestr(zipfile.ZipInfo(name), content)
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
        manifest, values = Manifest.model_validate_json(described), decode_array(array)
        header = manifest.standards
        if values.dtype != float or values.shape != (len(header.samples), *header.grid.shape):
            raise ValueError("the standards do not fit their description")
        _opened(model[1]).close()
        decode_model(*model)
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        EOFError,
        RuntimeError,
        MemoryError,
    ) as error:
        raise InvalidInput(
            "not_an_export",
            "This is not a whole calibration file of a format that this release reads "
            f"({str(error)[:200]}). Export it again, or upgrade assayd.",
        ) from None
    return manifest, SpectraSet(header, values), model


def _opened(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
        raise TooLarge("archive_too_large", f"The file unpacks to over {_MOST_BYTES} bytes.")
    return archive
