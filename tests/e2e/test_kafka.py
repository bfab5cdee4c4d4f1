"""Feeds from a real Kafka broker."""

import json
import os
import re

import pytest
from confluent_kafka import Producer, TopicPartition
from harness import guarded, kafka, servers
from harness.changes import delete, put
from harness.feeds import Feed
from harness.service import eventually
from harness.topics import running


def numbered(first, end, **more):
    return [{"id": n, "name": f"lead {n}", **more} for n in range(first, end)]


def test_each_message_is_loaded_once_and_the_group_shows_it(topics, feed, warehouse):
    topics.create(3)
    topics.declare()
    topics.send(numbered(0, 10))
    assert topics.ingest()["rows"] == 10
    topics.send(numbered(10, 15, score=1))
    topics.admin.delete_consumer_groups([topics.name])[topics.name].result()
    result = topics.ingest()
    assert (result["feed"], result["rows"], len(result["applied"])) == ("crm", 5, 1)

    feed.assert_holds(numbered(0, 10) + numbered(10, 15, score=1))
    assert topics.committed() == 15
    status = topics.status()
    assert (status["rows"], status["lag"], status["running"]) == (15, 0, False)
    final = " FINAL" if warehouse.engine == "clickhouse" else ""
    [(entries,)] = warehouse.sql(f"SELECT count(*) FROM {warehouse.schema}._drumlin_offsets{final}")
    assert entries == (2 if final else 1)


@pytest.mark.engines("postgres")
def test_a_table_that_lost_rows_is_filled_again_but_an_emptied_one_is_not(topics, feed, warehouse):
    topics.create()
    topics.declare()
    topics.send(numbered(0, 3))
    topics.ingest()
    warehouse.sql(f"TRUNCATE {feed.table}")
    assert topics.ingest()["rows"] == 0
    assert topics.ingest("--again")["rows"] == 3

    with running(feed):
        topics.send(numbered(3, 4))
        eventually(lambda: topics.status()["rows"] == 7)
        warehouse.sql(f"DROP TABLE {feed.table}")
        topics.send(numbered(4, 5))
        eventually(lambda: topics.status()["rows"] == 12)
    feed.assert_holds(numbered(0, 5))
    assert "feed.table-rewound" in next(feed.drumlin.folder.glob("feed-*.log")).read_text()


@pytest.mark.engines("postgres")
def test_a_topic_that_was_made_anew_is_read_from_its_start(topics, feed):
    topics.create()
    topics.declare()
    topics.send(numbered(0, 2))
    topics.ingest()
    topics.admin.delete_topics([topics.name])[topics.name].result()
    eventually(lambda: topics.name not in topics.admin.list_topics().topics)
    topics.create()
    topics.producer = Producer(topics.client)
    topics.send(numbered(2, 6))
    topics.ingest()
    feed.assert_holds(numbered(0, 6))


@pytest.mark.engines("postgres")
def test_aborted_and_open_transactions_are_not_loaded(topics, feed):
    topics.create()
    topics.declare()
    producer = Producer(topics.client | {"transactional.id": topics.name})
    producer.init_transactions()
    for number, end in enumerate([producer.commit_transaction, producer.abort_transaction, None]):
        producer.begin_transaction()
        producer.produce(topics.name, f'{{"id": {number}}}')
        producer.flush()
        if end:
            end()
    topics.ingest()
    feed.assert_holds([{"id": 0}])
    producer.commit_transaction()
    eventually(lambda: topics.ingest()["rows"])
    feed.assert_holds([{"id": 0}, {"id": 2}])


@pytest.mark.engines("postgres")
def test_messages_lost_to_retention_stop_the_feed(topics, feed):
    topics.create()
    topics.declare()
    topics.send(numbered(0, 2))
    topics.ingest()
    topics.send(numbered(2, 6))
    for done in topics.admin.delete_records([TopicPartition(topics.name, 0, 4)]).values():
        done.result()
    error = topics.ingest(status=1)["error"]
    assert error["code"] == topics.status()["problem"]["code"] == "kafka.offsets-lost"
    assert "offsets 2 to 3" in error["message"]

    assert topics.ingest("--skip-lost")["diagnostics"][0]["code"] == "kafka.offsets-lost"
    assert topics.ingest()["rows"] == 0
    assert topics.status()["problem"] is None
    feed.assert_holds(numbered(0, 2) + numbered(4, 6))


@pytest.mark.engines("postgres")
def test_a_feed_can_start_at_the_latest_messages(topics, feed):
    topics.create(2)
    topics.declare(start="latest")
    topics.send(numbered(0, 4))
    assert topics.ingest()["rows"] == 0
    topics.send(numbered(4, 7))
    topics.ingest()
    feed.assert_holds(numbered(4, 7))


