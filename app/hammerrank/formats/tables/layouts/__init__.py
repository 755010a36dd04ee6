"""A module for each layout of a table, named as the option `format` takes it, with a `LAYOUT` in it."""

import pkgutil

TABLE_LAYOUTS = tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))
"""Found without importing them, which a plain `rank` should not wait for."""
