"""The faults. Each strikes a command that is held at a write, and says whether it really hit."""

import random
import re
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from chaos import disk
from chaos.moments import Moment
from chaos.other_writer import OtherWriter
from chaos.proxy import HeldRequest
from chaos.sites import Server, Site

NO_SPACE = re.compile("no space|disk is full|not.enough.space|cannot reserve", re.IGNORECASE)


@dataclass
class Target:
    process: subprocess.Popen[str]
    #: Its standard output and error, once it has ended.
    output: Future[tuple[str, str]]
    moment: Moment
    chance: random.Random
    site: Site
    broker: Server | None
    other_writer: OtherWriter

    def go_on_briefly(self) -> None:
        """So that what comes next falls before, in or after the write."""
        if self.chance.random() < 0.8:
            self.moment.go_on()
            time.sleep(self.chance.choice([0, 0.001, 0.004]))

    def finish(self) -> tuple[str, str]:
        self.moment.go_on()
        return self.output.result()


def kill(target: Target) -> bool:
    if isinstance(target.moment, HeldRequest):
        target.go_on_briefly()
    target.process.kill()
    result, _ = target.output.result()
    return target.process.returncode == -signal.SIGKILL and not result


def cut(target: Target) -> bool:
    assert isinstance(target.moment, HeldRequest)
    target.moment.cut_after(target.chance.random())
    return True


def lose_reply(target: Target) -> bool:
    assert isinstance(target.moment, HeldRequest)
    target.moment.link.loses_reply = True
    target.finish()
    return target.moment.link.has_lost_reply


def fill_disk(target: Target) -> bool:
    site = target.site
    filled = target.chance.choice([site.warehouse_disk] * 2 + [site.project_disk])
    # With no room at all, ClickHouse empties a table's definition and cannot start again. It
    # refuses rows as soon as it has less than a megabyte.
    is_fragile = filled == site.warehouse_disk and site.client.engine == "clickhouse"
    with disk.full(filled, bytes_left=500_000 if is_fragile else 0):
        target.moment.go_on()
        # A feed from Kafka would wait for room.
        wait([target.output], timeout=1)
    return bool(NO_SPACE.search("".join(target.finish())))


def restart(server: Server | None, target: Target) -> bool:
    assert server
    with server.outage:
        server.close()
        hit = target.process.poll() is None
        target.moment.go_on()
        server.start()
    return hit


def restart_warehouse(target: Target) -> bool:
    target.go_on_briefly()
    return restart(target.site.server, target)


def restart_broker(target: Target) -> bool:
    return restart(target.broker, target)


def alter_table(target: Target) -> bool:
    with ThreadPoolExecutor(1) as pool:
        altered = pool.submit(target.other_writer.alter, target.chance)
        # It may be waiting for a lock of the command's.
        wait([altered], timeout=0.2)
        target.moment.go_on()
        return altered.result()


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[Target], bool]
    weight: float
    #: Whether its moment is a request to the server, or else a write to a file.
    at_request: bool


def faults_for(site: Site, reads_kafka: bool) -> list[Fault]:
    at_request = site.server is not None
    faults = [
        Fault("kill -9", kill, 10 if at_request else 60, at_request=False),
        Fault("full disk", fill_disk, 15 if at_request else 40, at_request),
    ]
    if site.server:
        faults += [
            Fault("kill -9", kill, 15, at_request),
            Fault("connection cut", cut, 20, at_request),
            Fault("reply lost", lose_reply, 20, at_request),
            Fault("another writer's DDL", alter_table, 12, at_request),
            Fault("warehouse restart", restart_warehouse, 4, at_request),
        ]
    if reads_kafka:
        faults.append(Fault("broker restart", restart_broker, 3, at_request))
    return faults
