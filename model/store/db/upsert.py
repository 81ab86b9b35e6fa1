"""Builds a table's bulk upsert from its SQLModel declaration."""

from sqlmodel import SQLModel, UniqueConstraint


def upsert_of(row_type: type[SQLModel], **expressions: str) -> str:
    """Return a statement whose `$1` is a JSON list of rows.

    It writes every column that the database does not fill by itself. `expressions` gives the SQL
    for those that the rows leave out.
    """
    table = SQLModel.metadata.tables[str(row_type.__tablename__)]
    names = [each.name for each in table.columns if not each.computed and each.name != "tenant_id"]
    key = table.primary_key.columns.keys()
    # To set a column of a unique key, even to its old value, would take a stronger lock on the row.
    unique = (each for each in table.constraints if isinstance(each, UniqueConstraint))
    fixed = {*key, *(column.name for each in unique for column in each.columns)}
    return (
        f"INSERT INTO {table.name} ({', '.join(names)})"
        f" SELECT {', '.join(expressions.get(name, name) for name in names)}"
        f" FROM jsonb_populate_recordset(NULL::{table.name}, $1)"
        f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET"
        f" {', '.join(f'{name} = excluded.{name}' for name in names if name not in fixed)}"
    )
