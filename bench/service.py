"""`drumlin serve`: how soon a new field can be queried, and many webhooks at once."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from harness.clients import Client
from harness.program import Drumlin
from harness.service import Service, serving

from bench.ingest import OURS
from bench.measure import Bench, Timing, median, report, require, timed, warehouse

RECORDS = "/api/v1/feeds/leads/records"
SENDERS = 16


@contextmanager
def service(bench: Bench, client: Client, folder: Path) -> Iterator[Service]:
    drumlin = Drumlin(folder)
    drumlin.options = ["--env", "dev", "--warehouse", client.url]
    drumlin.write("drumlin.toml", f'[feed.leads]\nhttp = true\ntable = "{OURS}"')
    path = f"{bench.program.parent}:{os.environ['PATH']}"
    with serving(drumlin, env={"PATH": path}) as running:
        yield running


def new_fields(bench: Bench, engine: str) -> None:
    """An answer means that the column was rehearsed and added, and the row stored."""
    stored, fields = bench.choose(1_000, 100_000, 1_000_000), bench.choose(10, 100, 100)
    with warehouse(engine) as (client, folder):
        with service(bench, client, folder) as running:
            for first in range(0, stored, 100_000):
                rows = range(first, min(stored, first + 100_000))
                running.json("POST", RECORDS, [{"id": n, "name": f"n{n}"} for n in rows])
            posts = [partial(running.json, "POST", RECORDS, {f"f{n}": 1}) for n in range(fields)]
            times = sorted(timed(post).seconds for post in posts)
        every = " + ".join(f"count(f{n})" for n in range(fields))
        require(client.sql(f"SELECT {every} FROM {OURS}") == [(fields,)], "a field has no column")
    work = f"A new field over HTTP, beside {stored:,} rows on {engine}"
    report(f"{work}: median", median([Timing(each) for each in times]))
    report(f"{work}: 99th percentile", Timing(times[round(fields * 0.99) - 1]), goal="1 s")


def webhooks(bench: Bench, engine: str) -> None:
    count = bench.choose(100, 1_000, 20_000)
    with warehouse(engine) as (client, folder):
        with service(bench, client, folder) as running:
            post = partial(running.json, "POST", RECORDS)
            with ThreadPoolExecutor(SENDERS) as pool:
                timing = timed(lambda: list(pool.map(post, ({"id": n} for n in range(count)))))
        found = client.sql(f"SELECT count(*), count(DISTINCT id) FROM {OURS}")
        require(found == [(count, count)], "a record was lost or doubled")
    report(f"{count:,} webhooks from {SENDERS} senders, into {engine}", timing)


def job(bench: Bench) -> None:
    for engine in bench.engines:
        new_fields(bench, engine)
        webhooks(bench, engine)
