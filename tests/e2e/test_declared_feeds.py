"""Feeds of files and HTTP bodies that drumlin.toml declares, and the replay of dead letters."""

import json
import os
import pty
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from harness.feeds import Feed
from harness.service import eventually, serving
from harness.topics import declare, running

ONCE = ["ingest", "--feed", "crm", "--until-idle"]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def singer(stream, *numbers):
    schema = {"type": "SCHEMA", "stream": stream, "key_properties": [], "schema": {}}
    return lines(
        schema, *({"type": "RECORD", "stream": stream, "record": {"id": n}} for n in numbers)
    )


def change_state(drumlin, statement):
    with closing(sqlite3.connect(drumlin.folder / ".drumlin/state.db")) as state, state:
        state.execute(statement)


@pytest.mark.engines("postgres")
def test_globs_are_loaded_in_order_and_followed(feed, drumlin):
    declare(feed, files=["in/*.jsonl"], key="id")
    assert drumlin.json(*ONCE)["diagnostics"][0]["code"] == "feed.no-files"
    drumlin.write("in/2.jsonl", lines({"id": 1, "day": 2}))
    drumlin.write("in/1.jsonl", lines({"id": 1, "day": 1}))
    assert [file["file"] for file in drumlin.json(*ONCE)["files"]] == ["in/1.jsonl", "in/2.jsonl"]
    with running(feed):
        drumlin.write("in/3.jsonl", lines({"id": 2, "day": 3}))
        eventually(lambda: drumlin.json("feed", "list")["feeds"][0]["rows"] == 3)
    drumlin("ingest", "-", "--feed", "crm", stdin=lines({"id": 2, "day": 4}))
    feed.assert_holds([{"id": 1, "day": 2}, {"id": 2, "day": 4}])


@pytest.mark.engines("postgres", "clickhouse")
def test_the_log_of_a_growing_file_stays_short(feed, drumlin, warehouse):
    records = [{"id": n} for n in range(35)]
    for end in range(1, len(records) + 1):
        drumlin.write("log.jsonl", lines(*records[:end]))
        assert feed.ingest("log.jsonl")["rows"] == 1
    batches = f"{warehouse.schema}._drumlin_batches WHERE status = 'stored'"
    assert warehouse.sql(f"SELECT count(*), sum(row_count) FROM {batches}") == [(4, 35)]
    feed.assert_holds(records)


def test_each_stream_of_a_file_resumes_in_its_own_table(drumlin, warehouse):
    load = [
        "ingest",
        "tap.jsonl",
        "--format",
        "singer",
        "--table",
        warehouse.schema + ".tap_{stream}",
    ]
    first = singer("leads", 1, 2) + singer("deals", 3)
    drumlin.write("tap.jsonl", first)
    assert drumlin.json(*load)["rows"] == 3
    leads, deals = (Feed(drumlin, warehouse, name) for name in ["tap_leads", "tap_deals"])
    warehouse.sql(f"DROP TABLE {deals.table}")
    drumlin.write("tap.jsonl", first + singer("leads", 4))
    assert [table["rows"] for table in drumlin.json(*load)["tables"]] == [1, 1]
    leads.assert_holds([{"id": 1}, {"id": 2}, {"id": 4}])
    deals.assert_holds([{"id": 3}])


@pytest.mark.engines("duckdb")
def test_mistakes_in_a_declaration_are_named(feed, drumlin):
    declare(feed, files="a.jsonl", http=True)
    assert "one source" in drumlin.error("feed", "list")["message"]
    declare(feed, http=True)
    assert drumlin.error(*ONCE, status=2)["code"] == "usage.no-source"
    assert drumlin.error(*ONCE, "--key", "id", status=2)["code"] == "usage.bad-arguments"
    error = drumlin.error("feed", "pause", "cmr")
    assert error["code"] == "feed.unknown-feed"
    assert (
        drumlin.error("ingest", "-", "--table", "{stream}.t", status=2)["code"] == "usage.bad-name"
    )
    result = drumlin.json("ingest", "-", "--table", "{stream}", stdin='{"id": 1}', status=4)
    assert result["first_dead_letters"][0]["code"] == "feed.no-table"
    assert drumlin.json("dead-letters", "discard", "--table", "{stream}") == {"discarded": 1}


@pytest.mark.engines("clickhouse")
def test_a_file_into_a_foreign_table_plans_the_batch_column(feed):
    feed.create("id Int64")
    [plan] = feed.load({"id": 1})["waiting"]
    assert [change["column"] for change in plan["changes"]] == ["_drumlin_batch"]
    feed.release(plan)
    assert feed.load({"id": 2})["waiting"] == []
    assert feed.select("id", "WHERE _drumlin_batch IS NOT NULL") == [(2,)]


def test_dead_letters_are_replayed_once_with_the_key_of_their_load(feed, drumlin):
    feed.load({"id": 1, "n": 1}, key="id")
    result = feed.load({"id": "a", "n": 2}, "not json", key="id", status=4)
    assert drumlin.json("dead-letters", "replay", status=4)["rows"] == 0
    feed.release(result["waiting"][0])
    feed.load({"id": "a", "m": 3}, key="id")
    assert drumlin.json("dead-letters", "replay", "--table", feed.table, status=4)["rows"] == 1
    assert [raw for _, _, raw in feed.dead_letters()] == [b"not json"]
    feed.assert_holds([{"id": "1", "n": 1}, {"id": "a", "n": 2, "m": 3}])


