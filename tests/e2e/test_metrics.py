"""The figures in `status` and at /metrics, and the files for Prometheus and Grafana."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness.prometheus import DEPLOY, prometheus
from harness.service import eventually, serving
from harness.topics import running

HOSTILE = 'a"b\\c} 1\ndrumlin_injected 1'


def figures(drumlin):
    return drumlin.json("status")["figures"]


def moved(drumlin, action):
    """The counts that the action changes, and by how much."""
    before = figures(drumlin)
    action()
    after = figures(drumlin)
    counts = [name for name, value in after.items() if isinstance(value, int)]
    changes = {name: after[name] - before[name] for name in counts if name != "backfill_bytes"}
    changes.pop("diffs_last_day")
    return {name: change for name, change in changes.items() if change}


def alter_state(drumlin, script):
    with closing(sqlite3.connect(drumlin.folder / ".drumlin/state.db")) as state:
        state.executescript(script)


def promtool(*arguments, stdin=None):
    folder = DEPLOY / "prometheus"
    done = subprocess.run(
        ["promtool", *arguments], cwd=folder, input=stdin, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_count_follows_its_source(drumlin, feed):
    def load(*records, status=0):
        return moved(drumlin, lambda: feed.load(*records, status=status))

    assert load({"id": 1, "seats": 1}) == {"migrations_applied": 1}
    assert load({"id": 2, "seats": 2}, "{broken", status=4) == {"decode_errors": 1}
    assert load({"id": 3, "seats": "many"}, {"id": 4, "seats": "few"}) == {
        "diffs": 1,
        "compatibility_failures": 1,
        "type_errors": 2,
    }
    # What came with a change did not come after it.
    assert load({"id": 5, "seats": 5, "tier": "a", "city": "b"}, "{broken", status=4) == {
        "diffs": 1,
        "fields_added": 2,
        "migrations_applied": 1,
        "decode_errors": 1,
    }
    assert load({"id": 6, "seats": "some"}, "{broken", status=4) == {
        "decode_errors": 1,
        "decode_errors_after_migration": 1,
        "type_errors": 1,
        "type_errors_after_migration": 1,
    }
    added = [each for each in drumlin.json("history")["entries"] if each["event"] == "applied"][-1]
    assert moved(drumlin, lambda: drumlin("rollback", added["plan"])) == {
        "migrations_rolled_back": 1
    }
    assert re.search(r"type errors +3, 1 after a migration", drumlin("status").stdout)


@pytest.mark.engines("postgres")
def test_a_models_migrations_are_counted_with_their_bytes_and_cost(drumlin, warehouse):
    s = warehouse.schema
    warehouse.sql(f"CREATE TABLE {s}.dim AS SELECT 1::BIGINT id, 'x'::TEXT tel, 1 a")
    drumlin.write("drumlin.toml", "[policy]\nprice_per_terabyte = 1e6\n")

    def apply(select, status=0):
        drumlin.write("models/dim.sql", f"-- @target {s}.dim\n-- @append\n{select}")
        (plan,) = drumlin.json("plan")["plans"]
        drumlin("approve", plan["id"])
        return moved(drumlin, lambda: drumlin("apply", plan["id"], status=status))

    assert apply("SELECT 2::BIGINT AS tel", status=1) == {"migrations_failed": 1}
    assert figures(drumlin)["backfill_bytes"] == 0
    assert apply("-- @rename a b\nSELECT 2 AS b") == {"migrations_applied": 1, "renames": 1}
    entry, shown = drumlin.json("history")["entries"][-1], figures(drumlin)
    assert shown["backfill_bytes"] == entry["bytes"] > 0
    assert shown["backfill_cost"] == pytest.approx(entry["bytes"] / 1e6)


def test_the_time_to_deploy_runs_from_the_first_plan_that_asked(drumlin):
    drumlin.write("drumlin.toml", '[[policy.rule]]\ndecision = "review"\n')

    def plan(columns):
        drumlin.write("models/t.sql", f"-- @target t\n-- @append\nSELECT {columns}")
        return drumlin.json("plan")["plans"][0]["id"]

    def deploy(columns, hours, first_asked=None):
        """The median after a change that waited that long, in hours."""
        asked = plan(first_asked or columns)
        then = f"strftime('%Y-%m-%dT%H:%M:%f000Z', 'now', '-{hours} hours')"
        alter_state(drumlin, f"UPDATE drumlin_plans SET proposed_at = {then} WHERE id = '{asked}'")
        drumlin("approve", last := plan(columns))
        drumlin("apply", last)
        return round(figures(drumlin)["median_seconds_to_deploy"] / 3600)

    assert figures(drumlin)["median_seconds_to_deploy"] is None
    assert deploy("1 AS a", hours=2) == 2
    assert deploy("1 AS a, 1 AS b", hours=100) == 51
    assert deploy("1 AS a, 1 AS b, 1 AS c, 1 AS d", hours=7, first_asked="1 AS a, 1 AS c") == 7


def test_the_registry_counts_versions_and_refusals(drumlin):
    def register(*fields, status=0):
        drumlin.write("s.avsc", json.dumps({"type": "record", "name": "R", "fields": fields}))
        return moved(drumlin, lambda: drumlin("registry", "register", "s", "s.avsc", status=status))

    assert register() == {}
    assert register({"name": "a", "type": "int"}, status=1) == {"compatibility_failures": 1}
    assert register({"name": "a", "type": "int", "default": 0}) == {"diffs": 1, "fields_added": 1}


def test_a_state_from_before_monitoring_is_counted_once_and_within_bounds(drumlin):
    for record in ({"a": 1}, {"a": 1, "b": 1}):
        drumlin("ingest", "-", "--table", "t", stdin=json.dumps(record))
    alter_state(
        drumlin,
        """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1499)
        INSERT INTO drumlin_versions (environment, subject, version, schema_id, recorded_at, author,
          source, changes, sample)
        SELECT environment, 't' || i, version, schema_id, '2020-01-01T00:00:00.000000Z', author,
          source, changes, sample FROM drumlin_versions, n WHERE version = 2""",
    )
    racers = [
        subprocess.Popen(drumlin.command("status"), cwd=drumlin.folder, stdout=subprocess.DEVNULL)
        for _ in range(3)
    ]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    shown = figures(drumlin)
    assert (shown["diffs"], shown["diffs_last_day"], shown["migrations_applied"]) == (1500, 1, 2)
    with serving(drumlin) as service:
        text = service.call("GET", "/metrics").text
    assert len(re.findall("^drumlin_drift_total", text, re.M)) == 1001
    assert 'drumlin_drift_total{environment="dev",feed="(other)"} 500\n' in text


@pytest.mark.engines("postgres")
def test_lag_grows_while_a_feed_is_paused(drumlin, feed, topics):
    def lag():
        return figures(drumlin)["lag"][0]

    topics.create()
    topics.declare()
    assert lag() == {"feed": "crm", "records": None, "idle_seconds": None, "problem": None}
    topics.send([{"id": 1}])
    topics.ingest()
    assert (lag()["records"], lag()["idle_seconds"] > 0) == (0, True)

    drumlin("feed", "pause", "crm")
    topics.send([{"id": 2}, {"id": 3}, {"id": 4}])
    with running(feed):
        eventually(lambda: lag()["records"] == 3)
        assert "3 messages behind" in drumlin("status").stdout
        drumlin("feed", "resume", "crm")
        eventually(lambda: lag()["records"] == 0)


def test_the_rules_pass_promtool_and_each_has_a_test():
    promtool("check", "rules", "rules.yml")
    promtool("test", "rules", "rules_test.yml")
    rules = re.findall(r"alert: (\w+)", (DEPLOY / "prometheus/rules.yml").read_text())
    fired = re.findall(r"- alertname: (\w+)", (DEPLOY / "prometheus/rules_test.yml").read_text())
    assert sorted(fired) == sorted(rules)


@pytest.mark.engines("postgres")
def test_prometheus_scrapes_two_replicas_and_answers_every_panel(drumlin, topics):
    topics.create()
    topics.declare(account_field="org")
    with (drumlin.folder / "drumlin.toml").open("a") as settings:
        settings.write("[alerts]\nmax_diffs_per_day = 1\n")

    def send(*records):
        topics.send(records)
        topics.ingest()

    send({"org": "first", "seats": 1})
    send({"org": "first", "seats": 1}, {"org": HOSTILE, "seats": 1, "tier": "a"})
    send({"org": 42, "seats": "many"})
    drumlin("feed", "pause", "crm")

    with serving(drumlin) as first, serving(drumlin) as second:
        token = first.new_token("prometheus", "viewer")
        assert first.call("GET", "/metrics", token=None).status == 401
        text = first.call("GET", "/metrics", token=token).text
        promtool("check", "metrics", stdin=text)
        assert first.json("GET", "/api/v1/figures")["diffs"] == figures(drumlin)["diffs"] == 2

        with prometheus(drumlin.folder / "prometheus", [first.url, second.url], token) as server:
            eventually(lambda: len(server.query("sum_over_time(up[5m]) >= 2")) == 2)
            drift = server.query("sum by (account) (drumlin_drift_total) > 0")
            assert sorted((labels["account"], value) for labels, value in drift) == [
                ("42", 2),
                (HOSTILE.replace("\n", "\\n"), 2),
            ]
            assert server.query("drumlin_injected") == []
            assert server.query("max(drumlin_feed_lag_records)") == [({}, 0)]

            def alerts():
                return sorted(
                    each["labels"]["alertname"] for each in server.get("alerts")["alerts"]
                )

            expected = ["BreakingChange", "ErrorsAfterMigration", "FeedChurn", "IncompatibleSchema"]
            eventually(lambda: alerts() == [f"Drumlin{name}" for name in expected])

            dashboard = json.loads((DEPLOY / "grafana/dashboard.json").read_text())
            for panel in dashboard["panels"]:
                for target in panel["targets"]:
                    query = target["expr"].replace("$environment", "dev")
                    assert server.query(query.replace("$__interval", "10m")), query

    served = set(re.findall(r"^# TYPE (\w+)", text, re.M))
    shipped = "".join(path.read_text() for path in DEPLOY.glob("*/*"))
    assert set(re.findall(r"\b(drumlin_\w+?)(?:_bucket)?\b", shipped)) <= served
    manual = (DEPLOY.parent / "docs/monitoring.md").read_text()
    assert set(re.findall(r"`(drumlin_\w+)`", manual.split("## Stored")[0])) == served
