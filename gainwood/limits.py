"""How much one request may ask for. Each field is also a setting."""

from pydantic import BaseModel, Field

from gainwood.errors import InvalidInput, TooLarge

MIB = 2**20


class Limits(BaseModel):
    max_file_bytes: int = Field(512 * MIB, gt=0, description="Largest uploaded file.")
    max_json_bytes: int = Field(64 * MIB, gt=0, description="Largest JSON body.")
    max_unpacked_bytes: int = Field(2048 * MIB, gt=0, description="Largest xlsx or Parquet file once unpacked.")
    # The upper bounds on rows, columns and classes are what the tree engine packs into its integers.
    max_rows: int = Field(10_000_000, gt=0, lt=2**26 - 1, description="Most rows in a table.")
    max_columns: int = Field(5_000, gt=0, lt=2**15, description="Most columns in a table.")
    max_cells: int = Field(200_000_000, gt=0, description="Most cells in a table.")
    max_classes: int = Field(1_000, gt=0, le=2**11, description="Most classes in a target.")
    max_categories: int = Field(10_000, gt=0, description="Most categories in a feature that is used.")
    max_thresholds: int = Field(10_000, gt=0, description="Most thresholds in a scan.")
    max_resamples: int = Field(2_000, gt=0, description="Most resamples in a scan.")
    max_folds: int = Field(20, gt=1, description="Most cross-validation folds.")
    max_seconds: float = Field(600, gt=0, description="Longest that one request may work.")
    max_reply_values: int = Field(5_000_000, gt=0, description="Most values in a JSON reply.")
    max_explain_rows: int = Field(1_000, gt=0, description="Most rows to explain at once.")
    max_nodes: int = Field(1_000_000, gt=0, description="Most nodes in a tree.")
    max_node_classes: int = Field(20_000_000, gt=0, description="Most nodes times classes in a tree.")
    max_tree_depth: int = Field(200, gt=0, description="Depth at which growth stops.")
    max_picture_nodes: int = Field(1_000, gt=0, description="Most nodes in a picture.")

    def check_table(self, rows: int, columns: int) -> None:
        for noun, count, most in (
            ("columns", columns, self.max_columns),
            ("rows", rows, self.max_rows),
            ("cells", rows * columns, self.max_cells),
        ):
            if count > most:
                raise TooLarge(
                    f"too_many_{noun}",
                    f"The table has more than {most:,} {noun}. Send fewer, or raise the setting max_{noun}.",
                )

    def check_unpacked(self, size: int) -> None:
        if size > self.max_unpacked_bytes:
            raise TooLarge(
                "unpacked_too_large",
                f"The file unpacks to more than {self.max_unpacked_bytes:,} bytes. "
                "Send less data, or raise the setting max_unpacked_bytes.",
            )

    def check_work(self, noun: str, count: int, subject: str, remedy: str = "Ask for fewer") -> None:
        """Refuse a count past the setting `max_<noun>`."""
        most = getattr(self, f"max_{noun}")
        if count > most:
            raise InvalidInput(
                f"too_many_{noun}",
                f"{subject} has {count:,} {noun.replace('_', ' ')}; the limit is {most:,}. "
                f"{remedy}, or raise the setting max_{noun}.",
            )

    def check_reply(self, values: int, remedy: str) -> None:
        if values > self.max_reply_values:
            raise InvalidInput(
                "reply_too_large",
                f"The reply would hold about {values:,} values; the limit is {self.max_reply_values:,}. {remedy}.",
            )

    def expect_effort(self, steps: int) -> None:
        """Says how much work lies ahead, in cells visited. Only the time limit bounds that."""

    def nodes_allowed(self, classes: int) -> int:
        return max(1, min(self.max_nodes, self.max_node_classes // max(classes, 1)))
