"""What a question is for: its defaults, what it shows, and how files carry it."""

import csv
import io
import json

import pandas as pd
import pytest

import hammerrank
from hammerrank.engine.purposes import PURPOSES
from hammerrank.formats import EXPORT_TYPES
from tests.cli.conftest import rank  # noqa: F401
from tests.support.favourites import uneven_votes
from tests.support.question import Question, Topic, ok, refused

# ruff: noqa: F811

NAMES = ("purpose", "method", "unranked", "repeat", "results", "secret")
BT, PAIRS = "bradley-terry", "ranked-pairs"


def settings_of(question, names=NAMES):
    stored = ok(question.admin.get(question.path))
    return tuple(stored[name] for name in names)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"purpose": "poll"}, ("poll", PAIRS, "ignore", "replace", "public", False)),
        ({"purpose": "poll", "voting": "invite"}, ("poll", PAIRS, "ignore", "replace", "public", False)),
        ({"purpose": "poll", "unranked": "last"}, ("poll", PAIRS, "last", "replace", "public", False)),
        ({"purpose": "election"}, ("election", PAIRS, "last", "replace", "after-close", False)),
        (
            {"purpose": "election", "voting": "invite"},
            ("election", PAIRS, "last", "replace", "after-close", True),
        ),
        ({"purpose": "judging", "voting": "invite"}, ("judging", BT, "ignore", "add", "after-close", False)),
        (
            {"purpose": "judging", "method": "kemeny"},
            ("judging", "kemeny", "ignore", "add", "after-close", False),
        ),
        ({"purpose": "leaderboard"}, ("leaderboard", BT, "ignore", "add", "public", False)),
        # A purpose that is settled changes no default but the method of judging.
        ({}, ("poll", PAIRS, "ignore", "replace", "public", False)),
        ({"ballot_size": 2}, ("poll", PAIRS, "ignore", "add", "public", False)),
        ({"unranked": "last"}, ("election", PAIRS, "last", "replace", "public", False)),
        ({"voting": "invite"}, ("election", PAIRS, "last", "replace", "after-close", True)),
        ({"voting": "invite", "repeat": "add"}, ("judging", BT, "last", "add", "after-close", False)),
        ({"voting": "invite", "ballot_size": 5}, ("judging", BT, "ignore", "replace", "after-close", True)),
    ],
)
def test_a_purpose_sets_the_defaults_or_is_settled_from_the_settings(new_question, given, expected):
    assert settings_of(new_question(**given)) == expected


def test_a_purpose_is_settled_once_and_a_change_to_it_alters_nothing_else(new_question):
    question = new_question()
    question.cast_all(["A>B"] * 3)
    assert question.change(unranked="last", voting="invite")["purpose"] == "poll"
    question.change(purpose="leaderboard")
    assert settings_of(question) == ("leaderboard", PAIRS, "last", "replace", "public", False)
    words = question.get("log")["entries"][-1]["words"]
    assert words == "“What it is for” was changed from “A poll” to “A leaderboard”."


def test_a_secret_election_stays_one(new_question):
    question = new_question(voting="invite", items=["A", "B"])
    question.cast("A", question.invite())
    refused(question.admin.patch(question.path, json={"purpose": "poll"}), 409, "election_frozen")


def test_a_topic_gives_its_purpose_to_new_questions(server):
    topic = Topic(server, "AB", {"purpose": "judging"}, first={}, own={"purpose": "poll"})
    later = Question(server).create(topic=topic.slug)
    judging = ("judging", BT, "ignore", "add", "after-close", False)
    assert settings_of(topic.first) == settings_of(later) == judging
    assert settings_of(topic.own)[:2] == ("poll", PAIRS)


