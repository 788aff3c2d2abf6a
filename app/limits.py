"""How much one request may ask for. Each field is also a setting."""

from pydantic import Field

from gainwood.limits import MIB, Limits


class RequestLimits(Limits):
    """The library's limits, and those on what only a server has: bodies, and a clock."""

    max_file_bytes: int = Field(512 * MIB, gt=0, description="Largest uploaded file.")
    max_json_bytes: int = Field(64 * MIB, gt=0, description="Largest JSON body.")
    max_seconds: float = Field(600, gt=0, description="Longest that one request may work.")

    def advice(self, remedy: str, limit: str) -> str:
        return f"{remedy}, or raise the setting {limit}."
