"""Settings and numbers in the words that pages use."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from hammerrank.charts.svg import isolated
from hammerrank.service.runtime.fields import NamedRanking

PLACES_SPELLED = 12
SHORT_NAME, SHORT_WORD = 20, 9


class Setting(NamedTuple):
    label: str
    choices: dict[str, str]


SETTINGS = {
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
        {
            "ranked-pairs": "Ranked pairs",
            "schulze": "Schulze",
            "schulze-margins": "Schulze by margins",
            "kemeny": "Kemeny",
            "bradley-terry": "Bradley–Terry",
            "rough": "Rough order",
        },
    ),
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spelled(ranking: NamedRanking) -> str:
    places = [" = ".join(map(isolated, [place] if isinstance(place, str) else place)) for place in ranking]
    rest = len(places) - PLACES_SPELLED
    return " > ".join(places[:PLACES_SPELLED]) + (f" > {rest:,} more" if rest > 0 else "")


def names_isolated(sentence: str, names: Iterable[str]) -> str:
    longest_first = sorted(names, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: isolated(found[0]), sentence)


def quotes_isolated(sentence: str) -> str:
    return re.sub("(?<=“).+?(?=”)", lambda found: isolated(found[0]), sentence)


def are_short(names: Iterable[str]) -> bool:
    """Whether they fit a narrow column with no word broken."""
    return all(len(name) <= SHORT_NAME and max(map(len, name.split())) <= SHORT_WORD for name in names)


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}"


FILTERS: dict[str, Callable[..., object]] = {
    "counted": counted,
    "spelled": spelled,
    "isolated": isolated,
    "names_isolated": names_isolated,
    "quotes_isolated": quotes_isolated,
    "as_datetime": lambda time: datetime.fromisoformat(str(time)),
    "are_short": are_short,
    "moment": moment,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "along": "{:.2%}".format,
    "signed": lambda value: f"{value:+.2f}".replace("-", "−"),
}
