"""The committed OpenAPI file is the app's, its examples work, and no request gets a reply outside it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from app.api import examples
from tests.support.api import ROOT

FILE = ROOT / "openapi/openapi.json"
DOCUMENT = json.loads(FILE.read_text())
OPERATIONS = [(path, method, found) for path, methods in DOCUMENT["paths"].items() for method, found in methods.items()]


def test_the_file_is_up_to_date(api):
    assert api.get("/openapi.json") == DOCUMENT, "run make openapi"


def test_operations_are_tidy_and_typed():
    names = [operation["operationId"] for _, _, operation in OPERATIONS]
    assert len(set(names)) == len(names) and all(re.fullmatch("[a-z]+(_[a-z]+)?", name) for name in names)
    for _, _, operation in OPERATIONS:
        assert operation["description"] and {"4XX", "5XX"} < operation["responses"].keys()
        assert all(
            form["schema"] for reply in operation["responses"].values() for form in reply.get("content", {}).values()
        )


@pytest.mark.parametrize("path, operation", [(path, found) for path, method, found in OPERATIONS if method == "post"])
def test_each_example_works(api, path, operation):
    tree = api.post("/trees", **examples.FIT, leaf_model="scorecard" if "refit" in path else None)
    example = operation["requestBody"]["content"]["application/json"]["example"]
    example = example | {"other": tree["id"]} if "other" in example else example
    assert "warnings" in api.post(path.format(id=tree["id"]), **example)


def test_the_docs_page_needs_no_other_host(api):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', api.text("/docs"))
    assert len(addresses) >= 2 and all(address.startswith("/docs/") for address in addresses)
    assert all(api.http.get(address).is_success for address in addresses)


def test_schemathesis_finds_nothing(serve, tmp_path):
    server = serve(database_url="memory", log_level="error")
    server.alias("rooms", server.post("/trees", **examples.FIT))
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.id" = "rooms"\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("st"), "run", FILE, "--url", server.url, "--checks", checks]
    command += ["--seed=0", "--max-examples=25", "--phases=examples,fuzzing", "--generation-database=none"]
    command += ["--exclude-operation-id=delete_alias", "--suppress-health-check=all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-5000:] + server.log
    assert 'route="/trees/{id}/predict",status="200"' in server.text("/metrics")
