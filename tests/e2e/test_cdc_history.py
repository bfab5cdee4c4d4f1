"""Changes into SCD 2 history, and loads of changes that are killed."""

import random
import subprocess

import pytest
from harness.changes import UNCHANGED, change, delete, put, send, versions, with_schema
from harness.feeds import to_json

LOCAL = ("duckdb", "postgres", "clickhouse")


def keep(feed, *events, status=0):
    return send(feed, *events, mode="history", status=status)


def test_each_change_of_a_batch_gets_a_version_and_a_replay_gets_none(feed):
    first = [put(1, id=1, plan="a", notes="long"), put(2, id=1, plan="b", notes=UNCHANGED)]
    second = [
        put(3, id=1, plan="b", notes=UNCHANGED),
        put(4, id=1, plan="a", notes=UNCHANGED),
        delete(5, id=1),
        put(6, id=1, plan="a", notes=UNCHANGED),
        put(7, id=2, plan="a", notes=None),
        change("t", 8),
        put(9, id=2, plan="a", notes=None),
    ]
    for events in (first, second[::-1], first + second):
        keep(feed, *events)
    assert versions(feed, "plan, notes") == [
        (1, "a", "long", 1, 2),
        (1, "b", "long", 2, 4),
        (1, "a", "long", 4, 5),
        (1, "a", None, 6, 8),
        (2, "a", None, 7, 8),
        (2, "a", None, 9, None),
    ]


@pytest.mark.engines(*LOCAL)
def test_changes_of_one_instant_are_a_microsecond_apart(feed):
    events = [put(lsn, id=1, n=lsn) for lsn in range(1, 6)]
    for event in events:
        event["source"]["ts_ms"] = events[0]["source"]["ts_ms"]
    keep(feed, *events[:2])
    keep(feed, *events[2:])
    assert versions(feed, "n") == [(1, n, 1, 1 if n < 5 else None) for n in range(1, 6)]
    assert feed.select("count(DISTINCT scd_effective_start)") == [(5,)]


@pytest.mark.engines("duckdb")
def test_a_late_change_is_kept_aside_and_is_never_current(feed):
    keep(feed, put(1, id=1, plan="a"), put(3, id=1, plan="c"))
    keep(feed, put(2, id=1, plan="b"), put(1, id=1, plan="a"), status=4)
    assert versions(feed, "plan") == [(1, "a", 1, 3), (1, "c", 3, None)]
    assert feed.drumlin.json("dead-letters", "replay")["rows"] == 0
    assert [(line, code) for line, code, _ in feed.dead_letters()] == [(1, "feed.late-change")]


@pytest.mark.engines(*LOCAL)
def test_a_new_column_and_a_rename_open_no_version(feed):
    text, number = {"type": "string"}, {"type": "int32"}
    keep(feed, *(with_schema(put(id, id=id, tel=f"555{id}"), id=number, tel=text) for id in (1, 2)))
    renamed = [put(3, id=1, phone="5551"), put(4, id=2, phone="7772")]
    keep(feed, *(with_schema(event, id=number, phone=text) for event in renamed))
    added = put(5, id=1, phone="5551", region=None)
    keep(feed, with_schema(added, id=number, phone=text, region=text))
    for plan in feed.drumlin.json("status")["plans"]:
        feed.release(plan)
    keep(
        feed,
        with_schema(put(6, id=2, phone="7772", region=None), id=number, phone=text, region=text),
    )
    assert versions(feed, "phone") == [
        (1, "5551", 1, None),
        (2, "5552", 2, 4),
        (2, "7772", 4, None),
    ]


@pytest.mark.engines("duckdb", "clickhouse")
def test_a_parked_value_has_a_history_too(feed):
    keep(feed, put(1, id=1, seats=1, n=1))
    keep(feed, put(2, id=1, seats="few", n=1), put(3, id=1, seats="many", n=1))
    keep(feed, put(4, id=1, seats="many", n=1), put(5, id=1, seats=UNCHANGED, n=2))
    keep(feed, put(6, id=1, seats="all", n=2))
    assert [row[1:3] for row in versions(feed, "_extra")] == [
        (None, 1),
        ('{"seats":"few"}', 2),
        ('{"seats":"many"}', 3),
        ('{"seats":"many"}', 5),
        ('{"seats":"all"}', 6),
    ]


