"""What every job shares: its options, timing a command, and printing a result."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.clients import Client, client_for

ROOT = Path(__file__).resolve().parent.parent
SCHEMA = "drumlin_bench"
SIZES = ("trial", "usual", "large")

#: The peers would otherwise report their use over the network, and wait for that.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
}

Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float
    peak_megabytes: int = 0
    output: str = ""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s" if self.seconds >= 0.2 else f"{self.seconds * 1000:.1f} ms"


def median(timings: Sequence[Timing]) -> Timing:
    """With the highest peak."""
    seconds = statistics.median(each.seconds for each in timings)
    return Timing(seconds, max(each.peak_megabytes for each in timings))


def timed(work: Callable[[], object]) -> Timing:
    started = time.perf_counter()
    work()
    return Timing(time.perf_counter() - started)


def run(command: Command, folder: Path = ROOT) -> Timing:
    """The whole command, which must succeed."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        # GNU time forks from a small process, so this one's memory is not counted.
        measured = ["time", "--format=%M", f"--output={peak.name}", *command]
        environment = os.environ | NO_TELEMETRY
        started = time.perf_counter()
        done = subprocess.run(
            measured, cwd=folder, env=environment, stdout=output, stderr=subprocess.PIPE, text=True
        )
        seconds = time.perf_counter() - started
        output.seek(0)
        require(done.returncode == 0, f"{command} failed:\n{output.read(2000)}\n{done.stderr}")
        output.seek(0)
        return Timing(seconds, int(peak.read()) // 1024, output.read())


def require(holds: object, otherwise: str) -> None:
    """A time counts only if its result is right."""
    if not holds:
        raise SystemExit(otherwise)


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def peer(requirements: str, program: str) -> Path:
    """A program from the environment that bench/requirements/NAME.txt describes."""
    return Path(os.environ["DRUMLIN_DEV_HOME"], f"peer-{requirements}", "bin", program)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="drumlin-bench-") as folder:
        yield Path(folder)


@contextmanager
def warehouse(engine: str) -> Iterator[tuple[Client, Path]]:
    """A client with SCHEMA empty, and an empty project."""
    with scratch() as folder:
        client = client_for(engine, folder)
        client.drop_schema(SCHEMA)
        client.create_schema(SCHEMA)
        yield client, folder
        client.drop_schema(SCHEMA)


@dataclass
class Bench:
    program: Path
    engines: list[str]
    runs: int
    seed: int
    size: str
    with_peers: bool

    def choose(self, trial: int, usual: int, large: int) -> int:
        return (trial, usual, large)[SIZES.index(self.size)]

    def drumlin(self, client: Client, *arguments: str | Path) -> Command:
        options = ["--env", "dev", "--warehouse", client.url, "--output", "json"]
        return [self.program, *options, *arguments]

    def repeat(self, measure: Callable[[], Timing]) -> Timing:
        return median([measure() for _ in range(self.runs)])


HEADING = "| Work | Drumlin | Peak memory | Peer | Drumlin's speed | Goal |\n" + "|---" * 6 + "|"


def report(work: str, ours: Timing, peers: Mapping[str, Timing] = {}, goal: str = "") -> None:
    """One line under HEADING. The speed is against the fastest peer."""
    listed = "; ".join(f"{timing} {name}" for name, timing in peers.items())
    best = min((timing.seconds for timing in peers.values()), default=None)
    speed = f"{best / ours.seconds:.2f}×" if best else ""
    memory = f"{ours.peak_megabytes} MB" if ours.peak_megabytes else ""
    print(f"| {work} | {ours} | {memory} | {listed} | {speed} | {goal} |", flush=True)
