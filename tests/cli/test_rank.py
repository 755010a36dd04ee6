import json
import re
import subprocess
import sys
import tracemalloc
from xml.etree import ElementTree

import pytest

from hammerrank.cli import reading
from hammerrank.cli.rank import main
from hammerrank.formats import text

SVG = "{http://www.w3.org/2000/svg}"


def in_a_process(content, script):
    command = [sys.executable, "-c", f"import sys; from hammerrank.cli.rank import main; {script}"]
    return subprocess.run(command, input=content, capture_output=True, text=True, check=True).stdout


def test_tab_separated_votes_give_one_line_and_nothing_else(rank):
    assert rank("1\t2\t3\n1\t2\t4\n3\t4\n") == (0, "1\t2\t3\t4\n", "")
    assert rank("") == (0, "\n", "")


def test_the_score_is_a_second_line(rank):
    assert rank("A\tB\nA\tB\nA\tB\nB\tA\nA\n\n", "-s")[1] == "A\tB\n0.25\n"
    assert rank("", "--score")[1] == "\n\n"


def test_standard_input_ranks_every_item_and_a_file_sets_newcomers_aside(rank):
    content = "A\tB\tC\n" * 1000 + "New\ta\n"
    assert set(rank(content)[1].split()) == {"A", "B", "C", "New", "a"}
    _, output, notes = rank(content, "FILE")
    assert output == "A\tB\tC\n"
    assert "Merged 'a' into 'A'" in notes
    assert "Provisional, with under 20 votes (--min-votes 0 ranks them): 'New'" in notes
    assert rank(content, "FILE", "--min-votes", "0", "--smoothing", "5")[1] == "New\tA\tB\tC\n"


def test_a_file_is_smoothed_by_auto_and_standard_input_as_in_the_gem(rank):
    found = [rank("A\tB\n" * 2, *flags, "--json")[1] for flags in ([], ["FILE"], ["--smoothing", "auto"])]
    assert [json.loads(each)["settings"]["smoothing"] for each in found] == [5, "auto", "auto"]


def test_a_layout_brings_defaults_that_options_override(rank):
    election = "200: A\n60: B>A\n40: C>B>A\n"
    assert rank(election, "FILE")[1] == "A\tB\tC\n"
    assert rank(election, "FILE", "--unranked", "ignore")[1] == "C\tB\tA\n"
    assert json.loads(rank("winner,loser\nA,B\n", "FILE", "--json")[1])["method"] == "bradley-terry"
    assert json.loads(rank("winner,loser\nA,B\n", "FILE", "--json", "-r")[1])["method"] == "rough"


def test_json_has_the_shape_of_the_http_ranking(rank):
    assert json.loads(rank("A,B,C\n1,,2\n", "FILE", "--json", "-s", "--smoothing", "2")[1]) == {
        "question": "votes",
        "revision": 0,
        "method": "ranked-pairs",
        "votes": 1,
        "settings": {"unranked": "ignore", "smoothing": 2, "min_votes": 0.1},
        "ranking": [
            {"rank": 1, "item": "A", "votes": 1, "win_rate": 1, "score": None},
            {"rank": 2, "item": "C", "votes": 1, "win_rate": 0, "score": None},
        ],
        "provisional": [],
        "no_data": ["B"],
        "never_met": [],
        "purpose": "poll",
        "verdict": {
            "kind": "first",
            "items": ["A"],
            "seats": 1,
            "winners": ["A"],
            "undecided": [],
            "passed_over": [],
            "sentence": "A comes first among the ranked items.",
            "rivals": [],
            "cycle": [],
            "head_to_head": [],
        },
        "average_kendall_distance": 0,
        "votes_scored": 1,
    }


def test_the_table_shows_ties_and_lines_up_wide_characters(rank):
    assert rank("蘇軾蘇\tB\nB\t蘇軾蘇\n", "--table", "--unranked", "last")[1].splitlines() == [
        "B and 蘇軾蘇 tie.",
        "",
        "Rank  Item    Votes  Win rate  Against the next",
        "   1  B           2     50.0%               1-1",
        "   1  蘇軾蘇      2     50.0%",
    ]


def test_an_archive_counts_only_counted_votes_and_shown_items(rank):
    items = [{"name": "A", "status": "shown"}, {"name": "B", "status": "hidden"}, {"name": "C"}]
    lines = [
        {"hammerrank": 2, "question": {"method": "schulze", "min_votes": "auto"}, "items": items},
        {"ranking": ["A", "B", "C"], "status": "counted"},
        {"ranking": ["C", "A"], "weight": 9, "status": "excluded"},
    ]
    report = json.loads(rank("\n".join(map(json.dumps, lines)), "FILE", "--json", "--score")[1])
    assert [row["item"] for row in report["ranking"]] == ["A", "C"]
    assert (report["method"], report["votes"], report["average_kendall_distance"]) == ("schulze", 1, 0)


