"""The commands that need no server."""

import gzip
import json
import os
import pty
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx

import gainwood
from app import cli
from app.shell import declarations
from gainwood.table.readers import parquet, pieces
from tests.support.api import ROOT
from tests.support.server import GAINWOOD
from tests.support.waiting import eventually

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

FLATS = ROOT / "examples/flats.csv"


@pytest.fixture
def run(capfdbinary, monkeypatch, tmp_path):
    """Runs a command in this process, and gives its status, its output and its messages."""
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = 0
        try:
            cli.main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        output, messages = capfdbinary.readouterr()
        return status, output.decode(errors="replace"), messages.decode()

    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("shell") / "rent.json"
    gainwood.fit(FLATS, "rent", leaf_model="linear").save(path)
    return path


def test_the_flags_are_those_that_are_declared():
    assert declarations.FLAGS.read_text() == declarations.generated(), "Run make reference"


def test_help_loads_no_engine():
    script = "import sys, app.cli; app.cli.new_parser().format_help(); print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT) == b"set()\n"


def test_a_fit_is_the_librarys(run):
    flags = [
        "--ignore",
        "age",
        "--ignore",
        "lift",
        "--max-depth",
        2,
        "--no-round-thresholds",
        "--recode",
        '{"district": {"west": "east"}}',
    ]
    status, printed, _ = run("fit", FLATS, "--target", "rent", "-o", "model.json", *flags)
    options = {"ignore": ["age", "lift"], "max_depth": 2, "recode": {"district": {"west": "east"}}}
    expected = gainwood.fit(FLATS, "rent", **options)
    assert status == 0 and printed.startswith(str(expected)) and expected.summary.verdict in printed
    assert str(gainwood.load("model.json")) == str(expected)


@pytest.mark.parametrize(
    "command, route, options",
    [
        ("inspect", "/tables/inspect", {}),
        ("scan", "/scan", {"target": "rent", "bands": "3"}),
        ("measure", "/measures", {"x": "lift", "y": "district"}),
        ("inequality", "/inequality/gini", {"value": "rent", "group": "district"}),
        *[(name, f"/{name}", {}) for name in ("predict", "explain", "evaluate", "drift")],
    ],
)
def test_json_is_the_routes_reply_and_text_is_short(run, api, model, command, route, options):
    takes_model = route == f"/{command}" and not options
    words = [command, *[model] * takes_model, FLATS, *(f"--{name}={value}" for name, value in options.items())]
    prefix = f"/trees/{api.post('/trees/import', **json.loads(model.read_text()))['id']}" if takes_model else ""
    assert json.loads(run(*words, "--json")[1]) | {"tree_id": 0} == api.post(
        prefix + route, FLATS.read_text(), **options
    ) | {"tree_id": 0}
    status, text, _ = run(*words)
    assert status == 0 and text and (command in ("predict", "explain") or len(text) < 2000)


def test_each_form_is_the_librarys(run, model):
    tree = gainwood.load(model)
    assert run("show", model)[1] == f"{tree}\n"
    assert run("show", model, "--as", "sql", "--dialect", "spark")[1] == tree.sql(dialect="spark")
    assert run("show", model, "--as", "report")[1] == tree.report()
    assert run("show", model, "--as", "png")[1][1:4] == "PNG"


@pytest.mark.parametrize(
    "words, said",
    [
        (["fit", FLATS, "--target", "rnt"], 'Did you mean "rent"'),
        (["fit", FLATS, "--target", "rent", "--max-depth", "deep"], "max_depth"),
        (["fit", "absent.csv", "--target", "rent"], "absent.csv"),
        (["fit", FLATS, "--target", "rent", "-o", "no/folder/m.json"], "no/folder/m.json"),
        (["show", FLATS], "no tree"),
        (["show", FLATS, "--dialect", "mysql"], "doesn't apply to text"),
    ],
)
def test_a_mistake_is_one_message(run, words, said):
    status, output, message = run(*words)
    assert (status, output, message.count("\n")) == (2, "", 1) and said in message


