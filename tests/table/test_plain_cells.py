"""The quick looks at cells' bytes, against regular expressions."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from hypothesis import given
from hypothesis import strategies as st

from gainwood.exports import csv_cells
from gainwood.table.cells.kernels.decimals import count_places
from gainwood.table.cells.plain import _bytes_of, decimal_places

TEXTS = st.none() | st.text("-.09", max_size=5) | st.text("-.,09/:=+@ \t\n\r\fe＝－é", max_size=4)
COLUMNS = st.lists(TEXTS, max_size=30).map(lambda texts: pa.array(["-1", *texts], pa.string())[1:])


def places_of(text):
    plain = re.fullmatch(r"(?:-?[0-9]+(?:\.([0-9]+))?)?", text or "")
    return len(plain[1] or "") if plain else -1


@given(COLUMNS)
def test_decimal_places(cells):
    expected = list(map(places_of, cells.to_pylist()))
    assert decimal_places(cells).tolist() == expected
    for count in (count_places.interpreted, count_places.compiled):
        places = np.empty(len(cells), dtype=np.int64)
        count(*_bytes_of(cells), places)
        assert places.tolist() == expected


@given(COLUMNS)
def test_no_formula_is_passed_over(cells):
    opens, is_harmless = (pc.match_substring_regex(cells, each) for each in (csv_cells._FORMULA, csv_cells._HARMLESS))
    flags = pc.and_not(opens, is_harmless).to_pylist()
    expected = [f"'{text}" if is_formula else text for text, is_formula in zip(cells.to_pylist(), flags, strict=True)]
    assert csv_cells.defused(cells).to_pylist() == expected
