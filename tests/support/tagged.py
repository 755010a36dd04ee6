"""Votes with tags and times."""

import json


def tagged(ranking, count, **tags):
    """So many voters' votes, each of these letters in order."""
    name = "-".join(tags.values())
    return [{"ranking": list(ranking), "voter": f"{name}{ranking}{n}", "tags": tags} for n in range(count)]


def dated(*votes):
    """A file of these votes, each beside its day in January 2026."""
    lines = ({"cast_at": f"2026-01-{day:02}T12:00:00Z", **vote} for day, vote in votes)
    return "".join(json.dumps(line) + "\n" for line in lines)
