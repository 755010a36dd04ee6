import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hammerrank.analysis.batch_source import BatchSource
from hammerrank.analysis.ranking import describe_ranking
from hammerrank.analysis.source import VoteColumns
from hammerrank.analysis.standings import standings
from hammerrank.engine.counts import Counts
from hammerrank.engine.ranking import name_order, rank
from hammerrank.engine.rules import Rules
from hammerrank.engine.votes import Votes
from hammerrank.errors import InvalidInput
from hammerrank.formats import EXPORT_TYPES, Batch, Export, write_votes
from hammerrank.formats.result_csv import write_result_csv
from hammerrank.names import clean_name
from tests.formats.reading import read
from tests.support.exhaustive import repeats

AWKWARD = [
    *[
        "a,b",
        'x"y',
        '"q"',
        "#1",
        "C#",
        "a>b",
        "=1+1",
        "'=1+1",
        "'",
        "-",
        "+",
        "@x",
        "a;b",
        "a|b",
        "{1}",
        "x]",
        "[x] #1",
        "x;=1+1;",
        "x, '-1",
    ],
    *["蘇", "Muñoz", "שלום", "Go", "go", "id", "weight", "winner", "loser", "rank1", "rank2", "skipped", "1"],
    *["2", "Q [x]", "Q [y]", "I1", "I2", "Total", "3: x", "👩\u200d💻", "\\", "Response"],
]


def is_clean(name):
    try:
        return clean_name(name) == name
    except InvalidInput:
        return False


@st.composite
def questions(draw, with_ties):
    spellings = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=5).filter(is_clean)
    names = draw(st.lists(spellings, max_size=6, unique=True))
    votes = []
    for _ in range(draw(st.integers(0, 5)) if names else 0):
        places = []
        for item in draw(st.lists(st.sampled_from(range(len(names))), min_size=1, unique=True)):
            if places and with_ties and draw(st.booleans()):
                places[-1].append(item)
            else:
                places.append([item])
        votes.append(places)
    return names, Votes.from_places(votes, [draw(st.integers(1, 9)) for _ in votes])


def exported(format, names, votes, **fields):
    return b"".join(write_votes(format, Export(names=names, batches=lambda: [Batch(votes)], **fields)))


def result_csv(names, votes):
    source = BatchSource(names=names, rules=Rules(), by_name=name_order(names), batches=[VoteColumns(votes)])
    return write_result_csv(standings(source))


def ranking_of(names, votes, unranked):
    counts = Counts.of(votes, len(names))
    return describe_ranking(rank(counts, name_order(names), Rules(unranked=unranked)), counts, names)


@pytest.mark.parametrize("format", EXPORT_TYPES)
@settings(max_examples=repeats(120))
@given(
    data=st.data(),
    unranked=st.sampled_from(["ignore", "last"]),
    title=st.text(max_size=8).filter(lambda title: "\0" not in title),
)
def test_export_then_import_gives_the_same_ranking(format, data, unranked, title):
    names, votes = data.draw(questions(with_ties=format != "tsv"))
    back = read(exported(format, names, votes, settings={"unranked": unranked}, title=title))
    returned = Votes.concatenate(batch.votes for batch in back.batches)
    assert back.names == names
    assert np.array_equal(Counts.of(returned, len(names)).wins, Counts.of(votes, len(names)).wins)
    assert ranking_of(back.names, returned, back.defaults["unranked"]) == ranking_of(names, votes, unranked)


@pytest.mark.parametrize("format", EXPORT_TYPES)
def test_no_export_reverses_a_vote_or_splits_a_name(format):
    back = read(exported(format, ["C", 'x"y', "a,b"], Votes.from_places([[[2], [1], [0]]])))
    assert back.ballots == [(1, [["a,b"], ['x"y'], ["C"]])]


def test_an_archive_keeps_texts_that_look_like_its_own_syntax():
    texts = [',"voter":null', None, "null", 'a,\n"b', ',"code":null', "null"]
    batch = Batch(Votes.from_places([[[0]], [], [[0, 1]]] * 2), texts, columns={"code": texts})
    _, *lines = b"".join(write_votes("jsonl", Export(names=["A", "B"], batches=lambda: [batch]))).splitlines()
    assert list(map(json.loads, lines)) == [
        {"ranking": ranking, "weight": 1, "voter": text} | ({"code": text} if text else {})
        for ranking, text in zip([["A"], [], [["A", "B"]]] * 2, texts, strict=True)
    ]


