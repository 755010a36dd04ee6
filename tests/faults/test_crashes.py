"""A write is whole or absent whatever fails, and the checks that say so can themselves fail."""

import pytest

from tests.faults.faulty import FaultyServer
from tests.faults.journal import Journal
from tests.faults.kills import kill_rounds
from tests.faults.writes import WRITES, fail_each_step
from tests.support.databases import on_sqlite
from tests.support.exhaustive import EXHAUSTIVE
from tests.support.question import Question, ok

# The soak run fails every step of every write on both databases. Here, those on another's path are left out.
LEFT_OUT = ("vote", "restoring", "import that creates", "undoing a merge", "new picture")
VOTES = ["vote with a key and a write-in", "replacing vote"]


def test_no_acknowledged_vote_is_lost_to_sigkill_and_retries_count_once(faulty):
    figures = kill_rounds(faulty, rounds=2, seed=7)
    assert figures["acknowledged"] >= 40


def test_failing_any_statement_of_a_vote_leaves_the_old_state_or_the_new(faulty):
    for kind in VOTES:
        assert fail_each_step(faulty, WRITES[kind]) >= 5
    faulty.verify()


@on_sqlite
@pytest.mark.parametrize("kind", [kind for kind in WRITES if kind not in (*VOTES, *LEFT_OUT)])
def test_failing_any_commit_of_any_write_leaves_the_old_state_or_the_new(faulty, kind):
    """And a sample of the statements between the commits. The soak run fails each of them."""
    stride, fewest = (1, 5) if EXHAUSTIVE else (8, 3)
    assert fail_each_step(faulty, WRITES[kind], stride) >= fewest


def test_a_half_deleted_question_does_not_answer_for_its_successor(faulty):
    question, once = Question(faulty).create(), {"idempotency-key": "once"}
    ok(question.post("A>B", headers=once), 201)
    for step in range(1, 30):  # until the question is out of reach, but its rows are not yet removed
        with faulty.ordered("countdown", step):
            faulty.admin.delete(question.path)
        if faulty.admin.get(question.path).status_code == 404:
            break
    ok(question.create().post("A>B", headers=once), 201)
    assert question.total() == 1
    faulty.verify(question.slug)


@on_sqlite
def test_the_checks_notice_a_dropped_count_and_an_answer_before_the_commit(new_database):
    with FaultyServer(new_database()) as server:
        journal = Journal(server)
        with server.ordered("drop-count"):
            assert journal.cast_one().status == 201
        with pytest.raises(AssertionError, match="counts differ"):
            journal.check()
        with pytest.raises(AssertionError, match="1 of its pair rows differ"):
            server.verify()
        assert server.command("verify", "--repair").returncode == 0

        with (
            server.ordered("commit-late"),
            pytest.raises(AssertionError, match="acknowledged votes are lost"),
        ):
            kill_rounds(server, rounds=10, seed=7, votes_per_round=(1, 1))
        server.verify()
