"""Several winners on the server: the settings, passing over, the rounds, and what files carry."""

import csv
import io

import pytest

import hammerrank
from hammerrank.formats import EXPORT_TYPES
from tests.support.elections import cast_many, invite_many
from tests.support.question import Question, Topic, ok, refused
from tests.support.surveys import Report

BALLOTS = ["A>B>C>D"] * 6 + ["D>C>B>A"] * 4
RULES = {
    "head to head": {},
    "as CIVS counts": {"method": "schulze", "unranked": "ignore"},
    "proportional": {"proportional": True},
}


def election(new_question, ballots=BALLOTS, **settings):
    question = new_question(**{"purpose": "election", "items": list("ABCD"), "winners": 2, **settings})
    if ballots:
        question.cast_all(ballots)
    return question


def page(question, path=""):
    response = question.admin.get(f"/questions/{question.slug}{path}")
    assert response.status_code == 200
    return response.text


def test_settings_that_cannot_be_counted_are_refused(server, new_question):
    for settings in ({"purpose": "poll"}, {"ballot_size": 3}, {"winners": 0}):
        question = Question(server)
        assert question.admin.put(question.path, json={"proportional": True, **settings}).status_code == 422
    question = new_question()
    refused(question.admin.get(f"{question.path}/rounds"), 409, "not_proportional")


def test_a_frozen_election_keeps_its_seats_but_can_pass_over(new_question):
    question = new_question(voting="invite", items=list("ABCD"), winners=2)
    cast_many(question, invite_many(question, 3), list("ABCD"))
    for change in ({"winners": 3}, {"proportional": True}):
        refused(question.admin.patch(question.path, json=change), 409, "election_frozen")
    assert question.change_item(0, passed_over="<b>Withdrew</b>")["passed_over"] == "<b>Withdrew</b>"
    cast_many(question, invite_many(question, 1), list("ABCD"))
    question.change(closed=True)
    assert question.get("verdict")["winners"] == ["B", "C"]
    for path in ("", "/report.html", "/log", "/room"):
        assert "&lt;b&gt;Withdrew" in page(question, path)
    question.change_item(1, passed_over="Declined")
    question.change_item(0, passed_over=None)
    verdict = question.get("verdict")
    assert (verdict["winners"], verdict["passed_over"]) == (["A", "C"], [{"item": "B", "reason": "Declined"}])
    assert "is no longer passed over" in page(question, "/log")


def test_passing_over_belongs_to_one_question_of_a_topic(server):
    topic = Topic(server, "ABCD", {"winners": 2}, first={"proportional": True}, second={"unranked": "last"})
    for question in (topic.first, topic.second):
        question.cast_all(BALLOTS)
        question.change(closed=True)
    before = topic.first.get("items")["items"][0]
    topic.first.change_item(0, passed_over="Declined")
    leaders = ok(server.admin.get(f"{topic.path}/leaders"))["questions"]
    assert [one["winners"] for one in leaders] == [["B", "D"], ["A", "B"]]
    assert "are elected" in server.admin.get(f"/topics/{topic.slug}").text

    undo, path = {"passed_over": ""}, f"{topic.first.path}/items/0"
    assert server.admin.patch(path, json=undo, headers={"if-match": before["etag"]}).status_code == 412
    assert server.client().patch(path, json=undo).status_code == 401
    refused(server.admin.patch(f"{topic.path}/items/0", json=undo), 422, "invalid_request")
    for bad in ({**undo, "name": "Z"}, {"passed_over": "two\nlines"}, {"passed_over": "x" * 201}):
        assert server.admin.patch(path, json=bad).status_code == 422


