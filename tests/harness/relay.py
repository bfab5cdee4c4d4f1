"""A relay in front of one of the test servers, to cut, delay or hear a client's connections."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

CATALOGUE = re.compile(rb"(FROM|JOIN) (pg_|system\.)")


class Relay:
    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self.server_port = address.port or int(parse_qs(address.query)["port"][0])
        self.listener = socket.create_server(("127.0.0.1", 0))
        #: The server's URL, by way of the relay.
        self.url = url.replace(str(self.server_port), str(self.listener.getsockname()[1]))
        self.sockets: list[socket.socket] = []
        self.is_down = False
        #: A request with these bytes sets `met`, and is held until `go_on`.
        self.hold_at: bytes | None = None
        #: A request with these bytes reaches the server, and then the relay goes down.
        self.cut_after: bytes | None = None
        self.met = threading.Event()
        self.go_on = threading.Event()
        #: Each request that reads Postgres's or ClickHouse's catalogue.
        self.catalogue_queries: list[bytes] = []

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                if self.is_down:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self.server_port))
                self.sockets += [client, server]
                for ends in [(client, server), (server, client)]:
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if self.hold_at and self.hold_at in data:
                    self.hold_at = None
                    self.met.set()
                    self.go_on.wait()
                if self.is_down:
                    self.cut()
                    self.met.set()
                    return
                if self.cut_after and self.cut_after in data:
                    self.cut_after = None
                    self.is_down = True
                if CATALOGUE.search(data):
                    self.catalogue_queries.append(data)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self) -> None:
        """Ends every connection."""
        for each in list(self.sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay(url: str) -> Iterator[Relay]:
    made = Relay(url)
    threading.Thread(target=made.accept, daemon=True).start()
    try:
        yield made
    finally:
        made.go_on.set()
        made.listener.shutdown(socket.SHUT_RDWR)
        made.cut()
        for each in [made.listener, *made.sockets]:
            each.close()
