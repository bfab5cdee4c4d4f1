"""`drumlin erase`: afterwards nothing that Drumlin keeps has the key's values."""

import json

import pytest
from harness.changes import put, send
from harness.feeds import Feed
from harness.topics import declare

ADA = "ada@example.com"


def erase(feed, *key, options=(), table=None):
    parts = [word for part in key for word in ("--key", part)]
    return feed.drumlin.json("erase", "--table", table or feed.table, *parts, *options)


def counts(erasure):
    return [each["rows"] for each in erasure["tables"]]


def tables_with(warehouse, text):
    """Of all in the schema, Drumlin's own included."""
    listed = {
        "clickhouse": f"SHOW TABLES FROM {warehouse.schema}",
    }.get(
        warehouse.engine,
        "SELECT table_name FROM information_schema.tables "
        f"WHERE lower(table_schema) = '{warehouse.schema}'",
    )
    names = [name for (name,) in warehouse.sql(listed)]
    assert names
    return [
        n for n in names if text in str(warehouse.sql(f'SELECT * FROM {warehouse.schema}."{n}"'))
    ]


def state_has(drumlin, text):
    files = (drumlin.folder / ".drumlin").rglob("state.db*")
    return any(text.encode() in file.read_bytes() for file in files)


def test_rows_copies_letters_and_samples_go_and_a_replay_brings_none_back(feed, drumlin, warehouse):
    drumlin.write("drumlin.toml", '[registry]\nsamples = "whole"')
    others = [{"id": 7, "email": "bo@example.com"}, {"id": 420, "email": "cy@example.com"}]
    feed.load({"id": 42, "email": ADA}, *others, key="id")
    added = feed.load({"id": 42, "backup": ADA}, key="id")["applied"][0]
    drumlin("rollback", added["id"])
    broken = [f'{{"id": 42, "email": "{ADA}', '{"id": 7, "account": {"id": 42}, oops']
    feed.load(*broken, key="id", status=4)
    assert tables_with(warehouse, ADA) and state_has(drumlin, ADA)

    would = erase(feed, "42", options=["--dry-run"])
    assert tables_with(warehouse, ADA) and len(feed.dead_letters()) == 2
    done = erase(feed, "42")
    assert done == would | {"dry_run": False}
    assert (counts(done)[0], done["dead_letters"]) == (1, 1) and done["samples"] > 0
    assert "day3.jsonl:2" in done["not_reached"][0]
    assert "the files or topics that its feed has read" in done["not_reached"]
    assert tables_with(warehouse, ADA) == [] and not state_has(drumlin, ADA)

    files = ["day1.jsonl", "day2.jsonl", "day3.jsonl"]
    assert feed.ingest(*files, "--key", "id", "--again", status=4)["erased"] == 3
    assert tables_with(warehouse, ADA) == [] and not state_has(drumlin, ADA)
    assert feed.select("id, email", "ORDER BY id") == [tuple(each.values()) for each in others]
    assert [line for line, _, _ in feed.dead_letters()] == [2]
    assert counts(erase(feed, "42")) == [0]
    assert "erased" in [entry["event"] for entry in drumlin.json("history")["entries"]]

    assert erase(feed, "id=42", options=["--readmit"])["was_erased"]
    feed.load({"id": 42, "email": "new@example.com"}, key="id")
    assert feed.select("email", "WHERE id = 42") == [("new@example.com",)]


def test_a_log_loses_the_rows_whose_key_is_parked_too(feed):
    feed.load({"id": 1, "who": 42}, {"id": 2, "who": 43})
    feed.load({"id": 3, "who": "42"}, {"id": 4, "who": "420"}, {"id": 5, "who": {"who": 42}})
    assert counts(erase(feed, "who=42")) == [2]
    assert counts(erase(feed, "who=43.4")) == [0]
    feed.load({"id": 6, "who": 42.0}, {"id": 7})
    assert feed.select("id", "ORDER BY id") == [(2,), (4,), (5,), (7,)]


