"""Runs feeds, models and migrations under faults, and checks what they stored."""

import argparse
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from chaos import disk, feeds, models, sites
from chaos.rounds import Finding, Lane, Round

ENGINES = ["duckdb", "postgres", "clickhouse"]

#: Each yields after a step and its check, where the run may end.
JOBS: dict[str, Callable[[Round], Iterator[None]]] = {
    "files": partial(feeds.feed, sender=feeds.file_sender, keyed=False),
    "history": models.history,
    "kafka": partial(feeds.feed, sender=feeds.kafka_sender, keyed=False),
    "migrations": models.migrations,
    "keyed-files": partial(feeds.feed, sender=feeds.file_sender, keyed=True),
    "keyed-kafka": partial(feeds.feed, sender=feeds.kafka_sender, keyed=True),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=600, help="start no step after these")
    parser.add_argument("--faults", type=int, default=1000, help="or after this many have hit")
    parser.add_argument("--rounds", type=int, help="or after this many on each engine")
    parser.add_argument("--steps", type=int, help="end each round after this many")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/drumlin"))
    return parser.parse_args()


def play(engine: str, lane: Lane, options: argparse.Namespace, end: float) -> None:
    def is_over() -> bool:
        has_its_share = lane.hits.total() * len(options.engines) >= options.faults
        return bool(has_its_share or time.monotonic() > end)

    with ExitStack() as stack:
        site = stack.enter_context(sites.site(engine))
        for number, job in enumerate(islice(cycle(options.jobs), options.rounds)):
            round = Round(lane, site, job, number, options.seed)
            try:
                with round.prepared():
                    for _ in islice(JOBS[job](round), options.steps):
                        if is_over():
                            break
            except sites.ServerLost as lost:
                lane.notes.append(
                    f"round {number} was given up, as a server did not return: {lost}"
                )
                stack.close()
                site = stack.enter_context(sites.site(engine))
            except Exception as error:  # Also a table or an answer that cannot be read.
                lane.findings += 1
                what = str(error) if isinstance(error, Finding) else traceback.format_exc()
                title = f"FINDING in {job} on {engine}, round {number}"
                print("\n".join([title, *round.trail[-14:], what, ""]), flush=True)
            print(f"{engine} round {number}, {job}: {lane.hits.total()} faults so far", flush=True)
            if is_over():
                break


def print_table(lanes: dict[str, Lane], title: str, part: int) -> None:
    counts = {engine: Counter[str]() for engine in lanes}
    for engine, lane in lanes.items():
        for key, count in lane.hits.items():
            counts[engine][key[part]] += count
    print(f"\n{title:22}", *(f"{engine:>10}" for engine in lanes))
    for name in sorted(set().union(*counts.values())):
        print(f"{name:22}", *(f"{counts[engine][name]:10}" for engine in lanes))


def main() -> int:
    options = parse()
    disk.enter_private_namespace()
    needs_broker = any("kafka" in job for job in options.jobs)
    with sites.broker() if needs_broker else nullcontext() as broker, ThreadPoolExecutor() as pool:
        lanes = {engine: Lane(options.program.resolve(), broker) for engine in options.engines}
        start = time.monotonic()
        end = start + options.seconds
        for each in [pool.submit(play, *lane, options, end) for lane in lanes.items()]:
            each.result()
        seconds = time.monotonic() - start

    for engine, lane in lanes.items():
        for note in lane.notes:
            print(f"On {engine}, {note}")
    print_table(lanes, "Faults by job", 0)
    print_table(lanes, "Faults by kind", 1)
    faults = sum(lane.hits.total() for lane in lanes.values())
    checks = sum(lane.checks for lane in lanes.values())
    findings = sum(lane.findings for lane in lanes.values())
    print(f"\n{faults} faults hit in {seconds:.0f} s; {checks} checks; {findings} findings")
    return 1 if findings or faults == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
