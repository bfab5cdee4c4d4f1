"""Changes into a log and into current state: order, deletes and partial updates."""

import random

import pytest
from harness.changes import UNCHANGED, change, delete, keyed, put, send, with_schema

LOCAL = ("duckdb", "postgres", "clickhouse")


def test_replays_and_late_changes_never_win_even_against_a_deleted_key(feed):
    first = [put(1, id=1, plan="free"), put(2, id=2, plan="free"), put(3, id=3, plan="free")]
    send(feed, put(5, id=1, plan="pro"), *first)
    assert send(feed, delete(6, id=2), delete(9, id=4))["deleted"] == 2
    assert send(feed, *first[:2], put(8, id=4, plan="pro"), delete(4, id=1))["late"] == 4
    feed.assert_holds([{"id": 1, "plan": "pro"}, {"id": 3, "plan": "free"}])

    send(feed, put(10, id=2, plan="back"), change("t", 11), put(12, id=5, plan="new"))
    send(feed, *first, put(7, id=6, plan="late"))
    feed.assert_holds([{"id": 5, "plan": "new"}])


def test_the_marker_for_an_unchanged_value_keeps_what_is_stored(feed):
    large = {"notes": "long", "photo": "AAEC", "tags": ["a"], "scores": [1], "attrs": {"k": "v"}}
    markers = {
        "notes": UNCHANGED,
        "photo": "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==",
        "tags": [UNCHANGED],
        "scores": list(UNCHANGED.encode()),
        "attrs": {UNCHANGED: UNCHANGED},
    }
    unknown = {"never_seen": UNCHANGED}
    send(
        feed,
        put(1, id=1, n=1, **large),
        put(2, id=2, n=1, **large),
        put(3, id=1, n=2, **markers, **unknown),
    )
    send(feed, put(4, id=2, n=3, **markers), put(5, id=3, n=4, notes="short"))
    feed.assert_holds(
        [
            {"id": 1, "n": 2, **large},
            {"id": 2, "n": 3, **large},
            {"id": 3, "n": 4, "notes": "short"},
        ]
    )
    assert "never_seen" not in feed.warehouse.columns(feed.table)


@pytest.mark.engines(*LOCAL)
def test_a_late_change_sets_the_fields_that_no_later_one_has(feed):
    send(feed, put(1, id=1, a="a1", b="b1"), put(5, id=1, a="a5", b=UNCHANGED))
    send(feed, put(3, id=1, a="a3", b="b3"))
    feed.assert_holds([{"id": 1, "a": "a5", "b": "b3"}])
    send(feed, delete(4, id=1))
    feed.assert_holds([{"id": 1, "a": "a5"}])


@pytest.mark.parametrize("mode", ["current", "history"])
def test_a_changed_key_leaves_only_the_new_row_with_its_large_values(feed, mode):
    only = "WHERE scd_is_active" if mode == "history" else ""
    send(feed, put(1, id=1, notes="long", tags=["a"]), put(2, id=2, notes="x"), mode=mode)
    moved = [delete(3, id=1), change("c", 3, {"id": 9, "notes": UNCHANGED, "tags": [UNCHANGED]})]
    updated = change("u", 4, {"id": 8, "notes": UNCHANGED}, before={"id": 2, "notes": "x"})
    for _ in range(2):
        send(feed, *moved, updated, mode=mode)
        assert feed.select("id, notes", f"{only} ORDER BY id") == [(8, "x"), (9, "long")]
    assert [values["tags"] for values, _ in feed.rows() if values["id"] == 9] == [["a"]]


@pytest.mark.engines("duckdb")
def test_a_large_value_that_cannot_be_found_is_reported(feed):
    send(feed, put(1, id=1, notes="long"), delete(2, id=1))
    send(feed, change("c", 2, {"id": 9, "notes": UNCHANGED}), status=4)
    feed.assert_holds([{"id": 9}])
    assert feed.drumlin.json("dead-letters", "replay")["rows"] == 0
    assert [code for _, code, _ in feed.dead_letters()] == ["feed.unavailable-value"]


@pytest.mark.engines("clickhouse")
@pytest.mark.parametrize("engine", ["MergeTree", "ReplacingMergeTree"])
def test_a_delete_needs_only_the_key_whatever_the_table_is_sorted_by(feed, engine):
    feed.create("org String, id Int64, n Int64", f" ENGINE = {engine} ORDER BY (org, id)")
    send(feed, put(1, org="a", id=1, n=1), put(2, org="b", id=2, n=1))
    send(feed, delete(3, id=1), put(4, org="b", id=2, n=2))
    assert feed.select("org, id, n") == [("b", 2, 2)]


