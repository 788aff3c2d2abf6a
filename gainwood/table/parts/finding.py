"""Finding a column's parts unaided: of the patterns that are proposed, those that each show something new.

This looks at no target, so it can be done once for all folds. Which parts matter is left to the learner.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Ints
from gainwood.table.cells.text import matches
from gainwood.table.parts.patterns import Part, Searchable, extract
from gainwood.table.parts.proposals import NEARLY_ALL, RARE, Proposal, Proposer

SAMPLE_CELLS = 2_000  # enough to show a rare fact forty times
LONGEST_SAMPLE_CELL = 500  # characters, so that essays take no longer than adverts
_FEWEST_CELLS = 20  # fewer show no form
_FEWEST_TEXTS_FOR_NUMBERS = 5  # with fewer, their order adds nothing
FEWEST_TEXTS_FOR_WORDS = 30  # with fewer, a learner groups the cells themselves as well as a part could
_MOST_OF_A_KIND = 8  # of quantities, and of names: each costs the learner as much as a column
_MOST_FLAGS = 60  # which cost it less


def find_parts(column: str, cells: Searchable) -> list[Part]:
    """The parts of one column. They depend only on how often each text occurs, and not on the order of the rows."""
    filled = len(cells.text_of_row) - cells.text_of_row.null_count
    if filled < _FEWEST_CELLS or len(cells.texts) < _FEWEST_TEXTS_FOR_NUMBERS:
        return []
    sample = _sample(cells)
    proposer = Proposer([text[:LONGEST_SAMPLE_CELL] for text in sample.to_pylist()])
    sieve = _Sieve(sample)
    kept = [
        proposal.without_leading_zeros() if _has_leading_zeros(cells, proposal) else proposal
        for proposal in islice(sieve.sift(iter(list(proposer.quantities())), sieve.is_quantity), _MOST_OF_A_KIND)
    ]
    if len(cells.texts) >= FEWEST_TEXTS_FOR_WORDS:
        kept += islice(sieve.sift(proposer.names(), sieve.is_name), _MOST_OF_A_KIND)
        kept += islice(sieve.sift(proposer.flags(), sieve.is_flag), _MOST_FLAGS)
    patterns = dict(reversed(kept))  # of two with one label, the first
    return [Part(f"{column}: {label}", column, pattern) for label, pattern in kept if patterns[label] == pattern]


def _sample(cells: Searchable) -> pa.Array:
    """Evenly spaced cells, of all in sorted order."""
    order = np.asarray(pc.sort_indices(cells.texts))
    counts = np.bincount(np.asarray(cells.text_of_row.drop_null()), minlength=len(order))[order]
    size = min(int(counts.sum()), SAMPLE_CELLS)
    places = (np.arange(size) + 0.5) * counts.sum() / size
    return cells.texts.take(order[np.searchsorted(np.cumsum(counts), places)])


def _has_leading_zeros(cells: Searchable, proposal: Proposal) -> bool:
    return bool(matches(extract(cells.texts, proposal.pattern).drop_null(), r"0\d.*").any())


class _Sieve:
    """Lets through each proposal that groups the sample's cells in a way of its own."""

    def __init__(self, sample: pa.Array) -> None:
        self._sample = sample
        self._whole = _groups(sample)
        self._kept: list[Ints] = []
        self._quantities: list[str] = []  # their patterns
        self._names: list[pa.Array] = []  # each one's text in each cell

    def sift(self, proposals: Iterator[Proposal], suits: Callable[[str, pa.Array], bool]) -> Iterator[Proposal]:
        """`suits` is asked of a proposal's pattern, and of its text in each sampled cell, which may be empty."""
        for proposal in proposals:
            found = pc.utf8_trim_whitespace(extract(self._sample, proposal.pattern).fill_null(""))
            groups = _groups(pc.utf8_lower(found))
            varies = np.bincount(groups).max() <= (1 - RARE) * len(groups)
            is_new = varies and not any(_tells(groups, other) and _tells(other, groups) for other in self._kept)
            if is_new and suits(proposal.pattern, found):
                self._kept.append(groups)
                yield proposal

    def is_quantity(self, pattern: str, found: pa.Array) -> bool:
        """A quantity takes several values. A number in a code, with no space and another in each row, is an id."""
        self._quantities.append(pattern)
        is_id = _groups(found).max() > NEARLY_ALL * len(found) and matches(self._sample, "[!-~]+").all()
        return len(_filled(found).unique()) > 1 and not is_id

    def is_name(self, pattern: str, found: pa.Array) -> bool:
        """A name is text that rows share, that holds no quantity, and that says less than the whole cell."""
        filled, groups = _filled(found), _groups(found)
        if not 1 < groups.max() <= min(len(filled) / 2, NEARLY_ALL * self._whole.max()) or _tells(groups, self._whole):
            return False
        is_no_name = ~matches(filled, r"\pL.*")  # such as a house number
        for quantity in self._quantities:
            is_no_name |= np.asarray(extract(filled, quantity).is_valid())
        if is_no_name.mean() > 2 * RARE or any(_are_mostly_the_same(found, names) for names in self._names):
            return False
        self._names.append(found)
        return True

    def is_flag(self, pattern: str, found: pa.Array) -> bool:
        """A word is no fact of its own if it is mostly a whole cell, or within a name, as Metro is in Metro North."""
        rows = len(_filled(found))
        in_names = (len(extract(names, pattern).drop_null()) for names in self._names)
        as_whole_cells = pc.sum(pc.equal(found, self._sample)).as_py()
        return bool(max(in_names, default=0) < rows / 2 and as_whole_cells < NEARLY_ALL * rows)


def _filled(texts: pa.Array) -> pa.Array:
    return texts.filter(pc.not_equal(texts, ""))


def _are_mostly_the_same(texts: pa.Array, others: pa.Array) -> bool:
    """Whether two patterns find one name, as `…線` and the name before a slash may."""
    return bool(len(_filled(texts.filter(pc.equal(texts, others)))) >= NEARLY_ALL * len(_filled(texts)))


def _groups(texts: pa.Array) -> Ints:
    """For each text, a number that it shares with those that equal it. An empty text has 0."""
    after_empty = pa.concat_arrays([pa.array([""], texts.type), texts])
    return np.asarray(pc.dictionary_encode(after_empty).indices, dtype=np.int64)[1:]


def _tells(known: Ints, wanted: Ints) -> bool:
    """Whether one grouping tells the other: nearly every row has the commonest `wanted` group of its `known` one."""
    width = wanted.max() + 1
    pairs, counts = np.unique(known * width + wanted, return_counts=True)
    commonest = np.zeros(known.max() + 1, dtype=np.int64)
    np.maximum.at(commonest, pairs // width, counts)
    return bool(commonest.sum() > (1 - RARE) * len(known))
