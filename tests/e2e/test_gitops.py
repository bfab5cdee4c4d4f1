"""The pull-request path, on real git repositories and a stand-in for the forge's API."""

import re
import shutil
import subprocess

import pytest
from harness.forge import TOKEN, forge
from harness.servers import free_port


class Project:
    """A clone of a bare repository, with one model whose table exists."""

    def __init__(self, drumlin, warehouse, api):
        self.drumlin, self.warehouse, self.api = drumlin, warehouse, api
        self.schema = warehouse.schema
        self.table = f"{self.schema}.dim"
        # An environment of its own, since tests share a warehouse's record of what is deployed.
        self.env = drumlin.options[1] = self.schema
        self.branch = f"drumlin/{self.env}"
        self.folder = drumlin.folder / "migrations" / self.env

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.drumlin.folder, text=True)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Change")
        self.git("push", "--quiet", "origin", "HEAD")

    def configure(self, kind="github", more=""):
        self.drumlin.write(
            "drumlin.toml",
            f'[gitops]\nforge = "{kind}"\nrepository = "data/warehouse"\n'
            f'api_url = "{self.api.url}"\n{more}',
        )

    def select(self, columns, tags=""):
        self.drumlin.write(
            "models/dim.sql",
            f"-- @target {self.table}\n-- @scd 1\n-- @key id\n{tags}\n"
            f"SELECT {columns} FROM {self.schema}.source",
        )

    def check_out_proposal(self):
        self.git("fetch", "--quiet")
        self.git("checkout", "--quiet", "-B", self.branch, f"origin/{self.branch}")

    def merge(self):
        self.git("checkout", "--quiet", "main")
        self.git("fetch", "--quiet")
        self.git("merge", "--quiet", "--squash", f"origin/{self.branch}")
        self.commit()
        self.api.pulls[-1].open = False

    def columns(self):
        return list(self.warehouse.columns(self.table))


@pytest.fixture
def project(drumlin, warehouse, monkeypatch):
    s = warehouse.schema
    warehouse.ddl(
        f"CREATE TABLE {s}.source (id {{bigint}}, email {{text}}, mrr {{money}}){{storage}}"
    )
    warehouse.sql(f"INSERT INTO {s}.source VALUES (1, 'private@x', 19.99)")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    origin = drumlin.folder / "origin.git"
    drumlin.folder /= "clone"
    subprocess.run(["git", "init", "--quiet", "--bare", "-b", "main", origin], check=True)
    subprocess.run(["git", "init", "--quiet", "-b", "main", drumlin.folder], check=True)
    with forge(origin) as api:
        project = Project(drumlin, warehouse, api)
        project.git("remote", "add", "origin", origin)
        project.configure()
        project.select("id")
        drumlin("run", "--env", "dev")
        project.select("id, email")
        project.commit()
        yield project


def test_a_gap_goes_from_proposal_to_merge_to_the_warehouse(project, drumlin):
    drumlin("check", status=3)
    report = drumlin.json("propose")
    (pull,) = project.api.pulls
    assert report["pull_request"].endswith("/1")
    assert "email" in pull.body.lower() and "private@x" not in pull.body
    assert project.git("status", "--porcelain") == ""

    project.check_out_proposal()
    (checked,) = drumlin.json("check")["plans"]
    assert checked["standing"] == "in_a_file"
    assert checked["rehearsal"] and all(check["passed"] for check in checked["rehearsal"])
    drumlin("deploy")
    assert "email" not in project.columns(), "only a merge approves a file"

    project.merge()
    shutil.rmtree(drumlin.folder / ".drumlin")
    assert [each["status"] for each in drumlin.json("deploy")["results"]] == ["deployed"]
    assert "email" in project.columns()
    assert drumlin.json("deploy")["results"] == []
    drumlin("run")
    assert drumlin.json("propose")["files"] == []
    assert len(project.api.pulls) == 1


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("kind", ["github", "gitlab"])
def test_one_pull_request_follows_the_gaps_and_merges_itself_only_while_safe(
    project, drumlin, kind
):
    project.configure(kind, "auto_merge = true")
    assert drumlin.json("propose")["merges_itself"]
    (pull,) = project.api.pulls
    first = project.api.tip(pull)
    drumlin("propose")
    assert (project.api.tip(pull), pull.merges_itself) == (first, True)

    project.select("CAST(id AS VARCHAR) AS id, mrr")
    project.commit()
    assert len(drumlin.json("propose")["files"]) == 1
    assert project.api.pulls == [pull]
    assert "mrr" in pull.body and "email" not in pull.body and not pull.merges_itself

    project.select("id")
    drumlin("propose")
    assert not pull.open


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_edited_sql_is_kept_judged_by_what_it_does_and_run_once(project, drumlin, warehouse):
    drumlin("propose")
    project.check_out_proposal()
    (file,) = project.folder.iterdir()
    generated = file.read_text()
    file.write_text(generated.replace("email", "emails"))
    assert [p["standing"] for p in drumlin.json("check", status=3)["plans"]] == [
        "in_a_file",
        "uncovered",
    ]

    file.write_text(
        f"{generated}INSERT INTO {project.schema}.source (id) VALUES (2);\n"
        f"ALTER TABLE {project.schema}.source DROP COLUMN mrr;"
    )
    plans = drumlin.json("check", "--summary", "../summary.md")["plans"]
    assert [plan["changes"][0]["class"] for plan in plans] == [
        "additive",
        "breaking",
        "additive",
    ]
    assert "| breaking | `drop_column` | `mrr` |" in (drumlin.folder / "../summary.md").read_text()
    project.commit()
    assert [each["by_hand"] for each in drumlin.json("propose")["files"]] == [True]

    project.merge()
    drumlin("deploy")
    shutil.rmtree(drumlin.folder / ".drumlin")
    drumlin("deploy")
    assert warehouse.sql(f"SELECT count(*) FROM {project.schema}.source") == [(2,)]
    assert "email" in project.columns()

    file.write_text("DROP TABLE x")
    assert drumlin.error("check")["code"] == "gitops.changed-file"


