"""The base of all options, and the errors that name a wrong one."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from gainwood.errors import InvalidInput, quote, suggest


class Options(BaseModel):
    """Each option is declared once, as a field. Python calls, JSON bodies, forms and OpenAPI all go by that."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any], strict: bool = True) -> Self:
        """Check a caller's options. `None` means "not given". Unless `strict`, the text "3" may stand for 3."""
        check_known(values, cls.model_fields)
        given = {name: value for name, value in values.items() if value is not None}
        try:
            return cls.model_validate(given, strict=strict)
        except ValidationError as error:
            # Of a union's complaints, the deepest is about the alternative that the caller meant.
            fault = max(error.errors(include_input=False), key=lambda fault: len(fault["loc"]))
            raise option_error(fault["loc"], fault["type"], fault["msg"], given) from None

    @classmethod
    def taking(cls, kind: type) -> frozenset[str]:
        """The options whose value may be of this kind, such as `list`."""
        return _options_taking(cls, kind)

    def given(self, names: Collection[str]) -> list[str]:
        """Those of these options that the caller gave, even if at their defaults."""
        return [name for name in names if name in self.model_fields_set]

    def refuse(self, names: Collection[str], reason: str) -> None:
        """Raise if the caller gave one of these options, which don't apply for this reason."""
        if given := self.given(names):
            raise InvalidInput("conflicting_options", f"The option {given[0]} doesn't apply {reason}. Leave it out.")


@cache
def _options_taking(model: type[Options], kind: type) -> frozenset[str]:
    alternatives = {name: (field.annotation, *get_args(field.annotation)) for name, field in model.model_fields.items()}
    return frozenset(name for name, types in alternatives.items() if kind in map(_json_kind, types))


def _json_kind(annotation: Any) -> Any:
    return dict if isinstance(annotation, type) and issubclass(annotation, BaseModel) else get_origin(annotation)


def check_known(names: Collection[str], known: Collection[str]) -> None:
    """Refuse an option that doesn't exist, and name the nearest that does."""
    for name in names:
        if name not in known:
            raise InvalidInput("unknown_option", f"There is no option {quote(name)}. {suggest(name, known)}")


def option_error(
    location: Sequence[int | str], kind: str, message: str, given: Mapping[str, Any] | None = None
) -> InvalidInput:
    """One of pydantic's complaints, in our words. With the `given` options, it names the key at fault in an object."""
    if kind == "missing":
        return InvalidInput("missing_option", f"The option {location[0]} is required. Add it.")
    value = given.get(str(location[0])) if given else None
    # Other texts in a location are the names of a union's alternatives.
    keys = [step for step in location[1:] if isinstance(value, dict) and step in value]
    key = f" for {quote(keys[0])}" if keys else ""
    item = "".join(f", item {step + 1}" for step in location[1:] if isinstance(step, int))
    complaint = message.removeprefix("Value error, ").replace("Input should", "it should")
    return InvalidInput("invalid_option", f"The option {location[0]}{key}{item} can't be used: {complaint}.")