@pytest.mark.parametrize(
    ("purpose", "sections", "has_elo", "has_intervals"),
    [
        ("poll", {"groups", "trend"}, False, True),
        ("election", set(), False, False),
        ("judging", {"judges"}, False, True),
        ("leaderboard", {"trend"}, True, True),
    ],
)
def test_what_each_purpose_shows_once_closed(
    server, rank, tmp_path, purpose, sections, has_elo, has_intervals
):
    """All under one method and with the same votes: two camps, over two months."""
    lines = [
        f"v{number},2026-0{1 + number % 2}-05,{'1,2,3,4' if number % 5 < 3 else '4,3,2,1'}\n"
        for number in range(100)
    ]
    content, question = "voter,time,A,B,C,D\n" + "".join(lines), Question(server)
    ok(question.upload(content, purpose=purpose, method=BT, columns="voter=voter"), 201)
    question.change(closed=True)
    question.get("verdict")  # which waits for the intervals

    report = tmp_path / "report.html"
    flags = ["--purpose", purpose, "--method", BT, "--columns", "voter=voter"]
    table = rank(content, "FILE", *flags, "--table", "--report", str(report))[1]
    pages = [server.admin.get(f"/questions/{question.slug}{page}").text for page in ("", "/report.html")]
    for page in (*pages, report.read_text("utf-8")):
        wanted = sections if page is pages[0] else sections - {"groups"}  # a report has them only on request
        assert {name for name in ("groups", "trend", "judges") if f'id="{name}"' in page} == wanted
        assert ("Elo" in page, 'class="interval"' in page) == (has_elo, has_intervals)
    assert ("Elo" in server.admin.get(f"/questions/{question.slug}/chart.svg").text) == has_elo
    assert ("Elo (95%)" in table, "Ranks (95%)" in table) == (has_elo, has_intervals)
    assert ("There are 100 judges" in table) == ("judges" in sections)
    assert ("Against the next" in table) != has_intervals

    text = server.admin.get(f"{question.path}/ranking.csv").content.decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(text)))
    assert [bool(first[name]) for name in ("elo", "elo_low", "score_low")] == [
        has_elo,
        has_elo,
        has_intervals,
    ]

    result = hammerrank.rank(tmp_path / "votes.txt", BT, purpose=purpose)
    assert (result.purpose, "elo" in repr(result)) == (purpose, has_elo)
    assert "elo" in question.get("ranking")["ranking"][0]
    assert "elo" in result.to_frame("pandas")


def order_by_rank(rank, content, *arguments):
    found = json.loads(rank(content.decode(), *arguments, "--json")[1])
    return found["purpose"], found["method"], found["settings"], found["ranking"], found["provisional"]


def order_on_server(question):
    found = question.get("ranking")
    (purpose,) = settings_of(question, ["purpose"])
    return purpose, found["method"], found["settings"], found["ranking"], found["provisional"]


@pytest.mark.parametrize(
    "settings",
    [
        *({"purpose": purpose} for purpose in PURPOSES),
        {"purpose": "poll", "unranked": "last"},
        {"purpose": "election", "unranked": "ignore", "method": "schulze", "smoothing": 0.5, "min_votes": 20},
    ],
    ids=str,
)
def test_every_export_comes_back_with_its_purpose_and_its_order(server, new_question, rank, settings):
    question = new_question(**settings, publish_ballots=True)
    question.cast_all(uneven_votes())
    question.change(closed=True)
    expected = order_on_server(question)
    files = {format: question.export(format) for format in EXPORT_TYPES}
    files["ballots"] = question.admin.get(f"{question.path}/ballots").content
    for format, content in files.items():
        again = Question(server)
        ok(again.upload(content), 201)
        assert order_on_server(again) == expected, format
        assert order_by_rank(rank, content, "FILE") == expected, format
    assert order_by_rank(rank, files["tsv"]) == expected

    frame = pd.read_csv(io.BytesIO(files["csv"]))
    assert (len(frame), list(frame.columns[-10:])) == (60, question.names())
    assert hammerrank.rank(frame).order == [row["item"] for row in expected[3]]


def test_the_votes_of_the_round_trip_tell_the_purposes_apart(tmp_path):
    path = tmp_path / "votes.json"
    path.write_text(json.dumps(uneven_votes()))
    orders = {
        tuple(hammerrank.rank(path, purpose=purpose).order) for purpose in ("poll", "election", "judging")
    }
    assert len(orders) == 3


