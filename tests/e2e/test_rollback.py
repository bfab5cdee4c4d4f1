"""Rollbacks of a feed's column, of a script's own DDL, and of loads that keep a journal."""

import pytest


@pytest.fixture
def s(warehouse):
    return warehouse.schema


def latest(drumlin, event):
    entries = drumlin.json("history")["entries"]
    return [each for each in entries if each["event"] == event][-1]["plan"]


def approve_all(drumlin):
    for plan in drumlin.json("status")["plans"]:
        drumlin("approve", plan["id"])


def test_a_feed_parks_a_rolled_back_field_and_gets_every_value_back(feed, drumlin, warehouse):
    feed.load({"id": 1}, key="id")
    feed.load({"id": 2, "region": "north"}, {"id": 3, "region": "south"}, key="id")
    places = drumlin.json("rollback", latest(drumlin, "applied"))["set_aside"]
    assert "region" not in warehouse.columns(feed.table)
    aside = places[0].split()[-1]
    assert ("north",) in warehouse.sql(f"SELECT region FROM {aside}")

    feed.load({"id": 3, "region": "west"}, {"id": 4, "region": "east"}, key="id")
    assert "region" not in warehouse.columns(feed.table)
    final = ""
    if warehouse.url.startswith("clickhouse"):
        final = "FINAL"
        view = places[1].split()[-1]
        assert not [name for name in warehouse.columns(view) if "region" in name]
        assert warehouse.sql(f"SELECT id FROM {view} ORDER BY id") == [(1,), (2,), (3,), (4,)]

    (plan,) = drumlin.json("status")["plans"]
    assert "rolled back" in plan["rule"]
    feed.release(plan)
    rows = feed.select("id, region", f"{final} ORDER BY id")
    assert rows == [(1, None), (2, "north"), (3, "west"), (4, "east")]


def versions(warehouse, s):
    columns = (
        "id, tel, EXTRACT(DAY FROM scd_effective_start), EXTRACT(DAY FROM scd_effective_end), "
        "CASE WHEN scd_is_active THEN 1 ELSE 0 END, scd_hash"
    )
    return warehouse.sql(f"SELECT {columns} FROM {s}.dim ORDER BY id, scd_effective_start")


def load_rows(drumlin, warehouse, s, *rows):
    warehouse.sql(f"TRUNCATE TABLE {s}.source")
    values = ", ".join(f"({key}, '{tel}', '2026-01-{day:02} 12:00:00')" for key, tel, day in rows)
    warehouse.sql(f"INSERT INTO {s}.source VALUES {values}")
    drumlin("run")
    return latest(drumlin, "loaded")


@pytest.fixture
def updated_at(drumlin, warehouse, s):
    warehouse.ddl(
        f"CREATE TABLE {s}.source (id {{bigint}}, tel {{text}}, seen {{text}}){{storage}}"
    )
    drumlin.write(
        "models/dim.sql",
        f"-- @target {s}.dim\n-- @scd 2\n-- @key id\n-- @updated_at seen\n"
        f"SELECT id, tel, CAST(seen AS TIMESTAMP) AS seen FROM {s}.source",
    )


def test_a_load_with_late_rows_is_rolled_back(drumlin, warehouse, s, updated_at):
    load_rows(drumlin, warehouse, s, (1, "a", 1), (2, "b", 1))
    second = load_rows(drumlin, warehouse, s, (1, "c", 9), (2, "b", 1))
    before = versions(warehouse, s)
    third = load_rows(drumlin, warehouse, s, (1, "late", 5), (2, "wrong", 7), (3, "new", 1))
    after = versions(warehouse, s)
    assert len(after) == len(before) + 3

    assert drumlin.error("rollback", second)["code"] == "migrate.later-plan"
    (aside,) = drumlin.json("rollback", third)["set_aside"]
    assert versions(warehouse, s) == before
    assert warehouse.sql(f"SELECT id FROM {aside.split()[-1]} WHERE tel = 'late'") == [(1,)]
    drumlin("rollback", second)
    assert [row[:5] for row in versions(warehouse, s)] == [
        (1, "a", 1, None, 1),
        (2, "b", 1, None, 1),
    ]


@pytest.mark.engines("duckdb")
def test_only_the_last_five_loads_keep_a_journal(drumlin, warehouse, s, updated_at):
    loads = [load_rows(drumlin, warehouse, s, (1, day, day)) for day in range(1, 7)]
    journals = "SELECT count(*) FROM duckdb_tables() WHERE table_name LIKE '_drumlin_undo_%'"
    assert warehouse.sql(journals) == [(5,)]
    assert "last 5 loads" in drumlin.error("rollback", loads[0])["next_step"]


