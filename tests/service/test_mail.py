"""Invitations, reminders, lost links and results, through a real mail server."""

import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from hammerrank.service.runtime.context import Context
from hammerrank.service.sweep import RETENTION, sweep
from hammerrank.settings import Settings
from hammerrank.store.tables import metadata
from tests.support.mail import settled
from tests.support.question import Question, Topic, ok, refused
from tests.support.server import sql
from tests.support.waiting import wait_for


def addresses(count):
    return [f"{uuid.uuid4().hex[:10]}@example.org" for _ in range(count)]


def election(server, **settings):
    return Question(server).create(**{"title": "Chair", "items": list("ABC"), "voting": "invite", **settings})


def ask_to_invite(server, path, emails, **options):
    return server.admin.post(
        f"{path}/invites", json={"invites": [{"email": one} for one in emails]}, **options
    )


def invite(question, *emails, **choices):
    ok(question.admin.patch(f"{question.admin_path}/mail", json=choices))
    return ok(ask_to_invite(question.server, question.admin_path, emails), 201)["invites"]


def vote(question, token, ranking="A>B"):
    return question.post(ranking, question.server.client(voter_token=token))


def works(server, token):
    return server.admin.get("/api/voters/me", headers={"authorization": "", "voter-token": token}).is_success


def roll(question):
    return ok(question.admin.get(f"{question.admin_path}/invites"))["invites"]


def log_of(question):
    return " ".join(entry["words"] for entry in question.get("log")["entries"])


def everything_stored(server):
    with sql(server.database_url) as connection:
        return repr([connection.execute(table.select()).all() for table in metadata.sorted_tables])


def let_the_sender_pass(post, server):
    """A later mail has arrived, so an earlier one would have."""
    for address in addresses(2):
        invite(election(server), address)
        post.mail(address)


def test_an_invitation_holds_the_only_copy_of_its_link(post, mailer):
    question, (ann, bob) = election(mailer, closes_at="2090-07-01T16:00:00Z"), addresses(2)
    ok(
        mailer.admin.patch(
            f"{question.admin_path}/mail", json={"message": "Hé!", "time_zone": "Europe/Paris"}
        )
    )
    retry = {"headers": {"idempotency-key": uuid.uuid4().hex, "host": "elsewhere.example.org"}}
    first = ask_to_invite(mailer, question.admin_path, [ann, bob], **retry)
    text, token = post.mail(ann).get_content(), post.token(ann)
    for part in ("“Chair”", "Hé!", "1 July 2090 at 18:00 CEST (Europe/Paris)", f"{mailer.url}/questions/"):
        assert part in text
    again = ask_to_invite(mailer, question.admin_path, [ann, bob], **retry)
    table = ask_to_invite(mailer, question.admin_path, [ann, bob], params={"format": "csv"}, **retry)
    assert ok(again, 201) == ok(first, 201)
    report = settled(mailer, question.admin_path)
    (own,) = addresses(1)
    ok(mailer.admin.post(f"{question.admin_path}/mail/tests", json={"email": own}), 204)
    page = mailer.admin.get(f"/admin/questions/{question.slug}/invites")
    for shown in (first.text, table.text, report, roll(question), post.mail(own).get_content(), page.text):
        assert "invite_" not in str(shown)
    assert token not in everything_stored(mailer)
    assert (report["invitations"]["sent"], len(post.received[ann])) == (2, 1)
    ok(vote(question, token), 201)


def test_bad_and_repeated_addresses_are_named_and_nothing_is_sent(mailer):
    question, (ann,) = election(mailer), addresses(1)
    bad = ["bob@example", "cy@example.org, di@example.org", "=?utf-8?q?x?=@example.org", "é@example.org"]
    words = refused(
        ask_to_invite(mailer, question.admin_path, [ann, *bad, ann.upper()]), 422, "invalid_address"
    )
    assert all(one in words for one in bad)
    assert ("listed twice" in words, roll(question)) == (True, [])
    invite(question, ann)
    refused(ask_to_invite(mailer, question.admin_path, [ann.upper()]), 409, "address_taken")
    refused(mailer.admin.post(f"{question.admin_path}/invites", json={"labels": [ann]}), 409, "label_taken")


def test_users_text_adds_no_header(post, mailer):
    title = "A\u2028Bcc: x@example.org =?utf-8?q?=0D=0ABcc:_y@example.org?="
    question, (ann,) = election(mailer, title=title), addresses(1)
    invite(question, ann, message="Hi\n.\nRCPT TO:<z@example.org>\nBcc: z@example.org")
    mail = post.mail(ann)
    assert (mail["Bcc"], mail["To"], mail.get_content_type()) == (None, ann, "text/plain")
    assert "RCPT TO:<z@example.org>" in mail.get_content()