@pytest.mark.engines("duckdb")
def test_a_letter_that_is_replayed_too_early_remembers_its_table(feed, drumlin, warehouse):
    declare(feed, files="*.jsonl", table=f"{warehouse.schema}.{{stream}}", key="id")
    drumlin.write("leads.1.jsonl", lines({"id": 1}))
    drumlin(*ONCE)
    drumlin.write("leads.2.jsonl", lines({"id": "a"}))
    [plan] = drumlin.json(*ONCE, status=4)["waiting"]
    drumlin("dead-letters", "replay", status=4)
    feed.release(plan)
    drumlin("dead-letters", "replay")
    assert feed.select("id", "ORDER BY id") == [("1",), ("a",)]


@pytest.mark.engines("postgres")
def test_a_replay_that_was_cut_off_stores_nothing_twice(feed, drumlin, warehouse):
    feed.create("id bigint, n bigint NOT NULL")
    feed.load({"id": 1, "n": 1}, {"id": 2}, status=4)
    warehouse.sql(f"ALTER TABLE {feed.table} ALTER n DROP NOT NULL")
    change_state(drumlin, "UPDATE drumlin_dead_letters SET reading = '{}'")
    assert drumlin.json("dead-letters", "replay")["diagnostics"][0]["code"] == "feed.not-replayed"

    replay = ["dead-letters", "replay", "--table", feed.table, "--append"]
    refuse = "BEFORE DELETE ON drumlin_dead_letters BEGIN SELECT RAISE(FAIL, 'cut'); END"
    change_state(drumlin, f"CREATE TRIGGER cut {refuse}")
    drumlin(*replay, status=1)
    assert len(feed.select("id")) == 2
    change_state(drumlin, "DROP TRIGGER cut")
    assert drumlin.json(*replay)["rows"] == 0
    assert (len(feed.select("id")), feed.dead_letters()) == (2, [])


@pytest.mark.engines("postgres")
def test_a_slow_pipe_leaves_its_table_to_others_between_lines(feed, drumlin):
    feed.load({"id": 0})
    command = drumlin.command("ingest", "-", "--table", feed.table)
    with subprocess.Popen(command, cwd=drumlin.folder, stdin=subprocess.PIPE, text=True) as process:
        print('{"id": 1}', file=process.stdin, flush=True)
        eventually(lambda: len(feed.select("id")) == 2)
        feed.load({"id": 2, "Tier": "a"})
        process.communicate('{"id": 3, "tier": "b"}\n')
    feed.assert_holds([{"id": 0}, {"id": 1}, {"id": 2, "Tier": "a"}, {"id": 3, "tier": "b"}])


@pytest.mark.engines("duckdb")
def test_a_terminal_shows_progress_and_then_erases_it(feed, drumlin):
    drumlin.write("a.jsonl", lines({"id": 1}, {"id": 2}))
    screen, terminal = pty.openpty()
    command = drumlin.command("ingest", "a.jsonl", "--table", feed.table)
    subprocess.run(command, cwd=drumlin.folder, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert b"a.jsonl [########################] 100%  2 rows" in shown
    assert shown.endswith(b"\r\x1b[K")
    assert feed.drumlin("ingest", "a.jsonl", "--table", feed.table, "--again").stderr == ""


@pytest.mark.engines("duckdb")
def test_a_first_body_without_the_key_is_a_dead_letter(feed, drumlin):
    declare(feed, http=True, key="id", rename={"lead": "id"})
    with serving(drumlin) as service:
        answers = [
            service.call("POST", "/api/v1/feeds/crm/records", body).json
            for body in ({"n": 1}, {"lead": 2})
        ]
    assert [(each["rows"], each["dead_letters"]) for each in answers] == [(0, 1), (1, 0)]


@pytest.mark.engines("postgres")
def test_bodies_share_batches_and_one_that_is_refused_fails_alone(feed, drumlin):
    feed.create("id bigint CHECK (id <> 13), _extra json, batch xid8 DEFAULT pg_current_xact_id()")
    declare(feed, http=True)
    with serving(drumlin) as service, ThreadPoolExecutor(8) as senders:

        def post(body):
            return service.call("POST", "/api/v1/feeds/crm/records", body)

        answers = list(senders.map(post, [{"id": n} for n in range(100)]))
        assert [n for n, answer in enumerate(answers) if answer.status != 200] == [13]
        assert post(b"\x1f\x8b broken").failure[1] == "feed.bad-body"
        mixed = post('{"id": 100}\n{"id": \n').json
        assert (mixed["rows"], mixed["dead_letters"]) == (1, 1)
        drumlin("feed", "pause", "crm")
        assert post({"id": 101}).failure[1] == "feed.paused"
    [(rows, batches)] = feed.select("count(*), count(DISTINCT batch)")
    assert rows == 100 and batches < 100
