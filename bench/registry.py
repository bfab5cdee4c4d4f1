"""What people wait for when the registry, the ledger and the queue have grown long."""

import json
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from harness.clients import Client
from harness.service import Service

from bench.measure import SCHEMA, Bench, Timing, report, require, run, timed, warehouse
from bench.service import RECORDS, service

Checks = dict[str, Callable[[Any, int], bool]]

#: Of each table. All but the last have a plan that was applied, and that one's waits.
VERSIONS = 20
TABLE = "ours"
COPIED = ("plans", "ledger", "triggers", "subjects", "versions", "version_plans")
SUBJECT = f"{SCHEMA}.{TABLE}_7"
#: Each with whether its answer is right for so many tables.
ROUTES: Checks = {
    "/api/v1/queue": lambda answer, tables: answer["total"] == tables,
    "/api/v1/queue?search=ours_7": lambda answer, _: answer["total"] > 0,
    "/api/v1/tables": lambda answer, tables: answer["total"] == tables,
    f"/api/v1/tables/{SUBJECT}": lambda answer, _: len(answer["open"]) == 1,
    "/api/v1/drift": lambda answer, tables: sum(day["open"] for day in answer["days"]) == tables,
    "/api/v1/timeline": lambda answer, _: len(answer["entries"]) == 50,
    f"/api/v1/subjects/{SUBJECT}/versions": lambda answer, _: len(answer["versions"]) == VERSIONS,
    "/registry/subjects": lambda answer, tables: len(answer) == tables,
    f"/registry/subjects/{SUBJECT}/versions/latest": lambda answer, _: (
        answer["version"] == VERSIONS
    ),
}
COMMANDS: Checks = {
    "status": lambda answer, tables: len(answer["plans"]) == tables,
    "history": lambda answer, _: len(answer["entries"]) > 0,
    "registry list": lambda answer, tables: len(answer["versions"]) == tables,
}


def multiply(state: Path, tables: int) -> None:
    """Gives other tables the history of the one that there is, by docs/state.md's format."""
    with closing(sqlite3.connect(state)) as database, database:
        ids = "|".join(id for (id,) in database.execute("SELECT id FROM drumlin_plans"))
        for name in COPIED:
            rows = database.execute(f"SELECT * FROM drumlin_{name}").fetchall()
            text = re.sub(ids, lambda id: f"<N>{id[0][5:]}", json.dumps(rows))
            insert = f"INSERT INTO drumlin_{name} VALUES ({', '.join('?' * len(rows[0]))})"
            for n in range(1, tables):
                copy = json.loads(text.replace("<N>", f"{n:05x}").replace(TABLE, f"{TABLE}_{n}"))
                for row in copy if name in ("plans", "ledger") else ():
                    row[3 if name == "plans" else 1] += n * 10 * VERSIONS
                database.executemany(insert, copy)


def ask(running: Service, path: str, tables: int) -> Timing:
    answers: list[Any] = []
    timing = timed(lambda: answers.append(running.call("GET", path)))
    require(ROUTES[path](answers[0].json, tables), f"{path} gave {answers[0].text[:500]}")
    return timing


def command(bench: Bench, client: Client, folder: Path, words: str, tables: int) -> Timing:
    timing = run(bench.drumlin(client, *words.split()), folder)
    require(COMMANDS[words](json.loads(timing.output), tables), f"{words} gave a wrong answer")
    return timing


def measure(bench: Bench, versions: int) -> dict[str, Timing]:
    tables = versions // VERSIONS
    with warehouse("duckdb") as (client, folder):
        with service(bench, client, folder) as running:
            for n in range(VERSIONS - 1):
                running.json("POST", RECORDS, {"id": n, f"f{n}": 1})
            running.json("POST", RECORDS, {"id": "text"})
        multiply(folder / ".drumlin/state.db", tables)
        first = command(bench, client, folder, "status", tables)
        times = {"`drumlin status`, the first time": first}
        for words in COMMANDS:
            once = partial(command, bench, client, folder, words, tables)
            times[f"`drumlin {words}`"] = bench.repeat(once)
        with service(bench, client, folder) as running:
            times["The dashboard's first request"] = ask(running, "/api/v1/timeline", tables)
            for path in ROUTES:
                times[f"`GET {path}`"] = bench.repeat(partial(ask, running, path, tables))
            post = partial(running.json, "POST", RECORDS, {"id": 1})
            post()
            times["A webhook"] = bench.repeat(partial(timed, post))
        return times


def job(bench: Bench) -> None:
    most = bench.choose(2_000, 100_000, 1_000_000)
    fewer = measure(bench, most // 10)
    for work, timing in measure(bench, most).items():
        with_fewer = f"{fewer[work]} with a tenth"
        report(f"{work}, with {most:,} versions ({with_fewer})", timing)
