"""Telling headers, labels and notes from data."""

import io
import json

import openpyxl
import pytest

from tests.support.api import assert_problem, warnings_of

ANSWERS = "".join(f"{20 + i},{'ab'[i % 2]},{'Yes' if i % 3 else 'No'}\n" for i in range(12))
WORDS = "".join(f"{['red', 'blue', 'green'][i % 3]},{'Yes' if i % 2 else 'No'}\n" for i in range(12))
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3))
THREE_HEADER_ROWS = f"Q1,Q2,Q3\nAge,Group,Buy again\n{IMPORT_IDS}\n"


def read(api, text, **options):
    reply = api.post("/tables/inspect", text, **options)
    return list(reply["preview"][0]), reply["table"]["rows"], {code for code, _ in warnings_of(reply)}


@pytest.mark.parametrize(
    "text, rows, codes",
    [
        (THREE_HEADER_ROWS + ANSWERS, 12, {"label_rows"}),
        ("Q1,Q2,Q3\n,Response,Response\n" + ANSWERS, 12, {"label_rows"}),
        ("Q1,Q2,Q3\nAge in years,Group,Buy again?\n" + ANSWERS, 12, {"label_rows"}),
        ("Q1,Q2\nWhich colour?,Buy again?\n" + WORDS, 12, {"label_rows"}),
        ("Q1,Q2\nColour,Returning\n" + WORDS, 13, {"label_row_kept"}),
        ("id,Colours,,Buy\n,Red,Blue,Response\n1,Red,,Yes\n2,,Blue,No\n3,Red,Blue,No\n", 3, {"label_rows"}),
        ((THREE_HEADER_ROWS + ANSWERS) * 3, 36, {"label_rows", "repeated_header"}),
        (("Q1,Q2,Q3\n" + ANSWERS * 50) * 2, 1200, {"repeated_header"}),
        (('\ufeff"Q1","Q2"\n' + WORDS) * 2, 24, {"repeated_header"}),
        ("town,2020,2021\nA,1,2\ntown,2020,2021\nB,3,4\n", 2, {"repeated_header"}),
        ("a,b\n1,\n\na,b\n2,3\n", 2, {"repeated_header"}),
        ("a,b,c\n1,2,3\n# checked, twice\n4,5,6\n# end\n", 2, {"comment_lines"}),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value)[:30],
)
def test_rows_that_describe_the_columns(api, text, rows, codes):
    assert read(api, text)[1:] == (rows, codes)


@pytest.mark.parametrize(
    "text",
    [
        "subject,body\nCan you help?,Why is it broken?\nHello,Thanks\nBye,Cheers\n",
        "town,kind\nOslo,loft\nRome,flat\nRome,flat\n",
        "name,score\nAnn,abs\nBo,2\nCy,3\n",
        "name,pay\nAnn,prefer not to say\nBo,2\nCy,3\n",
        "id,outcome\nAnn,Response\nBo,Relapse\nCy,Relapse\n",
        "town,built,sold\nOslo,2019,2020\nRome,1,2\nBern,3,4\n",
        "Q1,Q2,Q3\n,c,Maybe\n" + ANSWERS,
        "#,rank\n# 1,2\n# 2,3\n",
        "size\nXL\n38\n40\n42\n44\nM\n",
        "yes\nno\nyes\nno\nno\nno\n",
        "1,2\n3,4\n1,2\n5,6\n7,8\n",
        "red,No\n" + WORDS,
    ],
)
def test_ordinary_rows_are_all_kept(api, text):
    assert read(api, text)[1] == text.count("\n") - 1


@pytest.mark.parametrize(
    "text, names",
    [
        ('"Source","Bank",\n\n"Updated","2024-06-28",\n\nland,1960,1961,\nA,,1.5,\nB,,2.5,\n', "land 1960 1961"),
        ("一覧,,単位：円\n地区,2022,2023\n北,15,16\n南,40,60\n", "地区 2022 2023"),
        ("Staff,,draft\nname,size,rent\nA,1,2\nB,3,4\n", "name size rent"),
        ("Report\nDraft\nPrivate\nFor the board\nname,town\nAnn,Oslo\nBo,Rome\n", "name town"),
        ("Note: in euros, rounded\nSource: a survey, 2024\ntown,rent\nA,1\nB,2\n", "town rent"),
        ("# by a script, on Monday\ntown,rent\nA,1\nB,2\n", "town rent"),
        ("# by a script; a, b\nrent\n1\n2\n", "rent"),
    ],
)
def test_notes_above_the_header(api, text, names):
    assert read(api, text) == (names.split(), 2, {"lines_above_header"})


@pytest.mark.parametrize("text", [WORDS, "ann@a.example,SKU-1\nbo@b.example,SKU-22\n", "A,1950,2000\nB,700,800\n"])
def test_a_file_with_no_header_is_pointed_out(api, text):
    assert read(api, text)[2] == {"header_looks_like_data"}


def test_a_sheet_is_judged_as_a_text_file_is(api):
    book = openpyxl.Workbook()
    for row in [["Rents", None, "draft"], *[["town", 2020, 2021], [None, "EUR", "EUR"], ["A", 1, 2], ["B", 3, 4]] * 2]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    codes = {"lines_above_header", "units_row", "repeated_header"}
    assert read(api, file.getvalue()) == (["town", "2020", "2021"], 4, codes)
    assert read(api, file.getvalue(), first_data_row=3)[1] == 6


TOWNS = "".join(f"town {chr(97 + n)},{30 + n},{700 + n}\n" for n in range(20))


