"""How much one call may ask for."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from pydantic import BaseModel, Field
from pydantic_core import to_json

from gainwood.errors import InvalidInput, TooLarge

MIB = 2**20
# What the tree engine can pack into its integers.
MOST_ROWS = 2**26 - 2
MOST_COLUMNS = 2**15 - 1
MOST_CLASSES = 2**11
_UNLIMITED_BYTES = 2**40

Part = TypeVar("Part")


class Limits(BaseModel):
    """Each is checked before the memory is spent. The defaults suit a shared server."""

    max_unpacked_bytes: int = Field(2048 * MIB, gt=0, description="Largest file once unpacked, or scored CSV.")
    max_rows: int = Field(10_000_000, gt=0, le=MOST_ROWS, description="Most rows in a table.")
    max_columns: int = Field(5_000, gt=0, le=MOST_COLUMNS, description="Most columns in a table.")
    max_cells: int = Field(200_000_000, gt=0, description="Most cells in a table.")
    max_classes: int = Field(1_000, gt=0, le=MOST_CLASSES, description="Most classes in a target.")
    max_categories: int = Field(10_000, gt=0, description="Most categories in a feature that is used.")
    max_thresholds: int = Field(10_000, gt=0, description="Most thresholds in a scan.")
    max_resamples: int = Field(2_000, gt=0, description="Most resamples in a scan.")
    max_folds: int = Field(20, gt=1, description="Most cross-validation folds.")
    max_reply_values: int = Field(5_000_000, gt=0, description="Most values in a JSON reply.")
    max_reply_bytes: int = Field(256 * MIB, gt=0, description="Largest reply, other than a scored CSV or an export.")
    max_explain_rows: int = Field(1_000, gt=0, description="Most rows to explain at once.")
    max_nodes: int = Field(1_000_000, gt=0, description="Most nodes in a tree.")
    max_node_classes: int = Field(20_000_000, gt=0, description="Most nodes times classes in a tree.")
    max_tree_depth: int = Field(200, gt=0, description="Depth at which growth stops.")
    max_picture_nodes: int = Field(1_000, gt=0, description="Most nodes in a picture.")

    def advice(self, remedy: str, limit: str) -> str:
        """The sentence that tells a caller how to get past a limit."""
        return f"{remedy}."

    def check_table(self, rows: int, columns: int) -> None:
        """Refuse a table of too many columns, rows or cells."""
        for noun, count, most in (
            ("columns", columns, self.max_columns),
            ("rows", rows, self.max_rows),
            ("cells", rows * columns, self.max_cells),
        ):
            if count > most:
                advice = self.advice("Send fewer", f"max_{noun}")
                raise TooLarge(f"too_many_{noun}", f"The table has more than {most:,} {noun}. {advice}")

    def check_unpacked(self, size: int) -> None:
        """Refuse a packed file that holds too many bytes."""
        if size > self.max_unpacked_bytes:
            cause = f"The file unpacks to more than {self.max_unpacked_bytes:,} bytes."
            raise TooLarge("unpacked_too_large", f"{cause} {self.advice('Send less data', 'max_unpacked_bytes')}")

    def check_work(self, noun: str, count: int, subject: str, remedy: str = "Ask for fewer") -> None:
        """Refuse a count past the limit `max_<noun>`."""
        most = getattr(self, f"max_{noun}")
        if count > most:
            cause = f"{subject} has {count:,} {noun.replace('_', ' ')}; the limit is {most:,}."
            raise InvalidInput(f"too_many_{noun}", f"{cause} {self.advice(remedy, f'max_{noun}')}")

    def check_reply(self, values: int, remedy: str) -> None:
        """Refuse to build a result of too many values."""
        if values > self.max_reply_values:
            cause = f"The reply would hold about {values:,} values; the limit is {self.max_reply_values:,}."
            raise InvalidInput("reply_too_large", f"{cause} {remedy}.")

    def check_reply_bytes(self, size: int, remedy: str) -> None:
        """Refuse a reply of too many bytes. A few long labels or names, often repeated, make one of few values."""
        if size > self.max_reply_bytes:
            cause = f"The reply would be larger than {self.max_reply_bytes:,} bytes."
            raise InvalidInput("reply_too_large", f"{cause} {self.advice(remedy, 'max_reply_bytes')}")

    def within_reply(self, parts: Iterable[Part], remedy: str) -> Iterator[Part]:
        """The parts of a reply, measured as they are made, so that one too large is refused before it is whole."""
        size = 0
        for part in parts:
            if self.max_reply_bytes < _UNLIMITED_BYTES:
                size += len(part.encode() if isinstance(part, str) else to_json(part))
                self.check_reply_bytes(size, remedy)
            yield part

    def nodes_allowed(self, classes: int) -> int:
        """The most nodes that a tree of so many classes may have."""
        return max(1, min(self.max_nodes, self.max_node_classes // max(classes, 1)))


# A program has its machine to itself, so it is held only to what the engine can do, or memory could hold.
# The limits that shape a tree stay as they are, so that the library and the service give the same one.
LIBRARY_LIMITS = Limits(
    max_unpacked_bytes=_UNLIMITED_BYTES,
    max_rows=MOST_ROWS,
    max_columns=MOST_COLUMNS,
    max_cells=2**33,
    max_classes=MOST_CLASSES,
    max_categories=1_000_000,
    max_thresholds=1_000_000,
    max_resamples=1_000_000,
    max_folds=10_000,
    max_reply_values=100_000_000,
    max_reply_bytes=_UNLIMITED_BYTES,
    max_explain_rows=1_000_000,
)
