"""Sources that declare their schemas, which outrank what their values suggest."""

import json
from decimal import Decimal

import pytest
from harness.feeds import Feed, comparable, kinds, parse, to_json, without_nulls

LOCAL = ("duckdb", "postgres", "clickhouse")
TEXT, INTEGER = {"type": ["null", "string"]}, {"type": ["null", "integer"]}


def singer(schema, *records):
    head = {"type": "SCHEMA", "stream": "leads", "schema": schema, "key_properties": []}
    return [head, *({"type": "RECORD", "stream": "leads", "record": it} for it in records)]


def declaring(**fields):
    return {"type": "object", "properties": fields}


def avro_long(number):
    """Enough for the lengths of these tests."""
    number *= 2
    return bytes([number]) if number < 128 else bytes([number & 127 | 128, number >> 7])


def avro_text(text):
    return avro_long(len(text)) + text.encode()


def avro_file(fields, *values):
    """One record, of strings."""
    schema = json.dumps({"type": "record", "name": "lead", "fields": fields})
    record, mark = b"".join(map(avro_text, values)), bytes(range(16))
    head = b"Obj\1" + avro_long(1) + avro_text("avro.schema") + avro_text(schema) + b"\0" + mark
    return head + avro_long(1) + avro_long(len(record)) + record + mark


def test_columns_get_their_declared_types_before_they_have_values(feed, warehouse):
    feed.declare('format = "singer"\nexclude = "ssn"')
    day = {"type": "string", "format": "date"}
    feed.load(*singer(declaring(id=INTEGER, born=day, seats=INTEGER, ssn=TEXT), {"id": 1}))
    columns = warehouse.columns(feed.table)
    assert "date" in columns["born"].lower()
    assert "ssn" not in columns
    result = feed.load(
        *singer(declaring(id=INTEGER, born=day, seats=INTEGER), {"id": 2, "seats": 3})
    )
    assert (result["applied"], result["waiting"]) == ([], [])


@pytest.mark.engines(*LOCAL)
def test_a_declared_change_of_type_is_a_plan_and_old_messages_do_not_undo_it(feed, drumlin):
    feed.declare('format = "singer"')
    old, new = declaring(id=INTEGER, zip=INTEGER), declaring(id=INTEGER, zip=TEXT)
    feed.load(*singer(old, {"id": 1, "zip": 2134}))
    result = feed.load(*singer(new, {"id": 2}))
    assert kinds(result["waiting"]) == [("convert_column", "zip")]
    assert [warning["code"] for warning in result["diagnostics"]] == ["feed.incompatible-schema"]
    assert "incompatible" in [entry["event"] for entry in drumlin.json("history")["entries"]]

    (plan,) = feed.load(*singer(new, {"id": 3, "zip": "LS1"}), *singer(old, {"id": 4, "zip": 7}))[
        "waiting"
    ]
    feed.release(plan)
    assert feed.load(*singer(old, {"id": 5, "zip": 8}))["waiting"] == []
    assert feed.select("zip", "ORDER BY id") == [("2134",), (None,), ("LS1",), ("7",), ("8",)]


@pytest.mark.engines(*LOCAL)
def test_a_first_batch_may_mix_schemas(feed):
    feed.declare('format = "singer"')
    old, new = declaring(id=INTEGER, zip=INTEGER), declaring(id=INTEGER, zip=TEXT, tier=TEXT)
    result = feed.load(*singer(old, {"id": 1, "zip": 7}), *singer(new, {"id": 2, "zip": "LS1"}))
    assert (result["waiting"], result["values_parked"]) == ([], 0)
    assert feed.select("zip, tier", "ORDER BY id") == [("7", None), ("LS1", None)]


@pytest.mark.engines("duckdb")
def test_a_declared_field_is_gone_only_when_its_schema_drops_it(feed):
    feed.declare('format = "singer"')
    old = declaring(id=INTEGER, fax=TEXT, name=TEXT, seats=INTEGER) | {"required": ["fax"]}
    feed.load(*singer(old, *({"id": at, "fax": "1", "name": "P", "seats": 1} for at in range(20))))
    partial = ({"id": at, "fax": "1", "seats": 1} for at in range(20, 60))
    assert feed.load(*singer(old, *partial))["waiting"] == []
    result = feed.load(*singer(declaring(id=INTEGER, name=TEXT, seats=INTEGER), {"id": 60}))
    assert (result["rows"], kinds(result["waiting"])) == (1, [("remove_field", "fax")])


