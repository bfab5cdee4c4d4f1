"""Seeded CRM records of 30 fields, and the check that a table holds them."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import duckdb
from harness.clients import Client

from bench.measure import ROOT, require


def pick(*choices: str) -> str:
    return f"{list(choices)}[1 + RANDOM % {len(choices)}]"


def moment() -> str:
    return "strftime(make_timestamp((1600000000 + RANDOM % 200000000) * 1000000), '%xT%XZ')"


#: DuckDB expressions over `id`. RANDOM is a hash of the seed, the record and the field.
NUMBERS = {
    "id": "id",
    "account_id": "RANDOM % 100000",
    "owner_id": "RANDOM % 500",
    "employees": "CASE WHEN RANDOM % 10 > 0 THEN RANDOM % 5000 END",
    "score": "RANDOM % 100",
    "visits": "RANDOM % 1000",
    "mrr": "(RANDOM % 1000000)::DECIMAL(12,0) * 0.01",
    "amount": "(RANDOM % 100000000)::DECIMAL(12,0) * 0.01",
    "probability": "(RANDOM % 100)::DECIMAL(12,0) * 0.01",
}
TEXTS = {
    "external_id": "md5(RANDOM::VARCHAR)[:18]",
    "first_name": pick("Ada", "Bram", "Chiara", "Dmitri", "Eun-ji", "Farid", "Zoë"),
    "last_name": pick("Okafor", "Lindqvist", "Nakamura", "García", "Smith", "Kowalski"),
    "email": "'user' || RANDOM % 10000000 || '@example.com'",
    "phone": "CASE WHEN RANDOM % 5 > 0 THEN '+1 555 ' || RANDOM % 10000000 END",
    "company": "'Company ' || RANDOM % 100000",
    "title": pick("Head of Sales", "Engineer", "Chief Financial Officer", "Buyer"),
    "industry": pick("Software", "Retail", "Manufacturing", "Health care"),
    "city": pick("Lagos", "Stockholm", "Osaka", "São Paulo", "Toronto"),
    "country": pick("NG", "SE", "JP", "BR", "CA"),
    "stage": pick("new", "qualified", "proposal", "won", "lost"),
    "source": pick("web", "referral", "event", "outbound"),
    "plan_type": pick("free", "team", "enterprise"),
    "notes": "CASE WHEN RANDOM % 3 > 0 THEN 'Call about ' || md5(RANDOM::VARCHAR) END",
}
OTHERS = {
    "is_active": "RANDOM % 4 > 0",
    "opted_in": "RANDOM % 2 = 0",
    "is_deleted": "RANDOM % 50 = 0",
    "created_at": moment(),
    "updated_at": moment(),
    "tags": "['inbound', 'priority', 'renewal'][:RANDOM % 4]",
    "address": "{'street': RANDOM % 900 || ' Main Street', 'floor': RANDOM % 30}",
}
FIELDS = NUMBERS | TEXTS | OTHERS


def totals_query(table: str, length: str) -> str:
    sums = [f"sum(CAST(round({name} * 100) AS BIGINT))" for name in NUMBERS if name != "employees"]
    sums += ["sum(employees)", *(f"sum({length}({name}))" for name in TEXTS)]
    sums += [f"count({name})" for name in FIELDS]
    return f"SELECT {', '.join(sums)} FROM {table}"


def totals(row: tuple[object, ...]) -> list[Decimal]:
    return [Decimal(str(cell)) for cell in row]


@dataclass
class Records:
    count: int
    seed: int

    def __post_init__(self) -> None:
        cells = [
            sql.replace("RANDOM", f"(hash({self.seed}, id * 100 + {at}) >> 1)::BIGINT")
            + f" AS {name}"
            for at, (name, sql) in enumerate(FIELDS.items())
        ]
        self.query = f"(SELECT {', '.join(cells)} FROM range({self.count}) AS ids(id))"
        self.totals = totals(duckdb.sql(totals_query(self.query, "length")).fetchall()[0])

    def file(self, extension: str = "jsonl") -> Path:
        """Kept from run to run."""
        path = ROOT / f"build/bench/crm-{self.count}-{self.seed}.{extension}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_name(f"part-{path.name}")
            duckdb.sql(f"COPY {self.query} TO '{unfinished}'")
            unfinished.rename(path)
        return path

    def check(self, client: Client, table: str) -> None:
        length = "lengthUTF8" if client.engine == "clickhouse" else "length"
        found = totals(client.sql(totals_query(table, length))[0])
        require(found == self.totals, f"{table} on {client.engine} does not hold the records")
