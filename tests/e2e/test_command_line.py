"""Arguments, exit statuses and drumlin.toml."""

import stat
import subprocess

import pytest

MODEL = "-- @target out.numbers\n-- @scd 1\n-- @key id\nSELECT 1 AS id"


def test_a_new_project_works_at_once(drumlin):
    drumlin("init")
    assert [model["status"] for model in drumlin.json("run")["models"]] == ["loaded", "loaded"]
    drumlin("ingest", "data/customers.jsonl", "--table", "raw.customers")
    result = drumlin.json("query", "SELECT list_price FROM analytics.dim_plan ORDER BY 1")
    assert result["rows"] == [["19.99"], ["99.00"]]
    assert drumlin.error("init")["code"] == "config.project-exists"
    assert stat.S_IMODE((drumlin.folder / ".drumlin").stat().st_mode) == 0o700


def test_the_project_is_found_from_inside_it_and_from_outside(drumlin):
    drumlin("init", "project")
    drumlin("run", "--project", "project")
    drumlin.folder /= "project/models"
    assert [plan["changes"] for plan in drumlin.json("plan")["plans"]] == [[], []]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["plna"], "usage.bad-arguments", "did you mean plan?"),
        (["plan", "--shema", "x"], "usage.bad-arguments", "did you mean --schema?"),
        (["ingest", "a.jsonl"], "usage.bad-arguments", "--table"),
        (["run", "--at", "03/04/2026"], "usage.bad-time", "ISO 8601"),
        (["run", "numbrs"], "usage.unknown-model", "did you mean numbers?"),
        (["status", "--project", "nowhere"], "usage.no-project", "nowhere"),
        (["status", "--env", "pord"], "usage.unknown-environment", "did you mean prod?"),
        (["analyze", "x.sql", "--dialect", "oracle"], "usage.unknown-dialect", "oracle"),
        (["history", "a..b"], "usage.bad-name", "a..b"),
        (["impact", "out.numbers.di"], "usage.unknown-column", "did you mean id?"),
        (["query", "DROP TABLE t"], "usage.not-a-query", "one SELECT"),
    ],
)
def test_wrong_usage_is_named_and_exits_with_2(drumlin, arguments, code, said):
    drumlin.write("drumlin.toml", "[env.prod]")
    drumlin.write("models/numbers.sql", MODEL)
    assert drumlin.error(*arguments, status=2)["code"] == code
    assert said in drumlin(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("text", "code", "line", "said"),
    [
        ('modles = ["models"]', "config.unknown-key", 1, "did you mean models?"),
        ('[env.prod]\nwarehous = "x"', "config.unknown-key", 2, "did you mean warehouse?"),
        ('models = ["elsewhere"]', "config.bad-value", 1, "elsewhere"),
        ("[policy]\nsecond_person = 1", "config.bad-value", 2, "true or false"),
        ('[[policy.rule]]\ndecision = "aply"', "config.bad-value", 2, "did you mean apply?"),
        ('[env.prod]\n[[policy.rule]]\nenv = "pord"', "config.bad-value", 3, "did you mean prod?"),
        ('[[policy.rule]]\ndecison = "apply"', "config.bad-value", 1, "decison"),
        ('[[policy.window]]\nstart = "25:00"\nend = "1:00"', "config.bad-value", 2, "22:30"),
        ("[env.dev]\nwarehouse = postgres://me:hunter2@db", "config.syntax", 2, "TOML"),
        ('[env.dev]\nstate = "${NO_SUCH_STATE}"', "config.unset-variable", 0, "NO_SUCH_STATE"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(drumlin, text, code, line, said):
    drumlin.write("drumlin.toml", text)
    error = drumlin.error("status")
    assert (error["code"], error["line"]) == (code, line)
    assert said in error["message"] + (error["next_step"] or "")
    assert "hunter2" not in str(error)


def test_a_configuration_saved_on_windows_reads_the_same(drumlin):
    drumlin.write("drumlin.toml", b'\xef\xbb\xbfmodels = "sql"\r\n[env.dev]\r\n')
    drumlin.write("sql/numbers.SQL", MODEL)
    assert [plan["table"] for plan in drumlin.json("plan")["plans"]] == ["out.numbers"]


def test_an_environment_maps_schemas_and_keeps_its_own_state(drumlin, monkeypatch):
    monkeypatch.setenv("FILE", "mine.duckdb")
    drumlin.write(
        "drumlin.toml",
        """
        [env.dev]
        warehouse = "duckdb:${FILE}"
        schemas = { out = "dev_out" }
        [env.prod]
        warehouse = "postgres://loader:${UNSET_IN_DEV}@127.0.0.1/db"
        """,
    )
    drumlin.write("models/numbers.sql", MODEL)
    drumlin("run")
    assert (drumlin.folder / "mine.duckdb").exists()
    assert {e["table"] for e in drumlin.json("history", "out.numbers")["entries"]} == {
        "dev_out.numbers"
    }
    assert drumlin.json("history", "--env", "prod")["entries"] == []


def test_dead_letters_are_listed_with_their_place_reason_and_text(drumlin):
    drumlin.write("a.jsonl", '{"id": 1}\n{"id": 100%\n')
    drumlin("ingest", "a.jsonl", "--table", "t", status=4)
    assert drumlin.json("status")["dead_letters"] == 1
    (letter,) = drumlin.json("dead-letters", "list", "--table", "t")["dead_letters"]
    assert (letter["file"], letter["line"], letter["raw"]) == ("a.jsonl", 2, '{"id": 100%')
    assert letter["reason"] in drumlin("dead-letters", "list").stdout
    assert drumlin.json("dead-letters", "list", "--table", "other")["dead_letters"] == []


def test_a_manifest_for_another_engine_is_refused(drumlin):
    drumlin.write("manifest.json", '{"metadata": {"adapter_type": "snowflake"}, "nodes": {}}')
    error = drumlin.error("plan", "--dbt", "manifest.json", status=2)
    assert error["code"] == "usage.wrong-dialect"


def test_a_stray_url_is_not_echoed(drumlin):
    assert "hunter2" not in drumlin("status", "postgres://me:hunter2@127.0.0.1/db", status=2).stderr


def test_files_that_cannot_be_read_or_written_are_named(drumlin):
    assert drumlin.error("analyze", "missing.sql")["code"] == "file.unreadable"
    assert drumlin.error("analyze", "/dev/zero")["code"] == "file.too-large"
    drumlin.write("taken", "")
    assert drumlin.error("snapshot", "--out", "taken/schema.sql")["code"] == "file.unwritable"
    (drumlin.folder / "models").symlink_to("models")
    assert drumlin.error("plan")["code"] == "command.unexpected"


def test_output_that_cannot_be_written_is_a_failure(drumlin):
    with open("/dev/full", "w") as full:
        assert subprocess.call(drumlin.command("status"), cwd=drumlin.folder, stdout=full) == 1