def test_groups_and_confidence_are_added_when_asked_for(rank):
    camps = "60: A>B>C>D\n40: D>C>B>A\n"
    assert "Group 2: 40%, 40 votes\nD\tC\tB\tA\n" in rank(camps, "--groups", "FILE")[1]
    report = json.loads(rank(camps, "FILE", "--groups", "1", "--confidence", "--json")[1])
    assert (report["groups"]["k"], report["confidence"]["ranking"][0]["item"]) == (1, "A")
    assert rank("900: A>B\n", "FILE", "--confidence")[1].splitlines()[3].split()[-2:] == ["1", "100%"]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("A,B\n", [], "--format auto"),
        ("A\t\x1b[2J\n", [], "Line 1: The name '\\x1b[2J'"),
        ("A\tB\n", ["--smoothing", "nan"], "smoothing must be"),
        ("A\tB\tC\n", ["--max-items", "2"], "limit of 2 items"),
        ("", ["missing.csv"], "Cannot open 'missing.csv'"),
        ("A\tB\n", ["--chart", "missing/chart.svg"], "Cannot write"),
    ],
)
def test_bad_input_gives_one_clear_line_and_no_ranking(rank, content, arguments, message):
    status, output, error = rank(content, *arguments)
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert message in error


def test_a_doubt_gives_commands_and_no_ranking(rank):
    status, output, error = rank("A,B,C\n5,5,0\n4,4,1\n", "FILE")
    assert (status, output) == (1, "")
    assert "--cells scores\n" in error


def test_a_pipe_can_hold_any_layout():
    assert in_a_process("A,B\n2,1\n", "main(['--format', 'auto'])") == "B\tA\n"


def test_a_plain_run_loads_no_heavy_package():
    loaded = in_a_process("A\tB\n", "main(['-s']); print(*sys.modules)").split()
    assert "numpy" in loaded
    heavy = {"numba", "highspy", "chardet", "openpyxl", "pydantic", "sqlalchemy", "typing_extensions"}
    assert not {*heavy, "importlib.metadata", "jinja2", "resvg_py", "uharfbuzz"} & set(loaded)


def test_memory_does_not_grow_with_the_votes_even_for_the_score(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1 << 13)

    def peak(lines):
        (tmp_path / "votes").write_text("A\tB\tC\tD\n" * lines)
        tracemalloc.start()
        main([str(tmp_path / "votes"), "--format", "plain", "--score"])
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)  # the first run also imports
    assert peak(60_000) < 1.5 * peak(6_000)


def test_a_long_reading_shows_progress(rank, monkeypatch):
    monkeypatch.setattr(reading, "_SECONDS_BETWEEN_LOG_LINES", 0)
    assert rank("A\tB\n" * 1200)[2].startswith("Read 1,200 rows")


def chart_of(rank, tmp_path, content, *arguments):
    assert rank(content, "--chart", tmp_path / "chart.svg", *arguments)[0] == 0
    chart = ElementTree.parse(tmp_path / "chart.svg").getroot()
    return chart, [element.text for element in chart.iter(f"{SVG}text")]


def test_the_chart_keeps_names_as_text_and_needs_no_styles(rank, tmp_path):
    chart, texts = chart_of(rank, tmp_path, '<script>&"\tB\n', "--title", "<b>\x07", "--confidence")
    assert texts[0] == "<b> "
    assert texts.index('<script>&"') < texts.index("B")
    assert "Plausible ranks" in texts
    tags = {element.tag.removeprefix(SVG) for element in chart.iter()}
    assert tags == {"svg", "title", "rect", "text", "g", "line", "circle"}
    assert not [element for element in chart.iter() if "style" in element.attrib]


def test_a_chart_of_many_items_shows_the_top_with_their_whole_names(rank, tmp_path):
    names = [f"{number:03} {'wide ' * 30}" for number in range(300)]
    chart, texts = chart_of(rank, tmp_path, "\t".join(names))
    assert texts[2].startswith("Top 20 of 300 items")
    assert all(name.strip() in " ".join(texts) for name in names[:20])
    dots = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in chart.iter(f"{SVG}circle")]
    assert (len(dots), dots) == (20, sorted(dots))
    assert dots[-1][0] < 1280
    assert dots[-1][1] < float(chart.get("height"))


def test_the_table_and_the_chart_say_who_won(rank, tmp_path):
    assert rank("A\tB\n" * 90 + "B\tA\n" * 10, "--table")[1].startswith("A leads clearly.\n\nRank")
    assert rank("A\tB\n" * 51 + "B\tA\n" * 49, "--table")[1].startswith("A and B are too close to call.")
    texts = chart_of(rank, tmp_path, "51: A>B\n49: B>A\n", "FILE", "--unranked", "last")[1]
    assert {"A wins, beating every other candidate head to head.", "51–49"} <= set(texts)
    battles = "winner,loser\n" + "A,B\n" * 300 + "B,A\n" * 100
    texts = chart_of(rank, tmp_path, battles, "FILE")[1]
    assert "Elo score" in texts
    assert re.findall(r"(\d+) \(\d+–\d+\)", " ".join(texts)) == ["1095", "905"]


def test_sets_that_never_met_are_named_and_nothing_is_said_to_come_first(rank, tmp_path):
    content = "A\tB\n" * 50 + "C\tD\n"
    _, table, notes = rank(content, "FILE", "--table", "--min-votes", "0")
    assert [line.split()[4] for line in table.splitlines()[3:]] == ["1", "2", "2", "1"]
    assert "comes first" not in notes
    assert "2 sets that never met" in rank(content)[2]
    assert "C (set 2)" in chart_of(rank, tmp_path, content)[1]


def test_a_chart_of_no_votes_says_so(rank, tmp_path):
    assert "Nothing is ranked yet." in chart_of(rank, tmp_path, "")[1]