def test_a_load_that_adopted_rows_is_rolled_back(drumlin, warehouse, s):
    for table in ("source", "dim"):
        warehouse.ddl(f"CREATE TABLE {s}.{table} (id {{bigint}}, tel {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {s}.dim VALUES (1, 'theirs'), (2, 'same')")
    warehouse.sql(f"INSERT INTO {s}.source VALUES (1, 'ours'), (2, 'same'), (3, 'new')")
    drumlin.write(
        "models/dim.sql", f"-- @target {s}.dim\n-- @scd 2\n-- @key id\nSELECT * FROM {s}.source"
    )
    drumlin("run")
    assert len(versions(warehouse, s)) == 4
    drumlin("rollback", latest(drumlin, "loaded"))
    rows = [(row[0], row[1], row[3], row[5] or None) for row in versions(warehouse, s)]
    assert rows == [(1, "theirs", None, None), (2, "same", None, None)]
    drumlin("run")
    assert len(versions(warehouse, s)) == 4


@pytest.mark.engines("duckdb", "postgres")
@pytest.mark.parametrize(
    "statement",
    [
        "ALTER COLUMN n TYPE BIGINT USING n * 100",
        "ALTER COLUMN n TYPE TEXT USING 'n' || n",
        "ALTER COLUMN n DROP NOT NULL",
        "DROP COLUMN n",
    ],
)
def test_a_scripts_own_change_to_a_column_is_rolled_back(drumlin, warehouse, s, statement):
    warehouse.sql(f"CREATE TABLE {s}.t (id BIGINT, n INTEGER NOT NULL)")
    warehouse.sql(f"INSERT INTO {s}.t VALUES (1, 5), (2, 6)")
    columns = warehouse.columns(f"{s}.t")
    drumlin.write("models/change.sql", f"ALTER TABLE {s}.t {statement}")
    drumlin("run", status=3)
    approve_all(drumlin)
    drumlin("run")
    drumlin("rollback", latest(drumlin, "applied"))
    assert warehouse.columns(f"{s}.t") == columns
    assert warehouse.sql(f"SELECT id, n FROM {s}.t ORDER BY id") == [(1, 5), (2, 6)]
    nullable = (
        "SELECT is_nullable FROM information_schema.columns "
        f"WHERE table_schema = '{s}' AND table_name = 't' AND column_name = 'n'"
    )
    assert warehouse.sql(nullable) == [("NO",)]


@pytest.mark.engines("postgres")
def test_a_breaking_change_is_rolled_back_if_the_feeds_next_batch_fails(feed, drumlin, warehouse):
    feed.load({"id": 1, "score": 7})
    feed.load({"id": 2, "score": "high"})
    approve_all(drumlin)
    warehouse.sql(f"ALTER TABLE {feed.table} ADD CHECK (id < 3)")
    feed.load({"id": 3, "score": "low"}, status=1)
    assert warehouse.columns(feed.table)["score"] == "bigint"
    entries = drumlin.json("history")["entries"]
    assert [each["code"] for each in entries if each["event"] == "rolled_back"] == [
        "migrate.canary-failed"
    ]


def test_a_value_that_was_cleared_since_the_rollback_does_not_return(feed, drumlin, warehouse):
    feed.load({"id": 1}, key="id")
    feed.load({"id": 2, "region": "north"}, {"id": 3, "region": "south"}, key="id")
    drumlin("rollback", latest(drumlin, "applied"))
    feed.load({"id": 2, "region": None}, {"id": 4, "region": "east"}, key="id")
    feed.release(drumlin.json("status")["plans"][0])
    final = "FINAL" if warehouse.engine == "clickhouse" else ""
    rows = feed.select("id, region", f"{final} WHERE _extra IS NULL ORDER BY id")
    assert rows == [(1, None), (2, None), (3, "south"), (4, "east")]


def run_and_roll_back(drumlin, statement):
    """The tables in which the rollback says that it kept values."""
    drumlin.write("models/change.sql", statement)
    if drumlin("run", status=None).returncode == 3:
        approve_all(drumlin)
        drumlin("run")
    places = drumlin.json("rollback", latest(drumlin, "applied"))["set_aside"]
    return [place.split()[-1] for place in places]


@pytest.mark.engines("postgres")
def test_the_backup_stays_if_values_of_an_unusual_type_found_no_row(drumlin, warehouse, s):
    warehouse.sql(f"CREATE TABLE {s}.t (n INTEGER, ip INET)")
    warehouse.sql(f"INSERT INTO {s}.t VALUES (1, '10.0.0.1'), (1, '10.0.0.2')")
    (backup,) = run_and_roll_back(drumlin, f"ALTER TABLE {s}.t DROP COLUMN ip")
    assert warehouse.sql(f"SELECT count(DISTINCT ip) FROM {backup}") == [(2,)]


