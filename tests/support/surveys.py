"""A generated survey whose regions differ, and a way to read a report of it."""

import json

from bs4 import BeautifulSoup


def survey(names="ABCD", north="North", south="South"):
    """As JSON Lines: 40 voters in each region, who disagree, and 3 on an island. Three months of them."""
    names = list(names)
    votes = [(names, north)] * 40 + [(names[::-1], south)] * 40 + [(names[1:] + names[:1], "Island")] * 3
    return "".join(
        json.dumps(
            {
                "ranking": ranking,
                "voter": f"voter-{number}",
                "tags": {"region": region, "team": "xy"[number % 2]},
                "cast_at": f"2026-0{1 + number % 3}-15T12:00:00Z",
            }
        )
        + "\n"
        for number, (ranking, region) in enumerate(votes)
    )


class Report(BeautifulSoup):
    def __init__(self, content):
        super().__init__(content, "html.parser")

    def texts(self, selector):
        return [" ".join(element.text.split()) for element in self.select(selector)]

    @property
    def words(self):
        return self.texts("main")[0]