@pytest.mark.parametrize(
    "above",
    [
        "region,lowest,highest\nNorth,1,2\nSouth,3,4\n\n",
        "Rents\n\nregion,mean\nNorth,1\n\nSee the website\n\n",
        "Choose one:,Oslo\n\n,size,rent\n,m2,EUR\n,1,2\n\n",
    ],
)
def test_a_small_table_above_the_real_one_is_skipped(api, above):
    assert read(api, above + "town,size,rent\n" + TOWNS) == (["town", "size", "rent"], 20, {"lines_above_header"})


@pytest.mark.parametrize(
    "text",
    [
        "North,size,rent\nA,1,2\n\nSouth,size,rent\n" + TOWNS,
        "North,size,rent\nA,1,2\n\nB,absent,3\n" + TOWNS,
        "North,size,rent\nA,1,2\nB,absent,refused\n" + TOWNS,
        "North,size,rent\n" + TOWNS + "\nregion,lowest,highest\n" + TOWNS,
        ("North,size,rent\nA,1,2\nB,absent,refused\n" + TOWNS).replace("\n", "\n\n"),
    ],
    ids=["section", "one word", "no blank line", "no longer", "double spaced"],
)
def test_rows_above_a_row_of_words_are_otherwise_kept(api, text):
    assert read(api, text)[:2] == (["North", "size", "rent"], len(list(filter(None, text.splitlines()))) - 1)


@pytest.mark.parametrize(
    "notes, codes",
    [
        ("\nSource: a survey\n", set()),
        ("__________\nFigures are rounded\n© An office 2020\n", set()),
        (",,\nFootnotes:,,\n" + "".join(f"{n},Excludes the islands,\n" for n in range(1, 30)), set()),
        ("Total,790,14190\n\nNotes:\n" + "Figures are rounded\n" * 20, {"totals_row"}),
    ],
    ids=["source", "rule", "numbered", "after totals"],
)
def test_notes_under_the_table_are_left_out(api, notes, codes):
    assert read(api, "town,size,rent\n" + TOWNS + notes)[1:] == (20, {"closing_notes", *codes})


@pytest.mark.parametrize(
    "rows, end",
    [
        (TOWNS, "Alien: Covenant,,\n"),
        (TOWNS, "\nOslo,,\n"),
        (TOWNS, "\nAdded later:,,\nOslo,1,\n"),
        (TOWNS, "\nAdded later:,,\ntown a,,\n"),
        ("Ann,Oslo,cook\nBo,Rome,nurse\n", "\nAdded later:,,\nCy,Bern,\n"),
    ],
)
def test_last_rows_that_could_be_data_are_kept(api, rows, end):
    assert read(api, "a,b,c\n" + rows + end)[1] == len((rows + end.lstrip()).splitlines())


def test_given_labels_line_up_with_their_columns(api):
    assert read(api, (",size,rent\n,m2,EUR\n,1,2\n,3,4\n") * 2, first_data_row=3)[:2] == (["size", "rent"], 4)


def test_figures_between_spaces(api):
    assert api.preview("  x    y\n1.5    2\n 10 -3.5 \n") == [{"x": 1.5, "y": 2}, {"x": 10, "y": -3.5}]
    assert api.preview("net pay\n1 250\n2 300\n") == [{"net pay": 1250}, {"net pay": 2300}]


def test_first_data_row_overrides(api):
    assert read(api, THREE_HEADER_ROWS + ANSWERS, first_data_row=2)[1] == 14
    assert read(api, "Q1,Q2\nColour,Returning\n" + WORDS, first_data_row=3) == (["Q1", "Q2"], 12, set())
    assert read(api, (THREE_HEADER_ROWS + ANSWERS) * 2, first_data_row=4)[1:] == (24, {"repeated_header"})
    assert read(api, WORDS, first_data_row=1) == (["column_1", "column_2"], 12, set())
    assert read(api, "a,b,c\n" + WORDS, header_row=0, first_data_row=2) == (["column_1", "column_2"], 12, set())
    assert_problem(api.send("/tables/inspect", WORDS, header_row=2, first_data_row=2), 422, "conflicting_options")
    assert_problem(api.send("/tables/inspect", 'a\n"b\nc"\nd\n', first_data_row=3), 422, "invalid_header")
    assert_problem(api.send("/tables/inspect", WORDS, first_data_row=99), 422, "empty_table")


@pytest.mark.parametrize(
    "rows, warns", [("1,1\n\n4,2", True), ("1,1\r\r\n4,2\r\r\n", True), ("1,1\r\n4,2\r\n\r\n\r\n", False)]
)
def test_an_empty_line_among_several_columns_is_no_row(api, rows, warns):
    reply = api.ask(api.fit("x,z,y\n1,1,a\n4,2,b\n", target="y"), "predict", "x,z\n" + rows)
    assert reply["predictions"] == ["a", "b"] and (("blank_rows", None) in warnings_of(reply)) == warns


def test_a_csv_reply_keeps_the_weightiest_warnings_and_counts_the_rest(api):
    unused = {f"spare_{n}": [1, 2, 1, 2] for n in range(30)}
    tree = api.fit(data=unused | {"kind": list("ppqq"), "y": list("aabb")}, target="y")
    reply = api.send(f"/trees/{tree['id']}/predict", "kind\nr\n", headers={"Accept": "text/csv"})
    *shown, last = json.loads(reply.headers["gainwood-warnings"])
    assert shown[0]["code"] == "unseen_category"
    assert last["code"] == "warnings_cut" and f"{31 - len(shown)} more" in last["message"]
