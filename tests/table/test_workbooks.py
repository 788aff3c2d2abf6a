"""Workbooks in each format: merged cells, covers, formulas, and what a small file can unpack to."""

import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlwt

from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.readers import read_file
from tests.support.api import assert_problem, warnings_of
from tests.table.test_formats import saved

INSPECT = "/tables/inspect"
TABLE = [["x", "y"], [1, "a"], [2, "b"]]


def xlsx(*sheets, merges=()):
    """`merges` are on the last sheet, each as its top, bottom, left and right from 0."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Page{number}")
        for row in rows:
            sheet.append(row)
    for top, bottom, left, right in merges:
        sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book.save)


def xls(*sheets, merges=()):
    book = xlwt.Workbook()
    formats = {date: "yyyy-mm-dd", time: "hh:mm", timedelta: "[h]:mm:ss"}
    for number, rows in enumerate(sheets, 1):
        sheet = book.add_sheet(f"Page{number}", cell_overwrite_ok=True)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                style = xlwt.easyxf(num_format_str=formats.get(type(cell), "General"))
                sheet.write(row, column, cell / timedelta(days=1) if isinstance(cell, timedelta) else cell, style)
    for merge in merges:
        sheet.merge(*merge)
    return saved(book.save)


def ods_cell(cell, attributes=""):
    if cell is None:
        return "<table:table-cell/>"
    if isinstance(cell, str):
        return f'<table:table-cell office:value-type="string" {attributes}><text:p>{cell}</text:p></table:table-cell>'
    if isinstance(cell, timedelta):
        value = f'"time" office:time-value="PT{cell // timedelta(hours=1):02}H00M00S"'
    elif isinstance(cell, time):
        value = f'"time" office:time-value="{cell:PT%HH%MM%SS}"'
    elif isinstance(cell, date):
        value = f'"date" office:date-value="{cell}"'
    elif isinstance(cell, bool):
        value = f'"boolean" office:boolean-value="{str(cell).lower()}"'
    else:
        value = f'"float" office:value="{cell}"'
    return f"<table:table-cell office:value-type={value} {attributes}/>"


def ods_of(*sheets_as_xml):
    tables = [f'<table:table table:name="Page{n}">{rows}</table:table>' for n, rows in enumerate(sheets_as_xml, 1)]
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{''.join(tables)}</office:document-content>",
        }
    )


def ods(*sheets, merges=()):
    spans = {
        (top, left): f'table:number-rows-spanned="{bottom - top + 1}" table:number-columns-spanned="{right - left + 1}"'
        for top, bottom, left, right in merges
    }

    def as_xml(row, cells):
        inside = "".join(ods_cell(cell, spans.get((row, column), "")) for column, cell in enumerate(cells))
        return f"<table:table-row>{inside}</table:table-row>"

    return ods_of(*("".join(as_xml(row, cells) for row, cells in enumerate(rows)) for rows in sheets))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def members_of(file):
    archive = zipfile.ZipFile(io.BytesIO(file))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(params=[xlsx, xls, ods])
def write(request):
    return request.param


def test_every_kind_of_cell(write):
    cells = [1.5, "東", True, date(2024, 1, 31), time(12, 30), timedelta(hours=26)]
    raw = read_file(write([list("abcdef"), cells, cells]), "", ReadOptions(), Limits())
    assert raw.file.format == write.__name__
    read = [column[0].as_py() for column in raw.columns.values()]
    assert read == [1.5, "東", True, datetime(2024, 1, 31), "12:30:00", "1 day, 2:00:00"]


def test_merged_cells_are_filled_but_a_merged_title_is_no_header(api, write):
    rows = [["Rents"], ["region", "low", "high"], ["North", 1, 2], [None, 3, None], ["South", 5, 7]]
    file = write(rows, merges=[(0, 0, 0, 2), (2, 3, 0, 0), (3, 3, 1, 2)])
    assert [list(row.values()) for row in api.preview(file)] == [["North", 1, 2], ["North", 3, 3], ["South", 5, 7]]


def test_columns_past_the_last_name_are_numbered(api, write):
    assert api.preview(write([["town", "rent"], ["North", 1, 2], ["South", 3, 4], ["East", 5, None]]), header_row=1)[
        0
    ] == {
        "town": "North",
        "rent": 1,
        "column_3": 2,
    }


def test_an_unknown_unit_beside_an_empty_cell_is_no_data(api, write):
    rows = [["year", "people"], [None, "Anzahl"], *([1950 + at, 500 + at] for at in range(9))]
    assert api.preview(write(rows))[0] == {"year": 1950, "people": 500}


def test_merging_for_looks_adds_no_row_or_column(api, write):
    rows = [["x", None, "y"], [1, None, "a"], [None], [2, None, "b"]]
    file = write(rows, merges=[(0, 0, 0, 1), (1, 2, 0, 1), (1, 2, 2, 2), (3, 3, 0, 1)])
    assert api.preview(file) == [{"x": 1, "y": "a"}, {"x": 2, "y": "b"}]


def test_an_unreadable_sheet_gives_way_only_to_a_longer_one(api, write):
    unreadable = [["a", "a"], [1, 2]]
    reply = api.post(INSPECT, write(unreadable, TABLE))
    assert reply["table"]["file"]["sheet"] == "Page2" and ("other_sheets", None) in warnings_of(reply)
    assert_problem(api.send(INSPECT, write([*unreadable, [3, 4]], TABLE)), 422, "repeated_column", "Page1", "Page2")
    assert_problem(api.send(INSPECT, write([["x"]], TABLE), sheet="1"), 422, "empty_table", "Page2")
    assert_problem(api.send(INSPECT, write([], TABLE), sheet="1"), 422, "empty_table", "Page2")


def test_backslashes_in_the_paths(api):
    file = zipped({name.replace("/", "\\"): content for name, content in members_of(xlsx(TABLE)).items()})
    assert api.preview(file) == api.preview(xlsx(TABLE))


@pytest.mark.parametrize(("values", "is_warned_of"), [((b"0", b"0"), True), ((b"0", b"0.5"), False)])
def test_formulas_saved_as_zero(api, values, is_warned_of):
    members = members_of(xlsx([["x", "y"], [1, 771], [2, 772]]))
    sheet = "xl/worksheets/sheet1.xml"
    for stand_in, value in zip((b"771", b"772"), values, strict=True):
        members[sheet] = members[sheet].replace(b"<v>%s</v>" % stand_in, b"<f>A2/4</f><v>%s</v>" % value)
    assert (("unsaved_formulas", None) in warnings_of(api.post(INSPECT, zipped(members)))) == is_warned_of


def with_shared_texts(texts, indexes):
    members = members_of(xlsx([["x"]]))
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>{at}</v></c></row>' for n, at in enumerate(indexes, 1))
    members["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    members["xl/sharedStrings.xml"] = f"<sst>{''.join(f'<si><t>{text}</t></si>' for text in texts)}</sst>"
    return zipped(members)


def test_a_long_text_counts_once_for_each_cell_that_shares_it(api_with):
    api = api_with(max_unpacked_bytes=1_000_000)
    long = "w" * 20_000
    repeated = ods_cell(long, 'table:number-columns-repeated="10"')
    for file in (
        with_shared_texts(["x", long], [0] + [1] * 100),
        xls([["x"], *[[long]] * 100]),
        xlsx([["x", "y"], [long, 0], *[[None, 1]] * 100], merges=[(1, 101, 0, 0)]),
        ods_of(f'<table:table-row table:number-rows-repeated="10">{repeated}</table:table-row>'),
    ):
        assert_problem(api.send(INSPECT, file), 413, "unpacked_too_large")
    assert api.post(INSPECT, with_shared_texts(["x", long, "a"], [0, 1] + [2] * 100))["table"]["rows"] == 101


def test_repeats_in_an_ods_count_only_if_they_are_filled(api):
    def sheet(cell):
        start = "".join(f"<table:table-row>{ods_cell(first)}</table:table-row>" for first in ("x", 1))
        return ods_of(f'{start}<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>')

    across = 'table:number-columns-repeated="1000"'
    assert api.preview(sheet(f"<table:table-cell {across}/>")) == [{"x": 1}]
    assert_problem(api.send(INSPECT, sheet(ods_cell(1, across))), 413, "too_many_cells")
