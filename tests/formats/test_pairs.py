"""Games, pair counts and matrices."""

import io

import pytest

import hammerrank
from hammerrank.errors import InvalidInput
from tests.formats.reading import read, refusal


@pytest.mark.parametrize(
    "content",
    [
        "home,away,home_goals,away_goals\nAx,By,2,0\nAx,Cz,1,3\nBy,Cz,1,1\n",
        "away_score,home_team,home_score,away_team\n0,Ax,2,By\n3,Ax,1,Cz\n1,By,1,Cz\n",
        "HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG\nAx,By,2,0,0,1\nAx,Cz,1,3,1,0\nBy,Cz,1,1,1,0\n",
        "HomeTeam,AwayTeam,FTR\nAx,By,H\nAx,Cz,A\nBy,Cz,D\n",
        "team1,team2,proj_score1,proj_score2,score1,score2\nAx,By,1,2,2,0\nAx,Cz,2,1,1,3\nBy,Cz,2,1,1,1\n",
        "Visitor,PTS,Home,PTS\nAx,99,By,90\nAx,80,Cz,101\nBy,70,Cz,70\n",
        "Team 1,FT,Team 2\nAx,2-0,By\nAx,1–3,Cz\nBy,1-1,Cz\n",
        "White,Black,Result\nAx,By,1-0\nAx,Cz,0-1\nBy,Cz,1/2-1/2\n",
        "team,opponent,result\nAx,By,W\nAx,Cz,L\nBy,Cz,T\n",
        "team1,team2,toss_winner,winner\nAx,By,By,Ax\nAx,Cz,Ax,Cz\nBy,Cz,By,draw\n",
        "local,visitante,ganador\nAx,By,Ax\nAx,Cz,Cz\nBy,Cz,empate\n",
        "left,right,loser\nAx,By,By\nAx,Cz,Ax\nBy,Cz,tie\n",
    ],
)
def test_games_are_battles(content):
    assert read(content).votes == ["Ax>By", "Cz>Ax", "By=Cz"]


def test_games_not_yet_played_are_skipped_with_a_note():
    result = read("home,away,home_score,away_score\nA,B,2,0\nA,C,NA,NA\nB,C,,\n")
    assert (result.votes, result.notes) == (["A>B"], "Skipped 2 rows with no result.")
    assert refusal("home,away,home_score,away_score\nA,B,2,0\nA,C,1,\n").message.startswith(
        "Line 3: Only one"
    )


def test_the_lower_score_wins_when_asked():
    assert read("a,b,a_score,b_score\nX,Y,68,71\n", cells="ranks").votes == ["X>Y"]


def test_of_several_winner_columns_the_names_are_read():
    content = (
        "winner_id,winner_entry,winner_name,loser_id,loser_entry,loser_name\n7,,Ann,9,Q,Bo\n9,Q,Bo,8,,Cy\n"
    )
    assert read(content).votes == ["Ann>Bo", "Bo>Cy"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("koti,vieras,voittaja\nA,B,A\nB,C,C\nC,A,A\n", "1-2=side,3=winner"),
        ("Black,White,Result\nB,A,1-0\nC,B,0-1\nA,C,0-1\n", "2=side,1=side,3=winner"),
        ("home,away,home_x,away_x\nA,B,2,1\nB,C,0,4\nC,A,1,2\n", "1-2=side,3-4=score"),
    ],
)
def test_a_winner_that_no_heading_confirms_is_asked_about(content, columns):
    assert f"`columns={columns}`" in refusal(content).message
    assert read(content, columns=columns).votes == ["A>B", "C>B", "A>C"]


@pytest.mark.parametrize(
    "content",
    [
        "a,b,a_wins,b_wins\nX,Y,7,3\nY,Z,5,0\n",
        "b_wins,b,a,a_wins\n3,Y,X,7\n0,Z,Y,5\n",
        "player,opponent,wins,losses\nX,Y,7,3\nY,Z,5,0\nY,X,3,7\nZ,Y,0,5\n",
        "item1,item2,wins\nX,Y,7\nY,X,3\nY,Z,5\n",
        ",X,Y,Z\nX,-,7,\nY,3,-,5\nZ,0,0,-\n",
        "team,Z,Y,X,Total\nX,0,7,0,7\nY,5,0,3,8\nZ,0,0,0,0\nTotal,5,7,3,15\n",
    ],
)
def test_pair_counts_are_weighted_votes(content):
    assert sorted(read(content).votes) == ["3:Y>X", "5:Y>Z", "7:X>Y"]


