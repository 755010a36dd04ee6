"""`rank --report`, `rank --chart OUT.png` and the library's report."""

import pandas as pd
import pytest
from PIL import Image

import hammerrank
from hammerrank.charts import fonts
from hammerrank.cli.rank import main
from tests.support.surveys import Report, survey


@pytest.fixture
def rank(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(content, *arguments):
        (tmp_path / "votes.txt").write_text(content, "utf-8")
        return main(["votes.txt", *arguments]), *capsys.readouterr()

    return run


def test_a_files_report_has_every_part_and_changes_nothing_that_is_printed(rank, tmp_path):
    status, printed, _ = rank(survey(), "--by", "region", "--report", "out.html", "--title", "Lunch")
    assert (status, printed) == rank(survey(), "--by", "region")[:2]
    page = Report((tmp_path / "out.html").read_bytes())
    assert page.texts("h1, h2") == [
        *["Lunch", "The ranking", "First choices and places", "By region", "Over time", "Head to head"],
        *["How the file was read", "The method"],
    ]
    assert "It covers the 83 votes in “votes.txt”." in page.words
    assert len(page.select(".interval")) == 4
    assert "Island" in printed
    assert "Island" not in page.words
    assert "voter-" not in page.words


def test_a_report_on_under_ten_voters_of_a_file_is_refused(rank, tmp_path):
    status, _, told = rank(survey(), "--tag", "region:Island", "--report", "out.html")
    assert (status, "needs 10 voters or more" in told) == (1, True)
    assert not (tmp_path / "out.html").exists()


def test_a_long_ranking_is_whole_at_the_end(rank, tmp_path):
    names = [f"item {number}" for number in range(300)]
    rank("\t".join(names) + "\n", "--format", "tabs", "--unranked", "last", "--report", "out.html")
    page = Report((tmp_path / "out.html").read_bytes())
    assert page.texts(".standings tbody th") == names[:20] + names
    assert page.texts("h2")[:2] == ["The ranking: the first 20 of 300", "Head to head: the first 20 of 300"]


def test_a_report_on_shares_says_why_it_has_no_intervals(rank, tmp_path):
    rank(",A,B\nA,,0.7\nB,0.3,\n", "--report", "out.html")
    page = Report((tmp_path / "out.html").read_bytes())
    (notice,) = page.texts(".notice")
    assert notice.startswith("This report lacks the intervals. These results were given as shares")


@pytest.mark.parametrize("option", ["--report", "--chart"])
def test_a_file_of_votes_is_not_written_over(rank, tmp_path, option):
    with pytest.raises(SystemExit):
        rank("A\tB\n", option, "votes.txt")
    assert (tmp_path / "votes.txt").read_text() == "A\tB\n"


def test_a_png_fills_a_slide_and_a_missing_font_is_told(rank, tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "installed_fonts", list)
    for content, height in (("Soup\tPie\n", 1080), ("寿司\tPie\n", 1140)):
        _, _, told = rank(content, "--format", "tabs", "--chart", "out.PNG")
        with Image.open(tmp_path / "out.PNG") as picture:
            assert (picture.format, picture.size) == ("PNG", (1920, height))
        assert ("No installed font has U+5BFF, U+53F8" in told) == (height > 1080)


def test_the_library_writes_a_report_on_a_data_frame(tmp_path):
    battles = pd.DataFrame(
        {"model_a": "A", "model_b": "B", "winner": "model_a", "language": ["en", "fr"] * 15}
    )
    hammerrank.rank(battles, by="language", report=True).write_report(tmp_path / "out.html", title="Arena")
    page = Report((tmp_path / "out.html").read_bytes())
    assert page.texts("h1, .verdict, .by-tag h2") == ["Arena", "A leads clearly.", "By language"]
    with pytest.raises(ValueError, match="report=True"):
        hammerrank.rank(battles).write_report(tmp_path / "other.html")
