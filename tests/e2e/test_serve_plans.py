"""Plans through the service: its API, `--server`, and what it applies by itself."""

import os
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import psycopg
import pytest
from harness.program import Drumlin
from harness.service import eventually, serving

REVIEW = "[[policy.rule]]\ncolumn = 'tier'\ndecision = 'review'\n"


def closed_window():
    start = datetime.now(UTC) + timedelta(hours=2)
    end = start + timedelta(hours=1)
    return f"[[policy.window]]\nstart = '{start:%H:%M}'\nend = '{end:%H:%M}'\n"


def waiting_plan(feed, policy=""):
    """The id of a plan to add `tier`, whose value is parked meanwhile."""
    feed.load({"id": 1})
    feed.drumlin.write("drumlin.toml", policy + REVIEW)
    return feed.load({"id": 2, "tier": "gold"})["waiting"][0]["id"]


def status_of(service, plan):
    return service.json("GET", f"/api/v1/plans/{plan}")["plans"][0]["status"]


def tiers(feed):
    """Through Drumlin, which waits its turn for a DuckDB file."""
    query = f"SELECT id, tier FROM {feed.table} WHERE tier IS NOT NULL"
    return feed.drumlin.json("query", query)["rows"]


def test_an_approved_plan_is_applied_and_can_be_rolled_back(feed):
    plan = waiting_plan(feed)
    with serving(feed.drumlin) as service:
        ana = service.new_token("ana", "approver")
        assert (
            service.json("GET", "/api/v1/status")["plans"] == feed.drumlin.json("status")["plans"]
        )
        service.json("POST", f"/api/v1/plans/{plan[:6]}/approve", {"comment": "agreed"}, ana)
        eventually(lambda: service.log("plan applied"))
        assert tiers(feed) == [["2", "gold"]]
        assert service.json("POST", f"/api/v1/plans/{plan}/apply")["applied"][0]["id"] == plan
        refused = service.call("POST", f"/api/v1/plans/{plan}/reject")
        assert refused.failure == (409, "migrate.wrong-status")

        rollback = f"/api/v1/plans/{plan}/rollback"
        assert service.json("POST", rollback, {"dry_run": True}, ana)["sql"]
        for path, body in [(rollback, {"dryRun": True}), (rollback + "?dry_run=true", {})]:
            assert service.call("POST", path, body, ana).failure == (400, "request.bad-input")
        assert status_of(service, plan) == "applied"
        service.json("POST", rollback, {}, ana)
        entries = service.json("GET", f"/api/v1/history?table={feed.table}")["entries"]
    assert [(it["event"], it["actor"]) for it in entries if it["plan"] == plan] == [
        ("approved", "ana"),
        ("applied", "drumlin serve"),
        ("rolled_back", "ana"),
    ]
    assert "tier" not in map(str.lower, feed.warehouse.columns(feed.table))


@pytest.mark.engines("duckdb")
def test_plans_wait_for_their_window_and_a_models_gap_for_its_run(feed):
    plan = waiting_plan(feed, closed_window())
    feed.load({"id": 3, "city": "Oslo"})
    feed.drumlin("approve", plan)
    with serving(feed.drumlin) as service:
        held = service.json("POST", f"/api/v1/plans/{plan}/apply")["waiting"]
        assert held[0]["problem"]["code"] == "plan.outside-window"
    assert list(feed.warehouse.columns(feed.table)) == ["id", "_extra"]

    feed.drumlin.write("drumlin.toml", REVIEW)
    feed.drumlin.write("models/m.sql", f"-- @target {feed.table}_2\n-- @append\nSELECT 1 AS a")
    feed.drumlin("plan")
    with serving(feed.drumlin) as service:
        eventually(lambda: len(service.log("plan applied")) == 2)
    assert feed.select("max(tier), max(city)") == [("gold", "Oslo")]
    assert feed.warehouse.columns(f"{feed.table}_2") == {}


