"""Feeds in the service: records and webhooks over HTTP, and the feeds that it runs."""

import base64
import gzip
import hmac
import itertools
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from harness.service import eventually, serving

RECORDS = "/api/v1/feeds/leads/records"


def declare(feed, more="", before=""):
    feed.drumlin.write(
        "drumlin.toml", f"{before}\n[feed.leads]\nhttp = true\ntable = '{feed.table}'\n{more}"
    )


def count(feed, table=None):
    """Through Drumlin, which waits its turn for a DuckDB file."""
    done = feed.drumlin.json("query", f"SELECT count(*) FROM {table or feed.table}", status=None)
    return int(done["rows"][0][0]) if "rows" in done else 0


def test_what_was_acknowledged_outlives_a_kill(feed):
    declare(feed)
    records = [{"id": 1}, {"id": 2, "city": "Oslo"}, {"id": 3}, {"id": 4}, {"id": 5}, {"id": 6}]
    with serving(feed.drumlin) as service:
        producer = service.new_token("forms", "producer")
        pretty = json.dumps(records[0], indent=2)
        assert service.json("POST", RECORDS, pretty, producer) == {"rows": 1, "dead_letters": 0}
        assert service.json("POST", RECORDS, records[1:3], producer)["rows"] == 2
        lines = '{"id": 4}\r\n{"id": \n{"id": 5}'
        assert service.json("POST", RECORDS, lines, producer) == {"rows": 2, "dead_letters": 1}
        packed = gzip.compress(b'{"id": 6}')
        assert service.call("POST", RECORDS, packed, producer, {"Content-Encoding": "gzip"}).json
        service.process.kill()
        service.process.wait()
    feed.assert_holds(records)
    assert len(feed.drumlin.json("dead-letters", "list")["dead_letters"]) == 1


@pytest.mark.engines("postgres", "clickhouse")
def test_a_schema_that_is_made_anew_between_bodies_gets_the_feeds_tables_again(feed, warehouse):
    declare(feed)
    with serving(feed.drumlin) as service:
        for id in (1, 2):
            service.json("POST", RECORDS, {"id": id})
        warehouse.drop_schema(warehouse.schema)
        warehouse.create_schema(warehouse.schema)
        service.json("POST", RECORDS, {"id": 3})
    feed.assert_holds([{"id": 3}])
    assert warehouse.sql(f"SELECT count(*) FROM {warehouse.schema}._drumlin_feeds") == [(1,)]


@pytest.mark.engines("postgres")
def test_bodies_that_cannot_be_taken_store_nothing(feed):
    files = "[feed.drop]\nfiles = ['drop/*']\ntable = 'unused'"
    declare(feed, before=f"[serve]\nmax_body_bytes = 5000\n{files}")
    with serving(feed.drumlin) as service:

        def post(body, headers=None, path=RECORDS):
            return service.call("POST", path, body, headers=headers).failure

        many = b'{"id": 1}\n' * 100_000
        assert post(many[:6000]) == post(gzip.compress(many)) == (413, "request.too-large")
        assert post(gzip.compress(many[:1000])[:-9]) == (400, "feed.bad-body")
        assert post("x", {"Content-Encoding": "br"}) == (400, "request.bad-input")
        assert post("x", {"Content-Type": "multipart/form-data"}) == (400, "request.bad-input")
        assert post("{}", path="/api/v1/feeds/lead/records") == (404, "feed.unknown-feed")
        assert post("{}", path="/api/v1/feeds/drop/records") == (400, "request.bad-input")

        paused = service.json("POST", "/api/v1/feeds/leads/pause")["feeds"][0]
        assert (paused["paused"], paused["paused_by"]) == (True, "admin")
        assert post({"id": 1}) == (503, "feed.paused")
        service.json("POST", "/api/v1/feeds/leads/resume")
        service.json("POST", RECORDS, {"id": 2})
    assert feed.select("id") == [(2,)]


@pytest.mark.engines("postgres")
def test_only_approvers_read_the_text_of_dead_letters(feed):
    declare(feed)
    with serving(feed.drumlin) as service:
        service.json("POST", RECORDS, '{"id": 1}\n{"ssn": 078-05')

        def letters(role):
            token = service.new_token(role, role)
            return service.call("GET", "/api/v1/dead-letters?feed=leads", token=token).text

        assert "078-05" in letters("approver")
        hidden = letters("producer")
        assert "leads" in hidden and "078-05" not in hidden
        assert service.call("POST", "/api/v1/dead-letters/discard").status == 400
    assert "078-05" not in service.log_file.read_text()


