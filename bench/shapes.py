"""Other files and other records, each at two sizes, to show how the time grows."""

import json
import random
from collections.abc import Callable
from functools import partial
from typing import Any

from bench.ingest import OURS, ingest
from bench.measure import Bench, Timing, report, require, warehouse
from bench.records import Records


def sparse(choices: random.Random) -> dict[str, Any]:
    return {f"field_{n}": choices.randrange(1000) for n in choices.sample(range(800), 20)}


def deep(choices: random.Random) -> dict[str, Any]:
    value: Any = choices.randrange(1000)
    for level in range(50):
        value = {f"level_{level}": value}
    return {"nested": value}


def load_file(bench: Bench, engine: str, records: Records, extension: str) -> Timing:
    with warehouse(engine) as (client, folder):
        timing = ingest(bench, client, folder, records.file(extension))
        records.check(client, OURS)
        return timing


def load_shape(
    bench: Bench, engine: str, count: int, shape: Callable[[random.Random], dict[str, Any]]
) -> Timing:
    choices = random.Random(bench.seed)
    with warehouse(engine) as (client, folder):
        with (folder / "records.jsonl").open("w") as file:
            file.writelines(json.dumps({"id": n} | shape(choices)) + "\n" for n in range(count))
        timing = ingest(bench, client, folder, "records.jsonl")
        found = client.sql(f"SELECT count(DISTINCT id) FROM {OURS}")
        require(found == [(count,)], "some records are missing")
        return timing


def job(bench: Bench) -> None:
    largest = bench.choose(10_000, 500_000, 10_000_000)
    for engine in bench.engines:
        for count in (largest // 10, largest):
            records = Records(count, bench.seed)
            works = {
                f"records from `.{extension}`": partial(
                    load_file, bench, engine, records, extension
                )
                for extension in ("jsonl.gz", "csv", "parquet")
            }
            works["records with 20 of 800 fields"] = partial(
                load_shape, bench, engine, count, sparse
            )
            works["records 50 levels deep"] = partial(load_shape, bench, engine, count, deep)
            for name, work in works.items():
                report(f"{count:,} {name}, on {engine}", bench.repeat(work))
