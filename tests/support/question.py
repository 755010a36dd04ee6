"""A question on a test server, with short ways to vote and read."""

import json
import uuid

from tests.support.notation import vote, written


def new_slug():
    return f"q{uuid.uuid4().hex[:12]}"


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refused(response, status, code):
    """The problem's message."""
    assert response.headers["content-type"] == "application/problem+json"
    assert (response.status_code, response.json()["code"]) == (status, code), response.text
    return response.json()["detail"]


class Question:
    def __init__(self, server, slug=None):
        self.server, self.admin, self.slug = server, server.admin, slug or new_slug()
        self.path = f"/api/questions/{self.slug}"
        self.admin_path = f"/api/admin/questions/{self.slug}"

    def create(self, **settings):
        ok(self.admin.put(self.path, json=settings), 201)
        return self

    def change(self, **settings):
        return ok(self.admin.patch(self.path, json=settings))

    def post(self, ranking, by=None, headers=None, **fields):
        body = {"ranking": vote(ranking) if isinstance(ranking, str) else ranking, **fields}
        return (by or self.admin).post(f"{self.path}/votes", json=body, headers=headers)

    def cast(self, ranking, by=None, **fields):
        return ok(self.post(ranking, by, **fields), 201)

    def post_batch(self, votes, by=None, headers=None):
        votes = [{"ranking": vote(one)} if isinstance(one, str) else one for one in votes]
        return (by or self.admin).post(f"{self.path}/votes/batch", json={"votes": votes}, headers=headers)

    def cast_all(self, votes):
        return ok(self.post_batch(votes), 201)

    def get(self, view, by=None, **parameters):
        return ok((by or self.admin).get(f"{self.path}/{view}", params=parameters))

    def order(self, by=None, **parameters):
        rows = self.get("ranking", by, **parameters)["ranking"]
        return written([row["item"] for row in rows], [row["rank"] for row in rows])

    def total(self):
        return self.get("ranking")["votes"]

    def stored_votes(self, **filters):
        return ok(self.admin.get(f"{self.admin_path}/votes", params={"limit": 1000, **filters}))["votes"]

    def key(self):
        return self.server.client(ok(self.admin.post(f"{self.admin_path}/keys"), 201)["token"])

    def invite(self):
        (invite,) = ok(self.admin.post(f"{self.admin_path}/invites", json={"count": 1}), 201)["invites"]
        return self.server.client(voter_token=invite["token"])

    def upload(self, content, **options):
        return self.admin.post(f"{self.admin_path}/imports", content=content, params=options)

    def undo(self, import_id):
        ok(self.admin.delete(f"{self.admin_path}/imports/{import_id}"), 204)

    def moderate(self, action, **which):
        """How many votes changed."""
        return ok(self.admin.post(f"{self.admin_path}/votes/{action}", json=which))["changed"]

    def names(self, by=None):
        return ok((by or self.admin).get(self.path))["items"]

    def change_item(self, item_id, **changes):
        return ok(self.admin.patch(f"{self.path}/items/{item_id}", json=changes))

    def put_picture(self, item_id, content, by=None):
        return (by or self.admin).put(f"{self.path}/items/{item_id}/picture", content=content)

    def export(self, format="jsonl"):
        response = self.admin.get(f"{self.admin_path}/export", params={"format": format})
        assert response.status_code == 200, response.text
        return response.content


class Topic:
    """Each keyword argument is a question's settings, and becomes an attribute."""

    def __init__(self, server, items, settings=None, **questions):
        self.server, self.slug = server, new_slug()
        self.path = f"/api/topics/{self.slug}"
        entries = [{"slug": f"{self.slug}-{name}", **own} for name, own in questions.items()]
        body = {"items": list(items), "questions": entries, "settings": settings or {}}
        ok(server.admin.put(self.path, json=body), 201)
        for name in questions:
            setattr(self, name, Question(server, f"{self.slug}-{name}"))

    def change(self, **fields):
        return ok(self.server.admin.put(self.path, json=fields))

    def change_item(self, item_id, **changes):
        return ok(self.server.admin.patch(f"{self.path}/items/{item_id}", json=changes))


def json_lines(*votes):
    """A file of these (ranking, voter) pairs."""
    return "".join(json.dumps({"ranking": vote(text), "voter": voter}) + "\n" for text, voter in votes)