def test_an_archive_loses_nothing():
    header = {"question": {"title": "T"}, "items": [{"name": name, "status": "hidden"} for name in "AB"]}
    details = [{"status": "replaced", "cast_at": "2024-01-02T03:04:05Z"}, {"status": "counted"}]
    columns = {name: [one.get(name) for one in details] for name in details[0]}
    batch = Batch(Votes.from_places([[[1, 0]], [[1], [0]]], [3, 1]), ["ann", None], columns=columns)
    export = Export(names=["A", "B"], batches=lambda: [batch], archive=header)
    back = read(b"".join(write_votes("jsonl", export)))
    assert (back.archive, back.votes) == ({"hammerrank": 3, **header}, ["3:A=B", "B>A"])
    assert (back.batches[0].voters, back.batches[0].details) == (["ann", None], details)
    again = Export(names=["A", "B"], batches=lambda: back.batches)
    assert read(b"".join(write_votes("abif", again))).votes == ["B>A"]


@pytest.mark.parametrize(("format", "unit"), [("tsv", 1), ("tsv", 2), ("abif", 2), ("preflib", 2)])
def test_a_format_refuses_ties_or_decimals_that_it_cannot_hold_before_any_byte(format, unit):
    votes = replace(Votes.from_places([[[0, 1]]] if unit == 1 else [[[0], [1]]]), unit=unit)
    export = Export(names=["A", "B"], batches=lambda: [Batch(votes)])
    with pytest.raises(InvalidInput, match="Use csv or jsonl"):
        write_votes(format, export)


def test_preflib_lists_each_order_once():
    votes = Votes.from_places([[[0], [1]], [[1, 0]], [[0], [1]], [[0, 1]]], [900_000, 1, 200_000, 1])
    content = exported("preflib", ["A", "B"], votes).decode()
    assert "# NUMBER UNIQUE ORDERS: 2\n" in content
    assert content.endswith("2: B\n1100000: 1,2\n2: {1,2}\n")


def test_abif_quotes_a_name_that_brackets_cannot_hold():
    content = exported("abif", ["Go [1] #2", "C"], Votes.from_places([[[0], [1]]])).decode()
    assert '=I1:"Go [1] #2"\n=I2:[C]\n' in content


def test_the_tsv_export_is_input_for_plain_rank():
    content = exported("tsv", ["A", "=1+1"], Votes.from_places([[[1], [0]]], [2]))
    assert read(content, format="plain").votes == ["=1+1>A"] * 2


@pytest.mark.parametrize("separators", [",", ";", "\t", ",;\t"])
def test_no_cell_of_an_export_is_a_formula_wherever_a_spreadsheet_splits(separators):
    names = ["=1+1", "+1", "-1", "@A", '"=2"', "x;=1+1;", "x,-1", "x; @A", 'x;"=1"', "x;;=1"]
    votes = Votes.from_places([[[item] for item in range(len(names))]])
    result = result_csv(names, votes)
    for content in (exported("csv", names, votes), exported("tsv", names, votes), result):
        text = re.sub(f"[{separators}]", separators[0], content.decode("utf-8-sig"))
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separators[0]) for cell in row]
        assert "'=1+1" in text
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_the_result_as_csv_has_a_row_for_every_item():
    assert result_csv(["B", "A", "C"], Votes.from_places([[[1], [0]]])).decode("utf-8-sig").splitlines() == [
        "rank,item,votes,win_rate,score,status,best_rank,worst_rank,chance_first,score_low,score_high,elo,set,"
        "elo_low,elo_high,outcome,passed_over",
        "1,A,1,1.0,,ranked,,,,,,,,,,above_the_line,",
        "2,B,1,0.0,,ranked,,,,,,,,,,,",
        ",C,,,,no_data,,,,,,,,,,,",
    ]
