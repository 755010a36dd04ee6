"""The service's settings, each read from a `HAMMERRANK_*` variable. See docs/reference/settings.md."""

import re
from email.utils import formataddr, parseaddr
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

from email_validator import validate_email
from limits import parse_many
from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hammerrank.errors import InvalidInput
from hammerrank.names import MAX_NAME_LENGTH

CommaSeparated = Annotated[list[str], NoDecode]

SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
LOGO_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="HAMMERRANK_", env_ignore_empty=True, frozen=True)

    database_url: str = Field("sqlite:///hammerrank.db", repr=False)
    admin_token: SecretStr | None = None
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s?#]+/?$")
    trusted_proxies: CommaSeparated = []
    cors_origins: CommaSeparated = []
    access_log: bool = False
    who_may_create: Literal["admin", "anyone"] = "admin"
    creation_limit: str = "20/day"

    site_name: str = Field("Hammerrank", max_length=100)
    site_logo: Path | None = None
    site_css: Path | None = None

    mail_from: str | None = None
    smtp_url: SecretStr | None = None
    mail_rate: str = "5/second"

    max_items: PositiveInt = 2_000
    max_visitor_items: PositiveInt = 100
    max_visitor_new_items: int = Field(3, ge=0)
    max_name_length: PositiveInt = MAX_NAME_LENGTH
    max_weight: int = Field(1_000_000, ge=1, le=10**9)
    max_batch_votes: PositiveInt = 10_000
    max_pairs: PositiveInt = 100_000
    max_upload_bytes: PositiveInt = 100_000_000
    max_picture_bytes: PositiveInt = 20_000_000
    max_picture_pixels: PositiveInt = 25_000_000
    max_body_bytes: PositiveInt = 16_000_000
    max_visitor_body_bytes: PositiveInt = 128_000
    rate_limit: str = "3000000/minute"
    rate_limit_storage: str = Field("memory://", repr=False)

    max_queued_votes: PositiveInt = 2_000
    max_queued_analyses: PositiveInt = 64
    analysis_threads: PositiveInt = 1
    max_streams: PositiveInt = 12_000
    event_seconds: PositiveFloat = 1
    cache_bytes: PositiveInt = 200_000_000
    lock_seconds: PositiveFloat = 3
    queue_seconds: PositiveFloat = 10

    @field_validator("trusted_proxies", "cors_origins", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("trusted_proxies")
    @classmethod
    def _name_networks(cls, proxies: list[str]) -> list[str]:
        if "*" in proxies:
            raise ValueError(
                "'*' would let visitors choose their address; name the proxy's address or network"
            )
        return [str(ip_network(proxy, strict=False)) for proxy in proxies]

    @field_validator("cors_origins")
    @classmethod
    def _name_origins(cls, origins: list[str]) -> list[str]:
        if not all(re.fullmatch(r"\*|https?://[^/]+/?", origin) for origin in origins):
            raise ValueError("write each origin as https://example.org, with no path")
        return [origin.rstrip("/").lower() for origin in origins]

    @field_validator("rate_limit", "creation_limit")
    @classmethod
    def _name_rates(cls, rates: str) -> str:
        parse_many(rates)
        return rates

    @field_validator("site_name")
    @classmethod
    def _name_site(cls, name: str) -> str:
        if not name.strip():
            raise ValueError("give a name that is not blank")
        return " ".join(name.split())

    @field_validator("site_logo", "site_css")
    @classmethod
    def _name_file(cls, file: Path | None, known: ValidationInfo) -> Path | None:
        if file is None:
            return None
        if known.field_name == "site_logo" and file.suffix.lower() not in LOGO_SUFFIXES:
            raise ValueError(f"name a file that ends in one of {', '.join(LOGO_SUFFIXES)}")
        try:
            file.open("rb").close()
        except OSError as error:
            raise ValueError(f"{file} cannot be read: {error.strerror}") from None
        return file

    @field_validator("mail_rate")
    @classmethod
    def _name_one_rate(cls, rate: str) -> str:
        first, *others = parse_many(rate)
        if others or not first.amount:
            raise ValueError("give one rate above zero, such as 5/second or 200/hour")
        return rate

    @field_validator("mail_from")
    @classmethod
    def _name_sender(cls, sender: str | None, known: ValidationInfo) -> str | None:
        if sender is None:
            return None
        name, address = parseaddr(sender)
        found = validate_email(address, allow_smtputf8=False, check_deliverability=False)
        return formataddr((name or known.data.get("site_name"), found.ascii_email or ""))

    @field_validator("smtp_url")
    @classmethod
    def _name_mail_server(cls, secret: SecretStr | None, known: ValidationInfo) -> SecretStr | None:
        if secret is None:
            return None
        url = urlsplit(secret.get_secret_value())
        has_more = url.path.strip("/") or url.query or url.fragment  # checked first: a bad port is quoted
        if url.scheme not in SMTP_PORTS or has_more or not url.hostname or url.port == 0:
            raise ValueError(
                "write it as smtp+starttls://USER:PASSWORD@HOST:PORT, or with smtps or smtp. "
                "Percent-encode any / ? # or % in the password"
            )
        if url.username and url.scheme == "smtp":
            raise ValueError("smtp:// would send the password in the clear; use smtp+starttls:// or smtps://")
        if not unquote(url.netloc).isascii():
            raise ValueError("the user, the password and the host must be in ASCII")
        for name in ("mail_from", "public_url"):
            if name in known.data and known.data[name] is None:
                raise ValueError(f"mail also needs HAMMERRANK_{name.upper()}")
        return secret


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"HAMMERRANK_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InvalidInput("invalid_setting", "; ".join(faults)) from None
