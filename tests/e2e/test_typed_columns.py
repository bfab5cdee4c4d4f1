"""Values that JSON has no type for reach the columns that someone made for them."""

import base64
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness.tables import rows_of


@pytest.mark.engines("duckdb", "postgres", "snowflake")
def test_declared_bytes_reach_a_binary_column_and_other_text_does_not(feed, drumlin, warehouse):
    feed.create("id bigint, data " + ("binary" if warehouse.engine == "snowflake" else "bytea"))
    assert feed.load({"id": 3, "data": base64.b64encode(b"abc").decode()})["values_parked"] == 1
    pq.write_table(
        pa.table({"id": [1, 2], "data": [b'\0\xff",', b"a"]}), drumlin.folder / "a.parquet"
    )
    assert feed.ingest("a.parquet")["values_parked"] == 0
    assert rows_of(feed, "id", "data") == [
        {"id": 1, "data": b'\0\xff",'},
        {"id": 2, "data": b"a"},
        {"id": 3},
    ]


def test_declared_bytes_get_a_column_that_takes_them(feed, drumlin, warehouse):
    pq.write_table(pa.table({"id": [1], "data": [b"ab"]}), drumlin.folder / "a.parquet")
    result = feed.ingest("a.parquet")
    assert (result["values_parked"], result["waiting"]) == (0, [])
    stored = "YWI=" if warehouse.engine == "clickhouse" else b"ab"
    assert rows_of(feed, "id", "data") == [{"id": 1, "data": stored}]


def test_nan_and_infinities_reach_a_float_column(feed, warehouse):
    clickhouse = warehouse.engine == "clickhouse"
    feed.create("id bigint, x " + ("Float64" if clickhouse else "double precision"))
    values = ["NaN", "Infinity", "-Infinity"]
    assert feed.load(*({"id": at, "x": x} for at, x in enumerate(values)))["values_parked"] == 0
    assert [
        str(float(x)) for (x,) in feed.select("toString(x)" if clickhouse else "x", "ORDER BY id")
    ] == ["nan", "inf", "-inf"]


@pytest.mark.engines("clickhouse")
def test_truths_reach_a_uint8_and_no_other_integer(feed):
    feed.create("id Int64, flag UInt8, n Nullable(Int8)")
    feed.load({"id": 1, "flag": True, "n": True}, {"id": 2, "flag": False})
    assert feed.select("id", "WHERE flag = true") == [(1,)]
    assert feed.parked() == {1: {"n": True}}


def as_json(feed, column):
    function = "toJSONString({})" if feed.warehouse.engine == "clickhouse" else "to_json({})::text"
    return [
        json.loads(cell or "null")
        for (cell,) in feed.select(function.format(column), "ORDER BY id")
    ]


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
@pytest.mark.parametrize("key", ["", "id"])
def test_an_array_is_stored_if_each_element_fits(feed, warehouse, key):
    if warehouse.engine == "clickhouse":
        feed.create("id Int64, tags Array(LowCardinality(Nullable(String))), n Array(Int16)")
    else:
        feed.create("id bigint, tags varchar[], n smallint[]")
    tags = [["a", None, "NULL", "'\"\\,{}[] å", ""], [], ["z"]]
    records = [{"id": at, "tags": each, "n": [at, -1]} for at, each in enumerate(tags)]
    # More than one vector of DuckDB's.
    records += [{"id": at, "tags": [str(at)], "n": []} for at in range(3, 2100)]
    assert feed.load(*records, key=key)["values_parked"] == 0
    assert as_json(feed, "tags") == [record["tags"] for record in records]
    assert as_json(feed, "n") == [record["n"] for record in records]
    odd = [{"tags": [1]}, {"n": [40_000]}, {"n": [[1]]}, {"n": {"a": 1}}]
    feed.load(*({"id": -1 - at} | each for at, each in enumerate(odd)), key=key)
    assert [
        json.loads(str(extra))
        for (extra,) in feed.select("CAST(_extra AS text)", "WHERE id < 0 ORDER BY id DESC")
    ] == odd


@pytest.mark.engines("duckdb", "clickhouse")
def test_structures_and_maps_are_stored_if_each_member_has_a_place(feed, warehouse):
    if warehouse.engine == "clickhouse":
        items = "Array(Tuple(sku String, days Array(Date), price Nullable(Decimal(9, 2))))"
        feed.create(f"id Int64, items {items}, counts Map(String, Int32), site Tuple(x Int32)")
    else:
        items = "STRUCT(sku text, days date[], price decimal(9, 2))[]"
        feed.create(f"id bigint, items {items}, counts MAP(text, integer), site STRUCT(x integer)")
    items = [
        {"sku": "a", "days": ["2024-02-29"], "price": 1.25},
        {"sku": "b", "days": [], "price": None},
    ]
    records = [
        {"id": at, "items": items[: at % 3], "counts": {"k": at}, "site": {"x": at}}
        for at in range(2100)
    ]
    assert feed.load(*records)["values_parked"] == 0
    for column in ("items", "counts", "site"):
        assert as_json(feed, column) == [record[column] for record in records]
    odd = (
        '{"id":-1,"items":[{"sku":"a","days":[],"more":1}],"counts":{"k":1,"k":2},"site":{"x":0.5}}'
    )
    assert feed.load(odd)["values_parked"] == 3


@pytest.mark.engines("clickhouse")
def test_an_array_that_is_not_sent_gets_its_default_or_keeps_its_value(feed):
    feed.create("id Int64, tags Array(String) DEFAULT ['new']")
    feed.load({"id": 1, "tags": []}, {"id": 2}, {"id": 3, "tags": ["a"]})
    assert as_json(feed, "tags") == [[], ["new"], ["a"]]
    feed.load({"id": 1, "tags": ["b"]}, {"id": 3}, {"id": 4}, key="id")
    assert as_json(feed, "tags") == [["b"], ["new"], ["a"], ["new"]]
