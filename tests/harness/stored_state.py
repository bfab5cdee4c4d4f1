"""Prints the SQL of a state in which this build has used every part, to keep as a fixture.

usage: python -m harness.stored_state > tests/state/formats/N.sql
"""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from harness.program import Drumlin
from harness.service import serving

CONFIG = """
[env.prod]
[feed.crm]
files = ["*.jsonl"]
table = "raw.customers"
key = ["id"]
"""
MODEL = "-- @target marts.numbers\n-- @scd 1\n-- @key id\nSELECT 7 AS id"


def use_every_part(drumlin: Drumlin) -> None:
    """Leaves an applied plan, two that wait, a dead letter, an erased key and a paused feed."""
    drumlin.write("drumlin.toml", CONFIG)
    drumlin.write("a.jsonl", '{"id": 1, "Seat count": 5}\n{"id": 2, "Seat count": 6}\n{"id": "é\n')
    drumlin("ingest", "--feed", "crm", "a.jsonl", status=4)
    drumlin.write("b.jsonl", '{"id": 1, "Seat count": "many"}\n')
    drumlin("ingest", "--feed", "crm", "b.jsonl", status=None)
    drumlin("erase", "--table", "raw.customers", "--key", "2")
    drumlin("feed", "pause", "crm")
    drumlin.write("lead.avsc", '{"type": "record", "name": "Lead", "fields": []}')
    drumlin("registry", "register", "leads", "lead.avsc")
    drumlin("sandbox", "create", "trial", "raw.customers")
    drumlin("watch", status=None)
    drumlin("token", "create", "finance", "--role", "approver")
    drumlin.write("models/numbers.sql", MODEL)
    drumlin("run", status=3)
    drumlin("alerts", "list")
    drumlin("status")
    with serving(drumlin) as service:
        service.json("GET", "/api/v1/tables")


def dump(state: Path) -> str:
    """As statements that Postgres takes too, with each table before its indexes."""
    with closing(sqlite3.connect(state)) as connection:
        return "\n".join(connection.iterdump()) + "\n"


if __name__ == "__main__":
    os.environ["DRUMLIN_USER"] = "loader"
    with tempfile.TemporaryDirectory() as folder:
        use_every_part(Drumlin(Path(folder), ["--env", "prod"]))
        print(dump(Path(folder, ".drumlin/state.db")).replace(f"{folder}/", ""), end="")
