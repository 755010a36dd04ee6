import itertools

from tests.support.question import Question, new_slug, ok

PAIRS = "question,a,b,a_wins,b_wins\nFast,C,Go,9,0\nFast,Go,Perl,1,0\nFun,C,Go,1,4\nFun,C,Perl,1,0\n"


def test_whichever_statement_fails_a_topic_is_imported_whole_or_not_at_all(faulty):
    slug = new_slug()
    for number in itertools.count(1, 3):
        with faulty.ordered("countdown", number):
            answer = faulty.admin.post(f"/api/admin/topics/{slug}/imports", content=PAIRS)
        topic = faulty.admin.get(f"/api/topics/{slug}")
        if topic.status_code != 404:
            break
        assert answer.status_code == 503
        assert slug not in faulty.admin.get("/api/questions", params={"after": slug, "limit": 1}).text
    assert number > 30
    assert [Question(faulty, one["slug"]).total() for one in ok(topic)["questions"]] == [10, 6]
