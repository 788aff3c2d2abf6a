"""The options that say how a table is read."""

from collections import Counter
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, field_validator

from gainwood.errors import quote
from gainwood.options import Options
from gainwood.table.cells.dates import DateOrder
from gainwood.table.cells.numbers import DecimalMark
from gainwood.table.cells.text import Label, clean, label_text
from gainwood.table.parts.patterns import LONGEST_PATTERN, with_named_group


def _number_as_text(value: Any) -> Any:
    return label_text(value) if isinstance(value, int | float) else value


_Cell = Annotated[str, BeforeValidator(_number_as_text), AfterValidator(clean)]
_MissingTexts = Annotated[list[_Cell], Field(max_length=1000)]
_Recoding = Annotated[dict[_Cell, Label | None], Field(max_length=1000)]
_MOST_PARTS = 200
_Levels = Annotated[list[Label], Field(min_length=1, max_length=10_000)]


class ReadOptions(Options):
    keeps_every_row: ClassVar[bool] = False

    numeric: list[str] = Field([], description="Columns to read as numbers.")
    categorical: list[str] = Field([], description="Columns to read as categories, such as district codes.")
    ordered: dict[str, _Levels] = Field(
        {}, description="For some columns, their levels, lowest first. A feature is then split only between neighbours."
    )
    missing_values: _MissingTexts = Field([], description="More cell texts that mean missing, in every column.")
    missing_by_column: dict[str, _MissingTexts] = Field(
        {}, description="For some columns, more cell texts that mean missing, such as a code for no answer."
    )
    encoding: str | None = Field(None, max_length=40, description="A text file's encoding. Default: UTF-8.")
    separator: str | None = Field(None, description="One character, or `tab`. Default: worked out.")
    decimal: DecimalMark | None = Field(None, description="The decimal mark. Default: worked out for each column.")
    header_row: int | None = Field(None, ge=0, le=10_000, description="The header's line from 1, or 0 for none.")
    first_data_row: int | None = Field(
        None, ge=1, le=10_000, description="The first line of data, from 1. Default: worked out."
    )
    sheet: str | None = Field(None, description="A sheet's name, or its number from 1.")
    date_order: DateOrder | None = Field(None, description="Whether 01/02/2024 has the day or the month first.")
    bad_rows: Literal["refuse", "skip"] = Field(
        "refuse",
        description="`skip` goes on without a row that has too many cells. "
        "In a prediction or an explanation, any row that can't be read then gets null, and is listed in `errors`.",
    )

    @property
    def skips_bad_rows(self) -> bool:
        return self.bad_rows == "skip"

    @field_validator("ordered")
    @classmethod
    def _distinct_levels(cls, ordered: dict[str, list[Label]]) -> dict[str, list[Label]]:
        """Levels are cleaned as cells are, and must then differ."""
        cleaned: dict[str, list[Label]] = {}
        for name, levels in ordered.items():
            cleaned[name] = [clean(level) if isinstance(level, str) else level for level in levels]
            counts = Counter(map(label_text, cleaned[name]))
            if "" in counts:
                raise ValueError(f"a level of {quote(name)} is blank, but a blank cell is missing and has no rank")
            text, count = counts.most_common(1)[0]
            if count > 1:
                raise ValueError(f"the level {quote(text)} of {quote(name)} is repeated, and can have only one rank")
        return cleaned

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", "\\t"):
            return "\t"
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
            raise ValueError("it must be one ASCII character other than a quote or a line end, or the word tab")
        return separator


class EveryRowOptions(ReadOptions):
    """For rows that each get an answer in their place: none is taken for a total, and one of blank cells is kept."""

    keeps_every_row: ClassVar[bool] = True

    @classmethod
    def of(cls, options: ReadOptions) -> "EveryRowOptions":
        return cls.model_construct(**{name: getattr(options, name) for name in ReadOptions.model_fields})


class PartPattern(BaseModel, extra="forbid"):
    """Where a part is found."""

    column: str = Field(description="The column whose cells hold it.")
    pattern: str = Field(max_length=LONGEST_PATTERN, description="RE2, with one group. It is searched for after NFKC.")

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        with_named_group(pattern)
        return pattern


class PartOptions(ReadOptions):
    """The options that make columns of a table's cells. A tree remembers what they did, so its calls lack them."""

    parts: dict[str, PartPattern] = Field(
        {},
        max_length=_MOST_PARTS,
        description="New columns by name. Each is what the one group of an RE2 `pattern` matches in a `column`.",
    )
    find_parts: bool | None = Field(
        None,
        description="Also find parts unaided, such as the ward in an address. "
        "Default: only with leaf_model scorecard or auto.",
    )
    recode: dict[str, _Recoding] = Field(
        {}, description="For some columns, cell texts and the value that each stands for. A value of null is missing."
    )
