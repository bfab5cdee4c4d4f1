"""Someone else, who changes the table while Drumlin works on it."""

import random
from dataclasses import dataclass, field

import psycopg
from harness.clients import Client


@dataclass
class OtherWriter:
    client: Client
    table: str
    #: Text columns that Drumlin is about to add, and that this writer may add first.
    coming: list[str] = field(default_factory=list)
    #: Its own columns, which Drumlin must leave in place.
    columns: list[str] = field(default_factory=list)
    changes: int = 0

    def alter(self, chance: random.Random) -> bool:
        """False if the engine refused, as it does before the table exists."""
        self.changes += 1
        alter = f"ALTER TABLE {self.table}"
        lacking = [name for name in self.coming if name not in self.client.columns(self.table)]
        try:
            if lacking and chance.random() < 0.7:
                self.client.ddl(f"{alter} ADD COLUMN {lacking[0]} {{text}}")
            elif self.columns and chance.random() < 0.5:
                self.client.ddl(f"{alter} DROP COLUMN {self.columns.pop(0)}")
            else:
                self.client.ddl(f"{alter} ADD COLUMN other_{self.changes} {{text}}")
                self.columns.append(f"other_{self.changes}")
        except RuntimeError, psycopg.Error:
            return False
        return True
