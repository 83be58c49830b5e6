"""A client for the service, for numpy arrays and instrument files."""

from app.client.arrays import Spectra, eems, multiway, one_way
from app.client.client import Client
from app.client.errors import JobFailed, ServiceError, TryLater
from app.client.files import Files
from app.errors import AssaydError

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
