"""Debezium's messages: their forms, their logical types, and public samples of them."""

import base64
import datetime as dt
import os
import subprocess
from decimal import Decimal

import pytest
from harness.changes import change, put, send, with_schema
from harness.feeds import Feed, comparable, parse, to_json

DECIMAL = "org.apache.kafka.connect.data.Decimal"
EPOCH = dt.datetime(1970, 1, 1)


def logical(type, name, **parameters):
    name = name if name.startswith("org.") else f"io.debezium.{name}"
    return {"type": type, "name": name, "parameters": parameters}


def decimal(scale, precision):
    return logical("bytes", DECIMAL, scale=str(scale), **{"connect.decimal.precision": precision})


def unscaled(number):
    return base64.b64encode(number.to_bytes(16, signed=True)).decode()


def load(feed, **fields):
    """One row, from a schema node and a value for each field."""
    row = {"id": 1} | {name: value for name, (_, value) in fields.items()}
    nodes = {name: node for name, (node, _) in fields.items()}
    return send(feed, with_schema(change("c", 1, row), id={"type": "int32"}, **nodes))


def as_text(feed, column, kind):
    """Bytes as base64, which is how ClickHouse's String holds them."""
    if not kind.lower().startswith(("blob", "bytea", "binary")):
        return feed.as_text(column, kind)
    call = {"duckdb": "base64({})", "postgres": "encode({}, 'base64')"}
    return call.get(feed.warehouse.engine, "BASE64_ENCODE({})").format(column)


def texts(feed):
    """The rows' values as text, by field, whether they are parked or not."""
    types = {name.lower(): kind for name, kind in feed.warehouse.columns(feed.table).items()}
    fields = feed.state("field, column_name, awaited", "drumlin_fields", "field")
    named = {field: column for field, column, awaited in fields if not awaited}
    named["_extra"] = "_EXTRA" if feed.warehouse.engine == "snowflake" else "_extra"
    cells = [
        f"""{as_text(feed, f'"{column}"', types[column.lower()])} AS c{at}"""
        for at, column in enumerate(named.values())
    ]
    rows = []
    for cells_of_row in feed.select(", ".join(cells)):
        row = dict(zip(named, cells_of_row, strict=True))
        parked = parse(row.pop("_extra") or "{}")
        rows.append(row | {k: v if isinstance(v, str) else to_json(v) for k, v in parked.items()})
    return rows


def moment(text):
    return dt.datetime.fromisoformat(text.removesuffix(" Z").removesuffix("Z"))


def test_logical_types_are_exact(feed):
    load(
        feed,
        price=(decimal(2, 10), "BNI="),
        debt=(decimal(9, 38), unscaled(-(10**38) + 1)),
        rate=(logical("struct", "data.VariableScaleDecimal"), {"scale": 3, "value": "/w=="}),
        born=(logical("int32", "time.Date"), -1),
        opens=(logical("int64", "time.MicroTime"), 3_723_000_004),
        seen=(logical("int64", "time.MicroTimestamp"), -1),
        made=(logical("int64", "org.apache.kafka.connect.data.Timestamp"), 7258118399999),
        photo=({"type": "bytes"}, "AAEC"),
        doc=(logical("string", "data.Json"), '{"a": [1.50, null]}'),
        days=({"type": "array", "items": logical("int32", "time.Date")}, [0, None]),
    )
    (row,) = texts(feed)
    assert Decimal(row["price"]) == Decimal("12.34")
    assert row["debt"] == f"-{'9' * 29}.{'9' * 9}"
    assert Decimal(row["rate"]) == Decimal("-0.001")
    assert (row["born"], row["opens"]) == ("1969-12-31", "01:02:03.000004")
    assert row["photo"] == "AAEC"
    assert moment(row["seen"]) == dt.datetime(1969, 12, 31, 23, 59, 59, 999999)
    assert moment(row["made"]) == dt.datetime(2199, 12, 31, 23, 59, 59, 999000)
    assert parse(row["doc"]) == {"a": [Decimal("1.5"), None]}
    assert parse(row["days"]) == ["1970-01-01", None]
    assert feed.select("_extra") == [(None,)]


@pytest.mark.engines("duckdb")
def test_values_that_no_column_of_their_type_holds_are_parked_in_words(feed):
    timestamp = logical("int64", "time.MicroTimestamp")
    load(
        feed,
        until=(timestamp, 9223372036825200000),
        since=(timestamp, -9223372036832400000),
        took=(logical("int64", "time.MicroTime"), -3_020_399_000_000),
    )
    assert parse(feed.select("_extra")[0][0]) == {
        "until": "infinity",
        "since": "-infinity",
        "took": "-838:59:59",
    }


@pytest.mark.engines("duckdb")
def test_with_no_schema_nothing_is_guessed(feed):
    send(feed, put(1, id=1, price="BNI=", born=16852))
    feed.assert_holds([{"id": 1, "price": "BNI=", "born": 16852}])


@pytest.mark.engines("duckdb", "clickhouse")
def test_null_stays_null_whatever_the_schema_gives_as_default(feed):
    stage = {"type": "string", "default": "new"}
    for event in (put(1, id=1, stage="won"), put(2, id=1, stage=None), put(3, id=2, stage=None)):
        send(feed, with_schema(event, id={"type": "int32"}, stage=stage))
    assert feed.select("id, stage", "ORDER BY id") == [(1, None), (2, None)]


