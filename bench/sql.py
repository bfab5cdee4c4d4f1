"""Analysing SQL: TPC-DS beside sqlglot and polyglot-sql, starting up, and statements that grow."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from bench.measure import ROOT, Bench, Command, Timing, peer, report, require, run, scratch

#: The queries are given this many more times, to tell one pass from starting up.
EXTRA_PASSES = 50


def analyze(bench: Bench, queries: list[Path], schema: Path) -> Timing:
    command: Command = [bench.program, "analyze", "--output", "json", "--dialect", "duckdb"]
    command = [*command, *queries, "--schema", schema]
    for each in json.loads(run(command).output)["statements"]:
        found = each["columns"] or each["target"]
        require(found and not each["diagnostics"], f"drumlin did not analyse {each['file']}")
    return bench.repeat(lambda: run(command))


def parse(bench: Bench, queries: list[Path]) -> Timing:
    command: Command = [bench.program, "analyze", "--syntax-only", "--dialect", "duckdb", *queries]
    counts = json.loads(run([*command, "--output", "json"]).output)
    require(counts["statements"] == len(queries), "drumlin did not parse every query")
    return bench.repeat(lambda: run(command))


def one_pass(measure: Callable[[list[Path]], Timing], queries: list[Path]) -> Timing:
    """On one core. With reading the files and printing the result, which the peers are spared."""
    once, repeated = (measure(queries * n) for n in (1, 1 + EXTRA_PASSES))
    return Timing((repeated.seconds - once.seconds) / EXTRA_PASSES)


def tpcds(bench: Bench) -> None:
    require("DRUMLIN_CORPUS" in os.environ, "set DRUMLIN_CORPUS to a folder with sql/tpcds")
    folder = Path(os.environ["DRUMLIN_CORPUS"], "sql/tpcds")
    schema, queries = folder / "schema.sql", sorted(folder.glob("queries/*.sql"))
    peers: dict[str, dict[str, Timing]] = {"parse": {}, "analyse": {}}
    if bench.with_peers:
        script = [peer("parsers", "python"), ROOT / "bench/peers/parsers.py"]
        for step, name, seconds in json.loads(run([*script, folder, str(bench.runs)]).output):
            peers[step][name] = Timing(seconds)
    parsed = one_pass(lambda files: parse(bench, files), queries)
    report("Parsing TPC-DS", parsed, peers["parse"], "2×")
    analysed = one_pass(lambda files: analyze(bench, files, schema), queries)
    report("Parsing, binding, types and lineage of TPC-DS", analysed, peers["analyse"], "10×")
    report("The same as a whole command", analyze(bench, queries, schema))
    report("`analyze` of one of its files", analyze(bench, queries[:1], schema), goal="20 ms")
    report("`--help`", bench.repeat(lambda: run([bench.program, "--help"])), goal="20 ms")


def listed(pattern: str, count: int) -> str:
    return ",\n".join(pattern.format(n=n, before=n - 1) for n in range(1, count + 1))


#: Each gives a statement of about `n` lines over the table t(c0, ..., cN).
GROWING: dict[str, Callable[[int], str]] = {
    "columns": lambda n: f"SELECT {listed('a.c{n} + b.c{n} AS x{n}', n)} FROM t a, t b",
    "star over a join": lambda _: "SELECT * FROM t a NATURAL FULL JOIN t b",
    "chained CTEs": lambda n: (
        "WITH q0 AS (SELECT c0 FROM t), "
        + listed("q{n} AS (SELECT a.c0 + b.c0 AS c0 FROM q{before} a, q{before} b)", n)
        + f" SELECT c0 FROM q{n}"
    ),
    "chained aliases": lambda n: (
        f"SELECT c0 AS x0, {listed('x{before} + x{before} + c1 AS x{n}', n)} FROM t"
    ),
    "UNION branches": lambda n: "\nUNION ALL ".join(f"SELECT c{i} FROM t" for i in range(n)),
    "written columns": lambda n: f"UPDATE t SET {listed('c{n} = c{before} + 1', n)}",
}


STAGE = """q{n} AS (
  SELECT a.c0,
    CAST(sum(CASE WHEN b.c2 > {n} THEN a.c1 * b.c3 ELSE 0 END) AS DECIMAL(12,2)) AS c1,
    rank() OVER (PARTITION BY a.c0 % 7 ORDER BY max(b.c4) DESC) AS place
  FROM q{before} AS a
  LEFT JOIN t AS b ON b.c0 = a.c0 AND b.c5 BETWEEN 1 AND {n}
  WHERE a.c0 IN (SELECT c0 FROM t WHERE coalesce(c6, c7) IS NOT NULL)
  GROUP BY a.c0
  HAVING count(*) > 1
)"""


def long_report(lines: int) -> str:
    """One query, in stages that each join, filter, group and rank the last."""
    stages = lines // len(STAGE.splitlines())
    return f"WITH q0 AS (SELECT c0, c1 FROM t), {listed(STAGE, stages)} SELECT * FROM q{stages}"


def growth(bench: Bench) -> None:
    largest = bench.choose(1_000, 10_000, 10_000)
    with scratch() as folder:
        schema, query = folder / "schema.sql", folder / "query.sql"
        for name, statement in GROWING.items():
            for size in (largest // 10, largest):
                schema.write_text(f"CREATE TABLE t (c0 INTEGER, {listed('c{n} INTEGER', size)})")
                query.write_text(statement(size))
                report(f"`analyze`: {name}, {size:,}", analyze(bench, [query], schema))
        schema.write_text(f"CREATE TABLE t (c0 INTEGER, {listed('c{n} DECIMAL(12,2)', 9)})")
        query.write_text(long_report(5_000))
        report("`analyze`: a report of 5,000 lines", analyze(bench, [query], schema))
