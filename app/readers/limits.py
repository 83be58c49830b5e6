"""How much an upload may hold, and what is left of that as it is read."""

from dataclasses import dataclass

from app.errors import TooLarge
from app.schemas.spectra import MOST_CELLS

MOST_FILES = 10_000
MOST_SAMPLES = 200_000
MOST_POINTS = 1_000_000  # along one axis, and so the cells of one line
MOST_LINES = 6_000_000
MOST_SHEET_CELLS = 20_000_000
MOST_UNPACKED_BYTES = 2**30

# Compression may multiply an upload by this much; measured spectra reach about 10.
_MOST_EXPANSION = 100
_ALWAYS_UNPACKED_BYTES = 64 * 2**20


def refuse_over(count: int, limit: int, things: str, code: str = "file_too_large") -> None:
    if count > limit:
        raise TooLarge(
            code, f"It holds {count} {things}, and the limit is {limit}. Send it in parts."
        )


def refuse_too_many_values(count: int) -> None:
    refuse_over(count, MOST_CELLS, "values", "too_many_values")


@dataclass
class Allowance:
    """Shared by the files of an upload, so that many small bombs count as a large one."""

    uploaded_bytes: int
    unpacked_bytes: int = 0
    files: int = 0
    samples: int = 0
    values: int = 0

    @property
    def bytes_left(self) -> int:
        limit = max(_ALWAYS_UNPACKED_BYTES, _MOST_EXPANSION * self.uploaded_bytes)
        return min(limit, MOST_UNPACKED_BYTES) - self.unpacked_bytes

    def unpack(self, size: int) -> None:
        if size > self.bytes_left:
            raise TooLarge(
                "expansion_too_large",
                f"The upload unpacks to more than {self.unpacked_bytes + self.bytes_left} bytes, "
                "the limit for its size. Send it uncompressed, or in parts.",
            )
        self.unpacked_bytes += size

    def add_file(self) -> None:
        self.files += 1
        refuse_over(self.files, MOST_FILES, "files or more", "too_many_files")

    def add_spectra(self, samples: int, values: int) -> None:
        self.samples += samples
        self.values += values
        refuse_too_many_samples(self.samples)
        refuse_too_many_values(self.values)


def refuse_too_many_samples(count: int) -> None:
    refuse_over(count, MOST_SAMPLES, "spectra", "too_many_samples")
