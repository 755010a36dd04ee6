import re

import numpy as np
import pytest

from hammerrank.engine.counts import Counts
from hammerrank.engine.votes import Votes
from tests.formats.reading import read, refusal
from tests.support.shared import SHARED, needs_shared

pytestmark = needs_shared
DATA = SHARED / "data"


@pytest.mark.parametrize(
    ("name", "options", "layout", "items", "votes"),
    [
        ("surveys/civs-kubernetes-2019.csv", {}, "item-columns", 11, 375),
        ("surveys/gforms-acronym-votes.csv", {}, "item-columns", 10, 12),
        ("surveys/gforms-frc-captains-2020.xlsx", {}, "place-columns", 7, 29),
        ("surveys/msforms-timrcv.xlsx", {"question": "Question"}, "ranking-cells", 3, 2),
        ("surveys/qualtrics-fruits-vegetables.csv", {"question": "fruits"}, "item-columns", 6 + 6, 26),
        ("surveys/surveymonkey-star-wars.csv", {}, "item-columns", 6, 836),
        ("surveys/blt-tideman-A1.hil", {}, "blt", 10, 380),
        ("surveys/abif-burlington-2009.abif", {}, "abif", 6, 8980),
        ("surveys/starvote-eurovision-2023.csv", {"cells": "scores"}, "item-columns", 31, 6),
        ("battles/llmfao-crowd-comparisons.csv", {}, "battles", 59, 8931),
        ("preflib/old-format-debian.toc", {}, "preflib", 4, 475),
    ],
)
def test_real_files_give_their_counts_once_any_ambiguity_is_settled(name, options, layout, items, votes):
    content = (DATA / name).read_bytes()
    report = read(content, **options).report
    assert (report["layout"], report["items"], report["votes"]) == (layout, items, votes)
    for option in options:
        assert f"`{option}=" in refusal(content).message


@pytest.mark.parametrize("path", sorted(DATA.glob("preflib/*-0*")), ids=lambda path: path.name)
def test_preflib_files_give_the_counts_in_their_headers(path):
    stated = dict(re.findall(r"# NUMBER (.+): (\d+)", path.read_text("utf-8")))
    report = read(path.read_bytes()).report
    assert [report["items"], report["votes"], report["rows"]] == [
        int(stated[key]) for key in ("ALTERNATIVES", "VOTERS", "UNIQUE ORDERS")
    ]


def test_three_forms_of_one_election_give_the_same_counts():
    def wins(name):
        votes = Votes.concatenate(
            batch.votes for batch in read((DATA / "preflib" / name).read_bytes()).batches
        )
        return Counts.of(votes, 4).under("last").wins

    assert np.array_equal(wins("debian-00002-00000001.soi"), wins("debian-00002-00000001.toc"))
    assert np.array_equal(wins("debian-00002-00000001.soi"), wins("old-format-debian.toc"))


def test_a_table_of_scores_is_not_taken_for_votes():
    assert refusal((DATA / "battles/llmfao-golden.csv").read_bytes()).code == "unknown_layout"
