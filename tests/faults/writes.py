"""Every kind of write, and failing each of its statements in turn."""

import itertools
import json
import re

from tests.support.pictures import picture
from tests.support.question import Question, ok, refused

VARYING = re.compile(
    r'"(id|import_id|revision|cast_at|created_at|changed_at|replaces)": ("[^"]*"|\w+)|~invite:\w+'
)


class Scene(Question):
    """A topic's question with something for every kind of write to change, and a slug that is still free."""

    def __init__(self, server):
        super().__init__(server)
        self.topic, self.free = f"/api/topics/{self.slug}", Question(server, f"{self.slug}-new")
        entry = {"slug": self.slug, "write_ins": "open"}
        ok(self.admin.put(self.topic, json={"items": ["A", "B", "C"], "questions": [entry]}), 201)
        self.cast_all([{"ranking": ["A", "B", "C"], "voter": f"{self.slug}{name}"} for name in "xyz"])
        self.moderate("exclude", 3)
        self.import_id = ok(self.upload("C>D>A\n"), 201)["id"]
        replacing = json.dumps({"ranking": ["C", "B"], "voter": f"{self.slug}y"})
        self.replacing_id = ok(self.upload(replacing, replace=True, format="jsonl"), 201)["id"]
        ok(self.admin.put(self.topic, json={"items": ["F"], "questions": [{"slug": f"{self.slug}-2"}]}))
        self.sibling = Question(server, f"{self.slug}-2")
        self.sibling.cast("B>F>A")
        self.change_item(4, merge_into=0)
        self.key_id = ok(self.admin.post(f"{self.admin_path}/keys"), 201)["id"]
        self.invite_id = ok(self.make_invite(), 201)["invites"][0]["id"]
        self.revoked_invite = f"{self.admin_path}/invites/{ok(self.make_invite(), 201)['invites'][0]['id']}"
        ok(self.admin.delete(self.revoked_invite), 204)

    def moderate(self, action, vote_id):
        return self.admin.post(f"{self.admin_path}/votes/{action}", json={"ids": [vote_id]})

    def make_invite(self):
        return self.admin.post(f"{self.admin_path}/invites", json={"count": 1})

    def state(self):
        """All that the admin can see, without what differs from one scene to the next."""
        paths = [self.topic, f"{self.path}/pairs", f"{self.free.path}/pairs", f"{self.sibling.path}/pairs"]
        paths += [f"{self.topic}/items"]
        paths += [f"{self.admin_path}/{part}" for part in ("votes", "imports", "keys", "invites")]
        answers = [self.admin.get(path) for path in paths]
        assert {answer.status_code for answer in answers} <= {200, 404}
        return VARYING.sub("", json.dumps([answer.json() for answer in answers])).replace(self.slug, "")


def replacing_file(scene):
    return json.dumps({"ranking": ["E", "B"], "voter": f"{scene.slug}x"})


WRITES = {
    "vote": lambda s: s.post("B>A"),
    "vote with a key and a write-in": lambda s: s.post("E>A", headers={"idempotency-key": "once"}),
    "replacing vote": lambda s: s.post("C>B", voter=f"{s.slug}x"),
    "batch": lambda s: s.post_batch(["B>A", "C>E"]),
    "retraction": lambda s: s.admin.delete(f"{s.path}/votes/1"),
    "exclusion": lambda s: s.moderate("exclude", 1),
    "undoing a replacing import": lambda s: s.admin.delete(f"{s.admin_path}/imports/{s.replacing_id}"),
    "restoring": lambda s: s.moderate("restore", 3),
    "erasure": lambda s: s.admin.post("/api/admin/erasures", json={"voter": f"{s.slug}x"}),
    "import": lambda s: s.upload(replacing_file(s), replace=True, format="jsonl"),
    "import that creates": lambda s: s.free.upload("A,B\nB,C\n"),
    "undoing an import": lambda s: s.admin.delete(f"{s.admin_path}/imports/{s.import_id}"),
    "new question": lambda s: s.admin.put(s.free.path, json={"items": ["A", "B"]}),
    "changing a question": lambda s: s.admin.patch(s.path, json={"closed": True, "items": ["E"]}),
    "deleting a question": lambda s: s.admin.delete(s.path),
    "changing a topic": lambda s: s.admin.put(
        s.topic, json={"title": "T", "questions": [{"slug": s.free.slug}]}
    ),
    "deleting a topic": lambda s: s.admin.delete(s.topic),
    "changing an item": lambda s: s.admin.patch(f"{s.path}/items/0", json={"name": "E"}),
    "merging": lambda s: s.admin.patch(f"{s.topic}/items/1", json={"merge_into": 2}),
    "undoing a merge": lambda s: s.admin.patch(f"{s.topic}/items/4", json={"merge_into": None}),
    "new picture": lambda s: s.put_picture(0, picture()),
    "new key": lambda s: s.admin.post(f"{s.admin_path}/keys"),
    "revoking a key": lambda s: s.admin.delete(f"{s.admin_path}/keys/{s.key_id}"),
    "new invite": Scene.make_invite,
    "revoking an invite": lambda s: s.admin.delete(f"{s.admin_path}/invites/{s.invite_id}"),
    "reissuing an invite": lambda s: s.admin.post(f"{s.revoked_invite}/reissue"),
}


def fail_each_step(server, write, stride=1):
    """Fails both sides of every commit, and one statement in `stride`. Returns how many steps that made."""
    witness, model = Question(server).create(), Scene(server)
    old = model.state()
    assert write(model).is_success
    new, scene = model.state(), Scene(server)
    assert new != old
    for number in itertools.count(1):
        with server.ordered("countdown", f"{number * stride} {stride}") as order:
            answer = write(scene)
            has_failed = not order.exists()
        witness.cast("A>B")  # first, since it would commit whatever the failed request had left open
        state = scene.state()
        assert state in (old, new), f"Step {number} left half a write."
        if answer.is_success:
            assert state == new, f"Step {number} gave a false success."
        else:
            refused(answer, 503, "database_unavailable")
        if not has_failed:
            break
        if state == new:
            scene = Scene(server)
    assert answer.is_success
    return number - 1
