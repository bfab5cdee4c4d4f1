"""Debezium's events as its Postgres connector writes them, and a feed that loads them."""

from typing import Any

from harness.feeds import Feed, Record, to_json

UNCHANGED = "__debezium_unavailable_value"
#: 2026-01-01T00:00:00Z, in milliseconds.
NEW_YEAR = 1767225600000


def change(op: str, lsn: int, after: Record | None = None, before: Record | None = None) -> Record:
    """It was committed `lsn` seconds into 2026."""
    source = {
        "connector": "postgresql",
        "ts_ms": NEW_YEAR + lsn * 1000,
        "snapshot": "true" if op == "r" else "false",
        "table": "leads",
        "lsn": lsn,
    }
    return {"before": before, "after": after, "source": source, "op": op, "ts_ms": 1}


def put(lsn: int, **row: Any) -> Record:
    return change("u", lsn, row)


def delete(lsn: int, **key: Any) -> Record:
    return change("d", lsn, before=key)


def with_schema(event: Record, **fields: Record) -> Record:
    row = [{"optional": True, **node, "field": name} for name, node in fields.items()]
    envelope = [
        {"type": "struct", "fields": row, "optional": True, "field": "before"},
        {"type": "struct", "fields": row, "optional": True, "field": "after"},
        {"type": "string", "optional": False, "field": "op"},
    ]
    return {"schema": {"type": "struct", "fields": envelope}, "payload": event}


def keyed(key: Record, value: Record | None) -> str:
    """A message as the console consumer prints it with its key."""
    return f"{to_json(key)}\t{to_json(value)}"


def send(
    feed: Feed, *events: Record | str, key: str = "id", mode: str = "", status: int = 0
) -> Any:
    """Ingests the events, or lines, as a new file."""
    feed.files += 1
    lines = [event if isinstance(event, str) else to_json(event) for event in events]
    path = feed.drumlin.write(f"changes{feed.files}.jsonl", "\n".join([*lines, ""]).encode())
    options = [*(["--key", key] if key else []), *(["--mode", mode] if mode else [])]
    return feed.ingest(path.name, "--format", "debezium", *options, status=status)


def versions(feed: Feed, columns: str) -> list[tuple[Any, ...]]:
    """Each version in order: its id, the columns, and the seconds into 2026 at which it began and
    ended. It checks that just the open ones are active.
    """
    seconds = {
        "clickhouse": "toUnixTimestamp({})",
        "snowflake": "DATE_PART(epoch_second, {})",
    }.get(feed.warehouse.engine, "FLOOR(EXTRACT(epoch FROM {}))")
    start, end = (seconds.format(f"scd_effective_{word}") for word in ("start", "end"))
    rows = feed.select(
        f"id, {columns}, {start} AS began, {end} AS ended, scd_is_active",
        "ORDER BY id, scd_effective_start",
    )
    assert all(active == (ended is None) for *_, ended, active in rows)
    return [(*row[:-3], *(at and int(at) - NEW_YEAR // 1000 for at in row[-3:-1])) for row in rows]
