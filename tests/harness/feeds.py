"""Reads back what a feed stored, by the formats that docs/feeds.md gives."""

import json
import sqlite3
import textwrap
from contextlib import closing
from decimal import Decimal
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from harness.clients import Client
from harness.program import Drumlin

Record = dict[str, Any]


def parse(text: str | bytes) -> Any:
    """JSON, with every number exact."""
    return json.loads(text, parse_float=Decimal)


def to_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(k)}:{to_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def comparable(value: Any) -> Any:
    """Equal for equal JSON values. Python alone takes true for 1."""
    if isinstance(value, dict):
        return {name: comparable(member) for name, member in value.items()}
    if isinstance(value, list):
        return [comparable(element) for element in value]
    return ("boolean", value) if isinstance(value, bool) else value


def without_nulls(record: Record) -> Any:
    return comparable({name: value for name, value in record.items() if value is not None})


def kinds(plans: list[Record]) -> list[tuple[str, str]]:
    """The kind and the column of each change."""
    changes = (change for plan in plans for change in plan["changes"])
    return sorted((change["kind"], (change["column"] or "").lower()) for change in changes)


class Feed:
    """One table, and the commands that feed it."""

    def __init__(self, drumlin: Drumlin, warehouse: Client, name: str = "leads") -> None:
        self.drumlin = drumlin
        self.warehouse = warehouse
        self.table = f"{warehouse.schema}.{name}"  # type: ignore[attr-defined]
        self.files = 0
        self.declared = False

    def create(self, columns: str, storage: str = "{storage}") -> None:
        self.warehouse.ddl(f"CREATE TABLE {self.table} ({columns}){storage}")

    def declare(self, settings: str) -> None:
        """From now on, `load` runs a feed of drumlin.toml that has these settings."""
        self.declared = True
        head = f'[feed.crm]\nfiles = "day*.jsonl"\ntable = "{self.table}"\n'
        self.drumlin.write("drumlin.toml", head + textwrap.dedent(settings))

    def ingest(self, *arguments: object, status: int | None = 0) -> Any:
        return self.drumlin.json("ingest", *arguments, "--table", self.table, status=status)

    def load(self, *records: Record | str, key: str = "", status: int | None = 0) -> Any:
        """Ingests the records, or lines, as a new file."""
        self.files += 1
        lines = [line if isinstance(line, str) else to_json(line) for line in records]
        path = self.drumlin.write(f"day{self.files}.jsonl", "\n".join([*lines, ""]).encode())
        if self.declared:
            return self.drumlin.json("ingest", "--feed", "crm", "--until-idle", status=status)
        return self.ingest(path.name, *(["--key", key] if key else []), status=status)

    def release(self, plan: Record) -> None:
        self.drumlin("approve", plan["id"])
        self.drumlin("apply", plan["id"])

    def select(self, columns: str, rest: str = "") -> list[Any]:
        return self.warehouse.sql(f"SELECT {columns} FROM {self.table} {rest}")

    def state(self, columns: str, table: str, order: str) -> list[Any]:
        query = f"SELECT {columns} FROM {table} WHERE lower(table_name) LIKE ? ORDER BY {order}"
        with closing(sqlite3.connect(self.drumlin.folder / ".drumlin/state.db")) as connection:
            return connection.execute(query, [f"%{self.table}"]).fetchall()

    def dead_letters(self) -> list[tuple[int, str, bytes]]:
        rows = self.state("line, code, raw", "drumlin_dead_letters", "source, byte_offset")
        return [(line, code, unquote_to_bytes(raw)) for line, code, raw in rows]

    def rows(self) -> list[tuple[Record, Record]]:
        """Each row's values that are in columns, and those that are parked, by field."""
        types = self.warehouse.columns(self.table)
        types = {name.lower(): kind for name, kind in types.items()} | types
        fields = []
        for field, column, use, awaited in self.state(
            "field, column_name, text_use, awaited", "drumlin_fields", "field"
        ):
            kind = types.get(column) or types.get(column.lower())
            if kind and not awaited:
                words = ("char", "text", "string", "date", "time", "uuid")
                is_text = any(word in kind.lower() for word in words)
                fields.append((unquote(field), f'"{column}"', kind, is_text and use != "json"))
        fields.append(("", "_extra", "json" if "_extra" in types else "", False))
        cells = [self.as_text(column, kind) if kind else "NULL" for _, column, kind, _ in fields]

        rows = []
        for row in self.select(", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))):
            values = {
                field: cell if is_text else parse(cell)
                for (field, _, _, is_text), cell in zip(fields[:-1], row[:-1], strict=True)
                if cell is not None
            }
            parked = parse(row[-1] or "{}")
            rows.append((values, parse(parked) if isinstance(parked, str) else parked))
        return rows

    def as_text(self, column: str, kind: str) -> str:
        if self.warehouse.engine == "clickhouse":
            return f"toString({column})"
        if self.warehouse.engine == "snowflake" and kind.lower() in ("variant", "json"):
            return f"TO_JSON({column})"
        return f"CAST({column} AS VARCHAR)"

    def assert_holds(self, records: list[Record], order: str = "id") -> None:
        """The table has these records and no others, and no value is in two places."""
        rows = self.rows()
        assert not any(values.keys() & parked.keys() for values, parked in rows)
        found = sorted((values | parked for values, parked in rows), key=lambda row: row[order])
        expected = sorted(records, key=lambda record: record[order])
        assert list(map(without_nulls, found)) == list(map(without_nulls, expected))

    def parked(self) -> dict[Any, Record]:
        """By the field `id`."""
        return {values["id"]: parked for values, parked in self.rows() if parked}
