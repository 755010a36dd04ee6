"""The same generated votes give the same answers as a file, a DataFrame, an import and live votes."""

import csv
import io
import json
import random
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pandas
import polars
import pytest
from pydantic_core import to_json
from sqlalchemy import update

import hammerrank
from hammerrank.analysis.confidence import confidence
from hammerrank.analysis.explanation import explanation
from hammerrank.analysis.groups import groups
from hammerrank.analysis.judges import judges
from hammerrank.analysis.kendall import kendall_scores
from hammerrank.analysis.pairs import pairs
from hammerrank.analysis.ranking import ranking
from hammerrank.analysis.segments import segments
from hammerrank.analysis.standings import standings_with_intervals
from hammerrank.analysis.stv import proportional_count
from hammerrank.analysis.summary import summary
from hammerrank.analysis.tag_list import tag_list
from hammerrank.analysis.trend import trend
from hammerrank.engine.methods import METHODS
from hammerrank.engine.rules import Rules
from hammerrank.library.file_source import read_source
from hammerrank.markup.report import report_page
from hammerrank.store import questions, tables
from hammerrank.subset import subset_of
from tests.support.question import ok, refused
from tests.support.server import sql
from tests.support.surveys import Report

ITEMS = ["Ash", "Elm", "Fir", "Oak", "Yew"]
COUNTS = "count", [1, 1, 1, 2, 7]
WHOLE_WEIGHTS = "weight", [1, 800, 1_000, 1_200]
SURVEY_WEIGHTS = "weight", [0.25, 1, 1.5, 3]
REPORT_PARTS = ".verdict, .ranking, #places, #pairs, #groups, .by-tag, #trend, #method, .notice"


def reading_of(weights):
    role, _ = weights
    columns = f"1-5=item,voter=voter,weight={role},time=time"
    return {"columns": columns, "cells": "ranks", "tags": "region,prompt", "times": "auto"}


def generated_rows(chance, weights, prompts=0):
    """Two regions that disagree. Some votes have ties, no voter or no region, and some voters vote again."""
    for _ in range(120):
        region = chance.choice(["North", "North", "South", ""])
        liking = {name: number + chance.gauss(0, 1.2) for number, name in enumerate(ITEMS)}
        chosen = sorted(chance.sample(ITEMS, chance.randint(2, 5)), key=liking.get, reverse=region == "South")
        ranks = {name: place for place, name in enumerate(chosen, 1)}
        if len(chosen) > 2 and chance.random() < 0.2:
            ranks[chosen[-1]] -= 1
        yield {name: ranks.get(name) for name in ITEMS} | {
            "voter": chance.choice([f"voter {chance.randrange(60)}", f"voter {chance.randrange(60)}", ""]),
            "weight": chance.choice(weights[1]),
            "prompt": f"prompt {chance.randrange(prompts)}" if prompts else "",
            "region": region,
            "time": f"2026-{chance.randint(1, 4):02}-{chance.randint(1, 28):02}T12:00:00Z",
        }


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def cast_live(question, rows):
    """A live vote has the server's time, so each is then given its row's."""
    votes = []
    for row in rows:
        places = sorted({row[name] for name in ITEMS} - {None})
        votes.append(
            {
                "ranking": [[name for name in ITEMS if row[name] == place] for place in places],
                "voter": row["voter"] or None,
                "weight": row["weight"],
                "tags": {name: row[name] for name in ("region", "prompt") if row[name]},
            }
        )
    question.cast_all(votes)
    with sql(question.server.database_url) as connection:
        own = tables.votes.c.question_id == questions.get(connection, question.slug).id
        for number, row in enumerate(rows, 1):
            time = int(datetime.fromisoformat(row["time"]).astimezone(UTC).timestamp() * 1000)
            connection.execute(
                update(tables.votes).where(own, tables.votes.c.id == number), {"cast_at": time}
            )


