"""Records whose fields and types change, into tables that Drumlin creates."""

import json
import random
from decimal import Decimal

import pytest
from harness.feeds import Feed, comparable, kinds, parse, to_json, without_nulls

LOCAL = ("duckdb", "postgres", "clickhouse")


def test_a_renamed_field_leaves_the_old_column_its_data(feed):
    records = [{"id": 1, "tel": "5"}, {"id": 2, "phone": "6"}]
    feed.load(records[0])
    assert kinds(feed.load(records[1])["applied"]) == [("add_column", "phone")]
    assert feed.select("tel, phone", "ORDER BY id") == [("5", None), (None, "6")]


@pytest.mark.engines(*LOCAL)
def test_a_fraction_after_an_integer_gives_the_same_table_as_before_it(drumlin, warehouse):
    records = [{"id": 1, "amt": 3}, {"id": 2, "amt": Decimal("3.75")}]
    shapes = []
    for name, order in ("up", records), ("down", records[::-1]):
        feed = Feed(drumlin, warehouse, name)
        assert [feed.load(record)["values_parked"] for record in order] == [0, 0]
        feed.assert_holds(records)
        shapes.append(warehouse.columns(feed.table))
    assert shapes[0] == shapes[1]


def test_null_makes_no_column_and_an_empty_array_only_one(feed, warehouse):
    records = [{"id": 1, "n": None, "t": []}, {"id": 2, "n": 4, "t": ["a"]}, {"id": 3, "t": []}]
    feed.load(records[0])
    assert "n" not in warehouse.columns(feed.table)
    assert kinds(feed.load(records[1])["applied"]) == [("add_column", "n")]
    assert feed.load(records[2])["applied"] == []
    feed.assert_holds(records)
    assert feed.parked() == {}


def test_large_numbers_and_odd_names_all_get_columns(feed):
    numbers = {"a": 2**53 + 1, "b": 2**64, "c": 10**39 + 1, "d": Decimal("0.30000000000000004")}
    names = ["Lead", "lead", "leadId", "lead_id", "", "é", "a.b", 'q"; --', "select", "xmin"]
    names += ["_extra", "_drumlin_batch", "1st", "x" * 300 + "1", "x" * 300 + "2", "nul\0"]
    record = {"id": 1, "zip": "00123"} | numbers | {name: at for at, name in enumerate(names)}
    assert feed.load(record)["values_parked"] == 0
    reversed_record = dict(reversed(record.items())) | {"id": 2}
    assert feed.load(reversed_record)["applied"] == []
    feed.assert_holds([record, reversed_record])
    assert feed.select("lead, lead_id, zip")[0] == (1, 3, "00123")


def test_a_repeated_key_keeps_every_value(feed):
    feed.load('{"id":1,"a":"x","a":[2],"a":3,"n":{"k":1,"k":2}}')
    assert feed.select("a") == [(3,)]
    assert feed.parked()[1]["_drumlin_repeated"] == [["a", "x"], ["a", [2]]]
    assert '{"k":1,"k":2}' in str(feed.select(f"{feed.as_text('n', 'json')}, _extra")).replace(
        "\\", ""
    )


def test_another_type_waits_for_review_and_then_moves_to_its_column(feed):
    feed.load({"id": 1, "seats": 5, "vip": True})
    day2 = [{"id": 2, "seats": "n/a", "vip": 1}, {"id": 3, "seats": "n/a"}, {"id": 4, "seats": 7}]
    result = feed.load(*day2)
    assert kinds(result["waiting"]) == [("convert_column", "seats"), ("convert_column", "vip")]
    assert result["values_parked"] == 3
    assert feed.parked() == {2: {"seats": "n/a", "vip": 1}, 3: {"seats": "n/a"}}

    feed.release(next(plan for plan in result["waiting"] if kinds([plan])[0][1] == "seats"))
    assert feed.parked() == {2: {"vip": 1}}
    assert feed.load({"id": 5, "seats": 9})["values_parked"] == 0
    assert feed.select("seats", "ORDER BY id") == [("5",), ("n/a",), ("n/a",), ("7",), ("9",)]


