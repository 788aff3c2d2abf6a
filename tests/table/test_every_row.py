"""No row is lost: to a guess at totals, to being blank, or to a header that was misread."""

import pytest

import gainwood
from tests.support.api import assert_problem
from tests.table.test_workbooks import xlsx

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


@pytest.fixture(scope="module")
def tree():
    return gainwood.fit({"x": [1, 4, None] * 5, "y": ["low", "high", "none"] * 5}, "y")


@pytest.mark.parametrize(
    "file, answers",
    [
        ("firm,debts,x\nAsh,0,1\nElm,0,4\nTotal Lettings,0,1\n", "low high low"),
        ("firm,x\nAsh,1\nElm,4\nTotal,5\n", "low high high"),
        ("firm,x\nTotal,5\nAsh,1\nElm,4\n", "high low high"),
        ("x\n1\n\n4\n", "low none high"),
        ("x\r\n\r\n1\r\n \r\n4\r\n\r\n", "none low none high"),
        ('x\n1\n4\n""\n', "low high none"),
        ("x\r\r\n1\r\r\n4\r\r\n", "low high"),
        ("x,z\n1,1\n,\n\n4,2\n,\n", "low none high none"),
        ("x,z\r\r\n1,1\r\r\n1,1\r\r\n,\r\r\n4,2\r\r\n", "low low none high"),
        ('x,z\n1,"a\nb"\n,\n4,c\n', "low none high"),
        ("x,z\n1,1\n4,2\n,\nSource: a survey,\n", "low high"),
        ([["x"], [1], [], [4]], "low none high"),
        ([["firm", "x"], ["Ash", 1], ["Elm", 4], ["Total", 5]], "low high high"),
    ],
)
@pytest.mark.parametrize("bad_rows", ["refuse", "skip"])
def test_every_row_gets_its_answer_in_its_place(tree, tmp_path, file, answers, bad_rows):
    (path := tmp_path / "rows").write_bytes(file.encode() if isinstance(file, str) else xlsx(file))
    assert tree.predict(path, bad_rows=bad_rows).predictions.tolist() == answers.split()
    assert [each.prediction for each in tree.explain(path, bad_rows=bad_rows).explanations] == answers.split()


@pytest.mark.parametrize(
    "file",
    [
        "size,rent18,900\n20,950\n30,1000\n",
        "town,size,rent,Oslo,18,900\nBergen,20,950\n",
        '"town","size""Oslo",18\n"Bergen",20\n"Oslo",30\n',
        "id,kind1,flat\n2,house\n3,flat\n",
    ],
)
def test_a_header_with_no_line_end_is_refused(api, file):
    assert_problem(api.send("/tables/inspect", file), 422, "invalid_header", "line end")
    assert api.send("/tables/inspect", file, header_row=1).is_success


@pytest.mark.parametrize(
    "prose, names",
    [
        ([["This table shows rents.", "See notes", 2024]], ["floor", "size", "rent"]),
        ([["This table shows all rents."], ["Figures are in pounds a month"]], ["rent"]),
        ([["This table shows all rents.", "Any questions? Write to us."]], ["size", "rent"]),
        ([["This table shows all rents.", "They are in pounds."]], ["size of the flat", "rent"]),
        ([["About", "Rents by town in the north", "Draft"], []], ["floor", "size", "rent"]),
        ([["This table shows all rents.", "They are in pounds.", "None of them is final."]], [None, "size", "rent"]),
    ],
)
def test_prose_above_a_sheets_table_is_not_its_header(api, prose, names):
    rows = [[10 * row + at for at in range(len(names))] for row in range(20)]
    table = api.post("/tables/inspect", xlsx([*prose, names, *rows]))["table"]
    assert (table["rows"], table["columns"][-1]["name"]) == (20, "rent")
