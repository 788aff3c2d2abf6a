import warnings

import pytest

import gainwood


@pytest.fixture(autouse=True)
def _quiet():
    """Made-up tables earn many warnings. The tests that are about them ask for them."""
    warnings.simplefilter("ignore", gainwood.GainwoodWarning)