@pytest.mark.engines("duckdb")
def test_stewards_and_the_second_person_go_by_the_tokens_name(feed, monkeypatch):
    monkeypatch.setenv("DRUMLIN_USER", "ana")
    policy = "[policy]\nsecond_person = true\n[[policy.stewards]]\npeople = ['ana', 'bo']\n"
    path = f"/api/v1/plans/{waiting_plan(feed, policy)}/"
    with serving(feed.drumlin) as service:
        ana, bo = service.new_token("Ana", "admin"), service.new_token("bo", "approver")
        own = service.call("POST", path + "approve", token=ana)
        assert own.failure == (403, "plan.needs-second-person")
        for action in ["approve", "reject", "rollback"]:
            assert service.call("POST", path + action).failure == (403, "plan.not-a-steward")
        assert service.json("POST", path + "approve", token=bo)["plans"][0]["decided_by"] == "bo"


@pytest.mark.engines("duckdb")
def test_the_command_line_reviews_through_a_server(feed, tmp_path_factory, monkeypatch):
    plan = waiting_plan(feed, closed_window())
    local = feed.drumlin
    with serving(local) as service:
        remote = Drumlin(tmp_path_factory.mktemp("elsewhere"), ["--server", service.url + "/"])
        assert "DRUMLIN_TOKEN" in remote.error("status", status=2)["next_step"]
        monkeypatch.setenv("DRUMLIN_TOKEN", service.new_token("reader", "viewer"))
        for command in [["show", plan], ["history", feed.table, "--sql"]]:
            assert remote(*command).stdout == local(*command).stdout
            assert remote.json(*command) == local.json(*command)
        assert plan in remote("status").stdout
        assert remote.error("approve", plan)["code"] == "access.weak-role"

        monkeypatch.setenv("DRUMLIN_TOKEN", service.new_token("ana", "approver"))
        assert remote.error("approve", plan, "--env", "prod")["code"] == "request.wrong-environment"
        assert remote.error("approve", "../x")["code"] == "state.unknown-plan"
        assert "rejected by ana" in remote("reject", plan, "--comment", 'not "now"').stdout
        assert local.json("history")["entries"][-1]["why"] == 'not "now"'
        assert "approved by ana" in remote("approve", plan).stdout
        remote("apply", plan, status=3)
        assert "server" in remote.error("run", status=2)["message"]
        assert list(remote.folder.iterdir()) == []
        remote.options = ["--server", urlsplit(service.url).netloc]
        assert "scheme" in remote.error("status", status=2)["message"]
        remote.options = ["--server", service.url + "/registry"]
        assert remote.error("status")["code"] == "service.not-drumlin"


def jobs(service):
    return {job["name"]: job for job in service.json("GET", "/api/v1/jobs")["jobs"]}


@pytest.fixture
def shared_state(drumlin, warehouse):
    """Postgres state in the test's schema. Gives the name by which its connections go."""
    name = uuid.uuid4().hex
    options = f"options=-csearch_path%3D{warehouse.schema}&application_name={name}"
    url = os.environ["DRUMLIN_TEST_POSTGRES_URL"]
    drumlin.options += ["--state", f"{url}{'&' if '?' in url else '?'}{options}"]
    return name


@pytest.mark.engines("postgres")
def test_replicas_share_tokens_and_one_takes_over_from_another(feed, shared_state):
    plan = waiting_plan(feed)
    with serving(feed.drumlin, token="") as first:
        eventually(lambda: first.call("POST", f"/api/v1/plans/{plan}/rehearse").status == 200)
        with serving(feed.drumlin, token="") as second:
            assert second.token == ""
            second.token = first.token
            eventually(lambda: jobs(second)["migrations"]["state"] == "standing_by")
            first.process.kill()
            first.process.wait()
            second.json("POST", f"/api/v1/plans/{plan}/approve")
            eventually(lambda: second.log("plan applied"))
    assert tiers(feed) == [["2", "gold"]]


@pytest.mark.engines("postgres")
def test_connections_are_reused_and_made_again_when_they_are_cut(feed, shared_state):
    plan = waiting_plan(feed)
    ours = f"FROM pg_stat_activity WHERE application_name = '{shared_state}'"
    with serving(feed.drumlin, token="") as service:
        eventually(
            lambda: status_of(service, plan) and len(feed.warehouse.sql(f"SELECT 1 {ours}")) > 3
        )
        before = set(feed.warehouse.sql(f"SELECT pid {ours}"))
        for _ in range(20):
            status_of(service, plan)
        assert set(feed.warehouse.sql(f"SELECT pid {ours}")) >= before

        feed.warehouse.sql(f"SELECT pg_terminate_backend(pid, 60000) {ours}")
        assert eventually(lambda: service.log("job failed"))[0]["code"] == "state.unavailable"
        eventually(lambda: service.call("POST", f"/api/v1/plans/{plan}/approve").status == 200)
        eventually(lambda: service.log("plan applied"))


