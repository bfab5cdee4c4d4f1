"""JSON Lines into each engine, beside the engine's own loader."""

import http.client
import json
import subprocess
import urllib.parse
from functools import partial
from pathlib import Path

from harness.clients import Client

from bench.measure import SCHEMA, Bench, Timing, median, report, require, run, timed, warehouse
from bench.records import FIELDS, Records

OURS = f"{SCHEMA}.ours"
THEIRS = f"{SCHEMA}.theirs"

#: Each engine's loader, and the goal against it.
LOADERS = {
    "clickhouse": ("`JSONEachRow` into a ready table", "2×"),
    "duckdb": ("`read_json`", "1.3×"),
    "postgres": ("`COPY` of ready binary rows", "0.8×"),
}


def ingest(bench: Bench, client: Client, folder: Path, *arguments: str | Path) -> Timing:
    timing = run(bench.drumlin(client, "ingest", "--table", OURS, *arguments), folder)
    require(not json.loads(timing.output)["values_parked"], "some values were parked")
    return timing


def post_file(url: str, statement: str, path: Path) -> None:
    address = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname or "", address.port, blocksize=1 << 20)
    query = urllib.parse.urlencode({"query": statement, "async_insert": 0})
    with path.open("rb") as body:
        connection.request("POST", f"/?{query}", body, {"Content-Length": str(path.stat().st_size)})
    reply = connection.getresponse()
    require(reply.status == 200, reply.read().decode())


def run_peer(client: Client, records: Path, folder: Path) -> Timing:
    """ClickHouse and Postgres get a ready table like Drumlin's, and Postgres ready binary rows."""
    if client.engine == "duckdb":
        return timed(partial(client.sql, f"CREATE TABLE {THEIRS} AS FROM read_json('{records}')"))
    columns = ", ".join(FIELDS)
    storage = client.words["storage"]
    client.sql(f"CREATE TABLE {THEIRS}{storage} AS SELECT {columns} FROM {OURS} LIMIT 0")
    if client.engine == "clickhouse":
        return timed(
            partial(post_file, client.url, f"INSERT INTO {THEIRS} FORMAT JSONEachRow", records)
        )

    def copy(what: str) -> None:
        command = ["psql", "--quiet", client.url, "--command", f"\\copy {what} (FORMAT binary)"]
        subprocess.run(command, check=True)

    rows = folder / "rows.bin"
    copy(f"{OURS} ({columns}) TO '{rows}'")
    client.sql("CHECKPOINT")
    return timed(partial(copy, f"{THEIRS} FROM '{rows}'"))


def job(bench: Bench) -> None:
    records = Records(bench.choose(10_000, 1_000_000, 10_000_000), bench.seed)
    for engine in bench.engines:
        ours, theirs = [], []
        for _ in range(bench.runs):
            with warehouse(engine) as (client, folder):
                ours.append(ingest(bench, client, folder, records.file()))
                records.check(client, OURS)
                if bench.with_peers:
                    theirs.append(run_peer(client, records.file(), folder))
                    records.check(client, THEIRS)
        loader, goal = LOADERS[engine]
        peers = {loader: median(theirs)} if theirs else {}
        report(f"{records.count:,} records into {engine}", median(ours), peers, goal)
