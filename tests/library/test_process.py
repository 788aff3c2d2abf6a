"""What the library does to the process that imports it. Each test starts a Python of its own."""

import os
import subprocess
import sys

import pytest

from tests.support.api import ROOT

pytestmark = pytest.mark.slow


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=os.environ | environment, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_loads_no_web_or_database_code():
    loaded = set(python("-c", "import sys; from gainwood import fit; print(*sys.modules)").stdout.split())
    assert "gainwood.library" in loaded
    assert not loaded & {"app", "fastapi", "starlette", "uvicorn", "sqlalchemy", "alembic", "sklearn", "polars"}


def test_only_the_first_compile_says_what_it_does(tmp_path):
    script = "import numpy, gainwood.fitting.constant.kernels.categories as k; k.parts_levels(numpy.ones(2, bool), 2)"
    first, second = (python("-c", script, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stderr.count("compiling") == 1 and str(tmp_path) in first.stderr
    assert first.stdout == second.stdout == second.stderr == ""


FIRST_FIT = """
import sys, gainwood

gainwood.fit("examples/rooms.csv", "rented").predict("examples/rooms.csv")
print("numba" in sys.modules)
"""


def test_a_small_first_fit_waits_for_no_compiler(tmp_path):
    assert python("-c", FIRST_FIT, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "False\n"


IN_BACKGROUND = """
from gainwood.compiler.background import compile_in_background

start = compile_in_background.__wrapped__
for _ in range(2):
    first, second = start(), start()
    print(first.poll(), second)
    first.kill()
    first.wait()
"""


def test_one_process_at_a_time_compiles_in_the_background(tmp_path):
    assert python("-c", IN_BACKGROUND, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "None None\n" * 2


FORMULAS = """
import gainwood
from gainwood.compiler import stop_interpreting
from tests.support.tables import mixed

stop_interpreting()
print(gainwood.fit(mixed(1, 300, classes=0), "y", leaf_model="linear").summary.validation)
"""


def test_the_process_that_compiles_gives_the_same_bits_as_later_ones(tmp_path):
    compiling, cached = (python("-c", FORMULAS, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert "compiling" in compiling.stderr and "standard_error" in compiling.stdout
    assert compiling.stdout == cached.stdout


FORK = """
import multiprocessing, numpy, gainwood, gainwood.threads

def fit():
    x = numpy.random.default_rng(0).normal(size=(3, 40_000))
    return str(gainwood.fit({"a": x[0], "b": x[1], "y": x[0] + x[2]}, "y", max_depth=3))

gainwood.threads.use_threads(2)
in_parent = fit()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(fit).get(timeout=60) == in_parent)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system can't fork.")
def test_a_forked_child_can_fit():
    assert python("-c", FORK).stdout == "True\n"


def test_no_kernel_reads_or_writes_out_of_bounds():
    fits = int(python("-m", "tests.library.workout", NUMBA_BOUNDSCHECK="1").stdout)
    assert fits > 100


SIGNATURES = """
import gc, numba
from gainwood.warm_up import warm_up
from tests.library.workout import work_out, work_out_formulas

def compiled():
    kernels = [found for found in gc.get_objects() if type(found) is numba.core.registry.CPUDispatcher]
    return {f"{kernel.__name__}{types}" for kernel in kernels for types in kernel.signatures}

warm_up()
warm = compiled()
assert warm and work_out() and work_out_formulas()
print(*compiled() - warm, sep="\\n", end="")
"""


def test_warming_up_leaves_nothing_to_compile():
    assert python("-c", SIGNATURES).stdout == ""


def test_a_limit_on_threads_is_kept():
    script = "import gainwood.threads; print(gainwood.threads.thread_count())"
    assert python("-c", script, OMP_NUM_THREADS="1").stdout == "1\n"


READ_ONLY = """
import tempfile, numpy

def refuse(dir):
    if str(dir).startswith({folder!r}):
        raise PermissionError
    return open_file(dir=dir)

open_file, tempfile.TemporaryFile = tempfile.TemporaryFile, {opener}
import gainwood.fitting.constant.kernels.categories as kernels
kernels.parts_levels(numpy.ones(2, bool), 2)
"""


def test_kernels_in_a_read_only_folder_are_used(tmp_path):
    """Permissions don't bind root, so the refusal is staged."""
    folder = str(tmp_path / "kernels")
    scripts = (READ_ONLY.format(folder=folder, opener=opener) for opener in ("tempfile.TemporaryFile", "refuse"))
    first, second = (python("-c", script, NUMBA_CACHE_DIR=folder, TMPDIR=str(tmp_path)) for script in scripts)
    assert "compiling" in first.stderr and second.stderr == ""
    assert list(tmp_path.glob("gainwood-kernels-*"))