@pytest.mark.engines(*LOCAL)
def test_a_widening_is_applied_though_the_same_column_waits_for_another_type(feed):
    feed.load({"id": 1, "mrr": 5})
    result = feed.load({"id": 2, "mrr": Decimal("19.99")}, {"id": 3, "mrr": "n/a"})
    assert kinds(result["applied"]) == [("widen_column", "mrr")]
    assert feed.parked() == {3: {"mrr": "n/a"}}

    feed.drumlin("approve", result["waiting"][0]["id"])
    result = feed.load({"id": 4, "mrr": 1})
    assert (kinds(result["applied"]), result["waiting"]) == ([("convert_column", "mrr")], [])
    assert feed.parked() == {}


@pytest.mark.engines("postgres")
def test_runaway_keys_stop_at_the_cap_on_columns(feed, warehouse):
    records = [{"id": at, f"k{at % 1100}": True} for at in range(13_200)]
    assert feed.load(*records)["values_parked"] == 101 * 12
    assert len(warehouse.columns(feed.table)) == 1001
    assert feed.select("count(DISTINCT id), count(k0), count(_extra)") == [(13_200, 12, 101 * 12)]

    # So many cells make more than one batch, each with its own position.
    assert warehouse.sql(f"SELECT count(*) FROM {warehouse.schema}._drumlin_batches") == [(2,)]
    assert feed.ingest("day1.jsonl")["files"][0]["lines_skipped"] == 13_200


@pytest.mark.engines(*LOCAL)
def test_the_table_changes_between_batches_that_are_written_side_by_side(feed):
    batches = [
        [{"id": n, "amt": n if n < 3 else n + Decimal("0.5"), f"f{n}": "x"}] for n in range(6)
    ]
    # Lines of one blank are quick to read, and fill a batch as records do.
    result = feed.load(*(line for batch in batches for line in [*batch, " \n" * 123_000]))
    assert (len(result["applied"]), result["values_parked"]) == (6, 0)
    feed.assert_holds([record for (record,) in batches])


def test_one_row_per_key_keeps_what_was_not_sent(feed):
    feed.load({"id": 1, "a": 1, "b": "x"}, {"id": 2, "a": 2, "b": "y"}, {"id": 1, "a": 3}, key="id")
    feed.load({"id": 1, "a": "many"}, {"id": 2, "b": None}, {"id": 3, "a": "few"}, key="id")
    feed.load({"id": 1, "b": "z"}, {"id": 3, "a": None}, {"id": Decimal("2.0"), "c": 1}, key="id")
    feed.assert_holds([{"id": 1, "a": "many", "b": "z"}, {"id": 2, "a": 2, "c": 1}, {"id": 3}])

    feed.load({"id": 1, "a": 4}, {"id": None}, {"a": 5}, {"id": "x"}, key="id", status=4)
    assert feed.parked() == {}
    assert [letter[:2] for letter in feed.dead_letters()] == [
        (n, "feed.bad-key") for n in (2, 3, 4)
    ]
    error = feed.load({"id": 1}, key="idd", status=1)["error"]
    assert (error["code"], error["next_step"]) == ("feed.unknown-key", "did you mean id?")


def random_value(rng, kind):
    return {
        "null": lambda: None,
        "boolean": lambda: rng.random() < 0.5,
        "integer": lambda: rng.randint(-1000, 1000),
        "large": lambda: rng.randint(-(10 ** rng.choice([19, 30, 45])), 10**19),
        "money": lambda: Decimal(rng.randint(-(10**6), 10**6)).scaleb(-2),
        "double": lambda: Decimal(repr(rng.random() * 10.0 ** rng.randint(-30, 30))),
        "text": lambda: "".join(rng.choices("a1 '\"\\\n\t\0é😀$%", k=rng.randint(0, 5))),
        "nested": lambda: rng.choice([[], {}, [1, None], {"k": [random_value(rng, "large")]}]),
    }[kind]()