@pytest.mark.engines("postgres")
def test_only_approvers_read_a_failure_that_quotes_a_value(feed):
    check = "[[policy.assertion]]\nname = 'tel'\nsql = 'SELECT 1 FROM {table} WHERE tel::int < 0'"
    files = f"[feed.drop]\nfiles = ['drop/*']\ntable = '{feed.table}'\n"
    declare(feed, files + check)
    with serving(feed.drumlin) as service:
        tokens = {role: service.new_token(role, role) for role in ["producer", "approver"]}
        service.json("POST", RECORDS, {"id": 1, "tel": "private-value"})
        service.json("POST", RECORDS, {"id": 2, "tier": "gold"})
        plan = service.json("GET", "/api/v1/status")["plans"][0]["id"]
        feed.warehouse.sql(f"ALTER TABLE {feed.table} ADD CHECK (tel::int > 0) NOT VALID")
        feed.drumlin.write("drop/a.jsonl", '{"id": 3, "tel": "private-value"}\n')
        eventually(lambda: "private-value" in service.call("GET", "/api/v1/feeds").text)

        values = {"id": plan, "name": feed.table, "subject": feed.table}
        paths = [
            path.format(**values)
            + ("?text=true" if "'text'" in str(it["get"]["parameters"]) else "")
            for path, it in service.json("GET", "/api/v1/openapi.json")["paths"].items()
            if path.startswith(("/api/v1/", "/metrics")) and "get" in it
        ]

        def quoting(token):
            answers = {path: service.call("GET", path, token=token) for path in paths}
            record = {"id": 4, "tel": "private-value"}
            answers[RECORDS] = service.call("POST", RECORDS, record, token)
            return {path for path, answer in answers.items() if "private-value" in answer.text}

        assert len(quoting(tokens["approver"])) >= 10
        assert quoting(tokens["producer"]) == set()
        told = service.json("GET", "/api/v1/status", token=tokens["producer"])
        assert told["plans"][0]["problem"]["code"] == "migrate.rehearsal-failed"


@pytest.mark.engines("postgres")
def test_a_feed_whose_bodies_fail_is_shown_as_failing(feed):
    declare(feed)
    failing = 'drumlin_feed_failing{environment="dev",feed="leads"} 1'
    with serving(feed.drumlin) as service:
        service.json("POST", RECORDS, {"id": 1})
        feed.warehouse.sql(f"ALTER TABLE {feed.table} ADD CHECK (id < 10)")
        assert service.call("POST", RECORDS, {"id": 10}).status == 500
        (listed,) = service.json("GET", "/api/v1/feeds")["feeds"]
        assert listed["problem"]["code"] == "warehouse.statement-failed"
        assert failing in service.call("GET", "/metrics").text
        service.json("POST", RECORDS, {"id": 2})
        eventually(lambda: failing not in service.call("GET", "/metrics").text)


def signed(url, body, secret="shh", age=0):
    stamp = str(int((time.time() - age) * 1000))
    code = hmac.digest(secret.encode(), f"POST{url}{body}{stamp}".encode(), "sha256")
    signature = base64.b64encode(code).decode()
    return {"X-HubSpot-Signature-v3": signature, "X-HubSpot-Request-Timestamp": stamp}


@pytest.mark.engines("postgres")
def test_a_right_hubspot_signature_admits_a_webhook_to_its_feed_alone(feed):
    public = "https://hooks.example"
    other = "[feed.other]\nhttp = true\ntable = 'unused'"
    settings = f"format = 'hubspot'\nhubspot_secret = '${{SECRET}}'\n{other}"
    declare(feed, settings, f"[serve]\nurl = '{public}'")
    event = {"eventId": 1, "objectId": 7, "occurredAt": 1_700_000_000_000, "portalId": 3}
    event |= {"subscriptionType": "contact.propertyChange"}
    body = json.dumps(
        [event | {"propertyName": "city", "propertyValue": "Köln"}], ensure_ascii=False
    )
    url = public + RECORDS
    with serving(feed.drumlin, env={"SECRET": "shh"}) as service:

        def post(headers, path=RECORDS, token=None):
            return service.call("POST", path, body, token, headers | {"Host": "hooks.example"})

        for wrong in [
            signed(url, body, secret="guess"),
            signed(url, body + " "),
            signed(url + "?a=1", body),
            signed(url, body, age=400),
            signed(url, body, age=-400),
            signed(url, body) | {"X-HubSpot-Request-Timestamp": "9" * 19},
        ]:
            assert post(wrong).failure == (401, "access.bad-signature")
        assert post(signed(url, "x"), token=service.token).failure == (401, "access.bad-signature")
        for path in ["/api/v1/feeds/other/records", "/api/v1/feeds/leads/pause"]:
            for secret in ["shh", ""]:
                assert post(signed(public + path, body, secret), path).status == 401
        assert feed.warehouse.columns(feed.table) == {}

        assert post(signed(url + "?to=a@b%20c", body), RECORDS + "?to=a%40b%20c").json["rows"] == 1
    assert feed.select("city") == [("Köln",)]


