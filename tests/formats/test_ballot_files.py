import pytest

from hammerrank.errors import LimitExceeded
from tests.formats.reading import read, refusal

PREFLIB = "# TITLE: Lunch\n" + "".join(f"# ALTERNATIVE NAME {n}: {c}\n" for n, c in enumerate("ABCD", 1))
TALLY = """Tally sheet, garden club

   Option 1----->: Oak
 /  Option 2---->: Elm
 |/  Option 3--->: None Of The Above
 ||/
V: 123\taaaa1111
V: 213\tbbbb2222
V: 1-2\tcccc3333
V: 123\tdddd4444
V: 112\teeee5555
"""

ELECTION = {"purpose": "election", "unranked": "last"}


def test_preflib_gives_weights_ties_and_items_without_votes():
    result = read(PREFLIB + "13: 1, {3, 2}\n2: 2,1\n")
    assert result.votes == ["13:A>B=C", "2:B>A"]
    assert (result.names, result.defaults) == (["A", "B", "C", "D"], {"title": "Lunch"})


def test_old_preflib_is_read_even_when_its_names_are_numbers():
    assert read("3\n1,A\n2,Lee, Ann\n3,C\n5,5,2\n3,1,{2,3}\n2,3\n").votes == ["3:A>C=Lee, Ann", "2:C"]
    assert read("2\n1,10\n2,20\n3,3,1\n3,2,1\n").votes == ["3:20>10"]


def test_a_preflib_file_cut_short_is_pointed_out():
    assert "cut short" in read("# NUMBER VOTERS: 9\n" + PREFLIB + "4: 1,2\n").notes


def test_declared_items_stay_apart():
    result = read("# ALTERNATIVE NAME 1: Go\n# ALTERNATIVE NAME 2: GO\n# ALTERNATIVE NAME 3: Go\n1: 3,2,1\n")
    assert (result.votes, result.defaults) == (["Go (2)>GO>Go"], {"names": "exact"})


def test_counts_stay_weights():
    result = read("851: A>B\n207: B>A\n")
    assert (result.report["rows"], result.report["votes"]) == (2, 1058)


def test_abif_gives_declarations_brackets_scores_and_comments():
    result = read(
        '{title: "Languages"}\n# a comment\n27: G>[C#]=Rust # a>b\n=G:[Go]\n2:G/3, Rust/5, [C#]/3\n'
        '4:\n1: "Rust"/5 > G/1\n'
    )
    assert result.votes == ["27:Go>C#=Rust", "2:Rust>C#=Go", "Rust>Go"]
    assert result.defaults == ELECTION | {"title": "Languages"}


@pytest.mark.parametrize(
    "content",
    [
        '4 1\n-2\n3 1 2 3=4 0\n1 4 0\n0\n"A"\n"B"\n"C"\n"D"\n"Board"\n',
        '4 1 -2 3 1 2\n3=4 0 1\n4 0 0 "A" "B" "C"\n"D" "Board"\n\x1a',
        "# counted\n4 1\n-2\n(x1) 3 1 - 3 = 4 0 # first\n0 1 0\n1.0 4 0\n0\n"
        '"A" # one\n"B"\n"C"\n"D"\n"Board"\n',
        "4 1\n-2\n3 1 2 3=4 0\n1 4 0\n0\nA\nB\nC\nD\nBoard\n",
    ],
)
def test_blt_is_read_whatever_its_line_breaks(content):
    result = read(content)
    assert result.votes == ["3:A>C=D", "D"]
    assert (result.names, result.defaults) == (["A", "C", "D"], ELECTION | {"title": "Board"})
    assert "Withdrawn" in result.notes


def test_a_party_beside_each_blt_name_is_not_a_candidate():
    assert read('2 1\n1 2 1 0\n0\n"Ann" "Red"\n"Bo" ""\n"Ward"\n').votes == ["Bo>Ann (Red)"]


def test_a_zero_inside_a_blt_line_skips_a_place():
    result = read('3 1\n1 1 2 0\n1 0 2 0 0\n1 3 0\n1 3 0\n1 3 0\n0\n"A"\n"B"\n"C"\n"T"\n')
    assert (result.names, result.votes) == (["A", "B", "C"], ["A>B", "B", "C", "C", "C"])
    assert "skipped place in 1 line" in result.notes
    assert read('3 1\n1 1 0 2 3 0\n4 2 0\n1 3 0\n0\n"A" "B" "C"').votes == ["A>B>C", "4:B", "C"]
    assert read('3 1\n2 1 0 0 0\n1 3 2 0 0\n0\n"A" "B" "C"').votes == ["2:A", "C>B"]


