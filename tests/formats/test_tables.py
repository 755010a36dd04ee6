import datetime
import random

import pytest

from tests.formats.reading import read, refusal, workbook

QUALTRICS = (
    "StartDate,ResponseId,Q1_1,Q1_2,Q1_3,Q1_3_TEXT\n"
    'Start Date,Response ID,"Rank\nthese - A",Rank these - B - 2,Rank these - Other,'
    "Rank these - Other - Text\n"
    "{ids}2024-01-02,R_1,2,1,3,Zig\n2024-01-02,R_2,1,,2,\n"
)


@pytest.mark.parametrize(
    "content",
    [
        "A,B,C\n2,1,3\n1,,1\n",
        "A;B;C\r\n2.0;1.0;3.0\r\n;;\r\n1;No opinion;1\r\n",
        "A\tB\tC\t\n2nd\tRanked #1\tThird choice\t\n1st\tN/A\t1 (best)\t\n",
        "sep=|\nA|B|C\n2|1|3\n1|-99|1\n",
        "\ufeffballot_id,precinct,Mayor!!A,Mayor!!B,Mayor!!C\n7,1,2,1,3\n8,2,1,-,1\n",
        "Timestamp,Age,Vote [A],Vote [B],Vote [C],Why?\n2024/01/02,2,2,1,3,because\n2024/01/02,3,1,,1,\n",
        "Name,Age,A,B,C,Comments\nAnn,34,2,1,3,\nBo,51,1,,1,\n",
        ",Postcode,A,B,C\n0,90210,2,1,3\n1,10001,1,,1\n",
        "Lunch poll,,\nExported,2024,\n\nA,B,C\n2,1,3\n1,,1\n",
        "A,B,C\n(1-3),(1-3),(1-3)\n2,1,3\n1,,1\n",
        "voter,A,B,C\nann,2,1,3\nvoter,A,B,C\nbo,1,,1\nTotal,3,1,4\n",
        "RespondentID,Seen it?,Rank them,,,Size\n,Response,A,B,C,Response\n11,Yes,2,1,3,1\n12,No,1,,1,2\n",
        "A,B,C\n2,1,3\n1,,1,,\n",
        "R!!A,R!!B,R!!C,R!!overvote_rank\n2,1,3,\n1,,1,1\n",
    ],
)
def test_a_column_per_item_is_read_among_whatever_else_the_table_holds(content):
    result = read(content)
    assert (result.names, result.votes) == (["A", "B", "C"], ["B>A>C", "A=C"])
    assert "1 was read as best" in result.notes


def test_ids_after_a_byte_order_mark_are_not_items():
    result = read("\ufeffballot_id,precinct,A,B\n7,1,2,1\n")
    assert (result.names, result.votes) == (["A", "B"], ["B>A"])


def test_a_blank_cell_is_unranked():
    result = read("A,B,C\n1,,2\n")
    assert (result.names, result.votes) == (["A", "B", "C"], ["A>C"])


@pytest.mark.parametrize(
    "name", ["Time", "Weight", "Status", "Paid", "Madrid", "Voter ID", "Student Number Plan"]
)
def test_an_item_may_be_named_like_bookkeeping(name):
    assert read(f"Cost,{name},Size\n1,2,3\n3,1,2\n").votes == [f"Cost>{name}>Size", f"{name}>Size>Cost"]


def test_an_item_named_like_an_address_is_told_from_an_id_beside_it():
    assert read("id,Email,Phone,Chat\n1,2,1,3\n2,1,3,2\n").votes == ["Phone>Email>Chat", "Email>Chat>Phone"]


def test_a_column_of_counts_gives_weights():
    assert read("count,A,B\n851,1,2\n1,2,1\n").votes == ["851:A>B", "B>A"]
    assert read("weight,A,B\n1,1,2\n2,2,1\n").votes == ["A>B", "2:B>A"]
    assert read("rank1,rank2,votes\nA,B,7\nB,,2\n").votes == ["7:A>B", "2:B"]