@pytest.mark.engines("postgres", "clickhouse")
def test_a_column_that_the_statement_found_there_stays(drumlin, warehouse, s):
    warehouse.ddl(f"CREATE TABLE {s}.t (id {{bigint}}, n {{bigint}}){{storage}}")
    warehouse.sql(f"INSERT INTO {s}.t VALUES (1, 5)")
    add = "ADD COLUMN IF NOT EXISTS"
    run_and_roll_back(drumlin, f"ALTER TABLE {s}.t {add} n BIGINT, {add} m BIGINT")
    assert warehouse.sql(f"SELECT * FROM {s}.t") == [(1, 5)]


@pytest.mark.engines("clickhouse")
@pytest.mark.parametrize(
    "statement", ["TRUNCATE TABLE {}", "DROP TABLE {}", "ALTER TABLE {} DROP COLUMN drawn"]
)
def test_materialized_values_are_kept_and_views_get_no_row_twice(drumlin, warehouse, s, statement):
    before = draw(warehouse, s)
    warehouse.ddl(f"CREATE TABLE {s}.seen (id Int32){{storage}}")
    warehouse.sql(f"CREATE MATERIALIZED VIEW {s}.v TO {s}.seen AS SELECT id FROM {s}.t")
    kept = run_and_roll_back(drumlin, statement.format(f"{s}.t"))
    (place,) = kept if "COLUMN" in statement else [f"{s}.t", *kept]
    assert warehouse.sql(f"SELECT id, drawn FROM {place}") == before
    assert warehouse.sql(f"SELECT id FROM {s}.t") == [(1,)]
    assert warehouse.sql(f"SELECT id FROM {s}.seen") == []


def draw(warehouse, s):
    """Makes the table `t` with one row, whose `drawn` could not be computed again."""
    warehouse.sql(
        f"CREATE TABLE {s}.t (id Int32, drawn UInt64 MATERIALIZED rand64(), next Int64 ALIAS 2) "
        "ENGINE = MergeTree ORDER BY id"
    )
    warehouse.sql(f"INSERT INTO {s}.t VALUES (1)")
    return warehouse.sql(f"SELECT id, drawn FROM {s}.t")


@pytest.mark.engines("clickhouse")
def test_materialized_values_outlast_a_rebuild_and_its_rollback(drumlin, warehouse, s):
    before = draw(warehouse, s)
    drumlin.write("drumlin.toml", "[policy.backfill]\nmax_threads = 1")
    drumlin.write("models/add.sql", f"INSERT INTO {s}.t (id) SELECT CAST(2 AS BIGINT)")
    drumlin("run", status=3)
    approve_all(drumlin)
    drumlin("run")
    after = warehouse.sql(f"SELECT id, drawn FROM {s}.t ORDER BY id")
    assert after[:-1] == before
    drumlin("rollback", latest(drumlin, "applied"))
    assert warehouse.sql(f"SELECT id, drawn FROM {s}.t ORDER BY id") == after


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("kind", ["SERIAL", "BIGINT GENERATED ALWAYS AS IDENTITY"])
def test_numbering_goes_on_above_the_rows_that_return(drumlin, warehouse, s, kind):
    warehouse.sql(f"CREATE TABLE {s}.t (id {kind}, n INTEGER)")
    warehouse.sql(f"INSERT INTO {s}.t (n) VALUES (5), (6)")
    run_and_roll_back(drumlin, f"TRUNCATE {s}.t RESTART IDENTITY")
    assert warehouse.sql(f"INSERT INTO {s}.t (n) VALUES (7) RETURNING id") == [(3,)]


@pytest.mark.engines("duckdb")
def test_a_later_load_is_noticed_however_long_ago_it_was(drumlin, warehouse, s, updated_at):
    first = load_rows(drumlin, warehouse, s, (1, "a", 1))
    load_rows(drumlin, warehouse, s, (1, "b", 2))
    for number in range(45):
        drumlin.write(f"models/touch{number}.sql", f"UPDATE {s}.dim SET tel = tel")
    drumlin("run")
    assert drumlin.error("rollback", first)["code"] == "migrate.later-plan"


@pytest.mark.engines("duckdb", "clickhouse")
def test_a_load_is_not_rolled_back_while_one_of_its_columns_is_gone(
    drumlin, warehouse, s, updated_at
):
    load_rows(drumlin, warehouse, s, (1, "a", 1))
    second = load_rows(drumlin, warehouse, s, (1, "b", 2))
    before = versions(warehouse, s)
    warehouse.sql(f"ALTER TABLE {s}.dim RENAME COLUMN tel TO phone")
    assert drumlin.error("rollback", second)["code"] == "migrate.later-plan"
    warehouse.sql(f"ALTER TABLE {s}.dim RENAME COLUMN phone TO tel")
    assert versions(warehouse, s) == before
