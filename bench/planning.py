"""Planning a project whose models read each other, beside dbt compile and sqlmesh plan."""

import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.clients import Client
from harness.relay import relay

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


def plan(bench: Bench, client: Client, folder: Path, *options: str) -> Timing:
    return run(bench.drumlin(client, "plan", *options), folder)


def plans_in(timing: Timing, count: int, status: str) -> dict[str, list[str]]:
    """Each table's DDL."""
    plans = json.loads(timing.output)["plans"]
    ready = [each for each in plans if each["status"] == status and each["dml"]]
    require(len(ready) == count, f"not every model has a plan that is {status}, with its DML")
    return {each["table"]: each["ddl"] for each in ready}


def dbt_compile(folder: Path, count: int) -> Timing:
    timing = run([peer("dbt", "dbt"), "compile", "--no-partial-parse"], folder / "dbt")
    compiled = list(folder.glob("dbt/target/compiled/bench/models/*.sql"))
    require(len(compiled) == count, "dbt did not compile every model")
    return timing


def sqlmesh_plan(folder: Path, count: int) -> Timing:
    explain: Command = [peer("sqlmesh", "sqlmesh"), "plan", "--explain", "--skip-tests"]
    timing = run(explain, folder / "sqlmesh")
    require(f"{SCHEMA}.m{count - 1}" in timing.output, "SQLMesh did not plan the last model")
    return timing


PEERS = {"`dbt compile`": dbt_compile, "`sqlmesh plan`": sqlmesh_plan}


def warm_up_peers(seed: int) -> None:
    """Python compiles a package when it is first used, and the peers are timed only once."""
    with warehouse("duckdb") as (client, folder):
        write_projects(folder, client, 1, seed)
        for tool in PEERS.values():
            tool(folder, 1)


def compare(bench: Bench, count: int, with_peers: bool) -> None:
    """Every tool starts with no state and no cache, and none of the models' tables exists."""
    with warehouse("duckdb") as (client, folder):
        write_projects(folder, client, count, bench.seed)
        peers = {name: tool(folder, count) for name, tool in PEERS.items() if with_peers}
        ddl = plans_in(plan(bench, client, folder), count, "pending")

        def first_plan(*options: str) -> Timing:
            shutil.rmtree(folder / ".drumlin", ignore_errors=True)
            timing = plan(bench, client, folder, *options)
            require(plans_in(timing, count, "pending") == ddl, "two runs planned other DDL")
            return timing

        def later_plan() -> Timing:
            timing = plan(bench, client, folder)
            plans_in(timing, count, "in_step")
            return timing

        report(f"Planning {count:,} new models on DuckDB", bench.repeat(first_plan), peers, "50×")
        offline = bench.repeat(lambda: first_plan("--schema", "schema.sql"))
        report("The same offline", offline, goal="1 s" if count == 10_000 else "")
        if count <= bench.choose(100, 1_000, 10_000):
            client.sql(f"BEGIN; {script(ddl)}; COMMIT")
            report("The same once their tables exist", bench.repeat(later_plan))


def script(ddl: dict[str, list[str]]) -> str:
    return ";\n".join(statement for statements in ddl.values() for statement in statements)


def count_catalogue_queries(bench: Bench, count: int) -> None:
    """With every table there, so that the server also describes each model's query."""
    with warehouse("postgres") as (client, folder), relay(client.url) as between:
        write_projects(folder, client, count, bench.seed)
        client.sql(script(plans_in(plan(bench, client, folder), count, "pending")))
        timing = bench.repeat(lambda: plan(bench, client, folder))
        heard = run([*bench.drumlin(client, "plan"), "--warehouse", between.url], folder)
        plans_in(heard, count, "in_step")
        queries = len(between.catalogue_queries)
        work = f"Planning {count:,} models whose tables exist on Postgres"
        report(f"{work}: {queries} catalogue queries", timing, goal="no more for more models")


def job(bench: Bench) -> None:
    largest = bench.choose(100, 10_000, 10_000)
    largest_for_peers = bench.choose(100, 1_000, 10_000) if bench.with_peers else 0
    if bench.with_peers:
        warm_up_peers(bench.seed)
    for count in (100, 1_000, 10_000):
        if count <= largest:
            compare(bench, count, count <= largest_for_peers)
    for count in (100, 1_000):
        if count <= largest and "postgres" in bench.engines:
            count_catalogue_queries(bench, count)
