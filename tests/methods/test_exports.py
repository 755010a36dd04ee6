import doctest
import subprocess
import sys
from pathlib import Path

import hammerrank

HEAVY = {
    "alembic",
    "fastapi",
    "numba",
    "psycopg",
    "pydantic",
    "highspy",
    "sqlalchemy",
    "starlette",
    "uvicorn",
}


def test_the_library_exports_exactly_these_names():
    assert hammerrank.__all__ == [
        "Clustering",
        "HammerrankError",
        "InvalidInput",
        "KemenyOrder",
        "LimitExceeded",
        "RankResult",
        "Ranker",
        "Result",
        "VoteSet",
        "average_kendall_distance",
        "cluster_rankings",
        "combine_rankings",
        "kemeny_order",
        "rank",
        "ranking_confidence",
        "read_votes",
    ]
    assert all(hasattr(hammerrank, name) for name in hammerrank.__all__)


def test_the_manual_names_every_export_and_its_examples_run():
    manual = Path(__file__).parents[2] / "docs/reference/library.md"
    assert [name for name in hammerrank.__all__ if name not in manual.read_text("utf-8")] == []
    failed, attempted = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert failed == 0 < attempted


def test_a_plain_ranking_loads_no_web_database_or_compiler_package():
    script = "import sys, hammerrank; hammerrank.combine_rankings(['ab', 'bc', 'ca']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "numpy" in loaded.split()
    assert HEAVY.isdisjoint(loaded.split())
