"""A private PostgreSQL server, in a temporary folder and on a free port of loopback."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.harness.waiting import DEADLINE, wait_until

# As in the `euchre` command, since starting a program as another user takes a fork.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

# Debian keeps the server's programs off the PATH.
_DEBIAN = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3]))
INITDB = shutil.which("initdb") or str(_DEBIAN[-1] if _DEBIAN else "initdb")

_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    # What is committed still outlives the server's processes, though not the machine.
    "fsync": "off",
    "shared_buffers": "32MB",
    "dynamic_shared_memory_type": "mmap",
    "max_connections": "200",
}
# Its input ends when the tests do, however they do.
_SWEEPER = 'read _; "$0" stop -s -m immediate -D "$1/data"; rm -rf "$1"'


class Postgres:
    """Runs within a `with` block, and leaves nothing behind. Keywords are server settings."""

    def __init__(self, **settings):
        self.password = f"secret{secrets.token_hex(8)}"
        self._settings = _SETTINGS | settings
        self._programs = Path(INITDB).resolve().parent
        self._numbers = itertools.count(1)
        self._server = None

    def __enter__(self):
        with ExitStack() as held:
            # Not under pytest's folders, which another user cannot enter.
            self.folder = Path(tempfile.mkdtemp(prefix="euchre-postgres-", dir=_memory()))
            self._user = _unprivileged()
            sweeper = ["sh", "-c", _SWEEPER, self._programs / "pg_ctl", self.folder]
            held.enter_context(self._run(*sweeper, stdin=subprocess.PIPE))
            held.callback(self.kill)
            (self.folder / "password").write_text(self.password)
            if self._user:
                for path in (self.folder, self.folder / "password"):
                    os.chown(path, self._user["user"], self._user["group"])
            making = self._run(
                *(INITDB, "-D", self.folder / "data", "-U", "euchre", "--no-sync", "--locale=C"),
                *("-E", "UTF8", "-A", "scram-sha-256", "--pwfile", self.folder / "password"),
            )
            assert making.wait() == 0, self.log
            with socket.create_server(("127.0.0.1", 0)) as free:
                self.port = free.getsockname()[1]
            self.start()
            self._held = held.pop_all()
        return self

    def __exit__(self, *_):
        self._held.close()

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8", "replace")

    def url(self, name):
        return f"postgresql://euchre:{self.password}@127.0.0.1:{self.port}/{name}"

    def database(self, options=""):
        """The address of a new, empty database. `options` are those of CREATE DATABASE."""
        name = f"arena{next(self._numbers)}"
        self.sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def drop(self, url):
        name = url.rpartition("/")[2]
        self.sql(self.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def sql(self, url, statement, parameters=None):
        """Run and commit one statement, and give its rows."""
        import psycopg

        with psycopg.connect(url, autocommit=True, connect_timeout=int(DEADLINE)) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else []

    def start(self):
        """Wait until it answers. After a stop, it comes back on the same port."""
        import psycopg

        def answers():
            assert self._server.poll() is None, self.log
            with suppress(psycopg.OperationalError):
                return self.sql(self.url("postgres"), "SELECT 1")

        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        self._server = self._run(
            self._programs / "postgres", "-D", self.folder / "data", "-p", self.port, *settings
        )
        wait_until(answers, lambda: f"PostgreSQL, which said:\n{self.log}", every=0.05)

    def stop(self, number=signal.SIGINT):
        """A clean stop, which drops every connection."""
        if self._server:
            self._server.send_signal(number)
            self._server.wait(DEADLINE)

    def kill(self):
        """A crash: every process ends at once, and the next start recovers from the log."""
        self.stop(signal.SIGQUIT)

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def frozen(self):
        """Within this, connections stay open and nothing is answered. For Linux."""
        pid = self._server.pid
        os.kill(pid, signal.SIGSTOP)
        children = []
        try:
            children += map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
            for child in children:
                os.kill(child, signal.SIGSTOP)
            yield
        finally:
            for each in (*children, pid):
                os.kill(each, signal.SIGCONT)

    def _run(self, *command, stdin=subprocess.DEVNULL):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [str(word) for word in command],
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=stdin,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._user,
            )


def _memory():
    """A folder in memory, if one has room: a database is hundreds of files to make and remove."""
    with suppress(OSError):
        if shutil.disk_usage("/dev/shm").free > 4 * 2**30:
            return "/dev/shm"
    return None


def _unprivileged():
    """Popen's keywords for a user other than root, as whom PostgreSQL refuses to run."""
    if os.geteuid() != 0:
        return {}
    import pwd

    user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
