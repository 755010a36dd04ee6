"""Who is asking."""

from typing import Literal, NamedTuple

from hammerrank.store.credentials import Credential
from hammerrank.store.questions import Question

LOCAL_MARK = "-local"


class Caller(NamedTuple):
    role: Literal["admin", "key", "invite", "visitor"]
    address: str = ""
    """A keyed hash of the caller's network address, followed by `LOCAL_MARK` if that is a private one."""
    token_hash: str | None = None
    voter: str | None = None
    """Whose vote it is when the caller votes in person."""
    credential: Credential | None = None

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def is_trusted(self) -> bool:
        """The admin and keys are spared the limits on visitors."""
        return self.role in ("admin", "key")

    @property
    def is_local(self) -> bool:
        return self.address.endswith(LOCAL_MARK)

    @property
    def source(self) -> str:
        """What a vote records of where it came from."""
        return f"key:{self.credential.id}" if self.role == "key" and self.credential else self.role

    def reaches(self, question: Question) -> bool:
        """Keys and invites hold for their own topic or question alone."""
        return self.credential is None or self.credential.scope.covers(question)


LOCAL_ADMIN = Caller("admin")
"""Whoever runs a command has the database itself."""