def test_a_key_stays_text(feed):
    key = "o'hara\\\" OR 1=1 --=="
    rows = [{"org": org, "name": name} for org in (1, 2) for name in (key, key.upper(), "x")]
    feed.load(*rows, key="org,name")
    assert counts(erase(feed, f"name={key}", "org=2")) == [1]
    assert counts(erase(feed, "1", "x")) == [1]
    assert sorted(feed.select("org, name")) == sorted(
        [(1, key), (1, key.upper()), (2, key.upper()), (2, "x")]
    )


@pytest.mark.parametrize("mode", ["current", "history"])
def test_changes_leave_neither_versions_nor_positions(feed, drumlin, warehouse, mode):
    def change(lsn, who, plan):
        source = {"connector": "postgresql", "lsn": lsn, "ts_ms": 1_700_000_000_000 + lsn * 1000}
        return json.dumps({"op": "u", "after": {"who": who, "plan": plan}, "source": source})

    lines = [change(1, ADA, "free"), change(2, "bo", "free"), change(3, ADA, "team")]
    drumlin.write("changes.jsonl", "\n".join(lines))
    load = ["changes.jsonl", "--format", "debezium", "--key", "who", "--mode", mode]
    feed.ingest(*load)
    assert len(tables_with(warehouse, ADA)) == 2
    assert counts(erase(feed, ADA)) == [2 if mode == "history" else 1]
    feed.ingest(*load, "--again")
    assert tables_with(warehouse, ADA) == [] and feed.select("who") == [("bo",)]


@pytest.mark.engines("duckdb", "clickhouse")
def test_a_model_loses_its_history_and_clones_and_its_source_is_named(feed, drumlin, warehouse):
    target = f"{warehouse.schema}.people"
    model = f"-- @target {target}\n-- @scd 4\n-- @key id\nSELECT id, email FROM {feed.table}"
    drumlin.write("models/people.sql", model)
    for email in (ADA, "later@example.com"):
        feed.load({"id": 1, "email": email}, {"id": 2, "email": "bo@example.com"}, key="id")
        drumlin("run")
    drumlin("sandbox", "create", "trial")

    source = erase(feed, "1")
    assert counts(source) == [1, 1]
    assert f"{target} is filled from it: erase the key there too" in source["not_reached"]
    people = erase(feed, "1", table=target)
    assert counts(people) == [1, 2, 1, 2]
    assert any(line.startswith(feed.table) for line in people["not_reached"])
    drumlin("sandbox", "drop", "trial")
    drumlin("run")
    assert tables_with(warehouse, ADA) == []
    assert warehouse.sql(f"SELECT id FROM {target}_history") == [(2,)]


@pytest.mark.engines("duckdb")
def test_a_key_that_is_not_the_tables_erases_nothing(feed, drumlin, warehouse):
    def refusal(*options, status=2):
        error = drumlin.error("erase", "--table", feed.table, *options, status=status)
        assert ADA not in str(error)
        return error["code"], error["next_step"]

    assert refusal("--key", "1", status=1)[0] == "erase.unknown-table"
    feed.load({"id": 1, "email": ADA})
    assert refusal("--key", "1") == ("usage.bad-key", "name a column of it: --key COLUMN=VALUE")
    feed.load({"id": 1, "email": ADA}, key="id")
    for key in ([f"email={ADA}"], ["di=1"], ["1", "2"]):
        options = [word for part in key for word in ("--key", part)]
        assert refusal(*options) == ("usage.bad-key", "give --key id=VALUE")
    assert feed.select("id") == [(1,)]
    assert "1 row" in drumlin("erase", "--table", feed.table, "--key", "1").stdout


