"""The manual's commands run and print what it shows, and its lists are whole.

A fenced block's language says what becomes of it:

- `sh`, `python` and `sql` are run, in the page's order, as by a reader who keeps one shell and one Python open.
- `json` and `text` show what the block before them prints. JSON may leave out fields, and is rounded.
- `console` installs or starts something, so it can't be run here. `nginx` is run by tests/app/web/test_sites.py.
"""

import io
import json
import os
import re
import subprocess
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

from app.settings import Settings
from benchmarks import report
from benchmarks.results import Comparison, Figure
from tests.support.api import ROOT
from tests.support.server import GAINWOOD, Server

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN = ("sh", "python", "sql")
OUTPUT = ("json", "text")
INSTALLS_OR_STARTS = re.compile(r"(\w+=\S+ )*(make|pip|docker|gainwood serve) .*")


@dataclass
class Block:
    language: str
    text: str


def blocks_of(markdown):
    fenced = re.findall(r"^ *(```+|~~~+)(.*?)\n(.*?)^ *\1", markdown, re.DOTALL | re.MULTILINE)
    return [Block(language, text) for _, language, text in fenced]


def examples_of(markdown):
    """Each block to run, with the block that shows its output, if any. Fails on a block that would go unchecked."""
    blocks = blocks_of(markdown)
    examples = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.language in RUN:
            examples.append((block, None))
        elif block.language in OUTPUT:
            assert before and before.language in RUN, f"No command prints this:\n{block.text}"
            examples[-1] = (before, block)
        elif block.language == "console":
            assert all(map(INSTALLS_OR_STARTS.fullmatch, block.text.splitlines())), f"Mark this sh:\n{block.text}"
        else:
            assert block.language == "nginx", f"Nothing runs this:\n{block.text}"
    return examples


class Reader:
    """Runs one page's blocks in the working folder. Variables last from block to block."""

    def __init__(self, server, folder):
        self._address = f"127.0.0.1:{server.port}"
        self._folder = folder
        self._names = {}
        (folder / "examples").symlink_to(ROOT / "examples")
        (folder / "variables").touch()

    def run(self, block, may_fail):
        """What the block prints."""
        code = block.text.replace("localhost:8000", self._address)
        if block.language == "sh":
            return self._in_shell(code, may_fail)
        if block.language == "sql":
            return "\n".join(" ".join(map(str, row)) for row in duckdb.connect().sql(code).fetchall())
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, self._names)
        return printed.getvalue()

    def _in_shell(self, code, may_fail):
        # Left to itself, curl succeeds whatever the reply's status.
        (self._folder / ".curlrc").write_text("" if may_fail else "fail-with-body")
        keeping = [f"declare -p {name} >> variables" for name in re.findall(r"^(\w+)=", code, re.MULTILINE)]
        script = "\n".join(["source ./variables", code, *keeping])
        path = os.pathsep.join([str(Path(GAINWOOD).parent), os.environ["PATH"]])
        environment = os.environ | {"CURL_HOME": str(self._folder), "PATH": path}
        run = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=environment, capture_output=True, text=True)
        assert run.returncode == 0, code + run.stdout + run.stderr
        return run.stdout


def shortened(actual, shown):
    if isinstance(shown, dict):
        return {key: shortened(actual[key], shown[key]) for key in shown}
    if isinstance(shown, list):
        return [shortened(*pair) for pair in zip(actual, shown, strict=True)]
    return round(actual, 3) if isinstance(actual, float) else actual


@pytest.fixture(scope="module")
def server(api, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("docs")) as server:
        yield server


@pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_print_what_is_shown(server, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    reader = Reader(server, tmp_path)
    for command, shown in examples_of(page.read_text()):
        shows_an_error = shown is not None and '"detail"' in shown.text
        printed = reader.run(command, may_fail=shows_an_error)
        if shown and shown.language == "json":
            assert shortened(json.loads(printed), json.loads(shown.text)) == json.loads(shown.text), command.text
        elif shown:
            assert printed.rstrip() == shown.text.rstrip(), command.text


@pytest.mark.parametrize(
    "markdown",
    [
        "```bash\ncurl localhost:8000\n```",
        "```\ncurl localhost:8000\n```",
        "- In a list:\n  ~~~js\n  fetch('/')\n  ~~~",
        "```console\nmake run\ncurl localhost:8000\n```",
        "```console\nmake run\n```\n```text\nReady\n```",
    ],
)
def test_a_block_that_would_go_unchecked_is_a_failure(markdown):
    with pytest.raises(AssertionError):
        examples_of(markdown)


def test_a_refused_request_is_a_failure(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="tree_not_found"):
        Reader(server, tmp_path).run(Block("sh", "curl -s localhost:8000/trees/none"), may_fail=False)


def test_the_speed_page_shows_every_measured_row():
    measured = report.Measured.load()
    page = (ROOT / "docs/benchmarks.md").read_text()
    assert measured.filled_in(page) == page
    assert all(" | ".join(row.values()) in page for rows in measured.suites.values() for row in rows)


def test_a_suite_replaces_only_its_own_rows_and_publishes_no_target(tmp_path, monkeypatch):
    before = (ROOT / "docs/benchmarks.md").read_text()
    old = report.Measured.load()
    monkeypatch.setattr(report, "DOCS", tmp_path)
    monkeypatch.setattr(report, "RECORD", tmp_path / "measured.json")
    (tmp_path / "benchmarks.md").write_text(before)
    old.save()
    slow = [Comparison("Wait", "Idle", 90, 3, "ms", at_most=7), Figure("Wake", 8, at_most=7)]
    assert all(result.miss for result in slow)

    report.publish_suite("latency", slow, old.machine)
    lines_before = set(before.splitlines())
    lines_after = set((tmp_path / "benchmarks.md").read_text().splitlines())
    assert lines_after - lines_before == {"| Wait | Idle | 90.0 ms | 3.00 ms | 30.0× as long |", "| Wake | 8.00 s |"}
    assert lines_before - lines_after == {f"| {' | '.join(row.values())} |" for row in old.suites["latency"]}


def test_every_setting_is_described():
    described = re.findall(r"`(\w+)`", (ROOT / "docs/deploying.md").read_text())
    assert Settings.model_fields.keys() - set(described) == set()


def test_every_code_is_listed():
    source = "".join(path.read_text() for package in ("app", "gainwood") for path in (ROOT / package).rglob("*.py"))
    errors = "InternalError|InvalidInput|TooLarge|UnsupportedFormat|NotFound|Conflict|Unavailable|StorageFull|_error"
    never_in_a_reply = {"job_ended", "unknown_schema"}
    codes = set(re.findall(rf'(?:{errors}|Notice|notices.add)\(\s*"([a-z_]+)"', source)) - never_in_a_reply
    assert len(codes) > 70 and codes - set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text())) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\(([^)#:]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
