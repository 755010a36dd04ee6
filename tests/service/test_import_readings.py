"""Stating how a file is read, and what an import says back."""

import json

from tests.support.question import Question, new_slug, ok, refused
from tests.support.server import sql

UNKNOWN = "kto,a,b,uwagi\nann,Elm,Oak,dobre\nbo,Elm,Fir,\n"
BATTLES = "model_a,model_b,winner,judge\nOak,Elm,model_a,{}\nOak,Fir,model_a,{}\n"


def test_a_stated_reading_is_applied_and_said_back(server):
    question = Question(server)
    for status, options in [(200, {"dry_run": True}), (201, {})]:
        outcome = ok(question.upload(UNKNOWN, columns="kto=voter,a=winner,b=loser", **options), status)
        assert outcome["first_vote"] == "Line 2 puts 'Elm' first, then 'Oak'."
        assert (outcome["result"], outcome["unread_columns"]) == (["'Elm' comes first."], ["uwagi"])
    assert [vote["voter"] for vote in question.stored_votes()] == ["bo", "ann"]


def test_the_command_takes_a_reading_and_says_it_back(server, tmp_path):
    (path := tmp_path / "games.csv").write_text("Elm,Oak,x\nElm,Fir,y\n")
    done = server.command("import", new_slug(), path, "--header", "0", "--columns", "2=winner,1=loser")
    assert "Line 1 puts 'Oak' first, then 'Elm'.\n'Fir' and 'Oak' tie.\n" in done.stdout
    assert "Columns that were not read" in done.stdout


def test_an_error_over_http_names_parameters(server):
    question = Question(server).create(items=["A", "B"])
    attempts = [("A,B\n0,5\n3,0\n", {}), ("A>Z\n", {}), ("A>B\n", {"cells": "high"}), (b"A\0>B", {})]
    for content, options in attempts:
        message = question.upload(content, **options).json()["detail"]
        assert ("=" in message, "--" in message) == (True, False), message


def test_a_preview_shows_the_rows_of_a_table_that_is_refused(server):
    def preview(content, **options):
        return ok(server.admin.post("/api/admin/previews", content=content, params=options))["table"]

    assert Question(server).upload(UNKNOWN).status_code == 422
    assert preview(UNKNOWN)["rows"][0] == {"number": 2, "cells": ["ann", "Elm", "Oak", "dobre"]}
    stated = preview(UNKNOWN, columns="2=winner,3=loser")
    assert [column["role"] for column in stated["columns"]] == ["ignored", "winner", "loser", "ignored"]
    assert preview("3: A>B\n") is None


def test_a_judge_keeps_their_id_from_one_import_to_the_next(server):
    question, judge = Question(server), new_slug()
    ok(question.upload(BATTLES.format(judge, "other")), 201)
    again = f"model_a,model_b,winner,judge\nOak,Elm,model_a,{judge}\nOak,Elm,model_b,{judge}\n"
    assert "leaves out 1 of the rows" in ok(question.upload(again, replace=True), 201)["notes"][-1]
    assert [vote["ranking"] for vote in question.stored_votes(voter=judge, status="counted")] == [
        ["Elm", "Oak"]
    ]
    assert ok(server.admin.post("/api/admin/erasures", json={"voter": judge}))["changed"] == 3
    assert (question.order(), question.total()) == ("Oak>Fir", 1)


def test_a_log_is_recognised_although_an_earlier_release_numbered_its_judges(server):
    question = Question(server)
    first = ok(question.upload(BATTLES.format("ann", "bo")), 201)["id"]
    with sql(server.database_url) as connection:
        connection.exec_driver_sql(f"UPDATE votes SET voter = '~judge:ab12cd34:1' WHERE import_id = {first}")
        report = json.dumps({"layout": "battles"})
        connection.exec_driver_sql(f"UPDATE imports SET report = '{report}' WHERE id = {first}")
    refused(question.upload(BATTLES.format("ann", "bo")), 409, "already_imported")


def test_pair_counts_have_intervals_and_shares_have_none(server):
    counts, shares, copy = Question(server), Question(server), Question(server)
    ok(counts.upload(",Oak,Elm\nOak,,60\nElm,20,\n"), 201)
    assert (counts.order(), counts.get("confidence")["votes"]) == ("Oak>Elm", 80)
    ok(shares.upload(",Oak,Elm\nOak,,0.75\nElm,0.25,\n"), 201)
    ok(copy.upload(shares.export()), 201)
    for question in (shares, copy):
        assert question.order() == "Oak>Elm"
        refused(server.admin.get(f"{question.path}/confidence"), 422, "no_counts")
        assert server.admin.get(f"/questions/{question.slug}").status_code == 200


def test_each_row_of_a_survey_with_decimals_is_one_voter(server):
    question = Question(server)
    ok(question.upload("Oak,Elm,weight\n1,2,500\n2,1,0.5\n"), 201)
    assert question.get("confidence")["ranking"][0]["chance_first"] < 0.9
    refused(question.upload("Oak,Elm,weight\n1,2,500\n2,1,0.5\n"), 409, "already_imported")
