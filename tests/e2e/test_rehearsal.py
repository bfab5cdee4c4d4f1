"""Hand-written SQL is tried on copies, in the warehouse itself or in a staging environment."""

import pytest


@pytest.fixture
def s(drumlin, warehouse):
    """An environment of its own, with the table `t`, whose second row has no tel."""
    s = drumlin.options[1] = warehouse.schema
    warehouse.ddl(f"CREATE TABLE {s}.t (id {{bigint}}, tel {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {s}.t VALUES (1, '5'), (2, NULL)")
    return s


def tables(warehouse, schema):
    rows = warehouse.sql(
        f"SELECT table_name FROM information_schema.tables WHERE lower(table_schema) = '{schema}'"
    )
    return sorted(name.lower() for (name,) in rows)


def problems(report):
    return [(each["code"], each["line"]) for each in report["diagnostics"]]


def test_a_file_is_tried_in_order_and_checked_at_its_end(drumlin, warehouse, s):
    drumlin.write(
        "drumlin.toml",
        '[[policy.assertion]]\nname = "filled"\ntable = "t"\n'
        'sql = "SELECT * FROM {table} WHERE id > 2 AND tel IS NULL"',
    )
    text = (
        f"ALTER TABLE {s}.t ADD COLUMN n BIGINT;\n"
        f"INSERT INTO {s}.t (id, n) SELECT t.id + 2, 1 FROM {s}.t;\n"
    )
    drumlin.write(f"migrations/{s}/0001_t.sql", text)
    assert problems(drumlin.json("check", status=1)) == [("migrate.rehearsal-failed", 2)]
    drumlin("deploy", "--local", status=1)
    assert list(warehouse.columns(f"{s}.t")) == ["id", "tel"]

    drumlin.write(f"migrations/{s}/0001_t.sql", f"{text}DELETE FROM {s}.t WHERE id > 2;")
    report = drumlin.json("check")
    assert [bool(plan["rehearsal"]) for plan in report["plans"]] == [True, True, True]
    assert warehouse.sql(f"SELECT id FROM {s}.t ORDER BY id") == [(1,), (2,)]
    assert tables(warehouse, s) == ["t"]


@pytest.mark.engines("duckdb", "postgres")
def test_new_tables_views_and_indexes_are_tried_under_other_names(drumlin, warehouse, s):
    text = f"""
        CREATE TABLE {s}.tels AS SELECT 'x' AS tel FROM {s}.t;
        CREATE VIEW {s}.v AS SELECT tels.tel FROM {s}.tels;
        TRUNCATE {s}.t;
        CREATE UNIQUE INDEX one_tel ON {s}.tels (tel);
    """
    drumlin.write(f"migrations/{s}/0001_t.sql", text)
    assert problems(drumlin.json("check", status=1)) == [("migrate.rehearsal-failed", 5)]
    drumlin.write(f"migrations/{s}/0001_t.sql", text.replace("UNIQUE ", ""))
    assert problems(drumlin.json("check")) == []
    assert tables(warehouse, s) == ["t"]
    assert warehouse.sql(f"SELECT count(*) FROM {s}.t") == [(2,)]


@pytest.mark.engines("postgres")
def test_what_cannot_be_kept_to_a_copy_is_named_and_not_run(drumlin, warehouse, s):
    drumlin.write(
        f"migrations/{s}/0001_t.sql",
        f"CREATE SEQUENCE {s}.numbers;\nUPDATE {s}.t SET id = nextval('{s}.numbers');",
    )
    report = drumlin.json("check")
    assert problems(report) == [("migrate.not-rehearsed", 1), ("migrate.not-rehearsed", 2)]
    assert warehouse.sql(f"SELECT to_regclass('{s}.numbers')") == [(None,)]
    drumlin("deploy", "--local")


@pytest.mark.engines("duckdb", "postgres")
def test_an_approved_script_that_would_fail_half_way_changes_nothing(drumlin, warehouse, s):
    script = f"""
        ALTER TABLE {s}.t ADD COLUMN n BIGINT;
        UPDATE {s}.t SET n = 1 WHERE tel IS NOT NULL;
        ALTER TABLE {s}.t ALTER COLUMN n SET NOT NULL;
    """
    drumlin.write("models/script.sql", script)
    drumlin("run", status=3)
    for plan in drumlin.json("status")["plans"]:
        drumlin("approve", plan["id"])
    assert problems(drumlin.json("run", status=1)["models"][0]) == [("migrate.rehearsal-failed", 4)]
    assert list(warehouse.columns(f"{s}.t")) == ["id", "tel"]


