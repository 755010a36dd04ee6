import json

from tests.support.question import Question, ok, refused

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
