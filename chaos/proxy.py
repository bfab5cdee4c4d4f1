"""A loopback proxy for Postgres and ClickHouse, which can hold, cut or leave unanswered a write."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from chaos.moments import Countdown

WRITE = re.compile(
    rb"(INSERT|COPY|MERGE|UPDATE|DELETE|CREATE|ALTER|DROP|RENAME|EXCHANGE|TRUNCATE|COMMIT)\b"
)
#: Answers after which the client goes on to send rows: HTTP's, and Postgres's CopyInResponse.
INVITATIONS = (b"HTTP/1.1 100", b"G")


def confirms_a_write(reply: bytes) -> bool:
    """A write is stored once ClickHouse says 200, or Postgres is ready outside a transaction."""
    is_committed = reply.endswith(b"Z\0\0\0\x05I") and not re.search(b"SERROR|ROLLBACK", reply)
    return is_committed or reply.startswith(b"HTTP/1.1 200")


class Link:
    """One connection through the proxy."""

    def __init__(self, client: socket.socket, server: socket.socket) -> None:
        self.client = client
        self.server = server
        self.is_writing = False
        self.loses_reply = False
        self.has_lost_reply = False

    def cut(self) -> None:
        for end in (self.client, self.server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def carry_replies(self) -> None:
        with suppress(OSError):
            while reply := self.server.recv(1 << 16):
                if self.loses_reply and confirms_a_write(reply):
                    self.has_lost_reply = True
                    break
                self.is_writing &= reply.startswith(INVITATIONS)
                self.client.sendall(reply)
        self.cut()


class HeldRequest:
    """A write's statement, or a stretch of its rows, that the server has yet to see."""

    def __init__(self, link: Link, data: bytes) -> None:
        self.link = link
        self.data = data
        self.released = threading.Event()
        self.summary = repr(data[found.start() if (found := WRITE.search(data)) else 0 :][:90])

    def __str__(self) -> str:
        return self.summary

    def go_on(self) -> None:
        with suppress(OSError):
            self.link.server.sendall(self.data)
        self.data = b""
        self.released.set()

    def cut_after(self, share: float) -> None:
        # ClickHouse's embedded build dies of a request that ends within its HTTP header.
        header = self.data.find(b"\r\n\r\n") + 4 if self.data.startswith(b"POST ") else 0
        with suppress(OSError):
            self.link.server.sendall(self.data[: header + int(share * (len(self.data) - header))])
        self.link.cut()


class Proxy:
    def __init__(self, server_port: int) -> None:
        self.server_port = server_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        self.countdown = Countdown(None)

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.serve, args=[client], daemon=True).start()

    def serve(self, client: socket.socket) -> None:
        address = ("127.0.0.1", self.server_port)
        countdown = self.countdown
        with suppress(OSError), client, socket.create_connection(address) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link = Link(client, server)
            replies = threading.Thread(target=link.carry_replies, daemon=True)
            replies.start()
            with suppress(OSError):
                while data := client.recv(1 << 16):
                    link.is_writing |= bool(WRITE.search(data))
                    if link.is_writing and countdown.is_due():
                        held = HeldRequest(link, data)
                        countdown.events.put(held)
                        held.released.wait()
                    else:
                        server.sendall(data)
            link.cut()
            replies.join()


@contextmanager
def proxy_to(port: int) -> Iterator[Proxy]:
    proxy = Proxy(port)
    threading.Thread(target=proxy.accept, daemon=True).start()
    with proxy.listener:
        try:
            yield proxy
        finally:
            proxy.listener.shutdown(socket.SHUT_RDWR)
