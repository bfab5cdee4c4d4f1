"""Real Postgres, Debezium and Kafka into ClickHouse."""

import datetime as dt
import json
import os
import random
import subprocess
import time
from decimal import Decimal

import pytest
from harness import kafka
from harness.clients import Postgres
from harness.topics import QUICK_GROUP, declare

pytestmark = pytest.mark.engines("clickhouse")

TABLE = """
    id int PRIMARY KEY, name text NOT NULL, tel text, fax text, seats int, mrr numeric(8,2),
    born date, seen timestamp, paid timestamptz, token uuid, doc jsonb, notes text,
    stage text DEFAULT 'new'
"""


@pytest.fixture
def source(warehouse):
    """A schema of Postgres with the warehouse's name."""
    client = Postgres()
    client.schema = warehouse.schema
    client.create_schema(client.schema)
    yield client
    client.drop_schema(client.schema)


def declare_leads(feed, schema):
    kafka_url = os.environ["DRUMLIN_TEST_KAFKA_URL"]
    topic = f"{schema}.{schema}.leads"
    declare(
        feed, kafka=kafka_url, topics=topic, group=schema, format="debezium", consumer=QUICK_GROUP
    )


def await_that(condition, process):
    deadline = time.monotonic() + 240
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def as_clickhouse_prints(value):
    if isinstance(value, dt.datetime):
        utc = value.astimezone(dt.UTC) if value.tzinfo else value
        return utc.strftime("%Y-%m-%d %H:%M:%S.%f")
    if isinstance(value, dict):
        return json.dumps(value)
    return value if value is None or isinstance(value, int | Decimal) else str(value)


class Leads:
    """A source table that keeps changing, and its copy."""

    def __init__(self, source, feed):
        self.source, self.feed = source, feed
        self.table = f"{source.schema}.leads"
        self.chance = random.Random(6)
        self.next_id = 1
        self.phone = "tel"
        source.sql(f"CREATE TABLE {self.table} ({TABLE})")
        source.sql(f"ALTER TABLE {self.table} ALTER notes SET STORAGE EXTERNAL")

    def sql(self, statement):
        self.source.sql(statement.format(t=self.table))

    def add(self, count):
        first, self.next_id = self.next_id, self.next_id + count
        self.sql(
            f"INSERT INTO {{t}} (id, name, {self.phone}, seats, mrr, born, seen, paid, token, doc, "
            "notes) SELECT n, 'Zoë ' || n, '555-' || n, n, n * 1.01 - 50, DATE '1969-12-01' + n, "
            "TIMESTAMP '2026-01-01' + n * INTERVAL '1.000001 s', now(), md5(n::text)::uuid, "
            "jsonb_build_object('n', n), repeat(md5(n::text), 1 + (n % 7 = 0)::int * 300) "
            f"FROM generate_series({first}, {self.next_id - 1}) AS n"
        )

    def churn(self):
        some = self.chance.randrange
        self.sql(f"UPDATE {{t}} SET mrr = mrr + 0.01, stage = NULL WHERE id % 3 = {some(3)}")
        self.sql(f"UPDATE {{t}} SET {self.phone} = {self.phone} || 'x' WHERE id % 5 = {some(5)}")
        self.sql(f"DELETE FROM {{t}} WHERE id % 11 = {some(11)}")
        self.sql(f"UPDATE {{t}} SET id = -id WHERE id > 0 AND id % 50 = {some(50)}")
        self.add(100)

    def has(self, id):
        exists = self.feed.warehouse.columns(self.feed.table)
        return exists and self.feed.select("1", f"WHERE id = {id}")

    def assert_equal(self):
        columns = ", ".join(self.source.columns(self.table))
        expected = self.source.sql(f"SELECT {columns} FROM {self.table} ORDER BY id")
        found = self.feed.select(columns, "ORDER BY id")
        assert found == [tuple(map(as_clickhouse_prints, row)) for row in expected]
        assert self.feed.select("count(_extra)") == [(0,)]