def test_a_reminder_goes_to_the_judges_who_are_behind_and_says_how_far(post, mailer):
    question, emails = election(mailer, ballot_size=2, ballots_per_judge=2), addresses(5)
    idle, behind, done, undid, excluded = emails
    invite(question, *emails)
    settled(mailer, question.admin_path)
    for one in (behind, done, undid, excluded):
        ok(vote(question, post.token(one)), 201)
    for one in (done, undid):
        last = ok(vote(question, post.token(one), "B>C"), 201)["id"]
    ok(mailer.client(voter_token=post.token(undid)).delete(f"{question.path}/votes/{last}"), 204)
    question.moderate("exclude", voter=roll(question)[-1]["voter"])
    ok(mailer.admin.post(f"{question.admin_path}/reminders"), 202)
    settled(mailer, question.admin_path)
    assert [len(post.received[one]) for one in emails] == [2, 2, 1, 2, 1]
    assert "left to do: 2." in post.mail(idle, 2).get_content()
    assert "left to do: 1." in post.mail(behind, 2).get_content()


def test_a_reminder_spares_voters_and_leaves_no_trace_of_who_they_were(post, mailer):
    question, (slow, early, during, late) = election(mailer), addresses(4)
    ids = tuple(one["id"] for one in invite(question, slow, early, during, late))
    settled(mailer, question.admin_path)
    ok(vote(question, post.token(early)), 201)
    post.held.add(slow)
    ok(mailer.admin.post(f"{question.admin_path}/reminders"), 202)
    post.mail(slow, 2)
    receipt = ok(vote(question, post.token(during)), 201)["receipt"]  # the mail server hangs meanwhile
    post.held.clear()
    settled(mailer, question.admin_path)
    assert [len(post.received[one]) for one in (slow, early, during, late)] == [2, 1, 1, 2]
    with sql(mailer.database_url) as connection:
        links = f"SELECT count(*) FROM mailed_links WHERE invite_id IN {ids} GROUP BY invite_id"
        assert connection.exec_driver_sql(links).scalars().all() == [2] * 4
        rows = f"SELECT kind, state, attempts, due_at FROM outbox WHERE invite_id IN {ids}"
        assert connection.exec_driver_sql(rows).all() == [("invitation", "sent", 1, None)] * 4
    ok(vote(question, post.token(late)), 201)
    refused(vote(question, post.token(late, 2)), 409, "invite_spent")
    ok(vote(question, receipt, "B>A"), 201)
    refused(mailer.admin.post(f"{question.admin_path}/reminders"), 429, "reminded_recently")


def test_diverting_a_link_is_logged_even_before_the_first_vote(post, mailer):
    question, (ann, bob, cy, di, other) = election(mailer), addresses(5)
    made = invite(question, ann, bob, cy, di)
    settled(mailer, question.admin_path)
    corrected, taken, revoked, _ = (f"{question.admin_path}/invites/{one['id']}" for one in made)
    refused(mailer.admin.put(f"{corrected}/email", json={"email": bob}), 409, "address_taken")
    for _ in range(2):
        ok(mailer.admin.put(f"{corrected}/email", json={"email": other}), 204)
    by_hand = ok(mailer.admin.post(f"{taken}/reissue"))["token"]
    ok(mailer.admin.delete(revoked), 204)
    assert [works(mailer, post.token(one)) for one in (ann, bob, cy, di, other)] == [0, 0, 0, 1, 1]
    assert log_of(question) == (
        "An invite was given another e-mail address. "
        "An invite was reissued, and its link shown to the organiser instead of mailed."
    )
    ok(vote(question, by_hand), 201)
    question.change(closed=True)
    counts = "Links mailed: 2. Of those, to a corrected address: 1. Links handed out by the organiser: 1."
    assert counts in log_of(question)
    for published in (question.export(), question.export("csv"), mailer.admin.get("/metrics").content):
        assert b"example.org" not in published


def test_a_temporary_refusal_is_retried_and_a_final_one_is_shown(post, mailer):
    question, (grey, gone, spam) = election(mailer), addresses(3)
    post.replies[grey], post.replies[gone] = ["451 Greylisted"], [f"550 <{gone}>: no such user"]
    post.filtered[spam] = None
    invite(question, grey, gone, spam)
    assert settled(mailer, question.admin_path)["invitations"] == {"waiting": 0, "sent": 1, "refused": 2}
    reasons = [one["mail"]["reason"] for one in roll(question)]
    assert reasons[:2] == [None, f"550 <{gone}>: no such user"]
    token = post.filtered[spam].partition("=")[2]
    assert (reasons[2][:8], token in reasons[2], works(mailer, token)) == ("554 Spam", False, False)
    ok(mailer.admin.post(f"{question.admin_path}/reminders"), 202)
    assert post.mail(gone)["Subject"] == "Vote: Chair"
    settled(mailer, question.admin_path)


