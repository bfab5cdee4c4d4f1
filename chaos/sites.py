"""The servers of a run. Each warehouse has a disk of its own, and so has its project."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import guarded, kafka, servers
from harness.clients import Client, client_for

from chaos import disk
from chaos.proxy import Proxy, proxy_to


class ServerLost(Exception):
    """A server could not recover its own files, which leaves nothing to judge Drumlin by."""


class Server(ExitStack):
    """`close` ends it as a crash would, and `start` brings it back on the same files."""

    def __init__(self, starter: servers.Starter, port: int) -> None:
        super().__init__()
        self.starter = starter
        self.port = port
        #: Held by whoever has it down.
        self.outage = threading.Lock()
        self.enter_context(starter())

    def start(self) -> None:
        try:
            self.enter_context(self.starter())
        except RuntimeError as error:
            raise ServerLost(str(error)[-600:]) from error

    def revive(self) -> None:
        """Postgres stops when it has no room for its log."""
        if not servers.listens(self.port):
            self.close()
            self.start()


@dataclass
class Site:
    #: Reaches the warehouse directly, where Drumlin goes through the proxy.
    client: Client
    warehouse_disk: Path
    project_disk: Path
    #: DuckDB has neither.
    server: Server | None = None
    proxy: Proxy | None = None

    @property
    def url(self) -> str:
        if self.server and self.proxy:
            return self.client.url.replace(f":{self.server.port}/", f":{self.proxy.port}/")
        return self.client.url


@contextmanager
def site(engine: str) -> Iterator[Site]:
    with disk.mounted() as data, disk.mounted() as project:
        if engine == "duckdb":
            yield Site(client_for(engine, data), data, project)
            return
        port = servers.free_port()
        if engine == "postgres":
            starter = servers.postgres_in(data / "data", port, "--max_wal_size=48MB")
            url = f"postgres://drumlin@127.0.0.1:{port}/postgres"
        else:
            starter = servers.clickhouse_in(data / "data", port, servers.free_port())
            url = f"clickhouse://default@127.0.0.1:{port}/default"
        os.environ[f"DRUMLIN_TEST_{engine.upper()}_URL"] = url
        with Server(starter, port) as server, proxy_to(port) as proxy:
            yield Site(client_for(engine, data), data, project, server, proxy)


@contextmanager
def broker() -> Iterator[Server]:
    port = servers.free_port()
    with (
        guarded.certified_folder() as folder,
        Server(kafka.broker_in(folder, port, servers.free_port()), port) as server,
    ):
        yield server
