"""Compiled code runs whether or not it can be cached."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's cache folders")

PROGRAM = """
from divgraph.base.jit import compiled

@compiled
def double(number):
    return 2 * number

{trouble}
print(double(21))
"""


def run(folder, trouble="", cache="/dev/null/numba"):
    """Not even root can make a folder where there is a file."""
    (folder / "program.py").write_text(PROGRAM.format(trouble=trouble))
    (folder / "__pycache__").touch()
    folders = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": "/dev/null/cache", "TMPDIR": folder}
    command = [sys.executable, folder / "program.py"]
    return subprocess.check_output(command, env=os.environ | folders, text=True).strip()


def test_with_no_cache_folder_a_private_temporary_one_is_used(tmp_path):
    assert run(tmp_path) == "42"
    [folder] = tmp_path.glob("divgraph-cache-*")
    assert folder.stat().st_mode & 0o077 == 0
    assert any(folder.rglob("*.nbi"))


def test_numba_s_own_setting_stays_as_it_was(tmp_path):
    show = "import numba; print(numba.config.CACHE_DIR)"
    assert run(tmp_path, show).split() == ["/dev/null/numba", "42"]


def test_a_temporary_folder_that_others_can_write_is_not_used(tmp_path):
    folder = tmp_path / f"divgraph-cache-{os.geteuid()}"
    folder.mkdir()
    folder.chmod(0o777)
    assert run(tmp_path) == "42"
    assert not any(folder.iterdir())


def test_a_cache_that_takes_no_more_data(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert run(tmp_path, full, cache=tmp_path / "cache") == "42"
