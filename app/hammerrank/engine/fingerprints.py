"""Hashes of votes, voters and names that are the same in every process."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hammerrank.engine.arrays import Ints
from hammerrank.engine.votes import Votes
from hammerrank.engine.weights import MILLION, NO_VOTER, ONE_VOTER, ROW_VOTER

Keys = NDArray[np.uint64]

_LETTERS_AT_ONCE = 1 << 19


def fingerprints(votes: Votes, item_keys: Ints | None = None) -> Keys:
    """A hash of what each vote says, however its ties are listed. `item_keys` stand in for the ids."""
    places = np.cumsum(votes.opens_place, dtype=np.int64)
    places -= places[votes.starts[votes.owners]]
    items = votes.items if item_keys is None else item_keys[votes.items]
    prints = np.zeros(len(votes), np.uint64)
    np.add.at(prints, votes.owners, scramble((places << 32 ^ items).view(np.uint64)))
    return prints


def weighted_fingerprints(votes: Votes, item_keys: Ints | None = None) -> Keys:
    """A hash of what each vote says and weighs, in whatever unit."""
    millionths = votes.weights.view(np.uint64) * np.uint64(MILLION // votes.unit)
    return scramble(fingerprints(votes, item_keys) + millionths)


class Unnamed(NamedTuple):
    """Distinct votes with no voter, in the order of their keys."""

    rows: Ints
    keys: Keys
    copies: Ints
    """How many people cast each. Negative weights count against it."""
    weights: Ints
    """The weight of one copy."""


def distinct_unnamed(votes: Votes, voters: Ints, item_keys: Ints | None = None) -> Unnamed:
    rows = np.flatnonzero(voters < 0)
    if len(rows) < len(votes):
        votes, voters = votes.take(rows), voters[rows]
    weights = np.where(votes.is_crowd(voters), votes.unit, np.abs(votes.weights))
    prints = weighted_fingerprints(replace(votes, weights=weights), item_keys)
    keys, which = np.unique_inverse(prints)
    examples, copies = np.zeros((2, len(keys)), np.int64)
    examples[which] = np.arange(len(which))  # any will do, and finding the first needs a slower sort
    np.add.at(copies, which, votes.weights // weights)
    return Unnamed(rows[examples], keys, copies, weights[examples])


def text_keys(texts: Sequence[str]) -> Ints:
    """A hash of 62 bits for each text."""
    longest = max(map(len, texts), default=0) or 1
    if longest * len(texts) > _LETTERS_AT_ONCE and len(texts) > 1:
        half = len(texts) // 2
        return np.concatenate([text_keys(texts[:half]), text_keys(texts[half:])])
    return letter_keys(np.array(texts, f"U{longest}").view(np.uint32).reshape(-1, longest))


def letter_keys(letters: NDArray[np.uint8] | NDArray[np.uint32]) -> Ints:
    """`text_keys` for texts that are rows of code points, padded with zeros."""
    sums = np.einsum("tl,l->t", letters, scramble(np.arange(letters.shape[1], dtype=np.uint64)))
    return (scramble(sums) >> np.uint64(2)).view(np.int64)


def voter_keys(voters: Sequence[str | None]) -> Ints:
    """A key from 0 up for each voter; `NO_VOTER` for None and the empty string, `ONE_VOTER` for a row."""
    if not any(voters):
        return np.full(len(voters), NO_VOTER)
    texts = [voter or "" for voter in voters]
    keys = text_keys(texts)
    if ROW_VOTER in "".join(texts):
        keys[[text.startswith(ROW_VOTER) for text in texts]] = ONE_VOTER
    return np.where(keys == text_keys([""]), NO_VOTER, keys)


def scramble(values: Keys) -> Keys:
    """The output function of the SplitMix64 generator."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values
