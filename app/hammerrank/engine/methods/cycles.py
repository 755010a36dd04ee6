"""Which items lie on cycles of majorities with each other: the strongly connected components.

Kosaraju's algorithm, with each set of items as the bits of an integer. SciPy has the like, but takes longer
to import than most rankings take.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from hammerrank.engine.arrays import Bools, Ints


def strong_components(links: Bools) -> Ints:
    """For each item, a member of its component, which is the same for the whole component."""
    finished = [item for _, item in _depth_first(links, range(len(links)))]
    roots, items = zip(*_depth_first(links.T, reversed(finished)), strict=True)
    components = np.empty(len(links), np.int64)
    components[list(items)] = roots
    return components


def knots_of(majorities: Bools) -> list[Ints]:
    """The components of more than one item, smallest first."""
    components = strong_components(majorities)
    knots = [np.flatnonzero(components == root) for root in np.flatnonzero(np.bincount(components) > 1)]
    return sorted(knots, key=lambda knot: (len(knot), knot[0]))


def _depth_first(links: Bools, roots: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each item, after the root from which it was reached, once all that it leads to have been seen."""
    rows = np.packbits(np.ascontiguousarray(links), axis=1, bitorder="little")
    successors = [int.from_bytes(row.tobytes(), "little") for row in rows]
    unseen = (1 << len(links)) - 1
    for root in roots:
        path = [root] if unseen >> root & 1 else []
        while path:
            unseen &= ~(1 << path[-1])
            if onward := successors[path[-1]] & unseen:
                path.append(onward.bit_length() - 1)
            else:
                yield root, path.pop()