@pytest.mark.engines("clickhouse")
def test_a_small_batch_leaves_the_data_of_a_large_clickhouse_table_where_it_is(feed, warehouse):
    feed.create(
        "id Int64, plan String",
        " ENGINE = ReplacingMergeTree ORDER BY id SETTINGS min_bytes_for_wide_part = 0",
    )
    warehouse.sql(f"INSERT INTO {feed.table} SELECT number, 'free' FROM numbers(200000)")
    feed.load({"id": 1, "plan": "pro"}, key="id")
    send(feed, put(1, id=2, plan="pro"), delete(2, id=3))
    assert feed.select("count(), countIf(plan = 'pro'), countIf(id = 3)") == [(199999, 2, 0)]
    assert warehouse.sql(
        f"SELECT min_block_number, max_block_number, rows FROM system.parts "
        f"WHERE database = '{warehouse.schema}' AND table = 'leads' AND active AND rows > 9"
    ) == [(1, 1, 200000)]


@pytest.mark.engines("duckdb", "clickhouse")
def test_a_tombstone_is_one_delete_and_its_replay_is_none(feed):
    four = {"id": 4}
    gone = [keyed(four, delete(2, id=4)), keyed(four, None)]
    send(feed, keyed(four, put(1, id=4, n=1)), key="")
    result = send(feed, *gone, key="")
    assert (result["deleted"], result["dead_letters"], result["applied"]) == (1, 0, [])
    assert feed.select("id") == []

    send(feed, keyed(four, put(3, id=4, n=2)), key="")
    for line in gone:
        send(feed, line, key="")
    feed.assert_holds([{"id": 4, "n": 2}])


@pytest.mark.engines("duckdb")
def test_flattened_rows_are_deleted_by_a_flag_or_a_tombstone(feed):
    def row(id, lsn, **more):
        return keyed({"id": id}, {"id": id, "n": lsn, "__op": "u", "__lsn": lsn, **more})

    send(feed, *(row(id, id) for id in (1, 2, 3, 4)), key="")
    flagged = [row(1, 5, __deleted="true"), row(2, 6, __deleted=True), row(4, 7, __deleted="false")]
    send(feed, *flagged, keyed({"id": 3}, None), row(1, 1), key="")
    feed.assert_holds([{"id": 4, "n": 7}])


@pytest.mark.engines("duckdb")
def test_a_transaction_that_was_open_during_the_snapshot_follows_it(feed):
    def streamed(lsn, commit, **row):
        event = put(lsn, **row)
        event["source"]["sequence"] = f'[{commit},"{lsn}"]'
        return event

    snapshot = [change("r", 100, {"id": id, "n": 0}) for id in (1, 2, 3)]
    changes = [
        streamed(90, "null", id=1, n=1),
        streamed(95, '"110"', id=2, n=2),
        put(100, id=3, n=3),
    ]
    for events in (snapshot, changes, snapshot):
        send(feed, *events)
    feed.assert_holds([{"id": id, "n": id} for id in (1, 2, 3)])


@pytest.mark.engines("duckdb")
def test_positions_sort_as_each_connector_means_them(feed):
    pairs = [
        ({"lsn": 999}, {"lsn": 1000}),
        ({"file": "bin.999999", "pos": 900, "row": 0}, {"file": "bin.1000000", "pos": 4, "row": 0}),
        ({"file": "bin.000003", "pos": 9, "row": 9}, {"file": "bin.000003", "pos": 9, "row": 10}),
        (
            {"commit_lsn": "00000027:00000758:0005", "change_lsn": "00000027:00000758:0003"},
            {"commit_lsn": "00000027:00000ac0:0002", "change_lsn": "00000027:00000100:0001"},
        ),
        ({"scn": "99", "commit_scn": "99"}, {"scn": "50", "commit_scn": "100"}),
        ({"ts_ms": 5000, "ord": 9}, {"ts_ms": 5000, "ord": 10}),
    ]
    for at, word in [(1, "later"), (0, "earlier")]:
        send(
            feed,
            *(
                {"op": "u", "after": {"id": id, "v": word}, "source": pair[at]}
                for id, pair in enumerate(pairs)
            ),
        )
    feed.assert_holds([{"id": id, "v": "later"} for id in range(len(pairs))])


def test_a_log_has_every_change_and_says_what_it_did(feed):
    events = [put(1, id=1, n=1), put(2, id=1, n=UNCHANGED), delete(3, id=1), change("t", 4)]
    send(feed, *events, mode="append")
    rows = feed.select("_drumlin_op, id, n, _drumlin_fields", "ORDER BY _drumlin_source_position")
    assert rows == [
        ("u", 1, 1, None),
        ("u", 1, None, '["id"]'),
        ("d", 1, None, None),
        ("t", None, None, None),
    ]
    assert feed.select("count(DISTINCT _drumlin_source_time)") == [(4,)]


