"""What each command does."""

import argparse
import codecs
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.handlers.call import encode
from app.handlers.predictions import predictions_as_json
from app.handlers.submission import Model, options_from_fields
from app.shell.parser import given_options
from app.shell.printing import as_text
from app.shell.streams import (
    check_inputs_are_kept,
    for_terminal,
    is_standard_output,
    open_input,
    open_output,
    progress_bar,
    tell,
)
from gainwood.errors import InvalidInput
from gainwood.exports.dot import Framing
from gainwood.exports.scored_csv import to_csv
from gainwood.exports.sql import SqlOptions
from gainwood.exports.verdict import other_scores, size_text, verdict
from gainwood.library import load
from gainwood.library.fitted import Tree
from gainwood.limits import LIBRARY_LIMITS
from gainwood.notices import Notice, Notices
from gainwood.options import Options
from gainwood.storage.document import to_document
from gainwood.storage.record import TreeRecord
from gainwood.table.options import ReadOptions
from gainwood.table.readers.pieces import read_in_pieces
from gainwood.table.source import Source
from gainwood.usecases.compare import CompareOptions, Comparison, compare
from gainwood.usecases.context import Context, Result
from gainwood.usecases.drift import DriftOptions, drift
from gainwood.usecases.evaluate import EvaluateOptions, evaluate
from gainwood.usecases.explain import ExplainOptions, explain
from gainwood.usecases.fit import fit
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.inequality import GiniOptions, inequality
from gainwood.usecases.inspect import InspectOptions, inspect
from gainwood.usecases.measures import MeasuresOptions, measure
from gainwood.usecases.predict import PredictOptions, predict
from gainwood.usecases.refit import refit
from gainwood.usecases.refit.options import RefitOptions
from gainwood.usecases.scan import scan
from gainwood.usecases.scan.options import ScanOptions
from gainwood.usecases.scoring import Scoring, with_predictions, with_reasons

OPTIONS: dict[str, tuple[type[Options], ...]] = {
    "fit": (FitOptions,),
    "refit": (RefitOptions,),
    "predict": (PredictOptions,),
    "explain": (ExplainOptions,),
    "evaluate": (EvaluateOptions,),
    "drift": (DriftOptions,),
    "compare": (CompareOptions,),
    "show": (SqlOptions, Framing),
    "inspect": (InspectOptions,),
    "scan": (ScanOptions,),
    "measure": (MeasuresOptions,),
    "inequality": (GiniOptions,),
}
_ON_A_TABLE: dict[str, Callable[..., Result]] = {"inspect": inspect, "measure": measure, "inequality": inequality}
_WITH_A_MODEL: dict[str, Callable[..., Result]] = {
    "explain": explain,
    "evaluate": evaluate,
    "drift": drift,
    "scan": scan,
}
_MOST_RULES_PRINTED = 40


@dataclass(frozen=True)
class _Run:
    arguments: argparse.Namespace
    context: Context

    def options(self, model: type[Model]) -> Model:
        return options_from_fields(model, given_options(self.arguments))

    def source(self) -> Source:
        if (name := self.arguments.table) is None:
            return Source(how_to_give="Name its file, or - for standard input.")
        with open_input(name) as file:
            return Source.of_file(file.read(), Path(name).name)

    def record(self) -> TreeRecord:
        return load(self.arguments.model).record


def run(arguments: argparse.Namespace) -> None:
    """The output is opened first, so that a wrong path is known before the work is done."""
    inputs = [name for role in ("model", "table") if (name := vars(arguments).get(role))]
    inputs += given_options(arguments).get("other", [])
    check_inputs_are_kept(inputs, arguments.output)
    with open_output(arguments.output) as output, progress_bar() as progress:
        command = _Run(arguments, Context(LIBRARY_LIMITS, progress))
        if arguments.command in ("fit", "refit"):
            document, printed = _fit(command)
            pieces: Iterable[bytes] = [document] if arguments.output else []
        else:
            pieces, printed = _pieces(command), b""
        for piece in pieces:
            if output.isatty():
                tell("", end="")
            output.write(piece)
    if printed and not (arguments.output and is_standard_output(arguments.output)):
        with open_output(None) as screen:
            screen.write(printed)