def test_several_blt_ballots_on_a_line_stay_apart():
    assert read('2 1\n1 1 2 0 1 2 1 0\n0\n"A" "B"').votes == ["A>B", "B>A"]
    assert read('2 1\n1 1 0 9 2 0\n0\n"A" "B"').votes == ["A", "9:B"]


@pytest.mark.parametrize(
    ("tail", "names"),
    [
        ('"Ad A"\nBo\n"Cy C"\n"T x"\n', ["Ad A", "Bo", "Cy C"]),
        ('Ad A\n"Bo" # second\nCy "C" D\nT x\n', ["Ad A", "Bo", 'Cy "C" D']),
        ('"Ad ""A"" "\n"Bo ""B"""\n"Cy"\nT x\n', ['Ad "A"', 'Bo "B"', "Cy"]),
        ('"Ad A" Bo "Cy C" "T x"', ["Ad A", "Bo", "Cy C"]),
        ('"Ad A" "Bo"\n"Cy C"\n"T x"\n"A source"\n', ["Ad A", "Bo", "Cy C"]),
        ('Ad "Red"\nBo\n"""Cy"" ""Blue"""\nT x\n', ["Ad (Red)", "Bo", "Cy (Blue)"]),
        ("".join(f"# ALTERNATIVE NAME {n}: {n}x\n" for n in "123") + "T x\n", ["1x", "2x", "3x"]),
    ],
)
def test_blt_names_are_read_however_they_are_quoted(tail, names):
    result = read("3 1\n2 1 2 0\n1 3 0\n0\n" + tail)
    assert (result.names, result.defaults["title"], result.report["votes"]) == (names, "T x", 3)


@pytest.mark.parametrize(
    "content",
    [
        '3,1,\n40,2,\n12,2,1,\n7,1,3,2,\n9,3,1,\n"Candidate 1","Oak","Green",\n"Candidate 2","Elm","Blue",\n'
        '"Candidate 3","Fir","Red",\n"Hill Ward",\n',
        "3,1,,,\n40,2,0,,\n12,2,1,0,\n7,1,3,2,0\n9,3,1,0,\n0,,,,\nOak,,,,\nElm,,,,\nFir,,,,\nHill Ward,,,,\n",
        "3 1,\n40 2 0,\n12 2 1 0,\n7 1 3 2 0,\n9 3 1 0,\n0,\nOak,\nElm,\nFir,\nHill,Ward\n",
    ],
)
def test_blt_with_commas_is_read(content):
    result = read(content)
    assert result.votes == ["40:Elm", "12:Elm>Oak", "7:Oak>Fir>Elm", "9:Fir>Oak"]
    assert result.defaults == ELECTION | {"title": "Hill Ward"}


def test_blt_with_commas_is_recognised_when_its_names_are_far_down():
    content = "2,1,\n" + "1,2,1,\n" * 80_000 + '"Candidate 1","Al","Red",\n"Candidate 2","Al","Blue",\n'
    assert read(content).names == ["Al (Red)", "Al (Blue)"]


def test_droops_options_and_ballot_ids_are_read():
    names = '0\n"A" "B" "C"'
    assert read("3 1\n[nick a b c]\n[tie 1 2 3] [withdrawn c]\n5 b c 1 0\n" + names).votes == ["5:B>A"]
    assert read("3 1\n(x 1) 2 1 0\n(x 2) 3 0\n" + names).votes == ["B>A", "C"]
    assert read("3 1\n(x 1) 1 2 0\n(x 2) 1 3 0\n" + names).votes == ["B", "C"]


def test_an_abif_token_may_be_quoted():
    result = read('="松":[Pine (松)]\n=O:[Oak]\n3: "松">O\n1: O>"松"\n')
    assert result.votes == ["3:Pine (松)>Oak", "Oak>Pine (松)"]
    assert read('=[a b]:"Al \\"B\\""\n2: [a b]>C\n').votes == ['2:Al "B">C']


