"""pytest, collecting and running a project's tests."""

import contextlib
import importlib
import io
import tempfile
from pathlib import Path

MODULE = """
import pytest

@pytest.fixture
def basket():
    return {{"tea": {n}, "rice": 2}}

@pytest.mark.parametrize("extra", range(20))
def test_total(basket, extra):
    assert sum(basket.values()) + extra == {n} + 2 + extra

class TestLookup:
    def test_missing(self, basket):
        with pytest.raises(KeyError, match="milk"):
            basket["milk"]
"""

with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as report:
    for n in range(50):
        Path(folder, f"test_basket{n}.py").write_text(MODULE.format(n=n))
    status = importlib.import_module("pytest").main(["-q", "-p", "no:cacheprovider", folder])
print(int(status), report.getvalue().splitlines()[-1].partition(" in ")[0])
