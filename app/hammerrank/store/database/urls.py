"""The database URL as people write it, turned into the one that SQLAlchemy needs."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sqlalchemy import URL, exc, make_url

from hammerrank.errors import InvalidInput

POSTGRESQL_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "5"}
# libpq's form, postgresql://user@one:5432,two:5432/name, which SQLAlchemy does not read.
_SEVERAL_HOSTS = re.compile(r"(postgres[\w+]*://(?:.*@)?)([^/?@]*,[^/?@]*)([^@]*)")


def parse_url(text: str) -> URL:
    with suppress(exc.ArgumentError, ValueError):
        url = _with_hosts_in_query(text)
        backend = url.get_backend_name()
        if backend in ("postgres", "postgresql"):
            return _for_psycopg(url)
        if backend == "sqlite" and url.database and url.database != ":memory:":
            return URL.create("sqlite", database=str(Path(url.database).resolve()))
    message = "HAMMERRANK_DATABASE_URL must look like sqlite:///votes.db or postgresql://user@host/name."
    raise InvalidInput("invalid_setting", message)


def _for_psycopg(url: URL) -> URL:
    query = {**POSTGRESQL_DEFAULTS, **url.query, "client_encoding": "utf8"}
    url = url.set(drivername="postgresql+psycopg", query=query)
    _, options = url.get_dialect()().create_connect_args(url)
    if "," in options.get("host", ""):  # the first to answer may be a standby
        return url.set(query={"target_session_attrs": "read-write", **query})
    return url


def _with_hosts_in_query(text: str) -> URL:
    if not (match := _SEVERAL_HOSTS.fullmatch(text)):
        return make_url(text)
    hosts = [urlsplit(f"//{host}") for host in match[2].split(",")]
    return make_url(match[1] + match[3]).update_query_dict(
        {
            "host": ",".join(unquote(host.hostname or "") for host in hosts),
            "port": ",".join(str(host.port or 5432) for host in hosts),
        }
    )
