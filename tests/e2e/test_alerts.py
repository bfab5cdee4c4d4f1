"""Alerts, from their causes to stand-ins for Slack and PagerDuty and a webhook."""

import json
import os
import sqlite3
import subprocess
import uuid
from contextlib import closing

import pytest
from harness.receivers import ROUTING_KEY, receivers
from harness.service import eventually, serving

CANARY = '[[policy.canary]]\nname = "no tiers"\nsql = "SELECT * FROM {table} WHERE id = 13"\n'


@pytest.fixture
def inbox(drumlin, monkeypatch):
    """Three receivers, which drumlin.toml names."""
    with receivers() as stand_ins:
        for name, value in stand_ins.variables().items():
            monkeypatch.setenv(name, value)
        drumlin.write("drumlin.toml", stand_ins.settings())
        yield stand_ins


@pytest.fixture(params=["sqlite", "postgres"])
def either_state(request, drumlin):
    if request.param == "postgres":
        url = os.environ["DRUMLIN_TEST_POSTGRES_URL"]
        name = f"state_{uuid.uuid4().hex}"
        subprocess.run(["psql", "-q", url, "-c", f"CREATE SCHEMA {name}"], check=True)
        drumlin.options += ["--state", f"{url}?options=-csearch_path%3D{name}"]


def ingest(drumlin, *records, table="leads", status=0):
    lines = "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)
    return drumlin.json("ingest", "-", "--table", table, stdin=lines, status=status)


def break_leads(drumlin, table="leads"):
    """The id of a plan that waits."""
    ingest(drumlin, {"id": 1, "seats": 1}, table=table)
    return ingest(drumlin, {"id": 2, "seats": "private-value"}, table=table)["waiting"][0]["id"]


def alter_state(drumlin, statement):
    with closing(sqlite3.connect(drumlin.folder / ".drumlin/state.db")) as state, state:
        state.execute(statement)


def test_a_breaking_change_pages_once_and_is_resolved_by_its_approval(drumlin, inbox, either_state):
    drumlin.write("drumlin.toml", inbox.settings() + '[serve]\nurl = "https://drumlin.test"\n')
    plan = break_leads(drumlin)
    ingest(drumlin, {"id": 3, "seats": "another"})
    assert inbox.told() == [("firing", "page", "breaking_change")]
    (hook,), (event,), (message,) = inbox.webhook, inbox.pagerduty, inbox.slack
    assert (hook["plan"], hook["table"]) == (plan, "main.leads")
    assert hook["link"] == event["links"][0]["href"] == f"https://drumlin.test/#/plans/{plan}"
    assert event["payload"]["severity"] == "critical"
    assert "convert column seats" in message["blocks"][1]["text"]["text"]

    drumlin("approve", plan)
    assert inbox.told()[1:] == [("resolved", "page", "breaking_change")]
    assert inbox.webhook[1]["id"] == hook["id"]
    assert inbox.pagerduty[1:] == [
        {"routing_key": ROUTING_KEY, "event_action": "resolve", "dedup_key": event["dedup_key"]}
    ]
    assert "Resolved" in inbox.slack[1]["text"]
    (alert,) = drumlin.json("alerts", "list")["alerts"]
    assert [each["status"] for each in alert["deliveries"]] == ["sent"] * 6


def test_a_failed_migration_pages_without_the_value_that_failed_it(drumlin, warehouse, inbox):
    table = f"{warehouse.schema}.target"
    warehouse.ddl(f"CREATE TABLE {table} (id {{bigint}}, tel {{text}}){{storage}}")
    warehouse.sql(f"INSERT INTO {table} VALUES (1, 'private-value')")
    drumlin.write("models/add.sql", f"INSERT INTO {table} (id, tier) SELECT 2, 8")
    query = "SELECT * FROM {table} WHERE CAST(tel AS BIGINT) < 0"
    check = f'[[policy.assertion]]\nname = "numbers"\nsql = "{query}"\n'
    drumlin.write("drumlin.toml", inbox.settings() + check)
    for _ in range(2):
        assert "private-value" in drumlin("run", status=1).stdout
    assert inbox.told() == [("firing", "page", "migration_failed")]
    assert "Code: migrate.rehearsal-failed" in inbox.webhook[0]["details"]

    warehouse.sql(f"TRUNCATE TABLE {table}")
    drumlin("run")
    assert inbox.told()[1:] == [("resolved", "page", "migration_failed")]
    told = json.dumps([inbox.slack, inbox.pagerduty, inbox.webhook, drumlin.json("alerts", "list")])
    assert "private-value" not in told


