"""What docs/architecture.md tells a developer to do works."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")

# The methods are listed at import, so another process takes a folder as part of core/methods.
WITH_SHY = """
import sys
from importlib.util import find_spec, module_from_spec

spec = find_spec("divgraph.core.methods")
spec.submodule_search_locations.append(sys.argv[1])
sys.modules[spec.name] = module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])

import divgraph, pytest

linked = {"similarity": [[0, 1, 0], [1, 0, 0], [0, 0, 0]], "method": "shy", "k": 2}
assert divgraph.select([9, 8, 5], **linked).indices == [0, 2]
assert divgraph.select([9, 8, 5], **linked, least=0.9).indices == [0, 1]
sys.exit(pytest.main(["-q", "tests/core/test_contract.py", "-k", "shy"]))
"""


def test_the_example_method_takes_its_option_and_keeps_the_contract(tmp_path):
    blocks = re.findall(r"^```py\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    for name, code in zip(["shy.py", "shy_options.py"], blocks, strict=True):
        (tmp_path / name).write_text(code, "utf-8")
    done = subprocess.run(
        [sys.executable, "-c", WITH_SHY, tmp_path], cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_modules_that_it_names_exist():
    named = set(re.findall(r"`(\w+/[\w/]+\.py)`", PAGE))
    absent = {
        path
        for path in named
        if not ((ROOT / path).exists() or (ROOT / "plugin/divgraph" / path).exists())
    }
    assert absent == {"core/methods/shy.py", "core/methods/shy_options.py"}