def test_ties_are_counted_once():
    assert read("a,b,a_wins,b_wins,ties\nX,Y,2,0,4\n").votes == ["2:X>Y", "4:X=Y"]
    assert read("team,opponent,wins,losses,draws\nX,Y,2,0,4\nY,X,0,2,4\n").votes == ["2:X>Y", "4:X=Y"]


@pytest.mark.parametrize(
    "content",
    [
        ",X,Y\nX,0.5,0.7\nY,0.3,0.5\n",
        ",X,Y\nX,,70%\nY,30%,\n",
        "a,b,win_rate\nX,Y,0.7\n",
        "a,b,a_win_pct,b_win_pct\nX,Y,70,30\n",
    ],
)
def test_shares_rank_but_give_no_intervals(content):
    assert read(content).votes == ["0.7:X>Y", "0.3:Y>X"]
    with pytest.raises(InvalidInput, match="no intervals"):
        hammerrank.rank(io.BytesIO(content.encode()), confidence=True)


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ("X,0,5,9\nY,5,0,2\nZ,9,2,0", "both sides of the diagonal"),
        ("X,0,5,9\nY,-5,0,2\nZ,-9,-2,0", "negative numbers"),
        ("X,50,5,9\nY,1,61,2\nZ,3,4,48", "If each cell says how often"),
        ("X,,1,2\nY,2,,1\nZ,1,2,", "If each cell says how often"),
    ],
    ids=["distances", "margins", "confusions", "ranks of peers"],
)
def test_not_every_square_table_holds_wins(rows, doubt):
    assert doubt in refusal(f",X,Y,Z\n{rows}\n").message


def test_a_result_of_one_or_zero_needs_a_heading_or_a_caller_to_say_whose():
    rows = "X,Y,1\nY,Z,0\nX,Z,0.5\n"
    assert read(f"home,away,home_win\n{rows}").votes == ["X>Y", "Z>Y", "X=Z"]
    assert read(f"home,away,away_win\n{rows}").votes == ["Y>X", "Y>Z", "X=Z"]
    assert "`columns=1-2=side,3=won`" in refusal(f"player1,player2,result\n{rows}").message


def test_a_count_beside_a_winner_and_a_loser_is_the_weight():
    assert read("winner,loser,wins\nA,B,3\nB,A,1\n").votes == ["3:A>B", "B>A"]


@pytest.mark.parametrize(
    "columns",
    [
        "home_rating,away_rating,x,y",
        "home_avg_points,away_avg_points,x,y",
        "home_wins,away_wins,home_score,away_score",
    ],
)
def test_a_sides_record_is_not_taken_for_the_result(columns):
    refusal(f"home,away,{columns}\nX,Y,15,14,0,1\nY,Z,14,17,3,2\n")


@pytest.mark.parametrize("blank", ["", "-", "NA"])
def test_a_game_with_no_winner_and_level_scores_is_a_draw(blank):
    rows = ["A,B,A,2,0", "B,C,?,1,1", "C,A,?,0,0", "A,C,C,1,1", "B,A,?,,", "C,B,?,90,12"]
    result = read("\n".join(["home,away,winner,home_score,away_score", *rows]).replace("?", blank))
    assert result.votes == ["A>B", "B=C", "A=C", "C>A"]
    assert "Skipped 2 rows with no result" in result.notes


def test_games_with_no_winner_that_are_all_nil_nil_were_not_played():
    assert read("home,away,winner,home_score,away_score\nA,B,A,2,0\nB,C,,0,0\n").votes == ["A>B"]


@pytest.mark.parametrize(
    ("content", "votes"),
    [
        ("Method 1,Method 2,Result\n5,8,2\n2,7,2\n8,1,1\n", ["8>5", "7>2", "8>1"]),
        ("model_a,model_b,winner\nC,A,B\nB,C,B\n", ["A>C", "C>B"]),
        ("model_a,model_b,winner\nC,A,A\nB,C,B\n", ["A>C", "B>C"]),
        ("observer,condition_A,condition_B,is_A_selected\nann,X,Y,1\nann,Y,Z,0\n", ["X>Y", "Z>Y"]),
    ],
)
def test_a_winner_column_means_sides_or_names_in_every_row_alike(content, votes):
    assert read(content).votes == votes


def test_columns_of_indicators_are_not_sides():
    content = "Set,Choice,Item1,Item2,Item3,Item4\n" + "1,1,1,0,0,0\n1,0,0,0,1,0\n1,0,0,0,0,-1\n" * 3
    assert "side" not in refusal(content).message


def test_scores_under_any_heading_show_which_games_without_a_winner_are_draws():
    head = "home,away,winner,home_cards,away_cards,home_maalit,away_maalit\n"
    rows = "A,B,A,1,1,2,0\nB,C,-,0,3,1,1\nC,A,A,4,0,0,1\nA,C,-,2,2,,\n"
    assert read(head + rows).votes == ["A>B", "B=C", "A>C"]


