"""Each row's own time."""

import json
from datetime import datetime

import numpy as np
import pytest

from hammerrank.formats.extras.dates import read_dates
from tests.formats.reading import read, refusal, workbook


def spelled(times):
    return [
        text.removesuffix(".000").removesuffix(":00").removesuffix("T00:00")
        for text in np.datetime_as_string(times.astype("datetime64[ms]")).tolist()
    ]


def times_in(content, **options):
    result = read(content, **{"times": "auto"} | options)
    return [one for batch in result.batches if batch.times is not None for one in spelled(batch.times)]


def games(*dates, heading="date"):
    return f"{heading},winner,loser\n" + "".join(f'"{date}",A,B\n' for date in dates)


WRITTEN = {
    "2026-03-14": "2026-03-14",
    "2026-03-14T15:09:26.535897Z": "2026-03-14T15:09:26.535",
    "2026-03-14 15:09:26+05:30": "2026-03-14T09:39:26",
    "2026-03-14 15:09:26 -0700": "2026-03-14T22:09:26",
    "2026-03-14 15:09:26 UTC": "2026-03-14T15:09:26",
    "20260314": "2026-03-14",
    "20260314T150926Z": "2026-03-14T15:09:26",
    "2026/03/14 3:09:26 PM EST": "2026-03-14T20:09:26",
    "2026/03/14 12:09:26 AM GMT+5:30": "2026-03-13T18:39:26",
    "2026/03/14 12:09:26\u202fp.\xa0m. GMT-3": "2026-03-14T15:09:26",
    "2026/03/14 3:09:26 da tarde OEZ": "2026-03-14T13:09:26",
    "2026/03/14 3:09:26 午後 GMT+9": "2026-03-14T06:09:26",
    "2026. 3. 14 오후 3:09:26": "2026-03-14T15:09:26",
    "2026年3月14日": "2026-03-14",
    "3/14/26 3:09pm": "2026-03-14T15:09",
    "14.03.2026 15.09.26": "2026-03-14T15:09:26",
    "14-Mar-26": "2026-03-14",
    "Sat, 14 Mar 2026 15:09:26 GMT": "2026-03-14T15:09:26",
    "March 14th, 2026 at 3:09 PM": "2026-03-14T15:09",
    "Sat Mar 14 15:09:26 PDT 2026": "2026-03-14T22:09:26",
    "Sat Mar 14 2026 15:09:26 GMT+0100 (Central European Time)": "2026-03-14T14:09:26",
    " 1773500966 ": "2026-03-14T15:09:26",
    "1773500966.5": "2026-03-14T15:09:26.500",
    "1773500966535": "2026-03-14T15:09:26.535",
    "1773500966535897000": "2026-03-14T15:09:26.535",
    "46095.6315509259": "2026-03-14T15:09:26",
    "1872-11-30": "1872-11-30",
    "2024-02-29": "2024-02-29",
}
NO_TIMES = ["2026-02-29", "2026-13-01", "2026-03-14 24:00", "2026-03-14 15:09 AM", "13/13/2026", "1.77E+12"]


def test_times_are_read_as_forms_spreadsheets_and_programs_write_them():
    dates = read_dates([*WRITTEN, *NO_TIMES, "", "2026", "15:09", "12345", "a\0b"])
    found = spelled(np.maximum(dates.day_first, dates.month_first))
    assert dict(zip(WRITTEN, found, strict=False)) == WRITTEN
    assert set(found[len(WRITTEN) :]) == {"NaT"}


def test_a_day_is_never_guessed_from_a_month():
    content = games("03/03/2026", "03/04/2026")
    error = refusal(content, times="auto")
    assert (error.code, error.message[:20]) == ("ambiguous_date", "Line 3: '03/04/2026'")
    assert all(f"`times={way}`" in error.message for way in ("day-first", "month-first"))
    assert times_in(content, times="day-first") == ["2026-03-03", "2026-04-03"]
    assert times_in(content, times="month-first") == ["2026-03-03", "2026-03-04"]
    assert times_in(games("03/03/2026")) == ["2026-03-03"]
    for unread in ({}, {"times": "none"}, {"times": "auto", "columns": "date=ignored"}):
        result = read(content, **unread)
        assert (result.batches[0].times, result.report["unread_columns"]) == (None, ["date"])


