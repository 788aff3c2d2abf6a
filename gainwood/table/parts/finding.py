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
from gainwood.table.parts.proposals import Proposal, Proposer

_SAMPLE_CELLS = 2_000
_LONGEST_SAMPLE_CELL = 500  # characters that proposals are made from
_FEWEST_CELLS = 20
_FEWEST_TEXTS_FOR_NUMBERS = 5
_FEWEST_TEXTS_FOR_PIECES = 30  # with fewer, a learner groups the cells themselves as well as a piece could
_MOST_PIECES = 8
_LEAST_SHARE_THAT_DIFFERS = 0.03  # of the rows, from a part's commonest cell, and from any other part
_MOST_DISTINCT_SHARE = 0.5
_MOST_SHARE_OF_THE_WHOLE = 0.75  # of the column's different texts, that a piece may have
_SHARE_WITHIN = 0.9
_SHARE_THAT_A_COMPOUND_ADDS = 0.2
_MANY_VALUES = 8
_CODE = r"\d{5,}"
_SHARE_OF_CODES = 0.9
_HAS_A_WORD = r".*\pL{3}.*"
_ONE_QUANTITY = r"[^0-9 ]?[0-9][0-9.,]*[^0-9 ]{0,2}"


def find_parts(column: str, cells: Searchable) -> list[Part]:
    """The parts of one column. They depend only on how often each text occurs, and not on the order of the rows."""
    if len(cells.text_of_row) - cells.text_of_row.null_count < _FEWEST_CELLS:
        return []
    sample = _sample(cells)
    proposer = Proposer([text[:_LONGEST_SAMPLE_CELL] for text in sample.to_pylist()])
    sieve = _Sieve(sample)
    kept: list[Proposal] = []
    if len(cells.texts) >= _FEWEST_TEXTS_FOR_NUMBERS:
        kept += sieve.sift(proposer.numbers(), sieve.is_amount)
    if len(cells.texts) >= _FEWEST_TEXTS_FOR_PIECES:
        pieces = list(islice(sieve.sift(proposer.pieces(), sieve.is_piece), _MOST_PIECES))
        kept += pieces or sieve.sift(proposer.beginnings(), sieve.is_piece)
        kept += sieve.sift(proposer.words(), sieve.is_flag)
    # The zeros go only now, since a postcode is told from an amount by all of its digits.
    kept = [proposal.without_leading_zeros() for proposal in kept if not sieve.is_compound(proposal)]
    by_label = {proposal.label: proposal for proposal in reversed(kept)}
    return [
        Part(f"{column}: {label}", column, pattern) for label, pattern in kept if by_label[label].pattern == pattern
    ]


def _sample(cells: Searchable) -> pa.Array:
    """Evenly spaced cells, of all in sorted order."""
    order = np.asarray(pc.sort_indices(cells.texts))
    counts = np.bincount(np.asarray(cells.text_of_row.drop_null()), minlength=len(order))[order]
    size = min(int(counts.sum()), _SAMPLE_CELLS)
    places = (np.arange(size) + 0.5) * counts.sum() / size
    return cells.texts.take(order[np.searchsorted(np.cumsum(counts), places)])