@pytest.mark.engines("duckdb")
def test_positions_are_forgotten_with_the_rows_but_not_when_the_source_deleted_them(
    feed, warehouse
):
    send(feed, put(5, id=1), delete(6, id=1))
    send(feed, put(5, id=1))
    assert feed.select("id") == []
    send(feed, put(7, id=2))
    for statement in ("DELETE FROM", "DROP TABLE"):
        warehouse.sql(f"{statement} {feed.table}")
        send(feed, put(1, id=2), put(1, id=1))
        assert feed.select("id", "ORDER BY id") == [(1,), (2,)]
        send(feed, put(9, id=2))


@pytest.mark.engines("duckdb")
def test_a_key_keeps_its_position_when_its_column_widens(feed):
    send(feed, with_schema(put(5, id=1, n=5), id={"type": "int32"}, n={"type": "int32"}))
    wide = {"id": {"type": "int64"}, "n": {"type": "int32"}}
    send(feed, with_schema(put(6, id=2**40, n=6), **wide), with_schema(put(1, id=1, n=1), **wide))
    feed.assert_holds([{"id": 1, "n": 5}, {"id": 2**40, "n": 6}])


@pytest.mark.engines("duckdb")
def test_a_file_whose_key_gains_a_column_is_not_loaded_by_the_old_one(feed):
    rows = [{"id": 1, "org": "a"}, {"id": 1, "org": "b"}]
    lines = [keyed({"id": 1}, put(1, **rows[0])), keyed(rows[1], put(2, **rows[1]))]
    assert send(feed, *lines, key="", status=1)["error"]["code"] == "feed.key-changed"
    send(feed, *lines, key="id,org")
    assert feed.select("org", "ORDER BY org") == [("a",), ("b",)]


@pytest.mark.engines("duckdb")
def test_a_log_stays_one_when_its_source_gets_a_key(feed):
    send(feed, put(1, id=1, n=1), put(2, id=1, n=2), key="")
    send(feed, keyed({"id": 1}, put(3, id=1, n=3)), key="")
    for mode in ("current", "history"):
        refused = send(feed, put(4, id=1, n=4), mode=mode, status=1)
        assert refused["error"]["code"] == "feed.keeps-log"
    assert feed.select("n", "ORDER BY n") == [(1,), (2,), (3,)]


@pytest.mark.engines("duckdb")
def test_current_state_stays_so_when_changes_come_without_their_key(feed):
    send(feed, put(1, id=1, n=1), put(2, id=2, n=1))
    send(feed, delete(3, id=1), put(4, id=2, n=2), key="")
    feed.assert_holds([{"id": 2, "n": 2}])


@pytest.mark.engines("duckdb")
def test_state_and_history_need_a_key(feed):
    error = send(feed, put(1, id=1), key="", mode="history", status=1)["error"]
    assert error["code"] == "feed.needs-key"


def random_changes(seed):
    """Changes in their order, and the rows that they leave."""
    chance = random.Random(seed)
    rows, events, made_anew = {}, [], set()
    for lsn in range(1, 400):
        id = chance.randrange(25)
        if lsn == 150:
            rows, made_anew = {}, set(range(25))
            events.append(change("t", lsn))
        elif chance.random() < 0.2:
            rows.pop(id, None)
            events.append(delete(lsn, id=id))
        else:
            # Text in `c` is parked. Only a truncate is always followed by a whole row.
            values = {"a": lsn, "b": f"b{lsn}", "c": f"c{lsn}" if chance.random() < 0.2 else lsn}
            given = [name for name in values if id in made_anew or chance.random() < 0.6]
            row = {name: None if chance.random() < 0.1 else values[name] for name in given}
            made_anew.discard(id)
            rows[id] = rows.get(id, {"id": id}) | row
            events.append(put(lsn, id=id, **dict.fromkeys(values, UNCHANGED) | row))
    return events, list(rows.values())


def test_shuffled_and_repeated_changes_give_the_rows_that_they_would_in_order(feed, warehouse):
    seed = LOCAL.index(warehouse.engine) if warehouse.engine in LOCAL else 3
    events, rows = random_changes(seed)
    chance = random.Random(seed)
    arriving = events + chance.sample(events, 150)
    chance.shuffle(arriving)
    send(feed, put(0, id=0, a=0, b="b", c=0))
    size = 200 if warehouse.engine == "snowflake" else 40
    for start in range(0, len(arriving), size):
        send(feed, *arriving[start : start + size])
    feed.assert_holds(rows)