def _fit(command: _Run) -> tuple[bytes, bytes]:
    """The model's document, and what is printed of it."""
    if command.arguments.command == "fit":
        options = command.options(FitOptions)
        fitted = fit(command.source(), options, command.context)
    else:
        edits = command.options(RefitOptions)
        fitted = refit(command.record(), command.source(), edits, command.context)
    _warn(fitted.summary.warnings)
    record = fitted.record
    if command.arguments.json:
        return to_document(record), encode(fitted.summary) + b"\n"
    rules = str(Tree(fitted))
    if fitted.summary.leaves > _MOST_RULES_PRINTED and not record.tree.formulas:
        first = "\n".join(rules.splitlines()[:_MOST_RULES_PRINTED])
        rules = f"{first}\n… and more, which `gainwood show` prints. For a model to read, set --leaf-model auto."
    said = filter(None, [size_text(record), verdict(record), other_scores(record)])
    return to_document(record), _for_people("\n".join([rules, "", *said, ""]))


def _pieces(command: _Run) -> Iterable[bytes]:
    """The output of any command but `fit` and `refit`."""
    arguments = command.arguments
    name = arguments.command
    if name == "show":
        return [_shown(command)]
    options: Any = command.options(OPTIONS[name][0])
    if name == "predict" and arguments.json:
        record = command.record()
        predictions = predict(record.tree, command.source(), options, command.context)
        _warn(predictions.warnings)
        return [predictions_as_json(record, predictions), b"\n"]
    if name == "predict" or (name == "explain" and arguments.output and not arguments.json):
        return _scored(command, with_predictions if name == "predict" else with_reasons, options)
    if name in _ON_A_TABLE:
        result = _ON_A_TABLE[name](command.source(), options, command.context)
    elif name == "compare":
        result = compare(command.record(), load(options.other).record, command.source(), options, command.context)
    else:
        result = _WITH_A_MODEL[name](arguments.model and command.record(), command.source(), options, command.context)
    _warn(result.warnings)
    if arguments.json:
        return [encode(result), b"\n"]
    text = f"{result}\n" if isinstance(result, Comparison) else as_text(result, with_table=name == "inspect")
    return [_for_people(text)]


def _scored(command: _Run, score: Callable[..., Scoring], options: ReadOptions) -> Iterator[bytes]:
    """The table as CSV with its answers, a piece at a time. A warning speaks of the first piece that has it."""
    record = command.record()
    name = command.arguments.table
    notices = Notices()
    rows = 0
    skipped = 0
    with open_input(name) as file:
        for count, (raw, done) in enumerate(read_in_pieces(file, Path(name).name, options, LIBRARY_LIMITS)):
            scoring = score(record, Source.of_piece(raw), options, Context(LIBRARY_LIMITS))
            for piece in to_csv(scoring.rows, LIBRARY_LIMITS, has_header=count == 0):
                if piece != codecs.BOM_UTF8 or not is_standard_output(command.arguments.output):
                    yield piece
            where = "" if count == 0 and done == 1 else f"In rows {rows + 1:,} to {rows + raw.rows:,}: "
            notices.extend(Notice(each.code, where + each.message, each.column) for each in scoring.warnings)
            rows += raw.rows
            skipped += raw.rows - len(scoring.rows.answers.leaves)
            command.context.progress("scoring", done)
    _warn(notices)
    if skipped:
        tell(f"{skipped:,} of {rows:,} rows have no answer. The column error says why.")


def _shown(command: _Run) -> bytes:
    form = command.arguments.form
    model = SqlOptions if form == "sql" else Framing if form in ("dot", "svg", "png", "pdf") else Options
    if unfit := given_options(command.arguments).keys() - model.model_fields.keys():
        raise InvalidInput("conflicting_options", f"The option {min(unfit)} doesn't apply to {form}. Leave it out.")
    options = command.options(model).model_dump(exclude_unset=True)
    tree = load(command.arguments.model)
    if form == "text":
        return _for_people(f"{tree}\n")
    if form in ("svg", "png", "pdf"):
        return tree.image(form, **options)
    shown: str | bytes = getattr(tree, form)(**options)
    return shown.encode() if isinstance(shown, str) else shown


def _for_people(text: str) -> bytes:
    return for_terminal(text).encode(errors="replace")


def _warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        tell(f"warning: {notice.message} [{notice.code}]")