@pytest.mark.engines("duckdb")
def test_messages_that_change_no_row_are_passed_over_and_broken_ones_are_kept(feed):
    source = {"connector": "mysql"}
    whole = to_json(with_schema(put(1, id=1), id={"type": "int32"}))
    result = send(
        feed,
        whole,
        {"ts_ms": 5},
        {"source": source, "ddl": "DROP TABLE t", "tableChanges": []},
        {"status": "BEGIN", "id": "1", "event_count": None, "data_collections": None},
        "null",
        whole[:-20] + "}",
        change("x", 2, {"id": 2}),
        change("u", 3),
        change("d", 4),
        {"id": 3, "op": "a column", "source": {"of": "a row"}},
        status=4,
    )
    assert to_json(result).count("feed.not-changes") == 3
    assert [(line, code) for line, code, _ in feed.dead_letters()] == [
        (6, "feed.bad-json"),
        (7, "feed.bad-change"),
        (8, "feed.bad-change"),
        (9, "feed.bad-key"),
    ]
    feed.assert_holds([{"id": 1}, {"id": 3, "op": "a column", "source": {"of": "a row"}}])


def meant(node, value):
    """A value as its schema means it, by Debezium's reference."""
    name = node.get("name", "").rpartition(".")[2]
    if value is None:
        return None
    if name == "Decimal" and isinstance(value, str):
        digits = int.from_bytes(base64.b64decode(value), signed=True)
        return Decimal(f"{digits}e-{node['parameters']['scale']}")
    if name == "Date":
        return EPOCH + dt.timedelta(days=value)
    if name in ("Timestamp", "MicroTimestamp"):
        return EPOCH + dt.timedelta(microseconds=value * (1000 if name == "Timestamp" else 1))
    if name == "ZonedTimestamp":
        return dt.datetime.fromisoformat(value)
    if name == "MicroTime":
        return (EPOCH + dt.timedelta(microseconds=value)).time()
    return parse(value) if name == "Json" else value


def reads_as(text, value):
    if value is None or isinstance(value, str):
        return text == value
    if isinstance(value, dt.datetime | dt.time):
        return type(value).fromisoformat(text) == value
    return comparable(parse(text)) == comparable(value)


def row_of(message):
    """None for a message that is not about a row."""
    nodes = (message.get("schema") or {}).get("fields", [])
    row = message.get("payload", message)
    if "ddl" in row:
        return None
    if "op" in row:
        nodes = next((node["fields"] for node in nodes if node["field"] == "after"), nodes)
        row = row["after"] or row["before"] or {}
    by_name = {node["field"]: node for node in nodes}
    return {k: meant(by_name.get(k, {}), v) for k, v in row.items() if not k.startswith("__")}


@pytest.mark.engines("duckdb")
def test_every_public_sample_loads_with_each_value_readable(drumlin, warehouse, corpus):
    files = [*corpus.glob("cdc/debezium*/*[a-z0-9].[jt]*"), *corpus.glob("cdc/*/debezium*.1")]
    assert len(files) > 25
    for number, path in enumerate(sorted(files)):
        text = path.read_text()
        lines = [line.removeprefix("****^") for line in text.splitlines() if line.strip()]
        messages = [parse(text)] if path.suffix == ".json" else list(map(parse, lines))
        if "expected_snapshot" in messages[0]:
            messages = list(messages[0].values())
            path = drumlin.write("unwrapped.jsonl", "\n".join(map(to_json, messages)).encode())
        if "fields" in messages[0]:
            continue  # A schema with no message.
        feed = Feed(drumlin, warehouse, f"sample{number}")
        feed.ingest(path, "--format", "debezium")
        expected = [row for row in map(row_of, messages) if row is not None]
        found = texts(feed) if expected else []
        assert len(found) == len(expected), path
        for row, wanted in zip(found, expected, strict=True):
            wrong = {k: (row.get(k), v) for k, v in wanted.items() if not reads_as(row.get(k), v)}
            assert not wrong, path


WRITE_AVRO = """
import fastavro, json, sys
schema, records = json.load(sys.stdin)
fastavro.writer(sys.stdout.buffer, schema, records)
"""


def load_avro(feed, schema, events):
    python = f"{os.environ['DRUMLIN_DEV_HOME']}/serializers/bin/python"
    given = to_json([schema, events]).encode()
    written = subprocess.run(
        [python, "-c", WRITE_AVRO], input=given, capture_output=True, check=True
    )
    path = feed.drumlin.write("changes.avro", written.stdout)
    feed.ingest(path, "--format", "debezium", "--key", "id")


def record(name, **fields):
    members = [{"name": field, "type": type} for field, type in fields.items()]
    return {"type": "record", "name": name, "fields": members}


@pytest.mark.engines("duckdb")
def test_envelopes_in_avro_have_their_types_and_their_order(feed):
    seen = {"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"}
    schema = record(
        "Envelope",
        before=["null", record("Value", id="int", seen=["null", seen])],
        after=["null", "Value"],
        source=record("Source", connector="string", lsn="long"),
        op="string",
    )
    events = [put(2, id=1, seen=5), put(1, id=1, seen=4), put(3, id=2, seen=9223372036825200000)]
    load_avro(feed, schema, [*events, put(4, id=3), change("d", 5, before={"id": 3})])
    assert feed.select("id, seen, _extra", "ORDER BY id") == [
        (1, EPOCH + dt.timedelta(microseconds=5), None),
        (2, None, '{"seen":"infinity"}'),
    ]


@pytest.mark.engines("duckdb")
def test_a_public_avro_schema_carries_the_public_events(feed, corpus):
    folder = corpus / "cdc/risingwave"
    events = list(map(parse, (folder / "debezium_log_no_schema_field.1").read_text().splitlines()))
    load_avro(feed, parse((folder / "debezium_avro_msg_schema.avsc").read_text()), events)
    rows = {(event["after"] or event["before"])["id"]: event["after"] for event in events}
    feed.assert_holds([row for row in rows.values() if row])