def test_the_target_ends_equal_to_a_source_that_drifts_while_drumlin_is_killed(
    drumlin, feed, source
):
    leads = Leads(source, feed)
    leads.add(300)
    declare_leads(feed, source.schema)
    alterations = [
        ["ALTER TABLE {t} ADD region text", "UPDATE {t} SET region = 'EU' WHERE id % 2 = 0"],
        [
            "ALTER TABLE {t} ALTER seats TYPE bigint, ALTER mrr TYPE numeric(14,4)",
            "UPDATE {t} SET seats = seats + 5000000000, mrr = mrr + 1000000.0001 WHERE id % 4 = 0",
        ],
        ["ALTER TABLE {t} RENAME tel TO phone"],
        ["ALTER TABLE {t} DROP fax"],
    ]
    command = drumlin.command("ingest", "--feed", "crm")

    def run_until(id, then=lambda: None):
        with subprocess.Popen(
            command, cwd=drumlin.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            try:
                await_that(lambda: leads.has(id), process)
                then()
            finally:
                process.kill()

    # Otherwise Kafka's converter writes a column's default in place of NULL.
    converter = {
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        "value.converter.replace.null.with.default": "false",
    }
    with kafka.debezium(source.schema, converter):
        leads.sql("UPDATE {t} SET fax = 'old' WHERE id < 9")
        run_until(300)
        for statements in alterations:
            leads.churn()
            leads.phone = "phone" if "RENAME" in statements[0] else leads.phone
            for statement in statements:
                leads.sql(statement)
            leads.sql("UPDATE {t} SET name = name || '.' WHERE id % 2 = 1")
            leads.add(1)
            # The kill comes while the changes after that row are being written.
            run_until(leads.next_id - 1, lambda: (leads.churn(), time.sleep(leads.chance.random())))
        leads.add(1)
        run_until(leads.next_id - 1)
        drumlin("ingest", "--feed", "crm", "--until-idle")

    plans = drumlin.json("status")["plans"]
    proposed = {(it["kind"], it["column"]) for plan in plans for it in plan["changes"]}
    assert {kind for kind, _ in proposed} == {"rename_column", "remove_field"}, proposed
    for plan in plans:
        feed.release(plan)
    leads.assert_equal()
    assert feed.dead_letters() == []


def test_real_debezium_sends_the_infinities_and_markers_that_drumlin_expects(drumlin, feed, source):
    table = f"{source.schema}.leads"
    large = {
        "photo bytea": "repeat('a', 9000)::bytea",
        "tags text[]": "array_fill('abc'::text, ARRAY[2000])",
        "scores int[]": "array_fill(7, ARRAY[2000])",
        "owners uuid[]": "array_fill(md5('a')::uuid, ARRAY[600])",
        "doc jsonb": "to_jsonb(array_fill(7, ARRAY[2000]))",
    }
    names = [column.split()[0] for column in large]
    source.sql(
        f"CREATE TABLE {table} (id int PRIMARY KEY, a date, b timestamp, {', '.join(large)})"
    )
    for name in names:
        source.sql(f"ALTER TABLE {table} ALTER {name} SET STORAGE EXTERNAL")
    source.sql(f"INSERT INTO {table} VALUES (1, NULL, NULL, {', '.join(large.values())})")
    declare_leads(feed, source.schema)
    command = drumlin.command("ingest", "--feed", "crm")

    def count():
        return feed.select("count()")[0][0] if feed.warehouse.columns(feed.table) else 0

    with kafka.debezium(source.schema), subprocess.Popen(command, cwd=drumlin.folder) as process:
        try:
            await_that(lambda: count() == 1, process)
            before = feed.select(", ".join(names))
            source.sql(f"UPDATE {table} SET a = 'infinity', b = '-infinity'")
            source.sql(f"INSERT INTO {table} VALUES (2, '-infinity', 'infinity')")
            await_that(lambda: count() == 2, process)
        finally:
            process.kill()
    assert feed.select(", ".join(names), "FINAL WHERE id = 1") == before
    assert [json.loads(extra) for (extra,) in feed.select("_extra", "FINAL ORDER BY id")] == [
        {"a": "infinity", "b": "-infinity"},
        {"a": "-infinity", "b": "infinity"},
    ]
