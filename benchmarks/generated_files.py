"""Generated files as their programs save them, with the columns that hold no votes."""

import csv
import json
from functools import partial

import numpy as np
import openpyxl

from benchmarks.generated import generate_rankings, generate_votes, item_names
from hammerrank.formats import Batch, Export, write_votes

ALL_QUOTED = {"quoting": csv.QUOTE_ALL}
ITEMS = 50
MAKERS = ["atlas", "borealis-ai/corvid", "delta", "ember-chat", "Fjord", "granite-labs/heron", "iris", "juno"]
SIZES = ["7b", "70b-instruct", "pro"]
CATEGORIES = ["coding", "math", "creative writing", "instruction following", "multi-turn", "other"]
DISHES = ["Pizza", "Sushi", "Tacos", "Crêpes", "Pad thai", "Fish, with chips", "Falafel", "Ramen"]
COMMENTS = [
    "Thanks for asking",
    "Anything but fish, please",
    'The "spicy" one was très bon',
    "Two things:\n- more seats\n- shorter queues",
    "I would come more often if there were something vegetarian every day of the week",
]


def write_battle_log(path, battles, seed, models=200):
    """Some models and judges are far busier than others, and a quarter of the battles are tied."""
    random = np.random.default_rng(seed)
    names = [f"{MAKERS[n % 8]}-{n // 8}-{random.choice(SIZES)}" for n in range(models)]
    strengths, shares = random.normal(0, 0.7, models), random.dirichlet(np.full(models, 2))
    first, second = random.choice(models, (2, battles), p=shares)
    second = np.where(first == second, (second + 1) % models, second)
    loses = random.logistic(size=battles) > strengths[first] - strengths[second]
    outcomes = np.where(random.random(battles) < 0.25, random.integers(2, 4, battles), loses)
    judges = (battles // 10 * random.random(battles) ** 3).astype(int)
    columns = {
        "question_id": _ids(random, battles),
        "model_a": _picked(names, first),
        "model_b": _picked(names, second),
        "winner": _picked(["model_a", "model_b", "tie", "tie (bothbad)"], outcomes),
        "judge": [f"arena_user_{judge}" for judge in judges.tolist()],
        "time": _times(random, battles),
        "category": _picked(CATEGORIES, random.integers(len(CATEGORIES), size=battles)),
    }
    write_table(path, columns)


def write_survey(path, responses, seed, **dialect):
    """A form's grid of eight items, which many leave unfinished. One response in three has a comment."""
    random, votes = np.random.default_rng(seed), generate_votes(len(DISHES), responses, seed, shortest=5)
    ranks = np.zeros((len(DISHES), responses), int)
    ranks[votes.items, votes.owners] = 1 + np.arange(len(votes.items)) - votes.starts[votes.owners]
    labels, comments = ["", *map(str, range(1, len(DISHES) + 1))], COMMENTS + [""] * 2 * len(COMMENTS)
    columns = {
        "Timestamp": _times(random, responses),
        "Response ID": _ids(random, responses),
        **{
            f"Rank the lunches [{dish}]": _picked(labels, row)
            for dish, row in zip(DISHES, ranks, strict=True)
        },
        "Any comments?": _picked(comments, random.integers(len(comments), size=responses)),
    }
    write_table(path, columns, **dialect)


def write_lists(spell, path, votes, seed):
    path.write_text("".join(f"{spell(ranking)}\n" for ranking in generate_rankings(ITEMS, votes, seed)))


def write_export(format, path, votes, seed):
    batch = Batch(generate_votes(ITEMS, votes, seed))
    path.write_bytes(b"".join(write_votes(format, Export(names=item_names(ITEMS), batches=lambda: [batch]))))


def write_blt(path, votes, seed):
    ballots = (" ".join(str(item + 1) for (item,) in vote) for vote in generate_votes(ITEMS, votes, seed))
    names = [f'"{name}"' for name in [*item_names(ITEMS), "A generated election"]]
    path.write_text("\n".join([f"{ITEMS} 1", *(f"1 {ballot} 0" for ballot in ballots), "0", *names, ""]))


def write_long_table(path, count, seed):
    """A row for each judge and item."""
    votes = generate_votes(ITEMS, count, seed)
    columns = {
        "judge": [f"judge {judge}" for judge in votes.owners.tolist()],
        "item": _picked(item_names(ITEMS), votes.items),
        "rank": (1 + np.arange(len(votes.items)) - votes.starts[votes.owners]).tolist(),
    }
    write_table(path, columns)


def write_workbook(path, responses, seed):
    write_survey(path, responses, seed)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.reader(file):
            sheet.append([int(cell) if len(cell) == 1 else cell or None for cell in row])
    book.save(path)


LAYOUTS = {
    "lists": (partial(write_lists, " > ".join), 500_000),
    "JSON Lines": (partial(write_lists, lambda ranking: json.dumps({"ranking": ranking})), 500_000),
    "PrefLib": (partial(write_export, "preflib"), 500_000),
    "BLT": (write_blt, 500_000),
    "ABIF": (partial(write_export, "abif"), 500_000),
    "a long table": (write_long_table, 500_000),
    "a battle log": (write_battle_log, 1_000_000),
    "a survey": (write_survey, 1_000_000),
    "a survey in xlsx": (write_workbook, 50_000),
}
"""How to write each, and the most votes to time it with."""


def write_table(path, columns, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, **dialect)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def _picked(texts, numbers):
    return np.array(texts, object)[numbers]


def _ids(random, count):
    return [f"{number:016x}" for number in random.integers(1 << 63, size=count).tolist()]


def _times(random, count):
    times = np.datetime64("2026-01-01T00:00:00") + random.integers(1, 30, count).cumsum()
    return [time.replace("T", " ") for time in times.astype(str).tolist()]
