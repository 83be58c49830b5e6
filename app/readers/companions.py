"""One-way scans that come with EEMs to correct them: absorbance spectra and a Raman scan."""

import numpy as np

from app.errors import InvalidInput
from app.readers.entries import Entry
from app.readers.faults import listed, quoted
from app.readers.names import Directory
from app.readers.parts import Facts
from app.readers.references_table import Row


class Companions:
    def __init__(self, scans: list[Entry]) -> None:
        self._scans = scans
        self._directory = Directory(scans)
        self.served: dict[Entry, list[Entry]] = {}
        """The samples that each scan in use belongs to."""

    def raman_scan(self, row: Row) -> Facts:
        scan = self._find(row.name, "Raman scan")
        return _measured(scan) | {"excitation_nm": row.facts.get("excitation", 350.0)}

    def attach_absorbance(self, sample: Entry) -> None:
        if not isinstance(name := sample.facts.get("absorbance"), str):
            return
        scan = self._find(name, "absorbance")
        if (signal := scan.part.about.get("signal")) not in (None, "absorbance"):
            raise InvalidInput(
                "signal_mismatch", f"{quoted(name)} holds {signal}. Export it as absorbance."
            )
        path_length = sample.facts.pop("path_length", 1.0)
        sample.facts["absorbance"] = _measured(scan) | {"path_length_cm": path_length}
        self.served[scan].append(sample)

    def unused(self) -> list[Entry]:
        return [scan for scan in self._scans if scan not in self.served]

    def _find(self, name: str, purpose: str) -> Entry:
        found = self._directory.find(name)
        if len(found) != 1:
            raise InvalidInput(
                "unmatched_references",
                f"The {purpose} {quoted(name)} must be one of the one-way spectra sent with the "
                f"EEMs, and matches {len(found)} of them: "
                f"{listed(scan.id for scan in found or self._scans)}. Make the names agree.",
            )
        self.served.setdefault(found[0], [])
        return found[0]


def _measured(scan: Entry) -> Facts:
    (scale,), values = scan.part.scales, scan.part.values[scan.row]
    if scale.unit != "nm":
        raise InvalidInput(
            "axis_unit_mismatch", f"{quoted(scan.id)} is in {scale.unit}. Export it in nm."
        )
    known = ~np.isnan(values)
    return {"wavelength_nm": scale.points[known].tolist(), "values": values[known].tolist()}
