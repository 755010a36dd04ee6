import subprocess
from pathlib import Path

from tests.support.server import COMMANDS

CHECKOUT = Path(__file__).parents[1]


def test_imports_keep_to_the_layers_in_pyproject():
    outcome = subprocess.run(
        [COMMANDS / "lint-imports", "--no-cache"], cwd=CHECKOUT, capture_output=True, text=True
    )
    assert outcome.returncode == 0, outcome.stdout
    assert "4 kept, 0 broken" in outcome.stdout
