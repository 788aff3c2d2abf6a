"""Prices as advertisements write them."""

import pytest

import gainwood
from tests.table.test_quantities import read, refusal, step

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


@pytest.mark.parametrize(
    "cells, values",
    [
        ("3380万円|1億2000万円|9998万8000円|2億円|3千5百万円|85000円", [3380, 12000, 9998.8, 20000, 3500, 8.5]),
        ("3억 5000|2억|9500|1억 2천", [35000, 20000, 9500, 12000]),
        ("350万|1.2亿|98万", [350, 12000, 98]),
        ("â‚¹33.8 Lac|â‚¹45 Lac|â‚¹1.15 Cr", [33.8, 45, 115]),
        ("₹45 L|₹50 Lakh|₹1.1 Crore|₹90000", [45, 50, 110, 0.9]),
        ("$450k|$899k|$950", [450, 899, 0.95]),
        ("£450K|£300k|from £1.2m", [450, 300, 1200]),
        ("950|1.2K|15K", [950, 1200, 15000]),
        ("450 Tsd. €|1,2 Mio. €|300 Tsd. EUR", [450, 1200, 300]),
        ("R$ 450 mil|R$ 1,2 milhão|R$ 800 mil", [450, 1200, 800]),
        ("850 triệu|2,5 tỷ|3 tỷ 200 triệu", [850, 2500, 3200]),
        ("Rp 850 Juta|Rp 900 jt|Rp 1,2 M|Rp 2 Miliar", [850, 900, 1200, 2000]),
        ("5,2 млн ₽|950 тыс. руб.|7 млн руб.", [5.2, 0.95, 7]),
        ("CHF 1'460.–|Fr. 980.-|CHF 2’150", [1460, 980, 2150]),
        ("1.250,-|980,-", [1250, 980]),
        ("1 250 zł|980 zł|2 100 PLN", [1250, 980, 2100]),
        ("1.250 €|950 €|1.100 €", [1250, 950, 1100]),
        ("185.000 €|249.900 € VB|99.000 €", [185000, 249900, 99000]),
        ("£900 pcm|£950 per month|£800 pcm (£185 pw)", [900, 950, 800]),
        ("42.87m2（登記）|63m2|70㎡", [42.87, 63, 70]),
        ("3 years|1 year|10+ years", [3, 1, 10]),
        ("$2500/mo|$1900+/mo|$3100/mo", [2500, 1900, 3100]),
        ("Offers in excess of £250000|Guide Price £1.2m|Offers over £300000", [250000, 1200000, 300000]),
        ("2 ba|-- ba|3 ba", [2, None, 3]),
        ("5 m|12 m|7 m (approx)", [5, 12, 7]),
    ],
)
def test_amounts_are_read_exactly_and_alike_later(cells, values, tmp_path):
    cells = cells.split("|")
    assert read(cells)[:2] == ("numeric", values)
    labels = [str(value) + "!" for value in values]
    gainwood.fit({"x": cells * 5, "y": labels * 5}, target="y", ccp_alpha=0).save(tmp_path / "tree.json")
    tree = gainwood.load(tmp_path / "tree.json")
    assert [tree.predict({"x": [cell]}).leaf_ids[0] for cell in cells] == list(tree.predict({"x": values}).leaf_ids)


@pytest.mark.parametrize("cells", ["1K|2K|1R", "12B|14B|101B", "R8|R10", "2 kg|500 m|3 kg|800 m", "1万2|3万5"])
def test_codes_and_doubtful_forms_are_no_amounts(cells):
    assert read(cells.split("|"))[0] == "categorical"


def test_a_point_that_could_be_either_is_refused():
    assert "decimal" in refusal(step, ["1.459 €", "1.512 €"]).detail


@pytest.mark.parametrize("pattern, large", [("{}万円", "1億円"), ("${}", "$1.2M"), ("₹{} Lac", "₹2 Cr")])
def test_a_tree_reads_magnitudes_that_it_never_met(pattern, large):
    tree = step([pattern.format(10 * n) for n in range(1, 9)])
    assert tree.predict({"x": [large, pattern.format(10)]}).predictions.tolist() == [True, False]


@pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")
@pytest.mark.parametrize(
    "cells, expected",
    [
        (["£1,550", "£2,100"], [1550, 2100]),
        (["$843,900", "$659,000"], [843900, 659000]),
        (["1,351 sqft", "900 sqft"], [1351, 900]),
        (["1,459 €", "1,629 €"], ["1,459 €", "1,629 €"]),
        (["1,250 kg", "2 kg"], ["1,250 kg", "2 kg"]),
    ],
)
def test_a_comma_in_a_frame_marks_thousands_only_where_nothing_else_makes_sense(cells, expected):
    assert [row["x"] for row in gainwood.inspect({"x": cells}).preview] == expected
