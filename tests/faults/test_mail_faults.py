"""Mail through a kill and an outage, and what `mail-test` says of a wrong set-up."""

import pytest

from tests.support.exhaustive import EXHAUSTIVE
from tests.support.mail import MailServer, settled
from tests.support.postgres import free_port
from tests.support.question import Question, ok
from tests.support.server import hammerrank
from tests.support.waiting import wait_for

INVITES = 5_000 if EXHAUSTIVE else 100


def test_every_invitation_arrives_through_a_kill_and_an_outage(new_database, tmp_path):
    emails = [f"voter{number}@example.org" for number in range(INVITES)]
    grey, gone, at_kill, at_outage = emails[1], emails[2], emails[INVITES // 3], emails[INVITES // 2]
    with MailServer(tmp_path) as post, post.hammerrank(new_database(), "--workers", 2) as server:
        post.replies |= {grey: ["450 Try later"], gone: ["550 No such user"]}
        post.held |= {at_kill, at_outage}
        question = Question(server).create(items=list("AB"), voting="invite")
        path = question.admin_path
        ok(server.admin.post(f"{path}/invites", json={"invites": [{"email": one} for one in emails]}), 201)
        wait_for(lambda: post.received[at_kill], 600)
        server.kill()
        post.held.remove(at_kill)
        server.launch()
        server.wait_until_ready()
        wait_for(lambda: post.received[at_outage], 600)
        post.stop()
        wait_for(lambda: "cannot be reached" in (ok(server.admin.get(f"{path}/mail"))["trouble"] or ""))
        post.held.clear()
        post.start()
        wait_for(lambda: post.received[emails[-1]], 600)
        assert settled(server, path)["invitations"] == {"waiting": 0, "sent": INVITES - 1, "refused": 1}
        unusual = {one: len(post.received[one]) for one in emails if len(post.received[one]) != 1}
        assert unusual == {gone: 0, at_kill: 2, at_outage: 2}
        assert ok(server.admin.get(f"{path}/invites"))["invites"][2]["mail"]["reason"] == "550 No such user"
        for address, number in [(at_kill, 1), (at_outage, 2), (grey, 1)]:
            question.cast("A>B", server.client(voter_token=post.token(address, number)))


def mail_test(post, folder, **changes):
    url = f"sqlite:///{folder}/none.db"
    return hammerrank(url, "mail-test", "ann@example.org", **post.settings() | changes)


@pytest.mark.parametrize("scheme", ["smtp+starttls", "smtps"])
def test_mail_is_sent_only_to_a_server_with_a_trusted_certificate(tmp_path, scheme):
    with MailServer(tmp_path, scheme) as post:
        assert "certificate is not trusted" in mail_test(post, tmp_path).stderr
        with post.trusted():
            assert mail_test(post, tmp_path).returncode == 0
        assert post.mail("ann@example.org")["From"] == "Élections <vote@example.org>"


def test_mail_test_says_what_is_wrong(tmp_path):
    with MailServer(tmp_path) as post, post.trusted():
        post.replies["ann@example.org"] = ["550 Relaying denied"]
        for changes, words in [
            ({}, "550 Relaying denied"),
            ({"smtp_url": ""}, "Mail is off"),
            ({"public_url": ""}, "also needs HAMMERRANK_PUBLIC_URL"),
            ({"mail_from": "vote"}, "HAMMERRANK_MAIL_FROM"),
            ({"smtp_url": post.url.replace("word", "wort")}, "refused the user name or the password"),
            ({"smtp_url": post.url.replace("smtp+starttls", "smtps")}, "TLS with the mail server failed"),
            ({"smtp_url": post.url.replace("smtp+starttls", "smtp")}, "in the clear"),
            ({"smtp_url": post.url.replace("%2F", "/")}, "Percent-encode"),
            ({"smtp_url": f"smtp://127.0.0.1:{post.port}"}, "wants TLS"),
            ({"smtp_url": f"smtp://127.0.0.1:{free_port()}"}, "cannot be reached"),
        ]:
            outcome = mail_test(post, tmp_path, **changes)
            assert (outcome.returncode, words in outcome.stderr) == (1, True), outcome.stderr
            assert "p%40ss" not in outcome.stderr
