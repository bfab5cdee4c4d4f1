"""A number column becomes text: rehearsal, backfill and verification, at two sizes."""

import json
from functools import partial

from bench.measure import Bench, Timing, report, require, run, warehouse
from bench.scd import CUSTOMERS, fill_source


def convert(bench: Bench, engine: str, rows: int) -> Timing:
    with warehouse(engine) as (client, folder):
        fill_source(client, rows, 0)
        [(total,)] = client.sql(f"SELECT sum(employees) FROM {CUSTOMERS}")
        (folder / "odd.jsonl").write_text('{"customer_id": -1, "employees": "many"}\n')
        parked = run(bench.drumlin(client, "ingest", "odd.jsonl", "--table", CUSTOMERS), folder)
        waiting = json.loads(parked.output)["waiting"]
        [plan] = [each["id"] for each in waiting if each["changes"][0]["column"] == "employees"]
        run(bench.drumlin(client, "approve", plan), folder)
        timing = run(bench.drumlin(client, "apply", plan), folder)
        numbers = "sum(CAST(replace(employees, 'many', '0') AS BIGINT))"
        found = client.sql(f"SELECT count(employees), {numbers} FROM {CUSTOMERS}")
        require(found == [(rows + 1, total)], f"some values did not convert: {found}")
        return timing


def job(bench: Bench) -> None:
    largest = bench.choose(10_000, 1_000_000, 10_000_000)
    for engine in bench.engines:
        for rows in (largest // 10, largest):
            timing = bench.repeat(partial(convert, bench, engine, rows))
            report(f"A column of {rows:,} rows rehearsed and converted, on {engine}", timing)
