"""A reading that the caller states, previews, whole topics and tables in memory."""

import io
from datetime import datetime

import pytest

from hammerrank.errors import InvalidInput
from hammerrank.formats import ReadOptions, read_rows
from hammerrank.formats.options import BALLOT_LAYOUTS
from hammerrank.formats.preview import preview_table
from hammerrank.formats.tables.rows import in_blocks
from hammerrank.formats.topic import read_topic
from tests.formats.reading import read, refusal, used_up
from tests.formats.test_cases import CASES
from tests.support.shared import SHARED, needs_shared

FINNISH = "Kysely\n\nKuka,Paras,Toinen,Paino\nann,Tammi,Jalava,2\nbo,Jalava,tyhjä,1\n"


def preview(content, **options):
    return preview_table(io.BytesIO(content.encode()), ReadOptions(**options))


def topic(content):
    return {
        reading.defaults["title"]: used_up(reading) for reading in read_topic(io.BytesIO(content.encode()))
    }


def test_a_table_in_any_language_is_read_as_stated():
    result = read(FINNISH, columns="kuka=voter, Paras=place,3=place,Paino=weight", no_answer="Tyhjä")
    assert (result.votes, result.batches[0].voters) == (["2:Tammi>Jalava", "Jalava"], ["ann", "bo"])
    assert read(FINNISH, header=3, columns="3=place,2=place").votes[0] == "Jalava>Tammi"
    assert read(FINNISH, columns="2-3=place").report["unread_columns"] == ["Kuka", "Paino"]


def test_words_stand_for_ranks_on_a_stated_scale():
    content = "Aika,Puu [A],Puu [B]\n1.3.2026,Toinen,Paras\n"
    assert refusal(content).code == "unknown_layout"
    assert read(content, scale="Paras,Toinen").votes == ["B>A"]


def test_a_table_without_a_header_is_advised_and_read():
    content = "7,A,B\n3,B,A\n9,A,B\n"
    assert "`header=0` `columns=1=weight,2-3=place`" in refusal(content).message
    assert read(content, header=0, columns="1=weight,2-3=place").votes == ["7:A>B", "3:B>A", "9:A>B"]


def test_rows_of_bare_numbers_may_be_items_or_ranks():
    content = "2,3,1\n1,3,2\n"
    assert "`columns=1-3=item`" in refusal(content).message
    assert read(content, format="lists").votes[0] == "2>3>1"
    assert read(content, header=0, columns="1-3=item").votes[0] == "3>1>2"


def test_stating_only_an_extra_role_leaves_the_rest_to_recognition():
    content = "id,when,A,B,pweight\n7,2026-03-01 10:00,2,1,2.5\n"
    assert (
        "'pweight' may hold weights, but was not read. If so, add `columns=5=weight`." in read(content).notes
    )
    [batch] = (result := read(content, columns="pweight=weight,id=voter,when=time", times="auto")).batches
    assert (result.votes, batch.voters) == (["2.5:B>A"], ["7"])
    assert batch.times.astype("datetime64[ms]").tolist() == [datetime(2026, 3, 1, 10)]
    assert read("count,A,B\n5,2,1\n", columns="count=ignored").votes == ["B>A"]


def test_stated_roles_do_not_settle_which_way_numbers_run():
    assert refusal("A,B,C\n5,5,0\n4,4,1\n", columns="1-3=item").code == "ambiguous_cells"


@pytest.mark.parametrize(
    ("columns", "problem"),
    [
        ("A", "takes COLUMN=ROLE"),
        ("A=itme", "The roles are item, place"),
        ("Z=item", "The headings are 'A', 'B', 'C'"),
        ("2-9=item", "no number from 1 to 3"),
        ("A=side,B=winner", "2 side, 1 winner"),
        ("1-2=item,C=round", "no use for the role round"),
        ("1-2=weight,C=ranking", "Only one column"),
    ],
)
def test_roles_that_cannot_be_used_are_explained(columns, problem):
    assert problem in refusal("A,B,C\n1,2,3\n", columns=columns).message


