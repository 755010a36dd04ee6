"""Imports, undoing them, and exports."""