@pytest.mark.engines("duckdb")
def test_a_file_that_failed_half_way_goes_on_from_there(project, drumlin, warehouse):
    source = f"{project.schema}.source"
    script = (
        f"INSERT INTO {source} (id) VALUES (2);\n"
        f"ALTER TABLE {source} RENAME COLUMN mrr TO revenue;\n"
        f"INSERT INTO {source} (id) SELECT CAST(email AS INTEGER) FROM {source};"
    )
    drumlin.write(f"{project.folder}/0001_by_hand.sql", script)
    drumlin.write(f"{project.folder}/0002_later.sql", f"DELETE FROM {source} WHERE id = 1")
    assert [r["status"] for r in drumlin.json("deploy", "--local", status=1)["results"]] == [
        "failed"
    ]
    drumlin.write(f"{project.folder}/0001_by_hand.sql", script.replace("email AS", "id + 10 AS"))
    drumlin("deploy", "--local")
    assert warehouse.sql(f"SELECT id FROM {source} ORDER BY 1") == [(2,), (11,), (12,)]


@pytest.mark.engines("duckdb")
def test_a_merge_does_not_override_a_refusal(project, drumlin):
    project.configure(more='[[policy.rule]]\nclass = "breaking"\ndecision = "refuse"')
    drumlin.write(f"{project.folder}/0001_drop.sql", f"DROP TABLE {project.schema}.source")
    drumlin("deploy", "--local", status=3)
    assert project.warehouse.columns(f"{project.schema}.source")


@pytest.mark.engines("duckdb")
def test_what_a_file_does_to_rows_is_shown_and_can_be_refused(project, drumlin, warehouse):
    project.select("id")
    drumlin.write(f"{project.folder}/0001_purge.sql", f"DELETE FROM {project.schema}.source")
    drumlin("check", "--summary", "../summary.md")
    summary = (drumlin.folder / "../summary.md").read_text()
    assert "| breaking | `delete_rows` |" in summary and "Rehearsal passed" in summary

    project.configure(more='[[policy.rule]]\nclass = "breaking"\ndecision = "refuse"')
    drumlin("check", status=3)
    drumlin("deploy", "--local", status=3)
    assert warehouse.sql(f"SELECT count(*) FROM {project.schema}.source") == [(1,)]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(
    "action", ["DROP COLUMN emial", "ADD COLUMN email INTEGER", "ALTER id TYPE BIGINT USING id * 2"]
)
def test_a_statement_that_would_be_passed_over_fails_the_check(project, drumlin, action):
    drumlin.write(f"{project.folder}/0001.sql", f"\nALTER TABLE {project.schema}.source {action}")
    (error,) = drumlin.json("check", status=1)["diagnostics"]
    assert (error["code"], error["line"]) == ("gitops.no-effect", 2)


def test_a_hand_written_alter_is_rehearsed_on_a_copy(project, drumlin, warehouse):
    project.select("id")
    source = f"{project.schema}.source"
    drumlin.write(f"{project.folder}/0001.sql", f"ALTER TABLE {source} DROP COLUMN mrr")
    (checked,) = drumlin.json("check")["plans"]
    assert checked["rehearsal"] and all(check["passed"] for check in checked["rehearsal"])

    project.configure(
        more='[[policy.assertion]]\nname = "mrr"\nsql = "SELECT mrr FROM {table} WHERE mrr < 0"'
    )
    drumlin("check", status=1)
    drumlin("deploy", "--local", status=1)
    assert warehouse.sql(f"SELECT count(mrr) FROM {source}") == [(1,)]


