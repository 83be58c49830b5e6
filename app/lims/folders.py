"""Dropping a file where a LIMS looks for it."""

import os
import uuid
from pathlib import Path

from app.lims.sending import Sent


def drop(folder: Path, name: str, text: str) -> Sent:
    """The file appears whole or not at all. Importers skip names that start with a dot."""
    partial = folder / f".{uuid.uuid4().hex}.part"
    try:
        try:
            with partial.open("xb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(folder / name)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        return Sent(False, f"Cannot write to {folder}: {error.strerror}.")
    return Sent(True, name)