def blocked_migration(feed, service, holder, plan):
    holder.execute(f"LOCK TABLE {feed.table} IN ACCESS SHARE MODE")
    service.json("POST", f"/api/v1/plans/{plan}/approve")
    waits = f"SELECT 1 FROM pg_locks WHERE NOT granted AND relation = '{feed.table}'::regclass"
    eventually(lambda: feed.warehouse.sql(waits))


@pytest.mark.engines("postgres")
def test_sigterm_lets_a_migration_finish(feed):
    plan = waiting_plan(feed, "[serve]\ndrain_seconds = 300\n")
    with serving(feed.drumlin) as service, psycopg.connect(feed.warehouse.url) as holder:
        blocked_migration(feed, service, holder, plan)
        service.process.terminate()
        eventually(lambda: service.log("draining"))
        holder.commit()
        assert service.process.wait(120) == 0
    assert feed.select("max(tier)") == [("gold",)]


@pytest.mark.engines("postgres")
def test_work_that_outlasts_the_drain_is_cancelled_and_resumed_at_the_next_start(feed):
    plan = waiting_plan(feed, "[serve]\ndrain_seconds = 0.1\n")
    with serving(feed.drumlin) as service, psycopg.connect(feed.warehouse.url) as holder:
        blocked_migration(feed, service, holder, plan)
        assert service.stop() == 1
    with serving(feed.drumlin) as service:
        eventually(lambda: status_of(service, plan) == "applied")
        eventually(lambda: feed.select("max(tier)") == [("gold",)])


@pytest.mark.engines("postgres")
def test_requests_past_the_pool_are_told_to_come_again(feed):
    plan = waiting_plan(feed, "[serve]\nrequest_seconds = 1\n")
    with (
        serving(feed.drumlin) as service,
        ThreadPoolExecutor(17) as clients,
        psycopg.connect(feed.warehouse.url) as holder,
    ):
        blocked_migration(feed, service, holder, plan)
        calls = [
            clients.submit(service.call, "POST", f"/api/v1/plans/{plan}/apply") for _ in range(17)
        ]
        busy = eventually(lambda: [call.result() for call in calls if call.done()])[0]
        assert (busy.failure, busy.headers["Retry-After"]) == ((503, "serve.busy"), "1")
        assert service.call("GET", "/healthz").status == 200


def test_a_warehouse_that_refuses_leaks_no_password_and_stops_nothing_else(drumlin):
    real = urlsplit(os.environ["DRUMLIN_TEST_POSTGRES_URL"])
    url = f"postgres://nobody:${{PASSWORD}}@{real.hostname}:{real.port}/nowhere"
    drumlin.write("drumlin.toml", f"[env.dev]\nwarehouse = '{url}'\n")
    drumlin.write("models/m.sql", "-- @target t\n-- @append\nSELECT 1 AS a")
    with serving(drumlin, env={"PASSWORD": "hunter2"}) as service:
        eventually(lambda: service.log("watcher") or service.log("job failed"))
        said = service.call("GET", "/api/v1/history?table=t").text
        said += service.call("GET", "/api/v1/jobs").text
        assert jobs(service)["migrations"]["state"] == "running"
    said += service.log_file.read_text()
    assert "warehouse." in said
    assert "hunter2" not in said and "postgres://" not in said


def test_the_log_is_text_by_default(drumlin):
    command = drumlin.command("serve", "--listen", ":0")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=drumlin.folder, text=True, **pipes) as process:
        token, address = process.stdout.readline(), process.stdout.readline()
        process.terminate()
        log = process.stderr.read()
    assert token.startswith("Admin token, shown only this once: drumlin_")
    assert address.startswith("Serving on http://127.0.0.1:")
    assert " info listening url=http://127.0.0.1:" in log and log.endswith(" info stopped\n")
    assert token.split()[-1] not in log
