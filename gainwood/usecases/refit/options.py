"""What a refit can be asked."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, model_validator

from gainwood.table.cells.text import Label
from gainwood.usecases.preparing.directions import DirectionOptions
from gainwood.usecases.preparing.rows import EventOptions

Effect = Annotated[float | str, Field(description="As `/scorecard` gives it, or as the card prints it, such as +12%.")]
_MOST_FIGURES = 100
_NOT_FIGURES = ("feature", "importance", "stability", "pinned", "rows", "text", "lines")


class _Figures(BaseModel, extra="forbid", allow_inf_nan=False):
    @model_validator(mode="before")
    @classmethod
    def _only_figures(cls, given: Any) -> Any:
        """So that a factor can be sent back as `/scorecard` gave it."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if name not in _NOT_FIGURES and value is not None}


class PinnedPoint(_Figures):
    value: float | str
    effect: Effect


class PinnedStep(_Figures):
    up_to: float | str | None = None
    effect: Effect


class PinnedTier(_Figures):
    values: list[Label] = Field(min_length=1)
    effect: Effect


class Pin(_Figures):
    """A factor's figures. It has one of `points`, `steps` and `tiers`."""

    points: list[PinnedPoint] = Field([], max_length=_MOST_FIGURES)
    steps: list[PinnedStep] = Field([], max_length=_MOST_FIGURES)
    tiers: list[PinnedTier] = Field([], max_length=_MOST_FIGURES)
    other: Effect = 0.0
    missing: Effect = 0.0


class RefitOptions(DirectionOptions, EventOptions):
    drop: list[str] = Field([], description="Factors to take out, with any exception that uses them.")
    redo: list[str] = Field([], description="Factors whose shape is chosen again. A column that has none is added.")
    pin: dict[str, Pin] = Field(
        {},
        description="For some features, their `points`, `steps` or `tiers`, and `other` and `missing`, as the "
        "scorecard gives them. They are used exactly, in later refits too.",
    )
    keep_figures: bool = Field(
        False, description="Whether all other factors keep their figures, and only the base moves."
    )
    held_out: bool = Field(False, description="Whether the fit's reply has each row's held-out prediction.")
    name: str | None = Field(None, max_length=200, description="Free text, for people.")
