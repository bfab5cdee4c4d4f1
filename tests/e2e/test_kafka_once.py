"""Each message is stored once, whatever happens to the processes and the warehouse."""

import random
import signal
import time
from contextlib import ExitStack

import duckdb
import pytest
from harness.clients import Postgres
from harness.relay import relay
from harness.service import eventually
from harness.topics import running


def numbered(first, end, **more):
    return [{"id": n, **more} for n in range(first, end)]


def ids(feed):
    return [row[0] for row in feed.select("id", "ORDER BY id")]


@pytest.fixture
def state_url(drumlin, warehouse):
    """State in Postgres, which `drumlin` then uses."""
    server = Postgres()
    schema = f"state_{warehouse.schema}"
    server.create_schema(schema)
    url = f"{server.url}{'&' if '?' in server.url else '?'}options=-csearch_path%3D{schema}"
    drumlin.options += ["--state", url]
    yield url
    server.drop_schema(schema)


def test_kills_neither_lose_nor_double_a_row(topics, feed):
    topics.create(3)
    topics.declare(batch_ms=0)
    chance = random.Random(6)
    sent = []
    for turn in range(3):
        with running(feed) as process:
            before = topics.committed()
            while topics.committed() == before:
                sent += (batch := numbered(len(sent), len(sent) + 20))
                topics.send(batch)
                assert process.poll() is None
            sent += (batch := numbered(len(sent), len(sent) + 200, **{f"new{turn}": turn}))
            topics.send(batch)
            time.sleep(chance.uniform(0, 0.3))
            process.kill()
    topics.ingest()
    feed.assert_holds(sent)


def test_two_processes_share_a_topic_and_meet_a_new_field_at_once(topics, feed, drumlin, state_url):
    topics.create(4)
    topics.declare(batch_ms=0)
    with running(feed) as first:
        topics.send(numbered(0, 100))
        with running(feed) as second:
            for start in range(100, 200, 10):
                topics.send(numbered(start, start + 10))
            eventually(lambda: topics.members() == 2)
            topics.send(numbered(200, 400, tier="gold"))
            eventually(lambda: topics.committed() == 400)
            assert first.poll() is second.poll() is None
            topics.send(numbered(400, 500))
        eventually(lambda: topics.committed() == 500)
    assert ids(feed) == list(range(500))
    assert feed.select("count(tier), count(_extra)") == [(200, 0)]
    added = [entry for entry in drumlin.json("history")["entries"] if "tier" in str(entry).lower()]
    assert [entry["event"] for entry in added] == ["applied"]
    logs = [log.read_text() for log in drumlin.folder.glob("feed-*.log")]
    assert len(logs) == 2 and not any("loaded 0 rows" in log for log in logs)


@pytest.mark.engines("postgres", "clickhouse")
def test_a_frozen_member_does_not_write_what_its_successor_has(topics, feed, state_url):
    topics.create()
    topics.declare(batch_ms=3000)
    topics.send(numbered(0, 1))
    with running(feed) as zombie:
        eventually(lambda: topics.committed() == 1)
        topics.send(numbered(1, 50))
        eventually(lambda: topics.status()["lag"] or topics.committed() == 50)
        zombie.send_signal(signal.SIGSTOP)
        topics.send(numbered(50, 60))
        topics.ingest()
        zombie.send_signal(signal.SIGCONT)
        topics.send(numbered(60, 70))
        eventually(lambda: topics.committed() == 70)
    assert ids(feed) == list(range(70))


@pytest.mark.engines("postgres", "clickhouse")
def test_a_write_that_outlives_its_lease_leaves_no_rows(topics, feed, warehouse, state_url):
    topics.create()
    topics.declare()
    topics.send(numbered(0, 5))
    topics.ingest()
    with relay(warehouse.url) as late, relay(state_url) as state:
        late.hold_at = b"BEGIN" if warehouse.engine == "postgres" else b"query=INSERT"
        with running(feed, "--warehouse", late.url, "--state", state.url):
            topics.send(numbered(5, 10))
            assert late.met.wait(120)
            state.cut()
            topics.declare(group=topics.name + "-other")
            assert topics.ingest()["rows"] == 5
            late.go_on.set()
            topics.send(numbered(10, 12))
            eventually(lambda: topics.committed() == 12)
    assert ids(feed) == list(range(12))


@pytest.mark.engines("postgres", "clickhouse", "snowflake")
def test_an_outage_that_swallows_the_answer_to_a_write(topics, feed, warehouse):
    topics.create(2)
    topics.declare()
    topics.send(numbered(0, 5))
    topics.ingest()
    with relay(warehouse.url) as cut, running(feed, "--warehouse", cut.url) as process:
        eventually(topics.members)
        rows_in_native_form = b"_drumlin_batch\x0fNullable"
        cut.cut_after = rows_in_native_form if warehouse.engine == "clickhouse" else b"COMMIT"
        topics.send(numbered(5, 10))
        assert cut.met.wait(120)
        topics.send(numbered(10, 15))
        if warehouse.engine != "snowflake":  # Its driver keeps trying by itself.
            assert eventually(lambda: topics.status()["problem"])["code"].startswith("warehouse.")
        cut.is_down = False
        eventually(lambda: topics.committed() == 15)
        assert (process.poll(), topics.status()["problem"]) == (None, None)
    assert ids(feed) == list(range(15))


@pytest.mark.engines("duckdb")
def test_a_feed_waits_for_a_duckdb_file_that_another_process_holds(topics, feed, warehouse):
    topics.create()
    topics.declare(give_up_after=0)
    topics.send(numbered(0, 5))
    impatient = ["--warehouse", f"{warehouse.url}?lock_wait=0.1"]
    with ExitStack() as stack:
        holder = stack.enter_context(duckdb.connect(warehouse.path))
        assert topics.ingest(*impatient, status=1)["error"]["code"] == "warehouse.locked"
        stack.enter_context(running(feed, *impatient))
        eventually(lambda: topics.status()["lag"] == 5)
        holder.close()
        eventually(lambda: topics.committed() == 5)
    assert ids(feed) == list(range(5))
