"""Migrations through the program, with real loads and a real kill -9."""

import sqlite3
import subprocess
import time
from contextlib import closing

import pytest


@pytest.fixture
def s(warehouse):
    """A schema with a source table, `customers`."""
    s = warehouse.schema
    warehouse.ddl(f"CREATE TABLE {s}.customers (id {{bigint}}, tel {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {s}.customers VALUES (1, '5'), (2, '6'), (3, '7')")
    return s


def model(drumlin, s, select, tags=""):
    head = f"-- @target {s}.dim\n-- @scd 2\n-- @key id\n-- @deletes close\n{tags}"
    drumlin.write("models/dim.sql", f"{head}\n{select}")


def versions(warehouse, s, column="tel"):
    columns = (
        f"id, {column}, CASE WHEN scd_is_active AND scd_effective_end IS NULL THEN 1 ELSE 0 END"
    )
    return warehouse.sql(f"SELECT {columns} FROM {s}.dim ORDER BY id, scd_effective_start")


def last_load(drumlin):
    return [each for each in drumlin.json("history")["entries"] if each["event"] == "loaded"][-1]


def approve_and_run(drumlin):
    drumlin("run", status=3)
    (plan,) = drumlin.json("status")["plans"]
    drumlin("approve", plan["id"])
    drumlin("run")
    return plan["id"]


def test_scd2_loads_are_rolled_back_from_the_latest(drumlin, warehouse, s):
    model(drumlin, s, f"SELECT id, tel FROM {s}.customers")
    drumlin("run")
    first, before = last_load(drumlin)["plan"], versions(warehouse, s)
    warehouse.sql(f"TRUNCATE TABLE {s}.customers")
    warehouse.sql(f"INSERT INTO {s}.customers VALUES (1, 'wrong'), (2, '6'), (4, '8')")
    drumlin("run")
    second, after = last_load(drumlin)["plan"], versions(warehouse, s)
    assert after == [(1, "5", 0), (1, "wrong", 1), (2, "6", 1), (3, "7", 0), (4, "8", 1)]

    assert drumlin.error("rollback", first)["code"] == "migrate.later-plan"
    assert "DELETE" in drumlin("rollback", second, "--dry-run").stdout
    assert versions(warehouse, s) == after
    (aside,) = drumlin.json("rollback", second)["set_aside"]
    assert versions(warehouse, s) == before
    assert warehouse.sql(f"SELECT id FROM {aside.split()[-1]} WHERE tel = 'wrong'") == [(1,)]
    drumlin("run")
    assert versions(warehouse, s) == after


def test_a_rename_opens_no_versions_and_an_old_value_does_not_come_back(drumlin, warehouse, s):
    model(drumlin, s, f"SELECT id, tel FROM {s}.customers")
    drumlin("run")
    model(drumlin, s, f"SELECT id, tel AS phone FROM {s}.customers", "-- @rename tel phone")
    renamed = approve_and_run(drumlin)
    assert versions(warehouse, s, "phone") == [(1, "5", 1), (2, "6", 1), (3, "7", 1)]

    model(drumlin, s, f"SELECT id, nullif(tel, '5') AS phone FROM {s}.customers")
    drumlin("run")
    expected = [(1, "5", 0), (1, None, 1), (2, "6", 1), (3, "7", 1)]
    assert versions(warehouse, s, "phone") == expected
    (plan,) = drumlin.json("retire", renamed)["plans"]
    drumlin("approve", plan["id"])
    drumlin("apply", plan["id"])
    assert "tel" not in warehouse.columns(f"{s}.dim")
    assert versions(warehouse, s, "phone") == expected


def test_a_change_of_type_opens_no_versions(drumlin, warehouse, s):
    model(drumlin, s, f"SELECT id, tel FROM {s}.customers")
    drumlin("run")
    model(drumlin, s, f"SELECT id, CAST(tel AS BIGINT) AS tel FROM {s}.customers")
    approve_and_run(drumlin)
    assert versions(warehouse, s) == [(1, 5, 1), (2, 6, 1), (3, 7, 1)]


