"""A client for the service, for numpy arrays and instrument files.

What needs numpy and the schemas is imported on first use, which `assayd predict` never makes.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from app.client.errors import JobFailed, ServiceError, TryLater
from app.client.files import Files
from app.errors import AssaydError

if TYPE_CHECKING:
    from app.client.arrays import Spectra, eems, multiway, one_way
    from app.client.client import Client
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".client" if name == "Client" else ".arrays", __name__), name)


__all__ = [
    "AssaydError",
    "Client",
    "Files",
    "JobFailed",
    "ServiceError",
    "Spectra",
    "TryLater",
    "eems",
    "multiway",
    "one_way",
]
