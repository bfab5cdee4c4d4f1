"""Each server as a context manager that yields its Drumlin URL."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

START_SECONDS = 120

#: Runs a server, each time on the same files and port.
Starter = Callable[[], AbstractContextManager[None]]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(
    command: list[str], ready: Callable[[], bool], stop: signal.Signals = signal.SIGKILL
) -> Iterator[None]:
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command} did not start:\n{log.read()}")
                time.sleep(0.05)
            yield
        finally:
            process.send_signal(stop)


def postgres_in(data: str | Path, port: int, *settings: str) -> Starter:
    # Postgres refuses to run as root. A user namespace gives it another id, with the same files.
    as_user = ["unshare", "--map-user=nobody"] if os.geteuid() == 0 else []
    create = [
        "initdb",
        str(data),
        "-U",
        "drumlin",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--no-locale",
        "-N",
    ]
    subprocess.run([*as_user, *create], check=True, stdout=subprocess.DEVNULL)
    server = ["postgres", "-D", str(data), "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
    server += ["--wal_level=logical", *settings]
    probe = ["pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "drumlin"]
    return lambda: running([*as_user, *server], lambda: subprocess.call(probe) == 0, signal.SIGQUIT)


@contextmanager
def postgres(*settings: str) -> Iterator[str]:
    port = free_port()
    with (
        tempfile.TemporaryDirectory(prefix="drumlin-postgres-") as data,
        postgres_in(data, port, *settings)(),
    ):
        yield f"postgres://drumlin@127.0.0.1:{port}/postgres"


def clickhouse_in(data: str | Path, port: int, tcp_port: int, *settings: str) -> Starter:
    flags = [f"--path={data}", "--listen_host=127.0.0.1", *settings]
    flags += [f"--http_port={port}", f"--tcp_port={tcp_port}"]
    command = [sys.executable, "-m", "harness.clickhouse", *flags]
    return lambda: running(command, lambda: listens(port))


@contextmanager
def clickhouse_node(tcp_port: int, *settings: str) -> Iterator[int]:
    """Yields the HTTP port."""
    port = free_port()
    with (
        tempfile.TemporaryDirectory(prefix="drumlin-clickhouse-") as data,
        clickhouse_in(data, port, tcp_port, *settings)(),
    ):
        yield port


@contextmanager
def clickhouse() -> Iterator[str]:
    tcp_port = free_port()
    os.environ["DRUMLIN_TEST_CLICKHOUSE_TCP_PORT"] = str(tcp_port)
    with clickhouse_node(tcp_port) as port:
        yield f"clickhouse://default@127.0.0.1:{port}/default"


def openssl(folder: str | Path, arguments: str) -> None:
    subprocess.run(["openssl", *arguments.split()], cwd=folder, check=True, capture_output=True)


@contextmanager
def snowflake() -> Iterator[str]:
    """An emulator: Snowflake itself cannot run locally."""
    port = free_port()
    python = Path(os.environ["DRUMLIN_DEV_HOME"], "fakesnow/bin/python")
    with tempfile.TemporaryDirectory(prefix="drumlin-snowflake-") as data:
        openssl(data, "genpkey -algorithm RSA -out user.key")
        openssl(data, "pkey -in user.key -pubout -out user.pub")
        openssl(data, "pkey -in user.key -aes256 -passout pass:phrase -out locked.key")
        os.environ["DRUMLIN_TEST_EMULATOR_FOLDER"] = data
        command = ["env", f"TMPDIR={data}", str(python), "-m", "harness.emulator", str(port), data]
        with running(command, lambda: listens(port)):
            address = f"host=127.0.0.1&port={port}&protocol=http"
            yield f"snowflake://drumlin:secret@test/DB/PUBLIC?{address}"
