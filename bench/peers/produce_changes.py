"""Writes CRM records to Kafka as the events that Debezium's connector for Postgres would make.

usage: python produce_changes.py BROKERS TOPIC FILE FOLDER

TOPIC.JSON, TOPIC.Avro and TOPIC.Protobuf get an insert of each record. TOPIC.updates gets, as JSON,
an update of every fifth, which adds one visit. The schemas go to FOLDER, and the frames give each
encoding's key the id 1 and its value the id 2. Encoding takes far longer than the runs that read
the messages, so FOLDER keeps those too, and a later call only sends them.
"""

import importlib
import io
import json
import pickle
import sys
from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import fastavro
import grpc_tools.protoc
from confluent_kafka import Producer

Fields = dict[str, Any]
Encoder = Callable[[Fields], bytes]

AVRO_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
PROTO_TYPES = {bool: "bool", int: "int64", float: "double", str: "string"}
START_MS = 1767225600000


def row_of(line: str) -> Fields:
    """A column holds nested values as JSON text."""
    return {
        name: json.dumps(value) if isinstance(value, list | dict) else value
        for name, value in json.loads(line).items()
    }


def event_of(row: Fields, op: str, number: int) -> Fields:
    lsn, now = 30_000_000 + 400 * number, START_MS + number
    source = {"version": "3.2.0.Final", "connector": "postgresql", "name": "crm", "ts_ms": now}
    source |= {"snapshot": "false", "db": "crm", "sequence": f'["{lsn - 48}","{lsn}"]'}
    source |= {"ts_us": now * 1000, "schema": "public", "table": "leads", "txId": number}
    return {"before": None, "after": row, "source": source | {"lsn": lsn}, "op": op, "ts_ms": now}


def kinds_of(rows: list[Fields]) -> dict[str, type]:
    kinds = {name: type(value) for row in rows for name, value in row.items() if value is not None}
    return {name: kinds[name] for name in rows[0]}


def as_json(fields: Fields) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()


def avro_encoders(folder: Path, row: dict[str, type], source: dict[str, type]) -> list[Encoder]:
    def record(name: str, fields: Fields) -> Fields:
        members = [{"name": field, "type": kind} for field, kind in fields.items()]
        return {"type": "record", "name": name, "fields": members}

    def encoder(name: str, schema: Fields, frame: bytes) -> Encoder:
        (folder / f"{name}.avsc").write_text(json.dumps(schema))
        parsed = fastavro.parse_schema(schema)

        def encode(fields: Fields) -> bytes:
            body = io.BytesIO()
            if "after" in fields:  # Naming the union's branch saves trying the row against each.
                fields = fields | {"after": ("Value", fields["after"])}
            fastavro.schemaless_writer(body, parsed, fields)
            return frame + body.getvalue()

        return encode

    columns = {name: ["null", AVRO_TYPES[kind]] for name, kind in row.items()}
    envelope = {
        "before": ["null", record("Value", columns)],
        "after": ["null", "Value"],
        "source": record("Source", {name: AVRO_TYPES[kind] for name, kind in source.items()}),
        "op": "string",
        "ts_ms": "long",
    }
    return [
        encoder("key", record("Key", {"id": "long"}), b"\0\0\0\0\1"),
        encoder("value", record("Envelope", envelope), b"\0\0\0\0\2"),
    ]


def proto_encoders(folder: Path, row: dict[str, type], source: dict[str, type]) -> list[Encoder]:
    def message(name: str, fields: dict[str, str]) -> str:
        members = [f"{kind} {field} = {at};" for at, (field, kind) in enumerate(fields.items(), 1)]
        return f"message {name} {{ {' '.join(members)} }}"

    def encoder(name: str, messages: list[str], frame: bytes) -> Encoder:
        (folder / f"{name}.proto").write_text("\n".join(['syntax = "proto3";', *messages]))
        command = ["protoc", f"-I{folder}", f"--python_out={folder}", f"{name}.proto"]
        assert grpc_tools.protoc.main(command) == 0
        first = getattr(importlib.import_module(f"{name}_pb2"), messages[0].split()[1])
        return lambda fields: frame + bytes(first(**fields).SerializeToString())

    sys.path.insert(0, str(folder))
    envelope = {"before": "Value", "after": "Value", "source": "Source"}
    messages = [
        message("Envelope", envelope | {"op": "string", "ts_ms": "int64"}),
        message("Value", {name: f"optional {PROTO_TYPES[kind]}" for name, kind in row.items()}),
        message("Source", {name: PROTO_TYPES[kind] for name, kind in source.items()}),
    ]
    return [
        encoder("key", [message("Key", {"id": "int64"})], b"\0\0\0\0\1\0"),
        encoder("value", messages, b"\0\0\0\0\2\0"),
    ]


def messages(file: str, folder: Path) -> Iterator[tuple[str, bytes, bytes]]:
    """Each with the end of its topic's name, its key and its value."""
    with open(file) as lines:
        columns = kinds_of([row_of(line) for line in lines.readlines(100_000)])
    source = kinds_of([event_of({}, "c", 0)["source"]])
    encodings: dict[str, list[Encoder]] = {
        "JSON": [as_json, as_json],
        "Avro": avro_encoders(folder, columns, source),
        "Protobuf": proto_encoders(folder, columns, source),
    }
    with open(file) as lines:
        for number, line in enumerate(lines, 1):
            row = row_of(line)
            key, event = {"id": row["id"]}, event_of(row, "c", 2 * number)
            for name, (encode_key, encode_value) in encodings.items():
                yield name, encode_key(key), encode_value(event)
            if row["id"] % 5 == 0:
                update = event_of(row | {"visits": row["visits"] + 1}, "u", 2 * number + 1)
                yield "updates", as_json(key), as_json(update)


def main(brokers: str, topic: str, file: str, folder: str) -> None:
    kept = Path(folder, "messages.pickle")
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        with kept.with_suffix(".part").open("wb") as unfinished:
            for some in batched(messages(file, kept.parent), 50_000, strict=False):
                pickle.dump(some, unfinished)
        kept.with_suffix(".part").rename(kept)
    producer = Producer({"bootstrap.servers": brokers, "linger.ms": 100})
    with kept.open("rb") as encoded:
        while encoded.peek():
            for name, key, value in pickle.load(encoded):
                producer.produce(f"{topic}.{name}", value, key)
            producer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
