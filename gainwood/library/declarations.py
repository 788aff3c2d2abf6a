"""What an option's declaration tells a Python programmer: its type, its default and its meaning."""

import textwrap
from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator
from pydantic.fields import FieldInfo

from gainwood.library.calls import NAMING_COLUMNS

_DOCSTRING_WIDTH = 112  # what is left of a line, in a method


def python_type(name: str, field: FieldInfo) -> str:
    """The option's annotation, without `None`. It is wider than the field's, by what `parse_options` converts."""
    if name in ("tree_id", "other"):
        return "Tree"  # the library has no registry in which to look up an id
    text = "Column" if name in NAMING_COLUMNS else "str"
    return _spell(field.annotation, text, is_outermost=True)


def _spell(annotation: Any, text: str, is_outermost: bool = False) -> str:
    """A field's type as source code, with `text` in place of `str`."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        takes_numbers = any(isinstance(note, BeforeValidator) for note in arguments)
        return _spell(arguments[0], "Label" if takes_numbers else text, is_outermost)
    if origin in (Union, UnionType):
        union = " | ".join(_spell(each, text, is_outermost) for each in arguments if each is not NoneType)
        if NoneType in arguments and not is_outermost:
            return union.replace("bool | int | float | str", "Label") + " | None"
        return {"bool | int | float | str": "Label", "float | str": "float | str | date"}.get(union, union)
    if origin is Literal:
        return "Literal[" + ", ".join(f'"{choice}"' for choice in arguments) + "]"
    if origin is dict:
        return f"Mapping[Any, {_spell(arguments[1], text)}]"
    if origin is list:
        item = _spell(arguments[0], text)
        return f"{item} | Iterable[{item}]" if is_outermost else f"Iterable[{item}]"
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return "Mapping[str, Any]"  # a record is given as a dict
    return text if annotation is str else str(annotation.__name__)


def default_of(field: FieldInfo) -> str:
    """The default as source code, or nothing where the option has no value until it is given."""
    if field.is_required() or field.default in (None, [], {}):
        return ""
    return f'"{field.default}"' if isinstance(field.default, str) else repr(field.default)


def describe(fields: Mapping[str, FieldInfo]) -> str:
    """The section of a docstring that lists these options."""
    return "\n".join(["Args:", *(line for name, field in fields.items() for line in _entry(name, field))])


def _entry(name: str, field: FieldInfo) -> Iterable[str]:
    default = default_of(field)
    entry = f"{name}: {field.description}" + (f" Default: {default}." if default else "")
    return textwrap.wrap(entry, _DOCSTRING_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
