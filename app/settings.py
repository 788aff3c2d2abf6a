"""Every setting. Each is a `GAINWOOD_*` variable and a flag of `gainwood serve`."""

from typing import Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.limits import RequestLimits
from gainwood.limits import MIB


class Settings(RequestLimits, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GAINWOOD_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on.")
    database_url: str = Field(
        "sqlite:///gainwood.db", repr=False, description="An SQLite or PostgreSQL URL, or `memory` to save nothing."
    )
    registry_bytes: int = Field(1024 * MIB, gt=0, description="How much memory loaded trees may take.")
    api_keys: SecretStr = Field(SecretStr(""), description="Bearer keys that may do anything, comma-separated.")
    read_keys: SecretStr = Field(SecretStr(""), description="Bearer keys that may not create, change or delete.")
    workers: int = Field(2, gt=0, description="Worker processes: how many heavy requests run at once.")
    max_queue: int = Field(16, ge=0, description="How many more heavy requests may wait.")
    threads: int = Field(0, ge=0, description="Threads for one request; 0 means one for each core.")
    dask_scheduler: str | None = Field(None, description="A Dask scheduler's address. Fits then run on its cluster.")
    job_lost_seconds: float = Field(10, ge=1, description="How long a job's server may be silent before the job fails.")
    job_keep_seconds: float = Field(86_400, gt=0, description="How long a finished job can still be read.")
    shutdown_seconds: int = Field(30, gt=0, description="How long requests in hand may take after SIGTERM.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="`info` logs a line for each request."
    )

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: str) -> str:
        if url in ("sqlite://", "sqlite:///:memory:"):
            return "memory"
        if url != "memory" and not url.startswith(
            ("sqlite:///", "postgres://", "postgresql://", "postgresql+psycopg://")
        ):
            raise ValueError("it must be memory, or start with sqlite:/// or postgresql://")
        return url

    @field_validator("api_keys", "read_keys")
    @classmethod
    def _not_blank(cls, keys: SecretStr) -> SecretStr:
        if keys.get_secret_value() and not split_keys(keys):
            raise ValueError("it holds no key, and would leave the server open")
        return keys

    @property
    def limits(self) -> RequestLimits:
        """The limits alone, without the secrets, since limits travel to workers."""
        return RequestLimits(**{name: getattr(self, name) for name in RequestLimits.model_fields})


def split_keys(keys: SecretStr) -> list[bytes]:
    return [key.strip().encode() for key in keys.get_secret_value().split(",") if key.strip()]
