"""A script's own DDL cannot get past policy, however it is written."""

from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture
def s(drumlin, warehouse):
    """A schema in prod with the tables `a` and `b`, of one row each."""
    s = warehouse.schema
    drumlin.options[1] = "prod"
    for table in "ab":
        warehouse.ddl(f"CREATE TABLE {s}.{table} (id {{bigint}}){{storage}}")
        warehouse.sql(f"INSERT INTO {s}.{table} VALUES (1)")
    return s


def run(drumlin, script, *options, status):
    drumlin.write("models/script.sql", script)
    return drumlin.json("run", *options, status=status)["models"][0]


@pytest.mark.engines("duckdb", "postgres")
def test_a_temporary_table_cannot_hide_a_real_one(drumlin, warehouse, s):
    warehouse.ddl(f"CREATE TABLE {s} (id {{bigint}}){{storage}}")
    script = f"CREATE TEMPORARY TABLE {s} (x INTEGER); DROP TABLE {s}; DROP TABLE {s}"
    assert run(drumlin, script, status=1)["diagnostics"][0]["code"] == "run.temporary-hides-table"
    warehouse.sql(f"DROP TABLE {s}")


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("between", ["", "DROP TABLE t;"])
def test_a_real_table_with_a_temporary_ones_name_needs_review(drumlin, warehouse, s, between):
    run(drumlin, f"CREATE TEMP TABLE t (x INT); {between} CREATE TABLE t (x INT)", status=3)
    assert warehouse.columns("main.t") == {}


@pytest.mark.engines("duckdb", "postgres")
def test_temporary_tables_end_with_their_script(drumlin, warehouse, s):
    for number, table in enumerate("ab", start=2):
        drumlin.write(
            f"models/{table}.sql",
            f"CREATE TEMPORARY TABLE scratch AS SELECT {number} AS id;"
            f"INSERT INTO {s}.{table} SELECT id FROM scratch",
        )
    drumlin("run")
    assert warehouse.sql(f"SELECT id FROM {s}.b ORDER BY id") == [(1,), (3,)]


@pytest.mark.engines("postgres")
@pytest.mark.parametrize(
    "script",
    [
        "DROP TABLE {s}.a, {s}.b",
        "TRUNCATE {s}.a, {s}.b",
        "TRUNCATE {s}.a CASCADE",
        "DROP SCHEMA {s}",
    ],
)
def test_a_statement_that_destroys_several_tables_is_refused(drumlin, s, script):
    model = run(drumlin, script.format(s=s), status=1)
    assert model["diagnostics"][0]["code"] == "run.several-tables"


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_a_tables_rules_govern_an_unanalysed_statement_that_names_it(drumlin, warehouse, s):
    drumlin.write("drumlin.toml", f'[[policy.rule]]\ntable = "{s}.b"\ndecision = "refuse"')
    script = f'CREATE INDEX i ON {s}."b" (id)'
    if warehouse.engine == "clickhouse":
        script = f"EXCHANGE TABLES {s}.a AND {s}.b"
    (plan,) = run(drumlin, script, status=3)["waiting"]
    assert (plan["table"], plan["decision"]) == (f"{s}.b", "refuse")


@pytest.mark.engines("duckdb", "postgres")
def test_a_widening_that_computes_new_values_needs_review_even_in_dev(drumlin, warehouse, s):
    script = f"ALTER TABLE {s}.a ALTER COLUMN id TYPE DECIMAL(30,2) USING id * 100"
    drumlin.options[1] = "dev"
    (plan,) = run(drumlin, script, status=3)["waiting"]
    drumlin("approve", plan["id"])
    drumlin("run")
    drumlin("run")
    assert warehouse.sql(f"SELECT id FROM {s}.a") == [(100,)]


@pytest.mark.engines("clickhouse")
def test_a_change_of_nullability_alone_is_not_passed_over(drumlin, warehouse, s):
    script = f"ALTER TABLE {s}.a MODIFY COLUMN id Nullable(Int64)"
    (plan,) = run(drumlin, script, status=3)["waiting"]
    drumlin("approve", plan["id"])
    drumlin("run")
    drumlin("run")
    assert warehouse.columns(f"{s}.a") == {"id": "Nullable(Int64)"}


