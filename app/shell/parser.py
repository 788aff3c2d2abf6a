"""The words that the `gainwood` command takes. Nothing here imports the engine."""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

FORMS = ("text", "sql", "onnx", "dot", "svg", "png", "pdf", "report")
OPTION_PREFIX = "option:"  # of each option's name among the parsed arguments


class _Command(NamedTuple):
    help: str
    takes_model: bool = False
    table: str | None = "required"  # or "optional"
    output: str = "Write to this file, and not to standard output."


_COMMANDS = {
    "fit": _Command("fit a model, and print it with its held-out score", output="Save the model in this file."),
    "refit": _Command("refresh a scorecard, or change a factor", True, output="Save the new card in this file."),
    "compare": _Command("say what changed from another model, and whose answers move", True, table="optional"),
    "predict": _Command("add a prediction to each row, as CSV", takes_model=True),
    "explain": _Command("give the reasons for each row's prediction", True, output="Write the reasons as CSV here."),
    "evaluate": _Command("score a model on rows that have their target", takes_model=True),
    "drift": _Command("compare rows with a model's training rows", takes_model=True),
    "show": _Command("print a model as text, SQL, ONNX, a picture or a report", takes_model=True, table=None),
    "inspect": _Command("show how a table is read"),
    "scan": _Command("find the cuts that tell most about a target"),
    "measure": _Command("measure entropy, or the information that two columns share", table="optional"),
    "inequality": _Command("measure inequality and poverty", table="optional"),
}


def new_parser() -> argparse.ArgumentParser:
    declared = json.loads(Path(__file__).with_name("flags.json").read_bytes())
    parser = argparse.ArgumentParser(
        "gainwood", description="Scorecards and decision trees that people can read, check and serve."
    )
    parser.add_argument("--version", action="version", version=f"gainwood {declared['version']}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        own = commands.add_parser(name, help=command.help, description=command.help, allow_abbrev=False)
        _add_arguments(own, name, command)
        _add_options(own, declared["commands"][name])
    variables = "Each flag is also a variable: --max-rows is GAINWOOD_MAX_ROWS. A flag wins."
    serve = commands.add_parser("serve", help="start the server", epilog=variables, allow_abbrev=False)
    _add_options(serve, declared["commands"]["serve"])
    return parser


def _add_arguments(parser: argparse.ArgumentParser, name: str, command: _Command) -> None:
    parser.usage = " ".join(
        ["%(prog)s", *["MODEL"] * command.takes_model, *["TABLE"] * bool(command.table), "[options]"]
    )
    if command.takes_model:
        parser.add_argument("model", metavar="MODEL", help="A file that `gainwood fit -o` or /export wrote.")
    if command.table:
        count = "?" if command.table == "optional" else None
        parser.add_argument("table", nargs=count, metavar="TABLE", help="A file, or - for standard input.")
    parser.add_argument("-o", dest="output", metavar="FILE", help=command.output)
    if name == "show":
        parser.add_argument("--as", dest="form", choices=FORMS, default="text", help="Default: text.")
    else:
        parser.add_argument("--json", action="store_true", help="Print the reply that the service would give.")
    if name == "scan":
        parser.add_argument("--model", metavar="FILE", help="Scan with this model's target and options.")


def _add_options(parser: argparse.ArgumentParser, options: dict[str, Any]) -> None:
    titles = {option["group"] for option in options.values()}
    groups = {title: parser.add_argument_group(title) if title else parser for title in titles}
    for name, option in options.items():
        kind: dict[str, Any] = {"action": "append", "metavar": "VALUE"}
        if option["is_switch"]:
            kind = {"action": argparse.BooleanOptionalAction}
        flag = "--" + name.rstrip("_").replace("_", "-")
        text = option["help"].replace("%", "%%")
        groups[option["group"]].add_argument(flag, dest=OPTION_PREFIX + name, help=text, **kind)


def given_options(arguments: argparse.Namespace) -> dict[str, list[str]]:
    """Each option that was given, with its texts, as a form's fields would be."""
    return {
        name.removeprefix(OPTION_PREFIX): [str(value)] if isinstance(value, bool) else value
        for name, value in vars(arguments).items()
        if name.startswith(OPTION_PREFIX) and value is not None
    }