@pytest.mark.engines(*LOCAL)
def test_a_feed_and_a_model_give_a_row_the_same_hash(feed, drumlin, warehouse):
    keep(feed, put(1, id=1, plan='a "b"', seats=2, notes=None), put(2, id=2, notes="x"))
    model = f"""
        -- @target {warehouse.schema}.dim
        -- @scd 2
        -- @key id
        SELECT id, plan, seats, notes FROM {feed.table}
        """
    drumlin("run", drumlin.write("dim.sql", model))
    hashes = warehouse.sql(f"SELECT scd_hash FROM {warehouse.schema}.dim ORDER BY id")
    assert feed.select("scd_hash", "ORDER BY id") == hashes


@pytest.mark.engines("duckdb")
def test_plain_records_have_a_history_of_the_tracked_fields(feed, drumlin):
    drumlin.write(
        "drumlin.toml",
        f"""
        [feed.leads]
        files = ["*.jsonl"]
        table = "{feed.table}"
        key = ["id"]
        mode = "history"
        ignore = ["seen"]
        """,
    )
    records = [{"id": 1, "plan": "a", "seen": 1}, {"id": 1, "seen": 2}, {"id": 1, "plan": "b"}]
    drumlin.write("a.jsonl", "\n".join(map(to_json, records)))
    drumlin("ingest", "--feed", "leads", "--until-idle")
    assert [row[1:3] for row in versions(feed, "plan, seen")] == [("a", 2), ("b", 2)]
    assert feed.load(records[0], key="id", status=1)["error"]["code"] == "scd.keeps-versions"


@pytest.mark.engines("duckdb")
def test_current_state_becomes_the_first_versions_of_a_history(feed):
    send(feed, put(1, id=1, plan="a"), put(2, id=2, plan="a"))
    keep(feed, put(3, id=1, plan="b"))
    assert [(id, plan, end) for id, plan, _, end in versions(feed, "plan")] == [
        (1, "a", 3),
        (1, "b", None),
        (2, "a", None),
    ]


@pytest.mark.engines(*LOCAL)
@pytest.mark.parametrize("mode", ["current", "history"])
def test_loads_that_are_killed_end_as_one_that_was_not(feed, drumlin, mode):
    chance = random.Random(6)
    expected, files = {}, []
    for day in range(6):
        events = []
        for lsn in range(day * 40 + 1, day * 40 + 41):
            id = chance.randrange(8)
            history = expected.setdefault(id, [])
            if history and history[-1][-1] is None:
                history[-1] = (*history[-1][:-1], lsn)
            if chance.random() < 0.2:
                events.append(delete(lsn, id=id))
            else:
                events.append(put(lsn, id=id, n=lsn))
                history.append((id, lsn, lsn, None))
        # With no position, only the record of the batch keeps it from being written twice.
        for event in events:
            del event["source"]["lsn"]
        files.append(drumlin.write(f"day{day}.jsonl", "\n".join(map(to_json, events)) + "\n").name)

    options = ["--format", "debezium", "--key", "id", "--mode", mode]
    command = drumlin.command("ingest", *files, "--table", feed.table, *options)
    delay, kills = 0.03, 0
    while True:
        try:
            done = subprocess.run(command, cwd=drumlin.folder, capture_output=True, timeout=delay)
            break
        except subprocess.TimeoutExpired:
            delay, kills = delay * 1.2, kills + 1
    assert kills > 0
    assert done.returncode == 0, done.stderr
    rows = [row for id in sorted(expected) for row in expected[id]]
    if mode == "history":
        assert versions(feed, "n") == rows
    else:
        assert feed.select("id, n", "ORDER BY id") == [row[:2] for row in rows if row[3] is None]
