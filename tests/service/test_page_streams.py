"""A page as a stream of its changes."""

import json
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.question import Question, ok
from tests.support.server import ADMIN_TOKEN, Server


class Viewer:
    def __init__(self, response):
        self.response, self._events, self.page = response, filter(None, response.iter_lines()), ""

    def until(self, text):
        """The page, once it has this text."""
        deadline = time.monotonic() + 30
        while text not in self.page:
            assert time.monotonic() < deadline, self.page
            if pieces := json.loads(next(self._events).removeprefix("data: ")):
                lines = self.page.split("\n")
                self.page = "\n".join(
                    piece if isinstance(piece, str) else "\n".join(lines[slice(*piece)]) for piece in pieces
                )
        return self.page


@contextmanager
def viewing(client, address, **headers):
    with client.stream("GET", address, headers={"accept": "text/event-stream", **headers}) as response:
        assert response.status_code == 200
        yield Viewer(response)


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_the_changes_add_up_to_the_page(server, new_question, encoding):
    question, visitor = (
        new_question(items=list("ABCDE"), min_votes=0, purpose="election", results="public"),
        server.client(),
    )
    address = f"/questions/{question.slug}"
    with viewing(visitor, address, **{"accept-encoding": encoding}) as viewer:
        assert viewer.response.headers.get("content-encoding", "identity") == encoding
        for ranking in ("A>B", "E>D>C", "C>A>E"):
            viewer.until(f'data-revision="{question.cast(ranking)["revision"]}"')
        question.change(closed=True, title="Über\\n“all”")
        assert viewer.until("Über") == visitor.get(address).text


def test_the_visitors_of_a_page_share_one_drawing(server, new_question):
    question = new_question(items=list("AB"), results="admin")
    address = f"/questions/{question.slug}"
    with ExitStack() as streams:
        clients = [server.client(cookie=f"hammerrank_voter={number}") for number in range(10)]
        viewers = [streams.enter_context(viewing(one, f"{address}?fbclid={id(one)}")) for one in clients]
        for viewer in viewers:
            viewer.until("<main")
        before = server.metric("hammerrank_computations_total", view="live-page")
        question.change(title="Anew")
        for viewer in viewers:
            viewer.until("Anew")
        assert server.metric("hammerrank_computations_total", view="live-page") == before + 1


def test_a_vote_costs_a_viewer_a_small_part_of_the_page(server, new_question):
    names = [f"Item {number}" for number in range(50)]
    question = new_question(items=names)
    question.cast_all([{"ranking": names}] * 20)
    question.get("confidence")
    with viewing(server.client(), f"/questions/{question.slug}") as viewer:
        page, before = viewer.until("20 votes"), viewer.response.num_bytes_downloaded
        question.cast(names[:6])
        viewer.until("21 votes")
        assert viewer.response.num_bytes_downloaded - before < min(before / 3, len(page) / 30)


def test_a_visitor_never_gets_what_the_admin_watches_at_the_same_address(server, new_question):
    question, browser = new_question(items=list("AB"), results="admin"), server.client()
    ok(browser.post("/api/admin/session", headers={"authorization": f"Bearer {ADMIN_TOKEN}"}), 204)
    address = f"/questions/{question.slug}"
    with (
        viewing(browser, address) as admin,
        viewing(server.client(), address) as visitor,
        viewing(browser, address, **{"sec-fetch-site": "cross-site"}) as other_site,
    ):
        question.cast("A>B", weight=98_765)
        admin.until("98,765")
        question.change(title="Later")
        for viewer in (visitor, other_site):
            assert "98,765" not in viewer.until("Later")
        ok(browser.delete("/api/admin/session"), 204)
        question.change(title="Signed out")
        assert "98,765" not in admin.until("Signed out")
    refused = server.client().get(f"/admin{address}", headers={"accept": "text/event-stream"})
    assert refused.status_code == 401


def test_a_newcomer_is_not_sent_results_that_were_hidden_just_before(server, new_question):
    question = new_question(items=list("AB"))
    question.cast("A>B", weight=98_765)
    address = f"/questions/{question.slug}/embed"
    with viewing(server.client(), address) as early:
        early.until("98,765")
        question.change(results="admin")
        with viewing(server.client(), address) as late:
            assert "98,765" not in late.until("<main")


def test_a_page_follows_opening_and_a_deadline_though_nobody_writes(server, new_question):
    opens, closes = ((datetime.now(UTC) + timedelta(seconds=wait)).isoformat() for wait in (1.5, 3.5))
    question = new_question(items=list("AB"), results="after-close", opens_at=opens, closes_at=closes)
    with viewing(server.client(), f"/questions/{question.slug}") as viewer:
        viewer.until("Add your ranking")
        viewer.until("No vote was cast")


def test_a_second_server_follows_too_limits_its_streams_and_ends_them_when_it_stops(server, new_question):
    question = new_question(items=list("AB"))
    address = f"/questions/{question.slug}/embed"
    with (
        Server(server.database_url, event_seconds=0.1, max_streams=4) as other,
        viewing(other.client(), address) as one,
        viewing(other.client(), address) as two,
    ):
        one.until("<main")
        two.until("<main")
        assert other.client().get(address, headers={"accept": "text/event-stream"}).status_code == 429
        question.change(title="Anew")
        one.until("Anew")
        two.until("Anew")
        other.process.terminate()
        with pytest.raises(StopIteration):
            one.until("never")


def test_pages_that_would_not_fit_in_memory_are_not_streamed(tmp_path):
    with Server(f"sqlite:///{tmp_path}/small.db", cache_bytes=40_000) as server:
        question = Question(server).create(items=[f"Item {number}" for number in range(50)], min_votes=0)
        question.cast(question.names())
        with viewing(server.admin, f"/questions/{question.slug}") as long, pytest.raises(StopIteration):
            long.until("<main")
        with viewing(server.admin, f"/questions/{question.slug}/log") as short:
            short.until("<main")
