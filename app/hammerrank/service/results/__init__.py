"""Everything that is computed from the votes, and its cache."""
