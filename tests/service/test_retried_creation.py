"""What is shown only once can be asked for again after a lost answer, and is made once."""

import uuid

from tests.support.question import Question, ok, refused


def once():
    return {"idempotency-key": uuid.uuid4().hex}


def test_a_question_or_topic_is_created_once_for_one_caller_key_and_body(server):
    creator, other = (server.client(ok(server.admin.post("/api/admin/creators"), 201)["token"]) for _ in "12")
    key = once()
    for path in ("/api/questions", "/api/topics"):

        def create(client=creator, title="Lunch", headers=key, path=path):
            return ok(client.post(path, json={"title": title}, headers=headers), 201)

        first = create()
        assert create() == first
        assert ok(server.client(first["organiser_token"]).get(f"{path}/{first['slug']}"))["managed"]
        different = [first, create(other), create(title="Tea"), create(headers=once()), create(headers={})]
        assert (
            len({one["slug"] for one in different}) == len({one["organiser_token"] for one in different}) == 5
        )
        refused(creator.post(path, headers={"idempotency-key": "1"}), 422, "invalid_idempotency_key")
        ok(server.admin.delete(f"{path}/{first['slug']}"), 204)
        assert create()["slug"] != first["slug"]


def test_invites_keys_and_links_are_made_once_and_a_retry_revives_none(server, new_question):
    question, key = new_question(), once()
    for kind, listed, body in [
        ("invites", "invites", {"labels": ["Ann"], "count": 1}),
        ("keys", "keys", {}),
        ("organisers", "links", {}),
    ]:
        path = f"{question.admin_path}/{kind}"
        first = ok(server.admin.post(path, json=body, headers=key), 201)
        assert ok(server.admin.post(path, json=body, headers=key), 201) == first
        made = first.get("invites", [first])
        ok(server.admin.delete(f"{path}/{made[0]['id']}"), 204)
        ok(server.admin.post(path, json=body, headers=key), 201)
        assert [one["revoked"] for one in ok(server.admin.get(path))[listed]] == [True, False][: len(made)]
    elsewhere = Question(server).create()
    token = ok(server.admin.post(f"{elsewhere.admin_path}/keys", json={}, headers=key), 201)["token"]
    elsewhere.cast("A>B", server.client(token))
