"""Votes with tags and times."""

import json

from tests.support.question import ok


def tagged(ranking, count, **tags):
    """So many voters' votes, each of these letters in order."""
    name = "-".join(tags.values())
    return [{"ranking": list(ranking), "voter": f"{name}{ranking}{n}", "tags": tags} for n in range(count)]


def import_dated(question, votes, **options):
    """Each vote comes beside its day in January 2026. Returns the import's id."""
    names = sorted({name for _, vote in votes for name in vote["tags"]})
    lines = (
        {f"t{number}": vote["tags"].get(name, "") for number, name in enumerate(names)}
        | {name: value for name, value in vote.items() if name != "tags"}
        | {"time": f"2026-01-{day:02}T12:00:00Z"}
        for day, vote in votes
    )
    file = "".join(json.dumps(line) + "\n" for line in lines)
    columns = ",".join(f"t{number}={name}" for number, name in enumerate(names))
    return ok(question.upload(file, tags=columns, **options), 201)["id"]