def test_everything_about_a_proportional_count_names_the_same_winners(new_question):
    question = election(new_question, proportional=True, results="public")
    assert question.get("verdict")["sentence"] == "A and D would be elected if voting closed now."
    assert not question.get("rounds")["is_final"]
    question.change(closed=True)
    rounds = question.get("rounds")
    assert (rounds["elected"], rounds["is_final"]) == (["A", "D"], True)
    for path in ("", "/report.html"):
        shown = Report(page(question, path))
        assert shown.texts(".rounds .name.elected") == ["A", "D"]
        assert not shown.texts("table.standings")
    for path in ("/room", "/embed"):
        assert Report(page(question, path)).texts(".first th") == ["A", "D"]
    assert "A and D are elected." in page(question, "/chart.svg")
    table = question.admin.get(f"{question.path}/ranking.csv").content.decode("utf-8-sig")
    rows = [(row["rank"], row["item"], row["outcome"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows[:3] == [("", "A", "elected"), ("", "D", "elected"), ("", "B", "")]


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@pytest.mark.parametrize("ballots", [[], BALLOTS])
@pytest.mark.parametrize("winners", [2, 9])
def test_every_page_can_be_drawn_with_no_votes_or_seats_to_spare(new_question, rule, ballots, winners):
    question = new_question(purpose="election", items=list("ABCD"), winners=winners, results="public", **rule)
    question.change_item(1, passed_over="Withdrew")
    if ballots:
        question.cast_all(ballots)
    for closed in (False, True):
        question.change(closed=closed)
        for path in ("", "/room", "/chart.svg", "/report.html"):
            assert "passed over" in page(question, path)


@pytest.mark.parametrize("rule", [{}, {"proportional": True}])
@pytest.mark.parametrize(("write_ins", "kind"), [(1, "wins"), (30, "under_review")])
def test_a_write_in_that_could_take_any_seat_holds_the_result(new_question, rule, write_ins, kind):
    question = election(new_question, ["A>B"] * 25 + ["B>A"] * 20, write_ins="review", **rule)
    for _ in range(write_ins):
        question.cast("A>Z" if write_ins > 1 else "Z", question.server.client())
    question.change(closed=True)
    verdict = question.get("verdict")
    assert (verdict["kind"], bool(verdict["winners"])) == (kind, kind == "wins")
    assert ("lected" in page(question, "/chart.svg")) == (kind == "wins")
    if rule.get("proportional"):
        assert question.get("rounds")["sentence"] == verdict["sentence"]


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@pytest.mark.parametrize("passed_over", [None, 0])
def test_rank_on_the_published_ballots_and_every_export_gives_the_same_winners(
    new_question, rule, passed_over
):
    names = ["Zoë + 100%", "b / c", "C", "D", "E"]
    question = new_question(voting="invite", items=names, winners=2, publish_ballots=True, **rule)
    for ranking in ("0>1", "0>1", "0>2", "1", "2", "3>1", "4>2", "3", "4"):
        cast_many(question, invite_many(question, 1), [names[int(item)] for item in ranking.split(">")])
    question.change(closed=True)
    if passed_over is not None:
        question.change_item(passed_over, passed_over="Declined")
    verdict = question.get("verdict")
    if rule.get("proportional"):
        assert question.get("rounds")["lots"]
    published = question.server.client().get(f"{question.path}/ballots").content
    again = hammerrank.rank(io.BytesIO(published)).verdict
    assert again == {name: verdict[name] for name in again}

    for format in EXPORT_TYPES:
        content = question.export(format)
        assert hammerrank.rank(io.BytesIO(content)).verdict["sentence"] == verdict["sentence"], format
        copy = Question(question.server)
        ok(copy.upload(content), 201)
        copy.change(closed=True)
        assert copy.get("verdict")["sentence"] == verdict["sentence"], format


@pytest.mark.parametrize(("options", "winners"), [({}, "AD"), ({"proportional": False}, "AB")])
def test_an_import_takes_a_files_seats(server, options, winners):
    question = Question(server)
    ok(question.upload('4 2\n6 1 2 3 4 0\n4 4 3 2 1 0\n0\n"A"\n"B"\n"C"\n"D"\n"Board"\n', **options), 201)
    question.change(closed=True)
    assert question.get("verdict")["winners"] == list(winners)


def test_an_open_proportional_count_tells_of_a_lot(new_question):
    settings = {"purpose": "election", "results": "public", "winners": 2, "proportional": True}
    question = new_question(items=list("ABC"), **settings)
    question.cast("A")
    sentence = question.get("verdict")["sentence"]
    assert sentence.endswith("if voting closed now. That rests on a tie which was settled by lot.")
    assert question.get("rounds")["sentence"] == sentence


def test_shares_of_wins_are_not_counted_as_ballots(new_question):
    question = new_question(purpose="election", results="public", winners=2, proportional=True)
    ok(question.upload(",A,B,C\nA,,0.7,0.6\nB,0.3,,0.8\nC,0.4,0.2,\n", add_items=True), 201)
    verdict = question.get("verdict")
    assert (verdict["kind"], verdict["winners"]) == ("not_counted", [])
    refused(question.admin.get(f"{question.path}/rounds"), 422, "no_counts")


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_only_a_question_with_no_votes_takes_who_an_export_passes_over(new_question, format):
    old = election(new_question)
    old.change_item(0, passed_over="Declined")
    empty, begun = election(new_question, []), election(new_question, ["A>B"])
    assert "passes over" not in " ".join(ok(empty.upload(old.export(format)), 201)["notes"])
    for question in (old, empty):
        question.change(closed=True)
        assert question.get("verdict")["winners"] == ["B", "C"]
    assert "passed over" in str(empty.get("log")).lower()
    notes = ok(begun.upload(old.export(format)), 201)["notes"]
    assert "The file passes over 'A', but this question does not." in notes
    begun.change(closed=True)
    assert begun.get("verdict")["winners"] == ["A", "B"]


def test_a_merge_does_not_undo_passing_over(new_question):
    question = election(new_question)
    question.change_item(0, passed_over="Ineligible")
    refused(
        question.admin.patch(f"{question.path}/items/0", json={"merge_into": 1}), 409, "item_is_passed_over"
    )
    question.change_item(1, merge_into=0)
    question.change(closed=True)
    assert question.get("verdict")["passed_over"] == [{"item": "A", "reason": "Ineligible"}]


def test_an_items_page_says_that_its_place_is_not_the_proportional_result(server):
    topic = Topic(server, "ABCD", {"purpose": "election", "winners": 2, "proportional": True}, board={})
    topic.board.cast_all(BALLOTS)
    assert (
        "counted proportionally"
        in server.admin.get(f"/topics/{topic.slug}/items/3", follow_redirects=True).text
    )


def test_a_turnout_that_the_votes_no_longer_match_is_said_to_be_from_the_close(server, new_question):
    question = new_question(items=["A", "B"], voting="invite", secret=False)
    for _ in range(3):
        question.cast("A>B", question.invite())
    question.change(closed=True)
    pages = [f"/questions/{question.slug}", f"/questions/{question.slug}/report.html"]
    assert not any("numbers at the close" in server.client().get(page).text for page in pages)
    assert question.moderate("exclude", ids=[1, 2]) == 2
    for page in pages:
        assert "numbers at the close" in Report(server.client().get(page).text).texts(".turnout")[0]
