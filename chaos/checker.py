"""Compares what a warehouse holds with what it was given. Each function returns what is wrong.

It reads with the engines' own clients, and knows of Drumlin only the formats in docs/.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any

from harness.clients import Client

Record = dict[str, Any]
START, END, ACTIVE = "scd_effective_start", "scd_effective_end", "scd_is_active"


def read(client: Client, table: str) -> list[Record]:
    names = list(client.columns(table))
    if not names:
        return []
    is_replacing = client.engine == "clickhouse" and "Replacing" in str(
        client.sql(f"SHOW CREATE TABLE {table}")
    )
    # As text, since a client would read the numbers in JSON as floats.
    extra = "_extra" if client.engine == "clickhouse" else "_extra::text"
    cells = [extra if name == "_extra" else f'"{name}"' for name in names]
    rows = client.sql(f"SELECT {', '.join(cells)} FROM {table} {'FINAL' if is_replacing else ''}")
    return [dict(zip(names, row, strict=True)) for row in rows]


def spelled(value: object) -> str:
    """The same for a number before and after its column is widened, or becomes text."""
    if isinstance(value, int | float | Decimal):
        return f"{Decimal(str(value)).normalize():f}"
    return str(value)


def differences(expected: Iterable[object], found: Iterable[object]) -> list[str]:
    wanted, held = Counter(expected), Counter(found)
    return [f"lost: {each}" for each in wanted - held] + [
        f"{'doubled' if each in wanted else 'never given'}: {each}" for each in held - wanted
    ]


def values(records: list[Record], rows: list[Record]) -> list[str]:
    """Each record is one row, and each of its values is once in its column or in `_extra`."""
    fields = {name for record in records for name in record}

    def cells(row: Record) -> list[tuple[str, str, str]]:
        parked = json.loads(row.get("_extra") or "{}", parse_float=Decimal)
        pairs = [(name, row.get(name)) for name in sorted(fields)] + list(parked.items())
        key = spelled(parked.get("id", row.get("id")))
        return [(key, name, spelled(value)) for name, value in pairs if value is not None]

    return differences(
        (cell for record in records for cell in cells(record)),
        (cell for row in rows for cell in cells(row) or [("an empty row", "", "")]),
    )


def instant(time: datetime | str | None) -> datetime | None:
    if isinstance(time, str):
        time = datetime.fromisoformat(time)
    return time and (time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC)


def intervals(rows: list[Record]) -> list[str]:
    """A key's versions do not overlap, and just the one with no end is active."""
    problems = []
    by_key = defaultdict(list)
    for row in rows:
        start, end = instant(row[START]), instant(row[END])
        if start is None or (end and end <= start) or bool(row[ACTIVE]) != (end is None):
            problems.append(f"broken version: {row}")
        else:
            by_key[row["id"]].append((start, end))
    for key, spans in by_key.items():
        for (_, end), (start, _) in pairwise(sorted(spans, key=lambda span: span[0])):
            if end is None or end > start:
                problems.append(f"overlap: key {key} at {start}")
    return problems


def history(snapshots: Mapping[datetime, list[Record]], rows: list[Record]) -> list[str]:
    """The rows are the versions that these snapshots of a source make, with deletions closed."""
    versions: list[Record] = []
    current: dict[int, Record] = {}
    for time, records in snapshots.items():
        given = {record["id"]: record for record in records}
        for key, version in list(current.items()):
            known = version.keys() - {START}
            if key in given and all(version[name] == given[key][name] for name in known):
                version |= given[key]  # A new column is filled in place.
            else:
                current.pop(key)[END] = time
        for key in given.keys() - current.keys():
            current[key] = given[key] | {START: time}
            versions.append(current[key])
    fields = sorted({name for version in versions for name in version} - {START, END})

    def whole(row: Record) -> tuple[str, ...]:
        times = [instant(row[START]), instant(row.get(END))]
        return tuple(map(spelled, [*map(row.get, fields), *times]))

    return intervals(rows) + differences(map(whole, versions), map(whole, rows))
