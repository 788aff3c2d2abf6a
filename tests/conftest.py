import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.support.api import ROOMS, in_process
from tests.support.postgres import Postgres
from tests.support.server import Server

# The workers are processes of their own, which pytest's filters don't reach.
os.environ["PYTHONWARNINGS"] = "error::RuntimeWarning"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def api():
    with in_process() as api:
        yield api


@pytest.fixture(scope="session")
def rooms(api):
    return api.fit(ROOMS, target="rented")


@pytest.fixture
def api_with():
    """Starts an application in this process, with other settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(in_process(**settings))


@pytest.fixture
def serve(tmp_path, api):
    """Starts `gainwood serve` as a real process. `api` has by then compiled the kernels."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Server(tmp_path, **settings))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server
