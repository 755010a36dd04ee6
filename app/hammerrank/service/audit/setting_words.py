"""A question's settings in everyday words, for its forms and its log."""

import json
from typing import Any, NamedTuple

from hammerrank.engine.methods import METHODS
from hammerrank.engine.purposes import PURPOSES
from hammerrank.store.questions import AUTO_SMOOTHING
from hammerrank.times import as_time


class Setting(NamedTuple):
    label: str
    choices: dict[str, str]
    api_only: tuple[str, ...] = ()
    """The choices that a form offers only to a question that has them."""


SETTINGS = {
    "purpose": Setting("What it is for", {purpose: traits.name for purpose, traits in PURPOSES.items()}),
    "voting": Setting(
        "Who may vote",
        {"public": "Anyone with the link", "invite": "Invited voters only", "key": "Applications with a key"},
    ),
    "results": Setting(
        "Who sees the results",
        {
            "public": "Everyone, live",
            "after-close": "Everyone, once voting closes",
            "admin": "Only the organiser",
        },
    ),
    "unranked": Setting("An item left out of a vote", {"ignore": "Is not judged", "last": "Counts as last"}),
    "write_ins": Setting(
        "Voters may add items",
        {"off": "No", "review": "Yes, shown once approved", "open": "Yes, shown at once"},
    ),
    "repeat": Setting("A voter's second vote", {"replace": "Replaces their first", "add": "Counts as well"}),
    "method": Setting(
        "Ranking method",
        {method: traits.name for method, traits in METHODS.items()},
        ("rough", "schulze-margins"),
    ),
}
OTHER_SETTINGS = {
    "title": "The question",
    "winners": "The number of winners",
    "proportional": "The way in which the seats are filled",
    "smoothing": "The smoothing of close or rare comparisons",
    "min_votes": "The number of votes that an item needs for a rank",
    "per_network": "The number of votes that count from one network",
    "ballot_size": "The number of items on a ballot",
    "ballots_per_judge": "The number of ballots asked of each judge",
    "anchor": "The item whose Elo rating is fixed",
    "opens_at": "The start of voting",
    "closes_at": "The deadline",
    "publish_ballots": "The publication of the ballots",
}
# The stored values that stand for something else.
SPECIAL_VALUES: dict[str, dict[object, str]] = {
    "proportional": {False: "head to head", True: "proportional"},
    "smoothing": {AUTO_SMOOTHING: "automatic"},
    "min_votes": {None: "automatic"},
    "per_network": {None: "automatic", 0: "no limit"},
    "ballot_size": {None: "no fixed number"},
    "ballots_per_judge": {None: "no set number"},
    "anchor": {None: "none"},
    "opens_at": {None: "no set time"},
    "closes_at": {None: "none"},
}


def name_of(column: str) -> str:
    return f"“{SETTINGS[column].label}”" if column in SETTINGS else OTHER_SETTINGS.get(column, f"“{column}”")


def describe_change(column: str, old: Any, new: Any) -> str:
    """The sentence for a setting that went from one stored value to another."""
    if column == "description_hash":
        return "The question's description was changed."
    if column == "publish_ballots":
        return f"The ballots are {'now' if new else 'no longer'} to be published."
    if column == "published_tag":
        sentences = []
        if old:
            sentences.append(f"Results by “{old}” are no longer published.")
        if new:
            sentences.append(f"Results by “{new}” are now published.")
        return " ".join(sentences)
    if column == "voter_questions":
        asked = "; ".join(
            f"“{one['title']}” ({', '.join(one['choices'])})" for one in json.loads(new or "[]")
        )
        return f"Before the ballot, voters are now asked: {asked or 'nothing'}."
    return f"{name_of(column)} was changed from {_spelled(column, old)} to {_spelled(column, new)}."


def _spelled(column: str, value: Any) -> str:
    if column in SETTINGS:
        return f"“{SETTINGS[column].choices[value]}”"
    if value in SPECIAL_VALUES.get(column, {}):
        return SPECIAL_VALUES[column][value]
    if column == "anchor":
        anchor = json.loads(value)
        return f"“{anchor['item']}” at {anchor['elo']:g}"
    if column in ("opens_at", "closes_at"):
        time = as_time(value)
        return f"{time.day} {time:%b %Y, %H:%M} UTC"
    return f"{value:,.15g}" if isinstance(value, int | float) else f"“{value}”"
