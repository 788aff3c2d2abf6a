"""Write `flags.json` from the options' declarations. `make reference` runs this.

The parser reads that file, since importing the declarations loads the whole engine, and `--help` should be quick.
"""

import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from app.limits import RequestLimits
from app.settings import Settings
from app.shell.commands import OPTIONS
from gainwood import __version__
from gainwood.library.declarations import default_of
from gainwood.options import Options
from gainwood.table.options import ReadOptions

FLAGS = Path(__file__).with_name("flags.json")
_FIRST = ("target", "value", "x", "y", "leaf_model", "features", "ignore")
_NOT_FLAGS = {"tree_id", "joint"}  # a tree is named by its file, and a matrix has no form as flags


def generated() -> str:
    commands = {
        command: {name: _flag(model, name) for model in models for name in _in_order(model) if name not in _NOT_FLAGS}
        for command, models in OPTIONS.items()
    }
    commands["serve"] = {name: _setting(name, field) for name, field in Settings.model_fields.items()}
    return json.dumps({"version": __version__, "commands": commands}, indent=1, ensure_ascii=False) + "\n"


def _in_order(model: type[Options]) -> list[str]:
    """Those that most commands need come first."""
    return sorted(model.model_fields, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST))


def _flag(model: type[Options], name: str) -> dict[str, Any]:
    field = model.model_fields[name]
    kinds = [field.annotation, *get_args(field.annotation)]
    sentences = [str(field.description)]
    if choices := [str(choice) for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]:
        sentences.append(f"One of: {', '.join(choices)}." if name not in model.taking(dict) else "")
    if name in model.taking(dict):
        sentences.append("An object is given as JSON.")
    if name in model.taking(list):
        sentences.append("Repeat it for several.")
    if default := default_of(field).strip('"'):
        sentences.append(f"Default: {default}.")
    is_switch = field.annotation in (bool, bool | None)
    group = "reading the table" if name in ReadOptions.model_fields else None
    return {"help": " ".join(filter(None, sentences)), "is_switch": is_switch, "group": group}


def _setting(name: str, field: FieldInfo) -> dict[str, Any]:
    default = f" Default: {field.default}" if field.default else ""
    group = "limits" if name in RequestLimits.model_fields else None
    return {"help": f"{field.description}{default}", "is_switch": field.annotation is bool, "group": group}


if __name__ == "__main__":
    FLAGS.write_text(generated(), encoding="utf-8")