def test_names_are_preferred_to_ids_and_a_result_may_use_part_of_a_heading():
    head = "home_team_id,home_team_name,away_team_id,away_team_name,score,away_team_score,result\n"
    rows = "T1,A,T2,B,4–1,1,home team win\nT2,B,T3,C,0–2,2,away team win\nT3,C,T1,A,1–1,1,draw\n"
    assert read(head + rows).votes == ["A>B", "C>B", "A=C"]


def test_two_players_are_not_offered_as_places():
    content = "pelaaja1,pelaaja2,erä1,erä2\nA,B,4:1,4:0\nB,C,1:4,4:1\nC,A,4:0,1:4\nA,B,4:1,4:0\n"
    assert "=place" not in refusal(content).message


def test_one_column_of_results_beside_two_rivals_is_offered():
    content = "koti,vieras,tulos\nA,B,2-1\nB,C,0-3\nC,A,1-1\n"
    assert "`columns=1-2=side,3=winner`" in refusal(content).message
    assert read(content, columns="1-2=side,3=winner").votes == ["A>B", "C>B", "A=C"]


def test_two_of_four_players_are_not_the_sides():
    rows = "A,B,C,D,10,4\nB,C,D,A,7,10\nC,A,B,D,10,8\nD,B,A,C,2,10\n"
    assert "=side" not in refusal("player1,player2,player3,player4,score1,score2\n" + rows).message


def test_a_game_that_has_a_row_for_each_team_counts_once():
    rows = "A,B,win\nA,B,win\nA,C,draw\nA,Z,lose\nB,A,lose\nB,A,lose\nB,C,win\nC,A,draw\nC,B,lose\n"
    result = read("team,opponent,result\n" + rows)
    assert result.votes == ["A>B", "A>B", "A=C", "Z>A", "B>C"]
    assert "Skipped 4 rows that gave a game again" in result.notes


def test_return_games_are_not_taken_for_the_same_game():
    rows = "A,B,W\nB,A,L\nA,C,W\nC,A,W\nB,C,L\nC,B,W\n"
    assert len(read("team,opponent,result\n" + rows).votes) == 6


def test_a_winner_of_something_is_asked_about():
    content = "model_a,model_b,human_winner\nA,B,a\nB,C,b\nC,A,a\n".replace("A", "X").replace("B", "Y")
    assert "If 'human_winner' names the winner" in refusal(content).message


def test_counted_routes_are_read_as_wins_only_if_the_caller_says_so():
    error = refusal("origin,destination,count\nA,B,5\nB,A,9\nB,C,2\nC,A,7\n")
    stated = [suggestion.options["columns"] for suggestion in error.suggestions]
    assert stated == ["1=winner,2=loser,3=weight", "2=winner,1=loser,3=weight"]


def test_a_row_of_answers_is_not_taken_for_a_header():
    rows = ["Busy,Free,Preferred", "Free,Busy,Free", "Preferred,Free,Preferred", "Busy,Preferred,Busy"]
    content = "\n".join(["name,Mon,Tue,Wed", *(f"P{at},{row}" for at, row in enumerate(rows * 2))])
    assert refusal(content).code == "unknown_layout"


def test_partners_are_not_the_sides():
    head = "team1_player1,team1_player2,team2_player1,team2_player2,team1_score,team2_score\n"
    assert (
        "add `columns"
        not in refusal(head + "A,B,C,D,10,4\nB,C,D,A,7,10\nC,A,B,D,10,8\nD,B,A,C,2,10\n").message
    )


def test_under_winner_or_tie_equal_scores_tie():
    rows = "A,B,20,17\nB,C,10,10\nC,A,30,3\n"
    assert read("Winner/tie,Loser/tie,PtsW,PtsL\n" + rows).votes == ["A>B", "B=C", "C>A"]
    assert read("Winner,Loser,PtsW,PtsL\n" + rows).votes == ["A>B", "B>C", "C>A"]


def test_wins_that_a_spreadsheet_took_for_fractions_are_not_ranked_as_such():
    rows = "X;Y;1.234E+00;900\nY;Z;2.000E+00;870\nX;Z;1.100E+00;650\n"
    assert "Write it as 1100 or as 1.1000" in refusal("a;b;a_wins;b_wins\n" + rows).message
    assert read("a;b;a_wins;b_wins\nX;Y;1.234;9.00E+02\n").votes == ["1234:X>Y", "900:Y>X"]
    assert read("a;b;a_wins;b_wins\nX;Y;1.234E+03;900\n").votes == ["1234:X>Y", "900:Y>X"]
