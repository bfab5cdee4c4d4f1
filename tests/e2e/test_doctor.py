"""`drumlin doctor` names what a user lacks, and changes nothing."""

import os
import subprocess
from urllib.parse import quote, urlsplit

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)
from harness import guarded, kafka, servers
from harness.clients import ClickHouse, Postgres
from harness.service import eventually, serving

MODEL = "-- @target {0}_marts.dim\n-- @scd 2\n-- @key id\nSELECT id, tier FROM {0}.source"

CLICKHOUSE_USERS = """
<clickhouse>
  <users_config>{file}</users_config>
  <profiles><default/></profiles>
  <users>
    <default><password/></default>
    <crm><password>hunter2</password><grants>{grants}</grants></crm>
  </users>
</clickhouse>
"""


def problems(drumlin, *arguments, status=1):
    checks = drumlin.json("doctor", *arguments, status=status)["checks"]
    return [
        each | {"subject": check["subject"]} for check in checks for each in check["diagnostics"]
    ]


def codes(drumlin, *arguments, status=1):
    return [
        (each["subject"], each["code"]) for each in problems(drumlin, *arguments, status=status)
    ]


def printed(drumlin):
    done = drumlin("doctor", status=1)
    return done.stdout + done.stderr


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def as_user(url, user):
    address = urlsplit(url)
    return address._replace(netloc=f"{user}:hunter2@{address.hostname}:{address.port}").geturl()


def test_it_makes_and_changes_no_file(drumlin):
    drumlin("init")
    for detail in ("which will be made on first use", "state.db: format"):
        before = contents(drumlin.folder)
        assert detail in drumlin("doctor").stdout
        assert problems(drumlin, status=0) == []
        assert contents(drumlin.folder) == before
        drumlin("run")


def prepare(drumlin, warehouse, name):
    """A model that has a source to read and a schema to make, for the user of that name."""
    warehouse.ddl(f"CREATE TABLE {name}.source (id {{bigint}}, tier {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {name}.source VALUES (1, 'team')")
    drumlin.write("models/dim.sql", MODEL.format(name))
    drumlin.options = ["--env", "dev", "--warehouse", as_user(warehouse.url, name)]


def grants_wanted(drumlin, name):
    found = problems(drumlin, f"{name}.leads", status=None)
    assert {each["code"] for each in found} <= {"doctor.missing-privilege"}, found
    return [each["next_step"] for each in found]


def check_that_it_can_work(drumlin, warehouse, name):
    table = f"{name}.leads"
    assert warehouse.columns(table) == warehouse.columns(f"{name}_marts.dim") == {}
    for seats in ("5", "5.5"):
        drumlin("ingest", "-", "--table", table, "--key", "id", stdin=f'{{"id":1,"n":{seats}}}')
    drumlin("run")
    warehouse.sql(f"INSERT INTO {name}.source VALUES (2, 'solo')")
    drumlin("run")
    assert warehouse.sql(f"SELECT id FROM {name}_marts.dim ORDER BY 1") == [(1,), (2,)]
    assert [float(n) for (n,) in warehouse.sql(f"SELECT n FROM {table}")] == [5.5]


@pytest.fixture
def user(drumlin, warehouse):
    """One of Postgres that may only log in."""
    name = warehouse.schema
    warehouse.sql(f"CREATE USER {name} PASSWORD 'hunter2'")
    prepare(drumlin, warehouse, name)
    yield name
    warehouse.drop_schema(f"{name}_marts")
    warehouse.sql(f"DROP OWNED BY {name}; DROP USER {name}")


@pytest.mark.engines("postgres")
def test_the_grants_that_it_names_on_postgres_are_enough(drumlin, warehouse, user):
    drumlin("run", status=1)
    assert "hunter2" not in printed(drumlin)
    grants = grants_wanted(drumlin, user)
    assert [each.removesuffix(f" TO {user}") for each in grants] == [
        f"GRANT USAGE ON SCHEMA {user}",
        f"GRANT CREATE ON SCHEMA {user}",
        "GRANT CREATE ON DATABASE postgres",
        f"GRANT SELECT ON {user}.source",
    ]
    warehouse.sql(";".join(grants))
    assert grants_wanted(drumlin, user) == []
    check_that_it_can_work(drumlin, warehouse, user)


def test_the_grants_that_it_names_on_clickhouse_are_enough(drumlin, monkeypatch):
    """The embedded build has only the users of its settings, so each round starts a server."""
    grants = ["GRANT SELECT ON system.one"]
    for is_last in (False, False, True):
        queries = "".join(f"<query>{each.removesuffix(' TO crm')}</query>" for each in grants)
        config = drumlin.folder / "server.xml"
        config.write_text(CLICKHOUSE_USERS.format(file=config, grants=queries))
        with servers.clickhouse_node(servers.free_port(), f"--config-file={config}") as port:
            monkeypatch.setenv("DRUMLIN_TEST_OWN_URL", f"clickhouse://default@127.0.0.1:{port}/crm")
            warehouse = ClickHouse("OWN")
            warehouse.create_schema("crm")
            prepare(drumlin, warehouse, "crm")
            wanted = grants_wanted(drumlin, "crm")
            assert (wanted == []) == is_last
            grants += wanted
            if is_last:
                check_that_it_can_work(drumlin, warehouse, "crm")