@contextmanager
def source_of(table, rules, reading, pass_over=None):
    votes = hammerrank.read_votes(table, **reading)
    with read_source(votes._reading, votes._batches, vars(rules), True, 0, pass_over) as source:
        yield source


def answers_of_source(whole, subset):
    source = whole.where(subset_of(**subset))
    found = {
        "ranking": ranking(source),
        "pairs": pairs(source),
        "explain": explanation(source, *map(source.names.index, ["Ash", "Oak"])),
        "confidence": confidence(source),
        "verdict": standings_with_intervals(source).verdict,
        "summary": summary(source),
        "groups": groups(source),
        "segments": segments(source, "region"),
        "trend": trend(source),
    }
    if source.rules.proportional:
        found["rounds"] = {**proportional_count(source), "sentence": found["verdict"]["sentence"]}
    if not subset:
        scores = kendall_scores(source, *METHODS)
        found["kendall"] = {"methods": {name: round(one.average, 12) for name, one in scores.items()}}
        found["judges"], found["tags"] = judges(source), tag_list(source)
    page = report_page(*source.report(Path("Trees"), None, None, with_groups=True, k=None))
    return json.loads(to_json(found)), Report(page).texts(REPORT_PARTS)


def answers_of_question(question, subset, expected):
    """Only the fields that `expected` has: the server adds the question's slug and revision."""
    found = {}
    for name, fields in expected.items():
        path = question.admin_path if name in ("kendall", "judges", "tags") else question.path
        query = {"explain": {"a": "Ash", "b": "Oak"}, "segments": {"by": "region"}}.get(name, {})
        answer = ok(question.admin.get(f"{path}/{name}", params=query | subset))
        if name == "kendall":
            answer["methods"] = {method: round(score, 12) for method, score in answer["methods"].items()}
        found[name] = {field: answer[field] for field in fields}
    page = question.admin.get(f"/questions/{question.slug}/report.html", params=subset | {"groups": True})
    return found, Report(page.text).texts(REPORT_PARTS)


@pytest.mark.parametrize(
    ("seed", "method", "unranked", "weights", "prompts"),
    [
        (0, "ranked-pairs", "ignore", COUNTS, 0),
        (1, "bradley-terry", "ignore", COUNTS, 15),
        (2, "schulze", "last", COUNTS, 0),
        (3, "ranked-pairs", "ignore", SURVEY_WEIGHTS, 0),
        (4, "bradley-terry", "ignore", WHOLE_WEIGHTS, 0),
        (5, "ranked-pairs", "ignore", WHOLE_WEIGHTS, 15),
    ],
)
def test_every_analysis_gives_one_answer_by_every_route(
    new_question, seed, method, unranked, weights, prompts
):
    rows, reading = list(generated_rows(random.Random(seed), weights, prompts)), reading_of(weights)
    rules, content = Rules(method, unranked, "auto", "auto"), as_csv(rows)
    # A file under `last` is a finished election.
    settings = {"method": method, "unranked": unranked, "smoothing": "auto", "repeat": "add"}
    if unranked == "ignore":  # without a ballot size, a live poll's verdict may add what `last` would give
        settings["ballot_size"] = len(ITEMS)
    stored = [new_question(**settings)]
    ok(stored[0].upload(content, **reading), 201)
    stored.append(new_question(**settings))
    ok(stored[1].upload(stored[0].export()), 201)
    if weights == COUNTS:  # as the weight of a live vote with no voter is
        stored.append(new_question(**settings, items=ITEMS[::-1]))
        cast_live(stored[-1], rows)
    for question in stored:
        question.change(closed=True)

    for subset in ({}, {"tag": ["region:North"], "since": "2026-02-01"}):
        with source_of(io.BytesIO(content), rules, reading) as source:
            expected = answers_of_source(source, subset)
        assert len(expected[0]["trend"]["periods"]) > 2
        assert len(expected[1]) >= 4
        units = {expected[0][name]["unit"] for name in ("confidence", "segments", "trend")}
        assert units == {"prompt" if prompts else "voter"}
        for frame in (pandas.DataFrame(rows), polars.DataFrame(rows, infer_schema_length=None, strict=False)):
            with source_of(frame, rules, reading) as source:
                assert answers_of_source(source, subset) == expected
        for question in stored:
            assert answers_of_question(question, subset, expected[0]) == expected


