"""Times Drumlin beside its peers, on the same seeded data, and prints a Markdown table.

A time counts only once its result has been checked. Each is the median of the runs.
"""

import argparse
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from bench import backfill, drift, ingest, planning, registry, scd, service, shapes, sql, topics
from bench.measure import HEADING, ROOT, SIZES, Bench

JOBS: dict[str, Callable[[Bench], None]] = {
    "ingest": ingest.job,
    "drift": drift.job,
    "kafka": topics.job,
    "service": service.job,
    "registry": registry.job,
    "shapes": shapes.job,
    "scd": scd.job,
    "backfill": backfill.job,
    "planning": planning.job,
    "tpcds": sql.tpcds,
    "statements": sql.growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=JOBS, help="all of them, if none is named")
    parser.add_argument("--size", choices=SIZES, default="usual")
    parser.add_argument("--engines", default="clickhouse,duckdb,postgres")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/bin/drumlin")
    options = parser.parse_args()
    bench = Bench(
        program=options.program.resolve(),
        engines=options.engines.split(","),
        runs=options.runs,
        seed=options.seed,
        size=options.size,
        with_peers=not options.no_peers,
    )

    version = subprocess.check_output([bench.program, "--version"], text=True).strip()
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    print(f"{version}; {processor}, {os.cpu_count()} cores; medians of {bench.runs}\n\n{HEADING}")
    for name in options.jobs or JOBS:
        JOBS[name](bench)


if __name__ == "__main__":
    main()