@pytest.mark.engines("postgres")
def test_another_owners_table_and_a_read_only_user_are_named(drumlin, warehouse, user):
    said = drumlin("doctor", f"{user}.source", status=1).stderr
    assert f"may not alter {user}.source, which drumlin owns" in said
    warehouse.sql(f"ALTER USER {user} SET default_transaction_read_only = on")
    found = problems(drumlin, "--state", as_user(warehouse.url, user))
    assert [each["subject"] for each in found if "read-only" in each["message"]] == [
        "warehouse",
        "state",
    ]


@pytest.mark.engines("postgres")
def test_a_state_in_postgres_needs_a_schema_and_its_own_tables(drumlin, warehouse, user):
    def state_as(name):
        return ["--state", f"{as_user(Postgres().url, name)}?options=-csearch_path%3D{user}"]

    drumlin.options = []
    assert codes(drumlin, *state_as(user)) == [("state", "doctor.missing-privilege")]
    warehouse.sql(f"GRANT USAGE ON SCHEMA {user} TO {user}")
    (problem,) = problems(drumlin, *state_as(user))
    warehouse.sql(problem["next_step"])
    assert problems(drumlin, *state_as(user), status=0) == []
    assert warehouse.columns(f"{user}.drumlin_format") == {}
    drumlin("status", *state_as("drumlin"))
    assert [each["next_step"] for each in problems(drumlin, *state_as(user))] == [
        f"GRANT drumlin TO {user}"
    ]


def test_a_source_that_is_missing_is_a_warning(drumlin, warehouse):
    drumlin.write("models/dim.sql", MODEL.format(warehouse.schema))
    unchecked = [("warehouse", "doctor.unchecked")] * (warehouse.engine == "snowflake")
    assert codes(drumlin, status=0) == [*unchecked, ("warehouse", "doctor.not-found")]


def test_one_failure_does_not_hide_the_next(drumlin):
    closed = f"127.0.0.1:{servers.free_port()}"
    drumlin.write("models/bad.sql", "SELEC 1")
    drumlin.write("taken", "")
    with serving(drumlin, "--state", "other.db") as service:
        drumlin.write(
            "drumlin.toml",
            f"""
            [env.dev]
            warehouse = "postgres://loader:hunter2@{closed}/db"
            state = "taken/state.db"
            registry = "{as_user(service.url, "reader")}/registry"
            connect = "http://{closed}"
            [feed.crm]
            files = ["in/*.csv"]
            table = "t"
            [[alerts.receiver]]
            type = "slack"
            url = "${{NO_SUCH_HOOK}}"
            [serve]
            tls_cert = "cert.pem"
            tls_key = "key.pem"
            """,
        )
        assert codes(drumlin) == [
            ("models", "syntax.unexpected"),
            ("warehouse", "warehouse.unreachable"),
            ("state", "doctor.missing-privilege"),
            ("feed crm", "doctor.not-found"),
            ("schema registry", "doctor.bad-answer"),
            ("Kafka Connect", "service.unreachable"),
            ("receiver slack", "config.unset-variable"),
            ("service", "file.unreadable"),
        ]
        config = drumlin.folder / "drumlin.toml"
        assert "hunter2" not in printed(drumlin)
        config.write_text(config.read_text().replace("reader:hunter2", f"r:{service.token}"))
        assert "schema registry" not in dict(codes(drumlin))


def test_files_that_the_user_cannot_use_are_named(drumlin):
    drumlin.write("drumlin.toml", '[feed.crm]\nfiles = ["*.csv"]\ntable = "t"')
    drumlin.write("a.csv", "id\n1\n")
    drumlin("ingest", "--feed", "crm", "a.csv")
    for name in ("a.csv", ".drumlin/state.db", ".drumlin/warehouse.duckdb"):
        (drumlin.folder / name).chmod(0)
    not_root = ["unshare", "--map-user=nobody"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*not_root, "drumlin", "doctor"], cwd=drumlin.folder, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("this user cannot read")) == (1, 3)


@pytest.mark.engines("duckdb")
def test_kafkas_rules_for_the_topic_and_the_group_are_checked(drumlin, topics):
    def allow(operation, *kinds):
        rule = (ResourcePatternType.LITERAL, f"User:{kafka.USER}", "*", operation)
        rules = [AclBinding(kind, topics.name, *rule, AclPermissionType.ALLOW) for kind in kinds]
        for made in topics.admin.create_acls(rules).values():
            made.result()

    def comes_to_say(*messages):
        def said():
            return [each["message"] for each in problems(drumlin, status=None)]

        eventually(lambda: said() == list(messages), 30)

    def declare(password):
        address = f"{kafka.USER}:{quote(password, safe='')}@"
        address += os.environ["DRUMLIN_TEST_GUARDED_KAFKA_URL"]
        topics.declare(
            kafka=f"kafkas://{address}?ca_file={os.environ['DRUMLIN_TEST_KAFKA_CA_FILE']}"
        )

    no_group = f"the user may not join the group {topics.name}"
    topics.create()
    topics.send([{"id": 1}])
    declare("wrong")
    assert codes(drumlin) == [("feed crm", "kafka.login")]
    declare(guarded.PASSWORD)
    allow(AclOperation.CREATE, ResourceType.TOPIC, ResourceType.GROUP)
    comes_to_say(f"no topic that the user may see matches '{topics.name}'", no_group)
    allow(AclOperation.DESCRIBE, ResourceType.TOPIC, ResourceType.GROUP)
    comes_to_say(f"the user may not read the topic {topics.name}", no_group)
    allow(AclOperation.READ, ResourceType.TOPIC, ResourceType.GROUP)
    comes_to_say()
    assert topics.name not in [
        g.group_id for g in topics.admin.list_consumer_groups().result().valid
    ]
    assert topics.ingest()["rows"] == 1
