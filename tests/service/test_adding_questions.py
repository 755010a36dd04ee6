import pytest

from tests.support.question import Question, Topic, ok


def test_a_title_that_a_question_once_had_makes_a_new_question(server):
    topic = Topic(server, "AB")
    (first,) = topic.change(questions=["It is fast"])["questions"]
    cheap = Question(server, first["slug"])
    cheap.change(title="It is cheap")
    cheap.cast("A>B")
    for _ in range(2):
        found = topic.change(questions=["It is fast"])["questions"]
        assert [(one["title"], one["votes"]) for one in found] == [("It is cheap", 1), ("It is fast", 0)]
    swapped = topic.change(questions=["It is cheap", {"slug": cheap.slug, "title": "It is dear"}])[
        "questions"
    ]
    assert [(one["title"], one["votes"]) for one in swapped[::2]] == [("It is dear", 1), ("It is cheap", 0)]


@pytest.mark.parametrize(
    "settings",
    [
        {"results": "admin"},
        {"voting": "invite", "results": "public"},
        {"method": "kemeny", "per_network": None},
    ],
)
def test_a_new_question_takes_its_topics_settings(server, settings):
    topic = Topic(server, "AB", settings)
    added = topic.change(questions=["Added by title"])["questions"][0]
    created = ok(server.admin.get(Question(server).create(topic=topic.slug).path))
    assert added.items() >= settings.items()
    assert created.items() >= settings.items()


def test_a_new_question_is_as_private_as_all_the_others(server):
    private = {"voting": "invite", "results": "admin"}
    topic = Topic(server, "AB", {"results": "public"}, first=private, second=private)
    assert topic.change(questions=["Third"])["questions"][2].items() >= private.items()
    assert (
        topic.change(questions=[{"title": "Open", "voting": "public"}])["questions"][3]["voting"] == "public"
    )