@pytest.mark.engines("postgres", "clickhouse")
def test_a_pattern_fills_a_table_for_each_topic_as_topics_appear(topics, feed, warehouse, drumlin):
    for suffix in [".a-b", ".other", "x"]:
        topics.create(suffix=suffix)
        topics.send(numbered(0, 2, origin=suffix), suffix)
    topics.declare(
        topics=[rf"^{topics.name}\.\w"],
        table=f"{warehouse.schema}.{{topic}}",
        tables={f"{topics.name}.other": feed.table},
    )
    with running(feed):
        eventually(lambda: topics.status()["rows"] == 4)
        topics.create(suffix=".a.b")
        topics.send(numbered(2, 5), ".a.b")
        eventually(lambda: topics.status()["rows"] == 7)
    feed.assert_holds(numbered(0, 2, origin=".other"))
    plain = Feed(drumlin, warehouse, f"{topics.name}_a_b")
    [marked] = set(topics.status()["tables"]) - {feed.table, plain.table}
    assert re.fullmatch(plain.table + "_[0-9a-f]{6}", marked)
    assert warehouse.sql(f"SELECT count(*) FROM {marked}") == [(3,)]

    warehouse.sql(f"DROP TABLE {plain.table}")
    assert topics.ingest()["tables"] == [{"table": plain.table, "rows": 2}]
    plain.assert_holds(numbered(0, 2, origin=".a-b"))


@pytest.mark.engines("duckdb")
def test_a_running_feed_can_be_paused_and_lets_others_change_its_table(topics, feed, drumlin):
    topics.create()
    topics.declare(key="id")
    with running(feed):
        topics.send([{"id": 1, "seats": 5}])
        eventually(lambda: topics.status()["rows"] == 1)
        topics.send([{"id": 2, "seats": "many"}])
        eventually(lambda: topics.status()["values_parked"] == 1)
        feed.release(drumlin.json("status")["plans"][0])

        assert drumlin.json("feed", "pause", "crm")["feeds"][0]["paused"]
        eventually(lambda: not topics.status()["running"])
        topics.send([{"id": 3, "seats": "few"}])
        assert topics.ingest(status=3)["paused"]
        assert "paused by" in drumlin("feed", "list").stdout
        assert topics.status()["rows"] == 2
        drumlin("feed", "resume", "crm")
        eventually(lambda: topics.status()["rows"] == 3)
    assert feed.select("seats, _extra", "ORDER BY id") == [
        ("5", None),
        ("many", None),
        ("few", None),
    ]
    assert "feed.paused" in next(drumlin.folder.glob("feed-*.log")).read_text()


@pytest.mark.engines("postgres")
def test_bad_messages_are_kept_whole_and_the_rest_go_on(topics, feed, drumlin):
    topics.create()
    topics.declare(key="id")
    topics.send([{"name": "no key"}])
    assert topics.ingest(status=4)["rows"] == 0
    huge = b'{"id": 9, "x": "' + b"x" * (17 << 20) + b'"}'
    topics.send([b'{\n  "id": 1\n}\n', b"\xff{", b"\0\0\0\0\x07junk", huge, {"id": 2}])
    assert topics.ingest(status=4)["rows"] == 2
    assert topics.ingest()["dead_letters"] == 0
    feed.assert_holds([{"id": 1}, {"id": 2}])
    letters = drumlin.json("dead-letters", "list", "--feed", "crm")["dead_letters"]
    assert {each["file"]: each["code"] for each in letters} == {
        f"{topics.name}/0@0": "feed.bad-key",
        f"{topics.name}/0@2": "feed.bad-utf8",
        f"{topics.name}/0@3": "registry.not-found",
        f"{topics.name}/0@4": "feed.too-large",
    }
    assert huge in [raw for _, _, raw in feed.dead_letters()]


@pytest.mark.engines("clickhouse")
def test_a_foreign_table_without_a_key_waits_for_its_batch_column(topics, feed, drumlin):
    feed.create("id Int64, name String")
    topics.create()
    topics.declare()
    topics.send(numbered(0, 2))
    error = topics.ingest(status=1)["error"]
    [plan] = drumlin.json("status")["plans"]
    assert (error["code"], feed.select("id")) == ("feed.no-place", [])
    assert plan["id"] in error["next_step"]
    with running(feed):
        drumlin("approve", plan["id"])
        eventually(lambda: topics.status()["rows"] == 2)
    assert list(feed.warehouse.columns(feed.table)) == ["id", "name", "_drumlin_batch"]
    assert feed.select("count(_drumlin_batch)") == [(2,)]


@pytest.mark.engines("postgres")
def test_tls_and_sasl(topics, feed, drumlin, monkeypatch):
    topics.create()
    topics.send(numbered(0, 2))
    url = f"kafkas://{kafka.USER}:${{SECRET}}@{os.environ['DRUMLIN_TEST_GUARDED_KAFKA_URL']}"
    trusted = f"{url}?ca_file={os.environ['DRUMLIN_TEST_KAFKA_CA_FILE']}"
    for address, secret, code in [
        (url, guarded.PASSWORD, "kafka.tls"),
        (trusted, "not-the-secret", "kafka.login"),
    ]:
        topics.declare(kafka=address)
        monkeypatch.setenv("SECRET", secret)
        done = drumlin("ingest", "--feed", "crm", status=1)
        assert code in done.stderr
        assert secret not in done.stderr + drumlin("feed", "list").stdout
    monkeypatch.setenv("SECRET", guarded.PASSWORD)
    assert topics.ingest()["rows"] == 2


