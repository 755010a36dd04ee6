"""Cells that hold a name with its rank or score."""

import pytest

from tests.formats.reading import read, refusal, workbook

ROWS = [[("Oak", 1), ("Elm", 2), ("Fir", 3)], [("Oak", 3), ("Elm", 1), ("Fir", 2)], [("Elm", 2), ("Fir", 1)]]
VOTES = ["Oak>Elm>Fir", "Elm>Fir>Oak", "Fir>Elm"]


@pytest.mark.parametrize(
    ("header", "start", "entry", "between"),
    [
        ("", "", "{}:{}", ","),
        ("", "90{},", "{} ({})", ","),
        ("who,a,b,c\n", "v{},", "{} = {}", ","),
        ("who,Rank the trees\n", "v{},", "{}: {}", "; "),
    ],
)
def test_the_numbers_give_the_order(header, start, entry, between):
    lines = [start.format(at) + between.join(entry.format(*e) for e in row) for at, row in enumerate(ROWS)]
    assert read(header + "\n".join(lines)).votes == VOTES


def test_a_workbook_may_hold_them():
    assert read(workbook(Votes=[[f"{name}:{rank}" for name, rank in row] for row in ROWS])).votes == VOTES


def test_scores_are_asked_about():
    content = "Oak:9,Elm:4,Fir:4\nOak:0,Elm:7,Fir:-2\nOak:5,Elm:6,Fir:8\n"
    assert "`cells=scores`" in refusal(content).message
    assert read(content, cells="scores").votes == ["Oak>Elm=Fir", "Elm>Oak>Fir", "Fir>Elm>Oak"]


def test_a_number_that_never_changes_is_part_of_the_name():
    content = "Up (2009),Jaws (1975)\nJaws (1975),Up (2009)\n"
    assert read(content).votes == ["Up (2009)>Jaws (1975)", "Jaws (1975)>Up (2009)"]


def test_times_of_day_are_no_entries():
    assert "cells=" not in refusal("opens,closes\n9:01,17:02\n9:02,17:01\n9:01,17:02\n").message


def test_time_stamps_are_no_entries_whatever_is_said_of_the_cells():
    rows = [f"May 3 9:0{at},May 4 9:1{at},{at % 2 + 1},{2 - at % 2}" for at in range(4)]
    assert read("\n".join(["Opened,Sent,Oak,Elm", *rows]), cells="ranks").votes == ["Oak>Elm", "Elm>Oak"] * 2


def test_a_cell_without_a_number_is_refused_by_its_line():
    message = refusal("Oak:1,Elm:2\nOak:2,Elm:1\nOak:1,Elm\n", header=0, columns="1-2=entry").message
    assert message.startswith("Line 3: 'Elm' is not a name with its rank")
