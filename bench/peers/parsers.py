"""Times other SQL front ends on FOLDER/queries, and prints [[step, peer, seconds], ...].

usage: python parsers.py FOLDER RUNS
"""

import json
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import polyglot_sql
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

DIALECT = "duckdb"


def main(folder: Path, runs: int) -> None:
    texts = [query.read_text() for query in sorted(folder.glob("queries/*.sql"))]
    tables = {
        create.this.this.name: {
            column.name: column.args["kind"].sql(DIALECT)
            for column in create.find_all(exp.ColumnDef)
        }
        for create in sqlglot.parse((folder / "schema.sql").read_text(), DIALECT)
        if isinstance(create, exp.Create)
    }
    known = MappingSchema(dict(tables), dialect=DIALECT)
    listed = [
        {"name": table, "columns": [{"name": n, "type": t} for n, t in columns.items()]}
        for table, columns in tables.items()
    ]

    def sqlglot_types(text: str) -> object:
        """Without lineage, for which it analyses the query again for each column."""
        tree = qualify(sqlglot.parse_one(text, dialect=DIALECT), DIALECT, schema=known)
        return annotate_types(tree, known, dialect=DIALECT)

    def polyglot_facts(text: str) -> object:
        return polyglot_sql.analyze_query(text, {"schema": {"tables": listed}}, DIALECT)

    def seconds(work: Callable[[str], object]) -> float:
        times = timeit.repeat(lambda: [work(text) for text in texts], number=1, repeat=runs + 1)
        return statistics.median(times[1:])

    results = [
        ("parse", "sqlglotc", seconds(lambda text: sqlglot.parse_one(text, dialect=DIALECT))),
        ("parse", "polyglot-sql", seconds(lambda text: polyglot_sql.parse_one(text, DIALECT))),
        ("analyse", "sqlglotc, without lineage", seconds(sqlglot_types)),
        ("analyse", "polyglot-sql", seconds(polyglot_facts)),
    ]
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
