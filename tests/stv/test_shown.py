"""The rounds as a picture and as a terminal table."""

from xml.etree import ElementTree

import pytest

from hammerrank.analysis.stv import stv
from hammerrank.charts.rounds import rounds_chart
from hammerrank.cli.rank_rounds import rounds_table
from hammerrank.cli.rank_tables import side_by_side_lines
from tests.stv.elections import counted, source_from, votes_of

ELECTION = "40*A>B 20*A 15*B 25*C"


def percent(element, name):
    return float(element.get(name).removesuffix("%"))


def test_a_bar_adds_transfers_to_first_choices_and_passes_the_tick_only_if_elected():
    picture = ElementTree.fromstring(rounds_chart(counted(ELECTION, 2)).svg)
    _, second, third, exhausted = picture.findall("g")
    first_choices, transfer = second.findall("rect")[1:]
    assert percent(transfer, "width") / percent(first_choices, "width") == pytest.approx(20 / 15, abs=0.01)
    assert percent(transfer, "x") + percent(transfer, "width") > percent(second.find("line"), "x1")
    assert percent(third.findall("rect")[1], "width") < percent(third.find("line"), "x1")
    assert [tip.text for tip in exhausted.iter("title")] == ["Round 2: 10"]
    assert [label.text for label in picture.findall("text")][:4] == [
        "A",
        "60 · elected, round 1",
        "B",
        "35 · elected, round 2",
    ]


def test_names_stay_text_in_the_picture():
    names = ['<b a="', "שרה"]
    report = stv(source_from([votes_of([([[names[0]]], 2), ([[names[1]]], 1)], names)], names), 1)
    labels = [label.text for label in ElementTree.fromstring(rounds_chart(report).svg).iter("text")]
    assert {names[0], f"\u2068{names[1]}\u2069"} <= set(labels)


def test_the_picture_says_how_many_it_leaves_out():
    assert "the last 10" in rounds_chart(counted("A", 1, also=map(str, range(40)))).legend


def test_the_table_has_votes_transfers_exhausted_votes_and_the_quota():
    report = counted(ELECTION, 2)
    lines = list(side_by_side_lines(rounds_table(report)))
    assert lines[1:9] == [
        "The votes in each round:",
        "",
        "Round          1       2",
        "A          60.00*  30.00  (-30.00)",
        "B          15.00   35.00* (+20.00)",
        "C          25.00   25.00",
        "Exhausted   0.00   10.00  (+10.00)",
        "Quota      33.33   30.00",
    ]
    assert lines[-1] == f"2. {report['rounds'][1]['sentence']}"


def test_with_no_ballots_there_is_only_a_sentence():
    report = counted("", 1, also="AB")
    assert (rounds_chart(report), report["rounds"]) == (None, [])
