"""The files in deploy/compose, as far as they go with no Docker engine."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import kafka
from harness.clients import Postgres
from harness.service import eventually, serving

ROOT = Path(__file__).parents[2]
COMPOSE = ROOT / "deploy/compose"


def test_compose_accepts_the_file_and_wants_its_secrets():
    command = [Path(os.environ["DRUMLIN_DEV_HOME"], "users/bin/docker-compose"), "config"]
    refused = subprocess.run(command, cwd=COMPOSE, env={}, capture_output=True, text=True)
    assert refused.returncode != 0 and "required variable" in refused.stderr
    secrets = {"DATABASE_PASSWORD": "a", "DRUMLIN_TOKEN": "b"}
    model = json.loads(
        subprocess.check_output([*command, "--format=json"], cwd=COMPOSE, env=secrets)
    )
    services = model["services"].values()
    mounts = [each for service in services for each in service.get("volumes", [])]
    mounted = {Path(each["source"]) for each in mounts if each["type"] == "bind"}
    assert mounted == set(COMPOSE.iterdir()) - {COMPOSE / "compose.yaml", COMPOSE / ".env"}
    assert [port["host_ip"] for each in services for port in each.get("ports", [])] == ["127.0.0.1"]
    assert Path(model["services"]["drumlin"]["build"]["context"], "Dockerfile").exists()


@pytest.mark.engines("clickhouse")
def test_composes_table_connector_and_project_work_together(drumlin, warehouse):
    """On the test servers, with their addresses and names of its own."""
    name = warehouse.schema
    source = Postgres()
    address = urlsplit(source.url)
    source.sql(f"CREATE DATABASE {name}")
    source.url = address._replace(path=name).geturl()
    source.sql((COMPOSE / "crm.sql").read_text())
    connector = json.loads((COMPOSE / "connector.json").read_text()) | {
        "database.hostname": address.hostname,
        "database.port": address.port,
        "database.user": address.username,
        "database.password": address.password or "unused",
        "database.dbname": name,
        "topic.prefix": name,
        "slot.name": name,
        "slot.drop.on.stop": "true",
    }
    config = (COMPOSE / "drumlin.toml").read_text()
    config = config.replace("kafka:9092", os.environ["DRUMLIN_TEST_KAFKA_URL"])
    drumlin.write("drumlin.toml", config.replace("^crm", f"^{name}").replace("raw.", f"{name}."))
    drumlin.options = ["--env", "prod", "--warehouse", warehouse.url, "--state", "state.db"]

    url = f"{os.environ['DRUMLIN_TEST_CONNECT_URL']}/connectors/{name}"
    kafka.call(f"{url}/config", "PUT", connector)
    try:
        with serving(drumlin):
            table = f"{name}.{name}_public_customers"
            eventually(lambda: warehouse.columns(table))
            (change,) = re.findall(r'psql .* "(ALTER.*)"', (ROOT / "docs/install.md").read_text())
            source.sql(change)
            eventually(lambda: "region" in warehouse.columns(table))
            rows = f"SELECT id, region FROM {table} ORDER BY id"
            eventually(lambda: warehouse.sql(rows) == [(1, "EU"), (2, "EU")])
    finally:
        kafka.call(url, "DELETE")
