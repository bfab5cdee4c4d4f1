"""Planning a project whose models read each other, beside dbt compile and sqlmesh plan."""

import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.clients import Client

from bench import projects
from bench.measure import (
    SCHEMA,
    Bench,
    Command,
    Timing,
    peer,
    report,
    require,
    run,
    warehouse,
    write_files,
)

SOURCES = 50
COLUMNS = "id BIGINT, email VARCHAR, plan_type VARCHAR, mrr DECIMAL(12,2), region VARCHAR"
TAGS = ["-- @scd 1\n-- @key id", "-- @scd 2\n-- @key id", "-- @append"]


def queries(count: int, seed: int, model: Callable[[int], str]) -> list[str]:
    """`model` gives the words by which one model reads another."""
    choices = random.Random(seed)
    result = []
    for at in range(count):
        source = f"{SCHEMA}.s{choices.randrange(SOURCES)}"
        parent = model(choices.randrange(at)) if at >= SOURCES else source
        result.append(
            "SELECT a.id, lower(a.email) AS email, a.plan_type,\n"
            "  CAST(a.mrr + b.mrr AS DECIMAL(12,2)) AS mrr,\n"
            "  coalesce(b.region, a.region) AS region\n"
            f"FROM {parent} AS a LEFT JOIN {source} AS b ON a.id = b.id\nWHERE a.mrr > {at % 10}\n"
        )
    return result


def write_projects(folder: Path, client: Client, count: int, seed: int) -> None:
    schema = "".join(f"CREATE TABLE {SCHEMA}.s{at} ({COLUMNS});\n" for at in range(SOURCES))
    client.sql(schema)
    files = {"schema.sql": schema}
    files |= {f"dbt/{name}": text for name, text in projects.dbt(client).items()}
    files |= {f"sqlmesh/{name}": text for name, text in projects.sqlmesh(client).items()}
    for at, query in enumerate(queries(count, seed, lambda n: f"{SCHEMA}.m{n}")):
        files[f"models/m{at}.sql"] = f"-- @target {SCHEMA}.m{at}\n{TAGS[at % 3]}\n{query}"
        files[f"sqlmesh/models/m{at}.sql"] = f"MODEL (name {SCHEMA}.m{at}, kind FULL);\n{query}"
    for at, query in enumerate(queries(count, seed, lambda n: f"{{{{ ref('m{n}') }}}}")):
        files[f"dbt/models/m{at}.sql"] = query
    write_files(folder, files)


def compare(bench: Bench, count: int) -> None:
    with warehouse("duckdb") as (client, folder):
        write_projects(folder, client, count, bench.seed)

        def plan(*options: str) -> Timing:
            shutil.rmtree(folder / ".drumlin", ignore_errors=True)
            timing = run(bench.drumlin(client, "plan", *options), folder)
            require(len(json.loads(timing.output)["plans"]) == count, "not every model has a plan")
            return timing

        def dbt() -> Timing:
            timing = run([peer("dbt", "dbt"), "compile", "--no-partial-parse"], folder / "dbt")
            compiled = list(folder.glob("dbt/target/compiled/bench/models/*.sql"))
            require(len(compiled) == count, "dbt did not compile every model")
            return timing

        def sqlmesh() -> Timing:
            shutil.rmtree(folder / "sqlmesh/.cache", ignore_errors=True)
            explain: Command = [peer("sqlmesh", "sqlmesh"), "plan", "--explain", "--skip-tests"]
            timing = run(explain, folder / "sqlmesh")
            require(f"{SCHEMA}.m0" in timing.output, "SQLMesh planned no model")
            return timing

        tools = {"`dbt compile`": dbt, "`sqlmesh plan`": sqlmesh} if bench.with_peers else {}
        peers = {name: bench.repeat(tool) for name, tool in tools.items()}
        report(f"Planning {count:,} models on DuckDB", bench.repeat(plan), peers, "50×")
        offline = bench.repeat(lambda: plan("--schema", "schema.sql"))
        report("The same offline", offline, goal="1 s" if count == 10_000 else "")


def job(bench: Bench) -> None:
    compare(bench, bench.choose(100, 1_000, 10_000))
