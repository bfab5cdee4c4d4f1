"""Reads a fed table back as the values that its driver gives."""

from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import unquote

from harness.feeds import Feed, Record, parse


def plain(value: Any, kind: str) -> Any:
    """One form for what drivers give in several."""
    if isinstance(value, str) and "date" in kind:
        return (datetime if "time" in kind else date).fromisoformat(value)
    if "float" in kind:
        return float(value)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    return bytes(value) if isinstance(value, memoryview | bytearray) else value


def column_types(feed: Feed) -> dict[str, str]:
    """By field, in lower case."""
    types = {
        name.lower(): kind.lower() for name, kind in feed.warehouse.columns(feed.table).items()
    }
    names = feed.state("field, column_name", "drumlin_fields", "field")
    return {unquote(field): types[name.lower()] for field, name in names if name.lower() in types}


def rows_of(feed: Feed, *fields: str, order: str | None = "") -> list[Record]:
    """Some fields of each row, or all, less nulls. Sorted by the first, by `order` or not."""
    names = feed.state("field, column_name", "drumlin_fields", "field")
    types = column_types(feed)
    columns = {unquote(field): name for field, name in names if unquote(field) in types}
    chosen = list(fields or columns)
    nested = {field for field in chosen if types[field] in ("json", "variant")}
    cells = [
        feed.as_text(f'"{columns[field]}"', types[field])
        # ClickHouse's JSON output has null for an infinity.
        if field in nested or "float64" in types[field]
        else f'"{columns[field]}"'
        for field in chosen
    ]
    rows = [
        {
            field: parse(cell) if field in nested else plain(cell, types[field])
            for field, cell in zip(chosen, row, strict=True)
            if cell is not None
        }
        for row in feed.select(", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells)))
    ]
    return rows if order is None else sorted(rows, key=lambda row: row[order or chosen[0]])


def warnings_of(result: Record) -> list[str]:
    return [f"{warning['code']}: {warning['message']}" for warning in result["diagnostics"]]
