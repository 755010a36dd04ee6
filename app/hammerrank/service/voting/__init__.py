"""Casting, retracting, moderating and recounting votes."""