@pytest.mark.engines("duckdb")
def test_a_letter_that_only_refers_to_the_key_is_someone_elses(feed):
    others = [{"owner": {"id": 42}}, {"deals": [{"id": 41}, {"id": 42}]}]
    feed.load({"id": 42}, *others, key="id", status=4)
    assert erase(feed, "42")["dead_letters"] == 0
    assert feed.load(*others, key="id", status=4)["erased"] == 0

    deleted = '{"before": {"id": 42}, "transaction": {"id": "571:5"}, "op": "d'
    assert feed.load(deleted, key="id")["erased"] == 1


@pytest.mark.engines("duckdb")
def test_the_letters_of_a_feed_with_several_tables_are_erased_or_listed(drumlin, warehouse):
    people, pattern = Feed(drumlin, warehouse, "people"), f"{warehouse.schema}.{{stream}}"
    for name, email in {"people": ADA, "deals": "bo@example.com"}.items():
        drumlin.write(f"{name}.jsonl", f'{{"id": 42}}\n{{"id": 42, "email": "{email}", oops\n')
    load = ["ingest", "people.jsonl", "deals.jsonl", "--table", pattern, "--key", "id", "--again"]
    drumlin(*load, status=4)
    drumlin("dead-letters", "replay", status=4)
    assert erase(people, "42")["dead_letters"] == 1
    drumlin(*load, status=4)
    assert not state_has(drumlin, ADA) and state_has(drumlin, "bo@example.com")

    drumlin.write("tap.jsonl", '{"type": "RECORD", "record": {"id": 42, oops\n')
    drumlin("ingest", "tap.jsonl", "--format", "singer", "--table", pattern, status=4)
    assert "tap.jsonl:1" in erase(people, "42")["not_reached"][0]


@pytest.mark.engines("duckdb")
def test_a_text_key_that_looks_like_a_number_is_not_that_number(feed, drumlin, warehouse):
    drumlin.write("a.csv", "id,n\nab12,1\n12e3,2\n5e1,3\n")
    load = ["a.csv", "--key", "id", "--again"]
    feed.ingest(*load)
    assert (counts(erase(feed, "12e3")), counts(erase(feed, "50"))) == ([1], [0])
    assert feed.ingest(*load)["erased"] == 1
    assert feed.select("id", "ORDER BY id") == [("5e1",), ("ab12",)]
    warehouse.sql(f"DROP TABLE {feed.table} CASCADE")
    feed.ingest(*load)
    assert feed.select("id", "WHERE n = 2") == []


@pytest.mark.engines("duckdb", "clickhouse")
@pytest.mark.parametrize("name", ["mail", "email"])
def test_a_renamed_column_is_erased_under_either_name(feed, drumlin, name):
    def load(file, field):
        drumlin.write(file, "".join(f'{{"{field}": "{who}"}}\n' for who in (ADA, "bo", "cy")))
        return drumlin.json("ingest", file, "--feed", "crm")

    declare(feed, files="*.jsonl")
    load("a.jsonl", "mail")
    declare(feed, files="*.jsonl", rename={"mail": "email"})
    [plan] = load("b.jsonl", "email")["waiting"]
    assert counts(erase(feed, f"{name}=cy")) == [2]
    feed.release(plan)
    assert load("c.jsonl", "email")["erased"] == 1

    assert counts(erase(feed, f"{name}={ADA}"))[0] == 3
    assert [load(f"{field}.jsonl", field)["erased"] for field in ("mail", "email")] == [2, 2]
    assert feed.select("email") == [("bo",)] * 5


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_a_uuid_among_text_is_erased_in_either_case(feed, warehouse):
    small, capital = (f"{start}-0000-4000-8000-000000000000" for start in ("a" * 8, "B" * 8))
    send(feed, put(1, id=small), put(2, id=capital), put(3, id="x"), put(4, id="X"))
    for key in (small.upper(), capital.lower(), "x"):
        assert counts(erase(feed, key)) == [1]
    assert feed.select("id") == [("X",)]
    assert tables_with(warehouse, small) == tables_with(warehouse, capital) == []
