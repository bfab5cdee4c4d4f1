"""`drumlin watch` on real warehouses, with a stand-in for an outside registry."""

import json
import os
import signal
import subprocess

import pytest
from harness import kafka
from harness.confluent import PASSWORD, REGISTRY_PATH, services

ID = {"name": "id", "type": "long"}
MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}


def record(name="Customer", **optional):
    fields = [
        {"name": key, "type": ["null", type_], "default": None} for key, type_ in optional.items()
    ]
    return {"type": "record", "name": name, "fields": [ID, *fields]}


def kinds(plans):
    return [(c["kind"], (c["column"] or "").lower()) for plan in plans for c in plan["changes"]]


class Watched:
    """One subject, mapped to one table."""

    def __init__(self, drumlin, warehouse):
        self.drumlin, self.warehouse = drumlin, warehouse
        self.table = f"{warehouse.schema}.customers"
        self.configure()

    def configure(self, environment="", more=""):
        self.drumlin.write(
            "drumlin.toml",
            f'[registry]\nlevel = "none"\n[env.dev]\n{environment}\n'
            f'[[watch]]\nsubject = "crm/customers"\ntable = "{self.table}"\n{more}',
        )

    def register(self, schema, file="s.avsc"):
        self.drumlin.write(file, schema if isinstance(schema, str) else json.dumps(schema))
        self.drumlin("registry", "register", "crm/customers", file)

    def watch(self, *arguments, status=0):
        self.report = self.drumlin.json("watch", *arguments, status=status)
        self.problems = [(each["code"], each["message"]) for each in self.report["diagnostics"]]
        return next(iter(self.report["subjects"]), None)

    def columns(self):
        return [name.lower() for name in self.warehouse.columns(self.table)]

    def status(self):
        return self.drumlin.json("registry", "show", "crm/customers")["status"]


@pytest.fixture
def watched(drumlin, warehouse):
    return Watched(drumlin, warehouse)


@pytest.fixture
def outside(monkeypatch):
    monkeypatch.setenv("SECRET", PASSWORD)
    with services() as running:
        running.url = f"http://drumlin:${{SECRET}}@{running.address}"
        yield running


def test_a_table_follows_its_subject_by_policy(watched):
    watched.register(record(seats="long", mrr=MONEY))
    assert kinds(watched.watch("--plan-only")["open"]) == [("create_table", "")]
    assert (watched.columns(), watched.status()) == ([], "waiting")
    assert watched.watch()["deployed"]
    watched.warehouse.sql(f"INSERT INTO {watched.table} VALUES (1, 5, 19.99)")

    # A field that comes and goes between two passes may still be in the topic.
    watched.register(record(seats="long", mrr=MONEY, trial="boolean"))
    watched.register(record(seats="string", email="string"))
    subject = watched.watch(status=3)
    assert kinds(subject["open"]) == [("convert_column", "seats")]
    assert watched.columns() == ["id", "seats", "mrr", "email", "trial"]
    assert watched.status() == "waiting"
    assert subject["open"][0]["id"] in watched.drumlin("watch", status=3).stdout

    watched.drumlin("approve", subject["open"][0]["id"])
    assert kinds(watched.watch()["applied"]) == [("convert_column", "seats")]
    assert watched.status() == "deployed"
    assert watched.warehouse.sql(f"SELECT seats FROM {watched.table}") == [("5",)]
    assert (watched.watch()["applied"], watched.problems) == ([], [])


def test_every_declared_type_gets_a_column_that_is_then_left_alone(watched):
    watched.register(
        """syntax = "proto3"; import "google/protobuf/timestamp.proto";
        import "confluent/type/decimal.proto"; import "google/type/timeofday.proto";
        import "google/type/date.proto";
        message M { uint64 a = 1; fixed32 b = 2; float c = 3; bytes d = 4; repeated M e = 5;
          google.protobuf.Timestamp f = 6; confluent.type.Decimal g = 7; bool order = 8;
          google.type.TimeOfDay h = 9; google.type.Date i = 10; }""",
        file="s.proto",
    )
    assert watched.watch()["deployed"]
    assert watched.columns() == [*"abcdefg", "order", "h", "i"]
    assert (watched.watch()["applied"], watched.problems) == ([], [])


