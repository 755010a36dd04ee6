"""Numbers, names and times in the words that pages use."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

from hammerrank.charts.svg import isolated
from hammerrank.formats.phrases import count_of

PLACES_SPELLED = 12
SHORT_NAME, SHORT_WORD = 20, 9


def spelled(ranking: Iterable[str | list[str]]) -> str:
    places = [" = ".join(map(isolated, [place] if isinstance(place, str) else place)) for place in ranking]
    rest = len(places) - PLACES_SPELLED
    return " > ".join(places[:PLACES_SPELLED]) + (f" > {rest:,} more" if rest > 0 else "")


def names_isolated(sentence: str, names: Iterable[str]) -> str:
    longest_first = sorted(names, key=len, reverse=True)
    if not longest_first:
        return sentence
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: isolated(found[0]), sentence)


def quotes_isolated(sentence: str) -> str:
    return re.sub("(?<=“).+?(?=”)", lambda found: isolated(found[0]), sentence)


def split_at_times(sentence: str) -> Iterator[tuple[str, datetime | None]]:
    """Yields each stretch of a log's entry with the time that follows it. What is quoted stays words."""
    start = 0
    for found in re.finditer(r"“.*”|(\d+ \w{3} \d{4}, \d\d:\d\d) UTC", sentence):
        if found[1]:
            time = datetime.strptime(found[1], "%d %b %Y, %H:%M").replace(tzinfo=UTC)
            yield sentence[start : found.start()], time
            start = found.end()
    yield sentence[start:], None


def are_short(names: Iterable[str]) -> bool:
    """Whether they fit a narrow column with no word broken."""
    return all(len(name) <= SHORT_NAME and max(map(len, name.split())) <= SHORT_WORD for name in names)


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}"


FILTERS: dict[str, Callable[..., object]] = {
    "counted": count_of,
    "spelled": spelled,
    "isolated": isolated,
    "names_isolated": names_isolated,
    "quotes_isolated": quotes_isolated,
    "split_at_times": split_at_times,
    "as_datetime": lambda time: datetime.fromisoformat(str(time)),
    "are_short": are_short,
    "by_item": lambda rows: {row["item"]: row for row in rows},
    "moment": moment,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "along": "{:.2%}".format,
    "signed": lambda value: f"{value:+z.2f}".replace("-", "−"),
}