def kill_during_backfill(drumlin, plan):
    with (
        closing(sqlite3.connect(drumlin.folder / ".drumlin/state.db")) as state,
        subprocess.Popen(drumlin.command("apply", plan["id"]), cwd=drumlin.folder) as runner,
    ):
        begun = "SELECT 1 FROM drumlin_plans WHERE status = 'running' AND step >= 2"
        while not state.execute(begun).fetchall():
            assert runner.poll() is None
            time.sleep(0.002)
        runner.kill()
    assert drumlin.json("status")["plans"][0]["status"] == "running"


def test_the_run_after_kill_9_finishes_a_backfill(drumlin, warehouse, s):
    drumlin.write("drumlin.toml", "[policy.backfill]\nbatch_rows = 1\npause_ms = 200\n")
    select = f"SELECT id + 3, CAST(8 AS BIGINT) FROM {s}.customers WHERE id = 1"
    drumlin.write("models/add.sql", f"INSERT INTO {s}.target (id, tel) {select}")
    warehouse.ddl(f"CREATE TABLE {s}.target (id {{bigint}}, tel {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {s}.target SELECT * FROM {s}.customers")
    (plan,) = drumlin.json("plan")["plans"]
    drumlin("approve", plan["id"])

    kill_during_backfill(drumlin, plan)

    drumlin("run")
    rows = warehouse.sql(f"SELECT id, tel FROM {s}.target ORDER BY id")
    assert rows == [(1, 5), (2, 6), (3, 7), (4, 8)]
    assert drumlin.json("status")["plans"] == []


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("command", ["run", "deploy --local", "ingest more.jsonl --table other"])
def test_whoever_finishes_a_feeds_plan_moves_its_parked_values(feed, drumlin, command):
    drumlin.write("drumlin.toml", "[policy.backfill]\nbatch_rows = 1\npause_ms = 200\n")
    drumlin.write("models/one.sql", "CREATE TABLE IF NOT EXISTS one (id BIGINT)")
    drumlin.write("more.jsonl", '{"id": 1}')
    feed.load(*({"id": id, "score": id} for id in range(6)))
    feed.load({"id": 6, "score": "high"})
    (plan,) = drumlin.json("status")["plans"]
    drumlin("approve", plan["id"])
    kill_during_backfill(drumlin, plan)
    drumlin(*command.split())
    assert feed.select("score, _extra", "WHERE id = 6") == [("high", None)]


@pytest.mark.engines("postgres")
def test_a_breaking_change_is_rolled_back_if_its_load_fails(drumlin, warehouse, s):
    warehouse.sql(f"CREATE TABLE {s}.target (id BIGINT CHECK (id < 3), tel TEXT)")
    select = f"SELECT id, CAST(tel AS BIGINT) FROM {s}.customers"
    drumlin.write("models/add.sql", f"INSERT INTO {s}.target (id, tel) {select}")
    drumlin("approve", drumlin.json("plan")["plans"][0]["id"])
    assert "rolled back" in drumlin("run", status=1).stdout
    assert warehouse.columns(f"{s}.target") == {"id": "bigint", "tel": "text"}
    assert drumlin.json("history")["entries"][-1]["event"] == "rolled_back"
    assert "migrate.canary-failed" in drumlin("--output", "json", "history").stdout
    drumlin("run", status=3)


@pytest.mark.engines("postgres")
def test_an_identity_column_is_written_only_on_purpose(drumlin, warehouse, s):
    warehouse.sql(f"CREATE TABLE {s}.target (id BIGINT GENERATED ALWAYS AS IDENTITY)")
    drumlin.write("models/add.sql", f"INSERT INTO {s}.target (id) VALUES (9)")
    assert "blocked" in drumlin("run", status=3).stdout
    drumlin.write(
        "models/add.sql", f"INSERT INTO {s}.target (id) OVERRIDING SYSTEM VALUE VALUES (9)"
    )
    drumlin("run")
    assert warehouse.sql(f"SELECT id FROM {s}.target") == [(9,)]
