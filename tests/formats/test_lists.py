from itertools import combinations

import pytest

from hammerrank.formats import text
from tests.formats.reading import read, refusal, workbook


@pytest.mark.parametrize(
    ("content", "votes"),
    [
        ("A\tB\nB\tC\n", ["A>B", "B>C"]),
        ("A, B\nB,C,\n", ["A>B", "B>C"]),
        ("A;B\rB;C", ["A>B", "B>C"]),
        ("A -> B\nB->C\n", ["A>B", "B>C"]),
        ("[Go],[C]\n[C],[Go]\n", ["[Go]>[C]", "[C]>[Go]"]),
        ("A\nB;A", ["A", "B>A"]),
        ("A > B = C\r\nC>A\r\n", ["A>B=C", "C>A"]),
        ("a,b\tc>d\ne;f\n", ["a,b>c>d", "e;f"]),
        ('"a,b",c\n"x""y",c\n', ["a,b>c", 'x"y>c']),
        ('"a>b" > c = "d=e"\n', ["a>b>c=d=e"]),
        ('"Weird Al" Yankovic\t"a,b"\n' * 2, ['"Weird Al" Yankovic>a,b'] * 2),
        ("Lee, Ann > Roe, Bo\nRoe, Bo\n", ["Lee, Ann>Roe, Bo", "Roe, Bo"]),
        ("1,2,3\n3,1\n2,1,3\n", ["1>2>3", "3>1", "2>1>3"]),
        ("3\n1,2\n2,1\n3,1,2\n", ["3", "1>2", "2>1", "3>1>2"]),
        ("1\t2\n2\t0\n", ["1>2", "2>0"]),
        ("9:00,10:30\n10:30,9:00\n", ["9:00>10:30", "10:30>9:00"]),
        (
            "2024-05-01,2024-05-02\n2024-05-02,2024-05-01\n",
            ["2024-05-01>2024-05-02", "2024-05-02>2024-05-01"],
        ),
        ("first,second\nsecond,first\n", ["first>second", "second>first"]),
        ("[Go]\tC\nC\t[Go]\n", ["[Go]>C", "C>[Go]"]),
        ("sep=;\na,b;c\nc;a,b\n", ["a,b>c", "c>a,b"]),
        ("# lunch, Monday\nA>B\n", ["A>B"]),
        ("Team lunch\n\nA,B\nB,A\nA\n", ["A>B", "B>A", "A"]),
        ("Exported by,Ann\nOn,Monday\n\nA,B\nB,A\n", ["A>B", "B>A"]),
        ("Ranking\nB;A;\nA;B;\n", ["B>A", "A>B"]),
    ],
)
def test_lists_are_read_however_they_are_separated(content, votes):
    assert read(content).votes == votes


@pytest.mark.parametrize(
    "content",
    [
        "Timestamp,Favourite\n2024-01-02 10:00,Go\n",
        "2024-01-02 10:00,A,B\n2024-01-02 10:01,B,A\n",
        "ann@example.org,A,B\nbo@example.org,B,A\n",
        "7,A,B\n3,B,A\n2,A,B\n",
        "5 A>B\n3 B>A\n",
        "A B C\nB A C\n",
        "1. A, 2. B\n1. B, 2. A\n",
        "model_a,model_b\nA,B\n",
        "Name,Pick\nAnn,A\n",
        "A,B,C\nGood,Bad,Good\nBad,Bad,Good\n",
        "Q [A],Q [B]\nGood,Bad\nBad,Good\n",
        "v1,A,B\nv2,B,A\nv3,A,B\nv4,B,A\nv5,A,B\n",
        "Gold,Silver\nA,B\nB,A\nA,B\nB,A\n",
        "apple,red\nplum,blue\nlime,green\n",
        "a,x,a\nb,b,x\nx,x,a\n",
        "n,days\n1,3\n2,1\n3,2\n",
        "30,64,1,1\n30,62,3,1\n31,65,4,2\n",
        "0.5,1.5\n1.5,0.5\n",
        "A > B x40\nB > A x3\n",
        "ann: A > B\nbo: B > A\ncy: A > B\n",
        '// exported\n{"ranking": ["A", "B"]}\n',
    ],
)
def test_a_table_with_no_ranking_question_is_not_taken_for_lists(content):
    assert "`format=lists`" not in refusal(content).message
    assert read(content, format="lists").report["layout"] == "lists"


def test_mixed_separators_are_refused_until_one_is_chosen():
    assert [one.options["format"] for one in refusal("A>B\nB,A\n").suggestions] == ["arrows", "commas"]
    assert read("A>B\nB,A\n", format="commas").names == ["A>B", "B", "A"]


def test_a_name_that_starts_with_an_equals_sign_is_not_taken_for_a_tie():
    assert refusal("A > B\nA > =1+1\n").message.startswith("Line 2: A tie needs")
    assert read('A > "=1+1"\n').names == ["A", "=1+1"]


def test_a_repeated_item_keeps_its_best_place():
    result = read("A,B\nB,A,b,C\n")
    assert result.votes == ["A>B", "B>A>C"]
    assert "repeated in 1 row, first at line 2" in result.notes


