"""With EXHAUSTIVE=1, a test that takes a sample of its cases takes them all."""

import os

EXHAUSTIVE = bool(os.environ.get("EXHAUSTIVE"))


def repeats(most):
    """How many random examples to try."""
    return most if EXHAUSTIVE else most // 3
