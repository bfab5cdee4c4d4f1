"""Debezium's JSON and Avro from Kafka into ClickHouse, beside a consumer that only reads."""

import os
import uuid
from functools import partial
from pathlib import Path

from bench.ingest import OURS
from bench.measure import ROOT, Bench, Timing, report, require, run, scratch, warehouse, write_files
from bench.records import Records


def read_only(brokers: str, topic: str, count: int) -> Timing:
    options = ["-C", "-q", "-b", brokers, "-t", topic, "-c", str(count), "-f", "."]
    timing = run(["kcat", *options, "-X", "fetch.wait.max.ms=10"])
    require(len(timing.output) == count, "the consumer did not read every message")
    return timing


def load(bench: Bench, records: Records, settings: str, schemas: list[Path]) -> Timing:
    with warehouse("clickhouse") as (client, folder):
        group = f'group = "{uuid.uuid4().hex}"'
        write_files(folder, {"drumlin.toml": f"[feed.crm]\n{settings}\n{group}"})
        for schema in schemas:
            run(bench.drumlin(client, "registry", "register", "leads", schema), folder)
        timing = run(bench.drumlin(client, "ingest", "--feed", "crm", "--until-idle"), folder)
        records.check(client, OURS)
        return timing


def job(bench: Bench) -> None:
    records = Records(bench.choose(10_000, 500_000, 2_000_000), bench.seed)
    brokers = os.environ["DRUMLIN_TEST_KAFKA_URL"]
    python = Path(os.environ["DRUMLIN_DEV_HOME"], "serializers/bin/python")
    for encoding in ("JSON", "Avro"):
        with scratch() as folder:
            topic, schemas = uuid.uuid4().hex, [folder / "leads.avsc"] * (encoding == "Avro")
            script = ROOT / "bench/peers/produce_changes.py"
            run([python, script, brokers, topic, records.file(), *schemas])
            peers = {"`kcat`": bench.repeat(partial(read_only, brokers, topic, records.count))}
            source = f'kafka = "{brokers}"\ntopics = "{topic}"\nformat = "debezium"'
            for kind, key in (("a log", ""), ("current rows", 'key = "id"')):
                settings = f'{source}\ntable = "{OURS}"\n{key}'
                ours = bench.repeat(partial(load, bench, records, settings, schemas))
                work = f"{records.count:,} Debezium {encoding} events into ClickHouse, as {kind}"
                report(work, ours, peers, "0.5×")
