"""The files that point a dbt or SQLMesh project at a test warehouse."""

import json
import urllib.parse
from typing import Any

from harness.clients import Client

from bench.measure import ROOT, SCHEMA

SQLMESH_START = "2026-01-01"
SQLMESH_PLAN = ["plan", "--no-prompts", "--auto-apply", "--skip-tests"]
SQLMESH_RUN = ROOT / "bench/peers/sqlmesh_run.py"


def server(client: Client) -> dict[str, Any]:
    address = urllib.parse.urlsplit(client.url)
    return {
        "host": address.hostname,
        "port": address.port,
        "user": address.username,
        "password": address.password or "",
    }


def dbt(client: Client) -> dict[str, str]:
    output: dict[str, Any] = {"type": client.engine, "schema": SCHEMA}
    if client.engine == "duckdb":
        output["path"] = client.url.removeprefix("duckdb:")
    else:
        output |= server(client) | ({"dbname": "postgres"} if client.engine == "postgres" else {})
    return {
        "dbt_project.yml": "name: bench\nprofile: bench\n",
        "profiles.yml": json.dumps({"bench": {"target": "dev", "outputs": {"dev": output}}}),
    }


def sqlmesh(client: Client) -> dict[str, str]:
    connection: dict[str, Any] = {"type": client.engine}
    if client.engine == "duckdb":
        connection["database"] = client.url.removeprefix("duckdb:")
    elif client.engine == "postgres":
        connection |= server(client) | {"database": "postgres"}
    else:
        connection |= server(client)
        connection["username"] = connection.pop("user")
    state = {"type": "duckdb", "database": "state.db"}
    config = {
        "gateways": {"bench": {"connection": connection, "state_connection": state}},
        "model_defaults": {"dialect": client.engine, "start": SQLMESH_START},
    }
    return {"config.yaml": json.dumps(config)}