def test_a_rollback_pages_if_a_canary_asked_for_it_and_not_if_a_person_did(drumlin, inbox):
    drumlin.write("drumlin.toml", inbox.settings() + CANARY)
    ingest(drumlin, {"id": 1})
    drumlin("rollback", ingest(drumlin, {"id": 13, "plan": "a"})["applied"][0]["id"])
    assert inbox.told() == []

    ingest(drumlin, {"id": 3, "tier": "a"})
    ingest(drumlin, {"id": 4, "tier": "b"})
    (page,) = [each for each in inbox.webhook if each["level"] == "page"]
    assert page["summary"].endswith("failed a check, and was rolled back")
    assert "Failed check: canary no tiers" in page["details"]
    drumlin("reject", page["plan"])
    assert [event["event_action"] for event in inbox.pagerduty] == ["trigger", "resolve"]


@pytest.mark.engines("postgres")
def test_a_breaking_change_whose_first_load_fails_pages(drumlin, warehouse, inbox):
    table = f"{warehouse.schema}.target"
    warehouse.sql(f"CREATE TABLE {table} (id BIGINT CHECK (id < 3), tel TEXT)")
    drumlin.write("models/add.sql", f"INSERT INTO {table} (id, tel) SELECT 7, 5550199::BIGINT")
    drumlin("approve", drumlin.json("plan")["plans"][0]["id"])
    drumlin("run", status=1)
    assert inbox.told() == [("firing", "page", "migration_failed")]
    assert "5550199" not in json.dumps(inbox.webhook)


@pytest.mark.engines("postgres")
def test_a_column_dropped_by_hand_pages(feed, inbox):
    feed.load({"id": 1, "seats": 1})
    feed.drumlin("watch")
    feed.warehouse.sql(f"ALTER TABLE {feed.table} DROP COLUMN seats")
    feed.drumlin("watch")
    assert inbox.told() == [("firing", "page", "manual_change")]


def test_warnings_notify_and_do_not_page(drumlin, inbox):
    rules = '[[policy.rule]]\ncolumn = "held*"\ndecision = "review"\n'
    rules += '[[policy.rule]]\ncolumn = "seats"\ndecision = "apply"\n'
    drumlin.write("drumlin.toml", inbox.settings() + rules)
    ingest(drumlin, {"id": 1, "seats": 1})
    ingest(drumlin, {"id": 2, "held": 1})
    ingest(drumlin, {"id": 3, "seats": "many"})
    ingest(drumlin, {"id": 4}, "{private-value", status=4)
    drumlin.write("a.avsc", '"int"')
    drumlin.write("b.avsc", '"string"')
    drumlin("registry", "register", "s", "a.avsc")
    drumlin("registry", "register", "s", "b.avsc", status=1)
    assert sorted(inbox.told()) == [
        ("firing", "notify", kind)
        for kind in (
            "breaking_change_applied",
            "dead_letters",
            "errors_after_migration",
            "incompatible_schema",
            "review_needed",
        )
    ]
    assert (len(inbox.slack), inbox.pagerduty) == (5, [])
    assert "private-value" not in json.dumps(inbox.slack)

    alter_state(drumlin, "UPDATE drumlin_counts_by_minute SET minute = '2020-01-01T00:00'")
    assert [each["kind"] for each in drumlin.json("alerts", "send")["alerts"]] == ["review_needed"]
    assert (len(inbox.slack), len(inbox.webhook)) == (5, 9)


def test_the_eleventh_diff_of_a_day_is_churn(drumlin, inbox):
    for count in range(11):
        ingest(drumlin, {f"field{at}": 1 for at in range(count + 1)})
    assert inbox.told() == []
    for count in (11, 12):
        ingest(drumlin, {f"field{at}": 1 for at in range(count + 1)})
    assert inbox.told() == [("firing", "notify", "churn")]
    assert "main.leads changed its schema 11 times" in inbox.webhook[0]["summary"]


