"""Compressed files, JSON that is not in lines, Parquet and Avro."""

import gzip
import json
import math
import random
import subprocess
import zlib
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness.tables import column_types, rows_of

RECORDS = [
    {"id": 1, "name": 'Å "x" ] }', "tags": [1, {"a": None}]},
    {"id": 2, "name": "back\\", "tags": []},
    {"id": 3, "name": "", "tags": [2]},
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
on_duckdb = pytest.mark.engines("duckdb")


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def numbered(first, end):
    return "".join(f'{{"id":{n}}}\n' for n in range(first, end)).encode()


def pipe(feed, data, *arguments):
    command = feed.drumlin.command("ingest", "-", "--table", feed.table, *arguments)
    subprocess.run(command, cwd=feed.drumlin.folder, input=data, check=True, capture_output=True)


@on_duckdb
def test_json_loads_alike_however_it_is_laid_out_or_packed(feed, drumlin):
    indented = json.dumps(RECORDS, indent=2)
    data = LINES.encode()
    forms = [
        json.dumps(RECORDS).encode(),
        ("\ufeff" + indented.replace("\n", "\r\n")).encode(),
        "".join(json.dumps(record, indent=1) for record in RECORDS).encode(),
        (json.dumps(RECORDS[:1]) + "\n" + json.dumps(RECORDS[1:])).encode(),
        LINES.replace("\n", "").encode(),
        LINES.replace("\n", ",\n").encode(),
        LINES.replace("\n", "\r").encode(),
        LINES.encode("utf-16"),
        b"\xfe\xff" + indented.encode("utf-16-be"),
        LINES.encode("utf-32"),
        gzip.compress(data[:20]) + gzip.compress(b"") + gzip.compress(data[20:]) + bytes(9),
        zstd(data[:20]) + zstd(data[20:]),
        gzip.compress(indented.encode("utf-16")),
    ]
    names = [drumlin.write(f"{at}.json", form).name for at, form in enumerate(forms)]
    assert feed.ingest(*names)["rows"] == 3 * len(forms)
    assert feed.ingest(*names)["rows"] == 0
    pipe(feed, forms[-1])
    feed.assert_holds(RECORDS * (len(forms) + 1))


@on_duckdb
def test_the_records_of_a_page_are_found_by_their_path(feed, drumlin):
    page = {"ok": True, "items": [{"id": 9}], "data": {"next": {"items": 1}, "items": RECORDS}}
    drumlin.write("a.json", json.dumps(page, indent=1) + '{"data": {"items": null}}')
    error = feed.ingest("a.json", "--records", "data.rows", status=1)["error"]
    assert (error["code"], "'data.rows'" in error["message"]) == ("feed.bad-document", True)
    feed.ingest("a.json", "--records", "data.items")
    feed.assert_holds(RECORDS)


@on_duckdb
def test_a_bad_element_is_a_dead_letter_on_its_own_line(feed, drumlin):
    drumlin.write("a.json", '[\n{"id":1},\n\n{\n"id": 2 3\n},\n7,\n{"id":4}\n]')
    feed.ingest("a.json", status=4)
    assert feed.dead_letters() == [
        (4, "feed.bad-json", b'{"id":2 3}'),
        (7, "feed.not-an-object", b"7"),
    ]
    feed.assert_holds([{"id": 1}, {"id": 4}])


@on_duckdb
def test_a_file_that_cannot_be_read_gets_one_error_and_loads_nothing(feed, drumlin, warehouse):
    packed = gzip.compress(LINES.encode())
    for name, content, code, words in [
        ("a.gz", packed[:-5], "feed.bad-archive", "cut short"),
        ("a.gz", packed[:-8] + bytes(8), "feed.bad-archive", "damaged"),
        ("a.gz", packed + b"more", "feed.bad-archive", "damaged"),
        ("a.zst", zstd(LINES.encode())[:-1], "feed.bad-archive", "cut short"),
        ("a.zst", zstd(b"\n" * (80 << 20)), "feed.bad-archive", "1000 times"),
        ("a.json", json.dumps(RECORDS).encode()[:-1], "feed.bad-document", "cut short"),
        ("a.json", json.dumps(RECORDS, indent=1).encode()[:-9], "feed.bad-document", "cut short"),
        ("a.json", LINES.encode("utf-16")[:-1], "feed.bad-encoding", "UTF-16"),
        ("a.json", LINES.encode("utf-16-be"), "feed.unknown-container", "--encoding"),
        ("a.xlsx", b"PK\3\4" + bytes(20), "feed.unknown-container", "workbook"),
        ("a.txt", b"id,name\n1,a\n", "feed.not-json-lines", "--format csv"),
        ("a.parquet", b"PAR1\x15" + bytes(20), "feed.bad-parquet", "cut short"),
        ("a.parquet", b"PAR1\x15\xff\xff\xff\3\0\0\0PAR1", "feed.bad-parquet", "footer"),
        ("a.avro", avro_file([b"\x02"] * 3)[:-3], "contract.bad-file", "cut short"),
    ]:
        error = feed.ingest(drumlin.write(name, content), status=1)["error"]
        assert (error["code"], words in json.dumps(error)) == (code, True), error
    assert warehouse.columns(feed.table) == {}


@on_duckdb
def test_a_wrong_checksum_is_found_before_the_first_batch_is_stored(feed, drumlin, warehouse):
    packed = bytearray(gzip.compress(numbered(0, 300_000), compresslevel=0))
    packed[packed.index(b"12345")] = ord("9")
    assert (
        feed.ingest(drumlin.write("a.gz", bytes(packed)), status=1)["error"]["code"]
        == "feed.bad-archive"
    )
    assert warehouse.columns(feed.table) == {}


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.json", "a.csv", "a.parquet"])
def test_an_interrupted_file_resumes_in_any_container(feed, drumlin, warehouse, name):
    count = 130_000
    if name.endswith("parquet"):
        pq.write_table(pa.table({"id": range(count)}), drumlin.folder / name)
    elif name.endswith("csv"):
        drumlin.write(name, "\n".join(["id", *map(str, range(count))]).encode())
    elif name.endswith("gz"):
        drumlin.write(name, gzip.compress(numbered(0, count)))
    else:
        drumlin.write(name, b"[" + numbered(0, count).replace(b"\n", b",")[:-1] + b"]")
    feed.create(f"id bigint CONSTRAINT stop CHECK (id < {count - 1})")
    feed.ingest(name, status=1)
    [(first,)] = feed.select("count(*)")
    assert 0 < first < count
    warehouse.sql(f"ALTER TABLE {feed.table} DROP CONSTRAINT stop")
    assert feed.ingest(name)["rows"] == count - first
    assert feed.ingest(name)["rows"] == 0
    assert feed.select("count(*), count(DISTINCT id)") == [(count, count)]


@on_duckdb
def test_a_member_added_to_an_archive_is_all_that_is_loaded(feed, drumlin):
    first = gzip.compress(numbered(0, 5))
    feed.ingest(drumlin.write("a.gz", first))
    assert feed.ingest(drumlin.write("a.gz", first + gzip.compress(numbered(5, 7))))["rows"] == 2


def test_parquet_values_arrive_unaltered(feed, drumlin):
    table = pa.table(
        {
            "id": pa.array([1, 2], pa.int32()),
            "zip": ["00501", ""],
            "big": pa.array([2**64 - 1, None], pa.uint64()),
            "amount": pa.array(
                [Decimal("12345678901234567890.123456789012"), 0], pa.decimal128(38, 12)
            ),
            "day": [date(2024, 2, 29), None],
            "seen": pa.array([1_700_000_000_123_456, -1], pa.timestamp("us", "UTC")),
            "ratio": [0.1, float("-inf")],
            "ok": [True, None],
        }
    )
    pq.write_table(table, drumlin.folder / "a [1].parquet")
    assert feed.ingest("a [1].parquet")["values_parked"] == 0
    assert rows_of(feed, *table.column_names) == [
        {
            "id": 1,
            "zip": "00501",
            "big": 2**64 - 1,
            "day": date(2024, 2, 29),
            "ratio": 0.1,
            "ok": True,
            "amount": Decimal("12345678901234567890.123456789012"),
            "seen": datetime(2023, 11, 14, 22, 13, 20, 123456),
        },
        {
            "id": 2,
            "zip": "",
            "amount": 0,
            "ratio": -math.inf,
            "seen": datetime(1969, 12, 31, 23, 59, 59, 999999),
        },
    ]


@on_duckdb
@pytest.mark.parametrize("int96", [False, True])
def test_parquet_keeps_what_duckdb_alone_would_alter(feed, drumlin, int96):
    wide = Decimal("-1234567890123456789012345678901234567890.123")
    members = {
        "at": (pa.timestamp("ns", "UTC"), 1_700_000_000_123_456_789),
        "times": (pa.list_(pa.time64("ns")), [123_456_789, None]),
        "wide": (pa.decimal256(50, 3), wide),
        "bytes": (pa.binary(), b"\0\xff"),
        "names": (pa.map_(pa.string(), pa.float32()), [("k", 0.1)]),
        "pairs": (pa.map_(pa.int8(), pa.string()), [(1, "v")]),
    }
    inner = pa.array(
        [{name: value for name, (_, value) in members.items()}],
        pa.struct({name: kind for name, (kind, _) in members.items()}),
    )
    table = pa.table({"id": [1], "Id": [2], "inner": inner})
    pq.write_table(table, drumlin.folder / "a", use_deprecated_int96_timestamps=int96)
    feed.ingest("a")
    pipe(feed, gzip.compress((drumlin.folder / "a").read_bytes()))
    expected = {
        "at": "2023-11-14T22:13:20.123456789" + ("" if int96 else "Z"),
        "times": ["00:00:00.123456789", None],
        "wide": wide,
        "bytes": "AP8=",
        "names": {"k": Decimal("0.1")},
        "pairs": [{"key": 1, "value": "v"}],
    }
    feed.assert_holds([{"id": 1, "Id": 2, "inner": expected}] * 2)


@on_duckdb
def test_a_damaged_parquet_page_is_an_error(feed, drumlin):
    chance = random.Random(1)
    path = drumlin.folder / "a.parquet"
    pq.write_table(
        pa.table({"id": [chance.getrandbits(60) for _ in range(9000)]}), path, row_group_size=3000
    )
    data = bytearray(path.read_bytes())
    start = pq.read_metadata(path).row_group(2).column(0).dictionary_page_offset
    data[start : start + 40] = b"\xff" * 40
    assert (
        feed.ingest(drumlin.write("a.parquet", bytes(data)), status=1)["error"]["code"]
        == "feed.bad-parquet"
    )


def avro_long(number):
    number, out = number << 1, bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes([*out, number])


def avro_bytes(data):
    return avro_long(len(data)) + data


def avro_file(records, fields=({"name": "id", "type": "long"},)):
    schema = json.dumps({"type": "record", "name": "r", "fields": fields}).encode()
    header = b"".join(map(avro_bytes, [b"avro.schema", schema, b"avro.codec", b"deflate"]))
    block = avro_long(len(records)) + avro_bytes(zlib.compress(b"".join(records), wbits=-15))
    return b"Obj\x01" + avro_long(2) + header + b"\0" + bytes(16) + block + bytes(16)


def test_an_avro_file_gets_its_declared_types(feed, drumlin):
    price = {"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 2}
    fields = [
        {"name": "id", "type": "int"},
        {"name": "price", "type": price},
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
    ]
    drumlin.write("a", avro_file([avro_long(7) + avro_bytes(b"\xff\x85") + avro_long(1)], fields))
    feed.ingest("a")
    assert feed.ingest("a", "--format", "avro")["rows"] == 0
    assert rows_of(feed, "id", "price", "day") == [
        {"id": 7, "price": Decimal("-1.23"), "day": date(1970, 1, 2)}
    ]
    assert "date" in column_types(feed)["day"]
