"""A warehouse with no room for a change."""

import json
import subprocess

import pytest

#: For a mount namespace of its own.
ON_A_SMALL_DISK = """
    mkdir disk && mount -t tmpfs -o size=8m small disk || exit
    load() { drumlin --warehouse duckdb:disk/w.duckdb --output json ingest "$@"; }
    load leads.jsonl --table other >/dev/null
    cat /dev/zero >disk/ballast
    load leads.jsonl --table leads >full.json
    rm disk/ballast
    load leads.jsonl --table leads >after.json
"""


def test_a_feed_makes_its_table_once_there_is_room_without_an_approval(drumlin):
    drumlin.write("leads.jsonl", '{"id": 1}\n')
    private = ["unshare", "--map-root-user", "--mount"]
    subprocess.run([*private, "sh", "-c", ON_A_SMALL_DISK], cwd=drumlin.folder, check=True)
    full, after = (
        json.loads((drumlin.folder / n).read_text()) for n in ["full.json", "after.json"]
    )
    assert full["error"]["code"] == "warehouse.disk-full"
    assert (after["rows"], after["waiting"]) == (1, [])


@pytest.mark.engines("postgres")
def test_a_rewrite_that_does_not_fit_is_given_up_and_the_feed_goes_on(feed, warehouse, drumlin):
    feed.load({"id": 1, "mrr": 1})
    # The test server's disk is shared, so it is made to say that it is full.
    warehouse.sql(f"""
        CREATE FUNCTION {warehouse.schema}.no_room() RETURNS event_trigger LANGUAGE plpgsql AS $$
        BEGIN
          IF pg_event_trigger_table_rewrite_oid() = to_regclass('{feed.table}') THEN
            RAISE disk_full;
          END IF;
        END $$;
        CREATE EVENT TRIGGER {warehouse.schema} ON table_rewrite
          EXECUTE FUNCTION {warehouse.schema}.no_room()""")
    feed.load({"id": 2, "mrr": 1.5})
    feed.assert_holds([{"id": 1, "mrr": 1}, {"id": 2, "mrr": 1.5}])
    assert list(feed.parked()) == [2]
    last = drumlin.json("history")["entries"][-1]
    assert last["event"] == "failed" and "53100" in last["why"]
