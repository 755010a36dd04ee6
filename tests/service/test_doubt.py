"""One standard of doubt, for a file under `rank` and for the same file on a server."""

import io
import json
import sys
from typing import NamedTuple

import pytest
from bs4 import BeautifulSoup

import hammerrank
from hammerrank.cli.rank import main
from tests.service.test_analyses import SERVER_WHOSE_TAGS_WAIT_FOR_A_FILE
from tests.support import samples
from tests.support.question import Question, ok, refused
from tests.support.server import Server
from tests.support.tagged import import_dated, tagged


class Found(NamedTuple):
    verdict: dict
    confidence: dict
    segments: dict | None

    def column(self, key):
        return {row["item"]: row[key] for row in self.confidence["ranking"]}


def imported(server, content, **options):
    question = Question(server)
    ok(question.upload(content, **options), 201)
    return question


def found_for(question, by=None):
    segments = by and ok(question.admin.get(f"{question.path}/segments", params={"by": by}))
    return Found(question.get("verdict"), question.get("confidence"), segments)


@pytest.fixture(params=["rank", "server"])
def analyse(request, server, tmp_path, capsys):
    def by_rank(content, by=None):
        (path := tmp_path / "votes.txt").write_bytes(content)
        assert main([str(path), "--json", "--confidence", *(["--by", by] if by else [])]) == 0
        answer = json.loads(capsys.readouterr().out)
        return Found(answer["verdict"], answer["confidence"], answer.get("segments"))

    def by_server(content, by=None):
        return found_for(imported(server, content, **({"tags": by} if by else {})), by)

    return by_rank if request.param == "rank" else by_server


def test_five_unanimous_judges_give_a_clear_leader(analyse):
    found = analyse(samples.five_judges())
    assert found.verdict["sentence"] == "ember leads clearly."
    assert (found.confidence["unit"], found.confidence["units"]) == ("voter", 5)
    assert (found.confidence["level"], found.confidence["draws"]) == (0.95, 1_000)


def test_one_judge_speaks_only_for_themselves(analyse):
    found = analyse(samples.one_judge())
    assert found.verdict["sentence"] == "According to this judge, atlas leads clearly."
    assert (found.confidence["unit"], found.column("chance_first")["delta"]) == ("prompt", 0)


def test_equal_models_on_shared_prompts_have_no_leader_and_no_marks(analyse):
    found = analyse(samples.shared_prompts(), by="category")
    assert (found.verdict["kind"], found.segments["differences"]) == ("too_close", [])
    assert (found.confidence["unit"], found.confidence["units"], found.segments["unit"]) == (
        "prompt",
        20,
        "prompt",
    )
    unaware = analyse(samples.shared_prompts(heading="batch"), by="category")
    assert unaware.verdict["kind"] == "clear"
    assert unaware.segments["differences"]


def test_prompts_that_are_compared_are_not_taken_for_a_sample(analyse):
    segments = analyse(samples.shared_prompts(), by="question_id").segments
    assert segments["unit"] == "voter"
    assert segments["differences"]


def test_a_weight_is_one_voters_and_a_count_is_people(analyse):
    found = analyse(samples.whole_weights(), by="region")
    assert (found.verdict["kind"], found.confidence["voters"]) == ("too_close", 30)
    assert found.segments["differences"] == []
    for heading in ("count", "votes"):
        assert analyse(samples.whole_weights(heading)).verdict["sentence"] == "Pizza leads clearly."


def test_weights_that_sum_to_one_are_votes_enough(analyse):
    assert analyse(samples.small_weights()).verdict["sentence"] == "Pizza leads clearly."


def test_twins_have_nearly_the_same_chance_of_first(analyse):
    chances = analyse(samples.twins()).column("chance_first")
    assert chances["oak"] == pytest.approx(chances["oak-copy"], abs=0.06)


def test_twenty_to_ten_is_too_close_to_call_by_every_route(analyse, new_question):
    found = analyse(samples.twenty_to_ten())
    assert found.verdict["sentence"] == "Tea and Coffee are too close to call."
    assert found.column("rank_interval") == {"Tea": [1, 2], "Coffee": [1, 2]}
    live = new_question()
    votes = [["Tea", "Coffee"]] * 20 + [["Coffee", "Tea"]] * 10
    live.cast_all([{"ranking": vote, "voter": f"v{number}"} for number, vote in enumerate(votes)])
    assert live.get("confidence")["ranking"] == found.confidence["ranking"]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "content", [samples.whole_weights(), samples.shared_prompts()], ids=["weights", "prompts"]
)
def test_an_export_keeps_what_was_sampled(server, content, format):
    question = imported(server, content)
    expected, export = question.get("confidence"), question.export(format)
    for found in (
        imported(server, export).get("confidence"),
        hammerrank.rank(io.BytesIO(export), confidence=True).confidence,
    ):
        for key in ("unit", "units", "ranking"):
            assert found[key] == expected[key]


