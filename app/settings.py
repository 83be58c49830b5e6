"""Every setting. Each is also an `ASSAYD_*` environment variable."""

import os
import re
from pathlib import Path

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

    @field_validator("admin_key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("use printable ASCII without spaces or line breaks")
        return key