@pytest.mark.engines("duckdb")
def test_the_check_does_not_pass_a_gap_that_deploy_would_stop_at(project, drumlin):
    project.select("id")
    drumlin.write(f"{project.folder}/0001.sql", f"INSERT INTO {project.table} (tier) VALUES (1)")
    drumlin("check", status=3)
    drumlin("deploy", "--local", status=3)


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE IF NOT EXISTS {s}.copy{storage} AS SELECT email FROM {s}.dim; "
        "CREATE VIEW {s}.v AS SELECT * FROM {s}.copy",
        "CREATE TABLE IF NOT EXISTS {s}.copy (email {text}){storage}; TRUNCATE TABLE {s}.copy; "
        "INSERT INTO {s}.copy SELECT email FROM {s}.dim",
    ],
)
def test_a_models_own_ddl_is_proposed_once_and_sees_loaded_sources(
    project, drumlin, warehouse, script
):
    drumlin.write("models/copy.sql", script.format(s=project.schema, **warehouse.words))
    drumlin("propose", "--local")
    drumlin("check")
    drumlin("deploy", "--local")
    for _ in range(2):
        assert drumlin.json("propose", "--local")["files"] == []
        drumlin("run")
        assert warehouse.sql(f"SELECT email FROM {project.schema}.copy") == [("private@x",)]


@pytest.mark.engines("duckdb")
def test_a_table_that_a_model_replaces_follows_the_model_through_files(project, drumlin, warehouse):
    copy = f"{project.schema}.copy"
    for column in ["id", "mrr"]:
        drumlin.write(
            "models/copy.sql",
            f"CREATE OR REPLACE TABLE {copy} AS SELECT {column} FROM {project.schema}.source",
        )
        drumlin("propose", "--local")
        drumlin("check")
        drumlin("deploy", "--local")
        drumlin("run")
        assert list(warehouse.columns(copy)) == [column]
        assert drumlin.json("propose", "--local")["files"] == []


@pytest.mark.engines("duckdb")
def test_a_file_for_a_table_that_has_moved_is_refused_and_replaced(project, drumlin, warehouse):
    drumlin("propose", "--local")
    (file,) = project.folder.iterdir()
    file.write_bytes(b"\xef\xbb\xbf-- reviewed\r\n" + file.read_bytes().replace(b"\n", b"\r\n"))
    warehouse.sql(f"ALTER TABLE {project.table} ADD COLUMN email INTEGER")
    (result,) = drumlin.json("deploy", "--local", status=1)["results"]
    assert result["diagnostics"][0]["code"] == "gitops.stale-file"

    drumlin("propose", "--local")
    assert not file.exists()
    drumlin("deploy", "--local")
    drumlin("snapshot", "--out", "schema.sql")
    assert drumlin.json("check", "--schema", "schema.sql")["plans"] == []


@pytest.mark.engines("duckdb")
def test_a_feeds_waiting_change_is_proposed_as_text_and_without_values(project, drumlin, warehouse):
    name = "a`b|@team <img>\\n```"
    table = f"{project.schema}.feed"
    for value in ["1", '"secret-value"']:
        drumlin("ingest", "-", "--table", table, stdin=f'{{"{name}": {value}}}')
    drumlin("propose")
    (pull,) = project.api.pulls
    assert "convert_column" in pull.body and "secret-value" not in pull.body
    project.merge()
    assert "secret-value" not in "".join(file.read_text() for file in project.folder.iterdir())
    drumlin("deploy")
    assert warehouse.sql(f"SELECT count(*) FROM {table} WHERE _extra IS NOT NULL") == [(0,)]


@pytest.mark.engines("duckdb")
def test_names_in_a_pull_request_are_code_and_in_its_file_no_statement(project, warehouse):
    name = "@team <img> [x](y) `|\n```\nDROP TABLE t; -- '\\"
    project.select(f'id, email, 1 AS "{name}"')
    project.commit()
    project.drumlin("propose")
    (pull,) = project.api.pulls
    prose = re.sub(r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", pull.body)
    assert "@team" in pull.body and not re.search(r"@team|<img|\[x\]|DROP TABLE t", prose)
    project.merge()
    project.drumlin("deploy")
    assert project.columns()[-1] == name


@pytest.mark.engines("duckdb")
def test_github_actions_gets_annotations_and_a_summary(project, drumlin, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(drumlin.folder / "step.md"))
    assert "::error file=models/dim.sql,line=1::" in drumlin("check", status=3).stderr
    assert "**Needs review**" in (drumlin.folder / "step.md").read_text()


@pytest.mark.engines("duckdb")
def test_failures_of_git_and_the_forge_are_named(project, drumlin, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "wrong")
    assert drumlin.error("propose")["code"] == "gitops.forge-refused"
    project.api.url = f"http://127.0.0.1:{free_port()}"
    project.configure()
    assert drumlin.error("propose")["code"] == "service.unreachable"
    monkeypatch.delenv("GITHUB_TOKEN")
    assert drumlin.error("propose")["code"] == "gitops.no-token"
    project.configure(more='base = "trunk"')
    assert drumlin.error("deploy")["code"] == "gitops.no-base"
    project.configure(more='remote = "nowhere"')
    assert drumlin.error("deploy")["code"] == "gitops.git-failed"
    drumlin.write(f"{project.folder}/0001_new.sql", "SELECT 1;\n-- drumlin:2 ...")
    assert drumlin.error("deploy", "--local")["code"] == "gitops.newer-format"