def test_an_accounts_churn_adds_up_across_feeds(drumlin, inbox):
    feeds = '[feed.leads]\nfiles = "leads/*"\ntable = "leads"\naccount_field = "org"\n'
    feeds += '[feed.deals]\nfiles = "deals/*"\ntable = "deals"\naccount = "acme"\n'
    drumlin.write("drumlin.toml", f"[alerts]\nmax_diffs_per_day = 1\n{inbox.settings()}{feeds}")
    for name in ("leads", "deals"):
        for day, more in enumerate([{}, {"tier": 1}]):
            drumlin.write(f"{name}/{day}.jsonl", json.dumps({"org": "acme"} | more) + "\n")
            drumlin("ingest", "--feed", name, "--until-idle")
    (churn,) = inbox.webhook
    assert churn["summary"].startswith("The account acme changed its schema 2 times")


def test_turning_alerts_on_tells_of_nothing_that_came_before(drumlin, inbox):
    drumlin.write("drumlin.toml", CANARY)
    plan = break_leads(drumlin)
    ingest(drumlin, {"id": 13}, "{broken", status=4)
    ingest(drumlin, {"id": 4, "tier": 1})
    drumlin.write("drumlin.toml", f"[alerts]\nmax_diffs_per_day = 0\n{inbox.settings()}")
    drumlin("reject", plan)
    assert drumlin.json("alerts", "send") == {"alerts": []}
    assert inbox.told() == []


def test_what_a_process_did_not_live_to_tell_is_told_by_the_next(drumlin, inbox):
    drumlin("run")
    drumlin.write("drumlin.toml", "")
    break_leads(drumlin)
    drumlin.write("drumlin.toml", inbox.settings())
    drumlin("run")
    assert inbox.told() == [("firing", "page", "breaking_change")]


def test_a_receiver_that_fails_or_hangs_holds_up_nothing_and_gets_all_later(drumlin, inbox):
    ingest(drumlin, {"id": 1, "seats": 1})
    inbox.faults = {"slack": [0], "pagerduty": [503] * 100}
    done = drumlin("ingest", "-", "--table", "leads", stdin='{"id": 2, "seats": "many"}')
    assert done.stderr.count("alerts.undelivered") == 2
    assert (inbox.slack, inbox.pagerduty, len(inbox.webhook)) == ([], [], 1)
    listed = drumlin("alerts", "list").stdout
    assert "pending for pagerduty" in listed and "status 503" in listed
    stored = b"".join(path.read_bytes() for path in drumlin.folder.glob(".drumlin/state.db*"))
    for secret in ("s3cret", ROUTING_KEY):
        assert secret not in done.stderr + listed and secret.encode() not in stored

    drumlin("reject", inbox.webhook[0]["plan"])
    inbox.faults = {}
    drumlin("alerts", "send")
    assert [event["event_action"] for event in inbox.pagerduty] == ["trigger", "resolve"]
    assert (len(inbox.slack), len(inbox.webhook)) == (2, 2)


def test_a_passing_failure_is_retried_before_the_command_ends(drumlin, inbox):
    inbox.faults = {"webhook": [429]}
    break_leads(drumlin)
    assert inbox.told() == [("firing", "page", "breaking_change")]


def test_an_unset_variable_loses_no_alert(drumlin, inbox, monkeypatch):
    monkeypatch.delenv("SLACK_URL")
    break_leads(drumlin)
    assert "SLACK_URL" in drumlin("alerts", "list").stdout
    monkeypatch.setenv("SLACK_URL", inbox.variables()["SLACK_URL"])
    drumlin("alerts", "send")
    assert len(inbox.slack) == 1


@pytest.mark.engines("postgres")
def test_replicas_tell_of_each_cause_once_and_go_on_after_a_restart(
    drumlin, warehouse, inbox, either_state
):
    inbox.faults = {"pagerduty": [500] * 100}
    with serving(drumlin) as first, serving(drumlin):
        table = f"{warehouse.schema}.target"
        warehouse.sql(f"CREATE TABLE {table} (tel TEXT)")
        drumlin.write("models/add.sql", f"INSERT INTO {table} (tel) SELECT 5::BIGINT")
        (plan,) = drumlin.json("plan")["plans"]
        eventually(inbox.told)
        first.json("POST", f"/api/v1/plans/{plan['id']}/approve", {})
        eventually(lambda: len(inbox.webhook) > 1 and len(inbox.slack) > 1)
        assert first.json("GET", "/api/v1/alerts")["alerts"][0]["status"] == "resolved"
    inbox.faults = {}
    with serving(drumlin):
        eventually(lambda: len(inbox.pagerduty) > 1)
    assert [each["status"] for each in inbox.webhook] == ["firing", "resolved"]
    assert [event["event_action"] for event in inbox.pagerduty] == ["trigger", "resolve"]
    assert len(inbox.slack) == 2