def test_a_refused_sender_holds_the_mail_and_makes_no_link(post, mailer):
    question, (ann,) = election(mailer), addresses(1)
    post.replies["vote@example.org"] = ["553 <vote@example.org> is not yours"]
    (made,) = invite(question, ann)
    trouble = wait_for(lambda: ok(mailer.admin.get(f"{question.admin_path}/mail"))["trouble"])
    assert trouble == "The mail server refused the sender's address (code 553)."
    assert settled(mailer, question.admin_path)["invitations"]["sent"] == 1
    with sql(mailer.database_url) as connection:
        links = f"SELECT count(*) FROM mailed_links WHERE invite_id = {made['id']}"
        assert connection.exec_driver_sql(links).scalar() == 1


def test_judges_are_known_by_their_addresses_and_get_the_pages_verdict(post, mailer):
    question, judges = election(mailer, purpose="judging", results="after-close"), addresses(6)
    invite(question, *judges, send_result=True)
    for judge in judges:
        ok(vote(question, post.token(judge), "C>A>B"), 201)
    assert judges[0] in mailer.admin.get(f"/admin/questions/{question.slug}/parts/judges").text
    question.change(closed=True)
    assert question.get("verdict")["sentence"] in post.mail(judges[-1], 2).get_content()
    assert b"example.org" not in question.export()


def test_a_lost_link_is_answered_alike_and_floods_nobody(post, mailer):
    question, (ann, stranger) = election(mailer), addresses(2)
    invite(question, ann)
    before, visitor = settled(mailer, question.admin_path), mailer.client()
    for address in (ann.upper(), stranger, ann, ann):
        answer = visitor.post(f"{question.path}/lost-links", json={"email": address})
        assert (answer.status_code, answer.content) == (204, b"")
    assert [works(mailer, post.token(ann, number)) for number in (2, 1)] == [True, True]
    ok(visitor.post(f"{question.path}/lost-links", json={"email": ann}), 204)
    let_the_sender_pass(post, mailer)
    assert (len(post.received[ann]), post.received[stranger]) == (2, [])
    assert stranger not in everything_stored(mailer)
    assert settled(mailer, question.admin_path) == before


def test_the_result_is_mailed_at_a_deadline_that_nobody_visits(post, mailer):
    question, (ann, bob) = election(mailer), addresses(2)
    invite(question, ann, bob, send_result=True)
    cast = ok(vote(question, post.token(ann), "B>A>C"), 201)
    post.mail(bob)
    question.change(closes_at=(datetime.now(UTC) + timedelta(seconds=1)).isoformat())
    for text in [post.mail(one, 2).get_content() for one in (ann, bob)]:
        assert question.get("verdict")["sentence"] in text
        assert f"{mailer.url}/questions/{question.slug}" in text
        assert not any(secret in text for secret in ("invite_", cast["receipt"], cast["code"]))


@pytest.mark.parametrize(
    ("settings", "held"),
    [
        ({"results": "admin"}, "Only the organiser may see the results."),
        ({"write_ins": "review"}, "Write-ins await your review."),
    ],
)
def test_a_result_that_is_hidden_or_under_review_is_held(post, mailer, settings, held):
    question, (ann,) = election(mailer, publish_ballots=False, **settings), addresses(1)
    invite(question, ann, send_result=True)
    ok(vote(question, post.token(ann), "D>A" if "write_ins" in settings else "A>B"), 201)
    question.change(closed=True)
    let_the_sender_pass(post, mailer)
    assert (settled(mailer, question.admin_path)["result_held"], len(post.received[ann])) == (held, 1)
    if "write_ins" in settings:
        question.change_item(3, status="shown")
    else:
        question.change(results="after-close")
    assert question.get("verdict")["sentence"] in post.mail(ann, 2).get_content()


def test_reopening_stops_the_result_and_the_next_close_sends_it(post, mailer):
    question, (ann, bob) = election(mailer, secret=False), addresses(2)
    invite(question, ann, bob, send_result=True)
    settled(mailer, question.admin_path)
    ok(vote(question, post.token(ann)), 201)
    post.held.add(ann)
    question.change(closed=True)
    post.mail(ann, 2)
    question.change(closed=False)
    post.held.clear()
    let_the_sender_pass(post, mailer)
    assert len(post.received[bob]) == 1
    ok(vote(question, post.token(ann), "C>A"), 201)
    question.change(closed=True)
    assert question.get("verdict")["sentence"] in post.mail(bob, 2).get_content()
    assert settled(mailer, question.admin_path)["results"] == {"waiting": 0, "sent": 2, "refused": 0}


