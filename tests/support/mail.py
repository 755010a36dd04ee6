"""A real mail server on loopback, with TLS and a password, and a Hammerrank that sends through it."""

import asyncio
import logging
import os
import re
import ssl
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager
from email import message_from_bytes, policy
from unittest.mock import patch

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.postgres import free_port
from tests.support.question import ok
from tests.support.server import Server
from tests.support.waiting import wait_for

PASSWORD = "p@ss/word"
logging.getLogger("mail.log").setLevel("ERROR")


def make_certificates(folder):
    """Makes ca.pem, and with it server.pem for 127.0.0.1."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for command in (
        f"{new} -subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=critical,keyCertSign",
        f"{new} -subj /CN=mail -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


class MailServer:
    """`replies` holds refusals by address, each used once. Mail to those in `held` gets no answer yet."""

    def __init__(self, folder, scheme="smtp+starttls"):
        make_certificates(folder)
        self.ca, self.port, self._scheme = str(folder / "ca.pem"), free_port(), scheme
        self.url = f"{scheme}://user:p%40ss%2Fword@127.0.0.1:{self.port}"
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._tls.load_cert_chain(folder / "server.pem", folder / "server.key")
        self.received, self.replies, self.held, self.filtered = (
            defaultdict(list),
            defaultdict(list),
            set(),
            {},
        )
        self.times = []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        options = {"tls_context": self._tls, "require_starttls": True, "auth_required": True}
        if self._scheme == "smtps":
            options = {"ssl_context": self._tls, "auth_require_tls": False}
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail", authenticator=self._sign_in, **options
        )
        self._controller.start()

    def stop(self):
        """Also hangs up on whoever is connected."""
        self._controller.loop.call_soon_threadsafe(self._hang_up)
        time.sleep(0.1)
        self._controller.stop()

    def _hang_up(self):
        self._controller.server.close()
        for task in asyncio.all_tasks():
            task.cancel()

    def _sign_in(self, server, session, envelope, mechanism, given):
        return AuthResult(
            success=(given.login, given.password) == (b"user", PASSWORD.encode()), handled=False
        )

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.replies[address]:
            return self.replies[address].pop(0)
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.replies[address]:
            return self.replies[address].pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        (address,) = envelope.rcpt_tos
        if address in self.filtered:
            self.filtered[address] = link_in(message_from_bytes(envelope.content, policy=policy.default))
            return f"554 Spam: {self.filtered[address]}"
        self.received[address].append(envelope.content)
        self.times.append(time.monotonic())
        while address in self.held:
            await asyncio.sleep(0.02)
        return "250 OK"

    def mail(self, address, number=1):
        """Waits for that address's first mail, or a later one."""
        wait_for(lambda: len(self.received[address]) >= number)
        return message_from_bytes(self.received[address][number - 1], policy=policy.default)

    def token(self, address, number=1):
        return link_in(self.mail(address, number)).partition("#invite=")[2]

    def settings(self):
        return {
            "smtp_url": self.url,
            "mail_from": "Élections <vote@example.org>",
            "public_url": "https://vote.example.org",
            "mail_rate": "1000/second",
        }

    def trusted(self):
        return patch.dict(os.environ, SSL_CERT_FILE=self.ca)

    @contextmanager
    def hammerrank(self, database_url, *arguments, **settings):
        server = Server(database_url, *arguments)
        server.settings = {**self.settings(), "public_url": server.url, **settings}
        with self.trusted(), server:
            yield server
            assert "example.org" not in server.log
            assert "Sending mail failed" not in server.log, server.log


def link_in(message):
    return re.search(r"http\S+#invite=\w+", message.get_content())[0]


def settled(server, path):
    """Waits until the organiser sees no mail waiting, and returns the report."""

    def report():
        mail = ok(server.admin.get(f"{path}/mail"))
        is_busy = mail["invitations"]["waiting"] or mail["results"]["waiting"] or mail["is_reminding"]
        return None if is_busy else mail

    return wait_for(report)
