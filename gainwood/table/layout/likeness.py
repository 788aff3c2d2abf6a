"""Whether a row is like the rows below it. Headers, labels and data are all told apart by this.

Each cell is compared with its own column. A *figure* is a number, quantity, time or date, and any other value is a
*word*. A cell *fits* if its column has others like it, and *clashes* if it is a word in a column of figures:

    city,rent    `rent` clashes, and `city` says nothing either way
    Oslo,900     both cells fit the row below
    Oslo,750

Data fits, and names and labels clash. A word is *novel* if it is new to a column that repeats a few values.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from gainwood.table.cells.dates import is_date
from gainwood.table.layout.rows import Row

SAMPLE_ROWS = 30  # how many are looked at to see what the data is like
_FIGURE_SHARE = 0.8
_FEWEST_TO_REPEAT = 8  # among fewer cells, a new category is no surprise
_LONGEST_STEP_IN_YEARS = 10
_YEAR = re.compile(r"((?:19|20)[0-9]{2})(?:年度?)?")
_VARYING_PART = re.compile(r"[0-9]+|^\S+@\S+$")  # of a code or an email address


class DataRows:
    """Some rows that are taken to be data, to compare another row with. `at` is always a column's position."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows[:SAMPLE_ROWS]

    def without_labels(self) -> "DataRows":
        """Only the rows that have a figure, unless those are under a quarter of all.

        In a short table, a row or two of labels would hide that a column holds figures.
        """
        with_figures = [row for row in self.rows if row.figures]
        return DataRows(with_figures) if 4 * len(with_figures) >= len(self.rows) else self

    def _values(self, at: int) -> list[str]:
        return [row.values[at] for row in self.rows if at in row.values]

    def is_used(self, at: int) -> bool:
        """Whether the column has any value."""
        return any(at in row.values for row in self.rows)

    def is_full(self, at: int) -> bool:
        """Whether the column has a value in every row."""
        return all(at in row.values for row in self.rows)

    def holds_figures(self, at: int) -> bool:
        """Whether the column's values are figures, but for a few strays."""
        figures = sum(at in row.figures for row in self.rows)
        return figures > 0 and figures >= _FIGURE_SHARE * len(self._values(at))

    def holds_words(self, at: int) -> bool:
        """Whether any of the column's values is no figure."""
        return any(at in row.values and at not in row.figures for row in self.rows)

    def fitting(self, row: Row) -> set[int]:
        """Where the row has a figure among figures, or a word or a kind of code that its column has too."""
        return {at for at in row.values.keys() - self._periods(row) if self._fits(row, at)}

    def could_include(self, row: Row) -> bool:
        """Whether the row could be data: any of its cells fits.

        Unlike in `fitting`, a run of years counts as figures here. That errs towards keeping the row.
        """
        return any(map(self.holds_figures, row.figures)) or bool(self.fitting(row))

    def _fits(self, row: Row, at: int) -> bool:
        if at in row.figures:
            return any(at in other.figures for other in self.rows)
        return not self.is_tick_box(at, row.values[at]) and _pattern(row.values[at]) in map(_pattern, self._values(at))

    def is_tick_box(self, at: int, word: str) -> bool:
        """Whether the column holds `word` or nothing. In a survey, that word is both its label and its data."""
        return set(self._values(at)) == {word} and not self.is_full(at)

    def clashing(self, row: Row) -> set[int]:
        """Where the row has a word over figures, or a run of years over other figures."""
        names = (row.values.keys() - row.figures) | self._periods(row)
        return {at for at in names if self.holds_figures(at)}

    def novel(self, row: Row) -> set[int]:
        """Where the row has a new word, in a column that otherwise keeps to a few."""
        return {at for at in row.values.keys() - row.figures if self._is_novel(row.values[at], at)}

    def _is_novel(self, word: str, at: int) -> bool:
        counts = Counter(self._values(at))
        return word not in counts and counts.total() >= max(_FEWEST_TO_REPEAT, 2 * len(counts))

    def could_be_named_by(self, row: Row) -> bool:
        """Whether the row's cells are all different, and each is a word or one of a run of periods."""
        names = {text.lower() for text in row.values.values()}
        return len(names) == len(row.filled) and row.figures <= self._periods(row)

    def _periods(self, row: Row) -> set[int]:
        """The positions of the row's figures if they are years or dates that name columns, or else none.

        They must be two or more, all different, with no long jump in years, over values that mostly aren't periods:

            country,2020,2021    {1, 2}
            Chad,16.6,17.2
            Mali,21.2,21.9
        """
        texts = [row.values[at] for at in sorted(row.figures)]
        if len(texts) < 2 or len(set(texts)) < len(texts) or not all(map(_is_period, texts)):
            return set()
        years = [int(year[1]) for year in map(_YEAR.fullmatch, texts) if year]
        if any(abs(later - earlier) > _LONGEST_STEP_IN_YEARS for earlier, later in pairwise(years)):
            return set()
        below = [text for at in row.figures for text in self._values(at)]
        return row.figures if 2 * sum(map(_is_period, below)) < len(below) else set()


def _is_period(text: str) -> bool:
    return bool(_YEAR.fullmatch(text)) or is_date(text)


def _pattern(text: str) -> str:
    """What codes of one kind have in common, so that `SKU-1001` is like `SKU-17`."""
    return _VARYING_PART.sub("0", text)
