"""The manual's commands run and print what it shows, and its lists are whole."""

import json
import re
import subprocess
import sys
from itertools import pairwise

import pytest

from app.settings import Settings
from tests.support.api import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTERPRETERS = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def shortened(actual, shown):
    if isinstance(shown, dict):
        return {key: shortened(actual[key], shown[key]) for key in shown}
    if isinstance(shown, list):
        return [shortened(*pair) for pair in zip(actual, shown, strict=True)]
    return round(actual, 3) if isinstance(actual, float) else actual


@pytest.mark.parametrize(
    "page", ["README.md", "docs/examples.md", "docs/library.md", "docs/formula-trees.md", "docs/life.md"]
)
def test_the_commands_print_what_is_shown(serve, tmp_path, page):
    server, blocks = serve(), re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    examples = [(command, shown) for command, shown in pairwise(blocks) if command[0] in INTERPRETERS]
    assert examples
    for (language, code), (kind, shown) in examples:
        command = [*INTERPRETERS[language], code.replace("localhost:8000", f"127.0.0.1:{server.port}")]
        printed = subprocess.check_output(command, cwd=tmp_path, text=True)
        if kind == "json":
            assert shortened(json.loads(printed), json.loads(shown)) == json.loads(shown)
        else:
            assert printed.endswith(shown)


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
            assert anchor.replace("-", " ") in re.findall(r"^#+ /?(.*)", target.read_text().lower(), re.MULTILINE)