class _Sieve:
    """Lets through each proposal that groups the sample's cells in a way of its own."""

    def __init__(self, sample: pa.Array) -> None:
        self._sample = sample
        self._whole = _groups(sample)
        self._kept: dict[Proposal, Ints] = {}
        self._texts: dict[Proposal, list[str]] = {}

    def sift(self, proposals: Iterator[Proposal], suits: Callable[[pa.Array, Ints], bool]) -> Iterator[Proposal]:
        """`suits` is asked of a proposal's filled cells, and of each sampled cell's group. Group 0 has no part."""
        for proposal in proposals:
            found = pc.utf8_trim_whitespace(extract(self._sample, proposal.pattern).fill_null(""))
            groups = _groups(pc.utf8_lower(found))
            varies = np.bincount(groups).max() <= (1 - _LEAST_SHARE_THAT_DIFFERS) * len(groups)
            if not varies or not suits(found.filter(pc.not_equal(found, "")), groups):
                continue
            if not any(_tells(groups, other) and _tells(other, groups) for other in self._kept.values()):
                self._kept[proposal] = groups
                self._texts[proposal] = found.to_pylist()
                yield proposal

    def is_amount(self, filled: pa.Array, groups: Ints) -> bool:
        """An amount has an order, so it is worth having even if few rows share one.

        A long run of digits is no amount but a postcode or a serial number, whose order says little.
        """
        return bool(matches(filled, _CODE).mean() < _SHARE_OF_CODES)

    def is_piece(self, filled: pa.Array, groups: Ints) -> bool:
        """A piece is text that rows share, and that says much less than the whole cell.

        One with nearly as many values as the column, such as the first word of a district, only cuts its names short.
        One of a few words in mixed case gives way to their flags, which don't tell `Garden` from `garden`.
        """
        spellings = filled.unique()
        has_mixed_case = len(pc.utf8_lower(spellings).unique()) < len(spellings)
        if has_mixed_case and groups.max() < _MANY_VALUES and matches(spellings, _HAS_A_WORD).all():
            return False
        most_values = min(_MOST_DISTINCT_SHARE * len(filled), _MOST_SHARE_OF_THE_WHOLE * self._whole.max())
        is_shared = len(spellings) > 1 and groups.max() <= most_values
        return is_shared and matches(filled, _ONE_QUANTITY).mean() < 1 / 2 and not _tells(groups, self._whole)

    def is_flag(self, filled: pa.Array, groups: Ints) -> bool:
        """A word adds nothing if it is one value of a piece that has many, as a ward's name is."""
        has_word = groups > 0
        for other in (self._whole, *self._kept.values()):
            is_that_value = (other == np.bincount(other[has_word]).argmax()) & (other > 0)
            differing = np.count_nonzero(is_that_value != has_word)
            if other.max() >= _MANY_VALUES and differing <= _LEAST_SHARE_THAT_DIFFERS * len(filled):
                return False
        return True

    def is_compound(self, proposal: Proposal) -> bool:
        """Whether a part is little more than several others side by side, as `2 bedroom house with garden` is.

        A learner would gladly take it for all that it says, and a reader would rather have each fact on its own.
        """
        inner = [other for other in self._kept if other != proposal and self._lies_within(other, proposal)]
        if len(inner) < 2:
            return False
        together = np.unique([self._kept[other] for other in inner], axis=1, return_inverse=True)[1].ravel()
        return _tells(together, self._kept[proposal], _SHARE_THAT_A_COMPOUND_ADDS)

    def _lies_within(self, inner: Proposal, outer: Proposal) -> bool:
        pairs = [(part, whole) for part, whole in zip(self._texts[inner], self._texts[outer], strict=True) if part]
        return sum(part in whole and part != whole for part, whole in pairs) >= _SHARE_WITHIN * len(pairs)


def _groups(texts: pa.Array) -> Ints:
    """For each text, a number that it shares with those that equal it. An empty text has 0."""
    after_empty = pa.concat_arrays([pa.array([""], texts.type), texts])
    return np.asarray(pc.dictionary_encode(after_empty).indices, dtype=np.int64)[1:]


def _tells(known: Ints, wanted: Ints, share_of_misses: float = _LEAST_SHARE_THAT_DIFFERS) -> bool:
    """Whether one grouping tells the other: nearly every row has the commonest `wanted` group of its `known` one."""
    width = wanted.max() + 1
    pairs, counts = np.unique(known * width + wanted, return_counts=True)
    commonest = np.zeros(known.max() + 1, dtype=np.int64)
    np.maximum.at(commonest, pairs // width, counts)
    return bool(commonest.sum() > (1 - share_of_misses) * len(known))
