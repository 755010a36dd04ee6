"""The ranking methods in everyday words."""

from typing import NamedTuple


class MethodWords(NamedTuple):
    name: str
    sentence: str


METHOD_WORDS = {
    "ranked-pairs": MethodWords(
        "Ranked pairs",
        "Ranked pairs (Tideman) compares every two items head to head, and keeps the strongest results "
        "first, leaving out any that would contradict those already kept.",
    ),
    "schulze": MethodWords(
        "Schulze",
        "Schulze’s method compares every two items head to head, and puts one above another if its "
        "strongest chain of wins to that item, measured in winning votes, beats the strongest chain back.",
    ),
    "schulze-margins": MethodWords(
        "Schulze by margins",
        "Schulze’s method compares every two items head to head, and puts one above another if its "
        "strongest chain of wins to that item, measured by margins, beats the strongest chain back.",
    ),
    "kemeny": MethodWords(
        "Kemeny",
        "Kemeny’s method looks for the order that goes against the fewest of the voters’ head-to-head "
        "choices.",
    ),
    "bradley-terry": MethodWords(
        "Bradley–Terry",
        "The Bradley–Terry model gives each item the score that best predicts its head-to-head results, so "
        "a win over a strong item counts for more than a win over a weak one.",
    ),
    "rough": MethodWords(
        "Rough order",
        "The rough order follows a random walk that drifts from the winners of head-to-head comparisons to "
        "their losers, and puts first the items where it spends the least time.",
    ),
}
