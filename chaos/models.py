"""Jobs that load a model's history, and that migrate its table and take the migration back."""

from collections.abc import Iterator
from datetime import UTC, datetime

from chaos import checker, steward
from chaos.checker import Record
from chaos.rounds import SUCCESS, Round

DAYS = 5
NEW_COLUMN_ON = 2


def fill(round: Round, table: str, columns: str, records: list[Record]) -> None:
    rows = ", ".join(str(tuple(record.values())) for record in records)
    round.client.sql(f"DROP TABLE IF EXISTS {table}")
    round.client.ddl(f"CREATE TABLE {table} ({columns}){{storage}}")
    round.client.sql(f"INSERT INTO {table} VALUES {rows}")


def write_model(round: Round, tags: list[str], select: str) -> None:
    head = "".join(f"-- @{tag}\n" for tag in [f"target {round.table}", "key id", *tags])
    (round.folder / "models/target.sql").write_text(head + select)


def history(round: Round) -> Iterator[None]:
    """SCD 2, from a source in which keys come, change, go and return."""
    source = f"{round.schema}.source"
    write_model(round, ["scd 2", "deletes close"], f"SELECT * FROM {source}")
    snapshots: dict[datetime, list[Record]] = {}
    seats = dict.fromkeys(range(60), 1)
    for day in range(DAYS):
        seats |= {key: round.data.randrange(3) for key in round.data.sample(list(seats), 25)}
        has_region = day >= NEW_COLUMN_ON
        records: list[Record] = [
            {"id": key, "seats": count} | ({"region": f"r{key % 7}"} if has_region else {})
            for key, count in seats.items()
            if round.data.random() < 0.9
        ]
        fill(round, source, "id {bigint}, seats {bigint}" + ", region {text}" * has_region, records)
        round.other_writer.coming = ["region"] * has_region
        time = datetime(2026, 1, 1 + day, tzinfo=UTC)
        snapshots[time] = records

        for _ in round.tries():
            status = round.attempt("run", "--at", time.isoformat()).status
            if status in SUCCESS:
                break
            if status == 3:  # A plan that failed and was undone waits for a person.
                steward.approve_waiting(round)
        round.check(checker.history(snapshots, checker.read(round.client, round.table)))
        yield


def migrations(round: Round) -> Iterator[None]:
    """A widening, a conversion and a rename. The model never loads, so it can repair nothing."""
    (round.folder / "drumlin.toml").write_text("[policy.backfill]\nbatch_rows = 40\npause_ms = 0\n")
    records: list[Record] = [
        {"id": key, "seats": round.data.randrange(999), "zip": str(1000 + key), "tel": f"+1 {key}"}
        for key in range(100)
    ]
    fill(round, round.table, "id {bigint}, seats INTEGER, zip {text}, tel {text}", records)
    renamed = [
        {"phone" if name == "tel" else name: value for name, value in each.items()}
        for each in records
    ]
    changes = [
        ("seats", [], "CAST(seats AS BIGINT) AS seats", records),
        ("zip", [], "CAST(id AS BIGINT) AS zip", records),
        ("phone", ["rename tel phone"], "CAST(id AS VARCHAR) AS phone", renamed),
    ]

    def check(expected: list[Record], column: str, changed_from: str | None, changed: bool) -> None:
        now = round.client.columns(round.table).get(column)
        problems = checker.values(expected, checker.read(round.client, round.table))
        wrong_type = (now != changed_from) != changed
        round.check(problems + [f"{column} was {changed_from}, and is {now}"] * wrong_type)

    for column, tags, cell, after in changes:
        before = round.client.columns(round.table).get(column)
        write_model(round, ["scd 1", *tags], f"SELECT id, {cell} FROM {round.table}")
        plan = steward.apply_plan(round, "plan")
        check(after, column, before, changed=True)
        yield
        steward.roll_back(round, plan)
        check(records, column, before, changed=False)
        yield
