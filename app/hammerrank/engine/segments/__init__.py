"""Votes split by a tag or by period, and the test of whether the parts differ."""