@pytest.mark.parametrize(
    ("method", "unranked", "proportional"),
    [("bradley-terry", "ignore", False), ("ranked-pairs", "last", False), ("ranked-pairs", "last", True)],
)
def test_several_winners_are_the_same_by_every_route(new_question, method, unranked, proportional):
    content, reading = as_csv(list(generated_rows(random.Random(6), COUNTS))), reading_of(COUNTS)
    rules, reasons = Rules(method, unranked, "auto", "auto", 2, proportional), {"Ash": "It declined"}
    ballot = {"ballot_size": len(ITEMS)} if unranked == "ignore" else {}
    settings = {name: value for name, value in vars(rules).items() if name != "pin"}
    stored = new_question(**settings, **ballot, repeat="add", items=ITEMS)
    ok(stored.upload(content, **reading), 201)
    stored.change_item(0, passed_over=reasons["Ash"])
    stored.change(closed=True)
    for subset in ({}, {"tag": ["region:North"]}):
        with source_of(io.BytesIO(content), rules, reading, reasons) as source:
            expected = answers_of_source(source, subset)
        assert expected[0]["verdict"]["winners"]
        assert "Ash" not in expected[0]["verdict"]["items"]
        assert answers_of_question(stored, subset, expected[0]) == expected


@pytest.mark.parametrize("weights", [COUNTS, SURVEY_WEIGHTS])
def test_a_judged_summary_is_the_same_for_a_file_and_its_import(new_question, weights):
    content, reading = as_csv(list(generated_rows(random.Random(7), weights))), reading_of(weights)
    expected = hammerrank.rank(io.BytesIO(content), purpose="judging", confidence=True, **reading).summary
    assert expected["reliability"]
    stored = new_question(purpose="judging")
    ok(stored.upload(content, **reading), 201)
    assert stored.get("summary").items() >= expected.items()


@pytest.mark.parametrize("weights", [COUNTS, WHOLE_WEIGHTS, SURVEY_WEIGHTS])
def test_the_functions_for_lists_take_what_read_votes_gives(weights):
    content = as_csv(list(generated_rows(random.Random(4), weights)))
    votes = hammerrank.read_votes(io.BytesIO(content), **reading_of(weights))
    result = hammerrank.rank(votes, confidence=True, smoothing=5, min_votes=0)
    given = {"rankings": votes.rankings, "weights": votes.weights}
    assert hammerrank.ranking_confidence(**given, voters=votes.voters) == result.confidence

    ranker = hammerrank.Ranker()
    for vote, weight in zip(*given.values(), strict=True):
        ranker.add_ranking(vote, weight)
    assert ranker.combined_rankings() == result.order
    with source_of(io.BytesIO(content), Rules(), reading_of(weights)) as source:
        score = kendall_scores(source, "ranked-pairs")["ranked-pairs"].average
    assert hammerrank.average_kendall_distance(result.order, **given) == pytest.approx(score)
    assert sum(hammerrank.cluster_rankings(**given, k=2).shares) == pytest.approx(1)


@pytest.mark.parametrize("content", [",A,B\nA,,0.7\nB,0.3,\n", ",A,B\nA,,100%\nB,0%,\n"])
def test_shares_have_no_intervals_even_if_all_are_whole(new_question, content):
    with pytest.raises(hammerrank.InvalidInput, match="shares"):
        hammerrank.rank(io.BytesIO(content.encode()), confidence=True)
    question = new_question()
    ok(question.upload(content), 201)
    refused(question.admin.get(f"{question.path}/confidence"), 422, "no_counts")
