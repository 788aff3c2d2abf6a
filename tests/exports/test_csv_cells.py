"""Which cells of a scored CSV get an apostrophe."""

import pyarrow as pa

from gainwood.exports.csv_cells import defused


def test_plain_amounts_are_left_alone():
    plain = ["-£120", "-$1,200.50", "-120 €", "-EUR 120", "-R$ 5", "-1 250,5 kr", "-3°C", "-5 m/s", "-£9/month", "+12%"]
    plain += ["-1.2e-3", "-.5", "-120万円", "+44 20 7946 0958", "+1 (555) 010-0199", "-", "--", "a=b"]
    assert defused(pa.array(plain)).to_pylist() == plain


def test_what_a_spreadsheet_would_run_is_guarded():
    formulas = [
        "=1",
        " =1",
        "＝1",
        "@A1",
        "\tx",
        "-1+2",
        "+1-555-0100",
        "-1/2",
        "-A1",
        "-A$1",
        "-$A$1",
        "-EUR120",
        "-5/A1",
    ]
    formulas += ["+SUM(1)", "-£1+SUM(A1)", "-1 SUM(A1)", "+44 20+A1", "-1\n=A1", "-2%*A1", "-Sheet1!A1"]
    assert defused(pa.array(formulas)).to_pylist() == [f"'{formula}" for formula in formulas]
