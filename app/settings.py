"""Every setting. Each is also an `ASSAYD_*` environment variable."""

import os
import re
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

# Each worker holds about 100 MB while idle, so a large server does not get one per core unasked.
_MOST_DEFAULT_WORKERS = 4


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ASSAYD_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    data_dir: Path = Path("assayd-data")
    workers: int = Field(min(os.cpu_count() or 1, _MOST_DEFAULT_WORKERS), ge=0)
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    max_body_bytes: int = Field(512 * 2**20, ge=1)
    max_queued_jobs: int = Field(2000, ge=1)
    max_job_seconds: float = Field(3600, gt=0, le=1e6)
    max_job_megabytes: int = Field(8192, ge=256, le=2**30)
    drain_seconds: float = Field(10, ge=0, le=1e6)
    takeover_seconds: float = Field(15, ge=1, le=1e6)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def database_file(self) -> Path:
        """Where there is no `database_url`."""
        return self.data_dir.resolve() / "assayd.db"

    @field_validator("admin_key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("use printable ASCII without spaces or line breaks")
        return key
