"""Writes each CRM record to a topic as the event that Debezium would make of its insert.

usage: python produce_changes.py BROKERS TOPIC FILE [AVRO_SCHEMA_FILE]

With a schema file it writes the schema there, and Avro framed with the schema id 1.
"""

import io
import json
import sys
from pathlib import Path
from typing import Any

import fastavro
from confluent_kafka import Producer

AVRO_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
SOURCE = {"connector": "postgresql", "table": "leads", "ts_ms": 1767225600000, "lsn": 0}


def row_of(line: str) -> dict[str, Any]:
    """A column holds nested values as JSON text."""
    return {
        name: json.dumps(value) if isinstance(value, list | dict) else value
        for name, value in json.loads(line).items()
    }


def avro_record(name: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
    kinds = {f: type(value) for row in rows for f, value in row.items() if value is not None}
    fields = [{"name": field, "type": ["null", AVRO_TYPES[kinds[field]]]} for field in rows[0]]
    return {"type": "record", "name": name, "fields": fields}


def envelope(rows: list[dict[str, Any]]) -> dict[str, Any]:
    fields = {
        "before": ["null", avro_record("Value", rows)],
        "after": ["null", "Value"],
        "source": avro_record("Source", [SOURCE]),
        "op": "string",
    }
    members = [{"name": name, "type": kind} for name, kind in fields.items()]
    return {"type": "record", "name": "Envelope", "fields": members}


def main(brokers: str, topic: str, file: str, schema_file: str | None = None) -> None:
    with open(file) as lines:
        schema = envelope([row_of(line) for line in lines.readlines(100_000)])
    if schema_file:
        Path(schema_file).write_text(json.dumps(schema))
    parsed = fastavro.parse_schema(schema)

    def encoded(event: dict[str, Any]) -> bytes:
        if not schema_file:
            return json.dumps(event, separators=(",", ":")).encode()
        body = io.BytesIO()
        fastavro.schemaless_writer(body, parsed, event)
        return b"\0\0\0\0\1" + body.getvalue()

    producer = Producer({"bootstrap.servers": brokers, "linger.ms": 100})
    with open(file) as lines:
        for lsn, line in enumerate(lines, 1):
            event = {"before": None, "after": row_of(line), "source": SOURCE | {"lsn": lsn}}
            producer.produce(topic, encoded(event | {"op": "c"}))
            if lsn % 50_000 == 0:
                producer.flush()
    producer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
