"""The moments at which a fault can strike a command: its writes, to a server or to a file."""

import ctypes
import os
import queue
import select
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol


class Moment(Protocol):
    """The command is held at a write."""

    def go_on(self) -> None:
        """May be called twice."""


class Countdown:
    """Counts one command's writes, to pick the one of a given number."""

    def __init__(self, chosen: int | None) -> None:
        self.chosen = chosen
        self.count = 0
        self.lock = threading.Lock()
        #: The chosen moment, if it comes; and None when the command has ended.
        self.events: queue.Queue[Moment | None] = queue.Queue()

    def is_due(self) -> bool:
        with self.lock:
            self.count += 1
            return self.count == self.chosen


class Stopped:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        process.send_signal(signal.SIGSTOP)

    def __str__(self) -> str:
        return "a write to a file"

    def go_on(self) -> None:
        self.process.send_signal(signal.SIGCONT)


@contextmanager
def file_writes(
    folders: list[Path], process: subprocess.Popen[str], countdown: Countdown
) -> Iterator[None]:
    """The process is stopped just after the chosen write, as soon as a signal can reach it."""
    modified, event_size = 0x2, 16
    libc = ctypes.CDLL(None, use_errno=True)
    events = libc.inotify_init1(os.O_CLOEXEC)
    for folder in folders:
        if libc.inotify_add_watch(events, bytes(folder), modified) < 0:
            raise OSError(ctypes.get_errno(), f"cannot watch {folder}")
    ended = os.eventfd(0)

    def watch() -> None:
        while ended not in select.select([events, ended], [], [])[0]:
            data = os.read(events, 1 << 16)
            while data:
                data = data[event_size + int.from_bytes(data[12:event_size], "little") :]
                if countdown.is_due():
                    countdown.events.put(Stopped(process))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        os.eventfd_write(ended, 1)
        watcher.join()
        os.close(events)
        os.close(ended)
