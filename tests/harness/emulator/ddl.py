"""CREATE TABLE and ALTER TABLE, with the facts that fakesnow would lose."""

from sqlglot import exp

from harness.emulator import catalogue, rules
from harness.emulator.catalogue import Column, Table, declared_type, quote
from harness.emulator.database import Database


def declared_column(column: exp.ColumnDef) -> Column:
    numbered = (exp.AutoIncrementColumnConstraint, exp.GeneratedAsIdentityColumnConstraint)
    return Column(declared_type(column.args["kind"]), identity=bool(column.find(*numbered)))


def clustering_key(clause: exp.Expr) -> str:
    return f"LINEAR({', '.join(each.sql('snowflake') for each in clause.expressions)})"


def copy_table(database: Database, source: Table, new: Table, with_rows: bool) -> None:
    definitions = database.duck.execute(
        f'SELECT column_name, column_type, "null", "default" FROM (DESCRIBE {source.sql})'
    ).fetchall()
    columns = ", ".join(
        f"{quote(name)} {type}"
        + (" NOT NULL" if null == "NO" else "")
        + (f" DEFAULT {default}" if default else "")
        for name, type, null, default in definitions
    )
    database.duck.execute(f"CREATE OR REPLACE TABLE {new.sql} ({columns})")
    database.duck.execute(f"INSERT INTO {new.sql} FROM {source.sql} WHERE {with_rows}")
    new.columns = source.columns
    new.clustering_key = new.clustering_key or source.clustering_key


def create_table(database: Database, statement: exp.Create) -> Table | None:
    """Returns the table if it is new."""
    new = Table(
        database.path(statement.this),
        transient=bool(statement.find(exp.TransientProperty)),
        temporary=bool(statement.find(exp.TemporaryProperty)),
    )
    if key := statement.find(exp.Cluster, exp.ClusterProperty):
        new.clustering_key = clustering_key(key)
    origin = statement.find(exp.Clone, exp.LikeProperty)
    source = database.table(origin.this) if origin else None
    rules.check_create(statement, new, source)
    if not statement.args.get("replace") and database.find(statement.this):
        rules.require(statement.args.get("exists"), f"Object '{new.path[2]}' already exists.")
        return None

    if source:
        copy_table(database, source, new, with_rows=isinstance(origin, exp.Clone))
    else:
        definitions = [
            each for each in statement.this.expressions if isinstance(each, exp.ColumnDef)
        ]
        new.columns = {each.name: declared_column(each) for each in definitions}
        if statement.expression and not definitions:
            types = database.result_types(statement.expression)
            new.columns = {name: Column(type) for name, type in types}
        statement.set("properties", None)
        # Snowflake records keys and does not enforce them.
        for key in list(
            statement.this.find_all(
                exp.PrimaryKey,
                exp.ForeignKey,
                exp.PrimaryKeyColumnConstraint,
                exp.UniqueColumnConstraint,
            )
        ):
            (key.find_ancestor(exp.ColumnConstraint, exp.Constraint) or key).pop()
        for part in database.connection.cursor()._transform_explode(statement):
            database.run(part)
    catalogue.save(database.duck, new, list(new.columns))
    return new


def swap(database: Database, one: Table, other: Table) -> None:
    rules.check_swap(one, other)
    spare = quote(*one.path[:2], "_swapping")
    database.duck.execute(
        f"ALTER TABLE {one.sql} RENAME TO _swapping;"
        f"ALTER TABLE {other.sql} RENAME TO {quote(one.path[2])};"
        f"ALTER TABLE {spare} RENAME TO {quote(other.path[2])}"
    )


def add_column(database: Database, table: Table, column: exp.ColumnDef) -> None:
    rules.check_added_column(column)
    if column.name in table.columns and column.args.get("exists"):
        return
    # DuckDB takes NOT NULL only in a second step.
    if required := column.find(exp.NotNullColumnConstraint):
        assert required.parent
        required.parent.pop()
    table.columns[column.name] = declared_column(column)
    table.columns[column.name].default_added_later = bool(column.find(exp.DefaultColumnConstraint))
    apply(database, table, column)
    if required:
        database.duck.execute(f"ALTER TABLE {table.sql} ALTER {quote(column.name)} SET NOT NULL")
    catalogue.save(database.duck, table, [column.name])


def apply(database: Database, table: Table, action: exp.Expr) -> None:
    name = exp.table_(*reversed(table.path), quoted=True)
    database.run(exp.Alter(this=name, kind="TABLE", actions=[action.copy()]))


def resize_number(database: Database, table: Table, column: str, declared: str) -> None:
    """Every value must fit, but not those of deleted rows, which DuckDB would cast too."""
    type = declared.replace("NUMBER", "DECIMAL")
    database.rows(f"SELECT count(CAST({column} AS {type})) FROM {table.sql}")
    database.duck.execute(
        f"ALTER TABLE {table.sql} ALTER {column} TYPE {type} USING TRY_CAST({column} AS {type})"
    )


def alter(database: Database, table: Table, action: exp.Expr) -> None:
    match action:
        case exp.ColumnDef():
            add_column(database, table, action)
        case exp.Schema():
            for column in action.expressions:
                add_column(database, table, column)
        case exp.AlterColumn():
            rows = database.rows(f"FROM {table.sql} LIMIT 1").num_rows
            rules.check_altered_column(table, action, has_rows=rows > 0)
            type = action.args.get("dtype")
            if type and declared_type(type).startswith("NUMBER"):
                resize_number(database, table, quote(action.name), declared_type(type))
            else:
                apply(database, table, action)
            if type:
                table.columns[action.name].type = declared_type(type)
                catalogue.save(database.duck, table, [action.name])
        case exp.RenameColumn():
            rules.require(not action.args.get("exists"), "RENAME COLUMN has no IF EXISTS")
            rules.check_removed_name(table, action.this.name)
            apply(database, table, action)
        case exp.Drop():
            for column in action.find_all(exp.Identifier):
                rules.check_removed_name(table, column.name)
            apply(database, table, action)
        case exp.SwapTable():
            swap(database, table, database.table(action.this))
        case exp.AlterRename():
            path = database.path(action.this)
            rules.require(path[:2] == table.path[:2], "this name moves the table to another schema")
            database.duck.execute(f"ALTER TABLE {table.sql} RENAME TO {quote(path[2])}")
        case exp.Cluster() | exp.ClusterProperty():
            table.clustering_key = clustering_key(action)
            catalogue.save(database.duck, table, [])
        case _:
            rules.require(False, f"the emulator does not know: {action.sql('snowflake')}")


def alter_table(database: Database, statement: exp.Alter) -> None:
    if statement.args.get("exists") and not database.find(statement.this):
        return
    table = database.table(statement.this)
    for action in statement.args["actions"]:
        alter(database, table, action)
