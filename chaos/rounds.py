"""A round: one job in a new project and schema, whose commands are run under faults."""

import json
import random
import re
import shutil
import sqlite3
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.clients import Row

from chaos.faults import Fault, Target, faults_for
from chaos.moments import Countdown, file_writes
from chaos.other_writer import OtherWriter
from chaos.sites import Server, Site

COMMAND_SECONDS = 180
MOST_FAULTS_IN_A_ROW = 4
#: A server may still be at the work of a command that was cut off.
CALM_TRIES = 3
#: Done, and done with dead letters.
SUCCESS = (0, 4)


class Finding(Exception):
    """Drumlin broke a promise."""


@dataclass
class Lane:
    """One warehouse's rounds, which follow each other."""

    program: Path
    broker: Server | None
    #: By job and fault.
    hits: Counter[tuple[str, str]] = field(default_factory=Counter)
    #: Failures that are no finding, but worth a look.
    notes: list[str] = field(default_factory=list)
    checks: int = 0
    findings: int = 0
    #: How many writes each kind of command has made, so that a fault can aim at any of them.
    lengths: dict[object, list[int]] = field(default_factory=lambda: defaultdict(lambda: [6]))


@dataclass
class Outcome:
    status: int
    output: str
    was_struck: bool

    def json(self) -> Any:
        return json.loads(self.output)


class Round:
    def __init__(self, lane: Lane, site: Site, job: str, number: int, seed: int) -> None:
        self.lane = lane
        self.site = site
        self.job = job
        self.client = site.client
        #: Apart, so that the data does not depend on which faults hit.
        self.data = random.Random(f"{seed} {number} data")
        self.chance = random.Random(f"{seed} {number} {self.client.engine}")
        self.schema = f"round_{number}"
        self.table = f"{self.schema}.target"
        self.folder = site.project_disk / self.schema
        self.other_writer = OtherWriter(self.client, self.table)
        self.shares_state = self.client.engine == "postgres" and self.data.random() < 0.5
        self.reads_kafka = False
        #: What happened, for the report of a finding.
        self.trail: list[str] = []
        self.faults_left = self.calm_left = 0

    @contextmanager
    def prepared(self) -> Iterator[None]:
        (self.folder / ".drumlin").mkdir(parents=True)
        (self.folder / "models").mkdir()
        self.client.create_schema(self.schema)
        yield
        self.client.drop_schema(self.schema)
        shutil.rmtree(self.folder)

    def state(self, query: str) -> list[Row]:
        """`{}` stands before the name of a table."""
        if self.shares_state:
            return self.client.sql(query.format(f"{self.schema}."))
        with closing(sqlite3.connect(self.folder / ".drumlin/state.db")) as connection:
            return connection.execute(query.format("")).fetchall()

    def check(self, problems: list[str]) -> None:
        self.lane.checks += 1
        columns = self.client.columns(self.table) if self.other_writer.columns else {}
        gone = [name for name in self.other_writer.columns if name not in columns]
        problems = problems + [f"lost: another writer's column {name}" for name in gone]
        if problems:
            raise Finding("\n".join([*problems[:10], f"({len(problems)} in all)"]))

    def persist(self, *arguments: str) -> None:
        """Runs a command again and again, at first under faults, until it succeeds."""
        for _ in self.tries():
            if self.attempt(*arguments).status in SUCCESS:
                return

    def tries(self) -> Iterator[None]:
        """Paces a caller's attempts, and raises a finding when they should have sufficed."""
        self.faults_left = MOST_FAULTS_IN_A_ROW
        self.calm_left = CALM_TRIES
        while self.calm_left > 0:
            yield
        raise Finding(f"no recovery in {CALM_TRIES} tries without a fault")

    def attempt(self, *arguments: str) -> Outcome:
        fault = None
        if self.faults_left > 0:
            self.faults_left -= 1
            faults = faults_for(self.site, self.reads_kafka)
            (fault,) = self.chance.choices(faults, [each.weight for each in faults])
        outcome = self.run(*arguments, fault=fault)
        if not outcome.was_struck:
            self.calm_left -= 1
            if outcome.status not in SUCCESS:
                self.lane.notes.append(f"a command failed without a fault: {self.trail[-1]}")
                time.sleep(1)
        return outcome

    def run(self, *arguments: str, fault: Fault | None = None) -> Outcome:
        site = self.site
        if site.server:
            site.server.revive()
        at_request = fault.at_request if fault else site.proxy is not None
        lengths = self.lane.lengths[self.job, arguments[0], at_request, self.shares_state]
        (length,) = self.chance.choices(lengths, lengths)
        countdown = Countdown(self.chance.randint(1, length) if fault else None)
        if site.proxy:
            site.proxy.countdown = countdown if at_request else Countdown(None)

        with ExitStack() as stack:
            process = stack.enter_context(self.start(arguments))
            output = stack.enter_context(ThreadPoolExecutor(1)).submit(
                process.communicate, timeout=COMMAND_SECONDS
            )
            stack.callback(process.kill)
            output.add_done_callback(lambda _: countdown.events.put(None))
            if not at_request:
                folders = [site.warehouse_disk, self.folder / ".drumlin"]
                stack.enter_context(file_writes(folders, process, countdown))
            moment = countdown.events.get()
            note = ""
            if fault and moment:
                others = (self.chance, site, self.lane.broker, self.other_writer)
                hit = fault.strike(Target(process, output, moment, *others))
                moment.go_on()
                self.lane.hits[self.job, fault.name] += hit
                note = f" under {fault.name} at {moment} ({countdown.chosen})"
            elif countdown.count > 0:
                lengths.append(countdown.count)
            result, errors = output.result()

        said = "" if process.returncode in SUCCESS else f"\n  {problem_in(result, errors)}"
        self.trail.append(f"{' '.join(arguments)}{note}: status {process.returncode}{said}".strip())
        if process.returncode < 0 and not (note and process.returncode == -9):
            raise Finding(f"drumlin crashed with signal {-process.returncode}")
        return Outcome(process.returncode, result, was_struck=bool(note))

    def start(self, arguments: tuple[str, ...]) -> subprocess.Popen[str]:
        url = self.site.url
        command = [str(self.lane.program), "--env=dev", f"--warehouse={url}", "--output=json"]
        if self.shares_state:
            command.append(f"--state={url}?options=-csearch_path%3D{self.schema}")
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [*command, *arguments], cwd=self.folder, stdout=pipe, stderr=pipe, text=True
        )


def problem_in(result: str, errors: str) -> str:
    messages = re.findall('"(?:code|message)": (".*")', result)
    return " ".join(dict.fromkeys(messages))[:500] or errors[-500:]
