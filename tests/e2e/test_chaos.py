"""The checker of `./dev chaos` passes what Drumlin stores, and notices each kind of damage."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from chaos import checker

pytestmark = pytest.mark.engines("duckdb")

RECORDS = [{"id": 1, "seats": 5}, {"id": 2, "seats": "many"}, {"id": 3, "seats": 7}]
SNAPSHOTS = {
    datetime(2026, 1, 1, tzinfo=UTC): [{"id": 1, "seats": 1}, {"id": 2, "seats": 1}],
    datetime(2026, 1, 2, tzinfo=UTC): [{"id": 1, "seats": 2}],
}


def after_each(warehouse, table, check, damages):
    """The kinds of problem that each statement leaves in a copy of the table."""
    found = {}
    copy = f"{table}_copy"
    for damage in damages:
        warehouse.sql(f"CREATE OR REPLACE TABLE {copy} AS FROM {table}; {damage.format(copy)}")
        found[damage] = {each.split(":")[0] for each in check(checker.read(warehouse, copy))}
    return found


def test_damage_to_a_feeds_table_is_found(feed, warehouse):
    feed.load(*RECORDS)
    damages = {
        "SELECT 1": set(),
        "DELETE FROM {} WHERE id = 1": {"lost"},
        "UPDATE {} SET _extra = NULL": {"lost"},
        "UPDATE {} SET seats = 12 - seats": {"lost", "never given"},
        "INSERT INTO {0} FROM {0} WHERE id = 3": {"doubled"},
        "UPDATE {} SET _extra = json_object('seats', 5) WHERE id = 1": {"doubled"},
        "INSERT INTO {} (id) VALUES (NULL)": {"never given"},
    }
    found = after_each(warehouse, feed.table, lambda rows: checker.values(RECORDS, rows), damages)
    assert found == damages


def test_damage_to_a_history_is_found(drumlin, warehouse):
    table = f"{warehouse.schema}.dim"
    head = f"-- @target {table}\n-- @scd 2\n-- @key id\n-- @deletes close\n"
    for time, records in SNAPSHOTS.items():
        rows = ", ".join(str(tuple(each.values())) for each in records)
        drumlin.write("models/dim.sql", f"{head}SELECT * FROM (VALUES {rows}) AS given(id, seats)")
        drumlin("run", "--at", time.isoformat())
    moved = {"lost", "never given"}
    damages = {
        "SELECT 1": set(),
        "DELETE FROM {} WHERE id = 2": {"lost"},
        "INSERT INTO {0} FROM {0} WHERE scd_is_active": {"doubled", "overlap"},
        "UPDATE {} SET scd_is_active = true": {"broken version"},
        "UPDATE {} SET scd_effective_end = scd_effective_end - INTERVAL 1 HOUR": moved,
        "UPDATE {} SET scd_effective_end = scd_effective_end + INTERVAL 1 HOUR": moved
        | {"overlap"},
    }
    found = after_each(warehouse, table, lambda rows: checker.history(SNAPSHOTS, rows), damages)
    assert found == damages


def test_a_run_fails_on_a_program_that_forgets_what_it_has_loaded(drumlin):
    forgetful = drumlin.write("forgetful", '#!/bin/sh\nexec drumlin "$@" --again\n')
    forgetful.chmod(0o755)
    options = ["--engines=duckdb", "--jobs=files", "--steps=2", f"--program={forgetful}"]
    done = subprocess.run(
        [sys.executable, "-m", "chaos", *options, "--rounds=1"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "\ndoubled: " in done.stdout, done.stdout + done.stderr