def test_ddl_by_hand_is_reported_once_and_what_it_took_is_put_back(watched):
    watched.register(record(email="string"))
    watched.watch()
    watched.warehouse.ddl(f"ALTER TABLE {watched.table} ADD COLUMN note {{text}}")
    watched.warehouse.ddl(f"ALTER TABLE {watched.table} DROP COLUMN email")
    assert kinds(watched.watch()["applied"]) == [("add_column", "email")]
    [(code, message)] = watched.problems
    assert code == "watch.manual-ddl"
    assert "add column note" in message.lower() and "drop column email" in message.lower()
    watched.watch()
    assert watched.problems == []
    events = [entry["event"] for entry in watched.drumlin.json("history")["entries"]]
    assert events == ["applied", "manual_ddl", "applied"]


@pytest.mark.engines("postgres")
def test_a_feeds_changes_are_not_taken_for_ddl_by_hand(feed):
    feed.load({"id": 1, "seats": 1})
    assert feed.drumlin.json("watch")["diagnostics"] == []
    feed.release(feed.load({"id": 2, "seats": "many", "tier": "a"})["waiting"][0])
    assert feed.drumlin.json("watch")["diagnostics"] == []
    feed.warehouse.sql(f"DROP TABLE {feed.table}")
    assert "drop table" in feed.drumlin.json("watch")["diagnostics"][0]["message"]


@pytest.mark.engines("duckdb")
def test_a_models_gap_is_reported_before_its_run(watched):
    target = f"{watched.warehouse.schema}.copy"
    watched.register(record())
    watched.watch()
    model = f"-- @target {target}\n-- @append\nSELECT * FROM {watched.table}"
    watched.drumlin.write("models/copy.sql", model)
    watched.drumlin("run")
    watched.register(record(email="string"))
    watched.watch()
    assert kinds(watched.report["model_gaps"]) == [("add_column", "email")]
    assert "email" not in watched.warehouse.columns(target)


@pytest.mark.engines("clickhouse")
def test_an_outside_registry_is_followed_with_its_references(watched, outside):
    watched.warehouse.ddl(f"CREATE TABLE {watched.table} (id Int64, tags Array(String)){{storage}}")
    watched.configure(
        f'registry = "{outside.url}{REGISTRY_PATH}/"', 'record = "after"\nexclude = ["ssn"]'
    )
    envelope = json.dumps(record("Envelope", after="Customer"))
    tags = {"type": "array", "items": "string"}
    for number, row in enumerate(
        [record(tags=tags), record(tags=tags, ssn="string", mrr=MONEY)], 1
    ):
        outside.add("row", json.dumps(row))
        reference = {"name": "Customer", "subject": "row", "version": number}
        outside.add("crm/customers", envelope, references=[reference])
    assert kinds(watched.watch()["applied"]) == [("add_column", "mrr")]
    versions = watched.drumlin.json("registry", "list", "crm/customers")["versions"]
    assert [(v["version"], v["source"]) for v in versions] == [(1, "followed"), (2, "followed")]
    assert [change["field"] for change in versions[1]["changes"]] == ["after.ssn", "after.mrr"]

    outside.calls.clear()
    assert watched.watch()["deployed"] and len(outside.calls) == 1

    # The subject is deleted there, and begins again.
    del outside.subjects["crm/customers"]
    watched.watch(status=1)
    assert watched.problems[0][0] == "registry.not-found"
    after = {"properties": {"after": {"properties": {"vip": {"type": "boolean"}}}}}
    outside.add("crm/customers", json.dumps(after), schemaType="JSON")
    assert [watched.watch()["version"] for _ in range(2)] == [3, 3]
    assert watched.columns()[-1] == "vip"


@pytest.mark.engines("duckdb")
def test_mistakes_are_named_without_the_password(watched, outside, monkeypatch):
    def problem(environment="", more=""):
        watched.configure(environment, more)
        output = watched.drumlin("watch", status=1)
        assert "word@" not in output.stderr and "p%40ss" not in output.stderr
        return output.stderr

    assert "registry.unknown-subject" in problem()
    watched.register(record())
    assert "watch.no-fields" in problem(more='record = "after"')
    twice = f'[[watch]]\nsubject = "b"\ntable = "{watched.table}"'
    assert "watch.shared-table" in problem(more=twice)
    assert "registry.bad-answer" in problem(f'registry = "{outside.url}/wrong"')
    monkeypatch.setenv("SECRET", "other-word")
    assert "status 401" in problem(f'registry = "{outside.url}{REGISTRY_PATH}"')


