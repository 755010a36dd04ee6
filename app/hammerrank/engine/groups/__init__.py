"""Opinion groups. Start at `grouping.py`. Numba and rapidfuzz load at first use, not on import."""