def test_a_feed_that_cannot_go_on_notifies(drumlin, inbox):
    feed = '[feed.leads]\nfiles = "in/*"\ntable = "leads"\nkey = "id"\n'
    drumlin.write("drumlin.toml", inbox.settings() + feed)
    drumlin.write("in/1.jsonl", '{"name": "private-value"}\n')
    with serving(drumlin):
        assert eventually(inbox.told) == [("firing", "notify", "feed_failing")]
    assert inbox.webhook[0]["summary"] == "The feed leads is held up by feed.unknown-key"


def test_a_flood_is_cut_short(drumlin, inbox):
    drumlin.write("drumlin.toml", inbox.settings() + '[[policy.rule]]\ndecision = "review"\n')
    for number in range(30):
        drumlin.write(f"models/m{number}.sql", f"-- @target t{number}\n-- @append\nSELECT 1 AS a")
    drumlin("run", status=3)
    drumlin("alerts", "send")
    assert len(inbox.webhook) == 21
    assert any(each["summary"].endswith("of the kind review_needed") for each in inbox.webhook)


def test_names_stay_text(drumlin, inbox):
    table = '"<!channel> & <https://evil.test|x>"'
    break_leads(drumlin, table)
    assert table.strip('"') in inbox.webhook[0]["summary"]
    (message,) = inbox.slack
    assert "<" not in json.dumps(message) and "&lt;!channel&gt; &amp;" in message["text"]
    assert {block["text"]["type"] for block in message["blocks"]} == {"plain_text"}


def test_a_test_alert_reaches_each_receiver_and_leaves_no_incident(drumlin, inbox):
    inbox.faults = {"webhook": [404]}
    results = drumlin.json("alerts", "test", status=1)["receivers"]
    assert [(each["name"], each["delivered"]) for each in results] == [
        ("slack", True),
        ("pagerduty", True),
        ("webhook", False),
    ]
    assert [event["event_action"] for event in inbox.pagerduty] == ["trigger", "resolve"]
    assert drumlin("alerts", "test", "webhook").stdout == "webhook  delivered\n"
    assert len(inbox.slack) == 1
    error = drumlin.error("alerts", "test", "slak")
    assert (error["code"], error["next_step"]) == ("alerts.no-receiver", "did you mean slack?")


def test_a_receiver_is_for_the_environments_that_it_names(drumlin, inbox):
    receiver = '[env.prod]\n[[alerts.receiver]]\ntype = "slack"\nurl = "${SLACK_URL}"\n'
    drumlin.write("drumlin.toml", receiver + 'env = "prod"\nlevel = "page"\n')
    break_leads(drumlin)
    assert drumlin.error("alerts", "test")["code"] == "alerts.no-receiver"
    drumlin.options = ["--env", "prod"]
    ingest(drumlin, {"id": 1}, "{broken", table="other", status=4)
    break_leads(drumlin, "deals")
    (message,) = inbox.slack
    assert "[prod] A breaking change to main.deals" in message["text"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('type = "slak"', "did you mean slack?"),
        ('type = "slack"', "url is missing"),
        ('type = "slack"\nurl = "s3cret"', "must start with https://"),
        ('type = "slack"\nurl = "${U}"\nenv = "pord"', "did you mean prod?"),
        ('type = "slack"\nurl = "${U}"\n[[alerts.receiver]]\ntype = "slack"\nurl = "${U}"', "two"),
    ],
)
def test_a_fault_in_a_receiver_is_named(drumlin, settings, words):
    drumlin.write("drumlin.toml", f"[env.prod]\n[[alerts.receiver]]\n{settings}")
    said = drumlin("status", status=1).stderr
    assert words in said and "s3cret" not in said