@pytest.mark.parametrize("path", sorted(CASES.glob("*.csv")), ids=lambda path: path.name)
def test_the_options_of_a_preview_state_the_reading_that_was_proposed(path):
    content = path.read_text("utf-8")
    shown = preview(content)
    if shown and shown["is_certain"]:
        from_menus = ",".join(f"{column['number']}={column['role']}" for column in shown["columns"])
        for options in (shown["options"], shown["options"] | {"columns": from_menus}):
            assert read(content, **options).ballots == read(content).ballots
    elif shown:
        refusal(content)
    else:
        assert read(content).report["layout"] in BALLOT_LAYOUTS


def test_a_refused_table_still_has_a_preview():
    shown = preview("A,B,C,Note\n5,5,0,x\n4,4,1\n")
    assert [column["role"] for column in shown["columns"]] == ["item", "item", "item", "ignored"]
    assert (shown["is_certain"], shown["options"]) == (False, {"header": 1, "columns": "1-3=item"})
    assert shown["rows"][1] == {"number": 3, "cells": ["4", "4", "1", ""]}
    assert [column["heading"] for column in preview(FINNISH)["columns"]] == [
        "Kuka",
        "Paras",
        "Toinen",
        "Paino",
    ]


def test_a_question_column_makes_a_topic_or_needs_a_choice():
    content = "question,a,b,a_wins,b_wins\nFast,X,Y,3,1\nCheap,Z,X,2,0\nFast,Y,Z,0,4\n"
    assert {title: result.votes for title, result in topic(content).items()} == {
        "Fast": ["3:X>Y", "Y>X", "4:Z>Y"],
        "Cheap": ["2:Z>X"],
    }
    assert "1. 'Fast'; 2. 'Cheap'" in refusal(content).message
    assert read(content, question="cheap").votes == ["2:Z>X"]
    assert read(content, columns="question=ignored").report["votes"] == 10


def test_the_prompts_of_battles_are_pooled_unless_one_is_chosen():
    content = "question,winner,loser\nWhy?,A,B\nHow?,B,A\nWhy?,A,C\n"
    assert (read(content).report["unread_columns"], len(read(content).votes)) == ([], 3)
    assert read(content, question="how").votes == ["B>A"]


def test_a_surveys_rankings_make_a_topic_without_its_ratings():
    results = topic(
        "Lunch [A],Lunch [B],Mood [P],Mood [Q],Mood [R],Tea [X],Tea [Y]\n1,2,4,4,5,2,1\n2,1,3,5,5,2,1\n"
    )
    assert {title: result.votes for title, result in results.items()} == {
        "Lunch": ["A>B", "B>A"],
        "Tea": ["Y>X", "Y>X"],
    }
    assert "'Mood' was left out" in results["Tea"].notes
    assert results["Tea"].report["unread_columns"] == ["Mood [P]", "Mood [Q]", "Mood [R]"]
    assert list(topic("question,a,b,a_wins,b_wins\nFast,C,Go,9,1\nFun,C,Go,1,5\n")) == ["Fast", "Fun"]
    with pytest.raises(InvalidInput, match="No ranking was found"):
        topic("id,name\n1,Ann\n")


@needs_shared
def test_the_hammer_principle_is_read_whole():
    with (SHARED / "data/topics/hammer-principle-pairs.csv").open("rb") as source:
        readings = read_topic(source)
    assert len(readings) == 57
    assert len({name for reading in readings for name in reading.names}) == 50
    assert sum(reading.report("ignore")["votes"] for reading in readings) == 2_971_140


def test_a_table_in_memory_is_read_as_a_file_is():
    rows = [(1, ["2", "1"]), (2, ["", ""]), (3, ["1", "x"])]
    result = used_up(read_rows(["A", "B"], lambda: in_blocks(rows[:2])))
    assert (result.votes, result.report["first_vote"]) == (["B>A"], "Row 1 puts 'B' first, then 'A'.")
    as_lists = read_rows(["0", "1"], lambda: in_blocks(rows[:1]), ReadOptions(format="lists"))
    assert used_up(as_lists).votes == ["2>1"]
    with pytest.raises(InvalidInput, match="Row 3: 'x' is not a rank"):
        used_up(read_rows(["A", "B"], lambda: in_blocks(rows)))


def test_a_question_without_a_title_is_named_by_its_own_columns():
    content = "count,choice 1,choice 2,X,Y\n20,A,B,2,1\n"
    assert read(content, question="X to Y").votes == ["20:Y>X"]
