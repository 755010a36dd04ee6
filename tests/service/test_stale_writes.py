"""Requests that were made from a state that has since passed."""

from tests.support.question import Topic, ok, refused


def tag_of(server, path):
    return {"if-match": server.admin.get(path).headers["etag"]}


def test_a_write_is_refused_once_the_settings_have_changed_but_not_after_a_vote(server):
    topic = Topic(server, "AB", {"write_ins": "open"}, one={})
    question, admin = topic.one, server.admin
    for path, methods in [(question.path, ["PUT", "PATCH", "DELETE"]), (topic.path, ["PUT", "DELETE"])]:
        question.change(results="public")
        read = tag_of(server, path)
        question.cast("A>C")
        ok(admin.put(path, json={}, headers=read))
        question.change(results="admin")
        for method in methods:
            refused(admin.request(method, path, json={"title": "Stale"}, headers=read), 412, "changed_since")
        assert ok(admin.get(path))["title"] != "Stale"
        weak = tag_of(server, path)["if-match"]
        ok(admin.put(path, json={}, headers={"if-match": f'"other", W/{weak}'}))


def test_a_write_neither_recreates_what_was_deleted_nor_reaches_its_successor(server, new_question):
    for path in (new_question().path, Topic(server, "").path):
        read = tag_of(server, path)
        ok(server.admin.delete(path, headers=read), 204)
        for headers in (read, {"if-match": "*"}):
            refused(server.admin.put(path, json={}, headers=headers), 412, "deleted_since")
        ok(server.admin.put(path, json={}), 201)
        refused(server.admin.delete(path, headers=read), 412, "changed_since")


def test_an_item_has_a_tag_of_its_own(server):
    topic = Topic(server, "AB")
    first, second = (
        {"if-match": one["etag"]} for one in ok(server.admin.get(f"{topic.path}/items"))["items"]
    )
    topic.change_item(0, name="Z")
    hide = {"status": "hidden"}
    refused(server.admin.patch(f"{topic.path}/items/0", json=hide, headers=first), 412, "changed_since")
    ok(server.admin.patch(f"{topic.path}/items/1", json=hide, headers=second))


def test_an_old_name_means_its_item_until_another_is_given_it(server):
    topic = Topic(server, "ABC", {"write_ins": "open", "min_votes": 0}, one={}, election={"unranked": "last"})
    topic.change_item(0, name="Y")
    topic.change_item(0, name="Z")
    topic.change(items=list("ABC"))
    for question in (topic.one, topic.election):
        question.cast("B>a>C")
        ok(question.upload("B>Y\n"), 201)
        assert (question.names(), question.order()) == (list("ZBC"), "B>Z>C")
    refused(topic.one.post("A>Z"), 422, "repeated_item")
    topic.change_item(2, name="A")
    topic.one.cast("A>Y")
    assert topic.one.stored_votes()[0]["ranking"] == ["A", "Z"]


def test_a_voter_learns_which_of_their_items_wait_or_were_turned_down(server):
    topic, voter = Topic(server, "A", {"write_ins": "review"}, one={}), server.client()
    topic.one.cast("B>A>C>D", voter)
    topic.change_item(2, status="hidden")
    topic.change_item(3, status="shown")
    (own,) = topic.one.get("votes/mine", voter)["votes"]
    assert (own["ranking"], own["pending"], own["hidden"]) == (list("BACD"), ["B"], ["C"])


def test_an_invite_names_its_voter(server, new_question):
    (invite,) = ok(
        server.admin.post(f"{new_question().admin_path}/invites", json={"labels": ["Seat 1"]}), 201
    )["invites"]
    assert ok(server.client(voter_token=invite["token"]).get("/api/voters/me")) == {
        "voter": invite["voter"],
        "role": "invite",
        "name": "Seat 1",
        "tags": {},
    }
    assert ok(server.client().get("/api/voters/me")) == {
        "role": "visitor",
        "name": None,
        "voter": None,
        "tags": {},
    }


def test_a_status_narrows_an_exclusion_as_it_does_the_list(new_question):
    question = new_question()
    question.cast_all(["A>B"] * 3)
    assert question.moderate("exclude", source="admin", status="held") == 0
    assert question.moderate("exclude", ids=[1], status="counted") == 1
    found = ok(question.admin.get(f"{question.admin_path}/votes", params={"ids": [1, 2]}))
    assert (found["matching"], found["counted"]) == (2, 1)


def test_the_leaders_say_which_are_tied(server):
    topic = Topic(server, "ABCDE", {"min_votes": 0}, one={})
    topic.one.cast("A=B>C=D=E")
    (leaders,) = ok(server.admin.get(f"{topic.path}/leaders"))["questions"]
    assert (leaders["ranks"], leaders["also_tied"]) == ([1, 1, 3], 2)