@pytest.mark.parametrize(("purpose", "unranked"), [("poll", "ignore"), ("election", "last")])
def test_the_csv_of_a_plain_poll_or_election_keeps_its_headings(new_question, purpose, unranked):
    question = new_question(purpose=purpose, items=["A", "B"])
    assert (
        question.export("csv").decode("utf-8-sig")
        == f'"weight (1 is best / unranked: {unranked})","A","B"\r\n'
    )


@pytest.mark.parametrize(
    ("content", "purpose", "unranked"),
    [
        ('2 1\n3 1 2 0\n0\n"A"\n"B"\n"Board"\n', "election", "last"),
        ("3: A>B\n1: B\n", "election", "last"),
        ("#/Candidates: A ; B\n#/Implicit Ranking: false\nA > B\n", "election", "ignore"),
        ("ann,bo,cy\n1,2,No opinion\n2,1,3\nNo opinion,1,2\n", "election", "ignore"),
        ("ann,bo,cy,\n1,2,No opinion,\n2,1,3,\nNo opinion,1,2,\n", "election", "ignore"),
        ("rank1,rank2\nA,B\nB,overvote\nA,undervote\n", "election", "last"),
        ("Timestamp,Q [A],Q [B],Q [C]\n2027/01/01 10:00:00,1,2,No opinion\n", "poll", "ignore"),
        ("rank1,rank2\nA,B\nB,A\n", "poll", "last"),
        ("model_a,model_b,winner\nA,B,model_a\n", "leaderboard", "ignore"),
        # Exports from before there were purposes.
        ('"weight (1 is best / unranked: last)",A,B\n1,1,2\n', "election", "last"),
        ('{version: "0.1"}\n{unranked: "ignore"}\n=I1:[A]\n=I2:[B]\n1:I1>I2\n', "poll", "ignore"),
    ],
)
def test_a_file_brings_its_purpose_and_its_results_stay_public(server, rank, content, purpose, unranked):
    question = Question(server)
    ok(question.upload(content), 201)
    assert settings_of(question, ["purpose", "unranked", "results"]) == (purpose, unranked, "public")
    assert order_by_rank(rank, content.encode(), "FILE") == order_on_server(question)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("settings", "purpose"),
    [({}, "poll"), ({"unranked": "last"}, "election"), ({"voting": "invite", "repeat": "add"}, "judging")],
)
def test_an_old_archive_is_settled_by_the_same_rule(server, rank, version, settings, purpose):
    stored = {"method": PAIRS, "unranked": "ignore"} | settings
    header = {"hammerrank": version, "question": stored, "items": [{"name": "A"}, {"name": "B"}]}
    content, question = json.dumps(header) + '\n{"ranking": ["A", "B"]}\n', Question(server)
    ok(question.upload(content), 201)
    assert (
        order_on_server(question)[:2] == order_by_rank(rank, content.encode(), "FILE")[:2] == (purpose, PAIRS)
    )


@pytest.mark.parametrize(
    "content",
    [
        '"weight (1 is best / unranked: last / purpose: raffle)",A,B\n1,1,2\n',
        '# hammerrank {"unranked": "last", "method": ["x"], "items": []}\nA\tB\n',
        '{unranked: "last"}\n{smoothing: "nan"}\n3: A>B\n',
        '{"hammerrank": 3, "question": {"purpose": "raffle"}}\n{"ranking": ["A", "B"]}\n',
    ],
)
def test_a_file_with_a_bad_setting_is_refused(server, rank, content):
    status, _, error = rank(content, "FILE")
    assert (status, " must be " in error) == (1, True)
    assert Question(server).upload(content).status_code == 422


def test_an_export_whose_weights_were_moved_behind_its_items_is_refused(rank):
    status, _, error = rank('A,B,"weight (1 is best / unranked: ignore)"\n1,2,1\n', "FILE")
    assert (status, "Move the weights before them." in error) == (1, True)


def test_an_imported_poll_gives_each_visitor_one_standing_vote(server):
    question, visitor = Question(server), server.client()
    ok(question.upload("a,b,a_wins,b_wins\nA,B,5,0\n"), 201)
    question.change(voting="public")
    token = question.post("B>A", visitor).headers["voter-token"]
    for _ in range(9):
        question.cast("B>A", server.client(voter_token=token))
    assert (question.order(), question.total()) == ("A>B", 6)
