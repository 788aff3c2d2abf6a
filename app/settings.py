"""Every setting. Each is a `GAINWOOD_*` variable and a flag of `gainwood serve`."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.limits import RequestLimits
from gainwood.limits import MIB

_PREFIX = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)
_ORIGIN = re.compile(r"\*|[a-z][a-z\d+.-]*://([\w.-]+|\[[\da-f:]+\])(:\d+)?", re.ASCII)
_USUAL_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
_HOST = re.compile(r"[\w.*-]+|[\da-f]*:[\da-f]*:[\da-f:]*", re.ASCII)


class Settings(RequestLimits, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GAINWOOD_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on.")
    root_path: str = Field("", description="The prefix under which a proxy serves it, such as /gainwood.")
    allowed_origins: str = Field("", description="Sites whose pages may call it (CORS), comma-separated.")
    allowed_hosts: str = Field("", description="Host names that it answers to, comma-separated.")
    database_url: str = Field(
        "sqlite:///gainwood.db", repr=False, description="An SQLite or PostgreSQL URL, or `memory` to save nothing."
    )
    database_seconds: float = Field(10, gt=0, description="How long the database may leave a call unanswered.")
    registry_bytes: int = Field(1024 * MIB, gt=0, description="How much memory loaded trees may take.")
    api_keys: SecretStr = Field(SecretStr(""), description="Bearer keys that may do anything, comma-separated.")
    read_keys: SecretStr = Field(SecretStr(""), description="Bearer keys that may not create, change or delete.")
    allow_anonymous: bool = Field(False, description="With no keys, serve other machines too, and not only this one.")
    workers: int = Field(2, gt=0, description="Worker processes: how many heavy requests run at once.")
    max_queue: int = Field(16, ge=0, description="How many more heavy requests may wait.")
    upload_idle_seconds: float = Field(30, gt=0, description="How long an upload may be silent.")
    threads: int = Field(0, ge=0, description="Threads for one request; 0 means one for each core.")
    dask_scheduler: str | None = Field(None, description="A Dask scheduler's address. Fits then run on its cluster.")
    job_lost_seconds: float = Field(10, ge=1, description="How long a job's server may be silent before the job fails.")
    job_keep_seconds: float = Field(86_400, gt=0, description="How long a finished job can still be read.")
    shutdown_seconds: int = Field(30, gt=0, description="How long requests in hand may take after SIGTERM.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="`info` logs a line for each request."
    )

    @field_validator("port", mode="before")
    @classmethod
    def _not_a_service_link(cls, port: object) -> object:
        """Kubernetes sets GAINWOOD_PORT=tcp://... beside a service named gainwood. That is not our port."""
        return cls.model_fields["port"].default if str(port).startswith("tcp://") else port

    @field_validator("root_path")
    @classmethod
    def _plain_prefix(cls, path: str) -> str:
        prefix = f"/{path.strip('/')}".removesuffix("/")
        if not _PREFIX.fullmatch(prefix):
            raise ValueError("it must be a path of letters, digits and _.~-, such as /gainwood")
        return prefix

    @field_validator("allowed_origins")
    @classmethod
    def _as_browsers_write_origins(cls, text: str) -> str:
        origins = [_USUAL_PORT.sub(r"\1\2", origin.removesuffix("/")) for origin in split_list(text.lower())]
        if not all(map(_ORIGIN.fullmatch, origins)):
            raise ValueError("each must be * or a scheme and a host with no path, such as https://app.example.com")
        return ",".join(origins)

    @field_validator("allowed_hosts")
    @classmethod
    def _bare_hosts(cls, text: str) -> str:
        hosts = [host.strip("[]") for host in split_list(text.lower())]
        if not all(map(_HOST.fullmatch, hosts)):
            raise ValueError("each must be a name with no scheme or port, such as trees.example.com or *.example.com")
        return ",".join(hosts)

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


def split_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def split_keys(keys: SecretStr) -> list[bytes]:
    return [key.encode() for key in split_list(keys.get_secret_value())]
