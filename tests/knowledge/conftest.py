from tests.library.conftest import _quiet  # noqa: F401
