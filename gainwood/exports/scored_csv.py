"""The rows that were sent, with their predictions, as CSV that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from gainwood.arrays import Ints
from gainwood.table.raw import RawTable
from gainwood.tree.model import Tree

_BATCH_CELLS = 2**19
_FORMULA = r"^(?:[\t\r]|\s*[-=+@＝＋－＠])"
_SIGNED_NUMBER = r"^\s*[-+](?:[0-9](?:[0-9.,']| [0-9]{3}\b)*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?\s*[%€]?\s*$|^-$"


def to_csv(raw: RawTable, tree: Tree, leaves: Ints, with_probabilities: bool) -> Iterator[bytes]:
    """Starts with a byte-order mark, without which Excel misreads UTF-8."""
    predictions = pa.array(tree.class_names).take(tree.winners) if tree.classes else pa.array(tree.nodes.values[:, 0])
    by_node = {"prediction": predictions, "leaf_id": pa.array(range(len(tree.nodes)))}
    if with_probabilities:
        by_node |= {f"probability_{name}": pa.array(tree.shares[:, k]) for k, name in enumerate(tree.class_names)}
    sent_names = [_renamed(name, {*by_node, *raw.columns}) if name in by_node else name for name in raw.columns]
    names = _defused(pa.array([*sent_names, *by_node])).to_pylist()
    yield codecs.BOM_UTF8
    size = max(_BATCH_CELLS // len(names), 1)
    for start in range(0, max(raw.rows, 1), size):
        sent = [cells.slice(start, size).combine_chunks() for cells in raw.columns.values()]
        added = [values.take(leaves[start : start + size]) for values in by_node.values()]
        sink = pa.BufferOutputStream()
        csv.write_csv(
            pa.table(list(map(_defused, sent + added)), names), sink, csv.WriteOptions(include_header=start == 0)
        )
        yield sink.getvalue().to_pybytes()


def _renamed(name: str, taken: set[str]) -> str:
    """A file that was scored before keeps its old answers beside the new ones."""
    while name in taken:
        name += "_sent"
    return name


def _defused(cells: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?\.0+$", "")
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    texts = cells.cast(pa.string())
    is_formula = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _SIGNED_NUMBER))
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)