def test_a_respondents_own_weight_is_not_the_votes():
    assert read("Timestamp,Weight,Q [A],Q [B]\n2024-01-02 10:00,80,1,2\n").votes == ["A>B"]


def test_brackets_in_names_are_not_questions():
    assert read("Ann [Red],Bo [Blue]\n2,1\n").votes == ["Bo [Blue]>Ann [Red]"]
    assert read("Q [1 best] [C [old]],Q [1 best] [D]\n2,1\n").votes == ["D>C [old]"]


@pytest.mark.parametrize("ids", ["", '"{""ImportId"":""startDate""}",,,,,\n'])
def test_qualtrics_write_ins_become_items(ids):
    result = read(QUALTRICS.replace("{ids}", ids))
    assert result.votes == ["B - 2>A>Zig", "A"]
    assert "ranked but left blank" in result.notes


@pytest.mark.parametrize(
    ("rows", "best_first"),
    [
        ("5,5,0\n4,4,1", "A=B>C"),
        ("3,3,1\n2,2,3", "A=B>C"),
        ("50,30,20\n10,30,60", "A>B>C"),
        ("5,4,1\n1,2,3", "A>B>C"),
        ("3 (best),2,1 (worst)", "A>B>C"),
        ('"2,5",2,1\n1,2,3', "A>B>C"),
    ],
)
def test_cells_that_may_be_scores_are_refused_until_settled(rows, best_first):
    assert "`cells=" in refusal(f"A,B,C\n{rows}\n").message
    assert read(f"A,B,C\n{rows}\n", cells="scores").votes[0] == best_first


def test_a_row_per_item_is_not_read_as_a_row_per_vote():
    assert read("item,ann,bo,cy\nGo,1,2,1\nC,2,1,3\nRust,3,3,2\n").names == ["Go", "C", "Rust"]
    assert read("A,B,C\n1,2,3\n2,3,1\n3,1,2\n").report["votes"] == 3


def test_an_endless_row_is_refused():
    assert refusal("a," * 200_000).code == "too_many_items"


def test_a_zero_far_down_the_file_is_still_noticed():
    assert refusal("A,B\n" + "1,2\n" * 6000 + "0,2\n").message.startswith(
        "Line 6002: The cells may be scores"
    )


def test_a_zero_among_ranks_is_unranked_unless_ranks_start_there():
    assert read("A,B,C\n0,0,1\n2,1,3\n", cells="ranks").votes == ["C", "B>A>C"]
    assert read("A,B,C\n0,2,1\n2,1,0\n", cells="ranks").votes == ["A>C>B", "C>B>A"]


@pytest.mark.parametrize(
    "content",
    [
        "rank1,rank2,rank3\nB,A,C\nC,skipped,A\n",
        "Choice 3,Choice 2,Choice 1,id\nC,A,B,1\nA,overvote,C,2\n",
        "Timestamp,Top 3 [First choice],Top 3 [Second choice],Top 3 [Third choice]\nx,B,A,C\ny,C,A,\n",
        "First name,Your first choice (required),Second choice?,3rd choice\nAnn,B,A,C\nBo,C,A\n",
        "1,2,3\nB,A,C\nC,A,NA\n",
        "1st,2nd,3rd\nB,A,C\nC,A,\n",
    ],
)
def test_a_column_per_place_is_a_ballot(content):
    result = read(content)
    assert (result.votes, result.defaults["unranked"]) == (["B>A>C", "C>A"], "last")


def test_places_without_numbers_are_read_when_asked_for():
    assert read("id,Gold,Silver\n1,B,A\n", format="place-columns").votes == ["B>A"]


def test_numbers_under_numbered_choices_can_be_items_or_ranks():
    content = "Choice 1,Choice 2,Choice 3\n2,3,1\n"
    assert refusal(content).code == "ambiguous_layout"
    assert read(content, format="place-columns").votes == ["2>3>1"]
    assert read(content, format="item-columns").votes == ["Choice 3>Choice 1>Choice 2"]
    assert read("Option 1,Option 2\n2,1\n").votes == ["Option 2>Option 1"]


