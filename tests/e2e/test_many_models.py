"""Planning more models than fit one batch or one connection."""

import json
import uuid

import pytest
from harness.relay import relay


def write_models(drumlin, count, prefix=""):
    """Each after the first ten reads an earlier one, whose file comes later."""
    for at in range(count):
        parent = f"m{at - 10}" if at >= 10 else "source"
        drumlin.write(
            f"models/model{999 - at}.sql",
            f"-- @target {prefix}m{at}\n-- @scd 1\n-- @key id\n"
            f"SELECT id, {at} + id AS x{at} FROM {prefix}{parent}",
        )


def create_tables(drumlin, warehouse):
    ddl = [statement for plan in drumlin.json("plan")["plans"] for statement in plan["ddl"]]
    for script in ddl if warehouse.engine == "clickhouse" else [";".join(ddl)]:
        warehouse.sql(script)


def catalogue_queries(drumlin, url, count):
    with relay(url) as between:
        plans = drumlin.json("plan", "--warehouse", between.url)["plans"]
    assert [plan["status"] for plan in plans] == ["in_step"] * count
    return len(between.catalogue_queries)


@pytest.mark.engines("postgres", "clickhouse")
def test_catalogue_queries_do_not_grow_with_the_models(drumlin, warehouse):
    s = warehouse.schema
    warehouse.ddl(f"CREATE TABLE {s}.source (id {{bigint}}){{storage}}")
    counts = []
    for count in (2, 20, 100):
        write_models(drumlin, count, f"{s}.")
        create_tables(drumlin, warehouse)
        counts.append(catalogue_queries(drumlin, warehouse.url, count))
    assert 0 < counts[0] == counts[1]
    # Each further connection asks once about the types of results.
    assert counts[2] <= counts[0] + 3


@pytest.fixture
def role(warehouse):
    """A login with one connection, whose search path is a schema of its own and then the test's."""
    name = f"role_{uuid.uuid4().hex[:12]}"
    warehouse.sql(
        f"CREATE ROLE {name} LOGIN PASSWORD 'secret' CONNECTION LIMIT 1;"
        f"CREATE SCHEMA {name} AUTHORIZATION {name};"
        f"GRANT pg_read_all_data TO {name};"
        f"ALTER ROLE {name} SET search_path = {name}, {warehouse.schema}"
    )
    yield name
    warehouse.sql(f"DROP SCHEMA {name} CASCADE; DROP ROLE {name}")


def url_as(role, warehouse):
    return f"postgres://{role}:secret@{warehouse.url.rpartition('@')[2]}"


@pytest.mark.engines("postgres")
def test_nor_do_they_where_names_go_by_a_search_path(drumlin, warehouse, role):
    warehouse.sql(f"ALTER ROLE {role} CONNECTION LIMIT -1")
    warehouse.sql(f"CREATE TABLE {warehouse.schema}.source (id bigint)")
    drumlin.options[-1] = url_as(role, warehouse)
    counts = []
    for count in (2, 10):
        write_models(drumlin, count)
        create_tables(drumlin, warehouse)
        counts.append(catalogue_queries(drumlin, drumlin.options[-1], count))
    assert counts[0] == counts[1]
    assert list(warehouse.columns(f"{role}.m9")) == ["id", "x9"]


@pytest.mark.engines("postgres")
def test_one_connection_is_enough(drumlin, warehouse, role):
    warehouse.sql(f"CREATE TABLE {warehouse.schema}.source (id bigint)")
    write_models(drumlin, 60, f"{warehouse.schema}.")
    create_tables(drumlin, warehouse)
    alone = drumlin.json("plan", "--warehouse", url_as(role, warehouse))
    assert alone == drumlin.json("plan")


@pytest.mark.engines("duckdb")
def test_the_warehouse_still_judges_each_query(drumlin, warehouse):
    s = warehouse.schema
    warehouse.sql(f"CREATE TABLE {s}.source (id BIGINT)")
    write_models(drumlin, 100, f"{s}.")
    create_tables(drumlin, warehouse)
    select = f"SELECT no_such_function(id) AS id FROM {s}.source"
    drumlin.write("models/wrong.sql", f"-- @target {s}.wrong\n-- @append\n{select}")

    report = drumlin.json("plan", status=1)
    assert [plan["status"] for plan in report["plans"]] == ["in_step"] * 100
    (error,) = [each for each in report["diagnostics"] if each["severity"] == "error"]
    assert error["file"] == "models/wrong.sql"


def test_plans_come_in_running_order_and_are_all_recorded(drumlin):
    drumlin.write("schema.sql", "CREATE TABLE source (id BIGINT)")
    write_models(drumlin, 150)
    drumlin.options = ["--env", "prod", "--warehouse", "duckdb:unused.duckdb"]
    offline = ["plan", "--schema", "schema.sql"]

    text = drumlin("--output", "json", *offline).stdout
    assert text == json.dumps(json.loads(text), indent=2) + "\n"
    plans = json.loads(text)["plans"]
    tables = [plan["table"] for plan in plans]
    assert all(
        tables.index(f"main.m{at - 10}") < tables.index(f"main.m{at}") for at in range(10, 150)
    )
    assert all(f"INTO {plan['table']} " in "".join(plan["dml"]) for plan in plans)
    headings = [
        line.split()[0] for line in drumlin(*offline).stdout.splitlines() if " plan " in line
    ]
    assert headings == tables

    assert drumlin.json(*offline, "--state", "state.db")["plans"] == plans
    assert drumlin.json("status", "--state", "state.db")["plans"] == plans


def test_a_load_that_cannot_be_written_fails_only_its_model(drumlin):
    drumlin.write("schema.sql", "CREATE TABLE source (id BIGINT)")
    write_models(drumlin, 2)
    drumlin.write("models/old.sql", "-- @target old\n-- @scd 2\n-- @key id\nSELECT id FROM source")
    report = drumlin.json("plan", "--schema", "schema.sql", "--at", "1960-01-01", status=1)
    assert sorted(plan["table"] for plan in report["plans"]) == ["main.m0", "main.m1"]
    assert [(each["code"], each["file"]) for each in report["diagnostics"]] == [
        ("scd.time-out-of-range", "models/old.sql")
    ]
