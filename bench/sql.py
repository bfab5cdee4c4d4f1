"""Analysing SQL: TPC-DS beside sqlglot and polyglot-sql, starting up, and statements that grow."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from bench.measure import ROOT, Bench, Command, Timing, peer, report, require, run, scratch

#: The queries are given this many more times, to tell one pass from starting up.
EXTRA_PASSES = 20


def analyze(bench: Bench, queries: list[Path], schema: Path | None) -> Timing:
    command: Command = [bench.program, "analyze", "--output", "json", "--dialect", "duckdb"]
    command = [*command, *queries, *(["--schema", str(schema)] if schema else [])]
    for each in json.loads(run(command).output)["statements"]:
        found = each["columns"] or each["target"] if schema else each["sources"]
        require(found and not each["diagnostics"], f"drumlin did not analyse {each['file']}")
    return bench.repeat(lambda: run(command))


def one_pass(bench: Bench, queries: list[Path], schema: Path | None) -> Timing:
    """With reading the files and printing the JSON, which the peers are spared."""
    once, repeated = (analyze(bench, queries * n, schema) for n in (1, 1 + EXTRA_PASSES))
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
    report("Parsing TPC-DS", one_pass(bench, queries, None), peers["parse"], "2×")
    analysed = one_pass(bench, queries, schema)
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


def growth(bench: Bench) -> None:
    largest = bench.choose(1_000, 10_000, 10_000)
    with scratch() as folder:
        schema, query = folder / "schema.sql", folder / "query.sql"
        for name, statement in GROWING.items():
            for size in (largest // 10, largest):
                schema.write_text(f"CREATE TABLE t (c0 INTEGER, {listed('c{n} INTEGER', size)})")
                query.write_text(statement(size))
                report(f"`analyze`: {name}, {size:,}", analyze(bench, [query], schema))