def test_one_cell_holds_a_ranking_but_ticked_boxes_do_not():
    content = "ID,Lunch,Days\n1,B;A;C;,Mon;Tue;\n2,,Tue;\n3,A;C;B;,Tue;Wed;\n"
    assert read(content).votes == ["B>A>C", "A>C>B"]
    assert "`columns=2=ranking`" in refusal("ID,Days\n1,Mon;Tue;\n2,Tue;Wed;\n").message
    assert read("voter,ranking\nann,B > A = C\nbo,A\n").votes == ["B>A=C", "A"]


@pytest.mark.parametrize(
    ("content", "second"),
    [
        ("Lunch [A],Lunch [B],Late lunch [X],Late lunch [Y]\n1,2,2,1\n", "late"),
        ("Chair 1st choice,Chair 2nd choice,Clerk 1st choice,Clerk 2nd choice\nA,B,Y,X\n", "clerk"),
        ("X,Y,X,Y\n1,2,2,1\n", "2"),
        ("A,B,C,X,Y\n" + "1,2,3,2,1\n3,1,2,1,2\n" * 3, "X to Y"),
    ],
)
def test_several_questions_are_refused_until_one_is_chosen(content, second):
    assert "`question=" in refusal(content).message
    assert read(content, question=second).votes[0] == "Y>X"
    assert "fits none" in refusal(content, question="dinner").message


def test_a_whole_title_wins_over_a_part_of_another():
    assert read("Lunch [A],Lunch [B],Late lunch [X],Late lunch [Y]\n1,2,2,1\n", question="lunch").votes == [
        "A>B"
    ]