@pytest.mark.engines("duckdb")
def test_an_alias_is_evidence_of_a_rename(feed, drumlin):
    def text(name, *aliases):
        return {"name": name, "type": "string", "aliases": aliases}

    drumlin.write("1.avro", avro_file([text("id"), text("tel")], "a", "5"))
    drumlin.write("2.avro", avro_file([text("contact", "tel"), text("id")], "x", "b"))
    (plan,) = feed.ingest("1.avro", "2.avro")["waiting"]
    assert "alias" in plan["changes"][0]["reason"]
    subjects = drumlin.json("registry", "list")["versions"]
    source = next(it for it in subjects if it["subject"].endswith("-source"))
    assert [(it["kind"], it["to"]) for it in source["changes"]] == [("renamed", "contact")]
    feed.release(plan)
    assert feed.select("contact", "ORDER BY id") == [("5",), ("x",)]


def example_of(schema, seed):
    """A value that a JSON Schema allows."""
    named = schema.get("type", "string") if isinstance(schema, dict) else "string"
    kind = next((it for it in ([named] if isinstance(named, str) else named) if it != "null"), None)
    if kind == "object":
        members = schema.get("properties", {})
        return {name: example_of(member, seed) for name, member in members.items()}
    if kind == "array":
        return [example_of(schema.get("items", {}), seed)]
    if kind == "string":
        form = schema.get("format") if isinstance(schema, dict) else None
        times = {"date": "2021-07-19", "date-time": "2021-07-19T10:20:30Z", "time": "10:20:30"}
        return times.get(form, f"text {seed}")
    return {"integer": seed, "number": seed + Decimal("0.5"), "boolean": True}.get(kind)


def is_same(found, sent):
    """The engines print dates and times, and doubles, in their own ways."""
    if isinstance(sent, str) and sent.startswith(("2021-", "10:20")):
        return all(part in str(found) for part in sent.rstrip("Z").split("T"))
    return comparable(found) == comparable(sent)


@pytest.mark.engines(*LOCAL)
@pytest.mark.parametrize("source", ["drift-airbyte-pipedrive", "drift-airbyte-close-com"])
def test_real_series_of_schemas_replay(drumlin, warehouse, corpus, source):
    folders = sorted(path.parent for path in (corpus / "crm" / source).glob("*/versions.tsv"))
    assert folders
    for folder in folders:
        feed, sent, files = Feed(drumlin, warehouse, f"t_{folder.name}"), [], []
        for at, path in enumerate(sorted(folder.glob("v*.json"))):
            schema = parse(path.read_bytes())
            sent.append(example_of(schema | {"type": "object"}, at) | {"version_": at})
            lines = "".join(to_json(message) + "\n" for message in singer(schema, sent[-1]))
            files.append(drumlin.write(f"{folder.name}/{path.name}l", lines.encode()))
        assert feed.ingest(*files, "--format", "singer")["rows"] == len(sent)
        rows = sorted(
            (values | parked for values, parked in feed.rows()), key=lambda it: it["version_"]
        )
        for row, record in zip(rows, sent, strict=True):
            wrong = {
                name: row.get(name) for name in record if not is_same(row.get(name), record[name])
            }
            assert wrong == {}, (folder.name, record)


@pytest.mark.engines(*LOCAL)
def test_real_series_of_records_replay(drumlin, warehouse, corpus):
    series = sorted((corpus / "crm/drift-records-airbyte-pipedrive").glob("*/versions.tsv"))
    assert series
    for folder in (path.parent for path in series):
        feed, sent = Feed(drumlin, warehouse, f"t_{folder.name}"), []
        for path in sorted(folder.glob("v*.jsonl")):
            records = [parse(line)["data"] for line in path.read_bytes().splitlines()]
            feed.load(*records)
            sent += records
        found = [without_nulls(values | parked) for values, parked in feed.rows()]
        for record in sent:
            found.remove(without_nulls(record))
        assert found == []