def test_the_condorcet_election_format_gives_counts_ties_and_settings():
    result = read(
        "# Trees\n#/Candidates: Oak ; Elm ; Fir\n#/Implicit Ranking: true\n\nOak > Elm > Fir * 40\n"
        "a@b.c, tag || Elm = Fir > Ash > Oak *3 # late\n/EMPTY_RANKING/ * 2\nFir ^7\n"
    )
    assert result.votes == ["40:Oak>Elm>Fir", "3:Elm=Fir>Oak", "Fir"]
    assert (result.names, result.defaults) == (["Oak", "Elm", "Fir"], ELECTION)
    assert "left out of every vote: 'Ash'" in result.notes
    assert "Weights after ^ were not used" in result.notes
    result = read("#/weight allowed: TRUE\n#/Implicit Ranking: false\nB > A ^7 * 8\n")
    assert (result.votes, result.defaults) == (["56:B>A"], ELECTION | {"unranked": "ignore"})


@pytest.mark.parametrize("content", [TALLY, TALLY.replace("V: ", "") + " -=-=-=-\n---------\nEND\n"])
def test_a_debian_tally_sheet_gives_a_rank_for_each_option(content):
    result = read(content)
    nota = "None Of The Above"
    assert result.votes[1:] == [f"Elm>Oak>{nota}", f"Oak>{nota}", f"Oak>Elm>{nota}", f"Elm=Oak>{nota}"]
    assert (result.report["votes"], result.defaults) == (5, ELECTION | {"method": "schulze"})


def test_a_debian_rank_from_ten_up_is_a_letter():
    options = "".join(f"Option {mark}--->: x{mark}\n" for mark in "123456789A")
    assert read(options + "V: A9-------1 login\n").votes == ["xA>x2>x1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PREFLIB + "1: 1,2\n1: 1,9\n", "Line 7: There is no candidate '9'"),
        (PREFLIB + "1: 1,{2,3\n", "Line 6"),
        (PREFLIB + "-1: 1,2\n", "Line 6: A weight is a"),
        ("# DATA TYPE: wmd\n" + PREFLIB, "hold no rankings"),
        ("2: A>B\nB>A\n", "Line 2"),
        ("2: A,B\n", "Commas give no order"),
        ("2: A/1>B/5\n", "scores go against"),
        ("2: A>B>\n", "Line 1"),
        ('3 1\n1 1 0 2 3 0\n1 2 0 1 3 0\n0\n"A" "B" "C"', "Line 2: A 0 inside this line may skip"),
        ('2 1\n1 1 0\n0\n1 2 0\n0\n"A" "B"', "More ballots follow"),
        ("#/Candidates: A;B\nA < B\n", "Line 2: A vote looks like"),
        ("#/Candidates: A;B\nA > B * 8 ^7\n", "Line 2: A vote looks like"),
        ("#/Candidates: A;B\nA > B\n#/Implicit Ranking: false\n", "Line 3: Parameters must come before"),
        ("#/Implicit Ranking: no\nA > B\n", "true or false"),
        (TALLY + "V: 12\tf\n", "Line 12: A ballot has a rank or - for each of the 3"),
        (TALLY + TALLY, "one tally sheet"),
        ("2 1\n1 1 2 0\n", "cut short"),
        ('2 1\n1 1 3 0\n0\n"A" "B"', "Line 2: There is no candidate '3'"),
        ('2 1\n1 1 2 0\n0\n"A"', "names 1"),
    ],
)
def test_a_bad_row_stops_the_reading(content, message):
    assert message in refusal(content).message


@pytest.mark.parametrize(
    "content",
    [
        "# NUMBER ALTERNATIVES: 1000000000\n1: 1,2\n",
        "1000000000\n1,A\n2,B\n",
        '1000000000 1\n1 1 0\n0\n"A"\n',
        "9" * 5000 + " 1\n1 1 0\n0\n",
    ],
)
def test_a_tiny_file_that_declares_a_billion_items_is_refused(content):
    assert refusal(content).code == "too_many_items"


def test_limits_are_the_callers():
    assert isinstance(refusal("1000001: A>B\n"), LimitExceeded)
    assert read("1000001: A>B\n", max_weight=10**7).report["votes"] == 1_000_001
    assert refusal("A>B>C\n", max_items=2).code == "too_many_items"
    assert refusal("A>Bee\n", max_name_length=2).code == "name_too_long"
