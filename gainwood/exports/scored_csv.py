"""The rows that were sent, with their predictions, as CSV that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
from pyarrow import csv

from gainwood.arrays import Bools, Ints
from gainwood.errors import TooLarge
from gainwood.exports.csv_cells import defused, readable
from gainwood.limits import Limits
from gainwood.model.answers import Answers
from gainwood.model.intervals import intervals_of
from gainwood.model.tree import Tree
from gainwood.table.raw import RawTable
from gainwood.table.readers.arrow import shares_texts, text_sizes
from gainwood.threads import parallel_map, thread_count

_BATCH_CELLS = 2**18
_BATCH_TEXT_BYTES = 2**24


@dataclass(frozen=True)
class ScoredRows:
    raw: RawTable
    tree: Tree
    answers: Answers  # of the rows that have one
    is_answered: Bools | None = None  # for each row, unless all are
    with_probabilities: bool = True
    level: float | None = None  # with one, each row has its interval too
    texts: Mapping[str, list[str | None]] = field(default_factory=dict)  # further columns, such as reasons


def to_csv(scored: ScoredRows, limits: Limits, has_header: bool = True) -> Iterator[bytes]:
    """The file, a batch of rows at a time. A header follows a byte-order mark, without which Excel misreads UTF-8."""
    raw = scored.raw
    tree = scored.tree
    class_names = tree.class_names if scored.with_probabilities else []
    added_names = ["prediction", "leaf_id", *(f"probability_{name}" for name in class_names)]
    added_names += ["score"] if tree.scale else []
    added_names += ["interval_low", "interval_high"] if scored.level else []
    added_names += scored.texts
    taken = {*added_names, *raw.columns}
    sent_names = [_renamed(name, taken) if name in added_names else name for name in raw.columns]
    names = defused(pa.array([*sent_names, *added_names])).to_pylist()
    is_answered = np.ones(raw.rows, dtype=bool) if scored.is_answered is None else scored.is_answered
    answers_before = np.append(0, np.cumsum(is_answered))
    text_ends = np.cumsum(_repeated_text_sizes(scored, is_answered))
    _check_size(int(text_ends.max(initial=0)), limits)

    def write(span: tuple[int, int]) -> bytes:
        start, size = span
        sent = [readable(cells.slice(start, size).combine_chunks()) for cells in raw.as_sent]
        answers = scored.answers[answers_before[start] : answers_before[start + size]]
        added = _answer_columns(tree, answers, bool(class_names))
        if scored.level:
            added += _interval_columns(tree, answers, scored.level)
        if len(answers.leaves) < size:
            rows = slice(start, start + size)
            places = pa.array(answers_before[rows] - answers_before[start], mask=~is_answered[rows])
            added = [cells.take(places) for cells in added]
        added += [pa.array(texts[start : start + size], pa.string()) for texts in scored.texts.values()]
        batch = pa.table([defused(cells) for cells in sent + added], names)
        sink = pa.BufferOutputStream()
        csv.write_csv(batch, sink, csv.WriteOptions(include_header=has_header and start == 0))
        return bytes(sink.getvalue().to_pybytes())

    if has_header:
        yield codecs.BOM_UTF8
    written = len(codecs.BOM_UTF8)
    spans = _batches(text_ends, max(_BATCH_CELLS // len(names), 1))
    while one_for_each_thread := list(islice(spans, thread_count())):
        for text in parallel_map(write, one_for_each_thread, raw.rows * len(names)):
            written += len(text)
            _check_size(written, limits)
            yield text


def _repeated_text_sizes(scored: ScoredRows, is_answered: Bools) -> Ints:
    """For each row, the bytes of the texts that it shares with others until it is written: its class and categories."""
    raw = scored.raw
    sizes = np.zeros(raw.rows, dtype=np.int64)
    if scored.tree.classes:
        sizes[is_answered] = np.array([len(name.encode()) for name in scored.tree.class_names])[scored.answers.winners]
    for cells in raw.as_sent:
        if raw.rows and shares_texts(cells.type):
            sizes += np.concatenate([text_sizes(chunk) for chunk in cells.chunks])
    return sizes


def _batches(text_ends: Ints, most_rows: int) -> Iterator[tuple[int, int]]:
    """Each batch's first row and number of rows, given the running total of their text. No rows make one batch."""
    starts = np.flatnonzero(np.diff(text_ends // _BATCH_TEXT_BYTES)) + 1
    edges = sorted({0, *range(0, len(text_ends), most_rows), *starts.tolist()})
    return ((start, end - start) for start, end in pairwise([*edges, len(text_ends)]))


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.max_unpacked_bytes:
        cause = f"The scored CSV would be larger than {limits.max_unpacked_bytes:,} bytes."
        advice = limits.advice("Send fewer rows, set probabilities to false", "max_unpacked_bytes")
        raise TooLarge("unpacked_too_large", f"{cause} {advice}")


def _answer_columns(tree: Tree, answers: Answers, with_probabilities: bool) -> list[pa.Array]:
    predictions = pa.array(tree.class_names).take(answers.winners) if tree.classes else pa.array(answers.values)
    probabilities = list(answers.probabilities.T) if with_probabilities else []
    scores = [tree.scale.scores(answers.probabilities)] if tree.scale else []
    return [predictions, *map(pa.array, [answers.leaves, *probabilities, *scores])]


def _interval_columns(tree: Tree, answers: Answers, level: float) -> list[pa.Array]:
    """The low ends and the high. They are empty for a tree that has none."""
    ends = intervals_of(tree, answers, level)
    return [pa.nulls(len(answers.leaves), pa.float64())] * 2 if ends is None else list(map(pa.array, ends.T))


def _renamed(name: str, taken: set[str]) -> str:
    """A free name for a sent column, so that a file that was scored before keeps its old answers beside the new."""
    while name in taken:
        name += "_sent"
    return name
