"""Copying a whole arena from one database to another, of the same kind or not."""

from collections.abc import Callable

from sqlalchemy import Connection, Table, exists, func, select

from euchre_ladder.store.database import Database, StoreError
from euchre_ladder.store.schema import archive_chunks, metadata, notes, reviews

_ROWS_A_BATCH = 1000
# Their rows may run to hundreds of kilobytes.
_SMALL_BATCHES = {archive_chunks: 8, notes: 100, reviews: 100}


def copy_tables(
    source: Database, target: Database, copied: Callable[[int], None] = lambda _: None
) -> dict[str, int]:
    """Copy all as it stood at one moment, or nothing, and give each table's number of rows.

    Both must have this release's schema, and the target no rows. The source's writers go on
    meanwhile. `copied` is told the size of each batch.
    """
    counts = dict.fromkeys(metadata.tables, 0)
    with source.snapshot() as reader, target.writing() as writer:
        if any(writer.scalar(select(exists().select_from(t))) for t in metadata.sorted_tables):
            raise StoreError(f"The database {target.name} is not empty.")
        for table in metadata.sorted_tables:
            rows = select(table).order_by(*table.primary_key)
            size = _SMALL_BATCHES.get(table, _ROWS_A_BATCH)
            batches = source.batches(reader, rows.execution_options(yield_per=size))
            for batch in batches:
                writer.execute(table.insert(), batch)
                counts[table.name] += len(batch)
                copied(len(batch))
            _advance_sequence(writer, table)
    return counts


def _advance_sequence(connection: Connection, table: Table) -> None:
    """SQLite gives the next id from the rows themselves, but PostgreSQL from a counter."""
    column = table.autoincrement_column
    if column is not None and connection.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        # With no rows the maximum is NULL, and so the sequence is left as it is.
        connection.execute(select(func.setval(sequence, func.max(column))))