def test_an_empty_hubspot_secret_stops_the_start(drumlin, monkeypatch):
    drumlin.write(
        "drumlin.toml", "[feed.a]\nhttp = true\ntable = 't'\nhubspot_secret = '${SECRET}'"
    )
    assert drumlin.error("serve")["code"] == "config.unset-variable"
    monkeypatch.setenv("SECRET", "")
    assert drumlin.error("serve")["code"] == "config.bad-value"


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_commands_get_their_turn_beside_a_steady_stream(feed):
    declare(feed, before="[[policy.rule]]\ncolumn = 'tier'\ndecision = 'review'")
    feed.drumlin.write("models/m.sql", f"-- @target {feed.table}_2\n-- @append\nSELECT 1 AS a")
    numbers, done = itertools.count(1), threading.Event()

    def send(service):
        sent = []
        while not done.is_set():
            sent.append({"id": next(numbers), "tier": "gold"})
            service.json("POST", RECORDS, sent[-1])
        return sent

    with serving(feed.drumlin) as service, ThreadPoolExecutor(3) as senders:
        service.json("POST", RECORDS, {"id": 0})
        streams = [senders.submit(send, service) for _ in range(3)]
        try:
            eventually(lambda: count(feed) > 10)
            feed.drumlin("run")
            feed.drumlin("approve", feed.drumlin.json("status")["plans"][0]["id"])
            query = f"SELECT * FROM {feed.table} LIMIT 1"
            eventually(lambda: "tier" in feed.drumlin.json("query", query)["columns"])
        finally:
            done.set()
        records = [record for stream in streams for record in stream.result()]
    feed.assert_holds([{"id": 0}, *records])
    assert feed.parked() == {}


@pytest.mark.engines("postgres")
def test_sigterm_lets_a_request_finish(feed):
    declare(feed, before="[serve]\ndrain_seconds = 300")
    waits = f"SELECT 1 FROM pg_locks WHERE NOT granted AND relation = '{feed.table}'::regclass"
    with serving(feed.drumlin) as service, ThreadPoolExecutor(1) as sender:
        service.json("POST", RECORDS, {"id": 1})
        with psycopg.connect(feed.warehouse.url) as holder:
            holder.execute(f"LOCK TABLE {feed.table} IN EXCLUSIVE MODE")
            answer = sender.submit(service.json, "POST", RECORDS, {"id": 2})
            eventually(lambda: feed.warehouse.sql(waits))
            service.process.terminate()
            eventually(lambda: service.log("draining"))
        assert answer.result()["rows"] == 1
        assert service.process.wait(120) == 0
    assert feed.select("count(*)") == [(2,)]


@pytest.mark.engines("postgres")
def test_a_failing_feed_is_tried_again_and_stops_no_other(feed):
    broken = f"{feed.table}_2"
    feed.warehouse.sql(f"CREATE VIEW {broken} AS SELECT 1 AS id")
    feed.drumlin.write(
        "drumlin.toml",
        f"[feed.good]\nfiles = ['*.jsonl']\ntable = '{feed.table}'\n"
        f"[feed.bad]\nfiles = ['*.jsonl']\ntable = '{broken}'\n",
    )
    feed.drumlin.write("1.jsonl", '{"id": 1}\n')
    with serving(feed.drumlin) as service:
        eventually(lambda: len(service.log("job failed")) >= 2)
        failures = [(line["job"], line["retry_in_ms"]) for line in service.log("job failed")]
        assert failures[:2] == [("feed bad", 1000), ("feed bad", 2000)]
        feed.drumlin.write("2.jsonl", '{"id": 2}\n')
        eventually(lambda: count(feed) == 2)
        feed.warehouse.sql(f"DROP VIEW {broken}")
        eventually(lambda: count(feed, broken) == 2)


@pytest.mark.engines("postgres")
def test_replicas_share_a_topic_whose_schema_was_registered_with_one(feed, topics):
    topics.create(partitions=2)
    topics.declare()
    schema = {"type": "record", "name": "R", "fields": [{"name": "id", "type": "long"}]}
    with serving(feed.drumlin) as first, serving(feed.drumlin) as second:
        path = f"/registry/subjects/{topics.name}-value/versions"
        number = first.json("POST", path, {"schema": json.dumps(schema)})["id"]
        # A zero byte, the schema's id, and Avro's zig-zag integer.
        messages = [b"\0" + number.to_bytes(4) + bytes([2 * value]) for value in range(40)]
        eventually(lambda: topics.members() == 2)
        topics.send(messages[:20])
        eventually(lambda: count(feed) >= 20)
        assert first.stop() == 0
        topics.send(messages[20:])
        eventually(lambda: count(feed) >= 40)
        eventually(lambda: second.json("GET", "/api/v1/feeds")["feeds"][0]["running"])
    assert feed.select("id", "ORDER BY id") == [(value,) for value in range(40)]
