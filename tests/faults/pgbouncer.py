"""A real PgBouncer in transaction mode, in front of a test's PostgreSQL."""

import shutil
import subprocess
from contextlib import contextmanager

from tests.support.postgres import free_port
from tests.support.required import missing
from tests.support.waiting import wait_for

# Round robin makes each transaction likely to get another backend than the one before.
SETTINGS = """
[databases]
* = host=127.0.0.1 port={postgres_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
"""


@contextmanager
def pgbouncer(postgres):
    """Gives the URL of an empty database behind it."""
    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        missing("PgBouncer")
    port, settings, log = free_port(), postgres.folder / "pgbouncer.ini", postgres.folder / "pgbouncer.log"
    settings.write_text(SETTINGS.format(postgres_port=postgres.port, port=port))
    with (
        log.open("w") as output,
        subprocess.Popen([program, settings], user=postgres.user, stderr=output) as process,
    ):
        try:
            wait_for(lambda: "process up" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield postgres.new_database().replace(f":{postgres.port}/", f":{port}/")
        finally:
            process.kill()