def test_the_last_row_of_a_long_file_can_settle_the_order():
    content = games(*["03/03/2026"] * 5_000, *["03/04/2026"] * 7_000, "13/04/2026")
    result = read(content, times="auto")
    assert spelled(result.batches[0].times[5_000:5_001]) == ["2026-04-03"]
    assert "day first, as in '13/04/2026'" in result.notes
    assert "Kept the times in 'date': 2026-03-03 to 2026-04-13." in result.notes


def test_dates_in_both_orders_are_refused():
    message = refusal(games("13/04/2026", "03/04/2026", "04/14/2026"), times="auto").message
    assert message.startswith("Line 4: '04/14/2026' cannot have the day first, as in '13/04/2026'.")
    assert "`times=day-first`" in refusal(games("13/04/2026"), times="month-first").message


def test_a_stray_cell_gets_a_note_unless_the_column_was_stated():
    content = games("2026-03-14", "", "soon", "2026-03-15")
    assert times_in(content) == ["2026-03-14", "NaT", "NaT", "2026-03-15"]
    notes = read(content, times="auto").notes
    assert "2 rows have none" in notes
    assert "'soon' at line 4" in notes
    assert refusal(content, times="auto", columns="date=time").message.startswith("Line 4: 'soon'")


def test_a_time_without_a_zone_is_in_the_stated_one_or_in_utc():
    content = games("2026-01-14 12:00", "2026-07-14 12:00 AST", "2026-07-14 12:00Z")
    assert times_in(content) == ["2026-01-14T12:00", "2026-07-14T12:00", "2026-07-14T12:00"]
    assert "'AST' does not say which zone is meant" in read(content, times="auto").notes
    in_paris = ["2026-01-14T11:00", "2026-07-14T10:00", "2026-07-14T12:00"]
    assert times_in(content, timezone="Europe/Paris") == in_paris
    assert times_in(games("2026-01-14"), timezone="Asia/Tokyo") == ["2026-01-14"]
    assert "The nearest is `timezone=Europe/Paris`" in refusal(content, timezone="europe/pariss").message


def test_qualtrics_names_its_zone_in_the_header():
    ids = '"{""ImportId"":""startDate""}","{""ImportId"":""recordedDate"",""timeZone"":""America/Denver""}",,'
    content = (
        f"StartDate,RecordedDate,Q1_1,Q1_2\nStart Date,Recorded Date,Rank - A,Rank - B\n{ids}\n"
        "2026-01-14 11:00:00,2026-01-14 12:00:00,1,2\n2026-01-15 11:00:00,2026-01-15 12:00:00,2,1\n"
    )
    assert times_in(content) == ["2026-01-14T19:00", "2026-01-15T19:00"]


@pytest.mark.parametrize(
    ("headings", "cells", "time"),
    [
        ("ID,Start time,Completion time", "1,2026-03-14 9:00,2026-03-14 9:05", ["2026-03-14T09:05"]),
        ("Tunnus,Alkamisaika,Valmistumisaika", "1,2026-03-14 9:00,2026-03-14 9:05", ["2026-03-14T09:05"]),
        ("date,Timestamp", "1990-01-20,2026-03-14", ["2026-03-14"]),
        ("tstamp", "1773500966.25", ["2026-03-14T15:09:26.250"]),
        ("Date of birth", "1990-01-20", []),
        ("time", "45000", []),
        ("id", "1773500966", []),
    ],
)
def test_only_the_time_of_the_vote_is_taken(headings, cells, time):
    assert times_in(f"{headings},winner,loser\n{cells},A,B\n") == time


def test_workbooks_json_and_rows_of_one_vote_have_times():
    rows = [["Timestamp", "winner", "loser"], [datetime(2026, 3, 4, 9, 30), "A", "B"]]
    assert times_in(workbook(Games=rows)) == ["2026-03-04T09:30"]
    votes = [{"ranking": ["A", "B"], "time": "3/4/2026"}, ["B", "A"], {"ranking": ["A"], "time": "3/14/2026"}]
    for content in (json.dumps(votes), "\n".join(map(json.dumps, votes))):
        assert times_in(content) == ["2026-03-04", "NaT", "2026-03-14"]
        assert "was not read" not in read(content, times="auto").notes
    races = "date,name,rank\n2026-03-04,A,1\n2026-03-04,B,2\n2026-03-11,B,1\n2026-03-11,A,2\n"
    assert times_in(races, columns="1=round,2=name,3=rank") == ["2026-03-04", "2026-03-11"]
    assert times_in("a,b,a_wins,b_wins,date\nA,B,3,1,2026-03-04\n") == ["2026-03-04"] * 2
