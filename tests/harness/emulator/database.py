"""One DuckDB connection that takes Snowflake's SQL."""

from typing import Any

import pyarrow as pa
from fakesnow import transforms
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage

from harness.emulator import catalogue
from harness.emulator.catalogue import Table, Type
from harness.emulator.rules import require


def duckdb_type(node: exp.Expr) -> exp.Expr:
    """Every integer type is NUMBER(38,0), where fakesnow has 64 bits. Some types lose a size."""
    if not isinstance(node, exp.DataType):
        return node
    if node.this in (Type.BINARY, Type.VARBINARY, Type.TIME):
        return exp.DataType(this=node.this)
    bare_number = node.this == Type.DECIMAL and not node.expressions
    integer = node.this in exp.DataType.SIGNED_INTEGER_TYPES
    if bare_number or (integer and isinstance(node.parent, exp.ColumnDef | exp.AlterColumn)):
        return exp.DataType.build("DECIMAL(38,0)")
    return exp.DataType.build("BIGINT") if integer else node


transforms.integer_precision = duckdb_type
# This one drops the side and the characters of every TRIM.
transforms.trim_cast_varchar = lambda node: node

translations: dict[tuple[str, ...], str] = {}


class Database:
    def __init__(self, connection: Any, warehouse: str) -> None:
        self.connection = connection
        self.duck = connection._duck_conn
        self.warehouse = warehouse

    def path(self, table: exp.Expr) -> tuple[str, str, str]:
        table = table.this if isinstance(table, exp.Schema) else table
        database = table.text("catalog") or self.connection.database
        return database, table.text("db") or self.connection.schema, table.name

    def find(self, table: exp.Expr) -> Table | None:
        return catalogue.load(self.duck, self.path(table))

    def table(self, table: exp.Expr) -> Table:
        found = self.find(table)
        require(found, f"Table '{'.'.join(self.path(table))}' does not exist or not authorized.")
        assert found
        return found

    def missing_functions(self, node: exp.Expr) -> exp.Expr:
        name = node.name.upper() if isinstance(node, exp.Anonymous) else node.key.upper()
        if name in ("CURRENT_WAREHOUSE", "CURRENTWAREHOUSE"):
            return exp.Literal.string(self.warehouse)
        if name in ("HASH_AGG", "HASHAGG"):
            values = [
                exp.Columns(this=v, unpack=True) if v.is_star else v
                for v in node.iter_expressions()
            ]
            return exp.func(
                "coalesce", exp.func("sum", exp.Anonymous(this="hash", expressions=values)), "0"
            )
        return node

    def translate(self, statement: exp.Expr) -> str:
        # fakesnow walks a statement some eighty times, and most statements come again.
        connection = self.connection
        key = (statement.sql("snowflake"), connection.database, connection.schema, self.warehouse)
        if key in translations:
            return translations[key]
        whole = statement.transform(self.missing_functions)
        sql = str(connection.cursor()._transform(whole, None).sql("duckdb"))
        # Only this form's translation depends on the tables that there are.
        if not (isinstance(statement, exp.Create) and isinstance(statement.this, exp.Schema)):
            translations[key] = sql
        return sql

    def run(self, statement: exp.Expr) -> Any:
        return self.duck.execute(self.translate(statement))

    def rows(self, sql: str, *parameters: str) -> pa.Table:
        return self.duck.execute(sql, parameters).to_arrow_table()

    def result_types(self, query: exp.Expr) -> list[tuple[str, str]]:
        """A column that is only copied or cast keeps its declared type. Others get DuckDB's."""
        described = self.duck.execute(
            "SELECT column_name, _fs_global.main.snowflake_type(column_type) "
            f"FROM (DESCRIBE {self.translate(query)})"
        ).fetchall()
        tables = {self.path(each): self.find(each) for each in query.find_all(exp.Table)}
        schema: dict[str, Any] = {}
        for (database, owner, name), table in tables.items():
            if table:
                within = schema.setdefault(f'"{database}"', {}).setdefault(f'"{owner}"', {})
                within[catalogue.quote(name)] = {catalogue.quote(c): "TEXT" for c in table.columns}
        return [
            (name, self.traced_type(query, name, schema, tables) or type)
            if type.startswith(("VARCHAR", "TIME", "VARIANT", "BINARY"))
            else (name, type)
            for name, type in described
        ]

    def traced_type(
        self, query: exp.Expr, column: str, schema: dict[str, Any], tables: dict[Any, Table | None]
    ) -> str | None:
        try:
            node = lineage(
                exp.column(column, quoted=True),
                query.copy(),
                schema,
                dialect="snowflake",
                db=self.connection.schema,
                catalog=self.connection.database,
            )
        except SqlglotError:
            return None
        while not isinstance(node.expression, exp.Table):
            value = node.expression.unalias()
            if isinstance(value, exp.Cast):
                return catalogue.declared_type(value.to)
            if not isinstance(value, exp.Column) or len(node.downstream) != 1:
                return None
            column, node = value.name, node.downstream[0]
        table = tables.get(self.path(node.expression))
        return table.columns[column].type if table and column in table.columns else None
