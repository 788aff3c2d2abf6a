"""Compiled kernels are kept in a folder named for all their sources, so that none runs an old copy of another."""

import ast
import runpy
import shutil
from pathlib import Path

import pytest

from tests.support.api import ROOT

SOURCES = sorted(path.relative_to(ROOT) for package in ("app", "gainwood") for path in (ROOT / package).rglob("*.py"))
COMPILER = [path for path in SOURCES if path.parent == Path("gainwood/compiler")]
IN_KERNEL_FOLDERS = [path for path in SOURCES if path.parent.name == "kernels" and path.parts[0] == "gainwood"]


def imported_by(path):
    """The full name of each thing that a file imports. A relative one starts with a dot."""
    for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)


def is_within(name, *modules):
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    """Says where a copy of the package in `tmp_path`, imported afresh, would keep its kernels. Nothing is compiled."""
    shutil.copytree(ROOT / "gainwood", tmp_path / "gainwood", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def find():
        return runpy.run_path(str(tmp_path / "gainwood/compiler/folder.py"))["cache_folder"]().name

    return find


def add_a_line(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write("CHANGED = True\n")


def test_a_change_to_any_kernel_or_to_the_compiler_changes_the_folder(cache_folder, tmp_path):
    assert len({path.parent for path in IN_KERNEL_FOLDERS}) > 1
    seen = {cache_folder()}
    for path in [*IN_KERNEL_FOLDERS, *COMPILER, Path("gainwood/some/new/kernels/loop.py")]:
        add_a_line(tmp_path / path)
        folder = cache_folder()
        assert folder not in seen, path
        seen.add(folder)


def test_a_change_to_other_code_keeps_the_folder(cache_folder, tmp_path):
    before = cache_folder()
    add_a_line(tmp_path / "gainwood/__init__.py")
    assert cache_folder() == before


def test_kernels_that_check_bounds_are_kept_apart(cache_folder, monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    unchecked = cache_folder()
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    assert cache_folder() != unchecked


def test_every_kernel_is_in_a_kernels_folder():
    decorators = [f"gainwood.compiler.{name}" for name in ("kernel", "inlined", "summing_kernel", "allocating_kernel")]
    assert {path for path in SOURCES if set(imported_by(path)) & set(decorators)} <= set(IN_KERNEL_FOLDERS)


def test_only_the_compiler_calls_numba():
    calling = [path for path in SOURCES if any(is_within(name, "numba") for name in imported_by(path))]
    assert calling == [Path("gainwood/compiler/native.py")]


def test_kernels_import_only_code_that_the_folder_is_named_for():
    """Numba copies the functions and constants that a kernel uses into its machine code. `arrays` holds only types."""
    watched = [".".join(path.with_suffix("").parts) for path in IN_KERNEL_FOLDERS]
    unwatched = [
        f"{path}: {name}"
        for path in IN_KERNEL_FOLDERS
        for name in imported_by(path)
        if is_within(name, "gainwood", "app", "")
        and not is_within(name, *watched, "gainwood.compiler", "gainwood.arrays")
    ]
    assert unwatched == []
