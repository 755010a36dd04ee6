import pytest

from tests.support.question import Topic, ok, refused


def ask(topic, by=None, want=(), avoid=(), **more):
    query = {"want": [one.slug for one in want], "avoid": [one.slug for one in avoid], **more}
    return (by or topic.server.client()).get(f"{topic.path}/fit", params=query)


def scores(topic, **choice):
    return [(row["rank"], row["item"], row["score"]) for row in ok(ask(topic, **choice))["ranking"]]


def places(topic, **choice):
    return {
        row["item"]: [(place["status"], place["rank"], place["of"]) for place in row["places"]]
        for row in ok(ask(topic, **choice))["ranking"]
    }


@pytest.fixture
def topic(server):
    topic = Topic(server, "ABCDE", fast={}, hard={})
    topic.fast.cast("A>B>C>D", weight=30)
    topic.hard.cast("B>C>D", weight=30)
    return topic


def test_an_item_gains_nothing_from_missing_data_on_either_wish(topic):
    assert scores(topic, want=[topic.fast, topic.hard]) == [
        (1, "B", 0.6667),
        (2, "A", 0.5),
        (3, "C", 0.3333),
        (4, "D", 0),
    ]
    assert scores(topic, avoid=[topic.fast, topic.hard])[-2:] == [(3, "B", 0.1667), (4, "A", 0)]
    topic.hard.cast("E>B>C>D", weight=30)
    # E is known to be the hardest, and A is not known to be any easier.
    assert [row[1] for row in scores(topic, want=[topic.fast], avoid=[topic.hard])] == list("BCDAE")


def test_each_row_says_what_its_places_rest_on(topic):
    topic.hard.cast("A>B")
    assert places(topic, want=[topic.fast], avoid=[topic.hard])["A"] == [
        ("ranked", 1, 4),
        ("provisional", None, None),
    ]
    topic.hard.cast("A>B>C>D", weight=4)
    topic.fast.cast("D>E", weight=30)
    found = places(topic, want=[topic.hard, topic.fast])
    assert (found["A"][0][0], found["E"]) == ("thin", [("no_data", None, None), ("ranked", 5, 5)])


def test_an_item_that_no_vote_of_an_election_names_is_not_the_one_to_choose(topic):
    topic.hard.change(unranked="last")
    report = ok(ask(topic, avoid=[topic.hard], limit=2))
    assert [row["item"] for row in report["ranking"]] == ["D", "C"]
    assert (report["ranked"], report["unplaced"]) == (3, ["A", "E"])


def test_an_item_hidden_after_a_question_closed_is_left_out(topic):
    topic.fast.change(closed=True)
    topic.change_item(0, status="hidden")
    assert scores(topic, want=[topic.fast]) == [(1, "B", 1), (2, "C", 0.5), (3, "D", 0)]


def test_hidden_results_are_refused_and_the_page_goes_on_without_them(server, topic):
    choice = {"want": [topic.fast], "avoid": [topic.hard]}
    topic.hard.change(results="after-close")
    refused(ask(topic, **choice), 403, "results_hidden")
    assert len(ok(ask(topic, server.admin, **choice))["statements"]) == 2
    page = server.client().get(f"/topics/{topic.slug}/fit?want={topic.fast.slug}&avoid={topic.hard.slug}")
    assert ("1 statement in this link" in page.text, topic.hard.slug in page.text) == (True, False)
    topic.hard.change(closed=True)
    assert len(ok(ask(topic, **choice))["statements"]) == 2


def test_an_open_secret_question_is_refused_to_the_admin_too(server):
    topic = Topic(server, "AB", sealed={"voting": "invite", "secret": True})
    refused(ask(topic, server.admin, want=[topic.sealed]), 403, "results_hidden")


def test_a_choice_that_cannot_be_answered_is_refused(server, topic, new_question):
    refused(ask(topic), 422, "invalid_request")
    refused(ask(topic, want=[topic.fast], avoid=[topic.fast]), 422, "repeated_question")
    refused(ask(topic, want=[new_question()]), 404, "unknown_question")
    many = server.admin.get(f"{topic.path}/fit", params={"want": [f"q{number}" for number in range(21)]})
    assert "up to 20" in refused(many, 422, "too_many_statements")
    assert scores(topic, want=[topic.fast] * 2) == scores(topic, want=[topic.fast])


def test_a_new_choice_ranks_no_question_again(server, topic):
    ok(ask(topic, want=[topic.fast, topic.hard]))
    before = server.metric("hammerrank_computations_total")
    ok(ask(topic, want=[topic.hard], avoid=[topic.fast]))
    assert server.metric("hammerrank_computations_total") == before