@pytest.mark.parametrize(
    ("content", "start"),
    [
        ("A,B,C\n1,x,2\n", "Line 2: 'x' is not a rank"),
        ("A,B,C\n1,2,3\n1,x,2\n", "Line 3: 'x' is not a rank"),
        ('Note,A,B\n"two\nlines",1,2\nx,1,2,3\n', "Line 4: '3' is past the header's last column"),
        ('A,B,Note\n1,2,"oops\n2,1,x\n', "Line 2"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(content, start):
    assert refusal(content).message.startswith(start)


def test_a_workbook_skips_empty_and_hidden_sheets():
    votes = [["Poll"], [], [None, "When", "A", "B"], [None, datetime.datetime(2024, 1, 2), 2.0, 1]]
    content = workbook(hidden=["Old"], Empty=[], Notes=[["Thanks"]], Old=[["A", "B"], [1, 2]], Votes=votes)
    assert read(content).votes == ["B>A"]


def test_a_sheet_is_chosen_as_a_question_is():
    for may in ([["A", "B"], [2, 1]], [["B", "A"], ["B", "A"]]):
        content = workbook(April=[may[0][::-1], *may[1:]], May=may)
        assert refusal(content).code == "ambiguous_question"
        assert read(content, question="may").votes == read(content, sheet="2").votes
        assert set(read(content, sheet="2").votes) == {"B>A"}


def survey(answer, rows=60):
    chance = random.Random(0)
    return "A,B,C,D,E\n" + "".join(",".join(map(str, answer(chance))) + "\n" for _ in range(rows))


def test_ratings_from_one_to_the_number_of_items_are_not_ranks():
    assert "few rows are rankings" in refusal(survey(lambda chance: chance.choices(range(1, 6), k=5))).message


def test_rankings_with_many_ties_are_ranks():
    def with_ties(chance):
        scores = chance.choices(range(8), k=5)
        return [1 + sum(other < score for other in scores) for score in scores]

    assert read(survey(with_ties)).report["votes"] == 60


def test_measures_get_no_advice_to_read_them_as_scores():
    message = refusal(survey(lambda chance: [round(chance.gauss(at * 20, 5), 1) for at in range(5)])).message
    assert message.startswith("No ranking was found")
    assert "`cells=" not in message


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        ("A,B,C\n" + "1,2,3\n3,1,2\n" * 9 + "3,1,1\n1,3,1\n1,1,3\n", "ties pile up at 1"),
        ("A,B,C\n" + "1,2,3\n3,1,2\n" * 9 + "3,,\n,3,2\n2,,3\n", "have the highest number, and no 1"),
        ("Order (1 = worst) [A],Order (1 = worst) [B]\n1,2\n", "the question says '1 = worst'"),
    ],
)
def test_signs_that_the_highest_number_wins_are_asked_about(content, doubt):
    assert doubt in refusal(content).message


def test_a_small_number_beside_a_ranking_is_not_an_item():
    result = read(survey(lambda chance: [*chance.sample(range(1, 5), 4), chance.randint(1, 3)]))
    assert (result.names, result.report["unread_columns"]) == (["A", "B", "C", "D"], ["E"])


def test_html_is_taken_out_of_names_unless_it_is_the_name():
    content = "<a href=x>Ann</a>,<b>Bo &amp; Cy</b>,<br>\n1,2,3\n"
    assert read(content).names == ["Ann", "Bo & Cy", "<br>"]


def test_a_header_longer_than_every_row_is_asked_about():
    content = "Lee,Ann,Bo\n1,2\n2,1\n"
    assert "no row has more than 2" in refusal(content).message
    assert read(content, format="item-columns").votes == ["Lee>Ann", "Ann>Lee"]


def test_no_rank_is_no_answer_and_an_unknown_filler_is_asked_about():
    content = "Rank 1,Rank 2,Rank 3\nOak,Elm,Fir\nElm,{0},{0}\nFir,{0},{0}\nFir,Oak,{0}\n"
    assert read(content.format("No Rank")).names == ["Oak", "Elm", "Fir"]
    assert "`no_answer=Tyhjä`" in refusal(content.format("Tyhjä")).message
    assert "Tyhjä" in read(content.format("Tyhjä"), no_answer="-").names


def test_a_separator_in_a_name_is_no_tie():
    assert read('1st,2nd\n"Lee, Ann",A|B\nA|B,"Lee, Ann"\n').names == ["Lee, Ann", "A|B"]


def test_numbered_columns_are_places_if_structure_or_a_word_says_so():
    assert read("Valinta 2,Valinta 1,Valinta 3\nA,B,C\nC,A,B\n").votes == ["B>A>C", "A>C>B"]
    assert "`columns=1=winner,2=loser`" in refusal("Type 1,Type 2\nGrass,Fire\nFire,Ice\nIce,Grass\n").message


def test_the_options_of_a_quiz_are_not_places():
    rows = "".join(f"q{at},a{at},b{at},c{at}\n" for at in range(10))
    assert refusal(f"Question,Choice 1,Choice 2,Choice 3\n{rows}").code == "unknown_layout"


def test_qualtrics_trials_are_skipped_when_exported_as_numbers():
    content = "StartDate,Status,Q_1,Q_2\nStart Date,Response Type,Q - A,Q - B\nx,1,1,2\nx,8,1,2\nx,0,2,1\n"
    assert read(content).votes == ["B>A"]


@pytest.mark.parametrize(
    "content",
    [
        "weight,ranking\n1.5,\"({'B'}, {'A', 'C'})\"\n2,\"(frozenset({'A'}), frozenset())\"\n",
        'weight;ranking\n1,5;"[""B"", [""A"", ""C""]]"\n2;"[""A""]"\n',
        "VoteKit RankProfile\nCandidates\n(A:0),(B:1),(C:2)\n=,=\nRanking_1,Ranking_2,&,Weight,&\n"
        "{'1'},\"{'0', '2'}\",&,1.5,&\n{'0'},,&,2.0,&\n",
    ],
)
def test_rankings_as_python_writes_them_keep_ties_and_decimal_weights(content):
    assert read(content).votes == ["1.5:B>A=C", "2:A"]


@pytest.mark.parametrize("weight", ['"1,234"', "1.234", "-1"])
def test_a_weight_that_could_be_misread_is_refused(weight):
    assert refusal(f"A,B,count\n1,2,40\n2,1,{weight}\n").code == "invalid_weight"


def test_one_comment_with_an_arrow_is_no_ranking():
    assert refusal("kto,a,b,uwagi\nann,Elm,Oak,x > y = z\nbo,Elm,Fir,\n").code == "unknown_layout"


def test_marks_belong_to_the_contest_above_them():
    content = (
        ",Mayor,Mayor,Mayor,Mayor,Clerk,Clerk,Clerk,Clerk\n,A(1),B(1),A(2),B(2),X(1),Y(1),X(2),Y(2)\n"
        "CvrNumber,RED,,RED,,,,,\n1,1,0,0,1,0,1,1,0\n"
    )
    assert refusal(content).code == "ambiguous_question"
    assert read(content, question="clerk").votes == ["Y>X"]


def qualtrics(headings, *rows):
    codes = [f"Q1_{number}" for number in range(1, len(headings) + 1)]
    lines = [["ResponseId", *codes], ["Response ID", *headings], *(["R", *row.split(",")] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


def test_codes_for_most_and_least_are_not_taken_for_ranks():
    headings = [f"Which do you like most and least? - {name}" for name in "ABC"]
    content = qualtrics(headings, "2,,1", "1,2,")
    assert "does not say which is which" in refusal(content).message
    assert read(content, cells="scores").votes == ["A>B>C", "B>C>A"]


def test_a_qualtrics_export_tag_is_no_part_of_a_name():
    assert read(qualtrics(["Mayor_1 - Ann - Green", "Mayor_2 - Bo"], "2,1")).votes == ["Bo>Ann - Green"]


def test_ratings_under_numbered_statements_are_not_places():
    headings = ",".join(f"Rate the choice of food - statement {number}" for number in (1, 2, 3))
    refusal(f"{headings}\n10,11,12\n10,12,13\n13,10,12\n13,12,13\n")


@pytest.mark.parametrize("word", ["Voeux", "hope_", "Wish "])
def test_wishes_are_places(word):
    assert read(f"Nom,{word}1,{word}2\nann,Oak,Elm\nbo,Fir,Oak\n").votes == ["Oak>Elm", "Fir>Oak"]


@pytest.mark.parametrize(
    "title", ["Rank from least to most liked", "Rank (3 = best)", "Give each some points"]
)
def test_wording_that_says_high_wins_is_asked_about(title):
    content = ",".join(f"{title} [{name}]" for name in "ABC") + "\n1,2,3\n2,1,3\n1,3,2\n"
    assert "the question says" in refusal(content).message
    assert read(content, cells="scores").votes[0] == "C>B>A"


@pytest.mark.parametrize(
    "title", ["Rank from most to least liked", "Rank your 3 favourite", "Pick the 3 best"]
)
def test_wording_that_only_counts_or_runs_downwards_is_not(title):
    content = ",".join(f"{title} [{name}]" for name in "ABC") + "\n1,2,3\n2,1,3\n1,3,2\n"
    assert read(content).votes[0] == "A>B>C"


def test_a_cell_may_rank_from_the_worst_up():
    content = "ID,Order these from worst to best\n1,A > B = D > C\n2,B > A\n3,A > C > B\n"
    assert "The question says 'worst to best'" in refusal(content).message
    assert read(content, cells="scores").votes == ["C>B=D>A", "A>B", "B>C>A"]
    assert read(content, cells="ranks").votes[1] == "B>A"


def test_none_in_another_language_is_asked_about():
    content = "第1希望,第2希望\n松,竹\n竹,なし\n梅,松\n"
    assert "`no_answer=なし`" in refusal(content).message


def test_a_few_small_numbers_from_all_over_a_table_are_no_ranks():
    content = "seq,drug,dose,site,visit\n" + "1,X,1,arm,1\n2,Y,1,arm,2\n" * 2
    assert refusal(content).code == "unknown_layout"