@pytest.mark.engines("duckdb")
def test_mistakes_in_a_kafka_feed_are_named(topics):
    topics.create()
    for settings, code, words in [
        ({"topics": topics.name[:-1]}, "kafka.unknown-topic", f"did you mean {topics.name}"),
        ({"topics": "^("}, "kafka.bad-setting", "not a regular expression"),
        ({"topics": "crm.*"}, "config.bad-value", "starts with ^"),
        ({"kafka": ""}, "kafka.bad-setting", "no Kafka brokers"),
        ({"kafka": f"http://{topics.address}"}, "kafka.bad-setting", "kafkas://"),
        ({"consumer": {"enable.auto.commit": "true"}}, "kafka.bad-setting", "must set itself"),
        ({"consumer": {"no.such": "1"}}, "kafka.bad-setting", "no property no.such"),
        ({"consumer": {"session.timeout.ms": "600"}}, "kafka.denied", "session timeout"),
        (
            {"kafka": f"127.0.0.1:{servers.free_port()}", "give_up_after": 0},
            "kafka.unreachable",
            "Connection refused",
        ),
    ]:
        topics.declare(**settings)
        error = topics.ingest(status=1)["error"]
        assert (error["code"], words in str(error)) == (code, True), error


def send_keyed(topics, *messages, suffix=""):
    for key, value in messages:
        topics.producer.produce(topics.name + suffix, value and json.dumps(value), json.dumps(key))
    assert topics.producer.flush(120) == 0


@pytest.mark.engines("duckdb")
def test_a_source_whose_key_gains_a_column_overwrites_no_row(topics, feed, drumlin):
    def message(lsn, org, *key):
        row = {"id": 1, "org": org}
        return {field: row[field] for field in key}, put(lsn, **row)

    topics.create()
    topics.declare(format="debezium")
    send_keyed(topics, message(1, "a", "id"), message(2, "b", "id", "org"))
    topics.ingest(status=4)
    send_keyed(topics, message(3, "c", "id", "org"))
    topics.ingest(status=4)
    assert drumlin.json("dead-letters", "replay", status=4)["rows"] == 0
    assert [code for _, code, _ in feed.dead_letters()] == ["feed.key-changed"] * 2
    assert feed.select("org") == [("a",)]

    topics.declare(format="debezium", key=["id", "org"])
    drumlin("dead-letters", "replay")
    assert feed.select("org", "ORDER BY org") == [("a",), ("b",), ("c",)]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(("settings", "ids"), [({"key": "id"}, [2]), ({}, [1, 1, 2])])
def test_a_tombstone_among_plain_records(topics, feed, settings, ids):
    topics.create()
    topics.declare(**settings)
    send_keyed(topics, (1, {"id": 1}), (2, {"id": 2}), ({"id": 1}, None), (2, None))
    topics.ingest(status=4)
    assert feed.select("id", "ORDER BY id") == [(id,) for id in ids]
    assert [code for _, code, _ in feed.dead_letters()] == ["feed.bad-tombstone"]


@pytest.mark.engines("duckdb")
def test_a_tombstone_is_not_taken_for_that_of_another_topics_delete(topics, drumlin, warehouse):
    pattern = f"{warehouse.schema}.{{topic}}"
    topics.declare(topics=f"^{topics.name}", table=pattern, format="debezium", batch_ms=3000)
    key = {"id": 1}
    for suffix in (".a", ".b"):
        topics.create(suffix=suffix)
        send_keyed(topics, (key, put(1, id=1)), suffix=suffix)
    topics.ingest()
    # Whichever topic is read first ends with a delete, and the other starts with a tombstone.
    for suffix in (".a", ".b"):
        send_keyed(topics, (key, None), (key, delete(0, id=1)), suffix=suffix)
    topics.ingest()
    for name in "ab":
        assert Feed(drumlin, warehouse, f"{topics.name}_{name}").select("id") == []


@pytest.mark.engines("duckdb")
def test_each_topics_letters_stay_with_its_table(topics, drumlin, warehouse):
    people, deals = (Feed(drumlin, warehouse, f"{topics.name}_{name}") for name in "ab")
    topics.declare(topics=f"^{topics.name}", table=f"{warehouse.schema}.{{topic}}", key="id")
    for suffix in (".a", ".b"):
        topics.create(suffix=suffix)
        topics.send([{"id": 1}], suffix)
    topics.ingest()
    for suffix in (".a", ".b"):
        topics.send([b'{"id": 1, oops', b"\0\0\0\0\x07\x02"], suffix)
    assert topics.ingest(status=4)["dead_letters"] == 4
    erasure = drumlin.json("erase", "--table", people.table, "--key", "1")
    assert erasure["dead_letters"] == 1
    assert any("no schema reads" in line for line in erasure["not_reached"])
    assert (people.dead_letters(), len(deals.dead_letters())) == ([], 1)
