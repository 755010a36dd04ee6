import csv
import io
import json

import pytest

import hammerrank
from tests.support.question import Question, Topic, ok, refused

ASH = {"item": "Ash", "elo": 1200}
TREES = ["Ash", "Birch", "Cedar"]


def test_the_anchor_and_the_ballots_per_judge_are_kept_logged_and_archived(server):
    question = Question(server).create(purpose="leaderboard", items=TREES)
    question.cast("Ash>Birch")
    changed = question.change(anchor=ASH, ballots_per_judge=20)
    assert (changed["anchor"], changed["ballots_per_judge"]) == (ASH, 20)
    log = json.dumps(question.get("log"), ensure_ascii=False)
    assert "from none to “Ash” at 1200" in log
    assert "from no set number to 20" in log

    restored = Question(server)
    archive = server.admin.get(f"{question.admin_path}/export", params={"format": "jsonl"})
    ok(restored.upload(archive.text), 201)
    assert (restored.change()["anchor"], restored.change()["ballots_per_judge"]) == (ASH, 20)
    cleared = question.change(anchor=None, ballots_per_judge=None)
    assert (cleared["anchor"], cleared["ballots_per_judge"]) == (None, None)


def test_an_anchor_must_be_one_of_the_items_once_there_are_any(server):
    question, mistyped = Question(server).create(items=TREES), {"anchor": {"item": "Ashh", "elo": 1000}}
    assert "nearest is 'Ash'" in refused(
        server.admin.patch(question.path, json=mistyped), 422, "unknown_item"
    )
    refused(server.admin.put(Question(server).path, json=mistyped | {"items": TREES}), 422, "unknown_item")
    assert question.change()["anchor"] is None
    assert Question(server).create(anchor=ASH).change()["anchor"] == ASH


BATTLES = ["Ash>Birch"] * 6 + ["Birch>Ash", "Cedar>Birch"] * 2 + ["Birch>Cedar"] * 5


def ratings(question, view="ranking"):
    return {row["item"]: row["elo"] for row in question.get(view)["ranking"]}


def leaderboard(server):
    question = Question(server).create(purpose="leaderboard", items=TREES, write_ins="open", anchor=ASH)
    question.cast_all(BATTLES)
    return question


def test_weak_newcomers_leave_an_anchored_scale_where_it_was(server):
    question = leaderboard(server)
    before = ratings(question)
    question.cast_all([f"Cedar>{name}" for name in "XYZ"] * 5)
    assert before["Ash"] == ratings(question)["Ash"] == 1200
    assert ratings(question)["Birch"] == pytest.approx(before["Birch"], abs=30)
    question.change(anchor=None)
    assert sum(ratings(question).values()) == pytest.approx(6000, abs=1)


def test_the_intervals_are_on_the_anchored_scale_everywhere(server):
    question = leaderboard(server)
    low, high = question.get("confidence")["ranking"][0]["elo_interval"]
    assert low < 1200 < high
    assert ratings(question, "confidence") == ratings(question)
    first = next(csv.DictReader(io.StringIO(server.admin.get(f"{question.path}/ranking.csv").text)))
    assert [float(first[name]) for name in ("elo_low", "elo", "elo_high")] == [low, 1200, high]
    for page in ("chart.svg", "report.html"):
        assert f"1200 ({low:.0f}–{high:.0f})" in server.admin.get(f"/questions/{question.slug}/{page}").text
    frame = hammerrank.rank(io.BytesIO(question.export()), confidence=True).to_frame("polars")
    assert frame.select("elo_low", "elo", "elo_high").row(0) == (low, 1200, high)


def test_an_anchor_follows_its_item_through_a_rename_a_merge_and_hiding(server):
    question = leaderboard(server)
    question.change_item(0, name="Old ash")
    assert question.change(items=["Ash"])["anchor"] == {"item": "Old ash", "elo": 1200}
    assert ratings(question)["Old ash"] == 1200

    question.change_item(0, merge_into=1)
    assert ratings(question)["Birch"] == 1200
    assert hammerrank.rank(io.BytesIO(question.export())).to_frame("pandas").elo[0] == 1200
    question.change_item(0, merge_into=None)
    question.change_item(0, status="hidden")
    assert "anchor" not in question.get("ranking")
    assert "The scores average 1000" in server.admin.get(f"/questions/{question.slug}/report.html").text


def test_a_topics_anchor_follows_a_rename_into_closed_and_later_questions(server):
    topic = Topic(server, TREES, {"purpose": "leaderboard", "anchor": ASH}, old={})
    closed = topic.old
    closed.cast_all(BATTLES)
    closed.change(closed=True)
    topic.change_item(0, name="Oak")
    topic.change_item(1, name="Ash")
    assert ratings(closed)["Ash"] == 1200
    assert closed.change(closed=False)["anchor"] == {"item": "Oak", "elo": 1200}
    assert ratings(closed)["Oak"] == 1200
    assert Question(server).create(topic=topic.slug).change()["anchor"] == {"item": "Oak", "elo": 1200}
