"""The lists on the admin's pages that have queries of their own."""

import re

from tests.support.question import Question, new_slug, ok


def test_a_creator_link_lists_what_it_made_and_has_not_deleted(server):
    name = new_slug()
    creator = server.client(ok(server.admin.post("/api/admin/creators", json={"label": name}), 201)["token"])
    topic = ok(creator.post("/api/topics", json={"items": ["A"], "questions": ["In it"]}), 201)
    kept, deleted = (ok(creator.post("/api/questions", json={}), 201)["slug"] for _ in range(2))
    ok(server.admin.delete(f"/api/questions/{deleted}"), 204)
    ok(server.admin.post("/api/questions", json={}), 201)
    row = server.admin.get("/admin/creators").text.partition(name)[2].partition("</th>")[0]
    assert re.findall(r'href="/admin/(.*?)"', row) == [f"topics/{topic['slug']}", f"questions/{kept}"]
    assert name in server.admin.get(f"/admin/questions/{topic['questions'][0]['slug']}").text
    assert creator.get("/admin/creators").status_code == 403


def test_judges_with_excluded_votes_are_listed_with_how_many(server):
    question = Question(server).create(items=list("AB"), repeat="add")
    voters = ["ann", "ann", "bo", "bo", "cy", None]
    question.cast_all([{"ranking": ["A", "B"], "voter": voter} for voter in voters])
    assert question.moderate("exclude", ids=[1, 2, 3, 6]) == 4
    part = server.admin.get(f"/admin/questions/{question.slug}/parts/judges").text
    excluded = part.partition('id="excluded"')[2]
    assert re.findall(r"<bdi>(\w+)</bdi>.*?(\d+) vote", excluded, re.DOTALL) == [("bo", "1"), ("ann", "2")]