def test_the_report_counts_blank_rows_and_lists_merged_spellings():
    report = read("Go,C\n\n GO ,c\n,\ngo,C\n").report
    assert (report["votes"], report["blank_rows"]) == (3, 2)
    assert report["merged"] == {"Go": ["GO", "go"], "C": ["c"]}
    assert read("Go>go\n", exact_names=True).names == ["Go", "go"]


@pytest.mark.parametrize(
    "content", ["Oak,Elm\n", "Oak\tElm", "Oak;Elm\n\n", workbook(Votes=[["Oak", "Elm"]])], ids=range(4)
)
def test_a_single_row_may_be_a_header_unless_it_has_arrows(content):
    assert "a header with no votes" in refusal(content).message
    assert read(content, format="lists").votes == read("Oak > Elm").votes == ["Oak>Elm"]


def test_names_between_spaces_are_read_on_request():
    content = "Oak Elm\nElm  Oak\nFir Oak\nElm Fir \nOak Fir\n"
    assert "`format=spaces`" in refusal(content).message
    assert read(content, format="spaces").votes == ["Oak>Elm", "Elm>Oak", "Fir>Oak", "Elm>Fir", "Oak>Fir"]
    for other in ("Ann Lee\nBo Lee\nAnn Roe\nBo Roe\n", "0.5 1.5\n1.5 0.5\n"):
        assert "spaces" not in refusal(other * 3).message


def test_names_that_only_look_alike_are_pointed_out():
    assert "'Go', 'Go.'" in read("Go,C\nGo.,C\n").notes


def test_the_report_says_what_unranked_does_to_votes_cut_short():
    assert "66% of the votes leave items out. A vote says nothing about" in read("A\nB\nA,B,C\n").notes
    assert "tie for last place" in read("2: A\n1: A>B\n").notes
    assert read("A,B\nB,A\n").notes == ""


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_accents_survive_the_usual_encodings(encoding):
    assert read("Muñoz>Café\n".encode(encoding)).names == ["Muñoz", "Café"]


def test_another_encoding_is_named_with_an_option():
    assert read("Москва>Тверь\n".encode("koi8-r"), encoding="koi8-r").names == ["Москва", "Тверь"]
    assert "`encoding=" in refusal("A,B\n".encode("utf-16-le")).message
    assert "`encoding=" in refusal("A,B\n", encoding="rot13").message


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-8", "utf-16"])
def test_the_edges_of_blocks_change_nothing(monkeypatch, encoding):
    monkeypatch.setattr(text, "BLOCK_BYTES", 7)
    content = "A\tB\r\n" * 9 + "Muñoz\tCafé\r\n" * 9
    assert read(content.encode(encoding), format="tabs").votes == ["A>B"] * 9 + ["Muñoz>Café"] * 9
    assert refusal((content + "A\t\x07\n").encode(encoding), format="tabs").message.startswith("Line 19:")


def test_plain_input_compares_names_exactly_and_unquotes_nothing():
    assert read('Go\tgo\t"Go"\té\te\u0301\n', format="plain").names == ["Go", "go", '"Go"', "é", "e\u0301"]


@pytest.mark.parametrize("lines", [1, 6000])
def test_plain_input_without_a_tab_points_to_the_other_layouts(lines):
    content = "".join(f"A,{number}\n" for number in range(lines))
    assert "`format=auto`" in refusal(content, format="plain").message


def test_a_count_after_a_star_is_a_weight_unless_names_have_stars():
    assert read("A, B *\xa040\nB, A*2\nA\n").votes == ["40:A>B", "2:B>A", "A"]
    assert read("Grid * 4 > B\nB > Grid * 4\n").votes == ["Grid * 4>B", "B>Grid * 4"]
    assert read("A\tB * 4\n", format="plain").names == ["A", "B * 4"]


def test_baskets_whose_names_never_change_order_are_asked_about():
    content = "".join(",".join(basket) + "\n" for basket in combinations("ABCDEFG", 3))
    assert "No two names ever change order" in refusal(content).message


@pytest.mark.parametrize(
    ("content", "votes"),
    [
        ("A * 18\nB > A\nB > A\nA > C * 3\nB > C\n", ["18:A", "B>A", "B>A", "3:A>C", "B>C"]),
        ("A * 18\nB > A\nA > B\nB > A\n", ["18:A", "B>A", "A>B", "B>A"]),
        ("A * 18\nB;A\nA;B\nB;A\n", ["18:A", "B>A", "A>B", "B>A"]),
        ("C * 18\nB > A\nA > B\nB > A\n", ["18:C", "B>A", "A>B", "B>A"]),
        ("C * 18\n\nB;A\nA;B\nB;A\n", ["18:C", "B>A", "A>B", "B>A"]),
        ("C,D * 18\nB,A\nA,B\nB,A\n", ["18:C>D", "B>A", "A>B", "B>A"]),
        ("Lunch\n\nC * 18\nB > A\nA > B\nB > A\n", ["18:C", "B>A", "A>B", "B>A"]),
        ("A\nB > A * 2\nC > A * 3\nB > C\nC > B\n", ["A", "2:B>A", "3:C>A", "B>C", "C>B"]),
    ],
)
def test_counts_do_not_make_a_first_vote_for_one_name_a_heading(content, votes):
    assert read(content).votes == votes