@pytest.mark.parametrize("key", ["", "org,id"])
def test_random_drift_loses_no_value(feed, key):
    rng = random.Random(f"{feed.warehouse.engine} {key}")
    choices = ["null", "boolean", "integer", "large", "money", "double", "text", "nested"]
    names = ["a", "A", "a b", "a_b", "_extra", "ö", "c", "d", "e", "f", "g"]
    usual = {}
    expected = {}
    for day in range(4):
        usual |= {name: rng.choice(choices) for name in rng.sample(names, 4)}
        records = []
        for at in range(40):
            record = {"id": rng.randrange(30) if key else day * 40 + at, "org": "acme"}
            for name in rng.sample(sorted(usual), rng.randint(0, len(usual))):
                kind = usual[name] if rng.random() < 0.97 else rng.choice(choices)
                record[name] = random_value(rng, kind)
            records.append(record)
            expected[record["id"]] = expected.get(record["id"], {}) | record
        feed.load(*records, key=key)
    feed.assert_holds(list(expected.values()))


@pytest.mark.parametrize("key", ["", "id"])
def test_random_renames_and_verdicts_lose_no_value(feed, drumlin, key):
    rng = random.Random(f"verdicts {feed.warehouse.engine} {key}")
    choices = ["boolean", "integer", "money", "text", "nested"]
    usual = {name: rng.choice(choices) for name in ["alpha", "beta", "gamma", "delta", "omega"]}
    sent, joined = [], {}
    for day in range(4):
        records = []
        for at in range(25):
            record = {"id": rng.randrange(30) if key else day * 25 + at}
            for name, kind in usual.items():
                kinds_now = [kind, "null", rng.choice(choices)]
                record[name] = random_value(rng, rng.choices(kinds_now, [90, 6, 4])[0])
            records.append(record)
        sent += records
        for plan in feed.load(*records, key=key)["waiting"]:
            change = plan["changes"][0]
            if change["kind"] == "convert_column":
                continue
            if day > 1 and rng.random() < 0.3:
                drumlin("reject", plan["id"])
                continue
            feed.release(plan)
            if change["kind"] == "rename_column":
                joined[change["from"].lower()] = change["to"].lower()
        renamed, dropped = rng.sample(sorted(usual), 2)
        usual[f"{renamed}_new"] = usual.pop(renamed)
        if day == 1:
            del usual[dropped]

    def present_name(name):
        return present_name(joined[name]) if name in joined else name

    assert joined
    last = {(it["id"], present_name(name)): (name, it[name]) for it in sent for name in it}
    rows = {values["id"]: (values, parked) for values, parked in feed.rows()}
    for (at, present), (name, value) in last.items():
        values, parked = rows[at]
        found = parked[name] if name in parked else values.get(present)
        assert comparable(found) == comparable(value), (at, name, values, parked)


@pytest.mark.engines(*LOCAL)
@pytest.mark.parametrize("source", ["airbyte-pipedrive", "airbyte-close-com"])
def test_real_crm_records_read_back_whole(drumlin, warehouse, corpus, source):
    paths = sorted((corpus / "crm" / source / "records").iterdir())
    assert paths
    for path in paths:
        records = [parse(line)["data"] for line in path.read_bytes().splitlines() if line.strip()]
        feed = Feed(drumlin, warehouse, f"t_{path.stem}")
        assert feed.load(*map(to_json, records))["rows"] == len(records)
        found = [without_nulls(values | parked) for values, parked in feed.rows()]
        for record in records:
            assert without_nulls(record) in found, (path.name, json.dumps(record, default=str))
            found.remove(without_nulls(record))
        assert found == []


@pytest.mark.engines(*LOCAL)
def test_a_model_reads_one_row_per_key_after_each_load(feed, drumlin, warehouse):
    target = f"{warehouse.schema}.dim"
    tags = f"-- @target {target}\n-- @scd 1\n-- @key id\n"
    drumlin.write("models/dim.sql", f"{tags}SELECT id, n FROM {feed.table}")
    for day in range(3):
        feed.load({"id": 1, "n": day}, key="id")
        drumlin("run", "models/dim.sql")
        assert feed.select("id, n") == [(1, day)]
