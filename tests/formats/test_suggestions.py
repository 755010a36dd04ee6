"""Readings are compared whatever the order of the finders, and a refusal suggests only what works."""

import io
import json
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hammerrank
from hammerrank.cli.rank import main
from hammerrank.errors import InvalidInput
from hammerrank.formats.options import ReadOptions
from hammerrank.formats.tables import recognition
from hammerrank.formats.topic import read_topic
from tests.formats.reading import read, refusal

TREES = ["Oak", "Elm", "Fir", "Yew"]
GAMES = [(one, other) for at, one in enumerate(TREES) for other in TREES[at + 1 :]] * 2
"""The first of each pair wins."""
SEATED = [(*pair, True) if at % 2 else (*pair[::-1], False) for at, pair in enumerate(GAMES)]
"""Both sides, and whether the first won."""
WINS = [f"{winner}>{loser}" for winner, loser in GAMES]
ORDERS = [[1, 2, 3], [1, 3, 2], [2, 1, 3], [1, 2, 3]] * 3


def table(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def cast_vote_record():
    marks = [
        f"Choice_{number}_1:Trees:{place}:Number of Winners 1:{name}:NON"
        for number, name in enumerate(TREES[:2], 1)
        for place in (1, 2)
    ]
    rows = [
        [f"B-{row // 12}", row % 12 + 1, row * 5 % 12 + 1, *([1, 0, 0, 1] if row % 3 else [0, 1, 1, 0])]
        for row in range(24)
    ]
    return table(["BoxID", "BoxPosition", "PrecinctID", *marks], *rows)


def ticked_boxes():
    taps = [["water", "food"], ["food", "water"], ["roof", "water", "food"], ["food", "roof"]] * 5
    needs = ["water", "food", "roof"]
    rows = [[at, " ".join(row), *(int(need in row) for need in needs)] for at, row in enumerate(taps)]
    return table(["_id", "Your priorities", *(f"Your priorities/{need}" for need in needs)], *rows)


def wiki_survey():
    ids = {name: 7_000 + at for at, name in enumerate(TREES)}
    votes = [(*pair, "TRUE") for pair in GAMES] + [("Yew", "Oak", "FALSE")] * 9
    rows = [[ids[a], a, ids[b], b, *sorted([ids[a], ids[b]]), valid] for a, b, valid in votes]
    headings = ["Winner ID", "Winner Text", "Loser ID", "Loser Text", "Left Choice ID", "Right Choice ID"]
    return table([*headings, "Valid"], *rows)


def survey_with_two_others():
    remarks = [("A gate", ""), ("", "A sieve"), ("A bench", "A rake"), *[("", "")] * 9]
    return table(
        ["Respondent ID", "The garden", "", "Tools", "", "Rank these trees", "", ""],
        ["", "Soil", "Other", "Spade", "Other", *TREES[:3]],
        *([900 + at, 2 + at % 2, a, "", b, *ORDERS[at]] for at, (a, b) in enumerate(remarks)),
    )


def judged_by_a_model():
    rows = [{"generator_1": "base", "generator_2": "new", "preference": n} for n in [1, 1, 2, 1, 0, 1]]
    return json.dumps(rows)


def three_judges():
    verdicts = [0] + [1 if won else 2 for *_, won in SEATED[1:]]
    return table(
        ["pair", "annotator1", "annotator2", "annotator3"],
        *([f"{a}_{b}", *[verdict] * 3] for (a, b, _), verdict in zip(SEATED, verdicts, strict=True)),
    )


def with_legend(legend):
    return table([f"Bäume ({legend}) [{name}]" for name in TREES[:3]], *ORDERS)


SIGNED = table(
    *([f"2027-01-02 10:{at:02}:00", a, b, -1 if won else 1] for at, (a, b, won) in enumerate(SEATED))
)
AT_ONCE = {
    "cast-vote record": (cast_vote_record(), 24, "Elm>Oak"),
    "chosen and not": (
        table(["judge", "script_chosen", "script_not_chosen"], *([1, *g] for g in GAMES)),
        12,
        "Oak>Elm",
    ),
    "numbered rivals": (table(["mon1", "mon2", "winner"], [7, 8, 8], [8, 9, 8], [9, 7, 7]), 3, "8>7"),
    "two others": (survey_with_two_others(), 12, "Oak>Elm>Fir"),
    "legend with 1 best": (with_legend("1 = am besten, 3 = am schlechtesten"), 12, "Oak>Elm>Fir"),
}
ASKED = {
    "ids and invalid rows": (wiki_survey(), 12, "Oak"),
    "a model's preference": (judged_by_a_model(), 6, "base"),
    "three judges": (three_judges(), 36, "Oak"),
    "signed outcome": (SIGNED, 12, "Oak"),
    "unknown words": (
        table(["x", "y", "kuka"], *([a, b, "eka" if won else "toka"] for a, b, won in SEATED)),
        12,
        "Oak",
    ),
    "two columns of ids": (
        table(["from", "to"], *([a, b] for a in range(8) for b in range(a + 1, 8))),
        28,
        "0",
    ),
    "keyed by voter": (
        json.dumps(
            {f"v{at}": {"Oak": at * at % 11, "Elm": -(at % 2), "Fir": at % 3 - 1} for at in range(1, 6)}
        ),
        5,
        "Oak",
    ),
    "spaces": ("3 1 2 4\n3 2 1 4\n1 3 4 2\n3 4 1 2\n2 3 1 4\n", 5, "3"),
    "legend with 3 best": (with_legend("3 = am besten"), 12, "Fir"),
    "a label to quote": (
        table(["a", "b", "winner"], *([*g, g[0]] for g in GAMES), ["Oak", "Elm", "it's $(even) `so`"]),
        13,
        "Oak",
    ),
}


def commands_in(message, program):
    return [shlex.split(line) for line in message.splitlines() if line.startswith(f"    {program} ")]


@pytest.mark.parametrize(("content", "votes", "first"), AT_ONCE.values(), ids=AT_ONCE)
def test_a_table_is_read_at_once(content, votes, first):
    found = read(content).votes
    assert (len(found), found[0]) == (votes, first)


@pytest.mark.parametrize(("content", "votes", "winner"), ASKED.values(), ids=ASKED)
def test_every_command_works_as_pasted_and_the_first_is_right(tmp_path, capsys, content, votes, winner):
    path = tmp_path / "Ann's votes"
    path.write_text(content, "utf-8")
    assert main([str(path), "--json"]) == 1
    message = capsys.readouterr().err
    reports = []
    for command in commands_in(message, "rank"):
        assert main(command[1:]) == 0
        reports.append(json.loads(capsys.readouterr().out))
    assert 1 <= len(reports) <= 4
    assert (reports[0]["votes"], reports[0]["ranking"][0]["item"]) == (votes, winner)
    assert f"'{winner}' comes first." in message.split("\n\n")[1]


def test_an_import_suggests_its_own_command(tmp_path):
    (tmp_path / "games.csv").write_text(SIGNED)

    def run(*words):
        program = [sys.executable, "-c", "import sys, hammerrank.cli.main as m; sys.exit(m.main())"]
        return subprocess.run([*program, *words], cwd=tmp_path, capture_output=True, text=True, check=False)

    [command, _] = commands_in(run("import", "trees", "games.csv").stderr, "hammerrank")
    assert "Stored in the new question trees" in run(*command[1:]).stdout


def test_the_error_of_the_library_carries_keywords():
    with pytest.raises(InvalidInput) as caught:
        hammerrank.read_votes(io.BytesIO(SIGNED.encode()))
    assert "header=0, columns='2-3=side,4=winner', outcomes='-1=first,1=second'" in str(caught.value)
    votes = hammerrank.read_votes(io.BytesIO(SIGNED.encode()), **caught.value.suggestions[0].options)
    assert "4 items, 12 votes" in repr(votes)


def test_a_topic_gets_suggestions():
    with pytest.raises(InvalidInput) as caught:
        read_topic(io.BytesIO(wiki_survey().encode()))
    [topic] = read_topic(
        io.BytesIO(wiki_survey().encode()), ReadOptions(**caught.value.suggestions[0].options)
    )
    assert topic.rows == 12


def test_a_way_that_fails_is_not_suggested():
    error = refusal(SIGNED + "2027-01-02 11:00:00,Oak,,1\n")
    assert not error.suggestions
    assert "Line 13" in error.message
    assert "`" not in error.message


def test_a_fault_past_the_first_batch_gets_suggestions_that_pass_it():
    error = refusal("a,b,winner\n" + "Oak,Elm,a\n" * 80_000 + "Oak,Elm,even\nElm,Oak,b\n")
    assert {"outcomes": "even=tie"} in [one.options for one in error.suggestions]


def test_labels_that_were_given_stay_in_a_suggestion():
    error = refusal("a,b,winner\nOak,Elm,a\nOak,Elm,b\nOak,Elm,odd\nOak,Elm,even\n", outcomes="odd=tie")
    assert error.suggestions[0].options == {"outcomes": "odd=tie,even=tie"}


def test_a_lone_mark_in_each_row_may_be_a_first_choice():
    content = "Oak,Elm,Fir\n1,,\n,1,\n1,,\n,,1\n"
    assert read(content, **refusal(content).suggestions[0].options).votes == ["Oak", "Elm", "Oak", "Fir"]


def test_one_suggestion_settles_a_layout_and_its_dates():
    content = table(
        ["date", "x", "y", "kuka"], *(["03/04/2027", a, b, 1 if won else 2] for a, b, won in SEATED)
    )
    stated = refusal(content, times="auto").suggestions[0].options
    assert stated["times"] == "day-first"
    assert read(content, **stated).votes == WINS


def test_a_label_that_would_steer_a_terminal_is_in_no_command():
    error = refusal("a,b,winner\nOak,Elm,a\nOak,Elm,b\nOak,Elm,\x1b[2J\n")
    assert (error.code, error.suggestions) == ("unknown_outcome", ())


def test_ticked_boxes_are_not_ranked():
    error = refusal(ticked_boxes())
    assert (error.code, error.suggestions) == ("unknown_layout", ())


@pytest.mark.parametrize(("heading", "good", "bad"), [("Rejected", 0, 1), ("Status", "Approved", "Rejected")])
def test_rows_that_are_marked_count_only_if_the_caller_says_so(heading, good, bad):
    content = table(["winner", "loser", heading], *([*game, good] for game in GAMES), ["Yew", "Oak", bad])
    assert refusal(content).code == "ambiguous_rows"
    assert read(content, columns="3=valid").votes == WINS
    assert read(content, columns="3=ignored").votes == [*WINS, "Yew>Oak"]


NEW_LAYOUT = """
from hammerrank.formats.tables.layout import ONE, Finder, Layout, Shape
from hammerrank.formats.collector import Row

def find(table):
    if [column.heading for column in table.columns] == ["mine"]:
        yield table.propose(best=table.columns)

def read(body):
    find, [column] = body.collector.items.find, body.reading.having("best")
    for chunk in body.chunks():
        yield from body.collector.parse(zip(chunk.lines, chunk.cells(column)), lambda cell: Row([find(cell)]))

LAYOUT = Layout([Shape("{best} is a favourite", best=ONE)], [Finder(find)], read)
"""


def test_a_new_layout_is_one_file(tmp_path):
    package = shutil.copytree(Path(hammerrank.__file__).parent, tmp_path / "hammerrank")
    (package / "formats/tables/layouts/one_favourite.py").write_text(NEW_LAYOUT)
    (tmp_path / "votes.csv").write_text("mine\nOak\nElm\nOak\n")
    program = "import sys; from hammerrank.cli.rank import main; sys.exit(main())"
    for stated in ([], ["--format", "one-favourite"], ["--columns", "1=best"]):
        command = [sys.executable, "-c", program, "votes.csv", "--unranked", "last", *stated]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert done.stderr.startswith("Read one-favourite (utf-8): 2 items, 3 votes.")


def answer(content):
    try:
        return read(content).votes
    except InvalidInput as error:
        return error.message, error.suggestions


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_finders_makes_no_difference(monkeypatch, seed):
    files = [path.read_bytes() for path in sorted(Path(__file__).with_name("cases").glob("*.csv"))]
    files += [case[0] for case in (AT_ONCE | ASKED).values()] + ["x,P,Q,R\nA,1,2,3\nB,2,3,1\nC,3,1,2\n"]
    expected, in_order, generator = list(map(answer, files)), recognition.finders, random.Random(seed)

    def shuffled(options):
        entries = list(in_order(options).items())
        return dict(generator.sample(entries, len(entries)))

    monkeypatch.setattr(recognition, "finders", shuffled)
    assert list(map(answer, files)) == expected