@pytest.mark.engines("postgres")
@pytest.mark.parametrize(
    "text",
    [
        "CREATE VIEW {s}.v AS SELECT * FROM {s}.t;\n"
        "CREATE TABLE {s}.c AS WITH gone AS (DELETE FROM {s}.v RETURNING *) SELECT * FROM gone;",
        "\nINSERT INTO {s}.log (n) SELECT {s}.take();",
        "\nINSERT INTO {s}.log (n) VALUES (1);",
    ],
    ids=["view", "function", "default"],
)
def test_no_write_passes_from_a_copy_to_a_real_table(drumlin, warehouse, s, text):
    warehouse.sql(
        f"CREATE FUNCTION {s}.take() RETURNS BIGINT LANGUAGE sql "
        f"AS 'DELETE FROM {s}.t RETURNING id'"
    )
    default = "" if "take" in text else f"DEFAULT {s}.take()"
    warehouse.sql(f"CREATE TABLE {s}.log (n BIGINT, taken BIGINT {default})")
    drumlin.write(f"migrations/{s}/0001_t.sql", text.format(s=s))
    report = drumlin.json("check")
    assert warehouse.sql(f"SELECT count(*) FROM {s}.t") == [(2,)]
    assert problems(report) == [("migrate.not-rehearsed", 2)]


@pytest.mark.engines("postgres")
def test_a_copy_numbers_new_rows_after_those_that_it_has(drumlin, warehouse, s):
    warehouse.sql(f"CREATE TABLE {s}.u (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n INT)")
    insert = f"INSERT INTO {s}.u (n) VALUES (5)"
    warehouse.sql(insert)
    drumlin.write(f"migrations/{s}/0001_u.sql", insert)
    assert problems(drumlin.json("check")) == []
    drumlin("deploy", "--local")
    assert warehouse.sql(f"SELECT id FROM {s}.u ORDER BY id") == [(1,), (2,)]


@pytest.fixture
def staging(drumlin, warehouse, s):
    """The schema that the staging environment has in place of `s`. It is empty."""
    staging = f"{s}_staging"
    warehouse.create_schema(staging)
    drumlin.options = ["--env", "prod"]
    drumlin.write(
        "drumlin.toml",
        f"""
        [env.prod]
        warehouse = "{warehouse.url}"
        rehearse_in = "staging"
        schemas = {{ crm = "{s}" }}
        [env.staging]
        warehouse = "{warehouse.url}"
        schemas = {{ crm = "{staging}" }}
        [[policy.assertion]]
        name = "no test rows"
        sql = "SELECT * FROM {{table}} WHERE id = 99"
        """,
    )
    drumlin.write("models/add.sql", "INSERT INTO crm.t (id, tel) SELECT 3, CAST(7 AS BIGINT)")
    yield staging
    warehouse.drop_schema(staging)


def test_a_plan_is_rehearsed_on_the_rows_of_staging(drumlin, warehouse, s, staging):
    def attempt(status):
        drumlin("approve", drumlin.json("plan")["plans"][0]["id"])
        return drumlin("run", status=status).stdout

    assert "migrate.staging-differs" in attempt(1)
    warehouse.ddl(f"CREATE TABLE {staging}.t (id {{bigint}}, tel {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {staging}.t VALUES (99, '1')")
    assert "no test rows" in attempt(1)
    warehouse.sql(f"TRUNCATE TABLE {staging}.t")
    attempt(0)
    assert warehouse.sql(f"SELECT tel FROM {s}.t ORDER BY id") == [(5,), (None,), (7,)]
    assert tables(warehouse, staging) == ["t"]
    assert list(warehouse.columns(f"{staging}.t")) == ["id", "tel"]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(("tel", "status"), [("BIGINT", 0), ("DATE", 1)])
def test_staging_may_have_the_change_but_no_other(drumlin, warehouse, staging, tel, status):
    warehouse.sql(f"CREATE TABLE {staging}.t (id BIGINT, tel {tel})")
    drumlin("approve", drumlin.json("plan")["plans"][0]["id"])
    assert ("migrate.staging-differs" in drumlin("run", status=status).stdout) == (status == 1)


def test_staging_must_be_another_environment(drumlin):
    drumlin.write("drumlin.toml", '[env.prod]\nrehearse_in = "stagin"\n[env.staging]')
    assert "staging" in drumlin.error("status")["next_step"]