def test_a_cell_cannot_steer_the_terminal(run, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,a\x1b[2J\n2,b\n")
    assert "\x1b" not in run("fit", "t.csv", "--target", "y")[1] + run("measure", "t.csv", "--x", "y")[1]


def awkward_flats():
    flats = pd.read_csv(FLATS)
    return flats.assign(note=['two\nlines, "quoted"', "plain", "=1+1", "é"] * 150)


WRITERS = {
    "plain.csv": lambda table, path: table.to_csv(path, index=False),
    "windows.csv": lambda table, path: table.to_csv(path, sep=";", lineterminator="\r\n"),
    "titled.csv": lambda table, path: path.write_text("Flats to let\n\n" + table.to_csv(index=False)),
    "packed.csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.to_csv(index=False).encode())),
    "utf-16.csv": lambda table, path: table.to_csv(path, index=False, encoding="utf-16"),
    "table.parquet": lambda table, path: table.to_parquet(path, row_group_size=70),
}


@pytest.mark.parametrize("command", ["predict", "explain"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_file_in_pieces_is_scored_as_it_is_whole(run, model, tmp_path, monkeypatch, name, command):
    WRITERS[name](awkward_flats(), tmp_path / name)
    words = [command, model, name, *["--encoding", "utf-16"] * ("16" in name)]
    assert run(*words, "-o", "whole.csv")[0] == 0
    monkeypatch.setattr(pieces, "PIECE_BYTES", 2001)
    monkeypatch.setattr(parquet, "_PIECE_CELLS", 600)
    assert run(*words, "-o", "pieces.csv")[0] == 0
    assert (tmp_path / "pieces.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert pd.read_csv("pieces.csv").prediction.tolist() == approx(gainwood.load(model).predict(FLATS).predictions)


@pytest.mark.parametrize(
    "bad, said", [("east,big,1,no,1", 'row 501 (line 502): "big"'), ("east,1,1,no,1,1", "Row 501")]
)
def test_a_late_bad_row_is_placed_and_leaves_the_old_output(run, model, tmp_path, monkeypatch, bad, said):
    lines = FLATS.read_text().splitlines()
    (tmp_path / "new.csv").write_text("\n".join([*lines[:501], bad, *lines[501:]]))
    (tmp_path / "scored.csv").write_text("old")
    monkeypatch.setattr(pieces, "PIECE_BYTES", 2000)
    status, _, message = run("predict", model, "new.csv", "-o", "scored.csv")
    assert status == 2 and said in message
    assert (tmp_path / "scored.csv").read_text() == "old" and len(list(tmp_path.iterdir())) == 2
    assert "1 of 601 rows" in run("predict", model, "new.csv", "-o", "scored.csv", "--bad-rows", "skip")[2]
    scored = pd.read_csv("scored.csv")
    assert scored.index[scored.prediction.isna()].tolist() == [500] and said in scored.error[500]


def test_an_interrupted_run_leaves_no_output(model, tmp_path):
    with subprocess.Popen(
        [GAINWOOD, "predict", model, "-", "-o", tmp_path / "scored.csv"], stdin=subprocess.PIPE
    ) as command:
        eventually(lambda: list(tmp_path.iterdir()))
        command.terminate()
        assert command.wait(60) == 143
    assert not list(tmp_path.iterdir())


def test_a_terminal_gets_a_progress_bar(model, tmp_path):
    ours, theirs = pty.openpty()
    words = [GAINWOOD, "predict", model, "-", "-o", tmp_path / "scored.csv"]
    subprocess.run(words, input=FLATS.read_bytes(), stderr=theirs, check=True)
    assert b"scoring" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("output", ["flats.csv", "./link.csv", "model.json"])
def test_an_output_never_replaces_an_input(run, model, tmp_path, output):
    inputs = {tmp_path / "flats.csv": FLATS.read_bytes(), tmp_path / "model.json": model.read_bytes()}
    for path, content in inputs.items():
        path.write_bytes(content)
    (tmp_path / "link.csv").symlink_to("flats.csv")
    status, _, message = run("predict", "model.json", "flats.csv", "-o", output)
    assert status == 2 and "same file" in message
    assert {path: path.read_bytes() for path in inputs} == inputs


def test_a_file_that_the_shell_opened_is_added_to(run, model, tmp_path):
    (log := tmp_path / "log").write_text("old\n")
    with log.open("a") as opened:
        (tmp_path / "stream").symlink_to(f"/dev/fd/{opened.fileno()}")  # as /dev/stdout is
        assert run("show", model, "-o", "stream")[0] == 0
    assert log.read_text() == "old\n" + run("show", model, "-o", "/dev/stdout")[1] == f"old\n{gainwood.load(model)}\n"


def test_a_write_that_falls_short_is_an_error(model, tmp_path):
    script = 'ulimit -f 8; PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1 "$@" > scored.csv'  # bytecode would be cut too
    words = [
        "sh",
        "-c",
        script,
        "sh",
        sys.executable,
        "-c",
        "from app.cli import main; main()",
        "predict",
        model,
        FLATS,
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and b"too large" in done.stderr


def test_a_warning_is_one_line(run, tmp_path):
    gainwood.fit({"kind": list("abab"), "y": list("pqpq")}, "y").save(tmp_path / "m.json")
    (tmp_path / "t.csv").write_text('kind\n"two\nlines"\n')
    warnings = run("predict", "m.json", "t.csv")[2].splitlines()
    assert all(line.startswith("warning: ") for line in warnings) and r"two\nlines" in "".join(warnings)


ROWS = "a\t30\n" * 300
LONG_FILES = {
    "comma late": (f"k\tx\na\t1.250\n{ROWS}a\t45,5\n", 2),
    "comma early": (f"k\tx\n{ROWS}a\t45,5\n{ROWS}a\t1.250\n", 2),
    "comma in another column": (f"k\tx\n4,5\t1\n{ROWS}a\t1.250\n", 2),
    "point late": (f"k\tx\na\t1.250\n{ROWS}a\t45.5\n".replace("\t", ";"), 0),
    "total": (f"k\tx\n{ROWS}Total\t9000\n", 0),
    "notes": (f"k\tx\n{ROWS}\nSource: a survey\n", 0),
    "rows like notes": ("k\tx\n" + ("a\t30\n" * 3 + "\nNote: none\n") * 90 + ROWS, 0),
    "pasted with units": (f"k\tx\n\tm2\n{ROWS}" * 2, 0),
    "blank cells": ("x\n" + "30\n\n\n" * 400, 0),
}


@pytest.mark.parametrize("bad_rows", ["refuse", "skip"])
@pytest.mark.parametrize("name", LONG_FILES)
def test_pieces_are_answered_or_refused_as_the_whole_is(run, tmp_path, monkeypatch, name, bad_rows):
    text, status = LONG_FILES[name]
    gainwood.fit({"x": [1, 30, 45, 1250], "y": list("abcd")}, "y").save(tmp_path / "m.json")
    (tmp_path / "t.gz").write_bytes(gzip.compress(text.encode()))
    words = ["predict", "m.json", "t.gz", "--bad-rows", bad_rows]
    whole = run(*words)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 500)
    in_pieces = run(*words)
    assert in_pieces[0] == whole[0] == (status if bad_rows == "refuse" else 0)
    compared = 2 if whole[0] else 1  # the message, or else the rows
    assert in_pieces[compared] == whole[compared]


def test_a_card_is_refitted_and_compared_as_over_http(run, api):
    gainwood.fit(FLATS, "rent", leaf_model="scorecard", folds=0).save("old.json")
    assert run("refit", "old.json", FLATS, "--drop", "age", "-o", "new.json")[0] == 0
    status, printed, _ = run("compare", "new.json", "--other", "old.json")
    assert status == 0 and "age was removed" in printed
    old = api.fit(FLATS.read_text(), target="rent", leaf_model="scorecard", folds=0)
    job = api.send(f"/trees/{old['id']}/refit", FLATS.read_text(), headers={"prefer": "respond-async"}, drop="age")
    new = api.job_when(job.headers["location"], "succeeded", "failed")["tree_id"]
    assert api.text(f"/trees/{new}/text").strip() == str(gainwood.load("new.json")).strip()
