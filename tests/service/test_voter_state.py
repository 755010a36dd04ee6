"""What the server knows of one voter's progress, and what it tells them and their organiser."""

import random

from tests.support.databases import on_sqlite
from tests.support.question import Topic, ok, refused
from tests.support.waiting import wait_for


def roll(server, path):
    return ok(server.admin.get(f"{path}/invites"))


def ballots(server, path):
    return [tuple(invite["ballots"].values()) for invite in roll(server, path)["invites"]]


def test_the_state_has_the_callers_own_pairs_and_write_ins_and_no_others(server, new_question):
    question = new_question(items=list("ABCD"), ballot_size=2, write_ins="review", results="admin")
    voter, other = server.client(), server.client()
    question.cast("A>Theirs", other)
    cast = [question.cast(vote, voter)["id"] for vote in ("B>A", "C>Yew", "Fir>A", "D>B", "A>B>C")]
    ok(voter.delete(f"{question.path}/votes/{cast[2]}"), 204)
    question.change_item(6, status="hidden")
    question.change_item(3, merge_into=2)
    state = question.get("voter-state", voter)
    assert (state["turn"], state["ballots"], state["pairs"]) == (5, 4, [[2, 1], [2, "Yew"], [1, 0]])
    assert (state["pending"], state["hidden"], state["question"]["votes"]) == (["Yew"], ["Fir"], None)
    assert [vote["id"] for vote in state["votes"]] == [cast[index] for index in (4, 3, 1, 0)]
    assert "items" not in state
    stranger = question.get("voter-state", server.client(), items=True)
    assert (stranger["turn"], [item["name"] for item in stranger["items"]]) == (0, list("ABC"))


def test_only_the_key_of_a_secret_vote_brings_its_receipt(new_question):
    question, key = new_question(items=list("AB"), voting="invite"), "0123456789abcdef" * 3
    voter, other = question.invite(), question.invite()

    def state(client, key):
        return ok(client.get(f"{question.path}/voter-state", headers={"idempotency-key": key}))

    assert "receipt" not in state(voter, key)
    receipt = ok(question.post("B>A", voter, {"idempotency-key": key}), 201)["receipt"]
    found = state(voter, key)
    assert (found["receipt"], found["has_voted"], found["votes"], found["pairs"]) == (receipt, True, [], [])
    assert "receipt" not in state(voter, key[::-1]) | state(other, key)


def test_who_is_behind_follows_undo_exclusion_revoking_and_closing(server, new_question):
    question = new_question(items=list("ABCD"), voting="invite", ballot_size=3, ballots_per_judge=2)
    path, (done, undid, excluded, _, _) = question.admin_path, [question.invite() for _ in range(5)]
    for judge in (done, done, done, excluded, undid, undid):
        last = question.cast("A>B>C", judge)["id"]
    ok(undid.delete(f"{question.path}/votes/{last}"), 204)
    question.moderate("exclude", ids=[4])
    ok(server.admin.delete(f"{path}/invites/{roll(server, path)['invites'][3]['id']}"), 204)
    assert ballots(server, path) == [(2, 2, False), (1, 2, True), (1, 2, False), (0, 2, False), (0, 2, True)]
    page = server.admin.get(f"/admin/questions/{question.slug}/invites", params={"find": "behind"}).text
    assert ("2 are behind" in page, page.count(">Behind<"), "2 of 2" in page) == (True, 2, False)
    question.change(closed=True)
    assert not any(is_behind for _, _, is_behind in ballots(server, path))
    live, final = roll(server, path), question.get("ranking")["turnout"]
    assert (live["invited"], live["voted"]) == (final["invited"], final["voted"]) == (4, 3)


@on_sqlite
def test_a_number_of_ballots_needs_votes_that_add_up(server, new_question):
    question = new_question(voting="invite", ballots_per_judge=3)
    assert (question.change()["repeat"], question.change()["purpose"]) == ("add", "judging")
    refused(server.admin.patch(question.path, json={"repeat": "replace"}), 422, "invalid_setting")


def test_in_a_topic_each_question_asks_for_its_own_ballots_and_no_more_pairs_than_it_has(server):
    settings = {"voting": "invite", "repeat": "add", "ballots_per_judge": 4}
    topic = Topic(server, "ABC", settings, pairs={"ballot_size": 2}, ranked={"ballots_per_judge": 2})
    path = f"/api/admin/topics/{topic.slug}"
    (invite,) = ok(server.admin.post(f"{path}/invites", json={"count": 1}), 201)["invites"]
    judge = server.client(voter_token=invite["token"])
    for question in (topic.pairs, *[topic.ranked] * 5):
        question.cast("A>B", judge)
    assert ballots(server, path) == [(3, 5, True)]
    assert ok(judge.get(f"{topic.path}/progress"))["answered"] == [topic.ranked.slug]
    topic.pairs.change(closed=True)
    assert ballots(server, path) == [(3, 5, False)]
    assert len(ok(judge.get(f"{topic.path}/progress"))["answered"]) == 2


@on_sqlite
def test_dealing_is_planned_again_after_many_votes_a_new_item_or_a_few_seconds(server, new_question):
    names, chance = [f"item {number}" for number in range(20)], random.Random(1)
    question = new_question(items=names, ballot_size=2)

    def vote(number):
        question.cast_all([{"ranking": chance.sample(names, 2)} for _ in range(number)])

    def plans():
        before = server.metric("hammerrank_computations_total")
        question.get("next-ballot")
        return server.metric("hammerrank_computations_total") - before

    vote(200)
    assert plans() == 1
    vote(1)
    assert plans() == 0
    vote(20)
    assert plans() == 1
    question.change(items=["New"])
    assert "New" in question.get("next-ballot")["items"]
    vote(1)
    before = server.metric("hammerrank_computations_total")
    wait_for(lambda: question.get("next-ballot") and server.metric("hammerrank_computations_total") > before)


def test_a_merged_write_in_that_was_never_shown_is_told_only_to_its_writer(server, new_question):
    question, writer = new_question(items=list("ABC"), write_ins="review"), server.client()
    question.cast("Yew>B", writer)
    question.change_item(3, merge_into=0)
    question.change_item(2, merge_into=1)
    assert question.get("voter-state", server.client())["merged"] == [[2, "B"], ["C", "B"]]
    assert ["Yew", "A"] in question.get("voter-state", writer)["merged"]
