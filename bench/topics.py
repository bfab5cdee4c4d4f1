"""Debezium's events from Kafka into ClickHouse, beside a consumer that only reads."""

import os
import uuid
from collections import defaultdict
from functools import partial
from pathlib import Path

from harness.clients import Client

from bench.ingest import OURS
from bench.measure import (
    ROOT,
    Bench,
    Timing,
    median,
    report,
    require,
    run,
    warehouse,
    write_files,
)
from bench.records import Records

#: The extension of each encoding's schemas.
ENCODINGS = {"JSON": "", "Avro": "avsc", "Protobuf": "proto"}
MODES = {"a log": "append", "current rows": "current"}
#: The table as it would be without the updates.
NOT_UPDATED = f"(SELECT * REPLACE (visits - (id % 5 = 0) AS visits) FROM {OURS})"

#: kcat gets the settings that Drumlin reads with. With its defaults it waits most of the time.
FETCHING = [
    "fetch.wait.max.ms=10",
    "fetch.queue.backoff.ms=10",
    "fetch.max.bytes=33554432",
    "max.partition.fetch.bytes=8388608",
    "queued.max.messages.kbytes=32768",
]


def brokers() -> str:
    return os.environ["DRUMLIN_TEST_KAFKA_URL"]


def read_only(topic: str, count: int) -> Timing:
    options = ["-C", "-q", "-b", brokers(), "-t", topic, "-c", str(count), "-f", "."]
    timing = run(["kcat", *options, *(f"-X{setting}" for setting in FETCHING)])
    require(len(timing.output) == count, "the consumer did not read every message")
    return timing


def load(bench: Bench, client: Client, folder: Path, topic: str, mode: str) -> Timing:
    feed = f"""[feed.crm]
        kafka = "{brokers()}"
        topics = "{topic}"
        group = "{uuid.uuid4().hex}"
        format = "debezium"
        table = "{OURS}"
        mode = "{mode}"
    """
    write_files(folder, {"drumlin.toml": feed})
    return run(bench.drumlin(client, "ingest", "--feed", "crm", "--until-idle"), folder)


def measure(bench: Bench, records: Records, topic: str, schemas: Path, encoding: str) -> None:
    inserts, updates = f"{topic}.{encoding}", f"{topic}.updates"
    works: dict[tuple[str, int, str], list[Timing]] = defaultdict(list)
    for kind, mode in list(MODES.items()) * bench.runs:
        with warehouse("clickhouse") as (client, folder):
            for name in ("key", "value") if ENCODINGS[encoding] else ():
                schema = schemas / f"{name}.{ENCODINGS[encoding]}"
                run(bench.drumlin(client, "registry", "register", name, schema), folder)
            work = f"{encoding} inserts into ClickHouse, as {kind}"
            works[inserts, records.count, work].append(load(bench, client, folder, inserts, mode))
            records.check(client, OURS)
            if encoding == "JSON" and mode != "append":
                timing = load(bench, client, folder, updates, mode)
                records.check(client, NOT_UPDATED)
                works[updates, records.count // 5, "JSON updates of those rows"].append(timing)
    for (name, count, work), timings in works.items():
        peers = {"`kcat`": bench.repeat(partial(read_only, name, count))}
        report(f"{count:,} Debezium {work}", median(timings), peers, "0.5×")


def job(bench: Bench) -> None:
    records = Records(bench.choose(10_000, 300_000, 2_000_000), bench.seed)
    python = Path(os.environ["DRUMLIN_DEV_HOME"], "serializers/bin/python")
    script, topic = ROOT / "bench/peers/produce_changes.py", uuid.uuid4().hex
    schemas = records.file().with_suffix(".changes")
    run([python, script, brokers(), topic, records.file(), schemas])
    for encoding in ENCODINGS:
        measure(bench, records, topic, schemas, encoding)