def test_passing_the_winner_over_mails_the_new_result(post, mailer):
    question, (ann,) = election(mailer), addresses(1)
    invite(question, ann, send_result=True)
    ok(vote(question, post.token(ann), "A>B>C"), 201)
    question.change(closed=True)
    first = question.get("verdict")
    assert first["sentence"] in post.mail(ann, 2).get_content()
    question.change_item(0, passed_over="Declined")
    second = question.get("verdict")
    assert (first["winners"], second["winners"]) == (["A"], ["B"])
    assert second["sentence"] in post.mail(ann, 3).get_content()


def test_a_merge_after_the_close_mails_the_new_result(post, mailer):
    question, (ann,) = election(mailer, write_ins="open"), addresses(1)
    invite(question, ann, send_result=True)
    ok(vote(question, post.token(ann), "Bee>A"), 201)
    question.change(closed=True)
    assert "Bee wins" in post.mail(ann, 2).get_content()
    question.change_item(3, merge_into=1)
    assert "B wins" in post.mail(ann, 3).get_content()


def test_a_topics_invites_get_one_result_when_all_has_closed(post, mailer):
    hidden = {"title": "Hidden", "results": "admin", "secret": False, "publish_ballots": False}
    topic = Topic(mailer, "ABC", {"voting": "invite"}, one={"title": "Shown"}, two=hidden)
    path, (ann, bob) = f"/api/admin/topics/{topic.slug}", addresses(2)
    ok(mailer.admin.patch(f"{path}/mail", json={"send_result": True}))
    _, second = ok(ask_to_invite(mailer, path, [ann, bob]), 201)["invites"]
    settled(mailer, path)
    ok(mailer.admin.post(f"{path}/invites/{second['id']}/reissue"))
    assert "shown to the organiser" in log_of(topic.two)
    ok(mailer.client().post(f"{topic.one.path}/lost-links", json={"email": ann}), 204)
    ok(vote(topic.one, post.token(ann, 2)), 201)
    topic.one.change(closed=True)
    ok(mailer.admin.post(f"{path}/reminders"), 202)
    assert post.mail(ann, 3)["Subject"].startswith("Reminder")
    topic.two.change(closed=True)
    text = post.mail(ann, 4).get_content()
    assert (topic.one.get("verdict")["sentence"] in text, "Hidden" in text) == (True, False)


def test_addresses_go_with_an_erasure_and_thirty_days_after_the_close(post, mailer):
    question, (ann, bob, cy) = election(mailer), addresses(3)
    post.replies[bob] = [f"550 {bob} is unknown"]
    _, erased, _ = invite(question, ann, bob, cy)
    settled(mailer, question.admin_path)
    ok(vote(question, post.token(ann)), 201)
    ok(mailer.admin.post("/api/admin/erasures", json={"voter": erased["voter"]}))
    assert bob not in everything_stored(mailer)
    question.change(closed=True)
    context = Context.open(Settings(database_url=mailer.database_url))
    for earlier, is_kept in [(RETENTION - 600_000, True), (600_000, False)]:
        with sql(mailer.database_url) as connection:
            connection.exec_driver_sql(f"UPDATE mailings SET closed_at = closed_at - {earlier}")
        sweep(context)
        assert (cy in everything_stored(mailer)) == is_kept
    context.database.close()


def test_what_a_stranger_creates_sends_no_mail(mailer):
    made = ok(mailer.client().post("/api/questions", json={"title": "Spam", "voting": "invite"}), 201)
    organiser, path = mailer.client(made["organiser_token"]), f"/api/admin/questions/{made['slug']}"
    address = {"email": "ann@example.org"}
    (by_hand,) = ok(organiser.post(f"{path}/invites", json={"count": 1}), 201)["invites"]
    for answer in (
        organiser.post(f"{path}/invites", json={"invites": [address]}),
        organiser.post(f"{path}/mail/tests", json=address),
        organiser.put(f"{path}/invites/{by_hand['id']}/email", json=address),
        organiser.post(f"{path}/reminders"),
    ):
        refused(answer, 403, "mail_not_allowed")


def test_without_a_mail_server_an_address_is_refused(server):
    refused(ask_to_invite(server, election(server).admin_path, addresses(1)), 409, "mail_is_off")


def test_two_workers_keep_one_rate(post, new_database):
    with post.hammerrank(new_database(), "--workers", 2, mail_rate="10/second") as server:
        emails, started = addresses(20), time.monotonic()
        invite(election(server), *emails)
        wait_for(lambda: all(post.received[one] for one in emails))
        assert time.monotonic() - started >= 1.9
        assert {len(post.received[one]) for one in emails} == {1}