@pytest.mark.parametrize("start", [b"q", b"  What is  ", "Qué es ".encode() * 30])
def test_rank_and_an_import_tell_the_same_prompts_apart(server, start):
    content = samples.one_judge().replace(b"\np", b"\n" + start).replace(start + b"7,", b"N/A,")
    content += content.partition(b"\n")[2].replace(b"  ", b" ")
    found = hammerrank.rank(io.BytesIO(content), confidence=True).confidence
    assert found["unit"] == "prompt"
    assert imported(server, content).get("confidence")["ranking"] == found["ranking"]


def test_one_export_holds_both_counts_and_sampling_weights(server):
    question = imported(server, samples.whole_weights())
    question.cast("Pizza>Tacos", weight=12)
    assert imported(server, question.export("csv")).get("confidence")["voters"] == 42


@pytest.mark.parametrize("format", ["tsv", "preflib", "abif"])
def test_a_format_that_would_count_sampling_weights_as_people_is_refused(server, format):
    question = imported(server, samples.whole_weights())
    response = question.admin.get(f"{question.admin_path}/export", params={"format": format})
    assert "sampling weights" in refused(response, 422, "cannot_export")
    assert imported(server, samples.whole_weights("count")).export(format)


def test_a_named_voters_weight_from_the_api_is_exported_as_one_persons(server, new_question):
    votes = [{"ranking": ["A", "B"], "voter": f"v{number}", "weight": 100} for number in range(12)]
    poll, election = new_question(), new_question(purpose="election", items=["A", "B"])
    for question in (poll, election):
        question.cast_all(votes)
    assert imported(server, poll.export("csv")).get("confidence")["voters"] == 12
    refused(poll.admin.get(f"{poll.admin_path}/export", params={"format": "abif"}), 422, "cannot_export")
    assert imported(server, election.export("abif")).total() == 1_200


def test_two_weighted_files_do_not_replace_each_others_rows(server):
    question = imported(server, b"A,B,weight\n1,2,900\n1,2,800\n")
    ok(question.upload(b"A,B,weight\n2,1,700\n2,1,600\n"), 201)
    assert (question.total(), question.get("confidence")["voters"]) == (3_000, 4)


def test_the_trend_hides_nothing_from_the_organiser_and_tells_others_what_it_hides(server, new_question):
    question = new_question(items=["A", "B"])
    import_dated(question, [(day, vote) for day in (1, 20) for vote in tagged("AB", 3, region=f"r{day}")])
    path = f"/questions/{question.slug}/parts/trend"
    assert "Ranks, period by period" in question.admin.get(path).text
    for page in (server.client().get(path), question.admin.get(f"/questions/{question.slug}/report.html")):
        assert "Too few have voted to show a trend" in page.text
        assert "Ranks, period by period" not in page.text


def test_a_stale_table_and_its_sentence_go_by_the_same_bands(tmp_path, monkeypatch):
    hold = tmp_path / "hold"
    monkeypatch.setenv("HOLD", str(hold))
    program = SERVER_WHOSE_TAGS_WAIT_FOR_A_FILE.replace("StoredSource.scan", "StoredSource.resampler")
    with Server(f"sqlite:///{tmp_path}/slow.db", program=[sys.executable, "-c", program]) as server:
        question = Question(server).create(items=["A", "B"])

        def shown():
            part = server.admin.get(f"/questions/{question.slug}").text
            page = BeautifulSoup(part, "html.parser")
            return page.select_one(".verdict").text, [one.text for one in page.select("td.range span")]

        question.cast_all(["A>B"] * 20 + ["B>A"] * 10)
        assert question.get("verdict")["kind"] == "too_close"
        hold.touch()
        question.cast_all(["A>B"] * 50)
        assert shown() == ("A and B are too close to call.", ["1–2", "1–2"])
        hold.unlink()
        while question.get("verdict")["stale"]:
            pass
        assert shown() == ("A leads clearly.", ["1", "2"])
        hold.touch()
        question.cast_all(["B>A"] * 200)
        assert shown() == ("B comes first.", ["…", "…"])
        hold.unlink()
