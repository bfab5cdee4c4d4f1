"""Records that gain a field every 10,000, and keyed upserts, beside dlt."""

from pathlib import Path

from harness.clients import Client

from bench.ingest import OURS, THEIRS, ingest
from bench.measure import ROOT, SCHEMA, Bench, Timing, median, peer, report, require, run, warehouse
from bench.records import Records

STRIDE = 10_000


def with_new_fields(records: Records) -> Path:
    """Each stride of records has a field of its own."""
    path = records.file().with_suffix(".drifting.jsonl")
    with records.file().open("rb") as lines, path.open("wb") as drifting:
        for at, line in enumerate(lines):
            drifting.write(b'{"custom_%d":1,%s' % (at // STRIDE, line[1:]))
    return path


def dlt(client: Client, folder: Path, file: Path, *key: str) -> Timing:
    script = [peer("dlt", "python"), ROOT / "bench/peers/dlt_load.py"]
    return run([*script, client.url, SCHEMA, "theirs", file, *key], folder)


def drifting(bench: Bench, engine: str, records: Records) -> list[Timing]:
    file = with_new_fields(records)
    every_field = " + ".join(f"count(custom_{n})" for n in range(records.count // STRIDE))
    with warehouse(engine) as (client, folder):
        timings = [ingest(bench, client, folder, file)]
        if bench.with_peers:
            timings.append(dlt(client, folder, file))
        for table in (OURS, THEIRS)[: len(timings)]:
            records.check(client, table)
            found = client.sql(f"SELECT {every_field} FROM {table}")
            require(found == [(records.count,)], f"{table} lacks some new fields' values")
        return timings


def upserts(bench: Bench, engine: str, records: Records) -> list[Timing]:
    """Half of the keys are stored already, with other values."""
    stored = Records(records.count // 2, records.seed + 1).file()
    with warehouse(engine) as (client, folder):
        ingest(bench, client, folder, stored, "--key", "id")
        timings = [ingest(bench, client, folder, records.file(), "--key", "id")]
        if bench.with_peers:
            dlt(client, folder, stored, "id")
            timings.append(dlt(client, folder, records.file(), "id"))
        for table in (OURS, THEIRS)[: len(timings)]:
            records.check(client, table)
        return timings


def job(bench: Bench) -> None:
    records = Records(bench.choose(20_000, 200_000, 1_000_000), bench.seed)
    for engine in bench.engines:
        for work, measure in (("with new fields", drifting), ("upserted", upserts)):
            runs = [measure(bench, engine, records) for _ in range(bench.runs)]
            ours, *theirs = map(median, zip(*runs, strict=True))
            peers = {"dlt": theirs[0]} if theirs else {}
            report(f"{records.count:,} records {work}, into {engine}", ours, peers, "20×")
