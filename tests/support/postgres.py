"""A real PostgreSQL on loopback: the shared one of `scripts/services`, or a test's own."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.needs import TOOLS, missing
from tests.support.service import free_port, wait_for

SHARED = TOOLS / "postgres"
"""A link to its folder, which is outside the checkout so that a user but root can reach it."""


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH; or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian[-1] if debian else None)
    return initdb and Path(initdb).resolve().parent


class Postgres:
    """All its state is in `folder`, so it keeps its port and data when started again."""

    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls):
        server = cls(Path(tempfile.mkdtemp(prefix="postgres-")))
        password = secrets.token_hex(12)
        (server.folder / "password").write_text(password)
        port = free_port()
        (server.folder / "url").write_text(f"postgresql://monitor:{password}@127.0.0.1:{port}")
        if os.geteuid() == 0:
            for path in (server.folder, server.folder / "password"):
                shutil.chown(path, "nobody")
        options = "-D data -U monitor --pwfile password -A scram-sha-256 -E UTF8 --locale C -N"
        server._run("initdb", *options.split())
        with (server.folder / "data/postgresql.conf").open("a") as config:
            config.write(f"port = {port}\nlisten_addresses = '127.0.0.1'\n")
            config.write("unix_socket_directories = ''\nshared_buffers = 64MB\n")
        return server

    def url(self, database="postgres"):
        return f"{(self.folder / 'url').read_text()}/{database}"

    def is_running(self):
        return self.folder.exists() and self._run("pg_ctl", "-D", "data", "status", check=False)

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "start")
        return self

    def stop(self):
        """As a crash would: connections break, and the next start recovers from the log."""
        if self.is_running():
            self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder.resolve(), ignore_errors=True)

    def fresh_database(self):
        """Create an empty database, and return its URL."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        self._run("psql", "-X", self.url(), "-c", f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, name, *arguments, check=True):
        folder = programs() or missing("PostgreSQL is not installed")
        done = subprocess.run(
            [folder / name, *arguments],
            cwd=self.folder,
            user="nobody" if os.geteuid() == 0 else None,  # it refuses to run as root
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.returncode == 0


def fresh_database():
    """The URL of an empty database on the server of `scripts/services start`."""
    server = Postgres(SHARED)
    if not server.is_running():
        missing("PostgreSQL is not running: run scripts/services start")
    return server.fresh_database()


@contextmanager
def private_postgres():
    """A running server that the test may stop and start as it likes."""
    server = Postgres.create()
    try:
        yield server.start()
    finally:
        server.remove()


@contextmanager
def pgbouncer(url):
    """The same database behind a real PgBouncer that pools by transaction; yields its URL."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    target, port = urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "users").write_text(f'"{target.username}" "{target.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={target.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n"
        )
        if is_root := os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        command = [program or missing("PgBouncer is not installed"), "-q", "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder, user="nobody" if is_root else None) as process:
            try:
                wait_for(lambda: _is_listening(port), what="PgBouncer")
                yield url.replace(f":{target.port}/", f":{port}/")
            finally:
                process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
