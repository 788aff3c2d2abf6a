"""Write what is made from the options' declarations: the library's signatures and docstrings, and docs/options.md.

`make reference` runs this in a checkout. In a function marked `@takes(SomeOptions)`, it owns the keyword-only
parameters and the docstring from "Args:" on. The rest is left as it was written, so a type that is new to a
signature needs its import added by hand.
"""

import ast
import inspect
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from gainwood import library
from gainwood.library import fitted
from gainwood.library.declarations import default_of, describe, python_type
from gainwood.options import Options

_MODULES = {library: "", fitted: "tree."}  # each with what comes before its calls' names on the page
_PAGE = Path(__file__).parents[2] / "docs" / "options.md"
_PAGE_HEAD = """\
# Options

Every option of [the library](interfaces.md#names). The matching route takes it under the same name, but spells
`class_` as `class`, and takes an id for `tree_id`. `make reference` writes this page from the options' declarations.

`None` means "not given". A `Column` is a column's name, or its number where a frame's columns are numbered. A `Label`
is a text, a number or a boolean. Over HTTP, an `Iterable` is a JSON array and a `Mapping` is an object.

| Option | Type | Default | Meaning | Calls |
|---|---|---|---|---|
"""


def generated() -> dict[Path, str]:
    """Each file, with the text that it should have."""
    return {Path(inspect.getfile(module)): _source(module) for module in _MODULES} | {_PAGE: _page()}


def _calls(module: ModuleType) -> Iterator[tuple[ast.FunctionDef, type[Options]]]:
    """The functions marked `@takes`, in the file's order, each with its options."""
    functions = [node for node in ast.walk(ast.parse(inspect.getsource(module))) if isinstance(node, ast.FunctionDef)]
    for function in sorted(functions, key=lambda function: function.lineno):
        match function.decorator_list:
            case [ast.Call(func=ast.Name(id="takes"), args=[ast.Name(id=model)])]:
                yield function, getattr(module, model)


def _source(module: ModuleType) -> str:
    lines = inspect.getsource(module).splitlines()
    # From the last up, so that the line numbers of those still to come stay true.
    for function, model in reversed(list(_calls(module))):
        head = textwrap.indent(_head(function, model), " " * function.col_offset)
        lines[function.lineno - 1 : function.body[0].end_lineno] = head.splitlines()
    return "\n".join(lines) + "\n"


def _head(function: ast.FunctionDef, model: type[Options]) -> str:
    """The function from `def` to the end of its docstring."""
    positional = function.args.args
    defaults = [""] * (len(positional) - len(function.args.defaults))
    defaults += [" = " + ast.unparse(default) for default in function.args.defaults]
    parameters = [ast.unparse(argument) + default for argument, default in zip(positional, defaults, strict=True)]
    parameters = [parameter.replace("'", '"') for parameter in parameters]
    parameters.append("*")
    for name, field in model.model_fields.items():
        if name not in (argument.arg for argument in positional):
            parameters.append(f"{name}: {python_type(name, field)} | None = None")
    returned = ast.unparse(function.returns or ast.Constant(None)).replace("'", '"')
    prose = (ast.get_docstring(function) or "").partition("\n\nArgs:")[0]
    docstring = f'"""{prose}\n\n{describe(model.model_fields)}\n"""'
    return "\n".join(
        [
            f"def {function.name}(",
            *(f"    {parameter}," for parameter in parameters),
            f") -> {returned}:",
            textwrap.indent(docstring, "    "),
        ]
    )


def _page() -> str:
    """A row for each option. A name that means something else in another call has a row for each meaning."""
    calls_by_row = defaultdict(list)
    for module, prefix in _MODULES.items():
        for function, model in _calls(module):
            for name, field in model.model_fields.items():
                default = default_of(field)
                row = (f"`{name}`", f"`{python_type(name, field)}`", default and f"`{default}`", f"{field.description}")
                calls_by_row[row].append(f"`{prefix}{function.name}`")
    with_a_table = max(calls_by_row.values(), key=len)
    rows = sorted(
        (*row, "Any with a table" if calls == with_a_table else ", ".join(calls)) for row, calls in calls_by_row.items()
    )
    return _PAGE_HEAD + "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in rows)


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
