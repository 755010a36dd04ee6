"""The columns that are chosen as tags."""

import io
import json

import pytest

from hammerrank.formats import ReadOptions
from hammerrank.formats.topic import read_topic
from hammerrank.tags import decode
from tests.formats.reading import read, refusal, used_up

SURVEY = (
    'Region,"Age, in years: roughly",Lunch [A],Lunch [B]\n'
    "North,30,1,2\n  NORTH ,N/A,2,1\nSouth  East,,1,2\nNA,40,2,1\n,30,1,2\n"
)
RACES = "judge,race,club,name,rank\n" + "".join(
    f"{judge},{race},{club},{name},{rank}\n"
    for judge, club in (("ann", "Oaks"), ("bob", "Elms"))
    for race, order in (("spring", "ABC"), ("autumn", "CAB"))
    for rank, name in enumerate(order, 1)
)


def tags_of(result):
    return [decode(text) for batch in result.batches for text in batch.tags or ()]


def values(content, name, **options):
    return [tags.get(name) for tags in tags_of(read(content, **options))]


def test_nothing_is_kept_unless_it_is_chosen():
    for content in (SURVEY, RACES, '{"ranking": ["A", "B"], "tags": {"region": "North"}}\n' * 2):
        assert tags_of(read(content, times="auto")) == []


@pytest.mark.parametrize(
    "choice", [{"tags": "region"}, {"tags": "1"}, {"columns": "region=tag"}, {"needed_tags": ("REGION",)}]
)
def test_spellings_of_one_value_are_one_value(choice):
    result = read(SURVEY, **choice)
    assert values(SURVEY, "Region", **choice) == ["North", "North", "South East", "NA", None]
    assert result.votes == read(SURVEY).votes
    assert "Kept the tag 'Region', with 3 values. 1 row has none." in result.notes
    assert result.report["unread_columns"] == ["Age, in years: roughly"]


def test_a_whole_number_is_one_value_however_a_program_wrote_it():
    content = "ward,winner,loser\n7,A,B\n7.0,B,A\n７,A,B\n7.5,A,B\nNaN,A,B\n"
    assert values(content, "ward", tags="ward") == ["7", "7", "7", "7.5", None]


def test_a_heading_becomes_a_name_unless_one_is_given():
    first = tags_of(read(SURVEY, tags="Age, in years: roughly,region"))[0]
    assert first == {"Age, in years roughly": "30", "Region": "North"}
    assert tags_of(read(SURVEY, tags="1=where,Age, in years: roughly=age"))[0] == {
        "age": "30",
        "where": "North",
    }
    assert values(SURVEY, "Region", tags="1", exact_names=True)[:2] == ["North", "NORTH"]


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        (SURVEY, {"tags": "regoin"}, "The nearest is 'Region', column 1."),
        (SURVEY, {"tags": "age"}, "The nearest is 'Age, in years: roughly', column 2."),
        (SURVEY, {"tags": "lunch"}, "fits the columns 3, 4"),
        (SURVEY, {"tags": "1=x,2=X"}, "Two tags are called 'X'"),
        (SURVEY.replace("South", "S" * 101), {"tags": "1"}, "Line 4: A tag's value is one line of 1 to 100"),
        (RACES, {"tags": "name"}, "Line 3: One vote has both 'A' and 'B' under 'name'"),
        (RACES, {"columns": "1=voter,2=tag,4=name,5=rank", "cells": "ranks"}, "2=round` `tags=2=race`"),
        ("A > B\nB > A\n", {"tags": "region"}, "was read as lists"),
        (",A,B\nA,0,3\nB,1,0\n", {"tags": "1"}, "was read as pair-matrix"),
        ('{"hammerrank": 2}\n{"ranking": ["A"]}\n', {"tags": "x"}, "An archive brings its own tags"),
        ('{"hammerrank": 2}\n{"ranking": ["A"], "tags": {"x": 1}}\n', {}, 'Line 2: A vote\'s "tags"'),
    ],
    ids=range(11),
)
def test_a_choice_that_cannot_be_kept_is_explained(content, options, problem):
    assert problem in refusal(content, **options).message


def test_a_column_of_ids_is_no_tag():
    content = "id,winner,loser\n" + "".join(f"p{number},A,B\n" for number in range(5_001))
    assert refusal(content, tags="id").code == "too_many_tags"


@pytest.mark.parametrize("choice", [{"tags": "race,club"}, {"columns": "race=tag,club=tag"}])
def test_a_column_that_tells_votes_apart_still_does_as_a_tag(choice):
    result = read(RACES, **choice)
    assert result.votes == read(RACES).votes == ["A>B>C", "C>A>B"] * 2
    assert tags_of(result)[1:3] == [{"race": "autumn", "club": "Oaks"}, {"race": "spring", "club": "Elms"}]


def test_the_labels_of_a_scale_do_not_apply_to_tags():
    content = "income,A,B\nHigh,High,Low\nLow,Low,High\n"
    assert values(content, "income", columns="1=tag,2-3=item", scale="High,Low") == ["High", "Low"]


def test_pair_counts_listed_from_both_sides_count_once_in_each_segment():
    result = read("a,b,a_wins,b_wins,kind\nA,B,3,1,x\nB,A,1,3,x\nA,B,2,5,y\nB,A,5,2,y\n", tags="kind")
    assert result.votes == ["3:A>B", "B>A", "2:A>B", "5:B>A"]
    assert [tags["kind"] for tags in tags_of(result)] == ["x", "x", "y", "y"]


def test_a_key_of_json_is_chosen_as_a_column_is():
    extras = [{"lang": "en", "secret": "x"}, {"tags": {"lang": "EN"}}, {}, {"lang": 7}]
    for vote in ({"ranking": ["A", "B"]}, {"model_a": "A", "model_b": "B", "winner": "model_a"}):
        objects = [vote | extra for extra in extras]
        for content in (json.dumps(objects), "\n".join(map(json.dumps, objects))):
            assert tags_of(read(content, tags="lang")) == [{"lang": "en"}, {"lang": "en"}, {}, {"lang": "7"}]


def test_the_report_names_the_tags_of_json_votes_that_were_not_chosen():
    result = read('{"ranking": ["A", "B"], "tags": {"region": "North", "age": "30"}}\n' * 2, tags="age")
    assert result.report["notes"] == [
        "The tag 'region' was not kept. To keep it, name it in `tags=…`.",
        "Kept the tag 'age', with 1 value.",
    ]


def test_each_question_of_a_topic_keeps_them():
    content = b"question,winner,loser,team,date\nQ1,A,B,red,3/4/2026\nQ2,B,A,blue,3/14/2026\n"
    first, second = map(used_up, read_topic(io.BytesIO(content), ReadOptions(tags="team", times="auto")))
    assert (tags_of(first), tags_of(second)) == ([{"team": "red"}], [{"team": "blue"}])
    assert "Kept the times in 'date': 2026-03-04." in first.notes


def test_a_key_that_json_has_only_late_can_be_kept():
    vote = '{"ranking": ["A", "B"]}\n'
    late = '{"ranking": ["A", "B"], "lang": "en"}\n'
    assert values(vote * 1_000 + late, "lang", tags="lang")[-1] == "en"
