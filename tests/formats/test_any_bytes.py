"""Any bytes give sound votes or a clear error."""

import os
import random
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hammerrank.errors import InvalidInput
from hammerrank.formats import FORMATS, ROLES
from tests.formats.reading import read, workbook
from tests.support.exhaustive import repeats

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", repeats(200)))

SAMPLES = [
    ("plain", "A\tB\tC\nB\tA\n"),
    ("lists", 'Title\n\nA > B = C\n"B" > A\n'),
    ("commas", 'A,"B",C\nB,A\n'),
    ("tsv", '# hammerrank {"unranked": "last", "items": ["A", "B"]}\nA\tB\n'),
    ("json", '{"votes": [{"ranking": ["A", ["B", 3]], "weight": 2, "voter": "v"}]}'),
    ("json", '[{"left": "A", "right": "B", "winner": "tie", "judge": 1}, {"left": "A"}]'),
    (
        "jsonl",
        '{"hammerrank": 1, "question": {}, "items": [{"name": "A"}]}\n{"ranking": ["A"], "status": "x"}\n',
    ),
    (
        "preflib",
        "# NUMBER ALTERNATIVES: 2\n# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n3: 1,2\n1: {1,2}\n",
    ),
    ("preflib", "2\n1,A\n2,B\n4,4,2\n3,1,2\n1,{1,2}\n"),
    ("abif", '{title: "T"}\n=G:[Go]\n27: G>[C#]=R\n2: G/3, R/5\n'),
    ("blt", '3 1\n-2\n3 1 2=3 0\n1 3 0\n0\n"A" "B" "C" "T"\n'),
    ("blt", '3,1,\n4,2,1,\n"Candidate 1","A","P",\n"Candidate 2","B","Q",\n"Candidate 3","C","",\n"T",\n'),
    ("blt", '2 1\n[nick a b]\n(x) 1 a 0 b 0\n(y) 1 2 0\n0\nA "P"\n"B"\n'),
    ("cvotes", "#/Candidates: A ; B\n#/Weight Allowed: true\nt || A > B ^2 * 3\nA = C\n/EMPTY_RANKING/\n"),
    ("debian", "  Option 1-->: A\n/ Option 2->: B\nV: 21\tx\nV: 1-\ty\n"),
    ("csv", '"weight (1 is best / unranked: last)","A","B"\n2,1,2\n'),
    ("item-columns", "id,count,A,B,C\n1,2,1,2,3\n2,1,2,,1st\n"),
    ("item-columns", "RespondentID,Rank,,Age\n,A,B,Response\n1,1,2,30\n"),
    ("item-columns", "StartDate,Q_1,Q_2,Q_2_TEXT\nStart Date,Q - A,Q - B,Text\nx,1,2,Z\n"),
    ("place-columns", "id,Q [1st choice],Q [2nd choice]\n1,A,B\n2,B,skipped\n"),
    ("ranking-cells", "ID,Lunch\n1,B;A;\n2,A;B;\n"),
    ("battles", "model_a,model_b,winner,judge,weight\nA,B,model_a,j,1\nB,C,tie,k,2\n"),
    ("battles", "date,home,away,home_score,away_score\n2026-01-01,A,B,1,0\n2026-01-02,B,C,2,2\n"),
    ("pair-counts", "question,a,b,a_wins,b_wins\nq,A,B,3,1\nq,B,C,0.5,2\n"),
    ("pair-matrix", ",A,B,C\nA,,0.7,0.6\nB,0.3,,0.5\nC,0.4,0.5,\n"),
    ("item-rows", "judge,item,rank\nj,A,1\nj,B,2\nk,B,1\nk,A,2\n"),
    ("judge-columns", "item,j,k,l\nA,1,1,2\nB,2,3,1\nC,3,2,3\n"),
    ("list-columns", "n,j,k\n1,A,A\n2,B,C\n3,C,B\n"),
    ("best-worst", "i1,i2,i3,best,worst\nA,B,C,A,C\nB,C,D,D,B\n"),
    ("bubbles", "A(1),B(1),A(2),B(2)\n1,0,0,1\n0,1,0,0\n"),
    ("ranking-cells", "ranking,weight\n\"({'A'}, {'B', 'C'})\",1.5\n\"['B', 'A']\",2\n"),
    ("votekit", "VoteKit RankProfile\n(A:0),(B:1)\nRanking_1,Ranking_2,&,Weight\n{'0'},{'1'},&,1.5\n"),
    ("lists", "A > B * 3\nB > A\n"),
    ("xlsx", workbook(Votes=[["A", "B"], [1, 2]])),
]
PIECES = [
    *(bytes([byte]) for byte in b'\0\t\n\r "#,-./0129:;=>[]{}|\\\x1a\x1b\x85\xff'),
    *(
        piece.encode()
        for piece in ["9" * 30, "9" * 5000, "²", "٣", "1e99", "NaN", "null", "\ufeff", "\\ud800"]
    ),
]


def check(content, **options):
    try:
        result = read(content, **options)
    except InvalidInput as error:
        message = error.message
    else:
        message = result.notes
        assert len(set(result.names)) == len(result.names)
        assert result.report["rows"] == len(result.ballots)
        for weight, places in result.ballots:
            names = [name for place in places for name in place]
            assert weight > 0
            assert len(set(names)) == len(names) > 0
    assert message.isprintable()


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start, other = chance.randrange(len(content) + 1), chance.randrange(len(content) + 1)
        filling = chance.choice(
            [b"", chance.choice(PIECES), chance.choice(PIECES), content[other : other + 12]]
        )
        content[start : start + chance.choice([0, 0, 1, 1, 3, 12, 999])] = filling
    return bytes(content)


@pytest.mark.parametrize(("format", "sample"), SAMPLES, ids=[format for format, _ in SAMPLES])
def test_a_damaged_file_gives_votes_or_a_clear_error(format, sample):
    chance = random.Random(format)
    content = sample.encode() if isinstance(sample, str) else sample
    role = partial(chance.choice, list(ROLES))
    for _ in range(ROUNDS // (5 if format == "xlsx" else 1)):
        check(
            damaged(content, chance),
            format=chance.choice([format, format, "auto", "auto", chance.choice(FORMATS)]),
            cells=chance.choice([None, None, "ranks", "scores"]),
            question=chance.choice([None, None, None, "1"]),
            columns=chance.choice([*[None] * 9, "1=voter", f"1-2={role()},3={role()},4={role()}"]),
            header=chance.choice([*[None] * 9, 0, 2]),
        )


@settings(max_examples=repeats(400))
@given(st.binary(max_size=60) | st.lists(st.sampled_from(PIECES)).map(b"".join), st.sampled_from(FORMATS))
def test_any_bytes_give_votes_or_a_clear_error(content, format):
    check(content, format=format)
