"""`hammerrank.rank` and `hammerrank.read_votes`, on files and DataFrames."""

import io
import subprocess
import sys

import numpy as np
import pandas
import polars
import pytest

import hammerrank
from hammerrank.library import frames

SURVEY = {
    "id": [11, 12, 13],
    "Oak": [1, 2, 1],
    "Elm": [2, 1, 3],
    "Fir": [3, None, 2],
    "weight": [0.5, 2.25, 0.8],
}
both = pytest.mark.parametrize("library", [pandas, polars])


@both
def test_a_dataframe_ranks_as_its_file_does(library, tmp_path):
    pandas.DataFrame(SURVEY).to_csv(path := tmp_path / "survey.csv", index=False)
    result = hammerrank.rank(library.DataFrame(SURVEY))
    assert (result.order, result.ranks) == (["Elm", "Oak", "Fir"], [1, 2, 3])
    for source in (path, str(path), io.BytesIO(path.read_bytes()), hammerrank.read_votes(path)):
        assert hammerrank.rank(source).order == result.order
    frame = result.to_frame()
    assert isinstance(frame, library.DataFrame)
    assert list(frame["votes"]) == [3.55, 3.55, 1.3]


@both
def test_a_dataframe_of_several_blocks_keeps_its_order_and_row_numbers(library, monkeypatch):
    monkeypatch.setattr(frames, "_CELLS_PER_BLOCK", 0)
    winners, losers = [f"w{n % 7}" for n in range(2_500)], [f"l{n % 11}" for n in range(2_500)]
    columns = {"winner": winners, "loser": losers, "judge": [n % 13 or None for n in range(2_500)]}
    votes = hammerrank.read_votes(library.DataFrame(columns))
    assert votes.rankings == list(map(list, zip(winners, losers, strict=True)))
    assert votes.voters == [judge and str(judge) for judge in columns["judge"]]
    assert votes.items[:4] == ["w0", "l0", "w1", "l1"]
    losers[2_200] = None
    with pytest.raises(hammerrank.InvalidInput, match=r"Row 2201: .* blank"):
        hammerrank.read_votes(library.DataFrame(columns))


@both
def test_a_missing_value_is_no_item(library):
    frame = library.DataFrame({"rank1": ["Oak", "Elm", "Oak"], "rank2": ["Elm", None, None]})
    assert hammerrank.read_votes(frame).rankings == [["Oak", "Elm"], ["Elm"], ["Oak"]]
    frame = library.DataFrame({"Oak": [1.0, 2.0, 1.0], "Elm": [2.0, 1.0, float("nan")]})
    assert hammerrank.read_votes(frame).rankings == [["Oak", "Elm"], ["Elm", "Oak"], ["Oak"]]


@both
def test_a_reading_can_be_stated_and_is_said_back(library):
    frame = library.DataFrame({"kto": ["ann", "bo"], "3": ["Elm", "Elm"], "1": ["Oak", "Fir"], "x": [7, 7]})
    with pytest.raises(hammerrank.InvalidInput, match="columns="):
        hammerrank.read_votes(frame)
    votes = hammerrank.read_votes(frame, columns={"kto": "voter", "3": "winner", "1": "loser"})
    assert (votes.rankings, votes.voters) == ([["Elm", "Oak"], ["Elm", "Fir"]], ["ann", "bo"])
    assert (len(votes), votes.weights, votes.unread_columns) == (2, [1, 1], ["x"])
    assert "Row 1 puts 'Elm' first, then 'Oak'." in repr(votes)
    assert hammerrank.rank(votes).method == "bradley-terry"
    assert hammerrank.rank(votes, "kemeny").order[0] == "Elm"


@both
def test_a_column_of_lists_holds_rankings(library):
    frame = library.DataFrame({"ranking": [["Oak, red", "Elm"], ["Elm", "Fir"], ["Oak, red", "Fir", "Elm"]]})
    assert hammerrank.read_votes(frame).rankings[2] == ["Oak, red", "Fir", "Elm"]


def test_the_rows_of_a_dataframe_without_headings_are_lists():
    rankings = [["Oak", "Elm, grey", "Fir"], ["Elm, grey", "Fir"], ["Oak", "Fir"]]
    frame = pandas.DataFrame([[*ranking, None][:3] for ranking in rankings])
    assert hammerrank.read_votes(frame).rankings == rankings


def test_an_index_is_read_unless_it_only_numbers_the_rows():
    wins = pandas.DataFrame([[0, 7], [2, 0]], index=["Oak", "Elm"], columns=["Oak", "Elm"])
    assert hammerrank.read_votes(wins).weights == [7, 2]
    ranks = pandas.DataFrame({"Oak": [1, 1, 2], "Elm": [2, 2, 1]}).iloc[[2, 0]]
    assert hammerrank.read_votes(ranks).unread_columns == []


def test_a_lazy_frame_is_collected():
    assert hammerrank.rank(polars.LazyFrame(SURVEY)).order == ["Elm", "Oak", "Fir"]


def test_confidence_adds_columns_but_not_for_shares():
    result = hammerrank.rank(io.BytesIO(b"52: a>b>c\n48: b>a>c\n"), confidence=True)
    assert result.to_frame("polars").select("best_rank", "worst_rank").rows() == [(1, 2), (1, 2), (3, 3)]
    with pytest.raises(hammerrank.InvalidInput, match="shares"):
        hammerrank.rank(io.BytesIO(b",a,b\na,,0.75\nb,0.25,\n"), confidence=True)


def test_a_notebook_shows_names_as_text_and_the_notes_under_them():
    shown = hammerrank.rank(io.BytesIO(b'["<b>x</b>", "y"]\n["v", "w"]\n'))._repr_html_()
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in shown
    assert "<b>" not in shown
    assert "sets that never met" in shown


def test_a_refusal_names_keywords():
    with pytest.raises(hammerrank.InvalidInput, match="cells='scores'"):
        hammerrank.rank(pandas.DataFrame({"Oak": [0, 5, 3], "Elm": [4, 0, 5]}))


@pytest.mark.parametrize("read", [hammerrank.rank, hammerrank.read_votes])
def test_a_refusal_gives_each_suggestion_once(read):
    with pytest.raises(hammerrank.InvalidInput) as refusal:
        read(pandas.DataFrame({"Oak": [5, 3, 4], "Elm": [1, 5, 2], "Fir": [2, 2, 7]}))
    assert str(refusal.value).count("cells='scores'") == str(refusal.value).count("cells='ranks'") == 1


@pytest.mark.parametrize(
    "source",
    [[["a", "b"]], np.eye(2), pandas.Series([1]), pandas.DataFrame([[1, 2]], columns=["a", "a"]), None],
)
def test_what_is_no_source_is_refused(source):
    with pytest.raises(hammerrank.InvalidInput):
        hammerrank.rank(source)


def test_a_misspelt_or_late_option_is_refused():
    with pytest.raises(TypeError, match="'cell'"):
        hammerrank.rank("votes.csv", cell="scores")
    with pytest.raises(TypeError, match="read already"):
        hammerrank.rank(hammerrank.read_votes(io.BytesIO(b"1: a>b\n")), cells="scores")


def test_importing_the_library_loads_no_reader():
    code = "import sys, hammerrank; print({'hammerrank.formats', 'narwhals'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