@pytest.mark.engines("duckdb")
def test_an_unanalysed_statement_does_not_run_in_a_sandbox(drumlin, s):
    drumlin("sandbox", "create", "trial", f"{s}.a")
    model = run(drumlin, f"CREATE INDEX i ON {s}.a (id)", "--sandbox", "trial", status=1)
    assert model["diagnostics"][0]["code"] == "run.outside-sandbox"


@pytest.mark.engines("clickhouse")
def test_a_temporary_table_is_refused_where_it_would_not_last(drumlin, s):
    model = run(drumlin, "CREATE TEMPORARY TABLE t (x Int8)", status=1)
    assert model["diagnostics"][0]["code"] == "run.no-temporary-tables"


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(("columns", "gaps"), [("2 AS id", []), ("2 AS id, 3 AS note", ["note"])])
def test_create_table_as_over_a_table_shows_its_gaps_but_does_not_run(
    drumlin, warehouse, s, columns, gaps
):
    drumlin.options[1] = "dev"
    model = run(drumlin, f"CREATE TABLE {s}.a AS SELECT {columns}", status=1)
    assert model["diagnostics"][0]["code"] == "run.table-exists"
    assert warehouse.sql(f"SELECT * FROM {s}.a") == [(1,)]

    report = drumlin.json("plan")
    assert [change["column"] for plan in report["plans"] for change in plan["changes"]] == gaps
    assert [each["severity"] for each in report["diagnostics"]] == ["warning"]


@pytest.mark.engines("duckdb")
def test_status_names_the_window_that_an_approved_plan_waits_for(drumlin, s):
    day = (datetime.now(UTC) + timedelta(days=3)).strftime("%a").lower()
    drumlin.write(
        "drumlin.toml", f'[[policy.window]]\ndays = ["{day}"]\nstart = "01:00"\nend = "02:00"'
    )
    (plan,) = run(drumlin, f"DROP TABLE {s}.a", status=3)["waiting"]
    drumlin("approve", plan["id"])
    assert "plan.outside-window" in drumlin("status").stdout


@pytest.mark.engines("duckdb")
def test_status_names_the_window_before_the_approval_too(drumlin, s):
    day = (datetime.now(UTC) + timedelta(days=3)).strftime("%a").lower()
    drumlin.write(
        "drumlin.toml", f'[[policy.window]]\ndays = ["{day}"]\nstart = "01:00"\nend = "02:00"'
    )
    run(drumlin, f"ALTER TABLE {s}.a ADD COLUMN n BIGINT", status=3)
    assert "waits for a maintenance window" in drumlin("status").stdout


@pytest.mark.engines("duckdb", "postgres")
def test_a_script_that_makes_its_table_anew_needs_one_approval(drumlin, warehouse, s):
    script = f"DROP TABLE IF EXISTS {s}.t; CREATE TABLE {s}.t AS SELECT id FROM {s}.a"
    run(drumlin, script, status=3)
    (plan,) = drumlin.json("status")["plans"]
    drumlin("approve", plan["id"])
    for rows in (2, 3, 4):
        warehouse.sql(f"INSERT INTO {s}.a VALUES (1)")
        run(drumlin, script, status=0)
        assert warehouse.sql(f"SELECT count(*) FROM {s}.t") == [(rows,)]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("first", ["", "DROP TABLE IF EXISTS {s}.t;"])
def test_another_drop_of_a_scripts_table_needs_review(drumlin, s, first):
    drop, create = f"DROP TABLE IF EXISTS {s}.t;", f"CREATE TABLE {s}.t (id BIGINT);"
    run(drumlin, first.format(s=s) + create, status=3)
    drumlin("approve", drumlin.json("status")["plans"][0]["id"])
    drumlin("run")
    run(drumlin, drop if first else drop + create, status=3)
    changes = [plan["changes"][0] for plan in drumlin.json("status")["plans"]]
    assert "drop_table" in [change["kind"] for change in changes]
    assert {plan["decision"] for plan in drumlin.json("status")["plans"]} == {"review"}