@pytest.mark.engines("postgres")
def test_the_connector_is_restarted_once_for_each_deployed_change(watched, outside):
    watched.configure(
        f'connect = "{outside.url}"',
        'connector = "crm sink"\nconnector_config = { "drumlin.version" = "v{version}" }',
    )
    watched.register(record(seats="long"))
    watched.watch("--plan-only")
    assert outside.calls == []
    outside.connect_status = 409
    watched.watch(status=1)
    assert watched.problems[0][0] == "watch.connector-failed" and PASSWORD not in str(
        watched.report
    )

    outside.connect_status = 202
    outside.calls.clear()
    assert [watched.watch()["restarted_connector"] for _ in range(2)] == ["crm sink", None]
    assert outside.calls == [
        ("PATCH", "/connectors/crm%20sink/config", {"drumlin.version": "v1"}),
        ("POST", "/connectors/crm%20sink/restart?includeTasks=true", None),
    ]
    watched.register(record(seats="string"))
    subject = watched.watch(status=3)
    assert subject["restarted_connector"] is None
    watched.drumlin("approve", subject["open"][0]["id"])
    watched.drumlin("apply", subject["open"][0]["id"])
    assert watched.watch()["restarted_connector"] == "crm sink"


@pytest.mark.engines("postgres")
def test_a_deploy_updates_and_restarts_a_real_connector(watched, drumlin, warehouse):
    def deploy(connector, status):
        watched.configure(
            f'connect = "{os.environ["DRUMLIN_TEST_CONNECT_URL"]}"',
            f'connector = "{connector}"\n'
            'connector_config = { "max.batch.size" = "10{version}" }',
        )
        report = drumlin.json("deploy", "--local", status=status)
        return [(each["name"], each["status"]) for each in report["results"]]

    watched.register(record(seats="long"))
    warehouse.sql(f"CREATE TABLE {watched.table} (id bigint PRIMARY KEY)")
    drumlin.write("migrations/dev/001_seats.sql", f"ALTER TABLE {watched.table} ADD seats bigint")
    with kafka.debezium(warehouse.schema) as connector:
        assert deploy("misspelt", 1)[1:] == [("connector misspelt", "failed")]
        assert deploy(warehouse.schema, 0) == [(f"connector {warehouse.schema}", "deployed")]
        assert kafka.call(f"{connector}/config")["max.batch.size"] == "101"
        assert deploy(warehouse.schema, 0) == []


@pytest.mark.engines("duckdb")
def test_what_waits_is_pushed_for_review(watched, tmp_path_factory):
    def git(*arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.check_output(command, cwd=watched.drumlin.folder, text=True)

    origin = tmp_path_factory.mktemp("origin")
    git("init", "--quiet", "--bare", origin)
    git("init", "--quiet", "-b", "main")
    git("remote", "add", "origin", origin)
    git("add", "drumlin.toml")
    git("commit", "--quiet", "--message", "Start")
    git("push", "--quiet", "origin", "main")
    watched.register(record(seats="long"))
    watched.watch("--propose")
    assert "drumlin/dev" not in git("ls-remote", "origin")
    watched.register(record(seats="string"))
    watched.watch("--propose", status=3)
    assert "seats" in git("-C", origin, "show", "drumlin/dev")


@pytest.mark.engines("duckdb")
def test_on_a_schedule_it_outlives_a_failure_and_lets_go_of_the_file(watched):
    command = watched.drumlin.command("watch", "--every", "0.3s")
    with subprocess.Popen(
        command,
        cwd=watched.drumlin.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:

        def wait_for(text):
            assert any(text in line for line in process.stdout)

        try:
            wait_for("registry.unknown-subject")
            watched.register(record())
            wait_for("deployed")
            assert watched.drumlin.json("query", f"SELECT id FROM {watched.table}")["rows"] == []
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 0
