"""An SCD 2 load in which 1% of the rows changed, beside dbt snapshot and SQLMesh."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from harness.clients import Client

from bench import projects
from bench.measure import (
    SCHEMA,
    Bench,
    Command,
    Timing,
    median,
    peer,
    report,
    require,
    run,
    warehouse,
    write_files,
)

CUSTOMERS = f"{SCHEMA}.customers"
SELECT = f"SELECT * FROM {CUSTOMERS}"

NUMBERS = {
    "duckdb": "range({rows}) AS numbers(n)",
    "postgres": "generate_series(0::bigint, {rows} - 1) AS numbers(n)",
    "clickhouse": "(SELECT toInt64(number) AS n FROM numbers({rows}))",
}
#: In round r, the rows whose n is r - 1 modulo 100 get another mrr and keep it.
COLUMNS = """
    n AS customer_id,
    concat('user', n * 7919 % 10000019, '@example.com') AS email,
    concat('Company ', n * 104729 % 100003) AS company,
    CASE n % 3 WHEN 0 THEN 'free' WHEN 1 THEN 'team' ELSE 'enterprise' END AS plan_type,
    CAST(n * 31 % 9973 + CASE WHEN n % 100 < {round} THEN 1 ELSE 0 END AS DECIMAL(12,2)) AS mrr,
    CASE WHEN n % 7 > 0 THEN concat('region-', n % 11) END AS region,
    CASE WHEN n % 5 > 0 THEN concat('+1 555 ', n * 613 % 10000000) END AS phone,
    n * 17 % 5000 AS employees
"""


def fill_source(client: Client, rows: int, round: int) -> None:
    client.sql(f"DROP TABLE IF EXISTS {CUSTOMERS}")
    client.sql(
        f"CREATE TABLE {CUSTOMERS}{client.words['storage']} AS "
        f"SELECT {COLUMNS.format(round=round)} FROM {NUMBERS[client.engine].format(rows=rows)}"
    )
    if client.engine == "postgres":
        client.sql("VACUUM ANALYZE")


@dataclass
class Tool:
    name: str
    folder: Path
    #: Its table, and the column that is NULL while a version is current.
    table: str
    end: str
    times: list[Timing] = field(default_factory=list)


def write_projects(folder: Path, client: Client) -> None:
    ours = f"-- @target {SCHEMA}.ours\n-- @scd 2\n-- @key customer_id\n{SELECT}\n"
    write_files(folder, {"models/ours.sql": ours})
    config = "{{ config(unique_key='customer_id', strategy='check', check_cols='all') }}"
    snapshot = f"{{% snapshot by_dbt %}}\n{config}\n{SELECT}\n{{% endsnapshot %}}\n"
    write_files(folder / "dbt", projects.dbt(client) | {"snapshots/by_dbt.sql": snapshot})
    kind = "SCD_TYPE_2_BY_COLUMN (unique_key customer_id, columns *)"
    typed = ", ".join(
        f"CAST({name} AS {type_}) AS {name}" for name, type_ in client.columns(CUSTOMERS).items()
    )
    model = f"MODEL (name {SCHEMA}.by_sqlmesh, kind {kind});\n{SELECT.replace('*', typed)}"
    write_files(folder / "sqlmesh", projects.sqlmesh(client) | {"models/by_sqlmesh.sql": model})


def command(bench: Bench, tool: Tool, client: Client, round: int) -> Command:
    if tool.name == "drumlin":
        return bench.drumlin(client, "run")
    if tool.name == "dbt snapshot":
        return [peer("dbt", "dbt"), "snapshot"]
    # SQLMesh loads a model once a day, so each round is another day.
    day = str(date.fromisoformat(projects.SQLMESH_START) + timedelta(1 + round))
    if round == 0:
        return [peer("sqlmesh", "sqlmesh"), *projects.SQLMESH_PLAN, "--execution-time", day]
    return [peer("sqlmesh", "python"), projects.SQLMESH_RUN, day]


def check(client: Client, tool: Tool, rows: int, round: int) -> None:
    """The current rows add up to the source's, and each change closed one version."""
    totals = "SELECT count(*), sum(mrr), sum(employees), count(phone) FROM"
    current = client.sql(f"{totals} {SCHEMA}.{tool.table} WHERE {tool.end} IS NULL")
    [(closed,)] = client.sql(f"SELECT count({tool.end}) FROM {SCHEMA}.{tool.table}")
    require(
        current == client.sql(f"{totals} {CUSTOMERS}") and closed == rows // 100 * round,
        f"{tool.table} is wrong after round {round}: {current}, {closed} closed",
    )


def compare(bench: Bench, engine: str, rows: int) -> list[Tool]:
    with warehouse(engine) as (client, folder):
        tools = [Tool("drumlin", folder, "ours", "scd_effective_end")]
        if bench.with_peers:
            tools.append(Tool("dbt snapshot", folder / "dbt", "by_dbt", "dbt_valid_to"))
            tools.append(Tool("SQLMesh", folder / "sqlmesh", "by_sqlmesh", "valid_to"))
        for round in range(bench.runs + 1):
            fill_source(client, rows, round)
            if round == 0:
                write_projects(folder, client)
            for tool in tools:
                tool.times.append(run(command(bench, tool, client, round), tool.folder))
                check(client, tool, rows, round)
        client.drop_schema(f"sqlmesh__{SCHEMA}")
        return tools


def job(bench: Bench) -> None:
    rows = bench.choose(10_000, 1_000_000, 10_000_000)
    for engine in bench.engines:
        ours, *others = compare(bench, engine, rows)
        work = f"SCD 2 of {rows:,} rows on {engine}"
        report(f"{work}, first load", ours.times[0], {t.name: t.times[0] for t in others})
        later = {tool.name: median(tool.times[1:]) for tool in others}
        goal = "1.3×" if bench.size == "large" else "2×"
        report(f"{work}, 1% changed", median(ours.times[1:]), later, goal)
